// The command line, and the safety of users' files.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as t from "./support.mjs";

let state = 1;
const noise = () => [0, 0, 0].map(() => (state = (state * 48271) % 2147483647) & 255).concat(255);
t.writePng("a.png", 64, 32, { texel: noise });
t.writePng("slow.png", 1500, 1500, { texel: noise });
const slowBake = [
  "bake",
  "slow.png",
  "-o",
  "kept.ktx2",
  "--format",
  "astc-4x4",
  "--effort",
  "best",
];

function assertOutputSurvives(run, cause) {
  fs.writeFileSync("kept.ktx2", "before");
  t.assertRefused(run(), 1, cause);
  assert.equal(fs.readFileSync("kept.ktx2", "utf8"), "before");
}

test("a bake prints one line, and nothing when quiet", () => {
  const { stdout, stderr } = t.bake("a.png");
  assert.match(stdout, /^a\.png -> baked\.ktx2: 64x32 rgba8 sRGB, 7 levels, role color .*KiB\n$/);
  assert.equal(stderr + t.bake("a.png", "-q").stdout, "");
});

test("each command has help with examples, and the manual names each option", () => {
  const pages = fs.readdirSync(path.join(t.root, "docs")).filter((name) => name.endsWith(".md"));
  const manual = pages.map((name) => fs.readFileSync(path.join(t.root, "docs", name))).join("");
  assert.match(t.multum("--help").stdout, /Examples/);
  assert.match(t.multum("--version").stdout, /^multum \d+\.\d+\.\d+\n$/);
  for (const [, name] of t.multum("--help").stdout.matchAll(/^ {2}(?!multum)(\w+) {2}/gm)) {
    const help = t.multum(name, "--help").stdout;
    assert.match(help, /Example/);
    for (const option of help.match(/--[a-z-]+/g)) assert.ok(manual.includes(option), option);
  }
});

test("wrong usage is exit status 2 and says what is right", () => {
  const bake = ["bake", "a.png", "-o", "out.ktx2"];
  for (const [args, cause] of [
    [["boil"], /no command 'boil'/],
    [["bake", "a.png"], /needs an input and an output/],
    [["info"], /needs one file/],
    [[...bake, "--bogus"], /no option --bogus/],
    [[...bake, "--filter"], /--filter needs a value/],
    [[...bake, "--filter", "sharp"], /box, tent, mitchell, kaiser, lanczos or fit/],
    [[...bake, "--format", "astc-7x7"], /4x4 5x4/],
    [[...bake, "--format", "etc2-rgb"], /cannot bake to etc2-rgb/],
    [[...bake, "--levels", "-1"], /whole number/],
    [[...bake, "--zstd", "23"], /0 to 22/],
    [[...bake, "--wrap", "repeat,"], /clamp, repeat or mirror/],
    [[...bake, "--channels", "mean,least"], /min, max, coverage or nearest/],
    [[...bake, "--channels", "min,min,min,min,min"], /up to four/],
    [[...bake, "--cutoff", "128"], /0.001 to 1/],
    [[...bake, "--role", "color", "--normal", "a.png"], /--normal needs/],
    [[...bake, "--swizzle", "xyzw"], /four of r g b a 0 1/],
    [[...bake, "--max-memory", "512"], /with a unit/],
    [["bake", "a.png", "-o", "out.tiff"], /\.ktx2, \.dds, \.ktx or \.astc/],
    [["bake", "a.png", "-o", "out.astc"], /--format astc-6x6/],
    [["bake", "a.png", "slow.png", "-o", "out.ktx2"], /name a folder/],
  ])
    t.assertRefused(t.attempt(...args), 2, cause);
  assert.ok(!fs.existsSync("out.ktx2"));
});

test("options reach the bake, in any letter case", () => {
  const level1 = (...options) =>
    Buffer.from(t.levelBytes(t.bake("a.png", ...options).ktx, 1)).toString("hex");
  const wraps = ["clamp", "repeat", "mirror", "repeat,clamp", "clamp,repeat"].map((wrap) =>
    level1("--wrap", wrap, "--filter", "kaiser"),
  );
  const filters = ["box", "tent", "mitchell", "lanczos", "fit"].map((filter) =>
    level1("--filter", filter),
  );
  assert.equal(new Set([...wraps, ...filters]).size, 10);
  assert.equal(
    level1(
      "--filter",
      "KAISER",
      "--wrap",
      "Repeat, REPEAT",
      "--role",
      "Colour",
      "--threads",
      3,
      "--cpu",
      "baseline",
    ),
    wraps[1],
  );
  const { ktx } = t.bake("a.png", "--max-size", 20, "--levels", 2);
  assert.deepEqual([ktx.pixelWidth, ktx.pixelHeight, ktx.levels.length], [16, 8, 2]);
  t.assertRefused(
    t.attempt("extract", "baked.ktx2", "--level", 2, "-o", "out.png"),
    1,
    /no level 2; choose from 0 to 1/,
  );
});

test("bad input and a full disk leave the output whole", () => {
  fs.writeFileSync("text.png", "not a picture");
  assertOutputSurvives(
    () => t.attempt("bake", "text.png", "-o", "kept.ktx2"),
    /text\.png: is not a PNG/,
  );
  assertOutputSurvives(
    () => t.attempt("bake", "no\nsuch.png", "-o", "kept.ktx2"),
    /no\?such\.png: cannot open/,
  );
  const limited = [
    "-c",
    'ulimit -f 4; exec "$@"',
    "sh",
    t.command,
    "bake",
    "a.png",
    "-o",
    "kept.ktx2",
  ];
  assertOutputSurvives(
    () => spawnSync("sh", limited, { encoding: "utf8" }),
    /kept\.ktx2: cannot write it.*free some space/,
  );
  t.assertRefused(
    t.attempt("bake", "a.png", "-o", "missing/out.ktx2"),
    1,
    /missing\/out\.ktx2: cannot write/,
  );
});

test("an input is never written over, under any name", () => {
  fs.copyFileSync("a.png", "input.ktx2");
  fs.symlinkSync("input.ktx2", "soft.ktx2");
  fs.linkSync("input.ktx2", "hard.ktx2");
  for (const output of ["input.ktx2", "./input.ktx2", "soft.ktx2", "hard.ktx2", "."])
    t.assertRefused(t.attempt("bake", "input.ktx2", "-o", output), 1, /input file/);
  t.assertRefused(t.attempt("extract", "a.png", "-o", "a.png"), 1, /input file/);
  assert.deepEqual(fs.readFileSync("input.ktx2"), fs.readFileSync("a.png"));
});

test("replacing an output keeps its link and its permissions", () => {
  fs.writeFileSync("real.ktx2", "", { mode: 0o600 });
  fs.symlinkSync("real.ktx2", "link.ktx2");
  t.multum("bake", "a.png", "-o", "link.ktx2");
  assert.equal(t.readKtx2("real.ktx2").pixelWidth, 64);
  assert.equal(fs.statSync("real.ktx2").mode & 0o777, 0o600);
});

test("several inputs fill a folder, and one bad file does not stop the others", () => {
  fs.copyFileSync("a.png", "b é.v2.png");
  const result = t.attempt("bake", "a.png", "gone.png", "b é.v2.png", "-o", "folder");
  t.assertRefused(result, 1, /gone\.png/);
  assert.deepEqual(fs.readdirSync("folder"), ["a.ktx2", "b é.v2.ktx2"]);
  fs.copyFileSync("a.png", "A.jpg");
  t.assertRefused(
    t.attempt("bake", "a.png", "A.jpg", "-o", "clash/"),
    1,
    /both .* would be baked to this/,
  );
  assert.ok(!fs.existsSync("clash"));
});

test("inputs that are baked side by side are listed in order, with the bytes of lone bakes", () => {
  const sides = [600, 8, 300, 16, 24, 32];
  const names = sides.map((side) => `side${side}`);
  for (const side of sides) t.writePng(`side${side}.png`, side, side);
  for (const cap of [[], ["--max-memory", "12M"]]) {
    const inputs = names.map((name) => `${name}.png`);
    const { stdout } = t.multum("bake", ...inputs, "-o", "sides", "--threads", "4", ...cap);
    assert.deepEqual(stdout.match(/^\w+/gm), names);
    for (const name of names) {
      t.multum("bake", `${name}.png`, "-o", "lone.ktx2");
      assert.ok(fs.readFileSync("lone.ktx2").equals(fs.readFileSync(`sides/${name}.ktx2`)));
    }
  }
});

test("a terminal gets a progress bar, and an interrupt leaves only the old file", async () => {
  fs.writeFileSync("kept.ktx2", "before");
  const terminal = spawn("script", ["-qec", `exec "$MULTUM" ${slowBake.join(" ")}`, "/dev/null"], {
    env: { ...process.env, MULTUM: t.command },
  });
  let screen = "";
  terminal.stdout.on("data", (text) => (screen += text));
  const closed = once(terminal, "close");
  while (!/\[#* *\] +\d+%/.test(screen) && terminal.exitCode === null) await sleep(10);
  terminal.stdin.write("\x03");
  assert.deepEqual(await closed, [130, null]);
  assert.equal(fs.readFileSync("kept.ktx2", "utf8"), "before");
  assert.deepEqual(
    fs.readdirSync(".").filter((name) => name.endsWith(".tmp")),
    [],
  );
});

test("the README's program is the example that is built, and it runs", () => {
  const [, listing] = /```c\n([^]*?)```/.exec(
    fs.readFileSync(path.join(t.root, "README.md"), "utf8"),
  );
  assert.ok(fs.readFileSync(path.join(t.root, "examples/bake_memory.c"), "utf8").endsWith(listing));
  t.tool(path.join(t.build, "examples/bake_memory"));
  assert.deepEqual([...t.levelImage(t.readKtx2("checks.ktx2"), 1).values], [188, 188, 188, 255]);
});
