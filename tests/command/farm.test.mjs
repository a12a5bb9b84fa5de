// Projects under real Ninja, Make, CMake and GNU Parallel, against a local run.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { makeProject, manifestOf, png, treeOf } from "./projects.mjs";
import * as t from "./support.mjs";

const options = ["--target", "mobile"];
const awkward = [
  "two words #1 $HOME: 纹理",
  `it's "<b>" & \`touch hit\``,
  "a;touch hit;=%|*\\",
  "-line\nbreak$(touch hit)",
];
process.env.PATH = `${t.build}:${process.env.PATH}`;

function locally(root) {
  t.multum("bake", root, "-o", `${root}-local`, ...options);
  return treeOf(`${root}-local`);
}

/** How many files were baked. It then waits out the clock's tick, since build tools go by times. */
function runBuild(...command) {
  const printed = t.tool(...command);
  t.tool("sleep", "0.02");
  return /(\d+) baked/.exec(printed)?.[1];
}

test("GNU Parallel's results are a local run's, whatever the files are called", () => {
  const root = makeProject("jobs");
  for (const name of awkward) {
    png(`jobs/${name}/${name}_normal.png`, "normal");
    png(`jobs/${name}/${name}_roughness.png`, "grey");
  }
  fs.writeFileSync("jobs/multum.ini", "[leaf*]\ncutoff = 0.3\nflip = yes\n");
  const jobs = t.multum("bake", root, "-o", "jobs-farm", ...options, "--print-jobs").stdout;
  assert.equal(jobs.trim().split("\n").length, 2 + awkward.length);
  assert.ok(!fs.existsSync("jobs-farm"));
  fs.mkdirSync("elsewhere");
  const env = {
    ...process.env,
    PARALLEL_SHELL: "/bin/sh",
    PARALLEL_HOME: path.resolve("elsewhere"),
  };
  execFileSync("parallel", ["--will-cite"], { input: jobs, cwd: "elsewhere", env });
  assert.deepEqual(treeOf("jobs-farm"), locally(root));
  assert.ok(!fs.existsSync("elsewhere/hit"));
  for (const name of awkward)
    assert.equal(
      manifestOf("jobs-local")[`${name}/${name}_roughness.png`].normal,
      `${name}/${name}_normal.png`,
    );

  fs.writeFileSync("jobs/leaf.png", "damaged");
  const line = jobs.split("\n").find((job) => job.includes("leaf"));
  assert.equal(spawnSync("sh", ["-c", line]).status, 1);
});

const builders = {
  ninja: [
    "build.ninja",
    (bake) =>
      `rule bake\n  command = ${bake}\n  depfile = ninja.d\n  deps = gcc\nbuild ninja-out/multum-manifest.json: bake\n`,
  ],
  make: ["Makefile", (bake) => `make-out/multum-manifest.json:\n\t${bake}\n-include make.d\n`],
};
for (const [tool, [file, rules]] of Object.entries(builders))
  test(`${tool} bakes when something has changed, and only then`, () => {
    const root = makeProject(`${tool}-in`);
    const normal = `${root}/${awkward[0]}_normal.png`;
    png(normal, "normal");
    fs.writeFileSync(
      file,
      rules(`multum bake ${root} -o ${tool}-out ${options.join(" ")} --depfile ${tool}.d`),
    );
    const build = () => runBuild(tool);
    assert.deepEqual([build(), build()], ["5", undefined]);
    png(normal, "normal", 1);
    assert.deepEqual([build(), build()], ["1", undefined]);
    png(`${root}/wall/new.png`);
    assert.equal(build(), "1");
    assert.deepEqual(treeOf(`${tool}-out`), locally(root));
    fs.rmSync(normal);
    assert.deepEqual([build(), build()], ["0", undefined]);

    fs.writeFileSync(`${root}/bad.png`, "damaged");
    assert.throws(build);
    assert.throws(build);
    fs.rmSync(`${root}/bad.png`);
    for (const name of awkward) png(`${root}/${name}.png`);
    assert.equal(build(), "4");
    png(`${root}/${awkward[2]}.png`, "color", 1);
    assert.equal(build(), "1");
    assert.ok(!fs.existsSync("hit"));
  });

test("one texture's depfile names its companions", () => {
  const [rough, normal] = ["rough", "normal"].map(
    (map) => `${makeProject("one")}/wall/wall_${map}.png`,
  );
  t.multum("bake", rough, "--normal", normal, "-o", "a b.ktx2", "--depfile", "one.d");
  assert.equal(
    fs.readFileSync("one.d", "utf8"),
    `a\\ b.ktx2: \\\n  ${normal} \\\n  ${rough}\n${normal}:\n${rough}:\n`,
  );
  t.assertRefused(t.attempt("bake", rough, "-o", "a.ktx2", "--depfile", rough), 1, /input file/);
});

test("the CMake function bakes a folder", () => {
  makeProject("game/my art");
  fs.writeFileSync(
    "game/CMakeLists.txt",
    `cmake_minimum_required(VERSION 3.20)
     project(game NONE)
     include("${t.root}/cmake/MultumBake.cmake")
     multum_bake(art ALL INPUTS "my art" OUTPUT baked OPTIONS ${options.join(" ")})`,
  );
  t.tool("cmake", "-S", "game", "-B", "game-build", "-G", "Ninja");
  const build = () => runBuild("ninja", "-C", "game-build");
  assert.deepEqual([build(), build()], ["4", undefined]);
  png("game/my art/leaf.png", "leaf", 1);
  assert.equal(build(), "1");
  assert.deepEqual(treeOf("game-build/baked"), locally("game/my art"));
});
