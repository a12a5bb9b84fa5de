// What reaches each texture of a project: options for all, multum.ini, pairs and sheets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import * as p from "./projects.mjs";
import * as t from "./support.mjs";

test("an option for the whole project changes no role, and only the textures that it suits", () => {
  p.makeProject("wide");
  p.png("wide/wall/wall_height.png", "grey");
  p.png("wide/unnamed.png", "normal");
  p.png("wide/plain.png", "grey");
  t.writePng("wide/smoke.png", 32, 32, { texel: (x, y) => [200, 100, 50, 4 * x + 3 * y] });
  t.multum("bake", "wide", "-o", "wide-plain");
  const plain = p.manifestOf("wide-plain");
  const withRole = (...roles) => Object.keys(plain).filter((s) => roles.includes(plain[s].role));
  assert.equal(new Set(Object.values(plain).map((m) => m.role)).size, 5);
  for (const [options, suited] of [
    ["--premultiply", withRole("color")],
    ["--cutoff 0.2", withRole("cutout")],
    ["--alpha data", withRole("color")],
    ["--transfer linear", withRole("color", "cutout")],
    ["--transfer srgb", withRole("color", "cutout")],
    ["--flip-green", withRole("normal")],
    ["--store-length", withRole("normal")],
    ["--channels max,max,max", withRole("data", "roughness")],
    ["--swizzle bgr1", withRole("color", "data")],
    ["--format bc5", withRole("normal", "data", "roughness")],
    ["--format bc4", withRole("data", "roughness")],
    ["--format astc", Object.keys(plain)],
    ["--normal wide/unnamed.png", []],
  ]) {
    const words = options.split(" ");
    const out = `wide-${words.join("").replace(/[./]/g, "")}`;
    t.multum("bake", "wide", "-o", out, ...words);
    for (const [source, entry] of Object.entries(p.manifestOf(out))) {
      const where = `${source} with ${options}`;
      assert.equal(entry.role, plain[source].role, where);
      assert.equal(words[0].slice(2) in entry.settings, suited.includes(source), where);
      if (!suited.includes(source)) assert.equal(entry.hash, plain[source].hash, where);
    }
    const jobs = t.multum("bake", "wide", "-o", `${out}-farm`, "--print-jobs", ...words).stdout;
    execFileSync("sh", ["-e"], { input: jobs });
    assert.deepEqual(p.treeOf(`${out}-farm`), p.treeOf(out), options);
    assert.doesNotMatch(t.attempt("audit", "wide", out).stderr, /multum:/, options);
  }
  const changed = p.manifestOf("wide---flip-green")["unnamed.png"];
  assert.notEqual(changed.hash, plain["unnamed.png"].hash);
  // A section is aimed at its files, so there an option says what they are.
  fs.writeFileSync("wide/multum.ini", "[smoke.png]\ncutoff = 0.2\n");
  t.multum("bake", "wide", "-o", "wide-aimed");
  assert.equal(p.manifestOf("wide-aimed")["smoke.png"].role, "cutout");
});

test("what a model says of a texture outlasts an option that does not suit it", () => {
  p.png("said/packed.png", "grey");
  const material = { pbrMetallicRoughness: { metallicRoughnessTexture: { index: 0 } } };
  p.gltf("said/m.gltf", material, ["packed.png"]);
  t.multum("bake", "said", "-o", "said-plain");
  t.multum("bake", "said", "-o", "said-wide", "--swizzle", "bgra", "--premultiply");
  assert.deepEqual(p.manifestOf("said-wide"), p.manifestOf("said-plain"));
});

test("maps are paired by their numbers in order, and by the nearest spelling", () => {
  const materials = ["land_1_11", "land_11_1", "land_111", "land-111", "land_1_1_1"];
  for (const name of materials) {
    p.png(`numbers/${name}_normal.png`, "normal");
    p.png(`numbers/${name}_rough.png`, "grey");
  }
  const tails = ["1_2", "-1_2", "LOD0", "LOD1"];
  for (const tail of tails) {
    p.png(`numbers/t_normal_${tail}.png`, "normal");
    p.png(`numbers/t_rough_${tail}.png`, "grey");
  }
  p.png("numbers/sea_2_22_rough.png", "grey");
  p.png("numbers/sea_22_2_normal.png", "normal");
  t.multum("bake", "numbers", "-o", "numbers-out");
  const made = p.manifestOf("numbers-out");
  for (const name of materials)
    assert.equal(made[`${name}_rough.png`].normal, `${name}_normal.png`);
  for (const tail of tails)
    assert.equal(made[`t_rough_${tail}.png`].normal, `t_normal_${tail}.png`);
  assert.equal(made["sea_2_22_rough.png"].normal, undefined);
});

test("a sprite sheet applies only to the image that it names", () => {
  const frames = [{ frame: { x: 0, y: 0, w: 16, h: 16 } }];
  const sheets = {
    own: [{ frames, meta: { image: "C:\\game\\OWN.pvr.ccz" } }, true],
    other: [{ frames, meta: { image: "own.png" } }, false],
    page: [{ textures: [{ frames, image: "own.png" }] }, false],
    twin: [{ frames, meta: { image: "sub/twin.png" } }, false],
  };
  for (const [name, [sheet]] of Object.entries(sheets)) {
    p.png(`named/${name}.png`);
    fs.writeFileSync(`named/${name}.json`, JSON.stringify(sheet));
  }
  p.png("named/sub/twin.png");
  const withAtlas = (...options) => {
    const { stderr } = t.multum("bake", "named", "-o", "named-out", ...options);
    const made = Object.values(p.manifestOf("named-out")).filter((m) => m.atlas);
    return [made.map((m) => `${m.source} ${m.atlas}`), stderr];
  };
  assert.deepEqual(withAtlas(), [["own.png own.json"], ""]);
  assert.deepEqual(withAtlas("--atlas", "named/twin.json")[0], [
    "own.png own.json",
    "sub/twin.png twin.json",
  ]);
  p.png("named/sub/own.png");
  assert.deepEqual(withAtlas("--atlas", "named/other.json")[0], ["own.png other.json"]);
  fs.writeFileSync("lost.json", JSON.stringify({ frames, meta: { image: "lost.png" } }));
  assert.match(withAtlas("--atlas", "lost.json")[1], /lost.json: skipped: no image is the one/);
});

test("multum.ini works as people type it", () => {
  const folder = "Set #1; [old]";
  p.png(`typed/${folder}/rough.png`, "grey");
  p.png("typed/Maps #2/n.png", "normal");
  const settingsFrom = (text, name = "multum.ini") => {
    fs.writeFileSync(`typed/${name}`, text);
    assert.equal(t.multum("bake", "typed", "-o", "typed-out").stderr, "", text);
    fs.rmSync(`typed/${name}`);
    return p.manifestOf("typed-out")[`${folder}/rough.png`];
  };
  for (const text of [
    `[${folder}/]\nlevels = 2`,
    `[ "${folder}" ]  # [a comment]\nlevels: '2' ; two`,
    `[.\\${folder}\\]\r\nlevels=2`,
    "[Set*/] levels = 2",
    "[*/[qr]ough.png] ; levels = 3\n\tlevels = 2 # levels = 4",
    "[/]\rlevels = 2",
  ])
    assert.equal(settingsFrom(text).settings.levels, "2", text);
  assert.equal(settingsFrom("levels = 2", "Multum.INI").settings.levels, "2");
  for (const path of ["Maps #2/n.png", "maps #2\\N.png # ours", '"Maps #2\\n.png" ; ours'])
    assert.equal(settingsFrom(`[rough.png]\nnormal = ${path}`).normal, "Maps #2/n.png", path);
  for (const list of ['"4x4", "5x5"', '["4x4", "5x5"]', "'4x4, 5x5'", "[4x4,5x5] # fine"]) {
    const text = `[rough.png]\nformat = astc\nquality-floor = 1\nastc-blocks = ${list}`;
    assert.equal(settingsFrom(text).format, "astc-5x5", list);
  }

  for (const [text, cause] of [
    ["[*]\n[a] [b]", /line 2: write it as KEY = VALUE/],
    ["[*.png] flip", /line 1: write it as KEY = VALUE/],
    ["[*.png]]", /line 1: write it as KEY = VALUE/],
    ["\n[]", /line 2: the section is empty/],
    ['format = "bc7', /line 1: put quotes around/],
    ['format = "bc7" bc1', /line 1: there is no format/],
    ['normal = "a.png" "b.png"', /line 1: put quotes around/],
    ["normal = C:\\art\\n.png", /line 1: this system has no drive letters/],
    ["levels = # two", /line 1: 'levels' has no value/],
    ["levels = 2 flip = yes", /line 1: levels takes/],
    [`[${"a".repeat(1000)}]`, /line 1: it is over 1000 bytes/],
  ]) {
    fs.writeFileSync("typed/multum.ini", text);
    t.assertRefused(t.attempt("bake", "typed", "-o", "never"), 2, cause);
  }
});

test("settings in a file that is not read are never passed over in silence", () => {
  p.png("unread/ui/a.png");
  for (const name of ["ui/multum.ini", "multum.ini.txt"]) fs.writeFileSync(`unread/${name}`, "");
  const { stderr } = t.multum("bake", "unread", "-o", "unread-out");
  assert.equal(stderr.match(/multum.ini\S*: skipped: its settings are not used/g).length, 2);
  for (const name of ["Multum.ini", "MULTUM.INI"]) fs.writeFileSync(`unread/${name}`, "");
  t.assertRefused(t.attempt("bake", "unread", "-o", "unread-out"), 2, /several letter cases/);
});

test("a section may name a model: for its embedded images, or to skip it", () => {
  p.png("by-model/a.png");
  const embedded = `data:image/png;base64,${fs.readFileSync("by-model/a.png", "base64")}`;
  p.gltf("by-model/ship.gltf", p.baseColor, [embedded]);
  p.gltf("by-model/old/m.gltf", { occlusionTexture: { index: 0 } }, ["../a.png"]);
  fs.writeFileSync("by-model/multum.ini", "[old/]\nskip = yes\n[ship.gltf]\nlevels = 1\n");
  fs.symlinkSync("/nowhere/share", "by-model/share");
  const { stderr } = t.multum("bake", "by-model", "-o", "by-model-out");
  assert.match(stderr, /^old.m.gltf: skipped: multum.ini.*\nshare: skipped: this link leads/);
  const made = p.manifestOf("by-model-out");
  assert.deepEqual([made["a.png"].role, made["ship.gltf#0"].settings.levels], ["color", "1"]);
});

test("each option reaches the manifest, the job line and the journal's key", () => {
  p.png("spelt/a_rough.png", "grey");
  p.png("spelt/bumps.png", "normal");
  const settings = {
    role: "data",
    target: "mobile",
    "astc-blocks": "5x4,10x10",
    "quality-floor": "30.000002",
    wrap: "mirror,repeat",
    levels: "3",
    flip: true,
    swizzle: "rrr1",
    effort: "default",
    zstd: "0",
    "normal-scale": "-0.25",
    "roughness-factor": "0",
    channels: "gloss,auto,max",
    grid: "2x1",
  };
  const bakeWith = (keys) => {
    const lines = Object.entries(keys).map(([key, value]) => `${key} = ${value}\n`);
    fs.writeFileSync("spelt/multum.ini", `[a_*]\nnormal = bumps.png\n${lines.join("")}`);
    return t.multum("bake", "spelt", "-o", "spelt-out").stdout;
  };
  bakeWith(settings);
  assert.deepEqual(p.manifestOf("spelt-out")["a_rough.png"].settings, settings);
  const jobs = t.multum("bake", "spelt", "-o", "spelt-farm", "--print-jobs").stdout;
  execFileSync("sh", ["-e"], { input: jobs });
  assert.deepEqual(p.treeOf("spelt-farm"), p.treeOf("spelt-out"));
  // The key follows a value, not the way that it is typed.
  assert.match(bakeWith({ ...settings, role: "DATA", "normal-scale": "-.250" }), /^0 baked/m);
  assert.match(bakeWith({ ...settings, "normal-scale": "-0.2500001" }), /^1 baked/m);
});

test("a later layer takes an option back, and one that needs another gives way", () => {
  for (const name of ["all", "back", "again", "tiles"]) p.png(`layers/${name}.png`);
  const ini = [
    "flip = yes\nlevels = 2\nspacing = 2\ncontainer = dds",
    "[back.png]\nflip = no\nlevels = none\ncontainer = ktx2",
    "[again.png]\nlevels = none",
    "[ag*]\nlevels = 4",
    "[tiles.png]\ngrid = 2x2",
  ];
  fs.writeFileSync("layers/multum.ini", ini.join("\n"));
  t.multum("bake", "layers", "-o", "layers-out");
  const made = Object.values(p.manifestOf("layers-out"));
  assert.deepEqual(Object.fromEntries(made.map((entry) => [entry.output, entry.settings])), {
    "all.dds": { flip: true, levels: "2" },
    "back.ktx2": {},
    "again.dds": { flip: true, levels: "4" },
    "tiles.dds": { flip: true, levels: "2", grid: "2x2", spacing: "2" },
  });
});

test("an image's outputs are numbered by their settings, to six digits", () => {
  p.png("numbered/leaf.png", "leaf");
  const materials = [0.75, 0.25, 0.25000003].map((alphaCutoff) => ({
    ...p.baseColor,
    alphaMode: "MASK",
    alphaCutoff,
  }));
  p.gltf("numbered/m.gltf", {}, ["leaf.png"], { materials });
  t.multum("bake", "numbered", "-o", "numbered-out");
  const made = p.wholeManifest("numbered-out").textures;
  assert.deepEqual(Object.fromEntries(made.map((entry) => [entry.output, entry.cutoff])), {
    "leaf.cutout.ktx2": 0.25,
    "leaf.cutout.2.ktx2": 0.75,
  });
});

test("what was only implied goes when the user says otherwise", () => {
  p.png("implied/leaf.png", "leaf");
  p.gltf("implied/m.gltf", { ...p.baseColor, alphaMode: "MASK" }, ["leaf.png"]);
  p.png("implied/wall_rough.png", "grey");
  p.png("implied/wall_normal.png", "normal");
  p.png("implied/tile.png");
  p.gltf("implied/old.gltf", { occlusionTexture: { index: 0 } }, ["tile.png"]);
  const ini = [
    "skip = no\n[old.gltf]\nskip = yes",
    "[leaf.png]\nrole = color",
    "[wall_rough.png]\nnormal = wall_normal.png",
  ];
  fs.writeFileSync("implied/multum.ini", ini.join("\n"));
  t.multum("bake", "implied", "-o", "implied-out");
  const made = p.manifestOf("implied-out");
  assert.equal(made["leaf.png"].settings.cutoff, undefined);
  assert.equal(made["wall_rough.png"].settings["check-normal"], undefined);
  assert.equal(made["tile.png"].role, "color");
});
