// The options for roles, from the command line to the texels and the summary.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { PNG } from "pngjs";
import * as t from "./support.mjs";

function draw(file, side, texel) {
  const png = new PNG({ width: side, height: side });
  for (let i = 0; i < side * side; i++) png.data.set(texel(i % side, Math.floor(i / side)), 4 * i);
  fs.writeFileSync(file, PNG.sync.write(png));
}

const lastTexel = ({ ktx }) => Array.from(t.levelImage(ktx, ktx.levels.length - 1).values);

draw("ridges.png", 32, (x) => [x % 2 ? 204 : 51, 128, 230, 255]);
draw("wall_roughness.png", 32, () => [40, 40, 40, 255]);
draw("wall_gloss.png", 32, () => [215, 215, 215, 255]);
draw("wall_orm.png", 32, () => [250, 40, 0, 255]);
draw("wires.png", 64, (x, y) => [90, 90, 90, x % 8 === 0 || y % 8 === 0 ? 255 : 0]);

test("a normal map is known by its texels, and takes its options", () => {
  const baked = t.bake("ridges.png", "--store-length");
  assert.match(baked.stdout, /role normal \(its texels are unit vectors\)/);
  const [x, y, z, length] = lastTexel(baked);
  assert.ok(Math.abs(x - 127.5) < 1 && Math.abs(y - 128) <= 1 && z === 255);
  assert.ok(Math.abs(length - 0.8 * 255) <= 2);
  assert.equal(t.bake("ridges.png", "--flip-green").image.values[1], 127);
});

test("--normal widens roughness, gloss and a packed channel alike", () => {
  const plain = t.bake("wall_roughness.png");
  assert.match(plain.stdout, /not widened/);
  assert.deepEqual(lastTexel(plain), [40, 40, 40, 255]);
  const [rough, ...others] = lastTexel(t.bake("wall_roughness.png", "--normal", "ridges.png"));
  assert.ok(rough > 100);
  assert.deepEqual(others, [rough, rough, 255]);
  assert.deepEqual(lastTexel(t.bake("wall_orm.png", "--normal", "ridges.png")), [
    250,
    rough,
    0,
    255,
  ]);
  const gloss = t.bake("wall_gloss.png", "--normal", "ridges.png");
  assert.match(gloss.stdout, /as gloss/);
  assert.ok(Math.abs(lastTexel(gloss)[0] + rough - 255) <= 1);
  const toksvig = t.bake("wall_roughness.png", "--normal", "ridges.png", "--widening", "toksvig");
  assert.ok(Math.abs(lastTexel(toksvig)[0] - 255 * ((2 * 0.2) / 0.8) ** 0.25) <= 2);
});

test("the cutoff reaches the coverage", () => {
  for (const cutoff of [0.25, 0.75]) {
    const { ktx, stdout } = t.bake("wires.png", "--cutoff", cutoff);
    assert.match(stdout, new RegExp(`role cutout .*cutoff ${cutoff}`));
    const alphas = t.levelImage(ktx, 3).values.filter((_, i) => i % 4 === 3);
    const passing = alphas.filter((alpha) => alpha >= 255 * cutoff).length / alphas.length;
    assert.ok(passing > 0.1 && passing < 0.4, `${passing}`);
  }
});

test("--channels gives each channel its meaning", () => {
  const baked = t.bake("ridges.png", "--channels", "Min, max", "--swizzle", "rrr1");
  assert.match(baked.stdout, /channels min,max,mean,mean/);
  assert.deepEqual(lastTexel(baked), [51, 204, 128, 255]);
});

test("an option that found no use is reported, but not in a batch", () => {
  assert.match(t.bake("wires.png", "--normal", "ridges.png").stderr, /--normal was not used/);
  assert.match(t.bake("ridges.png", "--cutoff", 0.3).stderr, /--cutoff was not used/);
  assert.match(t.bake("wall_orm.png", "--flip-green").stderr, /normal maps were not used/);
  const inputs = ["wires.png", "ridges.png", "wall_orm.png"];
  const { stdout, stderr } = t.multum("bake", ...inputs, "-o", "all/", "--normal", "ridges.png");
  assert.equal(stderr, "");
  assert.match(stdout, /role cutout.*\n.*role normal.*\n.*role orm.*widened by the normals/);
});

test("a missing normal map is named, and the output stays whole", () => {
  fs.writeFileSync("kept.ktx2", "before");
  const result = t.attempt("bake", "wall_orm.png", "--normal", "gone.png", "-o", "kept.ktx2");
  t.assertRefused(result, 1, /gone\.png/);
  assert.equal(fs.readFileSync("kept.ktx2", "utf8"), "before");
});

test("a normal map that is read beside its base gives what one thread does", () => {
  draw("big_normal.png", 160, (x, y) => [x % 2 && y < 50 ? 204 : 100, 128, 240, 255]);
  draw("big_roughness.png", 160, (x) => [x, x, x, 255]);
  draw("red_roughness.png", 160, (x) => [x, 0, 0, 255]);
  const bytes = (...args) => {
    t.multum("bake", ...args, "-o", "beside.ktx2");
    return fs.readFileSync("beside.ktx2");
  };
  const plain = bytes("big_roughness.png");
  for (const [differs, ...args] of [
    [true, "big_roughness.png", "--normal", "big_normal.png"],
    [true, "big_roughness.png", "--normal", "big_normal.png", "--flip"],
    [false, "big_roughness.png", "--normal", "red_roughness.png", "--check-normal"],
    [true, "red_roughness.png", "--normal", "big_normal.png"],
  ]) {
    const both = bytes(...args, "--threads", "2");
    assert.ok(both.equals(bytes(...args, "--threads", "1")), args.join(" "));
    assert.equal(!both.equals(plain), differs);
  }
  fs.writeFileSync("cut_normal.png", fs.readFileSync("big_normal.png").subarray(0, 200));
  const cut = ["--normal", "cut_normal.png", "--threads", "2", "-o", "beside.ktx2"];
  t.assertRefused(t.attempt("bake", "big_roughness.png", ...cut), 1, /cut_normal.png: /);
});
