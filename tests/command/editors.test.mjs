// TIFF, TGA and PSD as image editors save them.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

const { u16, u32, be32, join, assertNear, baked } = h;
const picture = t.writePng("picture.png", 37, 21);
const sprite = t.writePng("sprite.png", 37, 21, { texel: (x, y) => [x * 7, y * 9, 50, 3 + x * 7] });

/** Level 0 as stored, scaled to 8 bits. */
function stored(file) {
  const { image } = t.bake(file, "--role", "data", "--format", "rgba8");
  return image;
}

for (const [expected, how] of [
  [picture, "picture.png -alpha off -compress none tiff:"],
  [sprite, "sprite.png -compress lzw -define tiff:rows-per-strip=4 tiff:"],
  [sprite, "sprite.png -compress zip -depth 16 -define tiff:endian=msb tiff:"],
  [sprite, "sprite.png -compress rle -interlace plane -define tiff:rows-per-strip=5 tiff:"],
  [sprite, "sprite.png -define tiff:tile-geometry=16x16 tiff64:"],
  [sprite, "sprite.png -depth 12 tiff:"],
  [sprite, "sprite.png -depth 32 tiff:"],
  ...[16, 32, 64].map((bits) => [
    sprite,
    `sprite.png -depth ${bits} -define quantum:format=floating-point -compress zip tiff:`,
  ]),
  [null, "sprite.png -colorspace gray -depth 8 tiff:"],
  [null, "picture.png -alpha off -colors 13 -type palette tiff:"],
  [null, "picture.png -alpha off -monochrome -compress group4 tiff:"],
  [null, "picture.png -alpha off -colorspace cmyk -depth 16 tiff:"],
  [null, "picture.png -alpha off -compress jpeg tiff:"],
  [null, "picture.png -orient right-top tiff:"],
]) {
  test(`convert ${how} is read, and refused when cut short`, () => {
    t.tool("convert", ...`${how}a.tif`.split(" "));
    t.assertSameImage(
      stored("a.tif"),
      expected ?? t.readWithImageMagick("a.tif"),
      expected ? 0 : 1,
    );
    assert.equal(t.bake("a.tif").stderr, "");
    const bytes = fs.readFileSync("a.tif");
    for (const size of [5, 40, bytes.length >> 1, bytes.length - 20])
      h.assertBakeRefused(h.save("cut.tif", bytes.subarray(0, size)), /cut\.tif: /);
  });
}

/** One strip, with tags of one short each or of bytes. */
function tiff(data, tags) {
  const all = Object.entries({
    256: 1,
    257: 1,
    258: 8,
    262: 2,
    273: 8,
    277: 3,
    279: data.length,
    ...tags,
  });
  const extra = tags[34675] ?? [];
  const entries = all.map(([tag, value]) =>
    value.length
      ? join(u16(tag, 7), u32(value.length, 8 + data.length))
      : join(u16(tag, 3), u32(1, value)),
  );
  return h.save(
    "a.tif",
    "II*\0",
    u32(8 + data.length + extra.length),
    data,
    extra,
    u16(all.length),
    ...entries,
    u32(0),
  );
}

test("a TIFF's extra sample is straight, associated or data", () => {
  const pixels = [100, 0, 0, 128, 0, 0, 200, 0];
  const levels = (kind) => {
    const { ktx } = t.bake(tiff(pixels, { 256: 2, 277: 4, 338: kind }), "--filter", "box");
    return [h.texelOf(t.levelImage(ktx, 0)), h.texelOf(t.levelImage(ktx, 1))].flat();
  };
  assertNear(levels(2), [100, 0, 0, 128, 100, 0, 0, 64]);
  assertNear(levels(1), [199, 0, 0, 128, 199, 0, 0, 64]);
  assertNear(levels(0), [100, 0, 0, 128, 71, 0, 146, 64]);
  assert.deepEqual(baked(tiff([55, 77], { 262: 0, 277: 2, 338: 2 })), [200, 200, 200, 77]);
});

test("associated alpha is divided out in every role, format and pack", () => {
  const file = tiff([100, 50, 25, 128], { 277: 4, 338: 1 });
  const straight = [199, 100, 50, 128];
  for (const role of ["color", "data", "orm"]) assertNear(baked(file, "--role", role), straight);
  assertNear(baked(file, "--role", "color", "--swizzle", "rgb1"), [199, 100, 50, 255]);
  assertNear(baked(file, "--role", "data", "--format", "rg8"), [199, 100]);
  assertNear(baked(file, "--role", "data", "--alpha", "straight"), [100, 50, 25, 128]);
  assertNear(baked(`${file}:g`, `${file}:a`, "--pack"), [100, 128]);
  const plain = h.png("plain.png", 8, [100, 50, 25, 128], { type: 6 });
  assertNear(baked(plain, "--role", "data", "--alpha", "premultiplied"), straight);
  const layers = t.bake(plain, file, "--array", "--role", "data").image;
  assertNear([...layers.values], [100, 50, 25, 128, ...straight]);
  const grey = tiff([100, 128], { 262: 1, 277: 2, 338: 1 });
  assertNear(baked(grey, "--role", "data", "--format", "rg8"), [199, 128]);
  fs.renameSync(tiff([64, 64, 128, 128], { 277: 4, 338: 1 }), "rock_normal.tif");
  assertNear(baked("rock_normal.tif"), [128, 128, 255, 128], 1);
});

test("a TIFF that we cannot read, or that claims too much, is refused by name", () => {
  for (const [tags, name] of [
    [{ 262: 8 }, /Lab colour/],
    [{ 339: 2 }, /signed integer.*unsigned integers or floats/],
    [{ 254: 1 }, /thumbnail.*full-size image/],
    [{ 262: 6, 530: 1 }, /YCbCr/],
    [{ 259: 12345 }, /compression/],
    [{ 256: 40000 }, /over the limit/],
    [{ 259: 8, 322: 16384, 323: 16384, 324: 8, 325: 3 }, /cut short/],
    [{ 256: 9000, 257: 9000, 259: 8 }, /cut short/],
  ])
    h.assertBakeRefused(tiff([1, 2, 3], tags), name);
  t.tool("convert", "picture.png", "picture.png", "pages.tif");
  assert.match(t.bake("pages.tif").stderr, /only the first of its pages/);
});

test("the profile of a TIFF or a PSD is applied to colour", () => {
  const profile = h.profileWithGamma(1.5);
  const light = [200, 100, 50].map((value) => (value / 255) ** 1.5);
  const expected = [...light.map((value) => 255 * h.toSrgb(value)), 255];
  assertNear(baked(tiff([200, 100, 50], { 34675: profile })), expected, 1);
  const floats = tiff(h.f32(200 / 255, 100 / 255, 50 / 255), { 258: 32, 339: 3, 34675: profile });
  assertNear(baked(floats), [...light, 1], 0.002);
  fs.copyFileSync(floats, "a_albedo.tif");
  assertNear(baked("a_albedo.tif"), [...light, 1], 0.002);
  fs.writeFileSync("a.icc", profile);
  t.tool(
    "convert",
    "-size",
    "2x2",
    "xc:rgb(200,100,50)",
    "-depth",
    "8",
    "-type",
    "truecolor",
    "-profile",
    "a.icc",
    "a.psd",
  );
  assertNear(baked("a.psd"), expected, 1);
});

test("ImageMagick's transparent PSD has no white to take off, however light it is", () => {
  const pale = t.writePng("pale.png", 37, 21, { texel: (x, y) => [200 + x, 210, 220 + y, 150] });
  for (const [file, expected] of Object.entries({ "sprite.png": sprite, "pale.png": pale })) {
    for (const depth of ["8", "16"]) {
      t.tool("convert", file, "-depth", depth, "a.psd");
      t.assertSameImage(stored("a.psd"), expected);
    }
  }
});

test("Photoshop's white is taken off, whether or not the first layer has transparency", () => {
  const header = join("8BPS", h.be16(1, 0, 0, 0, 4), be32(1, 1), h.be16(8, 3), be32(0, 0));
  for (const ids of [
    [-1, 0, 1, 2],
    [0, 1, 2],
  ]) {
    const channels = ids.map((id) => join(h.be16(id), be32(2)));
    const record = join(h.be16(-1), be32(0, 0, 1, 1), h.be16(ids.length), ...channels);
    h.save(
      "a.psd",
      header,
      be32(4 + record.length, record.length),
      record,
      [0, 0, 255, 225, 204, 51],
    );
    assert.deepEqual(baked("a.psd"), [255, 105, 0, 51]);
  }
});

test("a PSD's spot channel is not alpha", () => {
  const header = join("8BPS", h.be16(1, 0, 0, 0, 4), be32(1, 1), h.be16(8, 3), be32(0));
  for (const [kind, alpha] of [
    [0, 40],
    [2, 255],
  ]) {
    const display = join("8BIM", h.be16(1077, 0), be32(17, 1), Buffer.alloc(12), [kind, 0]);
    h.save("a.psd", header, be32(display.length), display, be32(0), [0, 0, 10, 20, 30, 40]);
    assert.deepEqual(baked("a.psd"), [10, 20, 30, alpha]);
  }
});

/** Two pixels in a row. */
function tga(data, { type = 2, bits = 32, descriptor = 0, map = [0, 0, 0], ...extension }) {
  const header = join([0, type & 2 ? 0 : 1, type], u16(map[0], map[1]), [map[2]], u16(0, 0, 2, 1), [
    bits,
    descriptor,
  ]);
  if (!Object.keys(extension).length) return h.save("a.tga", header, data);
  const area = Buffer.alloc(495);
  const offset = header.length + data.length;
  u16(495).copy(area);
  join(u16(...(extension.gamma ?? [0, 0])), u32(extension.table ? offset + 495 : 0)).copy(
    area,
    478,
  );
  area[494] = extension.attributes ?? 3;
  return h.save(
    "a.tga",
    header,
    data,
    area,
    extension.table ?? [],
    u32(offset, 0),
    "TRUEVISION-XFILE.\0",
  );
}

const both = (file) => [...t.bake(file).image.values];
const alphas = (file) => both(file).filter((_, i) => i % 4 === 3);

test("a TGA's attribute bits and attributes type decide its alpha", () => {
  const words = u16(0xfc00, 0x7c00);
  assert.deepEqual(alphas(tga(words, { bits: 16, descriptor: 1 })), [255, 0]);
  assert.deepEqual(alphas(tga(words, { bits: 16 })), [255, 255]);
  assert.deepEqual(alphas(tga(words, { bits: 15 })), [255, 255]);
  const mapped = { type: 1, bits: 8, map: [5, 2, 16], descriptor: 1 };
  assert.deepEqual(both(tga(join(words, [6, 5]), mapped)), [255, 0, 0, 0, 255, 0, 0, 255]);
  h.assertBakeRefused(tga(join(words, [4, 5]), mapped), /outside its colour map/);

  const pixels = [0, 0, 100, 128, 0, 0, 50, 64];
  assert.deepEqual(alphas(tga([1, 2, 3, 0, 4, 5, 6, 0], {})), [255, 255]);
  assert.deepEqual(alphas(tga(pixels, {})), [128, 64]);
  assert.match(t.bake("a.tga").stderr, /declares no alpha bits/);
  assert.deepEqual(
    alphas(tga([1, 2, 3, 0, 4, 5, 6, 0], { descriptor: 8, attributes: 0 })),
    [255, 255],
  );
  assert.deepEqual(alphas(tga(pixels, { descriptor: 8, attributes: 1 })), [255, 255]);
  assert.deepEqual(
    both(tga(pixels, { descriptor: 8, attributes: 4 })),
    [199, 0, 0, 128, 199, 0, 0, 64],
  );
  assert.deepEqual(
    baked(tga([9, 8, 7, 0, 1, 1, 1, 255], { descriptor: 8, attributes: 2 })),
    [7, 8, 9, 0],
  );
});

test("a TGA's order, gamma and correction table are followed", () => {
  const grey = (fields) => tga([100, 200], { type: 3, bits: 8, ...fields });
  assert.equal(baked(grey({ descriptor: 0x10 }))[0], 200);
  assert.equal(baked(grey({ type: 2 }))[0], 100);
  assert.equal(baked(grey({ gamma: [22, 10] }))[0], 100);
  assertNear([baked(grey({ gamma: [18, 10] }))[0]], [255 * h.toSrgb((100 / 255) ** 1.8)], 0.6);
  assert.equal(t.bake(grey({ gamma: [1, 1] })).ktx.vkFormat, 37);
  const table = u16(...Array.from({ length: 1024 }, (_, i) => 257 * (255 - (i >> 2))));
  assert.equal(baked(grey({ table }))[0], 155);
  h.assertBakeRefused(grey({ descriptor: 0x40 }), /interleaved/);
});
