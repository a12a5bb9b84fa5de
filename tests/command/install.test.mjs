// The installed tree and the .deb, used from outside the checkout.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { assertBakedChecks, buildConsumer, text } from "./installed.mjs";
import * as t from "./support.mjs";

// Moved after installing, so nothing can depend on where it was put.
const prefix = path.resolve("moved");
t.tool("cmake", "--install", t.build, "--prefix", path.resolve("first"));
fs.renameSync("first", prefix);
const find = (name) => text("find", prefix, "-name", name).split("\n")[0];
const consumer = fs.readFileSync(`${prefix}/share/doc/multum/examples/bake_memory.c`);
const version = t.multum("--version").stdout.match(/[\d.]+/)[0];
const writeChecks = (file) =>
  t.writePng(file, 2, 2, { texel: (x, y) => [...Array(3).fill(x === y ? 0 : 255), 255] });

function assertRuns(folder) {
  writeChecks("checks.png");
  t.tool(`${folder}/bin/multum`, "bake", "checks.png", "-o", "checks.ktx2");
  assertBakedChecks("checks.ktx2");
  assert.doesNotMatch(text("readelf", "-d", `${folder}/bin/multum`), /RPATH|RUNPATH/);
  for (const file of [
    "multum/shaders/multum_lod.glsl",
    "doc/multum/docs/api.md",
    "man/man1/multum.1",
  ])
    assert.ok(fs.existsSync(`${folder}/share/${file}`), file);
}

test("the installed command bakes, and no package file names the checkout", () => {
  assertRuns(prefix);
  for (const file of text("find", prefix, "-name", "*.cmake", "-o", "-name", "*.pc").split("\n"))
    for (const folder of [t.root, t.build])
      assert.ok(!fs.readFileSync(file, "utf8").includes(`${folder}/`), file);
});

test("find_package gives both libraries, the command and multum_bake", () => {
  fs.mkdirSync("found/art", { recursive: true });
  writeChecks("found/art/checks.png");
  const build = buildConsumer(
    "found",
    consumer,
    `find_package(multum ${version} REQUIRED)
     foreach(kind static shared)
       add_executable(\${kind} main.c)
       target_link_libraries(\${kind} multum::\${kind})
     endforeach()
     multum_bake(art ALL INPUTS art OUTPUT baked)`,
    `-DCMAKE_PREFIX_PATH=${prefix}`,
  );
  for (const kind of ["static", "shared"]) {
    t.tool(`${build}/${kind}`);
    assertBakedChecks("checks.ktx2");
    assert.equal(
      text("readelf", "-d", `${build}/${kind}`).includes("libmultum"),
      kind === "shared",
    );
  }
  assertBakedChecks(`${build}/baked/checks.ktx2`);
});

test("pkg-config gives the flags for both libraries", () => {
  const file = find("multum.pc");
  fs.writeFileSync("main.c", consumer);
  assert.equal(text("pkg-config", "--modversion", file), version);
  const flags = (...more) => text("pkg-config", "--cflags", "--libs", ...more, file).split(/ +/);
  t.tool("cc", "main.c", "-o", "shared", ...flags());
  t.tool("env", `LD_LIBRARY_PATH=${path.dirname(find("libmultum.so"))}`, "./shared");
  assertBakedChecks("checks.ktx2");
  const archived = flags("--static").map((flag) => (flag === "-lmultum" ? "-l:libmultum.a" : flag));
  t.tool("cc", "main.c", "-o", "static", ...archived);
  t.tool("./static");
  assertBakedChecks("checks.ktx2");
});

const commands = [...t.multum("--help").stdout.matchAll(/^ {2}([a-z]+) {2}/gm)].map((m) => m[1]);
const optionsOf = (command) =>
  t
    .multum(command, "--help")
    .stdout.split("\nExample")[0]
    .match(/(?<= )--[a-z][-a-z]+/g) ?? [];

test("the man page formats without a warning, and has every option", () => {
  const page = find("multum.1");
  assert.equal(text("sh", "-c", 'groff -man -Tutf8 -ww -z "$0" 2>&1', page), "");
  const sections = text("groff", "-man", "-Tascii", "-P-cbou", page).split(/^MULTUM (?=[A-Z]+$)/m);
  assert.ok(commands.includes("bake"));
  commands.forEach((command, i) => {
    assert.ok(sections[i + 1].startsWith(command.toUpperCase()));
    for (const option of optionsOf(command)) assert.ok(sections[i + 1].includes(option), option);
  });
});

const offers = {
  bash: (line) =>
    text(
      "bash",
      "-c",
      `source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
       $(complete -p multum | grep -o '_multum') multum "\${@: -1}" "\${@: -2:1}"
       printf '%s\\n' "\${COMPREPLY[@]}"`,
      `${prefix}/share/bash-completion/completions/multum`,
      ...line.split(" "),
    ).split("\n"),
  fish: (line) =>
    text(
      "env",
      `HOME=${process.cwd()}`,
      "fish",
      "--no-config",
      "-c",
      "source $argv[1]; complete -C $argv[2]",
      find("multum.fish"),
      line,
    )
      .split("\n")
      .map((offer) => offer.split("\t")[0]),
};

for (const [shell, offered] of Object.entries(offers))
  test(`${shell} completes commands, options and choices`, () => {
    assert.deepEqual(offered("multum ext"), ["extract"]);
    assert.deepEqual(offered("multum bake --filter l"), ["lanczos"]);
    assert.deepEqual(offered("multum bake --format astc-6").sort(), ["astc-6x5", "astc-6x6"]);
    assert.deepEqual(offered("multum bake --container d"), ["dds"]);
    assert.deepEqual(offered("multum render --alpha b"), ["blend"]);
    for (const command of commands) {
      const all = offered(`multum ${command} --`);
      for (const option of optionsOf(command))
        assert.ok(all.includes(option), `${command} ${option}`);
    }
  });

test("zsh completes commands, options, choices and files", () => {
  writeChecks("checks.png");
  const typed = ["ren\t--sam\tri\t", "bake checks.p\t--role cu\t--marg\t"];
  const screen = text(
    "zsh",
    "-fc",
    `zmodload zsh/zpty; zpty shell TERM=vt100 timeout -s KILL --foreground 60 zsh -fi
     for line; zpty -w shell $line; zpty -r shell; true`,
    "zsh",
    `fpath=(${path.dirname(find("_multum"))} $fpath); autoload compinit; compinit -uD`,
    'multum() { print -r "ran <$*>" }',
    ...typed.map((keys) => `multum ${keys}`),
    "exit",
  );
  assert.match(screen, /ran <render --sampler ripmap>/);
  assert.match(screen, /ran <bake checks.png --role cutout --margin>/);
});

test(
  "the .deb runs, and depends on what it loads",
  { skip: !fs.existsSync("/etc/debian_version") },
  () => {
    t.tool("cpack", "--config", `${t.build}/CPackConfig.cmake`, "-B", path.resolve("deb"));
    const deb = text("find", "deb", "-maxdepth", "1", "-name", `multum_${version}_*.deb`);
    t.tool("dpkg-deb", "--extract", deb, "root");
    assertRuns("root/usr");
    const depends = text("dpkg-deb", "--field", deb, "Depends")
      .split(", ")
      .map((item) => item.split(" ")[0]);
    const needed = text("readelf", "-d", "root/usr/bin/multum").match(/(?<=\[)lib\S+(?=\])/g);
    const supplied = text("dpkg-query", "--listfiles", ...depends)
      .split("\n")
      .map((file) => path.basename(file));
    for (const library of needed) assert.ok(supplied.includes(library), library);
  },
);
