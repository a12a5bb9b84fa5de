// Small files that claim to be huge are refused from what they hold, with no cap given.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import zlib from "node:zlib";
import * as t from "./support.mjs";

const SIDE = 16000;
t.writePng("a.png", 16, 16);

function converted(name, ...options) {
  t.tool("convert", "a.png", ...options, name);
  return fs.readFileSync(name);
}

function baked(name, ...options) {
  t.multum("bake", "a.png", "-o", name, "--levels", "1", ...options);
  return fs.readFileSync(name);
}

/** Writes a value at each of some places. */
function patched(bytes, writer, value, ...places) {
  for (const at of places) bytes[writer](value, at);
  return bytes;
}

function png(...options) {
  const bytes = patched(converted("b.png", ...options), "writeUInt32BE", SIDE, 16, 20);
  t.pngChunk("IHDR", bytes.subarray(16, 29)).copy(bytes, 8);
  return bytes;
}

function jpeg(marker, ...options) {
  const bytes = converted("a.jpg", ...options);
  const frame = bytes.indexOf(Buffer.from([0xff, marker]));
  return patched(bytes, "writeUInt16BE", SIDE, frame + 5, frame + 7);
}

function exr() {
  t.multum("extract", "a.png", "-o", "a.exr");
  const bytes = fs.readFileSync("a.exr");
  const windows = ["dataWindow", "displayWindow"].map(
    (name) => bytes.indexOf(name) + name.length + 19,
  );
  return patched(bytes, "writeInt32LE", SIDE - 1, ...windows, ...windows.map((at) => at + 4));
}

/** A KTX2 that names Multum as its writer, with one level of some side. */
function supercompressed(side, stored, scheme = 2) {
  const bytes = patched(baked("a.ktx2", "--zstd", "1"), "writeUInt32LE", side, 20, 24);
  bytes.writeUInt32LE(scheme, 44);
  bytes.writeBigUInt64LE(BigInt(stored.length), 88);
  bytes.writeBigUInt64LE(BigInt(4 * side * side), 96);
  return Buffer.concat([bytes.subarray(0, bytes.readUInt32LE(80)), stored]);
}

/** A zstd frame of zeros. With a size, its header states that and it ends in a wrong checksum. */
function zeros(mebibytes, size) {
  const block = (last) => Buffer.from([2 | last, 0, 0x10, 0]); // 128 KiB of one byte
  return Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, size ? 0x84 : 0, 0x38]),
    Buffer.from(Uint32Array.from(size ? [size] : []).buffer),
    ...Array(8 * mebibytes - 1).fill(block(0)),
    block(1),
    Buffer.alloc(size ? 4 : 0),
  ]);
}

/** 80 MiB of zeros, in a zlib stream that has no end. */
function endlessZlib() {
  const blocks = zlib.deflateRawSync(Buffer.alloc(1 << 20), {
    finishFlush: zlib.constants.Z_FULL_FLUSH,
  });
  return Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(80).fill(blocks)]);
}

const radiance = () =>
  Buffer.from(
    converted("a.hdr").toString("latin1").replace("-Y 16 +X 16", "-Y 9000 +X 9000"),
    "latin1",
  );
function webp(writer, value, places, ...options) {
  return patched(converted("a.webp", "-alpha", "off", ...options), writer, value, ...places);
}

/** It has its first rows, so that the bake has begun before the rest is missed. */
function startedPng() {
  const rows = t.pngChunk("IDAT", zlib.deflateSync(Buffer.alloc(40 * (4 * SIDE + 1))));
  return Buffer.concat([png("-define", "png:color-type=6").subarray(0, 33), rows]);
}

const claims = {
  "started.png": startedPng,
  "plain.png": () => png("-define", "png:color-type=6"),
  "interlaced.png": () => png("-interlace", "PNG"),
  "baseline.jpg": () => jpeg(0xc0),
  "progressive.jpg": () => jpeg(0xc2, "-interlace", "JPEG"),
  "plain.tga": () => patched(converted("a.tga"), "writeUInt16LE", SIDE, 12, 14),
  "runs.tga": () => patched(converted("a.tga", "-compress", "RLE"), "writeUInt16LE", SIDE, 12, 14),
  "a.bmp": () => patched(converted("a.bmp"), "writeUInt32LE", SIDE, 18, 22),
  "a.psd": () => patched(converted("a.psd"), "writeUInt32BE", SIDE, 14, 18),
  "a.tif": () => {
    const bytes = converted("a.tif", "-compress", "zip", "-define", "tiff:endian=lsb");
    const firstValue = bytes.readUInt32LE(4) + 10; // the width, and then the height
    return patched(bytes, "writeUInt16LE", SIDE, firstValue, firstValue + 12);
  },
  "a.hdr": radiance,
  "a.exr": exr,
  "attribute.exr": () => fs.readFileSync(`${t.root}/fuzz/findings/images-exr-huge-type`),
  "lossy.webp": () => webp("writeUInt16LE", SIDE, [26, 28], "-quality", "80"),
  "lossless.webp": () =>
    webp("writeUInt32LE", (SIDE << 14) | SIDE, [21], "-define", "webp:lossless=true"),
  "size.ktx2": () => patched(baked("a.ktx2"), "writeUInt32LE", SIDE, 20, 24),
  "zstd.ktx2": () => patched(baked("a.ktx2", "--zstd", "1"), "writeUInt32LE", SIDE, 20, 24),
  "layers.ktx2": () => patched(baked("a.ktx2"), "writeUInt32LE", 1 << 30, 32),
  "overflowing.ktx2": () => supercompressed(16, zeros(1024)),
  "expanding.ktx2": () => supercompressed(16384, zeros(1024)),
  "short.ktx2": () => supercompressed(5120, Buffer.concat([zeros(99), Buffer.alloc(1 << 16)])),
  "checksum.ktx2": () => supercompressed(5120, zeros(100, 100 << 20)),
  "zlib.ktx2": () => supercompressed(4352, endlessZlib(), 3),
  "size.dds": () => patched(baked("a.dds"), "writeUInt32LE", SIDE, 12, 16),
  "layers.dds": () => patched(baked("a.dds"), "writeUInt32LE", 1 << 30, 140),
  "size.ktx": () => patched(baked("a.ktx"), "writeUInt32LE", SIDE, 36, 40),
  "layers.ktx": () => patched(baked("a.ktx"), "writeUInt32LE", 1 << 30, 48),
  "a.astc": () => patched(baked("a.astc", "--format", "astc-4x4"), "writeUInt16LE", SIDE, 7, 10),
};

// A sanitiser's own memory would count, and it fills what is allocated.
const sanitised = execFileSync("ldd", [t.command]).includes("libasan");

for (const [name, make] of Object.entries(claims))
  test(`${name} is refused within 64 MiB`, () => {
    fs.writeFileSync(`huge-${name}`, make());
    for (const [command, output] of [
      ["bake", "out.ktx2"],
      ["extract", "out.png"],
    ]) {
      const words = ["-qo", "peak", "-f", "%M", t.command, command, `huge-${name}`, "-o", output];
      t.assertRefused(
        spawnSync("time", words, { encoding: "utf8" }),
        1,
        new RegExp(`huge-${name}: `),
      );
      const peak = Number(fs.readFileSync("peak", "utf8")) / 1024;
      assert.ok(sanitised || peak < 64, `${command} took ${peak} MiB`);
    }
  });

test("another tool's nearly empty levels open, and a blank one does with a cap", () => {
  const level = Buffer.alloc(4 * 3000 * 3000, 7);
  fs.writeFileSync("honest.ktx2", supercompressed(3000, zlib.deflateSync(level, { level: 1 }), 3));
  t.multum("extract", "honest.ktx2", "-o", "out.png");
  fs.writeFileSync("blank.ktx2", supercompressed(5120, zeros(100)));
  const words = ["bake", "blank.ktx2", "-o", "out.ktx2", "--levels", "1", "--zstd", "1"];
  t.assertRefused(t.attempt(...words), 1, /expands over 4096 times.*--max-memory/);
  assert.match(t.multum(...words, "--max-memory", "1G").stdout, /5120x5120/);
});
