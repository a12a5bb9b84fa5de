// Small projects for the tests, and what a bake of one leaves.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import * as t from "./support.mjs";

const painters = {
  color: (x, y) => [x * 7, y * 5, (x * y) & 255, 255],
  grey: (x, y) => [0, 0, 0].fill(60 + ((x + 2 * y) % 50)).concat(255),
  leaf: (x, y) => [30, 150 + x, 40, (x + 2 * y) % 7 < 3 ? 255 : 0],
  normal(x, y) {
    const n = [Math.sin(x * 1.3) / 2, Math.cos(y * 0.9) / 2, 1];
    return [...n.map((v) => Math.round(127.5 + (127.5 * v) / Math.hypot(...n))), 255];
  },
};

export function png(file, kind = "color", shift = 0, side = 32) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  t.writePng(file, side, side, { texel: (x, y) => painters[kind](x + shift, y) });
}

export function makeProject(root) {
  png(`${root}/wall/wall_albedo.png`);
  png(`${root}/wall/wall_normal.png`, "normal");
  png(`${root}/wall/wall_rough.png`, "grey");
  png(`${root}/leaf.png`, "leaf");
  return root;
}

/** The manifest's textures, by source. */
export const manifestOf = (folder) =>
  Object.fromEntries(
    JSON.parse(fs.readFileSync(`${folder}/multum-manifest.json`)).textures.map((m) => [
      m.source,
      m,
    ]),
  );

/** The hash of each file under a folder, but for the manifest and the journal. */
export const treeOf = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => !/multum-(manifest|journal)/.test(name))
      .filter((name) => fs.statSync(`${folder}/${name}`).isFile())
      .sort()
      .map((name) => [
        name,
        createHash("sha1")
          .update(fs.readFileSync(`${folder}/${name}`))
          .digest("hex"),
      ]),
  );

/** The sources that a run baked. */
export const bakedBy = (...args) =>
  [...t.multum("bake", ...args).stdout.matchAll(/^(.*) -> /gm)].map(([, name]) => name).sort();

export const wholeManifest = (folder) =>
  JSON.parse(fs.readFileSync(`${folder}/multum-manifest.json`));

/** A glTF with one material, whose images are `uris`. */
export function gltf(file, material, uris, more = {}) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const textures = uris.map((_, source) => ({ source }));
  const images = uris.map((uri) => ({ uri }));
  const model = { asset: { version: "2.0" }, materials: [material], images, textures, ...more };
  fs.writeFileSync(file, JSON.stringify(model));
}

export const baseColor = { pbrMetallicRoughness: { baseColorTexture: { index: 0 } } };

/** A copy of the project that version 0.2.0 baked: art into out, and art/ui into ui-out. */
export function storedProject(folder) {
  fs.cpSync(`${t.root}/tests/stored/project-0.2.0`, folder, { recursive: true });
  return folder;
}
