// multum render: models, views and its files.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as t from "./support.mjs";

const [red, green, blue, white] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
];
const sky = [153, 173, 196, 255];
t.writePng("four colours.png", 2, 2, {
  texel: (x, y) =>
    [
      [red, green],
      [blue, white],
    ][y][x],
});
t.writePng("holed.png", 2, 2, { texel: (x, y) => [255, 0, 0, x + y ? 255 : 100] });
t.writePng("checks.png", 64, 64, { texel: (x, y) => (((x >> 2) + (y >> 2)) % 2 ? white : blue) });

/** A square that faces +z, with its picture upright. `change` may edit the JSON. */
function gltf(change = () => {}) {
  const corners = [
    [-1, 1, 0, 0],
    [-1, -1, 0, 1],
    [1, 1, 1, 0],
    [1, 1, 1, 0],
    [-1, -1, 0, 1],
    [1, -1, 1, 1],
  ];
  const bytes = Buffer.from(
    Float32Array.from(corners.flatMap(([x, y, u, v]) => [x, y, 0, u, v])).buffer,
  );
  const json = {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
    materials: [
      {
        pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
        extensions: { KHR_materials_unlit: {} },
      },
    ],
    extensionsUsed: ["KHR_materials_unlit", "KHR_texture_transform"],
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ magFilter: 9728 }],
    images: [{ uri: "four%20colours.png" }],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 6,
        type: "VEC3",
        min: [-1, -1, 0],
        max: [1, 1, 0],
      },
      { bufferView: 0, byteOffset: 12, componentType: 5126, count: 6, type: "VEC2" },
    ],
    bufferViews: [{ buffer: 0, byteLength: bytes.length, byteStride: 20 }],
    buffers: [
      {
        byteLength: bytes.length,
        uri: `data:application/octet-stream;base64,${bytes.toString("base64")}`,
      },
    ],
  };
  change(json);
  fs.writeFileSync("square.gltf", JSON.stringify(json));
  return "square.gltf";
}

/** The colours of a model's top left, top right, bottom left and bottom right, seen from the front. */
function quarters(model, ...options) {
  t.multum(
    "render",
    model,
    "-o",
    "out.png",
    "--size",
    "40x40",
    "--yaw",
    -30,
    "--pitch",
    0,
    ...options,
  );
  const { values } = t.readPng("out.png");
  return [
    [14, 14],
    [26, 14],
    [14, 26],
    [26, 26],
  ].map(([x, y]) => [...values.subarray(4 * (40 * y + x), 4 * (40 * y + x) + 4)]);
}

const transform = (value) => (json) =>
  (json.materials[0].pbrMetallicRoughness.baseColorTexture.extensions = {
    KHR_texture_transform: value,
  });

test("a glTF is framed, upright, with its own sampler", () => {
  assert.deepEqual(quarters(gltf()), [red, green, blue, white]);
  assert.notDeepEqual(quarters(gltf((json) => (json.samplers[0].magFilter = 9729)))[0], red);
  assert.deepEqual(quarters(gltf(transform({ offset: [0.5, 0] }))), [green, red, white, blue]);
  assert.deepEqual(quarters(gltf(transform({ scale: [1, 0.5] }))), [red, green, red, green]);
  assert.deepEqual(quarters(gltf(transform({ rotation: Math.PI / 2 }))), [blue, red, white, green]);
  const clamped = (json) => (
    transform({ offset: [0.5, 0] })(json),
    (json.samplers[0].wrapS = 33071)
  );
  assert.deepEqual(quarters(gltf(clamped)), [green, green, white, white]);
});

test("a glTF with a byte order mark is drawn like one without", () => {
  fs.writeFileSync("marked.gltf", `\uFEFF${fs.readFileSync(gltf(), "utf8")}`);
  assert.deepEqual(quarters("marked.gltf"), [red, green, blue, white]);
});

test("nodes move and mirror a mesh, and its back is culled unless it is double-sided", () => {
  const mirrored = (json) =>
    (json.nodes = [
      { children: [1], translation: [50, 0, 9] },
      { mesh: 0, scale: [-3, 3, 3] },
    ]);
  assert.deepEqual(quarters(gltf(mirrored)), [green, red, white, blue]);
  assert.deepEqual(quarters(gltf(), "--yaw", 150), [sky, sky, sky, sky]);
  assert.deepEqual(
    quarters(
      gltf((json) => (json.materials[0].doubleSided = true)),
      "--yaw",
      150,
    ),
    [green, red, white, blue],
  );
});

test("alpha modes and the cutoff come from the material", () => {
  const corner = (alphaMode, alphaCutoff) =>
    quarters(
      gltf(
        (json) => (
          Object.assign(json.materials[0], { alphaMode, alphaCutoff }),
          (json.images[0].uri = "holed.png")
        ),
      ),
    )[0];
  assert.deepEqual([corner("OPAQUE"), corner("MASK"), corner("MASK", 0.2)], [red, sky, red]);
  assert.deepEqual(corner("BLEND"), [201, 138, 156, 255]);
});

test("an embedded image is drawn, and images can be swapped for baked ones", () => {
  const embed = (json) =>
    (json.images[0].uri = `data:image/png;base64,${fs.readFileSync("four colours.png", "base64")}`);
  assert.deepEqual(quarters(gltf(embed)), [red, green, blue, white]);
  t.multum("bake", "four colours.png", "-o", "baked/", "--swizzle", "bgra");
  const swapped = [blue, green, red, white];
  assert.deepEqual(quarters(gltf(embed), "--swap", "*0=baked/four colours.ktx2"), swapped);
  assert.deepEqual(quarters(gltf(), "--swap", "four colours=baked/four colours.ktx2"), swapped);
  assert.deepEqual(quarters(gltf(), "--textures", "baked"), swapped);
  t.assertRefused(
    t.attempt("render", gltf(), "-o", "out.png", "--swap", "other=a.ktx2"),
    2,
    /no image called 'other'/,
  );
  t.assertRefused(
    t.attempt("render", gltf(), "-o", "out.png", "--textures", "."),
    1,
    /no NAME.ktx2/,
  );
});

test("a project's outputs are found by its manifest", () => {
  const swapped = [blue, green, red, white];
  fs.mkdirSync("game/maps/maps", { recursive: true });
  fs.copyFileSync("four colours.png", "game/maps/four.png");
  fs.copyFileSync("checks.png", "game/maps/maps/four.png");
  const from = (uri) => gltf((json) => (json.images[0].uri = uri));
  t.multum("bake", "game/maps", "-o", "by-folder", "--swizzle", "bgra", "--container", "dds");
  assert.deepEqual(quarters(from("game/maps/four.png"), "--textures", "by-folder"), swapped);

  // Embedded after an image that nothing uses, and baked for two materials, of which one is drawn.
  const model = gltf((json) => {
    const embed = (file) => ({ uri: `data:image/png;base64,${fs.readFileSync(file, "base64")}` });
    json.images = [embed("checks.png"), embed("four colours.png")];
    json.textures[0].source = 1;
    json.materials.push(structuredClone(json.materials[0]));
    json.materials[0].alphaMode = "MASK";
  });
  t.multum("bake", model, "-o", "by-model");
  t.multum("bake", "four colours.png", "-o", "by-model/square/1.cutout.ktx2", "--swizzle", "bgra");
  assert.deepEqual(quarters(model, "--textures", "by-model"), swapped);
  assert.deepEqual(quarters(model, "--textures", "by-model", "--alpha", "opaque"), [
    red,
    green,
    blue,
    white,
  ]);
  fs.writeFileSync("by-model/multum-manifest.json", "{}");
  t.assertRefused(
    t.attempt("render", model, "-o", "out.png", "--textures", "by-model"),
    1,
    /not a manifest/,
  );
});

test("a texture that records a flip is drawn upright, whatever its material's other maps do", () => {
  t.multum("bake", "four colours.png", "-o", "flip.ktx", "--flip");
  assert.deepEqual(quarters(gltf(), "--swap", "four colours=flip.ktx"), [red, green, blue, white]);
  // Each block is one normal, so it is coded alike either way up.
  const lean = (x, y) => [x < 8 ? 80 : 170, y < 4 ? 60 : 180, 230, 255];
  t.writePng("lean.png", 16, 16, { texel: lean });
  const [plain, flipped] = [[], ["--flip"]].map((options) => {
    const how = ["--role", "normal", "--format", "astc-4x4", "--levels", "1", ...options];
    t.multum("bake", "lean.png", "-o", "lean.ktx2", ...how);
    t.multum("render", "checks.png", "-o", "out.png", "--size", "48x32", "--normal", "lean.ktx2");
    return t.readPng("out.png");
  });
  t.assertSameImage(flipped, plain, 1);
});

test("an OBJ from Windows finds its picture", () => {
  fs.mkdirSync("maps");
  fs.copyFileSync("four colours.png", "maps/four.png");
  fs.writeFileSync("Paints.mtl", "newmtl m\r\nKd 1 1 1\r\nmap_Kd maps\\four.png\r\n");
  const lines = [
    "v -1 1 0",
    "v -1 -1 0",
    "v 1 -1 0",
    "v 1 1 0",
    "vt 0 1",
    "vt 0 0",
    "vt 1 0",
    "vt 1 1",
    "usemtl m",
    "f 1/1 2/2 3/3 4/4",
    "",
  ];
  const save = (start) => fs.writeFileSync("square.obj", [start, ...lines].join("\r\n"));
  fs.writeFileSync("empty.mtl", "");
  fs.writeFileSync("maps/beside.mtl", "\uFEFFnewmtl m\nKd 1 1 1\nmap_Kd four.png\n");
  fs.writeFileSync("absolute.mtl", 'newmtl m\nKd 1 1 1\nmap_Kd "C:\\my art\\Maps\\four.png"\n');
  fs.writeFileSync("black.mtl", "newmtl m\nKd 0 0 0\nmap_Kd /home/art/maps/four.png\n");
  for (const start of [
    "mtllib Paints.mtl",
    "mtllib ./Paints.mtl ",
    "mtllib PAINTS.MTL",
    '\uFEFFmtllib "Paints.mtl"',
    "mtllib maps/beside.mtl",
    "mtllib absolute.mtl",
    "mtllib black.mtl",
    "mtllib C:\\art\\Paints.mtl",
    "mtllib empty.mtl\r\nmtllib paints.mtl",
    `${"# a long licence\r\n".repeat(400)}mtllib paints.mtl`,
  ]) {
    save(start);
    const seen = quarters("square.obj", "--shading", "unlit", "--sampler", "nearest");
    assert.deepEqual(seen, [red, green, blue, white], start.slice(-40));
  }
  save("mtllib gone.mtl");
  const attempt = () => t.attempt("render", "square.obj", "-o", "gone.png");
  t.assertRefused(attempt(), 1, /square\.obj: its material file gone\.mtl is missing/);
  // An MTL with the model's own name stands in, and is checked like any other.
  fs.writeFileSync("square.mtl", "\uFEFFnewmtl m\nmap_Kd a.png\n", "utf16le");
  t.assertRefused(attempt(), 1, /square\.mtl: .*save it as UTF-8/);
});

test("bad scenes are refused, and no input is written over", () => {
  const render = (...args) => t.attempt("render", ...args, "--size", "8x8");
  t.assertRefused(
    render(
      gltf((json) => (json.images[0].uri = "gone.png")),
      "-o",
      "out.png",
    ),
    1,
    /gone\.png: cannot open/,
  );
  t.assertRefused(render(gltf(), "-o", "four colours.png"), 1, /input file/);
  t.assertRefused(render("checks.png", "-o", "checks.png"), 1, /input file/);
  t.assertRefused(
    render("checks.png", "--normal", "holed.png", "-o", "holed.png"),
    1,
    /input file/,
  );
  t.assertRefused(render(gltf(), "-o", "out.png", "--scene", "floor"), 2, /its own scene/);
  t.assertRefused(render("checks.png", "-o", "out.jpg"), 2, /\.png/);
  t.assertRefused(render("checks.png", "-o", "out.png", "--probe", "8,0"), 2, /outside/);
  t.assertRefused(
    render("checks.png", "-o", "out.png", "--cutoff", "0,5"),
    2,
    /a point for decimals/,
  );
  fs.writeFileSync("square.gltf", "{");
  t.assertRefused(render("square.gltf", "-o", "out.png"), 1, /as glTF \(line 1/);
  fs.writeFileSync("square.gltf", '{"asset": {"version": "2.0"}, "scene": 3}');
  t.assertRefused(render("square.gltf", "-o", "out.png"), 1, /scene is 3, but there are 0 scenes/);
});

function floor(...options) {
  const { stdout } = t.multum(
    "render",
    "checks.png",
    "-o",
    "out.png",
    "--size",
    "96x54",
    ...options,
  );
  return { stdout, ...t.readPng("out.png") };
}

test("the printed PSNR is that of the pictures", () => {
  // The reference is slow towards the horizon.
  const near = (...options) => floor("--distance", 5, ...options);
  const [ours, truth] = [near("--sampler", "trilinear", "--psnr"), near("--sampler", "reference")];
  const error =
    ours.values.reduce((sum, value, i) => sum + (value - truth.values[i]) ** 2, 0) / (96 * 54 * 3);
  assert.ok(
    ours.stdout.includes(`PSNR ${(10 * Math.log10(255 ** 2 / error)).toFixed(2)} dB`),
    ours.stdout,
  );
  const sheet = near("--view", "sheet");
  assert.deepEqual([sheet.width, sheet.height], [4 * 96, 2 * 54]);
  assert.ok(
    sheet.stdout.includes(`trilinear   ${/PSNR (\S+)/.exec(ours.stdout)[1]} dB`),
    sheet.stdout,
  );
  assert.ok(
    near("--sampler", "reference", "--view", "error").values.every(
      (v, i) => i % 4 === 3 || v === 0,
    ),
  );
});

test("every option changes the picture, and threads and instruction sets do not", () => {
  const options = [
    "",
    "--affine",
    "--view lod",
    "--view lod --strength 1",
    "--view anisotropy",
    "--scene sphere",
    "--tiling 2",
    "--wrap border",
    "--height 2",
    "--pitch 0",
    "--yaw 9",
    "--fov 70",
    "--distance 5",
    "--bias 1",
    "--anisotropy 2",
    "--shading ggx",
    "--roughness holed.png",
    "--taa",
  ];
  const pictures = options.map((text) =>
    floor(...text.split(" ").filter(Boolean)).values.toString("base64"),
  );
  assert.equal(new Set(pictures).size, options.length);
  const lit = [
    "--shading",
    "ggx",
    "--normal",
    "checks.png",
    "--sampler",
    "ewa",
    "--size",
    "300x200",
  ];
  assert.ok(
    floor(...lit, "--threads", 1, "--cpu", "baseline").values.equals(
      floor(...lit, "--threads", 3).values,
    ),
  );
  assert.match(floor("--probe", "48,40").stdout, /pixel 48,40: uv .* LOD .* axes .* probes \d/);
});

test("a moving camera writes numbered frames and a flicker figure", () => {
  const flight = ["--size", "48x27", "--distance", 6, "--frames", 3];
  const fly = (...options) =>
    t.multum("render", "checks.png", "-o", "fly.png", ...flight, ...options).stdout;
  assert.match(fly("--speed", 0), /3 frames, flicker 0\.00/);
  assert.match(fly("--sampler", "bilinear"), /3 frames, flicker [1-9]/);
  assert.deepEqual(
    fs.readdirSync(".").filter((name) => name.startsWith("fly")),
    ["fly_0000.png", "fly_0001.png", "fly_0002.png"],
  );
});
