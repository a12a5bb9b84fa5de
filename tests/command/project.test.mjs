// Folders and models as projects: what is baked, how, and when again.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import test from "node:test";
import { bakedBy, makeProject, manifestOf, png, treeOf } from "./projects.mjs";
import * as t from "./support.mjs";

function assertBakedAs(output, source, ...options) {
  t.multum("bake", source, "-o", "alone.ktx2", ...options);
  assert.deepEqual(fs.readFileSync(output), fs.readFileSync("alone.ktx2"), output);
}

test("the tree is mirrored, and roughness is paired with its material's normal map", () => {
  const root = makeProject("tree");
  const pairs = {
    "a/rock_rough_2k.png": "a/rock_nor_gl_2k.png",
    "a/rock_rough_1k.png": "a/rock_nor_gl_1k.png",
    "a/Tiles01_2K-PNG_Roughness.png": "a/Tiles01_2K-PNG_NormalDX.png",
    "a/carOcclusionRoughnessMetallic.png": "a/CAR_NORMAL.png",
    "b/roughness.png": "b/normal.png",
    "b/other_roughness.png": undefined,
    "c/roughness.png": undefined,
  };
  for (const [rough, normal] of Object.entries(pairs)) {
    png(`tree/${rough}`, "grey");
    if (normal) png(`tree/${normal}`, "normal");
  }
  png("tree/c/normal.png", "grey");
  png("tree/.hidden/a.png");
  fs.writeFileSync("tree/notes.txt", "");
  fs.writeFileSync("tree/scan.gif", "");
  assert.match(t.multum("bake", root, "-o", "tree/out").stderr, /scan.gif: skipped/);
  const textures = manifestOf("tree/out");
  for (const [rough, normal] of Object.entries(pairs)) assert.equal(textures[rough].normal, normal);
  assert.deepEqual(
    Object.keys(treeOf("tree/out")),
    Object.keys(textures)
      .map((name) => name.replace(".png", ".ktx2"))
      .sort(),
  );
  assertBakedAs(
    "tree/out/wall/wall_rough.ktx2",
    "tree/wall/wall_rough.png",
    "--normal",
    "tree/wall/wall_normal.png",
    "--wrap",
    textures["wall/wall_normal.png"].wrap.join(),
  );
  // An earlier output inside the tree is no source.
  assert.deepEqual(bakedBy(root, "-o", "tree/again"), Object.keys(textures).sort());
});

test("a sheet beside an image is its atlas however it was saved, and other JSON is not", () => {
  const frames = [{ frame: { x: 0, y: 0, w: 16, h: 16 } }];
  const texts = {
    marked: `\uFEFF${JSON.stringify({ frames })}`,
    phaser: JSON.stringify({ textures: [{ image: "phaser.png", frames }] }),
    animation: JSON.stringify({ frames: [0, 1, 2] }),
    damaged: JSON.stringify({ frames }).replace("]", ",]"),
  };
  for (const [name, text] of Object.entries(texts)) {
    png(`sheets/${name}.png`);
    fs.writeFileSync(`sheets/${name}.json`, text);
  }
  t.assertRefused(t.attempt("bake", "sheets", "-o", "sheets-out"), 1, /damaged.json: .*line 1/);
  assert.deepEqual(
    Object.values(manifestOf("sheets-out")).map((m) => m.atlas),
    [undefined, "marked.json", "phaser.json"],
  );
  fs.writeFileSync("sheets/damaged.json", texts.marked, "utf16le");
  t.assertRefused(t.attempt("bake", "sheets", "-o", "sheets-out"), 1, /damaged.json: .*as UTF-8/);
});

test("a material's maps share the wrap that any of them shows, and follow when it changes", () => {
  fs.mkdirSync("tiling");
  const paint = (name, shade) =>
    t.writePng(`tiling/${name}.png`, 32, 32, {
      texel: (x, y) => [0, 0, 0].fill(shade(x, y)).concat(255),
    });
  const wave = (at) => Math.round(50 * Math.sin(((at + 5) * Math.PI) / 16));
  paint("rock_albedo", (x, y) => 60 + wave(x) + 4 * y);
  paint("rock_height", (x, y) => 60 + wave(y) + 4 * x);
  paint("rock_metallic", () => 9);
  paint("rock_ao", () => 200);
  paint("sand_metallic", () => 9);
  fs.writeFileSync("tiling/multum.ini", "[*_ao.png]\nwrap = mirror\n");
  const again = () => bakedBy("tiling", "-o", "tiling-out");
  const wraps = () => Object.values(manifestOf("tiling-out")).map((m) => m.wrap.join());
  const both = "repeat,repeat";
  again();
  assert.deepEqual(wraps(), [both, "mirror,mirror", both, both, "clamp,clamp"]);
  const jobs = t.multum("bake", "tiling", "-o", "farm", "--print-jobs").stdout;
  assert.match(jobs, /rock_metallic.ktx2 --wrap repeat,repeat/);
  paint("rock_height", (x, y) => 61 + wave(y) + 4 * x);
  assert.deepEqual(again(), ["rock_height.png"]);
  fs.rmSync("tiling/rock_height.png");
  assert.deepEqual(again(), ["rock_albedo.png", "rock_metallic.png"]);
  assert.deepEqual(wraps(), ["repeat,clamp", "mirror,mirror", "repeat,clamp", "clamp,clamp"]);
});

test("only what changed is baked again", () => {
  const root = makeProject("steps");
  const again = (...options) => bakedBy(root, "-o", "steps-out", ...options);
  const all = again();
  assert.deepEqual(again(), []);
  fs.utimesSync("steps/leaf.png", 5, 5);
  fs.cpSync("steps-out", "steps-copy", { recursive: true });
  assert.deepEqual([again(), bakedBy(root, "-o", "steps-copy")], [[], []]);

  const { atime, mtime } = fs.statSync("steps/wall/wall_normal.png");
  png("steps/wall/wall_normal.png", "normal", 5);
  fs.utimesSync("steps/wall/wall_normal.png", atime, mtime);
  assert.match(
    t.multum("bake", root, "-o", "steps-out", "--dry-run").stdout,
    /because its files or settings changed; settings: named like wall_normal.png/,
  );
  assert.deepEqual(again(), ["wall/wall_normal.png", "wall/wall_rough.png"]);
  fs.appendFileSync("steps-out/leaf.ktx2", "!");
  fs.rmSync("steps-out/wall/wall_albedo.ktx2");
  assert.deepEqual(again(), ["leaf.png", "wall/wall_albedo.png"]);
  fs.writeFileSync("steps/multum.ini", "[leaf*]\nlevels = 2\n");
  assert.deepEqual(again(), ["leaf.png"]);
  fs.appendFileSync("steps-out/.multum-journal", "cut off");
  assert.deepEqual(
    [again("--zstd", "1"), again("--zstd", "1"), again(), again("--force")],
    [all, [], all, all],
  );
});

test("an atlas from a glTF is stale when its UVs change, though they lie in another file", () => {
  png("unwrapped/skin.png");
  const view = (byteOffset, type) => ({
    bufferView: 0,
    byteOffset,
    componentType: 5126,
    count: 3,
    type,
  });
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 } }] }],
    accessors: [view(0, "VEC3"), view(36, "VEC2")],
    bufferViews: [{ buffer: 0, byteLength: 60 }],
    buffers: [{ uri: "mesh.bin", byteLength: 60 }],
  };
  fs.writeFileSync("mesh.gltf", JSON.stringify(gltf));
  const again = (u) => {
    fs.writeFileSync("mesh.bin", Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, u, 0, 0, 1));
    return bakedBy("unwrapped", "-o", "unwrapped-out", "--atlas", "mesh.gltf", "--depfile", "uv.d");
  };
  assert.deepEqual([again(1), again(1), again(0.5)], [["skin.png"], [], ["skin.png"]]);
  assert.match(fs.readFileSync("uv.d", "utf8"), /mesh\.bin/);
});

test("a dry run gives the plan and its reasons, and writes nothing", () => {
  const { stdout } = t.multum(
    "bake",
    makeProject("dry"),
    "-o",
    "dry-out",
    "--target",
    "desktop",
    "--dry-run",
  );
  assert.match(
    stdout,
    /wall_normal.ktx2: 32x32 bc5, 6 levels, role normal \(by its name and texels\).*\n {2}because it is new/,
  );
  assert.match(stdout, /4 to bake, 0 up to date, 0 failed/);
  assert.ok(!fs.existsSync("dry-out"));
});

test("multum.ini sets options by glob, however it was saved", () => {
  const root = makeProject("ini");
  const lines = [
    "effort = fast",
    "target = desktop",
    "[wall/**/*_[ar]*.PNG]  ; the wall's colour and roughness, and a glob of well over fifty bytes",
    "  Max_Size = 8  # small",
    '  format: "rgba8"',
    "[wall_rough.png]",
    "normal = none",
    "container = dds",
    "[leaf.png]",
    "skip = yes",
    "[wal/]",
    "flip = on",
  ];
  for (const text of [
    lines.join("\n"),
    `\uFEFF${lines.join("\r\n").replace("wall/", "wall\\")}\r\n`,
  ]) {
    fs.writeFileSync("ini/multum.ini", text);
    const { stderr } = t.multum(
      "bake",
      root,
      "-o",
      "ini-out",
      "--target",
      "mobile",
      "--astc-blocks",
      "5x5",
    );
    assert.match(stderr, /\[wal\/\] on line 11 matches no file/);
    assert.deepEqual(
      Object.values(manifestOf("ini-out")).map((m) => [m.output, m.format, m.normal]),
      [
        ["wall/wall_albedo.ktx2", "rgba8", undefined],
        ["wall/wall_normal.ktx2", "astc-5x5", undefined],
        ["wall/wall_rough.dds", "rgba8", undefined],
      ],
    );
    assert.equal(t.readKtx2("ini-out/wall/wall_albedo.ktx2").pixelWidth, 8);
  }
  for (const [text, cause] of [
    ["\n[*]\nfromat = bc7", /multum.ini: line 3: there is no key 'fromat'; did you mean 'format'/],
    ["cutoff = 0,5", /line 1: cutoff takes a number/],
    ["[*]\nflip", /line 2: write it as KEY = VALUE/],
    ["[*.png", /line 1: the section has no '\]'/],
    [Buffer.from("\uFEFFflip = yes", "utf16le"), /save it as UTF-8/],
  ]) {
    fs.writeFileSync("ini/multum.ini", text);
    t.assertRefused(t.attempt("bake", root, "-o", "never"), 2, cause);
  }
  assert.ok(!fs.existsSync("never"));
});

test("a bad file or a clash fails alone, and the summary lists it", () => {
  const root = makeProject("bad");
  fs.writeFileSync("bad/broken.png", "\x89PNG");
  fs.writeFileSync("bad/broken.gltf", "{");
  fs.copyFileSync("bad/leaf.png", "bad/LEAF.tga");
  const { status, stdout, stderr } = t.attempt("bake", root, "-o", "bad-out", "-q");
  assert.equal(status, 1);
  assert.match(stderr, /both this and LEAF.tga would be baked to leaf.ktx2/);
  assert.deepEqual(stdout.trim().split(/\n +/).sort(), [
    "3 baked, 0 up to date, 4 failed:",
    "LEAF.tga",
    "broken.gltf",
    "broken.png",
    "leaf.png",
  ]);
  assert.equal(Object.keys(treeOf("bad-out")).length, 3);
});

test("a glTF gives roles, pairs, cutoffs and wraps, and no name leads out of the output", () => {
  ["color", "normal", "grey"].forEach((kind) => png(`models/${kind} map.png`, kind));
  png("models/deep/leaf.png", "leaf");
  const [normal, grey] = ["normal", "grey"].map((kind) =>
    fs.readFileSync(`models/${kind} map.png`),
  );
  const gltf = {
    asset: { version: "2.0" },
    buffers: [{ byteLength: 8 + normal.length }],
    bufferViews: [{ buffer: 0, byteOffset: 8, byteLength: normal.length }],
    images: [
      { uri: "../color%20map.png" },
      { bufferView: 0 },
      { uri: `data:image/png;base64,${grey.toString("base64")}` },
      { uri: "leaf.png" },
    ],
    samplers: [{ wrapS: 33071, wrapT: 33648 }],
    textures: [{ source: 0, sampler: 0 }, { source: 1 }, { source: 2 }, { source: 3 }],
    materials: [
      {
        pbrMetallicRoughness: {
          baseColorTexture: { index: 0 },
          metallicRoughnessTexture: { index: 2 },
        },
        normalTexture: { index: 1 },
        occlusionTexture: { index: 2 },
        extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 0 } } },
      },
      {
        alphaMode: "MASK",
        alphaCutoff: 0.2,
        pbrMetallicRoughness: { baseColorTexture: { index: 3 }, baseColorFactor: [1, 1, 1, 0.8] },
      },
    ],
  };
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const json = Buffer.from(JSON.stringify(gltf).padEnd(4096));
  fs.writeFileSync(
    "models/deep/m.glb",
    Buffer.concat([
      Buffer.from("glTF"),
      words(2, 0, 4096),
      Buffer.from("JSON"),
      json,
      words(8 + normal.length, 0x4e4942, 0, 0),
      normal,
    ]),
  );
  t.multum("bake", "models/deep/m.glb", "-o", "models/out");
  const made = JSON.parse(fs.readFileSync("models/out/multum-manifest.json")).textures;
  assert.deepEqual(
    made.map((m) => [m.output, m.role, m.wrap.join(), m.cutoff ?? m.normal]),
    [
      ["__/color map.color.ktx2", "color", "clamp,mirror", undefined],
      ["__/color map.data.ktx2", "data", "clamp,mirror", undefined],
      ["leaf.ktx2", "cutout", "repeat,repeat", 0.25],
      ["m/1.ktx2", "normal", "repeat,repeat", undefined],
      ["m/2.ktx2", "orm", "repeat,repeat", "m.glb#1"],
    ],
  );
  assertBakedAs(
    "models/out/m/2.ktx2",
    "models/grey map.png",
    "--role",
    "orm",
    "--swizzle",
    "rgb1",
    "--wrap",
    "repeat",
    "--normal",
    "models/normal map.png",
  );
  t.assertRefused(t.attempt("info", "models/deep/m.glb#9"), 1, /no such image/);
  // In a folder, the model's word on an image takes the place of its name's.
  t.multum("bake", "models", "-o", "models-out");
  assert.equal(manifestOf("models-out")["deep/leaf.png"].cutoff, 0.25);
  assert.ok(!fs.existsSync("models-out/color map.ktx2"));
});

test("a glTF may spell whole numbers with a point, and a slip in its alpha is named", () => {
  png("slip/leaf.png", "leaf");
  const text = `{"asset": {"version": "2.0"}, "images": [{"uri": "leaf.png"}],
    "samplers": [{"wrapS": 33071.0}], "textures": [{"source": 0.0, "sampler": 0.0}],
    "materials": [{"alphaMode": "MASK", "alphaCutoff": 0.25,
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 0.0}}}]}`;
  fs.writeFileSync("slip/m.gltf", text);
  assert.match(t.multum("bake", "slip", "-o", "slip-out").stdout, /cutoff 0.25.*clamp,repeat/);
  for (const [right, wrong, cause] of [
    ["MASK", "mask", /material 0: make its alphaMode/],
    ["0.25", '"0.25"', /material 0: .*alphaCutoff a number/],
    ["0.25", "0,25", /line 3/],
  ]) {
    fs.writeFileSync("slip/m.gltf", text.replace(right, wrong));
    t.assertRefused(t.attempt("bake", "slip/m.gltf", "-o", "slip-out"), 1, cause);
    t.assertRefused(t.attempt("render", "slip/m.gltf", "-o", "slip.png"), 1, cause);
  }
});

test("a normal map for a mesh's LOD is paired with the roughness of them all", () => {
  png("lods/rock_2K_Normal_LOD0.png", "normal");
  png("lods/rock_2K_Roughness.png", "grey");
  assert.match(t.multum("bake", "lods", "-o", "lods-out").stdout, /widened by the normals/);
});

test("a model from Windows finds its images in another letter case", () => {
  png("case/Maps/Wall.PNG", "grey");
  fs.writeFileSync("case/M.MTL", "newmtl m\nmap_Kd maps\\wall.png\n");
  fs.writeFileSync("case/m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n");
  const outputs = () => {
    t.multum("bake", "case/m.obj", "-o", "case-out");
    return Object.values(manifestOf("case-out")).map((m) => m.output);
  };
  assert.deepEqual(outputs(), ["Maps/Wall.ktx2"]);
  t.multum("render", "case/m.obj", "--size", "16x16", "-o", "case.png");
  png("case/Maps/WALL.png", "grey");
  const result = t.attempt("bake", "case/m.obj", "-o", "case-out");
  assert.equal(result.status, 1);
  assert.match(result.stderr, /Maps\/wall\.png: cannot open it/);
  png("case/Maps/wall.png", "grey");
  fs.rmSync("case-out", { recursive: true });
  assert.deepEqual(outputs(), ["Maps/wall.ktx2"]);
});

test("an OBJ's material gives roles and pairs", () => {
  png("obj/maps/a.png", "leaf");
  png("obj/maps/b.png", "normal");
  png("obj/maps/c.png", "grey");
  const maps = ["map_Kd maps\\a.png", "map_d maps/a.png", "norm maps/b.png ", "map_Pr maps/c.png"];
  fs.writeFileSync("obj/paints.mtl", `newmtl m\n${maps.join("\n")}\n`);
  fs.writeFileSync(
    "obj/m.obj",
    "mtllib paints.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n",
  );
  t.multum("bake", "obj/m.obj", "-o", "obj-out", "--depfile", "obj.d");
  assert.deepEqual(
    Object.values(manifestOf("obj-out")).map((m) => [m.output, m.role, m.normal]),
    [
      ["maps/a.ktx2", "cutout", undefined],
      ["maps/b.ktx2", "normal", undefined],
      ["maps/c.ktx2", "roughness", "maps/b.png"],
    ],
  );
  assert.match(fs.readFileSync("obj.d", "utf8"), /paints\.mtl/);
  // As Blender writes them.
  png("obj/wall_normal.png", "normal");
  png("obj/wall_rough.png", "grey");
  fs.writeFileSync(
    "obj/paints.mtl",
    "newmtl m\nmap_Ns wall_rough.png\nmap_Bump -bm 1 wall_normal.png",
  );
  t.multum("bake", "obj/m.obj", "-o", "obj-out");
  assert.deepEqual(
    Object.values(manifestOf("obj-out")).map((m) => [m.role, m.normal]),
    [
      ["normal", undefined],
      ["roughness", "wall_normal.png"],
    ],
  );
  fs.writeFileSync("obj/paints.mtl", `  newmtl m\n${maps[0]}\n`);
  assert.match(t.multum("bake", "obj/m.obj", "-o", "obj-out").stdout, /maps\/a\.png/);
  for (const name of ["obj/paints.mtl", "obj/m.obj"]) {
    fs.writeFileSync(name, `\uFEFF${fs.readFileSync(name, "utf8")}`, "utf16le");
    const result = t.attempt("bake", "obj/m.obj", "-o", "obj-out");
    t.assertRefused(result, 1, new RegExp(`${name}: .*save it as UTF-8`));
  }
});

test("the bytes are the same under a memory cap, which a file over it fails alone", () => {
  const root = makeProject("capped");
  t.multum("bake", root, "-o", "free", "--threads", "1");
  t.writePng("capped/large.png", 1000, 1000);
  const { status, stderr } = t.attempt(
    "bake",
    root,
    "-o",
    "tight",
    "--max-memory",
    "3M",
    "--threads",
    "3",
  );
  assert.equal(status, 1);
  assert.match(stderr, /^multum: \S*large.png: needs \d+ MiB[^\n]*\n$/);
  assert.deepEqual(treeOf("tight"), treeOf("free"));
});

for (const signal of ["SIGINT", "SIGKILL"])
  test(`after ${signal} there are only whole files, and the next run goes on`, async () => {
    const out = `cut-${signal}`;
    for (let i = 0; i < 24; i++) png(`many/${i}.png`, "color", i, 96);
    const args = ["bake", "many", "-o", out, "--format", "astc-4x4", "--threads", "2"];
    const child = spawn(t.command, args, { stdio: "ignore" });
    const exited = once(child, "exit");
    const journal = () => fs.statSync(`${out}/.multum-journal`, { throwIfNoEntry: false });
    const made = () => (journal() ? fs.readdirSync(out).filter((n) => n.endsWith("ktx2")) : []);
    for (const until = Date.now() + 60000; made().length < 4 && Date.now() < until;);
    child.kill(signal);
    await exited;
    const before = treeOf(out);
    const baked = bakedBy(...args.slice(1));
    assert.ok(baked.length <= 24 - Object.keys(before).length + 2);
    const after = treeOf(out);
    assert.equal(Object.keys(after).length, 24);
    for (const name in before) assert.equal(before[name], after[name]);
  });
