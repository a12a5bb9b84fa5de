// Real files, and other tools' textures.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { FloatType } from "three";
import { HDRLoader } from "three/examples/jsm/loaders/HDRLoader.js";
import { TGALoader } from "three/examples/jsm/loaders/TGALoader.js";
import * as t from "./support.mjs";

t.needCorpus();

const filesIn = (folder) =>
  fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : [file];
  });

function readRadiance(file) {
  const { width, height, data } = new HDRLoader()
    .setDataType(FloatType)
    .parse(new Uint8Array(fs.readFileSync(file)).buffer);
  // three.js divides mantissas by 255, where Radiance divides by 256.
  return {
    width,
    height,
    channels: 4,
    one: 1,
    values: data.map((v, i) => (i % 4 === 3 ? v : (v * 255) / 256)),
  };
}

// ImageMagick misreads grey with alpha; three.js lacks 16-bit palettes.
function readTga(file) {
  if (!file.includes("_la_")) return t.readWithImageMagick(file);
  const { width, height, data } = new TGALoader().parse(fs.readFileSync(file));
  return { width, height, channels: 4, one: 255, values: data };
}

const decoders = {
  ".png": t.readPng,
  ".jpg": t.readWithImageMagick,
  ".tga": readTga,
  ".exr": t.readExr,
  ".hdr": readRadiance,
};

const manifest = new Map(
  fs
    .readFileSync(path.join(t.corpus, "manifest.tsv"), "utf8")
    .split("\n")
    .map((line) => [line.split("\t")[0], line.split("\t")]),
);

for (const file of filesIn(t.corpus).filter((name) => path.extname(name) in decoders)) {
  test(`level 0 of ${path.relative(t.corpus, file)} is lossless, in the right role`, () => {
    const expected = decoders[path.extname(file)](file);
    // PngSuite's gammas and 16-bit colour are converted unless the options keep their values.
    const keep = file.includes("pngsuite") ? ["--transfer", "srgb"] : [];
    if (keep.length && expected.one === 65535) keep.push("--format", "rgba16");
    const { ktx, image, stdout } = t.bake(file, ...keep);
    assert.equal(ktx.levels.length, 1 + Math.floor(Math.log2(Math.max(image.width, image.height))));
    // Of all these, one is a colour map in another colour space.
    assert.equal(stdout.includes("ICC"), file.endsWith("MODERNHATCH_body_baseColor.png"));
    const [, role, , , , wrap] = manifest.get(path.relative(t.corpus, file)) ?? [];
    const expectedRole = { height: "data", blend: "color", atlas: "color" }[role] ?? role;
    if (role) assert.match(stdout, new RegExp(`role ${expectedRole} \\(`));
    if (wrap === "clamp" && !file.includes("dresden")) assert.doesNotMatch(stdout, /it tiles/);
    // The facade's frames lie on its seams, where they look like a border.
    if (wrap === "repeat" && !file.includes("facade")) assert.match(stdout, /repeat,repeat/);
    // Decoders widen five bits and mix inks differently.
    t.assertSameImage(
      image,
      expected,
      /16\.tga$|cmyk/.test(file) ? 1 : file.endsWith(".hdr") ? 1e-5 : 0,
    );
  });
}

function turnedOver(image) {
  const row = image.width * image.channels;
  const from = (i) => (image.height - 1 - Math.floor(i / row)) * row + (i % row);
  return { ...image, values: image.values.map((_, i) => image.values[from(i)]) };
}

for (const file of filesIn(path.join(t.corpus, "formats/ktx2"))) {
  test(`info and extract on ${path.basename(file)}`, () => {
    const ktx = t.readKtx2(file);
    const info = JSON.parse(t.multum("info", file, "--json").stdout);
    assert.deepEqual(
      [info.vk_format, info.width, info.height, info.depth, info.layers, info.faces, info.srgb],
      [
        ktx.vkFormat,
        ktx.pixelWidth,
        ktx.pixelHeight,
        ktx.pixelDepth || 1,
        ktx.layerCount || 1,
        ktx.faceCount,
        ktx.dataFormatDescriptor[0].transferFunction === 2,
      ],
    );
    assert.deepEqual(
      info.levels.map((level) => level.stored_bytes),
      ktx.levels.map((level) => level.levelData.length),
    );
    assert.match(t.multum("info", file).stdout, new RegExp(info.format));
    if (/^basis/.test(info.format)) {
      t.assertRefused(t.attempt("extract", file, "-o", "out.png"), 1, new RegExp(info.format));
      t.assertRefused(t.attempt("bake", file, "-o", "out.ktx2"), 1, new RegExp(info.format));
      return;
    }
    if (info.format.startsWith("bc")) return; // test_bc.c has a decoder for these
    const hdr = /16f|hdr/.test(info.format);
    const out = hdr ? "out.exr" : "out.png";
    for (const { level, depth } of info.levels) {
      const last = ["--layer", info.layers - 1, "--face", info.faces - 1, "--slice", depth - 1];
      t.multum("extract", file, "--level", level, ...last, "-o", out);
      const images = info.layers * info.faces * depth;
      const stored = t.lastImage(ktx, level, images);
      t.assertSameImage(
        (hdr ? t.readExr : t.readPng)(out),
        ktx.keyValue.KTXorientation?.[1] === "u" ? turnedOver(stored) : stored,
        info.format.startsWith("astc") && !hdr ? 1 : 0,
      );
    }
  });
}

test(".astc files are recognised as LDR or HDR by their blocks", () => {
  for (const file of filesIn(path.join(t.corpus, "formats/astc"))) {
    const { format } = JSON.parse(t.multum("info", file, "--json").stdout);
    assert.equal(format.endsWith("-hdr"), /hdr/i.test(path.basename(file)), file);
  }
});

for (const file of filesIn(path.join(t.corpus, "scenes")).filter((name) =>
  /\.(gltf|glb|obj)$/.test(name),
)) {
  test(`${path.basename(file)} is drawn whole, and close to its reference`, () => {
    const { stdout } = t.multum("render", file, "-o", "model.png", "--size", "64x64", "--psnr");
    assert.ok(Number(/PSNR (\S+)/.exec(stdout)[1]) > 20, stdout);
    const { values } = t.readPng("model.png");
    const drawn = [...Array(64 * 64).keys()].filter((i) => values[4 * i + 2] !== values[2]);
    assert.ok(
      drawn.length > 300 && drawn.every((i) => i % 64 > 0 && i % 64 < 63 && i > 64 && i < 63 * 64),
    );
  });
}
