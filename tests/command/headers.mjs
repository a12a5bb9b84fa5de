// Small files made byte by byte from their specifications, and what the tests ask of them.
import assert from "node:assert/strict";
import fs from "node:fs";
import zlib from "node:zlib";
import * as t from "./support.mjs";

export const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer);
export const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
export const f32 = (...values) => Buffer.from(Float32Array.from(values).buffer);
export const be16 = (...values) => u16(...values).swap16();
export const be32 = (...values) => u32(...values).swap32();
export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
export const repeat = (bytes, count) => join(...Array(count).fill(bytes));

export function save(file, ...parts) {
  fs.writeFileSync(file, join(...parts));
  return file;
}

export function assertNear(actual, expected, tolerance = 0, message = "") {
  assert.ok(
    actual.length === expected.length &&
      expected.every((value, i) => Math.abs(actual[i] - value) <= tolerance),
    `${message} ${[...actual]} is not ${expected}`,
  );
}

export const texelOf = ({ values, channels }, index = 0) => [
  ...values.subarray(index * channels, (index + 1) * channels),
];

/** The first texel of a bake's level 0. */
export const baked = (file, ...options) => texelOf(t.bake(file, ...options).image);

export function extracted(file, ...options) {
  t.multum("extract", file, ...options, "-o", "out.png");
  return t.readPng("out.png");
}

export const infoOn = (file) => JSON.parse(t.multum("info", file, "--json").stdout);

export const assertBakeRefused = (file, pattern, ...options) =>
  t.assertRefused(t.attempt("bake", file, "-o", "refused.ktx2", ...options), 1, pattern);

export const fromSrgb = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
export const toSrgb = (v) => (v <= 0.0031308 ? 12.92 * v : 1.055 * v ** (1 / 2.4) - 0.055);

/** A PNG of one row of RGB, or with `type` of another colour type. */
export function png(file, depth, samples, { type = 2, chunks = {} } = {}) {
  const width = samples.length / { 0: 1, 2: 3, 4: 2, 6: 4 }[type];
  const row = join([0], depth === 16 ? be16(...samples) : samples);
  return save(
    file,
    [0x89, ...Buffer.from("PNG\r\n\x1a\n")],
    t.pngChunk("IHDR", join(be32(width, 1), [depth, type, 0, 0, 0])),
    ...Object.entries(chunks).map(([name, data]) => t.pngChunk(name, data)),
    t.pngChunk("IDAT", zlib.deflateSync(row)),
    t.pngChunk("IEND", []),
  );
}

/** An uncompressed EXR of one row. `channels` maps names to their floats. */
export function exr(file, channels, attributes = []) {
  const names = Object.keys(channels).sort();
  const window = u32(0, 0, channels[names[0]].length - 1, 0);
  const header = join(
    u32(20000630, 2),
    ...[
      ["channels", "chlist", join(...names.map((name) => join(name, [0], u32(2, 0, 1, 1))), [0])],
      ["compression", "compression", [0]],
      ["dataWindow", "box2i", window],
      ["displayWindow", "box2i", window],
      ["lineOrder", "lineOrder", [0]],
      ["pixelAspectRatio", "float", f32(1)],
      ["screenWindowCenter", "v2f", f32(0, 0)],
      ["screenWindowWidth", "float", f32(1)],
      ...attributes,
    ].map(([name, type, value]) => join(name, [0], type, [0], u32(value.length), value)),
    [0],
  );
  const row = f32(...names.flatMap((name) => channels[name]));
  return save(file, header, u32(header.length + 8, 0, 0, row.length), row);
}

/** An ICC profile with sRGB's primaries and a plain gamma. */
export function profileWithGamma(gamma) {
  const xyz = (...values) =>
    Buffer.concat([Buffer.from("XYZ "), be32(0, ...values.map((v) => Math.round(v * 65536)))]);
  const curve = Buffer.concat([Buffer.from("curv"), be32(0, 1, Math.round(gamma * 256) << 16)]);
  const white = xyz(0.9642, 1, 0.8249);
  const tags = Object.entries({
    wtpt: white,
    rXYZ: xyz(0.4361, 0.2225, 0.0139),
    gXYZ: xyz(0.3851, 0.7169, 0.0971),
    bXYZ: xyz(0.1431, 0.0606, 0.7141),
    rTRC: curve,
    gTRC: curve,
    bTRC: curve,
  });
  let offset = 132 + 12 * tags.length;
  const table = tags.map(([name, data]) =>
    Buffer.concat([Buffer.from(name), be32((offset += data.length) - data.length, data.length)]),
  );
  const header = Buffer.alloc(128);
  be32(offset, 0, 0x02100000).copy(header);
  header.write("mntrRGB XYZ ", 12);
  header.write("acsp", 36);
  white.copy(header, 68, 8);
  return Buffer.concat([header, be32(tags.length), ...table, ...tags.map(([, data]) => data)]);
}
