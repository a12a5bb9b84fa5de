// DDS headers as Direct3D 9's tools and texconv wrote them.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

const { u16, u32, join, repeat } = h;
const [ALPHA, ALPHA_ONLY, FOURCC, PALETTE, RGB, YUV] = [1, 2, 4, 0x20, 0x40, 0x200];
const [GREY, BUMP_LUMINANCE, BUMP, SRGB, NORMAL] = [0x20000, 0x40000, 0x80000, 2 ** 30, 2 ** 31];

function dds(data, fields, file = "a.dds") {
  const { width = 4, height = 4, levels = 1, pitch = 0, cube = false, dx10 } = fields;
  const { fourcc = dx10 ? "DX10" : 0, flags = fourcc ? FOURCC : 0, bits = 0, masks = [] } = fields;
  const word = (value) => (typeof value === "string" ? value : u32(value));
  return h.save(
    file,
    "DDS ",
    u32(124, 0x21007 | (pitch ? 8 : 0), height, width, pitch, 0, levels),
    (fields.reserved ?? "").padEnd(44, "\0"),
    join(u32(32, flags), word(fourcc), word(bits), u32(...[0, 1, 2, 3].map((i) => masks[i] ?? 0))),
    u32(0x1000, cube ? 0xfe00 : 0, 0, 0, 0),
    dx10 ? u32(dx10.format, 3, 0, dx10.layers ?? 1, dx10.alphaMode ?? 0) : [],
    data,
  );
}

const solidChannel = (value) => join([value, value], Buffer.alloc(6));
const solidColor = (rgb565) => u16(rgb565, rgb565, 0, 0);
const shown = (file) => h.texelOf(h.extracted(file));

// name, D3DFORMAT, flags, bits, masks, pixel, RGBA
// prettier-ignore
const masked = [
  ["X1R5G5B5", 24, RGB, 16, [0x7c00, 0x3e0, 0x1f], 0x7e01, [255, 132, 8, 255]],
  ["A1R5G5B5", 25, RGB | ALPHA, 16, [0x7c00, 0x3e0, 0x1f, 0x8000], 0x7e01, [255, 132, 8, 0]],
  ["A4R4G4B4", 26, RGB | ALPHA, 16, [0xf00, 0xf0, 0xf, 0xf000], 0x4123, [17, 34, 51, 68]],
  ["R3G3B2", 27, RGB, 8, [0xe0, 0x1c, 3], 0b11110001, [255, 146, 85, 255]],
  ["A8", 28, ALPHA_ONLY, 8, [0, 0, 0, 0xff], 77, [0, 0, 0, 77]],
  ["A8R3G3B2", 29, RGB | ALPHA, 16, [0xe0, 0x1c, 3, 0xff00], 0x40f1, [255, 146, 85, 64]],
  ["X4R4G4B4", 30, RGB, 16, [0xf00, 0xf0, 0xf], 0x4123, [17, 34, 51, 255]],
  ["G16R16", 34, RGB, 32, [0xffff, 0xffff0000], 0x12345678, [0x5678, 0x1234, 0, 65535]],
  ["A2R10G10B10 by D3DX", 35, RGB | ALPHA, 32, [0x3ff, 0xffc00, 0x3ff00000, 0xc0000000], 0x7ff00000, [65535, 0, 0, 21845]],
  ["A2B10G10R10 by D3DX", 31, RGB | ALPHA, 32, [0x3ff00000, 0xffc00, 0x3ff, 0xc0000000], 0x7ff00000, [0, 0, 65535, 21845]],
  ["A8L8", 51, GREY | ALPHA, 16, [0xff, 0, 0, 0xff00], 0x4080, [128, 128, 128, 64]],
  ["A8L8 by NVTT 1", 0, RGB | ALPHA, 16, [0xff, 0, 0, 0xff00], 0x4080, [128, 128, 128, 64]],
  ["A4L4", 52, GREY | ALPHA, 8, [0xf, 0, 0, 0xf0], 0x48, [136, 136, 136, 68]],
  ["L16", 81, GREY, 16, [0xffff], 1000, [1000, 1000, 1000, 65535]],
  ["V8U8", 60, BUMP, 16, [0xff, 0xff00], 0xce32, [178, 77, 0, 255]],
  ["L6V5U5", 61, BUMP_LUMINANCE, 16, [0x1f, 0x3e0, 0xfc00], 0xfe0f, [255, 0, 255, 255]],
  ["X8L8V8U8", 62, BUMP_LUMINANCE, 32, [0xff, 0xff00, 0xff0000], 0x40ce32, [178, 77, 64, 255]],
  ["Q8W8V8U8", 63, BUMP, 32, [0xff, 0xff00, 0xff0000, 0xff000000], 0x7f80ce32, [178, 77, 0, 255]],
  ["V16U16", 64, BUMP, 32, [0xffff, 0xffff0000], 0x80017fff, [65535, 0, 0, 65535]],
  ["A2W10V10U10", 67, BUMP | ALPHA, 32, [0x3ff00000, 0xffc00, 0x3ff, 0xc0000000], 0x400805ff, [65535, 0, 32768, 21845]],
  ["R8G8B8A8 with alpha lowest", 0, RGB | ALPHA, 32, [0xff000000, 0xff0000, 0xff00, 0xff], 0x01020304, [1, 2, 3, 4]],
];

for (const [name, number, flags, bits, masks, pixel, expected] of masked) {
  test(`${name} is read by its masks${number ? " and by its number" : ""}`, () => {
    const data = repeat(u32(pixel).subarray(0, bits / 8), 16);
    assert.deepEqual(shown(dds(data, { flags, bits, masks })), expected);
    if (number) assert.deepEqual(shown(dds(data, { fourcc: number })), expected);
  });
}

test("NVTT's 10-bit masks mean what they say", () => {
  const masks = [0x3ff00000, 0xffc00, 0x3ff, 0xc0000000];
  const reserved = "\0".repeat(36) + "NVTT";
  const file = dds(repeat(u32(0xfff00000), 16), { flags: RGB | ALPHA, bits: 32, masks, reserved });
  assert.deepEqual(shown(file), [65535, 0, 0, 65535]);
});

test("palettes and pairs of pixels are widened", () => {
  const palette = (alpha) => join([0, 0, 0, 0, 10, 20, 30, alpha], Buffer.alloc(1016));
  const indices = repeat([1], 16);
  for (const [alpha, expected] of [
    [0, 255],
    [40, 40],
  ])
    assert.deepEqual(shown(dds(join(palette(alpha), indices), { flags: PALETTE, bits: 8 })), [
      10,
      20,
      30,
      expected,
    ]);
  assert.deepEqual(
    shown(dds(join(palette(0), repeat([1, 99], 16)), { fourcc: 40 })),
    [10, 20, 30, 99],
  );
  const pairs = repeat([1, 2, 3, 4], 8);
  assert.deepEqual(h.texelOf(h.extracted(dds(pairs, { fourcc: "RGBG" })), 1), [1, 4, 3, 255]);
  assert.deepEqual(h.texelOf(h.extracted(dds(pairs, { dx10: { format: 69 } })), 1), [2, 3, 4, 255]);
});

test("shuffled DXT5 is put back, whichever field names it", () => {
  const block = join(solidChannel(200), solidColor(0xfc08)); // 255, 130, 66, 200
  for (const [code, expected] of Object.entries({
    RXGB: [200, 130, 66],
    xGBR: [200, 130, 66],
    RxBG: [255, 200, 66],
    RBxG: [255, 200, 130],
    xRBG: [130, 200, 66],
    RGxB: [255, 130, 200],
    xGxR: [200, 130, 232],
    A2D5: [200, 130, 232],
  }))
    for (const fields of [{ fourcc: code }, { fourcc: "DXT5", bits: code }])
      h.assertNear(shown(dds(block, fields)), [...expected, 255], 1, code);
});

test("NVTT's flags mark normals and sRGB", () => {
  const block = join(solidChannel(178), solidColor(0xfc00));
  for (const fields of [{ fourcc: "DXT5" }, { dx10: { format: 77 } }]) {
    const { image, stdout } = t.bake(dds(block, { ...fields, flags: FOURCC + NORMAL }));
    assert.match(stdout, /role normal \(marked as a normal map\)/);
    h.assertNear(h.texelOf(image), [178, 130, 245, 255], 1);
  }
  const xy = join(solidChannel(178), solidChannel(77));
  assert.deepEqual(
    h.baked(dds(xy, { fourcc: "ATI2", bits: "A2XY", flags: FOURCC + NORMAL })),
    [178, 77],
  );
  assert.equal(h.infoOn(dds(block, { fourcc: "DXT5", flags: FOURCC + SRGB })).srgb, true);
  assert.equal(h.infoOn(dds(block, { fourcc: "DXT4" })).premultiplied, true);
});

const signed = {
  BC5S: [join(solidChannel(50), solidChannel(-50)), { fourcc: "BC5S" }],
  CxV8U8: [repeat([50, -50], 16), { fourcc: 117 }],
  R8G8_SNORM: [repeat([50, -50], 16), { dx10: { format: 51 } }],
  R16G16B16A16_SNORM: [repeat(u16(12900, -12900, 27219, 32767), 16), { dx10: { format: 13 } }],
  "signed floats": [repeat(h.f32(0.3937, -0.3937), 16), { fourcc: 115 }],
};

for (const [name, [data, fields]] of Object.entries(signed)) {
  test(`${name} normals keep their direction in every format`, () => {
    dds(data, fields, "a_normal.dds");
    const direction = (file) => {
      const image = h.extracted(file);
      return h.texelOf(image).map((value) => (value / image.one) * 255);
    };
    h.assertNear(direction("a_normal.dds").slice(0, 2), [178, 77], 1);
    for (const format of ["", "rg8", "rgba8", "rg16", "rg16f", "rgba32f", "bc5", "bc7", "bc6h"]) {
      t.multum("bake", "a_normal.dds", "-o", "a.ktx2", ...(format ? ["--format", format] : []));
      h.assertNear(direction("a.ktx2").slice(0, 2), [178, 77], 2, format);
    }
    h.assertNear(h.baked("a_normal.dds", "--format", "rg32f"), [0.3937, -0.3937], 0.001);
  });
}

test("signed and shuffled normal maps light a surface as plain ones do", () => {
  t.writePng("white.png", 4, 4, { texel: () => [200, 200, 200, 255] });
  const lit = (...file) => {
    t.multum("render", "white.png", "--normal", dds(...file), "--size", "32x24", "-o", "lit.png");
    return t.readPng("lit.png");
  };
  const [x, y] = [50, -50].map((value) => Math.round(65535 * (0.5 + value / 254)));
  const unsigned = lit(repeat(u16(x, y), 16), { dx10: { format: 35 } });
  t.assertSameImage(lit(...signed.BC5S), unsigned, 1);
  t.assertSameImage(lit(...signed.R8G8_SNORM), unsigned, 1);
  const bc5 = lit(join(solidChannel(178), solidChannel(77)), { fourcc: "ATI2" });
  const dxt5nm = join(solidChannel(178), solidColor(0xfa60));
  t.assertSameImage(lit(dxt5nm, { fourcc: "DXT5", flags: FOURCC + NORMAL }), bc5, 1);
});

test("signed data has 0 in the middle, alone, in an array and in a pack", () => {
  const file = dds(solidChannel(-50), { fourcc: "BC4S" });
  assert.deepEqual(h.baked(file), [77]);
  assert.deepEqual(h.baked("--pack", file, "1"), [77, 255]);
  const layers = join(solidChannel(-50), solidChannel(50));
  const { values } = t.bake(dds(layers, { dx10: { format: 81, layers: 2 } })).image;
  assert.deepEqual([values[0], values[16]], [77, 178]);
});

test("the DX10 alpha modes are kept apart", () => {
  const data = repeat([200, 0, 0, 0, 0, 0, 200, 255], 8);
  const last = (alphaMode) => {
    const { ktx } = t.bake(dds(data, { dx10: { format: 29, alphaMode } }), "--filter", "box");
    return [...h.texelOf(t.levelImage(ktx, 2)), ktx.dataFormatDescriptor[0].flags];
  };
  h.assertNear(last(1), [0, 0, 200, 128, 0]);
  h.assertNear(last(2), [146, 0, 146, 128, 1]);
  h.assertNear(last(3), [146, 0, 146, 255, 0]);
  h.assertNear(last(4), [146, 0, 146, 128, 0]);
});

test("rows are found whether the pitch is padded, unstated or junk", () => {
  const grey = { flags: GREY, bits: 8, masks: [0xff], width: 3, height: 2, levels: 2 };
  for (const [pitch, data] of [
    [4, [1, 2, 3, 0, 4, 5, 6, 0, 7, 0, 0, 0]],
    [0, [1, 2, 3, 0, 4, 5, 6, 0, 7, 0, 0, 0]],
    [5, [1, 2, 3, 0, 0, 4, 5, 6, 0, 0, 7]],
    [4, [1, 2, 3, 4, 5, 6, 7]],
    [6, [1, 2, 3, 4, 5, 6, 7]],
  ]) {
    const file = dds(data, { ...grey, pitch });
    assert.deepEqual(h.texelOf(h.extracted(file), 5), [6, 6, 6, 255]);
    assert.deepEqual(h.texelOf(h.extracted(file, "--level", "1")), [7, 7, 7, 255]);
  }
});

test("a wrong tail is a warning, and a cut level 0 an error", () => {
  const block = solidColor(0xf800);
  const fields = { fourcc: "DXT1", width: 8, height: 8 };
  for (const [blocks, levels, warning] of [
    [7, 4, /^$/],
    [7, 5, /mip count/],
    [7, 2 ** 32 - 1, /mip count/],
    [5, 4, /mip count/],
    [4, 4, /mip count/],
  ]) {
    const { image, stderr, ktx } = t.bake(dds(repeat(block, blocks), { ...fields, levels }));
    assert.deepEqual([h.texelOf(image, 63), ktx.levels.length], [[255, 0, 0, 255], 4]);
    assert.match(stderr, warning);
  }
  t.assertRefused(t.attempt("view", "a.dds", "-o", "a.html"), 1, /cut short after level 0/);
  h.assertBakeRefused(dds(repeat(block, 3), fields), /cut short/);
  assert.deepEqual(shown(dds(block, { fourcc: "DXT1", flags: 0 })), [255, 0, 0, 255]);
});

test("a cube's faces are found whatever its mip count says", () => {
  const faces = join(...[1, 2, 3, 4, 5, 6].map((face) => repeat([face], 21)));
  for (const [levels, cut] of [
    [1, 0],
    [4, 0],
    [3, 2],
  ]) {
    const fields = { flags: GREY, bits: 8, masks: [0xff], cube: true, levels };
    const { image, stderr } = t.bake(dds(faces.subarray(0, faces.length - cut), fields));
    assert.deepEqual(h.texelOf(image, 5 * 16), [6, 6, 6, 255]);
    assert.match(stderr, /mip count/);
  }
});

test("what is not read is refused by its name", () => {
  for (const [fields, name] of [
    [{ fourcc: "YUY2" }, /yuv-yuy2/],
    [{ flags: YUV, bits: 32, masks: [0xff, 0xff00, 0xff0000] }, /yuv/],
    [{ fourcc: "DXT5", reserved: "GIMP-DDS\0\0\0\0YCG2" }, /ycocg-scaled/],
    [{ dx10: { format: 53 } }, /16-bit-typeless/],
    [{ dx10: { format: 30 } }, /integer/],
    [{ flags: RGB, bits: 16, masks: [0x505] }, /dds-16-bit-red-505/],
  ])
    h.assertBakeRefused(dds(Buffer.alloc(64), fields), name);
});

test("opaque BC1 has the old header and stays opaque", () => {
  const texel = (x, y) => ((x * 7 + y * 13) % 5 ? [x * 16, 255 - y * 9, 90, 255] : [0, 0, 0, 255]);
  t.writePng("dark.png", 16, 16, { texel });
  for (const effort of ["fast", "default", "best"]) {
    t.multum(
      "bake",
      "dark.png",
      "-o",
      "a.dds",
      "--format",
      "bc1",
      "--role",
      "data",
      "--effort",
      effort,
    );
    assert.equal(fs.readFileSync("a.dds").toString("latin1", 84, 88), "DXT1");
    assert.ok(t.readWithImageMagick("a.dds").values.every((v, i) => i % 4 < 3 || v === 255));
  }
});
