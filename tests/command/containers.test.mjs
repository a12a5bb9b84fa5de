// DDS and KTX 1, and BCn in them, against three.js, ImageMagick and Pillow.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { DDSLoader } from "three/examples/jsm/loaders/DDSLoader.js";
import { KTXLoader } from "three/examples/jsm/loaders/KTXLoader.js";
import * as t from "./support.mjs";

const bytesOf = (file) => new Uint8Array(fs.readFileSync(file)).buffer;
const infoOn = (file) => JSON.parse(t.multum("info", file, "--json").stdout);

function extracted(file, ...options) {
  t.multum("extract", file, ...options, "-o", "out.png");
  return t.readPng("out.png");
}

const faces = [0, 1, 2, 3, 4, 5].map((face) => {
  t.writePng(`${face}.png`, 16, 16, { texel: (x, y) => [40 * face, 15 * x, 15 * y, 255 - x] });
  return `${face}.png`;
});

test("ImageMagick's DDS files are read as it reads them", () => {
  t.writePng("a.png", 64, 32);
  for (const compression of ["dxt1", "dxt5", "none"]) {
    for (const [source, alpha] of [
      ["a.png", "off"],
      ["0.png", "on"],
    ]) {
      t.tool(
        "convert",
        source,
        "-alpha",
        alpha,
        "-define",
        `dds:compression=${compression}`,
        "theirs.dds",
      );
      const tolerance = compression === "none" ? 0 : 2;
      t.assertSameImage(extracted("theirs.dds"), t.readWithImageMagick("theirs.dds"), tolerance);
      assert.ok(infoOn("theirs.dds").levels.length >= 5);
    }
  }
  assert.match(t.bake("theirs.dds").stdout, /rgba8 sRGB.*role color/);
});

test("three.js finds each face and level of our DDS cube", () => {
  const { ktx } = t.bake(...faces, "--cube", "--role", "data");
  t.multum("bake", ...faces, "--cube", "--role", "data", "-o", "cube.dds");
  // This loader knows only BGRA, so the masks of red and blue are checked here and then swapped.
  const words = new Uint32Array(bytesOf("cube.dds"));
  assert.deepEqual([...words.subarray(23, 27)], [0xff, 0xff00, 0xff0000, 0xff000000]);
  [words[23], words[25]] = [words[25], words[23]];
  const dds = new DDSLoader().parse(words.buffer, true);
  assert.deepEqual([dds.isCubemap, dds.mipmapCount, dds.mipmaps.length], [true, 5, 30]);
  dds.mipmaps.forEach(({ data }, i) => {
    const start = Math.floor(i / 5) * data.length;
    const expected = t.levelBytes(ktx, i % 5).subarray(start, start + data.length);
    assert.deepEqual(
      [...data],
      [...expected].map((_, k) => expected[k % 2 ? k : k ^ 2]),
    );
  });
});

test("colour in a DDS is tagged sRGB, or refused where DDS cannot say so", () => {
  t.multum("bake", "0.png", "-o", "color.dds");
  const header = fs.readFileSync("color.dds");
  assert.deepEqual([header.toString("latin1", 84, 88), header.readUInt32LE(128)], ["DX10", 29]);
  for (const name of ["deep.dds", "deep.ktx"]) {
    t.assertRefused(t.attempt("bake", "0.png", "-o", name, "--format", "rgba16"), 1, /sRGB rgba16/);
    assert.ok(!fs.existsSync(name));
  }
});

test("three.js finds each level of our KTX 1", () => {
  const options = ["--format", "astc-4x4", "--effort", "fast"];
  t.multum("bake", "0.png", ...options, "-o", "blocks.ktx2");
  t.multum("bake", "0.png", ...options, "-o", "blocks.ktx");
  const ktx2 = t.readKtx2("blocks.ktx2");
  const ktx = new KTXLoader().parse(bytesOf("blocks.ktx"), true);
  assert.equal(ktx.format, 0x93d0);
  assert.deepEqual(
    Buffer.concat(ktx.mipmaps.map(({ data }) => data)),
    Buffer.concat(ktx2.levels.map(({ levelData }) => levelData)),
  );
});

test("an array, a cube or a volume is rebuilt in another container", () => {
  for (const shape of ["--cube", "--array", "--volume"]) {
    for (const role of ["color", "data"]) {
      const options = ["--wrap", "clamp", "--filter", "box"];
      const { ktx } = t.bake(...faces, shape, "--role", role, ...options);
      t.multum("bake", "baked.ktx2", "--levels", 1, "-o", "one.ktx2");
      t.multum("bake", "one.ktx2", "-o", "two.dds");
      const again = t.bake("two.dds", "--role", role, ...options).ktx;
      assert.equal(again.vkFormat, role === "color" ? 43 : 37);
      assert.deepEqual(again.levels, ktx.levels);
    }
  }
});

test("ImageMagick decodes our BC1 and BC3 as we do", () => {
  for (const [source, format] of [
    ["0.png", "bc3"],
    ["holes.png", "bc1"],
  ]) {
    t.writePng("holes.png", 24, 16, { texel: (x, y) => [9 * x, 15 * y, 99, x % 5 ? 255 : 0] });
    t.multum(
      "bake",
      source,
      "-o",
      "ours.dds",
      "--format",
      format,
      "--role",
      "color",
      "--transfer",
      "linear",
    );
    t.assertSameImage(extracted("ours.dds"), t.readWithImageMagick("ours.dds"), 1);
  }
});

test("Pillow decodes our blocks, and scrambled ones, as we do", () => {
  const convert =
    "import sys; from PIL import Image; Image.open(sys.argv[1]).convert('RGBA').save('pillow.png')";
  t.writePng("varied.png", 64, 64, {
    texel: (x, y) => [(x * y) % 256, 4 * x, (x ^ y) * 4, x < 40 ? 255 : 4 * y],
  });
  for (const format of ["bc1", "bc3", "bc4", "bc5", "bc7"]) {
    t.multum(
      "bake",
      "varied.png",
      "-o",
      "ours.dds",
      "--format",
      format,
      "--role",
      "color",
      "--transfer",
      "linear",
    );
    for (const scrambled of [false, true]) {
      const bytes = fs.readFileSync("ours.dds");
      // Never 0, which is BC7's reserved mode: there Pillow gives opaque black, and the specification clear.
      for (let i = 148; scrambled && i < bytes.length; i++)
        bytes[i] = Math.imul(i * i, 0x9e3779b1) >>> 24 || 1;
      fs.writeFileSync("ours.dds", bytes);
      t.tool("/usr/bin/python3", "-c", convert, "ours.dds");
      const [ours, theirs] = [extracted("ours.dds"), t.readPng("pillow.png")];
      if (format === "bc5") ours.values = ours.values.map((value, i) => (i % 4 === 2 ? 0 : value));
      t.assertSameImage(ours, theirs, format === "bc7" ? 0 : 1);
    }
  }
});

test("the desktop target tags colour, and a BC5 normal is extracted with its z", () => {
  t.multum("bake", "0.png", "--target", "desktop", "-o", "c.ktx2");
  assert.equal(t.readKtx2("c.ktx2").vkFormat, 146);
  t.multum("bake", "0.png", "--target", "desktop", "-o", "c.dds");
  assert.equal(fs.readFileSync("c.dds").readUInt32LE(128), 99);
  t.writePng("slope.png", 12, 12, { texel: () => [204, 128, 230, 255] });
  const { stdout } = t.multum(
    "bake",
    "slope.png",
    "--role",
    "normal",
    "--target",
    "desktop",
    "-o",
    "n.ktx2",
  );
  assert.match(stdout, /bc5/);
  assert.match(extracted("n.ktx2").values.subarray(0, 3).join(), /^204,128,2(29|30)$/);
  const offsets = [0, 1, 2, 3].map((i) => fs.readFileSync("n.ktx2").readUInt32LE(80 + 24 * i));
  assert.deepEqual(
    infoOn("n.ktx2").levels.map((level) => level.bytes),
    [144, 64, 16, 16],
  );
  assert.ok(
    offsets.every((offset, i) => offset % 16 === 0 && (i === 0 || offset < offsets[i - 1])),
  );
  t.writePng("six.png", 6, 6);
  t.assertRefused(
    t.attempt("bake", "six.png", "--target", "desktop", "-o", "s.dds"),
    1,
    /multiples of 4.*--resize/,
  );
  assert.match(
    t.multum("bake", "six.png", "--target", "desktop", "--resize", "-o", "s.dds").stdout,
    /8x8 bc7/,
  );
});

test("KTX 1 pads rows, and records a flip", () => {
  t.writePng("odd.png", 5, 3);
  t.multum("bake", "odd.png", "-o", "odd.ktx", "--role", "data", "--format", "r8", "--flip");
  const info = infoOn("odd.ktx");
  assert.deepEqual(
    [info.bottom_up, ...info.levels.map((level) => level.stored_bytes)],
    [true, 24, 4, 4],
  );
});

for (const folder of ["dds", "ktx1", "ktx2"]) {
  const root = path.join(t.corpus, "formats", folder);
  test(
    `the corpus's ${folder} files are read or refused by name`,
    { skip: !fs.existsSync(root) },
    () => {
      for (const file of fs.readdirSync(root).map((name) => path.join(root, name))) {
        const { format, levels, layers, faces: faceCount } = infoOn(file);
        const last = ["--level", levels.length - 1, "--layer", layers - 1, "--face", faceCount - 1];
        if (/uint|basis|uastc/.test(file))
          t.assertRefused(t.attempt("extract", file, "-o", "out.png"), 1, new RegExp(format));
        else assert.equal(extracted(file, ...last).width, levels.at(-1).width);
        if (/DX9_B(C1|C3|8)/.test(file))
          t.assertSameImage(extracted(file), t.readWithImageMagick(file), 2);
      }
    },
  );
}

test("one texture in several containers reads the same", { skip: !fs.existsSync(t.corpus) }, () => {
  const at = (name) => path.join(t.corpus, "formats", name);
  for (const [a, b, ...where] of [
    [
      "ktx1/valid_array_7_compressed_RGBA_S3TC_DXT5_256x256.ktx",
      "ktx2/texturearray_bc3_unorm.ktx2",
      "--layer",
      5,
    ],
    [
      "ktx1/valid_array_7_compressed_RGBA_ASTC_8x8_256x256.ktx",
      "ktx2/texturearray_astc_8x8_unorm.ktx2",
      "--layer",
      6,
    ],
    [
      "dds/BC1_Pretoria_Gardens_DX10.dds",
      "dds/DXT1_Pretoria_Gardens_DX9.dds",
      "--face",
      4,
      "--level",
      2,
    ],
  ])
    t.assertSameImage(extracted(at(a), ...where), extracted(at(b), ...where));
});
