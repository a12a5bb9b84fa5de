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
