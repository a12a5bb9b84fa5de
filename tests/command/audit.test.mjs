// The audit through the command: files, folders, mends and refusals. test_audit.c plants each fault.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { audit, bakeTo, faultsOf, makeFolders, ODD_NAME, paint, painters } from "./audits.mjs";
import * as t from "./support.mjs";

const only = (...args) => audit(...args).textures[0];
const runMend = ({ findings }) =>
  execFileSync("sh", ["-c", findings[0].mend], { env: { PATH: `${t.build}:${process.env.PATH}` } });

paint("wall.png", "waves");
paint("wall_normal.png", "bumps");
paint("wall_rough.png", "grey");
paint("fence.png", "fence");
paint("odd.png", "waves", 101, 70);

test("our own bakes have no findings, however they are stored", () => {
  for (const [source, output, ...options] of [
    ["wall.png", "a.ktx2", "--zstd", "3", "--flip"],
    ["wall.png", "a.dds", "--format", "bc7"],
    ["wall.png", "a.ktx", "--target", "mobile"],
    ["wall.png", "a.ktx2", "--max-size", "32"],
    ["odd.png", "a.dds", "--target", "desktop", "--resize"],
    ["odd.png", "a.ktx2", "--max-size", "60", "--resize"],
    ["wall_normal.png", "a.ktx2", "--format", "astc-4x4"],
    ["wall_normal.png", "a.dds", "--target", "desktop"],
    ["fence.png", "a.ktx2", "--target", "desktop"],
  ])
    assert.deepEqual(only(source, bakeTo(source, output, ...options)).findings, [], `${options}`);
});

test("the border of two blocks is not taken for a seam", () => {
  assert.deepEqual(faultsOf(only("wall.png", bakeTo("wall.png", "a.dds", "--format", "bc1"))), [
    "compression",
  ]);
});

test("the text has a table, the finding and its mend; -q leaves the last two", () => {
  bakeTo("fence.png", "f.ktx2", "--role", "color");
  const { stdout, status } = t.attempt("audit", "fence.png", "f.ktx2");
  assert.equal(status, 3);
  assert.match(stdout, /level +size +drawn .*coverage/);
  assert.match(stdout, / 16x16 .*-2\d\.\d\*/);
  assert.match(
    stdout,
    /coverage, level \d: It vanishes.*\n {2}mend: multum bake fence.png -o f.ktx2/,
  );
  assert.equal(t.attempt("audit", "fence.png", "f.ktx2", "-q").stdout.split("\n").length, 4);
  assert.equal(t.multum("audit", "wall.png", bakeTo("wall.png", "a.ktx2"), "-q").stdout, "");
});

test("a mend clears the findings, and keeps how the texture is stored", () => {
  for (const [source, baking, meant, faults, format] of [
    ["fence.png", "--role color --format bc1 --flip", "--cutoff 0.4", ["coverage", "halo"], "bc7"],
    [
      "wall_rough.png",
      "--format bc4 --max-size 64",
      "--normal wall_normal.png",
      ["roughness"],
      "bc4",
    ],
    ["wall.png", "--role data --zstd 5", "--wrap repeat", ["srgb_tag"], "rgba8"],
    ["wall.png", "--format rgba32f --levels 1", "--grid 2x2", ["memory", "short_chain"], "rgba8"],
    ["wall_normal.png", "--format astc-12x12", "--role normal", ["compression"], "astc-4x4"],
  ]) {
    const args = [source, bakeTo(source, "m.ktx2", ...baking.split(" ")), ...meant.split(" ")];
    const stored = () => {
      const { pixelWidth, keyValue, supercompressionScheme } = t.readKtx2("m.ktx2");
      return [pixelWidth, keyValue.KTXorientation, supercompressionScheme];
    };
    const [before, texture] = [stored(), only(...args)];
    for (const fault of faults) assert.ok(faultsOf(texture).includes(fault), `${baking}: ${fault}`);
    runMend(texture);
    assert.deepEqual(stored(), before);
    const mended = only(...args);
    assert.equal(mended.format, format);
    if (format.startsWith("astc"))
      assert.ok(mended.levels[0].figures.compression < texture.levels[0].figures.compression / 1.5);
    else assert.deepEqual(mended.findings, [], baking);
  }
});

test("the mend of a short chain is the whole bake with the same options", () => {
  for (const [source, meant, storing] of [
    ["wall.png", "--role data --channels max,mean,min,mean --wrap repeat,mirror", "--flip"],
    ["wall.png", "--grid 2x2 --margin 2 --spacing 4 --wrap clamp", "--format bc7"],
    ["wall.png", "--swizzle bgr1 --transfer linear --wrap clamp", "--format rgba8"],
    ["fence.png", "--role color --alpha straight --wrap repeat", "--premultiply"],
    ["odd.png", "--wrap clamp", "--format bc7 --resize"],
    ["wall_normal.png", "--wrap clamp", "--format astc-4x4 --flip-green --keep-z"],
  ]) {
    const options = `${meant} ${storing}`.split(" ");
    const short = bakeTo(source, "m.ktx2", "--levels", "1", ...options);
    runMend(only(source, short, ...meant.split(" ")));
    const whole = bakeTo(source, "whole.ktx2", ...options);
    assert.ok(fs.readFileSync(short).equals(fs.readFileSync(whole)), `${options}`);
  }
});

test("the mend of another picture keeps the row order that its file records", () => {
  const texture = only("wall.png", bakeTo("wall_rough.png", "m.ktx2", "--role", "color", "--flip"));
  assert.deepEqual(faultsOf(texture), ["mismatch"]);
  runMend(texture);
  assert.equal(t.readKtx2("m.ktx2").keyValue.KTXorientation, "ru");
});

test("--ignore-orientation reads the source as such a bake did", () => {
  const upsideDown = Buffer.from("4d4d002a00000008000101120003000000010003000000000000", "hex");
  t.writePng("turned.png", 64, 64, {
    texel: painters.waves,
    first: [t.pngChunk("eXIf", upsideDown)],
  });
  bakeTo("turned.png", "a.ktx2", "--ignore-orientation");
  assert.deepEqual(faultsOf(only("turned.png", "a.ktx2")), ["mismatch"]);
  assert.deepEqual(only("turned.png", "a.ktx2", "--ignore-orientation").findings, []);
});

test("an .astc file has a short chain but no tag to get wrong", () => {
  const texture = only("wall.png", bakeTo("wall.png", "one.astc", "--format", "astc-4x4"));
  assert.deepEqual(faultsOf(texture), ["short_chain"]);
  runMend(texture);
  assert.deepEqual(only("wall.png", "one.ktx2").findings, []);
});

test("in a folder the worst come first, a bad file stops nothing, and names stay text", () => {
  makeFolders();
  bakeTo(paint("art/a/wall_rough.png", "grey"), "out/a/wall_rough.ktx");
  paint("art/a/wall_normal.png", "bumps");
  const report = audit("art", "out/");
  const found = Object.fromEntries(report.textures.map((x) => [x.baked, faultsOf(x)]));
  assert.deepEqual(found, {
    [`out/${ODD_NAME} fence.ktx2`]: ["coverage"],
    "out/a/wall_rough.ktx": ["roughness"],
    "out/a/wall.dds": [],
  });
  assert.deepEqual(report.textures.map(faultsOf), [["coverage"], ["roughness"], []]);
  assert.deepEqual(
    report.errors.map(({ baked }) => baked),
    ["out/broken.ktx2"],
  );
  assert.deepEqual(
    report.skipped.map(({ source }) => source),
    ["art/a/wall_normal.png", "art/unbaked.png"],
  );
  assert.match(
    t.attempt("audit", "art", "out").stdout,
    /3 audited \(.*\), 2 with findings, 1 failed, 2 skipped\n$/,
  );
  report.textures.slice(0, 2).forEach(runMend);
  fs.rmSync("out/broken.ktx2");
  assert.equal(audit("art", "out").findings, 0);
  assert.ok(!fs.existsSync("x"));
});

test("a project's manifest gives the pairs and their options", () => {
  paint("game/wire.png", "fence");
  paint("game/wall_rough.png", "grey");
  paint("game/wall_normal.png", "bumps");
  t.multum("bake", "game", "-o", "built", "--wrap", "mirror");
  const report = audit("game", "built");
  assert.deepEqual([report.textures.length, report.findings], [3, 0]);
  assert.ok(report.textures.every(({ wrap }) => wrap.join() === "mirror,mirror"));
  assert.deepEqual(only("game", "built", "--wrap", "repeat").wrap, ["repeat", "repeat"]);
  bakeTo("game/wall_rough.png", "built/wall_rough.ktx2");
  assert.deepEqual(faultsOf(only("game", "built")), ["roughness"]);
  fs.writeFileSync("built/multum-manifest.json", '{"version":1,"textures":[{"source":7}]}');
  t.assertRefused(t.attempt("audit", "game", "built"), 1, /manifest.json: is not a manifest/);
});

test("an array is audited a layer at a time, and its mend does not overwrite it", () => {
  t.multum(
    "bake",
    "wall_rough.png",
    "wall.png",
    "--array",
    "--role",
    "color",
    "--levels",
    "1",
    "-o",
    "two.ktx2",
  );
  t.assertRefused(t.attempt("audit", "wall.png", "two.ktx2"), 1, /two.ktx2: is an array.*--layer/);
  t.assertRefused(t.attempt("audit", "wall.png", "two.ktx2", "--layer", "2"), 2, /from 0 to 1/);
  assert.deepEqual(faultsOf(only("wall.png", "two.ktx2", "--layer", "0")), ["mismatch"]);
  const texture = only("wall.png", "two.ktx2", "--layer", "1");
  assert.deepEqual(faultsOf(texture), ["short_chain"]);
  runMend(texture);
  assert.equal(t.readKtx2("two_mended.ktx2").layerCount, 2);
  assert.deepEqual(only("wall.png", "two_mended.ktx2", "--layer", "1").findings, []);
});

test("wrong input is refused, and leaves an earlier page whole", () => {
  bakeTo("wall.png", "a.ktx2");
  fs.writeFileSync("old.html", "old");
  fs.symlinkSync("wall.png", "link.html");
  fs.mkdirSync("empty");
  for (const [args, status, pattern] of [
    ["wall.png", 2, /needs a source and/],
    ["none.png a.ktx2", 1, /none.png: there is no such file/],
    ["a.ktx2 wall.png -o old.html", 1, /wall.png: is an image.*source first/],
    ["wall.png empty", 2, /two files or two folders/],
    ["empty empty", 1, /no texture with the name of a source/],
    ["wall.png a.ktx2 -o link.html", 1, /input/],
    ["wall.png a.ktx2 -o report.txt", 2, /end the name in .html/],
    ["wall.png a.ktx2 --role color --cutoff 0.5", 2, /--cutoff needs/],
    ["wall.png a.ktx2 --grid 7x7 -o old.html", 1, /do not divide/],
    ["wall.png a.ktx2 --max-memory 200K -o old.html", 1, /--max-memory/],
  ])
    t.assertRefused(t.attempt("audit", ...args.split(" ")), status, pattern);
  assert.equal(fs.readFileSync("old.html", "utf8"), "old");
});
