// What we write, read back by ktx-parse, zstd and astcenc, and by `ktx validate` if KTX names it.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as t from "./support.mjs";

const source = t.writePng("source.png", 25, 14, {
  texel: (x, y) => [40 + 2 * (x + y), 160 - x - y, 90, 255 - x - y],
});
const toLinear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);

// name: [vkFormat, its sRGB form]
const formats = {
  r8: [9, 15],
  rg8: [16, 22],
  rgba8: [37, 43],
  r16: [70],
  rg16: [77],
  rgba16: [91],
  r16f: [76],
  rg16f: [83],
  rgba16f: [97],
  r32f: [100],
  rg32f: [103],
  rgba32f: [109],
};
"4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12"
  .split(" ")
  .forEach((block, i) => {
    formats[`astc-${block}`] = [157 + 2 * i, 158 + 2 * i];
    formats[`astc-${block}-hdr`] = [1000066000 + i];
  });

function assertLevelsAreInOrder(file, ktx) {
  const bytes = fs.readFileSync(file);
  const alignment = ktx.supercompressionScheme
    ? 1
    : Math.max(4, ktx.dataFormatDescriptor[0].bytesPlane[0]);
  let end = bytes.readUInt32LE(56) + bytes.readUInt32LE(60);
  for (let level = ktx.levels.length - 1; level >= 0; level--) {
    const offset = Number(bytes.readBigUInt64LE(80 + 24 * level));
    assert.equal(offset, Math.ceil(end / alignment) * alignment);
    assert.equal(t.levelBytes(ktx, level).length, ktx.levels[level].uncompressedByteLength);
    end = offset + ktx.levels[level].levelData.length;
  }
  assert.equal(end, bytes.length);
}

for (const [format, [linear, srgbForm]] of Object.entries(formats)) {
  for (const role of ["color", "data"]) {
    test(`${format} as ${role}`, () => {
      t.multum(
        "bake",
        "source.png",
        "-o",
        "out.ktx2",
        "--format",
        format,
        "--role",
        role,
        "--effort",
        "fast",
        "--zstd",
        role === "data" ? 3 : 0,
      );
      if (process.env.KTX) t.tool(process.env.KTX, "validate", "--warnings-as-errors", "out.ktx2");
      const ktx = t.readKtx2("out.ktx2");
      const float = /f$|hdr/.test(format);
      const srgb = role === "color" && !float;
      const descriptor = ktx.dataFormatDescriptor[0];
      assert.deepEqual(
        [
          ktx.vkFormat,
          ktx.levels.length,
          ktx.supercompressionScheme,
          descriptor.transferFunction,
          descriptor.colorPrimaries,
        ],
        [
          (srgb && srgbForm) || linear,
          5,
          role === "data" ? 2 : 0,
          srgb ? 2 : 1,
          role === "color" ? 1 : 0,
        ],
      );
      if (descriptor.samples.length === 4)
        assert.equal(descriptor.samples[3].channelType & 0x1f, srgb ? 0x1f : 0x0f);
      assertLevelsAreInOrder("out.ktx2", ktx);

      const image = t.lastImage(ktx, 0);
      const values = Array.from(
        source.values,
        (v, i) =>
          image.one * (float && role === "color" && i % 4 < 3 ? toLinear(v / 255) : v / 255),
      );
      t.assertSameImage(
        image,
        { ...source, one: image.one, values },
        image.one * (format.startsWith("astc") ? 0.15 : float ? 5e-4 : 1e-9),
      );

      const out = float ? "out.exr" : "out.png";
      t.multum("extract", "out.ktx2", "--level", 1, "-o", out);
      t.assertSameImage(
        (float ? t.readExr : t.readPng)(out),
        t.lastImage(ktx, 1),
        format.startsWith("astc") && !float ? 1 : 0,
      );
    });
  }
}

test("an .astc file holds level 0", () => {
  t.multum("bake", "source.png", "-o", "out.astc", "--format", "astc-5x4");
  t.assertSameImage(t.decodeAstc("out.astc", "s"), source, 6);
  t.multum("extract", "out.astc", "-o", "out.png");
  t.assertSameImage(t.readPng("out.png"), source, 6);
});

test("a flip and premultiplied alpha are recorded", () => {
  const { ktx, image } = t.bake("source.png", "--flip");
  assert.equal(ktx.keyValue.KTXorientation, "ru");
  assert.deepEqual([...image.values.subarray(0, 100)], [...source.values.subarray(-100)]);
  assert.equal(t.bake("source.png", "--premultiply").ktx.dataFormatDescriptor[0].flags, 1);
  assert.equal(JSON.parse(t.multum("info", "baked.ktx2", "--json").stdout).premultiplied, true);
});

test("a recorded flip is undone by extract", () => {
  for (const [file, image, read] of [
    ["flip.ktx2", "out.png", t.readPng],
    ["flip.ktx", "out.exr", t.readExr],
  ]) {
    const [plain, flipped] = [[], ["--flip"]].map((options) => {
      t.multum("bake", "source.png", "-o", file, ...options);
      t.multum("extract", file, "-o", image);
      return read(image);
    });
    t.assertSameImage(flipped, plain);
  }
});

test("a texture baked again is the same texture", () => {
  for (const role of ["color", "data"]) {
    t.multum("bake", "source.png", "-o", "first.ktx2", "--role", role);
    t.multum("bake", "first.ktx2", "-o", "second.ktx2");
    assert.deepEqual(fs.readFileSync("second.ktx2"), fs.readFileSync("first.ktx2"));
  }
});

test("a file's own text stays text in info", () => {
  t.bake("source.png");
  const bytes = fs.readFileSync("baked.ktx2");
  const writer = bytes.indexOf("Multum");
  bytes.write('"\\\n\x1b[m', writer);
  fs.writeFileSync("odd.ktx2", bytes);
  assert.match(JSON.parse(t.multum("info", "odd.ktx2", "--json").stdout).writer, /^"\\\n/);
  assert.ok(!t.multum("info", "odd.ktx2").stdout.includes("\x1b"));
  bytes[writer] = 0xff;
  fs.writeFileSync("odd.ktx2", bytes);
  assert.equal(JSON.parse(t.multum("info", "odd.ktx2", "--json").stdout).writer, null);
});
