// Models that are partly damaged, far from the origin, or have many like maps.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as m from "./models.mjs";
import { png } from "./projects.mjs";
import * as t from "./support.mjs";

const { bakeModel, floats, picture, quarters, square, upright } = m;
png("bumps.png", "normal");

test("a damaged material fails alone, by its number", () => {
  for (const [bad, cause] of [
    [{ alphaMode: "FOO" }, /material 1: make its alphaMode/],
    [{ pbrMetallicRoughness: { baseColorFactor: [1, 1, 1] } }, /materials\[1\]: baseColorFactor/],
    [{ extensions: 3 }, /materials\[1\]: extensions is not an object/],
    [7, /materials\[1\]: it is not an object/],
  ]) {
    const model = square((s) =>
      s.json.materials.push(bad, { normalTexture: s.texture("bumps.png") }),
    );
    const result = bakeModel(model);
    t.assertRefused(result, 1, cause);
    assert.deepEqual(
      result.textures.map(({ output }) => output),
      ["bumps.ktx2", "four.ktx2"],
    );
    assert.deepEqual(quarters(model), upright);
    model.primitive.material = 1;
    m.assertNotDrawn(model, cause);
  }
});

test("every damaged material and slot is named", () => {
  const slots = { normalTexture: { index: 8 }, emissiveTexture: { index: 9 } };
  const model = square((s) => s.json.materials.push({ alphaMode: 1 }, { alphaMode: 2 }, slots));
  const { stderr } = bakeModel(model);
  for (const cause of [/material 1:/, /material 2:/, /index is 8/, /index is 9/])
    assert.match(stderr, cause);
});

test("an atlas fails only for a damaged slot that shows its image", () => {
  t.writePng("sheet.png", 32, 8, { texel: (x, y) => [8 * x, 30 * y, 0, 255] });
  fs.copyFileSync("sheet.png", "unnamed.png");
  const bake = (change, image = "sheet.png") => {
    const model = square((s) => {
      s.json.images[0].uri = "sheet.png";
      s.primitive.attributes.TEXCOORD_0 = s.accessor(floats(m.uvs.map((v) => v / 4)), "VEC2");
      change(s);
    });
    return t.attempt("bake", image, "-o", "a.ktx2", "--atlas", model.save());
  };
  const baked = (change) => {
    const { status, stderr } = bake(change);
    assert.equal(status, 0, stderr);
    return fs.readFileSync("a.ktx2");
  };
  const sound = baked(() => {});
  for (const change of [
    (s) => (s.material.normalTexture = { index: 9 }),
    (s) => (s.material.normalTexture = s.texture("bumps.png", { texCoord: -1 })),
    (s) => (s.material.alphaMode = "FOO"),
  ])
    assert.deepEqual(baked(change), sound);
  const ownSlot = (s) => (s.material.emissiveTexture = { index: 0, texCoord: -1 });
  t.assertRefused(bake(ownSlot), 1, /emissiveTexture: texCoord/);
  const leadingSlot = (s) => (s.material.pbrMetallicRoughness.baseColorTexture.index = 9);
  t.assertRefused(bake(leadingSlot, "unnamed.png"), 1, /baseColorTexture: index is 9/);
});

test("each of an image's many bakes is found, also after its wrap modes have changed", () => {
  t.writePng("rough.png", 4, 4, { texel: () => [255, 90, 0, 255] });
  const factors = [0.2, 0.4, 0.6, 0.8, 1];
  const model = square((s) => {
    const [normalTexture, rough] = [s.texture("bumps.png"), s.texture("rough.png")];
    s.json.materials = factors.map((roughnessFactor) => ({
      normalTexture,
      pbrMetallicRoughness: { metallicRoughnessTexture: rough, roughnessFactor },
    }));
  });
  const bakes = bakeModel(model).textures.filter(({ role }) => role === "orm");
  assert.equal(bakes.length, factors.length);
  const lines = t.multum("bake", "m.gltf", "-o", "farm", "--print-jobs").stdout;
  assert.equal(lines.match(/ bake \S*rough\.png/g).length, factors.length);
  // The error then names the file that was chosen.
  for (const { output } of bakes) fs.writeFileSync(`out/${output}`, "not a texture");
  model.json.textures[2].sampler = 0;
  for (const wrapS of [10497, 33071]) {
    model.json.samplers[0].wrapS = wrapS;
    for (const { output, settings } of bakes) {
      model.primitive.material = factors.indexOf(Number(settings["roughness-factor"] ?? 1));
      const { stderr } = t.attempt("render", model.save(), "-o", "out.png", "--textures", "out");
      assert.ok(stderr.includes(`out/${output}:`), stderr);
    }
  }
});

test("many maps are found in another letter case, unless two files fit", () => {
  const names = ["a", "b", "c"].flatMap((folder) => [0, 1, 2].map((i) => `${folder}/map${i}.png`));
  for (const name of [...names, "b/twin.png", "b/Twin.png"]) png(`cased/${name}`);
  const spelt = [...names, "b/twin.png"].map((name) => name.toUpperCase().replace("/", "\\"));
  fs.writeFileSync("cased/m.mtl", spelt.map((n, i) => `newmtl m${i}\nmap_Kd ${n}\n`).join(""));
  fs.writeFileSync("cased/m.obj", "mtllib m.mtl\n");
  const result = bakeModel("cased/m.obj");
  t.assertRefused(result, 1, /b\/TWIN\.PNG: cannot open/);
  assert.deepEqual(
    result.textures.map(({ source }) => source),
    names,
  );
});

test("a glTF far from the origin is drawn as it is near it", () => {
  const drawn = (place) =>
    picture(
      square((s) => {
        s.json.materials[0] = { ...s.material, normalTexture: s.texture("bumps.png") };
        delete s.material.extensions;
        s.json.nodes = [
          { children: [1, 2], ...place },
          { mesh: 0, scale: [0.3, 0.3, 0.3], translation: [-0.4, 0, 0] },
          { mesh: 0, scale: [0.3, 0.7, 0.3], translation: [0.4, 0, 0] },
        ];
      }),
    );
  const near = drawn({});
  for (const translation of [
    [6e6, 0, 0],
    [-4e6, 1e8, 3e5],
  ])
    t.assertSameImage(drawn({ translation }), near, 1);
});

test("an OBJ far from the origin is drawn as it is near it", () => {
  fs.writeFileSync("far.mtl", "newmtl a\nmap_Kd four.png\nnorm bumps.png\n");
  const drawn = (offset) => {
    const lines = [0, 1, 2, 3].flatMap((i) => [
      `v ${m.corners
        .slice(3 * i, 3 * i + 3)
        .map((v) => 0.3 * v + offset)
        .join(" ")}`,
      `vt ${m.uvs[2 * i]} ${m.uvs[2 * i + 1]}`,
    ]);
    const text = ["mtllib far.mtl", ...lines, "usemtl a", "f 1/1 2/2 4/4 3/3"].join("\n");
    fs.writeFileSync("far.obj", text);
    return picture("far.obj");
  };
  t.assertSameImage(drawn(6e6), drawn(0), 1);
});
