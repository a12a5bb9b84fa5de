// The choice of ASTC blocks and two-channel normals, read with ktx-parse and Arm's decoder.
import assert from "node:assert/strict";
import test from "node:test";
import * as t from "./support.mjs";

const bumps = t.writePng("bumps_normal.png", 60, 48, {
  texel(x, y) {
    const n = [Math.sin(x / 4) / 2, Math.cos(y / 5) / 2, 1];
    return [...n.map((v) => Math.round(127.5 + (127.5 * v) / Math.hypot(...n))), 255];
  },
});

function extracted(file) {
  t.multum("extract", file, "-o", "out.png");
  return t.readPng("out.png");
}

test("the chosen block is printed with its cost and quality, and stays within the list", () => {
  t.writePng("a.png", 64, 32);
  const bake = (...options) => t.multum("bake", "a.png", "-o", "a.ktx2", ...options).stdout;
  assert.match(
    bake("--target", "mobile", "--astc-blocks", "4x4, 6X6", "--quality-floor", "20"),
    /astc-6x6 sRGB.* 3\.56 bits a texel at \d\d\.\d dB \(floor 20\)/,
  );
  assert.equal(t.readKtx2("a.ktx2").vkFormat, 166);
  assert.match(bake("--format", "ASTC", "--quality-floor", "99"), /astc-4x4.*no block reaches 99/);
  for (const [options, cause] of [
    [["--format", "astc", "--astc-blocks", "7x7"], /takes some of 4x4.*not '7x7'/],
    [["--quality-floor", "40"], /need --format astc/],
  ])
    t.assertRefused(t.attempt("bake", "a.png", "-o", "a.ktx2", ...options), 2, cause);
});

test("an array gets one block size for all its layers", () => {
  const layers = ["bumps_normal.png", "bumps_normal.png", "--array"];
  t.multum("bake", ...layers, "-o", "array.ktx2", "--target", "mobile", "--quality-floor", "9");
  const ktx = t.readKtx2("array.ktx2");
  assert.deepEqual([ktx.vkFormat, ktx.layerCount], [165, 2]);
  t.assertSameImage(extracted("array.ktx2"), bumps, 8);
});

test("a KTX2's normals are grey and alpha, and come back with their z", () => {
  t.multum("bake", "bumps_normal.png", "-o", "n.ktx2", "--format", "astc-4x4");
  const ktx = t.readKtx2("n.ktx2");
  assert.match(Buffer.from(ktx.keyValue.KTXswizzle).toString(), /^ra01/);
  const stored = bumps.values.map((_, i) => bumps.values[i - (i % 4) + (i % 4 === 3 ? 1 : 0)]);
  t.assertSameImage(t.lastImage(ktx, 0), { ...bumps, values: stored }, 3);
  t.assertSameImage(extracted("n.ktx2"), bumps, 3);
  t.assertSameImage(t.bake("n.ktx2", "--role", "normal").image, bumps, 3);

  const [direct, baked] = ["bumps_normal.png", "n.ktx2"].map((normal) => {
    t.multum("render", "a.png", "--normal", normal, "--size", "96x64", "-o", "lit.png");
    return t.readPng("lit.png").values;
  });
  const error = direct.reduce((sum, value, i) => sum + Math.abs(value - baked[i]), 0);
  assert.ok(error / direct.length < 1, String(error));
});

test("containers that cannot record a swizzle keep x, y and z", () => {
  for (const name of ["n.astc", "n.dds", "n.ktx"]) {
    t.multum("bake", "bumps_normal.png", "-o", name, "--format", "astc", "--astc-blocks", "4x4");
    t.assertSameImage(name === "n.astc" ? t.decodeAstc(name, "l") : extracted(name), bumps, 8);
  }
});
