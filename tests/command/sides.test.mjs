// The rules on a texture's sides apply to what is written, whatever size its sources have.
import assert from "node:assert/strict";
import test from "node:test";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

function source(width, height) {
  t.writePng(`${width}x${height}.png`, width, height);
  return `${width}x${height}.png`;
}

function sides(...words) {
  t.multum("bake", ...words, "--target", "desktop", "-o", "a.dds");
  const { width, height, format } = h.infoOn("a.dds");
  assert.match(format, /^bc/);
  return [width, height];
}

const assertRefused = (pattern, first, ...rest) =>
  h.assertBakeRefused(first, pattern, ...rest, "--target", "desktop");

test("a panorama's faces are multiples of 4", () => {
  assert.deepEqual(sides(source(200, 100), "--cube"), [52, 52]);
  assert.deepEqual(sides(source(200, 100), "--cube", "--max-size", "26"), [24, 24]);
  assert.deepEqual(sides(source(202, 101), "--cube", "--face-size", "64"), [64, 64]);
  assertRefused(/not 50x50; .*--face-size/, source(256, 128), "--cube", "--face-size", "50");
});

test("a volume's depth counts in which level comes first", () => {
  const slices = (side) => Array(32).fill(source(side, side));
  assertRefused(/not 2x2/, ...slices(8), "--volume", "--max-size", "8");
  assert.deepEqual(sides(...slices(17), "--volume", "--max-size", "16"), [8, 8]);
});

test("arrays, packs and given levels are judged after --max-size", () => {
  const odd = source(17, 17);
  for (const words of [
    [odd, odd, "--array"],
    [`${odd}:r`, `${source(5, 5)}:g`, "--pack"],
    [odd, source(8, 8), "--given-levels", "2"],
  ]) {
    assertRefused(/not 17x17; resize the inputs/, ...words);
    assert.deepEqual(sides(...words, "--max-size", "8"), [8, 8]);
  }
});

test("--resize stays within --max-size", () => {
  assert.deepEqual(sides(source(100, 100), "--resize", "--max-size", "50"), [28, 28]);
});
