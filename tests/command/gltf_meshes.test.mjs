// A glTF's meshes and scenes, in each form that the specification and its extensions allow.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import draco from "draco3dgltf";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import * as m from "./models.mjs";
import * as t from "./support.mjs";

const { floats, quarters, square, upright, mirrored, sky, red, green, blue, white } = m;
const nothing = [sky, sky, sky, sky];

test("attributes may have any component type and stride, normalised or not", () => {
  const expected = m.picture(square());
  const ones = [
    [Int8Array, 127],
    [Uint8Array, 255],
    [Int16Array, 32767],
    [Uint16Array, 65535],
  ];
  for (const [Type, one] of ones) {
    for (const normalized of [true, false]) {
      const isSigned = Type.name.startsWith("Int");
      const model = square((s) => {
        const how = { normalized, stride: 12 };
        // The lowest signed integer stands for -1 too.
        const low = !isSigned ? 0 : normalized ? -one - 1 : -one;
        const position = (v) => (v < 0 ? low : v * one);
        const sign = isSigned ? -1 : 1;
        const uv = (v) => sign * v * one;
        const scale = sign / (normalized ? 1 : one);
        s.primitive.attributes.POSITION = s.accessor(Type.from(m.corners, position), "VEC3", how);
        s.primitive.attributes.TEXCOORD_0 = s.accessor(Type.from(m.uvs, uv), "VEC2", how);
        s.material.pbrMetallicRoughness.baseColorTexture.extensions = {
          KHR_texture_transform: { scale: [scale, scale] },
        };
        s.json.extensionsRequired = ["KHR_mesh_quantization", "KHR_texture_transform"];
      });
      t.assertSameImage(m.picture(model.save("m.glb")), expected);
    }
  }
});

test("vertex colours have three or four components", () => {
  const tinted = (array, type, more) =>
    quarters(square((s) => (s.primitive.attributes.COLOR_0 = s.accessor(array, type, more))));
  const times4 = (values) => [...values, ...values, ...values, ...values];
  const black = [0, 0, 0, 255];
  assert.deepEqual(tinted(floats(times4([1, 0, 0])), "VEC3"), [red, black, black, red]);
  const bytes = Uint8Array.from(times4([0, 255, 0, 255]));
  assert.deepEqual(tinted(bytes, "VEC4", { normalized: true }), [black, green, black, green]);
});

test("lists, strips and fans face the same way, with indices of any size or none", () => {
  const drawn = (mode, indices, more) =>
    quarters(
      square((s) => {
        s.primitive.mode = mode;
        s.primitive.indices = indices && s.accessor(indices, "SCALAR");
        Object.assign(s.json, more);
      }),
    );
  for (const Type of [Uint8Array, Uint16Array, Uint32Array]) {
    assert.deepEqual(drawn(4, Type.of(0, 1, 2, 2, 1, 3)), upright);
    assert.deepEqual(drawn(5, Type.of(0, 1, 2, 3)), upright);
    assert.deepEqual(drawn(6, Type.of(0, 1, 3, 2)), upright);
    const extensionsUsed = ["EXT_mesh_primitive_restart"];
    assert.deepEqual(drawn(5, Type.of(0, 1, 2, -1, 2, 1, 3), { extensionsUsed }), upright);
  }
  assert.deepEqual(drawn(5), upright);
  m.assertNotDrawn(
    square((s) => (s.primitive.mode = 1)),
    /no triangles, and points and lines are not drawn/,
  );
});

test("sparse elements replace those of a view, or zeros", () => {
  const sparse = (s, places, values) => ({
    count: places.length,
    indices: { bufferView: s.view(Uint8Array.from(places)), componentType: 5121 },
    values: { bufferView: s.view(values) },
  });
  const overView = square((s) => {
    s.json.accessors[1].sparse = sparse(s, [0, 1, 2, 3], floats(m.mirroredUvs));
  });
  assert.deepEqual(quarters(overView), mirrored);
  const overZeros = square((s) => {
    delete s.json.accessors[1].bufferView;
    delete s.json.accessors[2].bufferView;
    s.json.accessors[1].sparse = sparse(s, [1, 2, 3], floats(m.uvs.slice(2)));
    s.json.accessors[2].sparse = sparse(s, [1, 2, 3, 4, 5], Uint16Array.of(1, 2, 2, 1, 3));
  });
  assert.deepEqual(quarters(overZeros), upright);
  const outside = square((s) => (s.json.accessors[1].sparse = sparse(s, [4], floats([0, 0]))));
  m.assertNotDrawn(outside, /accessors\[1\]: a sparse index is 4/);
});

test("morph targets count at the node's weights, or else the mesh's", () => {
  const morphed = (ofMesh, ofNode) =>
    square((s) => {
      const across = floats(m.corners.map((v, i) => (i % 3 ? 0 : -4 * v)));
      s.primitive.targets = [{}, { POSITION: s.accessor(across, "VEC3") }];
      s.material.doubleSided = true;
      s.json.meshes[0].weights = ofMesh;
      s.json.nodes[0].weights = ofNode;
    });
  assert.deepEqual(quarters(morphed()), upright);
  assert.deepEqual(quarters(morphed([1, 0.5])), mirrored);
  assert.deepEqual(quarters(morphed([1, 0.5], [1, 0])), upright);
});

const quarterTurn = [0, 0, Math.SQRT1_2, Math.SQRT1_2];
const turned = [green, white, red, blue];

test("a node has a matrix or its parts, under its parents'", () => {
  const placed = (...nodes) => quarters(square((s) => (s.json.nodes = nodes)));
  const matrix = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1];
  assert.deepEqual(placed({ mesh: 0, rotation: quarterTurn }), turned);
  assert.deepEqual(placed({ mesh: 0, matrix }), turned);
  const mirror = { mesh: 0, scale: [-1, 1, 1] };
  assert.deepEqual(placed({ children: [1], matrix }, mirror), [red, blue, green, white]);
  const chain = Array.from({ length: 50000 }, (_, i) => ({ children: [i + 1] }));
  assert.deepEqual(quarters(square((s) => (s.json.nodes = [...chain, { mesh: 0 }]))), upright);
});

test("only the visible nodes of the default scene are drawn", () => {
  const inFront = { mesh: 0, translation: [0, 0, 0.1], rotation: quarterTurn };
  const twoScenes = square((s) => {
    s.json.nodes.push(inFront);
    s.json.scenes.push({ nodes: [1] });
  });
  assert.deepEqual(quarters(twoScenes), upright);
  twoScenes.json.scene = 1;
  assert.deepEqual(quarters(twoScenes), turned);
  const hidden = square((s) => {
    const extensions = { KHR_node_visibility: { visible: false } };
    s.json.nodes.push({ children: [2], extensions }, inFront);
    delete s.json.scenes;
  });
  assert.deepEqual(quarters(hidden), upright);
});

test("a skin poses its mesh, whatever the mesh's own node does", () => {
  const skinned = square((s) => {
    const times4 = (values) => [...values, ...values, ...values, ...values];
    const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    const back = [0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    s.primitive.attributes.JOINTS_0 = s.accessor(Uint8Array.from(times4([0, 1, 0, 0])), "VEC4");
    s.primitive.attributes.WEIGHTS_0 = s.accessor(floats(times4([0, 1, 0, 0])), "VEC4");
    s.json.nodes = [{ mesh: 0, skin: 0, scale: [9, 1, 1] }, {}, { rotation: [0, 0, 1, 0] }];
    const inverseBindMatrices = s.accessor(floats([...identity, ...back]), "MAT4");
    s.json.skins = [{ joints: [1, 2], inverseBindMatrices }];
  });
  assert.deepEqual(quarters(skinned), turned);
  skinned.json.skins[0].joints.pop();
  m.assertNotDrawn(skinned, /a vertex has joint 1, but its skin has 1/);
});

test("instances are drawn as nodes in their places would be", () => {
  const parts = [
    { translation: [-2, 0, 0], rotation: quarterTurn, scale: [1, 1, 1] },
    { translation: [2, 1, 0], rotation: [0, 0, 0, 1], scale: [-1, 2, 1] },
  ];
  const scale = [1, 0.5, 1];
  const asNodes = square((s) => {
    s.json.nodes = [{ children: [1, 2], scale }, ...parts.map((part) => ({ mesh: 0, ...part }))];
  });
  const asInstances = square((s) => {
    const all = (key, type) => s.accessor(floats(parts.flatMap((part) => part[key])), type);
    const attributes = {
      TRANSLATION: all("translation", "VEC3"),
      ROTATION: all("rotation", "VEC4"),
      SCALE: all("scale", "VEC3"),
    };
    s.json.nodes = [{ mesh: 0, scale, extensions: { EXT_mesh_gpu_instancing: { attributes } } }];
  });
  t.assertSameImage(m.picture(asInstances), m.picture(asNodes));
});

test("a mesh without normals is lit as if it had those of its faces", () => {
  const lit = (change) =>
    m.picture(
      square((s) => {
        s.json.nodes[0].scale = [-1, 2, 1];
        s.json.materials[0] = { pbrMetallicRoughness: { metallicFactor: 0 } };
        change?.(s);
      }),
    );
  const facing = (normal) => (s) => {
    s.primitive.attributes.NORMAL = s.accessor(floats([0, 1, 2, 3].flatMap(() => normal)), "VEC3");
  };
  t.assertSameImage(lit(), lit(facing([0, 0, 1])));
  assert.notDeepEqual(lit(), lit(facing([0.6, 0, 0.8])));
});

test("primitives that share a long list of vertices cost only what they use of it", () => {
  const model = square((s) => {
    const count = 20000;
    const spread = (values, size) => {
      const all = new Float32Array(count * size);
      all.set(values.slice(0, 2 * size));
      all.set(values.slice(2 * size), (count - 2) * size);
      return s.accessor(all, `VEC${size}`);
    };
    const NORMAL = spread([0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1], 3);
    s.primitive.attributes = {
      POSITION: spread(m.corners, 3),
      TEXCOORD_0: spread(m.uvs, 2),
      NORMAL,
    };
    const indices = Uint16Array.of(0, 1, count - 2, count - 2, 1, count - 1);
    s.primitive.indices = s.accessor(indices, "SCALAR");
    s.json.meshes[0].primitives = Array(200).fill(s.primitive);
  });
  assert.deepEqual(quarters(model, "--max-memory", "32M"), upright);
});

/** A rippled sheet, of more vertices than one block of a meshopt stream holds. */
function sheet(side = 24) {
  const data = { positions: [], normals: [], uvs: [], colors: [], indices: [] };
  for (let i = 0; i < side * side; i++) {
    const [x, y] = [i % side, Math.floor(i / side)];
    const normal = [Math.sin(x) / 2, Math.cos(y * 0.7) / 2, 1];
    data.positions.push(x, -y, Math.sin(x * y) / 4);
    data.normals.push(...normal.map((v) => v / Math.hypot(...normal)), 1);
    data.uvs.push(x / (side - 1), y / (side - 1));
    data.colors.push(x / side, ((i * 37) % 100) / 100, y % 5 ? 0.5 : 1, 0.5 + y / side / 2);
    if (x && y) data.indices.push(i - side - 1, i - 1, i - side, i - side, i - 1, i);
  }
  return data;
}

/** With `decode`, the views hold what meshoptimizer's own decoder makes of the streams. */
function meshoptSheet({ name, version, level, size, mode }, decode) {
  const data = sheet();
  const count = data.uvs.length / 2;
  const model = new m.Model();
  const add = (raw, elements, byteStride, accessor, how) => {
    const bytes = m.bytesOf(raw);
    const stream =
      how.mode === "ATTRIBUTES"
        ? MeshoptEncoder.encodeVertexBufferLevel(bytes, elements, byteStride, level, version)
        : MeshoptEncoder.encodeGltfBuffer(bytes, elements, byteStride, how.mode);
    const plain = new Uint8Array(elements * byteStride);
    MeshoptDecoder.decodeGltfBuffer(plain, elements, byteStride, stream, how.mode, how.filter);
    const compressed = { ...model.range(stream), byteStride, count: elements, ...how };
    const view = decode
      ? model.range(plain)
      : { buffer: 1, byteLength: plain.length, extensions: { [name]: compressed } };
    if (how.mode === "ATTRIBUTES") view.byteStride = byteStride;
    const bufferView = model.json.bufferViews.push(view) - 1;
    return model.json.accessors.push({ bufferView, count: elements, ...accessor }) - 1;
  };
  const attribute = (raw, stride, type, componentType, filter) => {
    const accessor = { type, componentType, normalized: componentType !== 5126 };
    return add(raw, count, stride, accessor, { mode: "ATTRIBUTES", filter });
  };
  const positions = MeshoptEncoder.encodeFilterExp(floats(data.positions), count, 12, 15);
  const normals = MeshoptEncoder.encodeFilterOct(floats(data.normals), count, 4 * size, 6 * size);
  const colors = MeshoptEncoder.encodeFilterColor(floats(data.colors), count, 4 * size, 6 * size);
  const shortUvs = Uint16Array.from(data.uvs, (v) => v * 65535);
  model.primitive.attributes = {
    POSITION: attribute(positions, 12, "VEC3", 5126, "EXPONENTIAL"),
    NORMAL: attribute(normals, 4 * size, "VEC3", 5118 + 2 * size, "OCTAHEDRAL"),
    TEXCOORD_0:
      size === 1
        ? attribute(shortUvs, 4, "VEC2", 5123)
        : attribute(floats(data.uvs), 8, "VEC2", 5126),
    COLOR_0: version ? attribute(colors, 4 * size, "VEC4", 5119 + 2 * size, "COLOR") : undefined,
  };
  const indices = (size === 1 ? Uint16Array : Uint32Array).from(data.indices);
  const scalars = { type: "SCALAR", componentType: 5121 + 2 * size };
  model.primitive.indices = add(indices, indices.length, 2 * size, scalars, { mode });
  const turn = MeshoptEncoder.encodeFilterQuat(floats([0, 0.28, 0, 0.96]), 1, 8, 12);
  const shorts = { type: "VEC4", componentType: 5122, normalized: true };
  const ROTATION = add(turn, 1, 8, shorts, { mode: "ATTRIBUTES", filter: "QUATERNION" });
  model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { ROTATION } } };
  model.json.buffers.push({ byteLength: 1 << 20, extensions: { [name]: { fallback: true } } });
  model.json.extensionsRequired = [name];
  model.material.alphaMode = "BLEND";
  return model;
}

test("meshopt's modes, filters and both its versions are read as its own decoder reads them", async () => {
  await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
  const look = (model) => m.picture(model.save("m.glb"), "--size", "120x120", "--shading", "ggx");
  for (const form of [
    { name: "EXT_meshopt_compression", version: 0, level: 0, size: 1, mode: "TRIANGLES" },
    { name: "KHR_meshopt_compression", version: 0, level: 0, size: 2, mode: "INDICES" },
    { name: "KHR_meshopt_compression", version: 1, level: 0, size: 1, mode: "INDICES" },
    { name: "KHR_meshopt_compression", version: 1, level: 3, size: 1, mode: "TRIANGLES" },
    { name: "KHR_meshopt_compression", version: 1, level: 3, size: 2, mode: "TRIANGLES" },
  ]) {
    t.assertSameImage(look(meshoptSheet(form, false)), look(meshoptSheet(form, true)), 1);
    const model = meshoptSheet(form, false);
    const stream = model.json.bufferViews[0].extensions[form.name];
    stream.byteLength -= 5;
    m.assertNotDrawn(model, /bufferViews\[0\]: its meshopt data is damaged/);
    assert.equal(m.bakeModel(model).status, 0);
    stream.count = 2 ** 40;
    m.assertNotDrawn(model, /cannot hold 1099511627776 elements/);
    stream.byteStride = 6;
    m.assertNotDrawn(model, /no mode 'ATTRIBUTES' with filter 'EXPONENTIAL'/);
  }
});

test("Draco's attributes are found by their IDs, and normalised as the accessors say", async () => {
  const module = await draco.createEncoderModule();
  const data = sheet();
  const count = data.uvs.length / 2;
  const shortUvs = Uint16Array.from(data.uvs, (v) => v * 65535);
  const model = new m.Model();
  model.primitive.attributes = {
    POSITION: model.accessor(floats(data.positions), "VEC3"),
    TEXCOORD_0: model.accessor(shortUvs, "VEC2", { normalized: true }),
  };
  model.primitive.indices = model.accessor(Uint32Array.from(data.indices), "SCALAR");
  const expected = m.picture(model, "--shading", "ggx");

  const builder = new module.MeshBuilder();
  const mesh = new module.Mesh();
  const encoded = new module.DracoInt8Array();
  builder.AddFacesToMesh(mesh, data.indices.length / 3, Uint32Array.from(data.indices));
  const attributes = {
    TEXCOORD_0: builder.AddUInt16Attribute(mesh, module.TEX_COORD, count, 2, shortUvs),
    POSITION: builder.AddFloatAttribute(mesh, module.POSITION, count, 3, floats(data.positions)),
  };
  const length = new module.Encoder().EncodeMeshToDracoBuffer(mesh, encoded);
  const bufferView = model.view(Int8Array.from({ length }, (_, i) => encoded.GetValue(i)));
  model.primitive.extensions = { KHR_draco_mesh_compression: { bufferView, attributes } };
  model.json.extensionsRequired = ["KHR_draco_mesh_compression"];
  for (const accessor of model.json.accessors) delete accessor.bufferView;
  t.assertSameImage(m.picture(model, "--shading", "ggx"), expected, 1);

  attributes.TEXCOORD_0 = 7;
  m.assertNotDrawn(model, /Draco data has no attribute 7/);
  model.json.bufferViews[bufferView].byteLength = 40;
  m.assertNotDrawn(model, /meshes\[0\]: its Draco data cannot be decoded/);
});

test("a damaged mesh is refused by its place, and does not stop a bake", () => {
  const instances = (s) => {
    const _ID = s.json.accessors.push({ componentType: 5126, type: "SCALAR", count: 2 ** 40 }) - 1;
    s.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { _ID } } };
  };
  const zeros = (s) =>
    Object.assign(s.json.accessors[0], { bufferView: undefined, count: 2 ** 31 });
  fs.writeFileSync("stub.bin", "version https://git-lfs.github.com/spec/v1\n".repeat(9));
  for (const [change, cause] of [
    [(s) => (s.json.nodes = [{ mesh: 0, children: [1] }, { children: [0] }]), /form a cycle/],
    [(s) => (s.json.nodes = [{ children: [1, 1] }, { mesh: 0 }]), /nodes\[1\]: it is a child of/],
    [(s) => (s.json.nodes[0].mesh = 1), /nodes\[0\]: mesh is 1, but there are 1 meshes/],
    [(s) => (s.json.nodes[0].scale = [1, 1]), /scale is not an array of 3 numbers/],
    [(s) => (s.primitive.material = -1), /material is not an index/],
    [(s) => (s.json.accessors[0].count = 3), /an index is 3, but there are 3 vertices/],
    [(s) => (s.json.accessors[1].count = 3), /TEXCOORD_0 has 3 elements for 4 vertices/],
    [(s) => (s.json.accessors[0].count = 2 ** 53), /accessors\[0\]: its \d+ elements end at/],
    [(s) => (s.json.accessors[0].type = "VEC2"), /POSITION has 2 components/],
    [(s) => (s.json.accessors[0].componentType = 5124), /no type 'VEC3' of componentType 5124/],
    [(s) => (s.json.accessors[2].componentType = 5122), /not of unsigned scalars/],
    [(s) => (s.json.bufferViews[0].byteStride = 4), /byteStride of 4 does not suit/],
    [(s) => (s.json.bufferViews[0].byteOffset = 2 ** 40), /bufferViews\[0\]: it ends at byte/],
    [(s) => (s.json.buffers[0].uri = "gone.bin"), /gone\.bin: cannot open it/],
    [(s) => (s.json.buffers[0].uri = "stub.bin"), /stub\.bin: is a Git LFS pointer/],
    [(s) => (s.json.buffers[0].uri = "https://example.invalid/a.bin"), /a\.bin is not a file/],
    [(s) => (s.json.extensionsRequired = ["KHR_gaussian_splatting"]), /KHR_gaussian_splatting/],
    [instances, /over the limit of 2\^27/],
    [zeros, /no bufferView, over the limit/],
  ]) {
    m.assertNotDrawn(square(change), cause);
    assert.equal(m.bakeModel(square(change)).status, 0, cause);
  }
});

test("the back of a strip is culled", () => {
  const strip = square((s) => Object.assign(s.primitive, { mode: 5, indices: undefined }));
  assert.deepEqual(quarters(strip, "--yaw", 150), nothing);
});
