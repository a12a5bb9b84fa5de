// Inputs whose values mean something only by their own encoding.
import assert from "node:assert/strict";
import test from "node:test";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

const { u16, u32, join, assertNear } = h;
const fill = (value) => Array(4).fill(value);
const flatPng = (file, width, height, texel) => {
  t.writePng(file, width, height, { texel: () => texel });
  return file;
};
const rebaked = (source, file, ...options) => {
  t.multum("bake", source, "-o", file, ...options);
  return file;
};

// One direction, (0.394, -0.394, 0.83), in each encoding.
const NORMAL = [178, 77, 234];
const unsigned = flatPng("a_normal.png", 4, 1, [...NORMAL, 255]);
const signed = h.exr("b_normal.exr", { R: fill(0.394), G: fill(-0.394), B: fill(0.83) });
const asNormals = (format) => ["--role", "normal", "--format", format];
const encodings = [
  unsigned,
  signed,
  rebaked(unsigned, "rg8_normal.ktx2", ...asNormals("rg8")),
  rebaked(unsigned, "rg16f_normal.ktx2", ...asNormals("rg16f")),
  rebaked(signed, "signed_xy_normal.dds", ...asNormals("rg16f")),
  flatPng("no_blue_normal.png", 4, 1, [178, 77, 0, 255]),
];

function assertNormalsThroughout(levels, message) {
  const ktx = t.readKtx2("baked.ktx2");
  for (let level = 0; level < levels; level++) {
    const { values } = t.levelImage(ktx, level);
    for (let i = 0; i < values.length; i += 4)
      assertNear([...values.subarray(i, i + 3)], NORMAL, 1, message);
  }
}

test("each layer of a normal map is decoded by its own sign and channels", () => {
  for (const first of encodings)
    for (const second of encodings)
      for (const role of [["--role", "normal"], []]) {
        t.bake(first, second, "--array", "--format", "rgba8", ...role);
        assertNormalsThroughout(3, `${first} ${second} ${role}`);
      }
});

test("so is each given level", () => {
  const small = h.exr("small.exr", { R: [0.394, 0.394], G: [-0.394, -0.394], B: [0.83, 0.83] });
  t.bake(encodings[2], small, "--given-levels", "2", ...asNormals("rgba8"));
  assertNormalsThroughout(2, "given levels");
});

test("a layer that cannot become a normal is refused by name", () => {
  const beside = (...rest) =>
    t.attempt("bake", unsigned, ...rest, "--array", "--role", "normal", "-o", "refused.ktx2");
  t.assertRefused(beside(encodings[2], "--object-space"), 2, /rg8_normal.*no z/);
  const grey = h.png("grey.png", 8, fill(9), { type: 0 });
  t.assertRefused(beside(grey), 2, /grey\.png.*is grey/);
});

test("extract gives float data as stored from any container, and float colour as sRGB", () => {
  const flat = flatPng("flat.png", 4, 4, [128, 128, 255, 255]);
  const brown = flatPng("brown.png", 4, 4, [150, 90, 40, 255]);
  for (const extension of ["ktx2", "ktx", "dds"])
    for (const [source, name, role, expected] of [
      [unsigned, "rock_normal", "normal", NORMAL],
      [signed, "signed_normal", "normal", NORMAL],
      [flat, "unnamed", "normal", [128, 128, 255]],
      [brown, "rock_orm", "orm", [150, 90, 40]],
      [brown, "rock", "color", [150, 90, 40]],
    ]) {
      const file = rebaked(source, `${name}.${extension}`, "--role", role, "--format", "rgba16f");
      const rgb = h.texelOf(h.extracted(file)).slice(0, 3);
      assertNear(
        rgb.map((value) => value / 257),
        expected,
        1,
        file,
      );
    }
});

test("an EXR's only RGB layer comes before a lone Y, and a Y that is kept gets a warning", () => {
  const layer = (name) => ({ [`${name}.R`]: [1], [`${name}.G`]: [2], [`${name}.B`]: [3] });
  const one = t.bake(h.exr("one.exr", { ...layer("a"), Y: [4] }));
  assert.deepEqual([h.texelOf(one.image), one.stderr], [[1, 2, 3, 1], ""]);
  const two = t.bake(h.exr("two.exr", { ...layer("a"), ...layer("b"), Y: [4] }));
  assert.equal(two.image.values[0], 4);
  assert.match(two.stderr, /one of its layers/);
});

/** Entry i of its palette has the red i. */
function bmp({ width, height = 1, bits = 8, colors = 2 ** bits, os2, compression = 0 }, pixels) {
  const header = os2
    ? join(u32(12), u16(width, height, 1, bits))
    : join(u32(40, width, height), u16(1, bits), u32(compression, 0, 0, 0, colors, 0));
  const entries = Array.from({ length: colors }, (_, i) => (os2 ? [1, 2, i] : [1, 2, i, 0]));
  const start = join(header, ...entries);
  return h.save("a.bmp", "BM", u32(0, 0, 14 + start.length), start, pixels);
}

const reds = (file) => [...t.bake(file).image.values].filter((_, i) => i % 4 === 0);

test("every entry of a BMP's palette is read, and none beyond it", () => {
  assert.deepEqual(reds(bmp({ width: 4, os2: true }, [0, 252, 254, 255])), [0, 252, 254, 255]);
  assert.deepEqual(reds(bmp({ width: 3, bits: 1, os2: true }, [0xa0, 0, 0, 0])), [1, 0, 1]);
  assert.deepEqual(h.baked(bmp({ width: 1, bits: 4 }, [0xf0])), [15, 2, 1, 255]);
  for (const height of [2, -2])
    assert.deepEqual(
      reds(bmp({ width: 1, height }, [5, 0, 0, 0, 6])),
      height < 0 ? [5, 6] : [6, 5],
    );
  for (const os2 of [true, false])
    h.assertBakeRefused(bmp({ width: 2, colors: 3, os2 }, [2, 3, 0, 0]), /beyond the palette/);
  h.assertBakeRefused(bmp({ width: 1, bits: 0, compression: 5 }, [0]), /wraps a JPEG or a PNG/);
});

test("RLE BMPs are read, and refused when cut short", () => {
  const rle8 = { width: 5, height: 2, compression: 1 };
  const runs = [2, 7, 0, 3, 1, 2, 3, 0, 0, 0, 0, 2, 3, 0, 2, 9, 0, 1];
  assert.deepEqual(reds(bmp(rle8, runs)), [0, 0, 0, 9, 9, 7, 7, 1, 2, 3]);
  h.assertBakeRefused(bmp(rle8, runs.slice(0, 14)), /cut short/);
  const rle4 = { width: 6, bits: 4, compression: 2 };
  assert.deepEqual(reds(bmp(rle4, [3, 0x12, 0, 3, 0x34, 0x50, 0, 1])), [1, 2, 1, 3, 4, 5]);
  t.writePng("picture.png", 37, 21);
  t.tool("convert", "picture.png", "-alpha", "off", "-colors", "99", "-compress", "rle", "r.bmp");
  t.assertSameImage(t.bake("r.bmp").image, t.readWithImageMagick("r.bmp"));
});
