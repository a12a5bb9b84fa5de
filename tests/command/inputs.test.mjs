// Source images as programs save them, whole and damaged.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import zlib from "node:zlib";
import { profileWithGamma } from "./headers.mjs";
import * as t from "./support.mjs";

const picture = t.writePng("picture.png", 33, 21);
const sprite = t.writePng("sprite.png", 33, 21, { texel: (x, y) => [x * 7, y * 9, 50, 1 + x * 7] });

const words = (...values) =>
  Buffer.concat(values.map((value) => Buffer.from(Int32Array.of(value).buffer).reverse()));

const gammaProfileChunk = t.pngChunk(
  "iCCP",
  Buffer.concat([Buffer.from("gamma\0\0"), zlib.deflateSync(profileWithGamma(1.5), { level: 0 })]),
);

const exifWithOrientation = (orientation) =>
  Buffer.concat([
    Buffer.from("MM\0*"),
    words(8),
    Buffer.from([0, 1]),
    words(0x01120003, 1, orientation << 16, 0),
  ]);

const toSrgb = (light) =>
  255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);

const saved = [
  ["lossless.webp", sprite, "sprite.png", "-define", "webp:lossless=true"],
  ["lossy.webp", null, "picture.png"],
  ["rgb.bmp", picture, "picture.png", "-type", "TrueColor"],
  ["rgba.bmp", sprite, "sprite.png"],
  ["palette.bmp", null, "picture.png", "-alpha", "off", "-colors", "100", "-compress", "none"],
  ["flat.psd", picture, "picture.png", "-alpha", "off", "-compress", "rle"],
  ["grey.psd", null, "picture.png", "-alpha", "off", "-colorspace", "gray", "-depth", "8"],
  ["rle.TGA", sprite, "sprite.png", "-compress", "rle", "-orient", "top-left"],
  ["raw.tga", picture, "picture.png", "-alpha", "off", "-orient", "top-left"],
  ["baseline.jpg", null, "picture.png"],
  ["progressive.jpg", null, "picture.png", "-interlace", "plane"],
  ["interlaced.png", sprite, "sprite.png", "-interlace", "png"],
];

test("a PSD keeps 16 bits, and only its layers' transparency has white taken off", () => {
  t.tool("convert", "picture.png", "-alpha", "off", "-depth", "16", "-compress", "rle", "deep.psd");
  const deep = { ...picture, one: 65535, values: [...picture.values].map((v) => 257 * v) };
  t.assertSameImage(t.bake("deep.psd", "--role", "data").image, deep);

  const sized = (...parts) => Buffer.concat([words(Buffer.concat(parts).length), ...parts]);
  const texelOf = (depth, resources, layers, mode = 3) => {
    const header = [Buffer.from("8BPS"), words(0x10000, 0, 0x40000, 0x10000, 0x10000 + depth)];
    const texel = [0, 0, ...[255, 225, 204, 51].flatMap((v) => Array(depth / 8).fill(v))];
    const rest = [Buffer.from([0, mode]), sized(), resources, layers, Buffer.from(texel)];
    fs.writeFileSync("a.psd", Buffer.concat([...header, ...rest]));
    return [...t.bake("a.psd", "--format", `rgba${depth}`).image.values].map((v) =>
      depth === 8 ? v : v / 257,
    );
  };
  assert.deepEqual(texelOf(8, sized(), sized(sized(words(0x10000)))), [255, 225, 204, 51]);
  assert.deepEqual(texelOf(8, sized(), sized(sized(words(-1)))), [255, 105, 0, 51]);
  const merged = sized(sized(), sized(), Buffer.from("8BIMMt16"), sized());
  assert.deepEqual(texelOf(16, sized(), merged), [255, 105, 0, 51]);
  const version = sized(Buffer.from("8BIM"), words(1057 << 16), sized(words(1, 0)));
  assert.throws(() => texelOf(8, version, sized()), /Maximize Compatibility/);
  assert.throws(() => texelOf(8, sized(), sized(), 4), /only RGB and grey/);
});

for (const [name, expected, ...how] of saved) {
  test(`${name} is read, and refused when cut short`, () => {
    t.tool("convert", ...how, name);
    t.assertSameImage(t.bake(name).image, expected ?? t.readWithImageMagick(name));
    const bytes = fs.readFileSync(name);
    for (const size of [0, 5, 40, bytes.length >> 1, bytes.length - 20]) {
      fs.writeFileSync(`cut-${name}`, bytes.subarray(0, size));
      t.assertRefused(
        t.attempt("bake", `cut-${name}`, "-o", "out.ktx2"),
        1,
        new RegExp(`cut-${name}: `),
      );
    }
  });
}

test("Radiance keeps its range, and is refused when cut short", () => {
  const texels = Buffer.from([128, 64, 32, 129, 255, 1, 0, 160]);
  const bytes = Buffer.concat([
    Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"),
    texels,
  ]);
  fs.writeFileSync("sun.hdr", bytes);
  assert.deepEqual(
    [...t.bake("sun.hdr").image.values],
    [1, 0.5, 0.25, 1, 255 * 2 ** 24, 2 ** 24, 0, 1],
  );
  assert.match(t.bake("sun.hdr", "--format", "rgba16f").stderr, /warning: 2 values .* clamped/);
  fs.writeFileSync("sun.hdr", bytes.subarray(0, -2));
  t.assertRefused(t.attempt("bake", "sun.hdr", "-o", "out.ktx2"), 1, /cut short/);
});

test("a run-length Radiance file that is cut or has an empty run is refused", () => {
  const header = Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n");
  for (const runs of [
    [136, 9],
    [136, 9, 0, 0, 0],
  ]) {
    fs.writeFileSync("runs.hdr", Buffer.concat([header, Buffer.from([2, 2, 0, 8, ...runs])]));
    t.assertRefused(t.attempt("bake", "runs.hdr", "-o", "out.ktx2"), 1, /runs\.hdr: /);
  }
});

test("OpenEXR is read in tiles and in each compression", () => {
  for (const format of ["rgba16f", "rgba32f"]) {
    const source = t.bake("picture.png", "--format", format).image;
    t.multum("extract", "baked.ktx2", "-o", "scan.exr");
    t.assertSameImage(t.readExr("scan.exr"), source);
    for (const compression of ["none", "rle", "zip", "piz", "pxr24", "b44", "dwaa"]) {
      t.tool("exrmaketiled", "-t", "16", "8", "-z", compression, "scan.exr", "tiled.exr");
      const lossy = /pxr|dwa/.test(compression) || (compression === "b44" && format === "rgba16f");
      t.assertSameImage(t.bake("tiled.exr").image, source, lossy ? 0.05 : 0);
    }
  }
});

test("an EXR is its display window, and keeps its primaries", () => {
  const source = t.bake("picture.png", "--format", "rgba16f").image;
  t.multum("extract", "baked.ktx2", "-o", "scan.exr");
  t.tool(
    "exrstdattr",
    "-chromaticities",
    ...[0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329].map(String),
    "scan.exr",
    "wide.exr",
  );
  const bytes = fs.readFileSync("wide.exr");
  Buffer.from(Int32Array.of(-1, 2, 1, 2).buffer).copy(
    bytes,
    bytes.indexOf("displayWindow\0box2i\0") + 24,
  );
  fs.writeFileSync("wide.exr", bytes);
  const { image, ktx } = t.bake("wide.exr");
  assert.deepEqual(
    [...image.values],
    [0, 0, 0, 0, ...source.values.subarray(2 * 33 * 4, 2 * 33 * 4 + 8)],
  );
  assert.equal(ktx.dataFormatDescriptor[0].colorPrimaries, 4);
});

test("content decides the format, not the name", () => {
  fs.copyFileSync("picture.png", "picture.jpg");
  t.assertSameImage(t.bake("picture.jpg").image, picture);
  t.tool("convert", "picture.png", "gif:really-a-gif.png");
  t.assertRefused(t.attempt("bake", "really-a-gif.png", "-o", "out.ktx2"), 1, /is a GIF/);
  fs.writeFileSync("pointer.png", "version https://git-lfs.github.com/spec/v1\n");
  t.assertRefused(t.attempt("bake", "pointer.png", "-o", "out.ktx2"), 1, /git lfs pull/);
});

test("a profile converts colour to sRGB and never touches data", () => {
  fs.writeFileSync("gamma.icc", profileWithGamma(1.5));
  t.writePng("tagged.png", 33, 21, { first: [gammaProfileChunk] });
  t.tool("convert", "tagged.png", "-define", "webp:lossless=true", "plain.webp");
  t.tool("webpmux", "-set", "icc", "gamma.icc", "plain.webp", "-o", "tagged.webp");
  t.tool("convert", "tagged.png", "-quality", "100", "tagged.jpg");
  for (const file of ["tagged.png", "tagged.webp", "tagged.jpg"]) {
    const stored = t.bake(file, "--role", "data").image;
    t.assertSameImage(stored, picture, file.endsWith("jpg") ? 4 : 0);
    t.assertSameImage(t.bake(file, "--transfer", "srgb").image, stored);
    const { image, stdout } = t.bake(file);
    assert.match(stdout, /ICC profile converted/);
    t.assertSameImage(
      image,
      { ...stored, values: Array.from(stored.values, (v) => toSrgb((v / 255) ** 1.5)) },
      2,
    );
  }
  fs.copyFileSync("tagged.png", "wall_normal.png");
  t.assertSameImage(t.bake("wall_normal.png").image, picture);

  fs.copyFileSync("tagged.png", "wall_baseColor.png");
  const material = t.bake("wall_baseColor.png");
  t.assertSameImage(material.image, picture);
  assert.match(material.stdout, /ICC profile set aside/);
  t.assertSameImage(
    t.bake("wall_baseColor.png", "--transfer", "profile").image,
    t.bake("tagged.png").image,
  );
});

test("a gamma of 2.2 or 1 changes no value; 1 makes the texture linear", () => {
  for (const [gamma, vkFormat] of [
    [45455, 43],
    [100000, 37],
  ]) {
    t.writePng("gamma.png", 33, 21, { first: [t.pngChunk("gAMA", words(gamma))] });
    const { ktx, image, stderr } = t.bake("gamma.png");
    t.assertSameImage(image, picture);
    assert.equal(ktx.vkFormat, vkFormat);
    assert.equal(stderr, "");
  }
});

test("each EXIF orientation is turned upright, wherever its chunk stands", () => {
  const names = [
    "top-left",
    "top-right",
    "bottom-right",
    "bottom-left",
    "left-top",
    "right-top",
    "right-bottom",
    "left-bottom",
  ];
  names.forEach((name, i) => {
    const exif = t.pngChunk("eXIf", exifWithOrientation(i + 1));
    t.writePng("turned.png", 33, 21, i % 2 ? { first: [exif] } : { last: [exif] });
    t.tool("convert", "picture.png", "-orient", name, "-auto-orient", "upright.png");
    t.assertSameImage(t.bake("turned.png").image, t.readPng("upright.png"));
    t.assertSameImage(t.bake("turned.png", "--ignore-orientation").image, picture);
  });
});

test("EXIF is read in either byte order and from JPEG and WebP, and damaged tags are absent", () => {
  const fromHex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
  // Little-endian, with a Make tag before the orientation, and an odd length for WebP to pad.
  const exif = fromHex(
    "49492a00 08000000 0200 0f010200 02000000 41000000 12010300 01000000 06000000 00000000 00",
  );
  const prefixed = Buffer.concat([Buffer.from("Exif\0\0"), exif]);
  const widthOf = (file) => t.bake(file).image.width;

  t.tool("convert", "picture.png", "plain.jpg");
  const jpeg = fs.readFileSync("plain.jpg");
  const marker = Buffer.from([0xff, 0xe1, 0, prefixed.length + 2]);
  fs.writeFileSync(
    "turned.jpg",
    Buffer.concat([jpeg.subarray(0, 2), marker, prefixed, jpeg.subarray(2)]),
  );
  assert.equal(widthOf("turned.jpg"), 21);

  t.tool("convert", "picture.png", "-define", "webp:lossless=true", "bare.webp");
  fs.writeFileSync("tags.exif", exif);
  fs.writeFileSync("odd.icc", "odd");
  t.tool("webpmux", "-set", "icc", "odd.icc", "bare.webp", "-o", "padded.webp");
  t.tool("webpmux", "-set", "exif", "tags.exif", "padded.webp", "-o", "turned.webp");
  assert.equal(widthOf("turned.webp"), 21);
  fs.writeFileSync("cut.webp", fs.readFileSync("turned.webp").subarray(0, -4));
  t.assertRefused(t.attempt("bake", "cut.webp", "-o", "cut.ktx2"), 1, /cut short/);

  const changed = (at, byte) => Buffer.from(exif).fill(byte, at, at + 1);
  for (const [tags, width] of [
    [changed(8, 200), 21], // more entries are counted than there are
    [exif.subarray(0, 32), 33], // cut within the entry
    [changed(2, 43), 33], // not TIFF
    [changed(7, 255), 33], // a directory past the end
    [changed(24, 4), 33], // of the wrong type
    [changed(30, 9), 33], // out of range
  ]) {
    t.writePng("damaged.png", 33, 21, { first: [t.pngChunk("eXIf", tags)] });
    assert.equal(widthOf("damaged.png"), width, tags.toString("hex"));
  }
});

test("a large level 0, written while it is decoded, is the same as one written afterwards", () => {
  const turn = t.pngChunk("eXIf", exifWithOrientation(3));
  const cases = [
    {},
    { texel: (x, y) => [x, y, 9, x % 5 ? 255 : 0] },
    { first: [gammaProfileChunk] },
    { last: [turn] },
  ];
  for (const how of cases) {
    t.writePng("large.png", 1100, 1001, how);
    for (const threads of [1, 2])
      t.multum("bake", "large.png", "-o", `${threads}.ktx2`, "--threads", threads);
    assert.ok(fs.readFileSync("1.ktx2").equals(fs.readFileSync("2.ktx2")));
  }
});

test("grey is RGBA as colour and one channel as data", () => {
  t.tool(
    "convert",
    "picture.png",
    "-alpha",
    "off",
    "-colorspace",
    "Gray",
    "-depth",
    "8",
    "grey.png",
  );
  for (const [role, channels] of [
    ["color", 4],
    ["data", 1],
  ]) {
    const { image } = t.bake("grey.png", "--role", role);
    assert.equal(image.channels, channels);
    t.assertSameImage(image, t.readPng("grey.png"));
  }
});

test("a file that claims too much is refused from its header", () => {
  for (const [side, limit, cause] of [
    [32769, "1T", /32769x32769, over the limit of 32768/],
    [30000, "1G", /over the cap of 1024 MiB/],
  ]) {
    const bytes = fs.readFileSync("picture.png");
    t.pngChunk("IHDR", Buffer.concat([words(side, side), bytes.subarray(24, 29)])).copy(bytes, 8);
    fs.writeFileSync("huge.png", bytes);
    t.assertRefused(
      t.attempt("bake", "huge.png", "-o", "out.ktx2", "--max-memory", limit),
      1,
      cause,
    );
  }
});
