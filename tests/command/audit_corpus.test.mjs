// The audit on real textures. If KTX names Khronos's program, its chains are the faulty ones.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { audit, bakeTo, faultsOf } from "./audits.mjs";
import * as t from "./support.mjs";

t.needCorpus();

const inCorpus = (name) => path.join(t.corpus, name);

function auditCarelessBake(name) {
  const source = inCorpus(name);
  if (!process.env.KTX)
    bakeTo(source, "careless.ktx2", "--role", "color", "--alpha", "data", "--filter", "lanczos");
  else
    t.tool(
      process.env.KTX,
      "create",
      "--format",
      "R8G8B8A8_SRGB",
      "--assign-tf",
      "srgb",
      "--generate-mipmap",
      source,
      "careless.ktx2",
    );
  return audit(source, "careless.ktx2").textures[0];
}

test("the fence vanishes, and the sprite has a halo", () => {
  const fence = auditCarelessBake("cutout/chainlink_fence.png");
  assert.match(fence.findings[0].seen, /vanishes with distance: 0.0% is drawn/);
  assert.deepEqual(faultsOf(auditCarelessBake("blend/paint_splat.png")), ["halo"]);
});

test("default bakes have no findings, on the files that come nearest to a limit", () => {
  for (const [name, baking, ...meant] of [
    ["blend/explosion.png", []],
    ["pbr/facade005/albedo.jpg", []],
    ["pbr/facade005/normal.jpg", ["--target", "desktop"]],
    ["pbr/facade005/roughness.jpg", [], "--normal", inCorpus("pbr/facade005/normal.jpg")],
    ["atlas/UI_Assets-0.png", ["--target", "mobile"]],
    ["atlas/UI_Assets-0.png", [], "--atlas", inCorpus("atlas/UI_Assets-0.json")],
    ["color/photo_cat.png", ["--target", "desktop", "--resize"]],
    ["cutout/tree_branch.png", []],
    ["hdr/Carrots.exr", []],
    ["formats/ktx2/valid_R16G16B16A16_SFLOAT_2D_MIP.ktx2", []],
  ]) {
    const baked = bakeTo(inCorpus(name), "own.ktx2", ...baking, ...meant);
    assert.deepEqual(audit(inCorpus(name), baked, ...meant).textures[0].findings, [], name);
  }
});

test("a model's embedded images are audited", () => {
  const model = inCorpus("scenes/portal/portal.glb");
  t.multum("bake", model, "-o", "portal");
  const { textures, findings, skipped } = audit(model, "portal");
  assert.deepEqual([textures.length, findings, skipped], [4, 0, []]);
  assert.equal(audit(textures[0].source, textures[0].baked).textures[0].bytes, textures[0].bytes);
});
