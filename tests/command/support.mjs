// Runs the command in a scratch folder, and reads its results with other people's readers.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import zlib from "node:zlib";
import { read as parseKtx2 } from "ktx-parse";
import { PNG } from "pngjs";
import { DataUtils, FloatType } from "three";
import { EXRLoader } from "three/examples/jsm/loaders/EXRLoader.js";

export const root = process.cwd();
export const build = path.resolve(process.env.MULTUM_BUILD ?? "build");
export const command = path.join(build, "multum");
export const corpus = path.resolve(process.env.MULTUM_CORPUS ?? "../shared/corpus");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "multum-test-"));
process.chdir(scratch);
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** Ends a test file with the status that CTest reports as a skip. */
export function needCorpus() {
  if (fs.existsSync(corpus)) return;
  console.log(`skipped: no corpus at ${corpus}; set MULTUM_CORPUS`);
  process.exit(77);
}

export const tool = (name, ...args) =>
  execFileSync(name, args, { maxBuffer: 1 << 30, stdio: "pipe" });
export const attempt = (...args) =>
  spawnSync(command, args, { encoding: "utf8", timeout: 300000, killSignal: "SIGKILL" });

export function multum(...args) {
  const result = attempt(...args);
  assert.equal(result.status, 0, `${args.join(" ")}: ${result.stderr}`);
  return result;
}

/** A refusal is one line, and leaves no temporary file. */
export function assertRefused(result, status, pattern) {
  assert.equal(result.status, status, result.stderr);
  assert.match(result.stderr, /^multum: [^\n]+\n$/);
  assert.match(result.stderr, pattern);
  assert.deepEqual(
    fs.readdirSync(".").filter((name) => name.endsWith(".tmp")),
    [],
  );
}

export const readKtx2 = (file) => parseKtx2(new Uint8Array(fs.readFileSync(file)));

export function levelBytes(ktx, level) {
  const stored = ktx.levels[level].levelData;
  if (ktx.supercompressionScheme === 2)
    return execFileSync("zstd", ["-dc"], { input: stored, maxBuffer: 1 << 30 });
  return ktx.supercompressionScheme === 3 ? zlib.inflateSync(stored) : stored;
}

/** An uncompressed level as { width, height, channels, one, values }, going by its descriptor. */
export function levelImage(ktx, level = 0) {
  const { samples } = ktx.dataFormatDescriptor[0];
  const bytes = new Uint8Array(levelBytes(ktx, level)).buffer;
  const float = (samples[0].channelType & 0x80) !== 0;
  let values = new { 1: Uint8Array, 2: Uint16Array, 4: Float32Array }[ktx.typeSize](bytes);
  if (float && ktx.typeSize === 2) values = Float32Array.from(values, DataUtils.fromHalfFloat);
  const [width, height] = [ktx.pixelWidth, ktx.pixelHeight].map((side) =>
    Math.max(side >> level, 1),
  );
  return {
    width,
    height,
    channels: samples.length,
    one: float ? 1 : samples[0].sampleUpper,
    values,
  };
}

export function bake(input, ...options) {
  const { stdout, stderr } = multum("bake", input, "-o", "baked.ktx2", ...options);
  const ktx = readKtx2("baked.ktx2");
  return { ktx, image: levelImage(ktx), stdout, stderr };
}

export function readPng(file) {
  const bytes = fs.readFileSync(file);
  const deep = bytes[24] === 16;
  const { width, height, data } = PNG.sync.read(bytes, { skipRescale: deep });
  return { width, height, channels: 4, one: deep ? 65535 : 255, values: data };
}

export function readWithImageMagick(file) {
  const pam = tool(
    "convert",
    file,
    "-auto-orient",
    "-colorspace",
    "sRGB",
    "-type",
    "TrueColorAlpha",
    "-depth",
    "8",
    "pam:-",
  );
  const [, width, height] = /WIDTH (\d+)\nHEIGHT (\d+)/
    .exec(pam.toString("latin1", 0, pam.indexOf("ENDHDR")))
    .map(Number);
  return {
    width,
    height,
    channels: 4,
    one: 255,
    values: pam.subarray(pam.length - width * height * 4),
  };
}

export function readExr(file) {
  const { width, height, data } = new EXRLoader()
    .setDataType(FloatType)
    .parse(new Uint8Array(fs.readFileSync(file)).buffer);
  const values = new Float32Array(data.length); // three.js gives the bottom row first
  for (let y = 0; y < height; y++)
    values.set(data.subarray(y * width * 4, (y + 1) * width * 4), (height - 1 - y) * width * 4);
  return { width, height, channels: 4, one: 1, values };
}

/** Compares the channels that both images have, but for colour under a zero alpha. */
export function assertSameImage(actual, expected, tolerance = 0) {
  assert.deepEqual(
    [actual.width, actual.height, actual.one],
    [expected.width, expected.height, expected.one],
  );
  const channels = Math.min(actual.channels, expected.channels);
  for (let i = 0; i < actual.width * actual.height; i++) {
    const hidden = expected.one > 1 && channels === 4 && expected.values[4 * i + 3] === 0;
    for (let c = hidden ? 3 : 0; c < channels; c++) {
      const [a, e] = [
        actual.values[i * actual.channels + c],
        expected.values[i * expected.channels + c],
      ];
      if (!Object.is(a, e) && !(Math.abs(a - e) <= tolerance))
        assert.fail(`texel ${i}, channel ${c} is ${a}, not ${e}`);
    }
  }
}

export function pngChunk(type, data) {
  const chunk = Buffer.concat([
    Buffer.alloc(4),
    Buffer.from(type),
    Buffer.from(data),
    Buffer.alloc(4),
  ]);
  chunk.writeUInt32BE(data.length);
  const gzip = zlib.gzipSync(chunk.subarray(4, -4)); // whose trailer has the same CRC
  chunk.writeUInt32BE(gzip.readUInt32LE(gzip.length - 8), chunk.length - 4);
  return chunk;
}

const gradient = (x, y) => [(x * 7) & 255, (y * 9) & 255, (x + y) * 3, 255];

/** An RGBA PNG, with more chunks after its header and before its end. */
export function writePng(file, width, height, { texel = gradient, first = [], last = [] } = {}) {
  const png = new PNG({ width, height });
  for (let i = 0; i < width * height; i++)
    png.data.set(texel(i % width, Math.floor(i / width)), 4 * i);
  const bytes = PNG.sync.write(png);
  fs.writeFileSync(
    file,
    Buffer.concat([
      bytes.subarray(0, 33),
      ...first,
      bytes.subarray(33, -12),
      ...last,
      bytes.subarray(-12),
    ]),
  );
  return { width, height, channels: 4, one: 255, values: png.data };
}

/** Decodes ASTC blocks with Arm's command. */
export function decodeAstc(file, profile) {
  const out = profile === "H" ? "astcenc.exr" : "astcenc.png";
  tool("astcenc", `-d${profile}`, file, out);
  return (profile === "H" ? readExr : readPng)(out);
}

/** The last of a level's images, whether it is ASTC or uncompressed. */
export function lastImage(ktx, level, images = 1) {
  const descriptor = ktx.dataFormatDescriptor[0];
  const last = (all) => all.subarray(all.length - all.length / images);
  if (descriptor.colorModel !== 162) {
    const image = levelImage(ktx, level);
    return { ...image, values: last(image.values) };
  }
  const header = Buffer.from([
    0x13,
    0xab,
    0xa1,
    0x5c,
    ...descriptor.texelBlockDimension.slice(0, 3).map((side) => side + 1),
    ...Array(9).fill(0),
  ]);
  [ktx.pixelWidth, ktx.pixelHeight, 1].forEach((side, axis) =>
    header.writeUIntLE(Math.max(side >> level, 1), 7 + 3 * axis, 3),
  );
  fs.writeFileSync("level.astc", Buffer.concat([header, last(levelBytes(ktx, level))]));
  return decodeAstc(
    "level.astc",
    ktx.vkFormat > 1000 ? "H" : descriptor.transferFunction === 2 ? "s" : "l",
  );
}
