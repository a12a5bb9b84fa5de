// What the examples produce. usage.test.mjs runs the README's own.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import * as t from "./support.mjs";

const example = (name, ...args) => String(t.tool(path.join(t.build, "examples", name), ...args));

test("OpenGL draws each level as it was baked", () => {
  // Mesa keeps its compiled shaders until the process ends.
  const env = [
    "LIBGL_ALWAYS_SOFTWARE=1",
    "MESA_SHADER_CACHE_DISABLE=true",
    "ASAN_OPTIONS=detect_leaks=0",
  ];
  t.writePng("photo.png", 64, 32);
  for (const [format, level] of [
    ["rgba8", 1],
    ["bc7", 2],
    ["astc-6x6", 0],
  ]) {
    const { ktx } = t.bake("photo.png", "--format", format);
    const program = path.join(t.build, "examples/upload_opengl");
    t.tool("env", ...env, program, "baked.ktx2", level, "drawn.png");
    t.multum("extract", "baked.ktx2", "--level", level, "-o", "level.png");
    const expected = format === "bc7" ? t.readPng("level.png") : t.lastImage(ktx, level);
    t.assertSameImage(t.readPng("drawn.png"), expected, 2);
  }
});

test("the ray tracer's checks are sharp nearby, and an even grey far away", () => {
  t.writePng("checks.png", 64, 64, {
    texel: (x, y) => [...Array(3).fill((x ^ y) & 16 ? 255 : 0), 255],
  });
  example("ray_tracer", "checks.png", "traced.png");
  const { width, one, values } = t.readPng("traced.png");
  const range = (y, left, right) => {
    const reds = Array.from({ length: right - left }, (_, x) => values[4 * (y * width + left + x)]);
    return [Math.min(...reds), Math.max(...reds)].map((value) => Math.round((255 * value) / one));
  };
  for (const [low, high] of [range(265, 0, 480), range(150, 220, 260)])
    assert.ok(low < 100 && high > 240, `near the camera, or in the ball: ${low} to ${high}`);
  // Half the light is 188 in sRGB.
  for (let y = 82; y < 86; y++)
    for (const value of range(y, 0, 150))
      assert.ok(Math.abs(value - 188) <= 3, `row ${y}: ${value}`);
});

test("streaming keeps the nearest texture whole, within the budget", () => {
  const files = ["a", "b", "c", "d"].map((name) => `${name}.ktx2`);
  t.writePng("wall.png", 256, 256);
  for (const file of files) t.multum("bake", "wall.png", "-o", file);
  const steps = example("stream_budget", "1500", ...files)
    .trim()
    .split("\n");
  assert.equal(steps.length, files.length);
  let evictions = 0;
  steps.forEach((line, position) => {
    const [resident, loaded, evicted, ...levels] = line.match(/\d+/g).map(Number);
    assert.ok(resident >= 256 * 256 * 4 && resident <= 1500 * 1024 && loaded > 0, line);
    assert.equal(levels[position], 0, line);
    evictions += evicted;
  });
  assert.ok(evictions > 0);
});

test("an engine's own mip chain is compressed as it is, level by level", () => {
  for (const format of ["bc7", "astc-6x6"]) {
    example("compress_mips", format, "own.ktx2");
    for (let level = 0; level < 8; level++) {
      t.multum("extract", "own.ktx2", "--level", level, "-o", "level.png");
      const { width, height, one, values } = t.readPng("level.png");
      assert.deepEqual([width, height], [200 >> level, Math.max(120 >> level, 1)]);
      for (let i = 0; i < width * height; i++) {
        const expected = [i % width, 2 * Math.floor(i / width), 30 * level, 255];
        expected.forEach((value, c) => {
          const error = Math.abs((255 * values[4 * i + c]) / one - value);
          assert.ok(error <= 3, `${format}, level ${level}, texel ${i}: off by ${error}`);
        });
      }
    }
  }
});
