// Sources with known faults, for the tests of the audit and its page.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as t from "./support.mjs";

export const ODD_NAME = `it's "a" <img src=x onerror=alert(1)> $(touch x) 木`;

const wave = (x, y, across, down) => Math.sin(((x * across + y * down) * Math.PI) / 32);
const scatter = (x, y) => ((Math.imul(x * 64 + y + 1, 0x9e3779b1) >>> 8) ** 2 % 251) / 250;

export const painters = {
  waves: (x, y) =>
    [0, 1, 2].map((c) => 128 + 60 * wave(x, y, 1 + c, 2) + 40 * wave(x, y, 3, -c)).concat(255),
  fence: (x, y) => [200, 200, 200, (x + y) % 16 < 2 || (x - y + 256) % 16 < 2 ? 255 : 0],
  grey: (x, y) =>
    Array(3)
      .fill(60 + 20 * wave(x, y, 1, 1))
      .concat(255),
  bumps(x, y) {
    const [u, v] = [scatter(x, y) - 0.5, scatter(y + 70, x) - 0.5];
    return [u, v, Math.sqrt(1 - u * u - v * v)].map((n) => 128 + 127 * n).concat(255);
  },
};

export function paint(file, painter, width = 128, height = width) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  t.writePng(file, width, height, { texel: painters[painter] });
  return file;
}

export function bakeTo(source, output, ...options) {
  fs.mkdirSync(path.dirname(output), { recursive: true });
  t.multum("bake", source, "-o", output, ...options);
  return output;
}

/** The JSON, once the exit status is seen to agree with it. */
export function audit(...args) {
  const result = t.attempt("audit", "--json", ...args);
  assert.ok(result.stdout, result.stderr);
  const report = JSON.parse(result.stdout);
  assert.equal(result.status, report.errors.length ? 1 : report.findings ? 3 : 0, result.stderr);
  return report;
}

export const faultsOf = (texture) => texture.findings.map(({ fault }) => fault).sort();

/** Folders "art" and "out", with a clean texture, a vanished fence, a damaged file and a stray. */
export function makeFolders() {
  bakeTo(paint("art/a/wall.png", "waves"), "out/a/wall.dds", "--target", "desktop");
  bakeTo(
    paint(`art/${ODD_NAME} fence.png`, "fence"),
    `out/${ODD_NAME} fence.ktx2`,
    "--role",
    "color",
  );
  paint("art/broken.png", "waves", 8);
  fs.writeFileSync("out/broken.ktx2", fs.readFileSync("out/a/wall.dds").subarray(0, 200));
  paint("art/unbaked.png", "waves", 8);
}
