// A program of someone else's that uses Multum, for the tests of installing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as t from "./support.mjs";

const cache = fs.readFileSync(path.join(t.build, "CMakeCache.txt"), "utf8");
if (/^MULTUM_SANITIZE:\w+=.+/m.test(cache)) {
  console.log("skipped: a sanitised build is not installed");
  process.exit(77);
}

export const text = (...args) => String(t.tool(...args)).trim();

/** A CMake project whose main.c is `source`. Returns its build folder. */
export function buildConsumer(name, source, commands, ...flags) {
  fs.mkdirSync(name, { recursive: true });
  fs.writeFileSync(`${name}/main.c`, source);
  fs.writeFileSync(
    `${name}/CMakeLists.txt`,
    `cmake_minimum_required(VERSION 3.20)\nproject(consumer C)\n${commands}`,
  );
  t.tool("cmake", "-S", name, "-B", `${name}/build`, "-G", "Ninja", ...flags);
  t.tool("cmake", "--build", `${name}/build`);
  return path.resolve(name, "build");
}

/** Black and white checks average to half the light. */
export function assertBakedChecks(file) {
  assert.deepEqual([...t.levelImage(t.readKtx2(file), 1).values], [188, 188, 188, 255]);
  fs.rmSync(file);
}
