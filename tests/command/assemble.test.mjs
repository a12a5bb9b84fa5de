// One texture from several files.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as t from "./support.mjs";

function solid(file, red, side = 4) {
  t.writePng(file, side, side, { texel: () => [red, 0, 0, 255] });
  return file;
}

/** The red of each image's first texel. */
function reds({ width, height, channels, values }) {
  const size = width * height * channels;
  return Array.from({ length: values.length / size }, (_, i) => values[i * size]);
}

const refused = (args, status, cause) =>
  t.assertRefused(t.attempt("bake", ...args, "-o", "out.ktx2"), status, cause);
const faces = (names) => names.split(" ").map((name, i) => solid(`${name}.png`, i));
const inOrder = [0, 1, 2, 3, 4, 5];

test("another reader finds the shape of an array, a cube array and a volume", () => {
  const files = Array.from({ length: 12 }, (_, i) => solid(`image${i}.png`, 10 * i));
  for (const [options, shape, summary] of [
    [["--array"], [0, 12, 1, 3], /12 layers of 4x4 /],
    [["--array", "--cube"], [0, 2, 6, 3], /2 layers of 4x4 cube /],
    [["--volume", "--wrap", "clamp,mirror,repeat"], [12, 0, 1, 4], /4x4x12 /],
  ]) {
    const { ktx, image, stdout } = t.bake(...files, ...options);
    assert.deepEqual([ktx.pixelDepth, ktx.layerCount, ktx.faceCount, ktx.levels.length], shape);
    assert.deepEqual(
      reds(image),
      files.map((_, i) => 10 * i),
    );
    assert.match(stdout, summary);
    const packed = t.bake(...files, ...options, "--zstd", "1").ktx;
    assert.deepEqual(Buffer.from(t.levelBytes(packed, 1)), Buffer.from(t.levelBytes(ktx, 1)));
    t.multum("bake", ...files, ...options, "--format", "astc-4x4", "-o", "blocks.ktx2");
    assert.equal(t.lastImage(t.readKtx2("blocks.ktx2"), 0, 12).values[0], 110);
  }
});

test("a third wrap mode is for the depth", () => {
  const slices = [255, 0, 0, 0, 0, 0, 0, 0].map((red, z) => solid(`z${z}.png`, red));
  const last = (wrap) =>
    reds(
      t.levelImage(
        t.bake(...slices, "--volume", "--filter", "tent", "--role", "data", "--wrap", wrap).ktx,
        1,
      ),
    )[3];
  assert.deepEqual(["repeat", "clamp,clamp,repeat", "repeat,repeat"].map(last), [32, 32, 0]);
  refused([...slices, "--array", "--wrap", "clamp,clamp,repeat"], 2, /only with --volume/);
});

test("numbers without leading zeros are put in order, unless the order was chosen", () => {
  const numbers = Array.from({ length: 12 }, (_, i) => i + 1);
  const files = numbers.map((n) => solid(`slice${n}.png`, n));
  const inLocale = [...files.slice(9), ...files.slice(0, 9)];
  for (const sorted of [[...files].sort(), inLocale]) {
    const { image, stdout } = t.bake(...sorted, "--volume");
    assert.deepEqual(reds(image), numbers);
    assert.match(stdout, /reordered/);
  }
  assert.equal(reds(t.bake(...inLocale, "--volume", "--keep-order").image)[0], 10);
  assert.deepEqual(reds(t.bake(...files.reverse(), "--array").image), numbers.reverse());
});

test("faces named by axis come out right from any glob", () => {
  for (const names of [
    "posx negx posy negy posz negz",
    "px nx py ny pz nz",
    "sky_+X sky_-X sky_+Y sky_-Y sky_+Z sky_-Z",
    "skyXpos skyXneg skyYpos skyYneg skyZpos skyZneg",
    "a-pos-x-64px a-neg-x-64px a-pos-y-64px a-neg-y-64px a-pos-z-64px a-neg-z-64px",
  ])
    assert.deepEqual(reds(t.bake(...faces(names).sort(), "--cube").image), inOrder, names);
  assert.deepEqual(reds(t.bake(...faces("px nx py ny nz pz"), "--cube").image), inOrder);
});

test("faces named by view must be listed in order", () => {
  for (const names of ["right left top bottom front back", "skyrt skylf skyup skydn skyft skybk"]) {
    assert.deepEqual(reds(t.bake(...faces(names), "--cube").image), inOrder);
    refused([...faces(names).sort(), "--cube"], 2, /out of order.*\+X -X/);
  }
});

test("a panorama's middle is +Z, with +X to its right", () => {
  const texel = (x, y) => [y < 5 ? 2 : y > 26 ? 3 : [5, 1, 4, 0][((x + 8) >> 4) % 4], 0, 0, 255];
  t.writePng("panorama.png", 64, 32, { texel });
  const { ktx, image } = t.bake("panorama.png", "--cube");
  assert.equal(ktx.pixelWidth, 16);
  assert.deepEqual(
    inOrder.map((face) => image.values[4 * (256 * face + 16 * 8 + 8)]),
    inOrder,
  );
  assert.equal(t.bake("panorama.png", "--cube", "--face-size", "5").ktx.pixelWidth, 5);
  t.writePng("cross.png", 64, 48);
  refused(["cross.png", "--cube"], 2, /cross.png: is 64x48; a cube takes six/);
});

test("a grey, opaque first layer does not decide for the others", () => {
  t.tool(
    "convert",
    "-size",
    "4x4",
    "xc:gray50",
    "-depth",
    "8",
    "-define",
    "png:color-type=0",
    "grey.png",
  );
  t.writePng("glass.png", 4, 4, { texel: () => [1, 2, 3, 100] });
  const { values } = t.bake("grey.png", "glass.png", "--array").image;
  assert.deepEqual([...values.subarray(60, 68)], [127, 127, 127, 255, 1, 2, 3, 100]);
});

test("given levels may be listed by any name, and a wrong one is named", () => {
  const levels = [16, 8, 4].map((side) => solid(`icon${side}.png`, side, side));
  const { ktx } = t.bake(...levels, "--given-levels", "3");
  assert.deepEqual(
    ktx.levels.map((_, i) => reds(t.levelImage(ktx, i))[0]),
    [16, 8, 4, 4, 4],
  );
  refused(
    [levels[0], solid("odd.png", 0, 7), "--given-levels", "2"],
    2,
    /odd.png: is 7x7.* must be 8x8/,
  );
  refused([...levels, "--given-levels", "2"], 2, /3 inputs do not make 2 levels/);
});

test("a pack takes files, their channels and constants, and no curve", () => {
  const gamma = t.pngChunk("gAMA", [0, 1, 0x86, 0xa0]);
  t.writePng("ao.png", 2, 2, { texel: () => [70, 70, 70, 255], first: [gamma] });
  t.writePng("arm.png", 8, 4, { texel: () => [100, 200, 3, 4] });
  const { ktx, image, stdout } = t.bake("ao.png", "arm.png:b", "0.2", "arm.png:A", "--pack");
  assert.deepEqual([image.width, image.height, ...image.values.subarray(-4)], [8, 4, 70, 3, 51, 4]);
  assert.equal(ktx.vkFormat, 37);
  assert.match(stdout, /enlarged.*role data/);
  refused(["ao.png", "arm.png", "--pack"], 2, /arm.png: its channels differ/);
  refused(["ao.png", "0,5", "--pack"], 2, /point for decimals/);
  refused(["0.5", "1", "--pack"], 2, /no size/);
});

test("no file that a bake reads is written over", () => {
  t.multum("bake", solid("plain.png", 9), "-o", "kept.ktx2");
  const before = fs.readFileSync("kept.ktx2");
  for (const args of [
    ["plain.png", "kept.ktx2", "--array"],
    ["plain.png:r", "kept.ktx2:g", "--pack"],
    ["--roughness", "0.5", "--normal", "kept.ktx2"],
    ["plain.png", "--role", "orm", "--normal", "kept.ktx2"],
    ["plain.png", "--atlas", "kept.ktx2"],
  ])
    t.assertRefused(t.attempt("bake", ...args, "-o", "kept.ktx2"), 1, /is the input file/);
  t.assertRefused(
    t.attempt("bake", "plain.png", "missing.png", "--array", "-o", "kept.ktx2"),
    1,
    /missing.png/,
  );
  t.assertRefused(
    t.attempt("bake", "plain.png", solid("kept.png", 1), "--normal", "kept.ktx2", "-o", "./"),
    1,
    /is the input file/,
  );
  assert.deepEqual(fs.readFileSync("kept.ktx2"), before);
  assert.ok(!fs.existsSync("plain.ktx2"));
});

test("a cube is drawn where its panorama is", () => {
  t.writePng("world.png", 128, 64, { texel: (x, y) => [2 * x, 4 * y, 0, 255] });
  t.multum("bake", "world.png", "--cube", "--role", "color", "-o", "world.ktx2");
  const draw = (...args) => {
    t.multum("render", ...args, "--scene", "sphere", "--size", "32x32", "-o", "drawn.png");
    return t.readPng("drawn.png");
  };
  t.assertSameImage(draw("world.ktx2"), draw("world.png", "--tiling", "0.25"), 6);
});

test("a constant roughness takes the normal map's size, and is widened by it", () => {
  t.writePng("ridges.png", 16, 8, { texel: (x) => [x % 2 ? 217 : 38, 128, 218, 255] });
  const { ktx, image, stdout } = t.bake("--roughness=0.2", "--normal", "ridges.png");
  assert.deepEqual([image.width, image.height, image.channels], [16, 8, 1]);
  assert.ok(image.values.every((value) => value === 51));
  assert.ok(t.levelImage(ktx, 1).values.every((value) => value > 51));
  assert.match(stdout, /role roughness/);
  refused(["--roughness", "0.2"], 2, /takes a normal map/);
});

test("an automatic role suits every layer, and never makes a volume impossible", () => {
  const wire = (x, y) => [90 + x, 80 + y, 70, (x + y) % 8 < 2 ? 255 : 0];
  t.writePng("fence.png", 64, 64, { texel: wire });
  t.writePng("gate.png", 64, 64, { texel: (x, y) => wire(y, x) });
  const files = ["gate.png", "fence.png"];
  assert.match(t.bake(...files, "--array").stdout, /role cutout/);
  assert.match(t.bake(...files, "--volume").stdout, /role color/);
  t.writePng("flat.png", 8, 8, { texel: () => [128, 128, 255, 255] });
  for (const name of ["a_normal.png", "b_normal.png"]) fs.copyFileSync("flat.png", name);
  assert.match(t.bake("a_normal.png", "b_normal.png", "--volume").stdout, /role normal/);
});

test("a curve counts for colour layers, but not once the texels show normals", () => {
  const linear = [t.pngChunk("gAMA", [0, 1, 0x86, 0xa0])];
  for (const [texel, red] of [
    [() => [128, 20, 20, 255], 188],
    [(x) => [[128, 160, 128, 95][x % 4], [160, 128, 95, 128][x % 4], 251, 255], 128],
  ]) {
    t.writePng("one.png", 32, 32, { texel });
    t.writePng("two.png", 32, 32, { texel, first: linear });
    assert.deepEqual(reds(t.bake("one.png", "two.png", "--array").image), [128, red]);
  }
});
