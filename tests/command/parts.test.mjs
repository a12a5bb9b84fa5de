// A part of a project gets what the whole would give it, by whatever path it is named.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import test from "node:test";
import * as p from "./projects.mjs";
import * as t from "./support.mjs";

function makeArt(root, ini = true) {
  p.png(`${root}/icon.png`);
  p.png(`${root}/ui/icon.png`, "color", 1);
  p.png(`${root}/maps/a.png`, "leaf");
  p.png(`${root}/maps/b.png`, "color", 2);
  p.gltf(`${root}/models/bush.gltf`, { ...p.baseColor, alphaMode: "MASK", alphaCutoff: 0.3 }, [
    "../maps/a.png",
  ]);
  p.gltf(`${root}/models/sign.gltf`, p.baseColor, ["../maps/a.png"]);
  if (ini) fs.writeFileSync(`${root}/multum.ini`, "format = bc7\n[/ui/]\nlevels = 1\n");
  return root;
}

const only = (tree, prefix) =>
  Object.fromEntries(Object.entries(tree).filter(([name]) => name.startsWith(prefix)));

test("a folder or a model is baked as in the whole, under the multum.ini above it", () => {
  t.multum("bake", makeArt("art"), "-o", "whole");
  const whole = p.treeOf("whole");
  assert.equal(Object.keys(only(whole, "maps/a.")).length, 2);
  for (const [index, [part, prefix]] of [
    ["ui", "ui/"],
    ["maps", "maps/"],
    ["models/sign.gltf", "maps/a."],
  ].entries()) {
    t.multum("bake", `art/${part}`, "-o", `part${index}`);
    assert.deepEqual(p.treeOf(`part${index}`), only(whole, prefix));
    t.multum("bake", `art/${part}`, "-o", "parts");
  }
  assert.deepEqual(p.bakedBy("art", "-o", "parts"), ["icon.png"]);
  assert.deepEqual(p.wholeManifest("parts"), p.wholeManifest("whole"));
  t.multum("bake", "art/ui", "-o", "direct/ui");
  assert.deepEqual(p.treeOf("direct"), only(whole, "ui/"));
});

test("with no multum.ini, the manifest shows the root, and keeps its other entries", () => {
  t.multum("bake", makeArt("plain", false), "-o", "plain-out");
  const before = p.wholeManifest("plain-out");
  assert.deepEqual(p.bakedBy("plain/maps", "-o", "plain-out"), []);
  fs.writeFileSync("plain/icon.png", "damaged, but in another part");
  assert.deepEqual(p.bakedBy("plain/ui", "-o", "plain-out", "--force"), ["ui/icon.png"]);
  assert.deepEqual(p.wholeManifest("plain-out"), before);
  const audit = JSON.parse(t.attempt("audit", "plain/ui", "plain-out", "--json").stdout);
  assert.deepEqual(
    audit.textures.map((texture) => [texture.source, texture.baked]),
    [["plain/ui/icon.png", "plain-out/ui/icon.ktx2"]],
  );
});

test("a part that is baked straight into its folder of the output is still a part", () => {
  fs.writeFileSync("phone.ini", "[/maps/]\nlevels = 2\n");
  t.multum("bake", makeArt("outer", false), "-o", "outer-out", "--config", "phone.ini");
  const before = p.treeOf("outer-out");
  t.multum("bake", "outer/maps", "-o", "outer-out/maps", "--config", "phone.ini");
  assert.deepEqual(p.treeOf("outer-out"), before);
});

test("a hidden folder that is named is baked, and stays in the manifest", () => {
  p.png(`${makeArt("hidden")}/.made/a.png`);
  assert.deepEqual(p.bakedBy("hidden/.made", "-o", "hidden-out"), [".made/a.png"]);
  t.multum("bake", "hidden", "-o", "hidden-out");
  assert.ok(p.manifestOf("hidden-out")[".made/a.png"]);
});

test("a project whose images lie outside its root can be moved", () => {
  t.multum("bake", `${makeArt("from/art", false)}/models`, "-o", "from/out");
  fs.renameSync("from", "to");
  assert.equal(p.wholeManifest("to/out").textures[0].source, "../maps/a.png");
  assert.match(t.attempt("audit", "to/art/models", "to/out").stdout, /2 audited.*0 failed/);
  assert.deepEqual(p.bakedBy("to/art/models", "-o", "to/out"), []);
});

test("a model is drawn with its own textures or its copy's, never with a namesake's", () => {
  const draw = (name) =>
    t.attempt("render", `twins/${name}/m.obj`, "--textures", "twins/out", "-o", "twin.png");
  for (const [name, shift] of Object.entries({ a: 0, copy: 0, other: 1 })) {
    p.png(`twins/${name}/t.png`, "color", shift);
    fs.writeFileSync(`twins/${name}/m.mtl`, "newmtl m\nmap_Kd t.png\n");
    const mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";
    fs.writeFileSync(`twins/${name}/m.obj`, `mtllib m.mtl\n${mesh}`);
  }
  t.multum("bake", "twins/a/m.obj", "-o", "twins/out");
  assert.deepEqual([draw("a").status, draw("copy").status], [0, 0]);
  t.assertRefused(draw("other"), 1, /no manifest that lists one/);
});

test("models from several folders share one output folder, also when baked at once", async () => {
  const names = ["a", "b", "c", "d", "e", "f"];
  for (const name of names) {
    p.png(`fleet/${name}/${name}.png`);
    p.gltf(`fleet/${name}/ship.gltf`, p.baseColor, [`${name}.png`]);
  }
  const runs = names.map((name) =>
    spawn(t.command, ["bake", `fleet/${name}/ship.gltf`, "-o", "fleet-out"], { stdio: "ignore" }),
  );
  await Promise.all(runs.map((run) => once(run, "exit")));
  const { roots, textures } = p.wholeManifest("fleet-out");
  assert.deepEqual(
    textures.map((texture) => roots[texture.root ?? 0].path + texture.source),
    names.map((name) => `../fleet/${name}/${name}.png`),
  );
  assert.match(t.attempt("audit", "fleet", "fleet-out").stdout, /6 audited.*0 failed/);
  assert.match(t.attempt("audit", "fleet/b/ship.gltf", "fleet-out").stdout, /1 audited.*0 failed/);
});

test("a model may change to another file of the same name", () => {
  p.png("swap/skin.png");
  t.tool("convert", "swap/skin.png", "-flip", "swap/skin.jpg");
  for (const image of ["skin.png", "skin.jpg"]) {
    p.gltf("swap/m.gltf", p.baseColor, [image]);
    t.multum("bake", "swap/m.gltf", "-o", "swap-out");
    assert.deepEqual(Object.keys(p.manifestOf("swap-out")), [image]);
  }
});

test("one map of a material gets the wrap and the normal map that the others give it", () => {
  p.makeProject("maps");
  t.multum("bake", "maps", "-o", "maps-out");
  const before = p.treeOf("maps-out");
  const part = ["maps/wall/wall_rough.png", "-o", "maps-out", "--container", "ktx2", "--force"];
  assert.deepEqual(p.bakedBy(...part), ["wall/wall_rough.png"]);
  assert.deepEqual(p.treeOf("maps-out"), before);
});

test("links and '..' lead where the system says", () => {
  t.multum("bake", makeArt("deep/art"), "-o", "deep/out");
  fs.symlinkSync("deep/art/ui", "shortcut");
  fs.symlinkSync("deep/art", "alias");
  const before = p.wholeManifest("deep/out");
  for (const input of ["shortcut", "alias", "alias/ui", "shortcut/../maps"])
    assert.deepEqual(p.bakedBy(input, "-o", "alias/../out"), [], input);
  assert.deepEqual(p.wholeManifest("deep/out"), before);
  assert.ok(!fs.existsSync("out"));
  t.assertRefused(t.attempt("bake", "missing/../alias", "-o", "deep/out"), 1, /cannot open it/);

  // A model in a linked folder names the image beside its real place.
  p.png("real/skin.png", "color", 1);
  p.png("linked/skin.png", "color", 2);
  p.gltf("real/models/m.gltf", p.baseColor, ["../skin.png"]);
  fs.symlinkSync("../real/models", "linked/models");
  t.multum("bake", "linked/models/m.gltf", "-o", "linked-out");
  t.multum("bake", "real/models/m.gltf", "-o", "real-out");
  assert.deepEqual(Object.values(p.treeOf("linked-out")), Object.values(p.treeOf("real-out")));
});

test("names that are not UTF-8 stay apart in the manifest and the audit", () => {
  const named = (byte) => Buffer.from([...Buffer.from("latin/caf"), byte, ...Buffer.from(".png")]);
  for (const byte of [0xe8, 0xe9]) {
    p.png("latin/next.png", "color", byte);
    fs.renameSync("latin/next.png", named(byte));
  }
  p.png("latin/\u{1F480}\uEFE9\\udce9.png");
  t.multum("bake", "latin", "-o", "latin-out");
  const sources = Object.keys(p.manifestOf("latin-out"));
  assert.deepEqual(sources.slice(0, 2), ["caf\udce8.png", "caf\udce9.png"]);
  const audit = JSON.parse(t.attempt("audit", "latin", "latin-out", "--json").stdout);
  assert.deepEqual(
    audit.textures.map((texture) => [texture.source, texture.error]).sort(),
    sources.map((source) => [`latin/${source}`, undefined]),
  );
  fs.rmSync("latin-out/.multum-journal");
  t.multum("bake", "latin", "-o", "latin-out", "--levels", "1");
  assert.deepEqual(Object.keys(p.manifestOf("latin-out")), sources);
});
