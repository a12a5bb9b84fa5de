// A project replaces only what it wrote.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as p from "./projects.mjs";
import * as t from "./support.mjs";

function assertConflict(file, cause, ...args) {
  const before = fs.readFileSync(file);
  // Twice, since the second run knows the bytes without baking them.
  for (const more of [[], ["--force"]]) {
    const { status, stderr } = t.attempt("bake", ...args, ...more);
    assert.equal(status, 1, stderr);
    assert.match(stderr, new RegExp(`${path.basename(file)}: conflict: ${cause}.*--overwrite`));
    assert.deepEqual(fs.readFileSync(file), before);
  }
}

for (const [where, root, out] of [
  ["beside", "beside", "beside-out"],
  ["inside", "inside", "inside/out"],
  ["equal to", "equal", "equal"],
  ["around", "around/art", "around"],
])
  test(`with the output ${where} the input, another's file is a conflict`, () => {
    p.png(`${root}/sky.png`);
    p.png(`${root}/wall.png`);
    fs.mkdirSync(out, { recursive: true });
    t.multum("bake", ...Array(6).fill(`${root}/sky.png`), "--cube", "-o", `${out}/sky.ktx2`);
    assertConflict(`${out}/sky.ktx2`, "this project did not write it", root, "-o", out);
    assert.deepEqual(Object.keys(p.manifestOf(out)), ["wall.png"]);
    assert.deepEqual(p.bakedBy(root, "-o", out, "--overwrite"), ["sky.png"]);
    assert.equal(t.readKtx2(`${out}/sky.ktx2`).faceCount, 1);
    p.png(`${root}/sky.png`, "color", 3);
    assert.deepEqual(p.bakedBy(root, "-o", out), ["sky.png"]);
  });

test("a file with the very bytes is adopted, and a link to another's file is not", () => {
  p.png("same/a.png");
  fs.mkdirSync("same-out");
  t.multum("bake", "same/a.png", "-o", "same-out/a.ktx2");
  t.multum("bake", "same", "-o", "same-out");
  p.png("same/a.png", "color", 1);
  assert.deepEqual(p.bakedBy("same", "-o", "same-out"), ["a.png"]);
  p.png("same/b.png");
  fs.writeFileSync("notes.txt", "precious");
  fs.symlinkSync("../notes.txt", "same-out/b.ktx2");
  assertConflict("same-out/b.ktx2", "this project did not", "same", "-o", "same-out");
  fs.rmSync("notes.txt");
  t.multum("bake", "same", "-o", "same-out");
  assert.ok(fs.lstatSync("same-out/b.ktx2").isSymbolicLink());
  assert.equal(t.readKtx2("notes.txt").pixelWidth, 32);
});

test("an output that was worked on is kept, and one that was only cut short is baked again", () => {
  p.png("edit/a.png");
  t.multum("bake", "edit", "-o", "edit-out");
  const baked = fs.readFileSync("edit-out/a.ktx2");
  for (const length of [0, 200]) {
    fs.truncateSync("edit-out/a.ktx2", length);
    t.multum("bake", "edit", "-o", "edit-out");
    assert.deepEqual(fs.readFileSync("edit-out/a.ktx2"), baked);
  }
  t.multum("bake", "edit/a.png", "-o", "edit-out/a.ktx2", "--filter", "box");
  assertConflict("edit-out/a.ktx2", "it was changed after", "edit", "-o", "edit-out");
  fs.rmSync("edit-out/.multum-journal");
  p.png("edit/a.png", "color", 1);
  assertConflict("edit-out/a.ktx2", "it was changed after", "edit", "-o", "edit-out");
});

test("the manifest or the journal alone shows an output to be the project's", () => {
  let shift = 0;
  p.png("proof/a.png");
  t.multum("bake", "proof", "-o", "proof-out");
  for (const lost of [".multum-journal", "multum-manifest.json"]) {
    fs.rmSync(`proof-out/${lost}`);
    p.png("proof/a.png", "color", ++shift);
    assert.deepEqual(p.bakedBy("proof", "-o", "proof-out"), ["a.png"]);
  }
  fs.writeFileSync("proof-out/multum-manifest.json", "<<<<<<< a merge gone wrong");
  p.png("proof/a.png", "color", ++shift);
  const { stdout, stderr } = t.multum("bake", "proof", "-o", "proof-out");
  assert.match(stdout + stderr, /1 baked[^]*multum-manifest.json: skipped: it is damaged/);
  fs.rmSync("proof-out/.multum-journal");
  fs.writeFileSync("proof-out/multum-manifest.json", "someone's own");
  assertConflict("proof-out/multum-manifest.json", "it cannot be read", "proof", "-o", "proof-out");
  fs.writeFileSync("proof-out/multum-manifest.json", '{"version": 2}');
  t.assertRefused(t.attempt("bake", "proof", "-o", "proof-out"), 1, /not a manifest of version 1/);
});

test("an output stays the project's while its source is broken, gone or renamed", () => {
  p.png("gone/a.png");
  p.png("gone/b.png");
  t.multum("bake", "gone", "-o", "gone-out");
  fs.writeFileSync("gone/a.png", "damaged");
  fs.rmSync("gone/b.png");
  assert.equal(t.attempt("bake", "gone", "-o", "gone-out").status, 1);
  const { leftovers } = p.wholeManifest("gone-out");
  assert.deepEqual(
    leftovers.map((item) => item.output),
    ["a.ktx2", "b.ktx2"],
  );
  fs.rmSync("gone-out/.multum-journal");
  p.png("gone/a.png", "color", 1);
  p.png("b.png", "color", 2);
  t.tool("convert", "b.png", "gone/b.tga");
  assert.deepEqual(p.bakedBy("gone", "-o", "gone-out"), ["a.png", "b.tga"]);
  assert.deepEqual(p.wholeManifest("gone-out").leftovers, []);
});

test("two sources never take turns at one output, but a project may be moved", () => {
  p.png("turns/one/icon.png");
  p.png("turns/two/icon.png", "color", 1);
  p.png("turns/two/more.png");
  t.multum("bake", "turns/one", "-o", "turns/out");
  const again = ["turns/two", "-o", "turns/out"];
  assertConflict("turns/out/icon.ktx2", "it was baked from \\S*one/icon.png", ...again);
  assert.deepEqual(p.bakedBy("turns/one", "-o", "turns/out"), []);
  assert.deepEqual(Object.keys(p.manifestOf("turns/out")), ["icon.png", "more.png"]);
  fs.renameSync("turns", "moved");
  fs.renameSync("moved/one", "moved/first");
  p.png("moved/first/icon.png", "color", 2);
  assert.deepEqual(p.bakedBy("moved/first", "-o", "moved/out"), ["icon.png"]);
});

test("no source under the output folder is passed over in silence", () => {
  p.png("under/a.png");
  p.png("under/ui/b.png");
  t.multum("bake", "under/a.png", "-o", "under/ui/old.dds");
  for (const baked of [["a.png", "ui/b.png"], []]) {
    const { stdout, stderr } = t.multum("bake", "under", "-o", "under/ui");
    assert.match(stdout, new RegExp(`${baked.length} baked, ${2 - baked.length} up to date`));
    assert.match(stderr, /^ui\/old.dds: skipped: it lies in an output folder[^\n]*\n$/);
  }
  assert.deepEqual(p.bakedBy("under", "under/ui/old.dds", "-o", "under/ui"), ["ui/old.dds"]);
});

test("a farm's jobs heed conflicts too, and may run again", () => {
  p.png("farm/a.png");
  p.png("farm/b.png");
  fs.mkdirSync("farm-out");
  fs.writeFileSync("farm-out/b.ktx2", "precious");
  const run = (...more) => {
    const jobs = t.multum("bake", "farm", "-o", "farm-out", "--print-jobs", ...more).stdout;
    return jobs
      .trim()
      .split("\n")
      .map((line) => spawnSync("sh", ["-c", line]).status);
  };
  assert.deepEqual(run(), [0, 1]);
  p.png("farm/a.png", "color", 1);
  assert.deepEqual(run(), [0, 1]);
  assert.equal(fs.readFileSync("farm-out/b.ktx2", "utf8"), "precious");
  assert.deepEqual(run("--overwrite"), [0, 0]);
  p.png("farm/a.png", "color", 2);
  t.multum("bake", "farm", "-o", "farm-out");
  fs.rmSync("farm-out/.multum-journal");
  p.png("farm/a.png", "color", 3);
  assert.deepEqual(run(), [0, 0]);
});

for (const lost of [undefined, ".multum-journal", "multum-manifest.json"])
  test(`a folder that 0.2.0 wrote is updated${lost ? ` without its ${lost}` : ""}`, () => {
    const at = p.storedProject(`stored${lost}`);
    if (lost) fs.rmSync(`${at}/out/${lost}`);
    fs.writeFileSync(`${at}/art/multum.ini`, "");
    p.png(`${at}/art/ui/icon.png`);
    assert.deepEqual(p.bakedBy(`${at}/art/ui`, "-o", `${at}/out`), ["ui/icon.png", "ui/panel.png"]);
    p.png(`${at}/art/icon.png`, "color", 1);
    assert.deepEqual(p.bakedBy(`${at}/art`, "-o", `${at}/out`), ["icon.png"]);
    t.multum("bake", `${at}/art`, "-o", `${at}/fresh`);
    assert.deepEqual(p.treeOf(`${at}/out`), p.treeOf(`${at}/fresh`));
    // It keeps its layout, though a multum.ini now lies above its root.
    t.multum("bake", `${at}/art/ui`, "-o", `${at}/ui-out`);
    assert.deepEqual(p.treeOf(`${at}/ui-out`), p.treeOf(`${at}/fresh/ui`));
  });

test("in such a folder, what another encoder made is stale, and what a person made is kept", () => {
  const at = p.storedProject("worked");
  t.multum("bake", `${at}/art/icon.png`, "-o", `${at}/out/icon.ktx2`, "--levels", "1");
  const { stdout } = t.attempt("bake", `${at}/art`, "-o", `${at}/out`);
  assert.match(stdout, /2 baked, 0 up to date, 1 failed/);
  assertConflict(`${at}/out/icon.ktx2`, "it was changed", `${at}/art`, "-o", `${at}/out`);

  const part = p.storedProject("worked-part");
  const file = `${part}/out/ui/icon.ktx2`;
  fs.copyFileSync(`${part}/out/icon.ktx2`, file);
  fs.appendFileSync(file, "mine");
  assertConflict(file, "it was changed", `${part}/art/ui`, "-o", `${part}/out/ui`);
  const bare = p.storedProject("worked-bare");
  fs.rmSync(`${bare}/out/.multum-journal`);
  t.multum("bake", `${bare}/art/icon.png`, "-o", `${bare}/out/icon.ktx2`, "--levels", "1");
  assertConflict(`${bare}/out/icon.ktx2`, "it was changed", `${bare}/art`, "-o", `${bare}/out`);
});

test("whatever is done in whatever order, no other file is lost and the result is a fresh bake's", () => {
  for (let seed = 1; seed <= 6; seed++) {
    let state = seed * 7919;
    const pick = (items) => items[(state = (state * 48271) % 2147483647) % items.length];
    const root = `random${seed}/art`;
    const out = pick([root, `${root}/out`, `random${seed}/out`]);
    const names = ["a", "ui/a", "ui/b", "ui/deep/a", "props/c"];
    const foreign = new Map();
    for (const name of names) p.png(`${root}/${name}.png`, "color", 0, 8);
    fs.writeFileSync(`${root}/multum.ini`, "[ui/]\nlevels = 2\n");
    const steps = [
      () => t.attempt("bake", root, "-o", out, ...pick([[], ["--force"], ["--zstd", "1"]])),
      () => t.attempt("bake", `${root}/${pick(["ui", "ui/deep", "props"])}`, "-o", out),
      () => t.attempt("bake", `${root}/ui`, "-o", `${out}/ui`),
      (step) => p.png(`${root}/${pick(names)}.png`, "color", step, 8),
      () => fs.rmSync(`${out}/.multum-journal`, { force: true }),
      (step) => {
        const file = `${out}/${pick(names)}.ktx2`;
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, `step ${step}`);
        foreign.set(file, `step ${step}`);
      },
    ];
    for (let step = 1; step <= 30; step++) {
      pick(steps)(step);
      for (const [file, text] of foreign) assert.equal(fs.readFileSync(file, "utf8"), text);
    }
    for (const file of foreign.keys()) fs.rmSync(file);
    t.multum("bake", root, "-o", out);
    t.multum("bake", root, "-o", `random${seed}/fresh`);
    assert.deepEqual(p.manifestOf(out), p.manifestOf(`random${seed}/fresh`));
    for (const name of names)
      assert.deepEqual(
        fs.readFileSync(`${out}/${name}.ktx2`),
        fs.readFileSync(`random${seed}/fresh/${name}.ktx2`),
      );
  }
});
