// What PNG, KTX, EXR and Radiance headers say of colour and order, against their standards' values.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import zlib from "node:zlib";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

const { be32, f32, u32, join, assertNear, baked } = h;
const srgb8 = (...light) => [...light.map((value) => 255 * h.toSrgb(value)), 255];
const FLOATS = ["--format", "rgba32f"];

/** A KTX2 of one 16-bit colour, with other numbers in its descriptor. */
function tagged(rgb, { model = 1, primaries = 1, transfer }, ...more) {
  h.png(
    "plain.png",
    16,
    rgb.map((value) => Math.round(65535 * value)),
  );
  t.multum("bake", "plain.png", ...more, "-o", "a.ktx2", "--role", "data");
  const bytes = fs.readFileSync("a.ktx2");
  bytes.set([model, primaries, transfer], bytes.readUInt32LE(48) + 12);
  return h.save("a.ktx2", bytes);
}

// name, KTX2's number, cICP's number, a value, its light
const transfers = [
  ["BT.709", 3, 1, 0.5, 0.25959],
  ["gamma 2.2", 4, 4, 0.5, 0.21764],
  ["BT.1886", 7, 0, 0.5, 0.18946],
  ["HLG's scene light", 8, 0, 0.5, 0.31451],
  ["HLG's display light", 9, 18, 0.5, 50.7 / 203.15],
  ["PQ at reference white", 10, 16, 0.58069, 1],
  ["PQ at 1000 cd/m^2", 10, 16, 0.75183, 1000 / 203],
  ["DCI-P3", 12, 0, 0.5, 0.16494],
  ["gamma 2.8", 14, 5, 0.5, 0.14359],
  ["ST 240", 15, 7, 0.5, 0.26504],
  ["ACEScc", 16, 0, 0.41359, 0.18],
  ["ACEScct", 17, 0, 0.41359, 0.18],
  ["Adobe RGB", 18, 0, 0.5, 0.21776],
];

for (const [name, transfer, cicp, value, light] of transfers) {
  test(`${name} becomes linear light`, () => {
    const expected = [light, light, light, 1];
    const file = tagged([value, value, value], { transfer });
    assertNear(baked(file), expected, light / 500);
    t.multum("extract", file, "-o", "out.exr");
    assertNear(h.texelOf(t.readExr("out.exr")), expected, light / 500);
    const code = Math.round(65535 * value);
    assert.equal(baked(file, "--role", "data")[0], code);
    if (!cicp) return;
    for (const [type, samples] of [
      [2, [code, code, code]],
      [0, [code]],
    ]) {
      h.png("a.png", 16, samples, { type, chunks: { cICP: [1, cicp, 0, 1] } });
      assertNear(baked("a.png", "--role", "color"), expected, light / 500);
    }
  });
}

test("a tagged array is converted, and a tagged file is not drawn as it stands", () => {
  const file = tagged([0.58069, 0, 0], { transfer: 10, primaries: 4 }, "plain.png", "--array");
  const { image, ktx } = t.bake(file);
  assertNear(h.texelOf(image, 1), [1.6605, -0.1246, -0.0182, 1], 0.003); // ITU-R BT.2407
  assert.equal(ktx.dataFormatDescriptor[0].colorPrimaries, 1);
  assert.equal(h.infoOn(file).color_space, "PQ");
  t.assertRefused(t.attempt("view", file, "-o", "a.html"), 1, /tagged PQ/);
});

test("primaries that a texture cannot record are converted, and the others kept", () => {
  const adobe = tagged([0.5, 0.3, 0.3], { transfer: 1, primaries: 11 });
  assertNear(baked(adobe, ...FLOATS), [0.5797, 0.3, 0.3, 1], 0.001);
  const { image, ktx } = t.bake(tagged([0.5, 0.3, 0.3], { transfer: 1, primaries: 4 }), ...FLOATS);
  assertNear(h.texelOf(image), [0.5, 0.3, 0.3, 1], 0.001);
  assert.equal(ktx.dataFormatDescriptor[0].colorPrimaries, 4);
  t.multum("extract", "baked.ktx2", "-o", "wide.exr");
  assert.equal(h.infoOn("wide.exr").primaries, "bt2020");
});

test("wide primaries are converted for a container that cannot record them", () => {
  const values = [0.5, 0.3, 0.3, 1];
  const bt709 = [0.6321, 0.2751, 0.2964, 1]; // by ITU-R BT.2407's matrix
  for (const layers of [[], ["plain.png", "--array"]]) {
    const file = tagged([0.5, 0.3, 0.3], { transfer: 1, primaries: 4 }, ...layers);
    for (const output of ["out.dds", "out.ktx"]) {
      for (const [options, expected] of [
        [[], bt709],
        [["--transfer", "linear"], values],
        [["--role", "data"], values],
      ]) {
        t.multum("bake", file, "-o", output, ...FLOATS, ...options);
        assertNear(baked(output, "--role", "data"), expected, 0.001, `${output} ${options}`);
      }
    }
  }
  const encoded = [0.5, 0.3, 0.3].map(h.toSrgb);
  t.multum(
    "bake",
    tagged(encoded, { transfer: 2, primaries: 4 }),
    "-o",
    "a.astc",
    "--format",
    "astc-4x4",
  );
  assertNear(h.texelOf(h.extracted("a.astc")), srgb8(...bt709.slice(0, 3)), 1);
});

test("an array's profiles wait for its role, and then convert each layer as it is alone", () => {
  const profile = zlib.deflateSync(h.profileWithGamma(1.5), { level: 0 });
  const chunks = { iCCP: join("gamma\0\0", profile) };
  const normals = h.png("a.png", 8, [140, 116, 254, 116, 140, 254], { chunks });
  const { image, stdout } = t.bake(normals, normals, "--array");
  assert.match(stdout, /role normal/);
  assert.doesNotMatch(stdout, /ICC profile/);
  assert.deepEqual(h.texelOf(image), [140, 116, 254, 255]);

  const rgb = [200, 100, 50];
  const alone = baked(h.png("a.png", 8, rgb, { chunks }));
  assert.notDeepEqual(alone, [...rgb, 255]);
  for (const options of [[], ["--role", "color"]]) {
    const array = t.bake(
      h.png("plain.png", 8, rgb),
      "a.png",
      "--array",
      "--keep-order",
      ...options,
    );
    assert.match(array.stdout, /ICC profile converted/);
    assert.deepEqual([h.texelOf(array.image), h.texelOf(array.image, 1)], [[...rgb, 255], alone]);
  }
});

test("what cannot be converted is refused by name, unless the options say what it is", () => {
  for (const [tags, name] of [
    [{ transfer: 6 }, /S-Log2/],
    [{ transfer: 99 }, /unknown transfer function/],
    [{ transfer: 1, primaries: 99 }, /unknown primaries/],
    [{ transfer: 1, model: 2 }, /YUV/],
  ]) {
    h.assertBakeRefused(tagged([0.5, 0.5, 0.5], tags), name);
    assertNear(baked("a.ktx2", "--transfer", "linear"), [0.5, 0.5, 0.5, 1], 0.001);
  }
  h.assertBakeRefused(h.png("a.png", 8, [1, 2, 3], { chunks: { cICP: [1, 17, 0, 1] } }), /ST 428/);
  h.assertBakeRefused(h.png("a.png", 8, [1, 2, 3], { chunks: { cICP: [1, 13, 1, 1] } }), /matrix/);
});

test("KTXorientation's first and third axes are followed", () => {
  t.writePng("0.png", 2, 1, { texel: (x) => [x, 0, 0, 255] });
  t.writePng("1.png", 2, 1, { texel: (x) => [2 + x, 0, 0, 255] });
  for (const [file, from, to, reds] of [
    ["a.ktx2", "ruo", "ruo", [0, 1, 2, 3]],
    ["a.ktx2", "ruo", "ldi", [1, 0, 3, 2]],
    ["a.ktx2", "ruo", "rdo", [2, 3, 0, 1]],
    ["a.ktx", "S=r,T=u,R=o", "S=l,T=d,R=o", [3, 2, 1, 0]],
  ]) {
    t.multum("bake", "0.png", "1.png", "--volume", "--flip", "--role", "data", "-o", file);
    const bytes = fs.readFileSync(file);
    bytes.write(to, bytes.indexOf(from));
    const { values } = t.bake(h.save(file, bytes), "--role", "data").image;
    assert.deepEqual([values[0], values[4], values[8], values[12]], reds);
  }
});

test("KTX 1's signed types and base formats are followed", () => {
  const ktx1 = (type, layout, internal, base, texel) =>
    h.save(
      "a.ktx",
      Buffer.from("\xabKTX 11\xbb\r\n\x1a\n", "latin1"),
      u32(0x04030201, type, 1, layout, internal, base, 1, 1, 0, 0, 1, 1, 0, 4),
      texel,
    );
  const shown = (file) => h.texelOf(h.extracted(file));
  assert.deepEqual(shown(ktx1(0x1400, 0x8227, 0x8f95, 0x8227, [50, -50, 0, 0])), [178, 77, 0, 255]);
  assert.deepEqual(shown(ktx1(0x1401, 0x1908, 0x8051, 0x1907, [1, 2, 3, 4])), [1, 2, 3, 255]);
  assert.equal(h.infoOn(ktx1(0x1401, 0x8c42, 0x8c42, 0x1908, [1, 2, 3, 4])).srgb, true);
});

const P3 = be32(31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000);

test("PNG's colour chunks count in their order", () => {
  const rgb = [200, 100, 50];
  const [r, g, b] = rgb.map((value) => h.fromSrgb(value / 255));
  const p3 = srgb8(
    1.2249 * r - 0.2249 * g,
    1.042 * g - 0.042 * r,
    1.0983 * b - 0.0197 * r - 0.0786 * g,
  );
  const gamma = srgb8(...rgb.map((value) => (value / 255) ** 1.6));
  for (const [chunks, expected] of [
    [{ gAMA: be32(62500) }, gamma],
    [{ cHRM: P3 }, p3],
    [{ cICP: [12, 13, 0, 1], sRGB: [0] }, p3],
    [{ cICP: [1, 13, 0, 1], gAMA: be32(62500), cHRM: P3 }, [...rgb, 255]],
    [{ sRGB: [0], gAMA: be32(45455) }, [...rgb, 255]],
  ]) {
    assertNear(baked(h.png("a.png", 8, rgb, { chunks })), expected, 0.6, Object.keys(chunks));
    h.png("plain.png", 8, rgb);
    assertNear(h.texelOf(t.bake("plain.png", "a.png", "--array").image, 1), expected, 0.6);
    for (const name of ["a_normal.png", "a_albedo.png"])
      assert.deepEqual(baked(h.png(name, 8, rgb, { chunks })), [...rgb, 255]);
  }
  const grey = h.png("a.png", 8, [100, 77], { type: 4, chunks: { gAMA: be32(62500) } });
  assertNear(baked(grey), [gamma[1], gamma[1], gamma[1], 77], 0.6);
});

test("a gamma never touches normals that only their texels give away", () => {
  const file = h.png("a.png", 8, [140, 116, 254, 116, 140, 254], { chunks: { gAMA: be32(62500) } });
  for (const more of [[], [file, "--array"]]) {
    const { image, stdout } = t.bake(file, ...more);
    assert.deepEqual(h.texelOf(image), [140, 116, 254, 255]);
    assert.doesNotMatch(stdout, /converted/);
  }
});

test("a narrow range and shifted samples are stretched to the full range", () => {
  const narrow = { cICP: [1, 13, 0, 0] };
  assert.deepEqual(
    baked(h.png("a.png", 8, [16, 235, 126], { chunks: narrow })),
    [0, 255, 128, 255],
  );
  const deep = (samples, chunks) =>
    baked(h.png("a.png", 16, samples, { chunks }), "--role", "data");
  assert.deepEqual(deep([0, 4096, 60160], narrow), [0, 0, 65535, 65535]);
  assert.deepEqual(
    deep([0xffc0, 0x8000, 0x8001], { sBIT: [10, 10, 10] }),
    [65535, 32800, 0x8001, 65535],
  );
});

test("an EXR's picture is found among its channels", () => {
  const [a, b, c] = [[0.25], [-2], [3]];
  const vector = t.bake(h.exr("a.exr", { X: a, Y: b, Z: c }));
  assert.deepEqual(h.texelOf(vector.image), [0.25, -2, 3, 1]);
  assert.match(vector.stdout, /role data/);
  for (const [channels, expected] of [
    [{ "N.x": a, "N.y": b, "N.z": c }, [0.25, -2, 3, 1]],
    [{ U: a, V: b }, [0.25, -2, 0, 1]],
    [{ Y: a, Z: c }, [0.25]],
    [{ G: c }, [3]],
    [{ "sky.red": c, "sky.green": a, "sky.blue": a, "N.X": b, "N.Y": b }, [3, 0.25, 0.25, 1]],
    [{ "v.Y": c, "v.A": a }, [3, 3, 3, 0.25]],
  ])
    assert.deepEqual(baked(h.exr("a.exr", channels), "--role", "data"), expected);
  h.assertBakeRefused(h.exr("a.exr", { Y: a, U: b, V: c }), /luminance and chroma/);
  h.assertBakeRefused(h.exr("a.exr", { "a.R": a, "b.R": b }), /a\.R, b\.R/);
});

const D65_XYZ = [0.95046, 1, 1.08906];

test("an EXR's chromaticities are converted unless a texture can record them", () => {
  const withXy = ([R, G, B], ...xy) =>
    h.exr("a.exr", { R: [R], G: [G], B: [B] }, [["chromaticities", "chromaticities", f32(...xy)]]);
  assertNear(baked(withXy(D65_XYZ, 1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)), [1, 1, 1, 1], 0.001);
  const dci = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351];
  assertNear(baked(withXy([2, 2, 2], ...dci)), [2, 2, 2, 1], 0.001);
  assertNear(baked(withXy([1, 0, 0], ...dci)), [1.1575, -0.0415, -0.018, 1], 0.002);
  assert.deepEqual(baked("a.exr", "--role", "data"), [1, 0, 0, 1]);
  const withId = (id) =>
    h.exr("a.exr", { R: [1], G: [1], B: [1] }, [["colorInteropID", "string", id]]);
  assert.equal(h.infoOn(withId("lin_ap1_scene")).primaries, "aces-ap1");
  h.assertBakeRefused(withId("ocio:acescct"), /colorInteropID/);
});

const radiance = (variables, resolution, ...pixels) =>
  h.save("a.hdr", `#?RADIANCE\n${variables}\n${resolution}\n`, ...pixels);

test("Radiance is read in all eight orders, and with the old runs", () => {
  const reds = (file) => [...t.bake(file).image.values].filter((_, i) => i % 4 === 0);
  for (const [resolution, order] of Object.entries({
    "-Y 2 +X 3": [1, 2, 3, 4, 5, 6],
    "-Y 2 -X 3": [3, 2, 1, 6, 5, 4],
    "+Y 2 +X 3": [4, 5, 6, 1, 2, 3],
    "+Y 2 -X 3": [6, 5, 4, 3, 2, 1],
    "+X 3 -Y 2": [1, 4, 2, 5, 3, 6],
    "+X 3 +Y 2": [4, 1, 5, 2, 6, 3],
    "-X 3 -Y 2": [3, 6, 2, 5, 1, 4],
    "-X 3 +Y 2": [6, 3, 5, 2, 4, 1],
  }))
    assert.deepEqual(
      reds(radiance("", resolution, ...order.map((red) => [red, 9, 9, 136]))),
      [1, 2, 3, 4, 5, 6],
    );
  assert.deepEqual(reds(radiance("", "-Y 1 +X 4", [7, 9, 9, 136], [1, 1, 1, 3])), [7, 7, 7, 7]);
});

test("Radiance's exposure, colour correction and primaries are undone", () => {
  const one = (variables, pixel = [8, 8, 8, 136]) => baked(radiance(variables, "-Y 1 +X 1", pixel));
  assert.deepEqual(one("EXPOSURE=2\nEXPOSURE= 2.0e0\nCOLORCORR=1 2 0.5\n"), [2, 1, 4, 1]);
  assert.deepEqual(one("GAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\n"), [8, 8, 8, 1]);
  const xyz = join(
    D65_XYZ.map((value) => Math.round(200 * value)),
    [136],
  );
  assertNear(one("FORMAT=32-bit_rle_xyze\n", xyz), [200, 200, 200, 1], 0.5);
  const adobe = "PRIMARIES=0.64 0.33 0.21 0.71 0.15 0.06 0.3127 0.329\n";
  assertNear(one(adobe, [1, 0, 0, 136]), [1.3984, 0, 0, 1], 0.001);
  t.tool("convert", "-size", "8x1", "xc:rgb(200,100,50)", "a.hdr");
  assertNear(baked("a.hdr"), [...[200, 100, 50].map((value) => h.fromSrgb(value / 255)), 1], 0.01);
});

test("sRGB channels beside data have sRGB's primaries", () => {
  for (const depth of [8, 16]) {
    const file = h.png("a.png", depth, [200, 100, 50, 25], { type: 6 });
    const { ktx } = t.bake(file, "--channels", "srgb,srgb,srgb,gloss");
    assert.deepEqual([ktx.vkFormat, ktx.dataFormatDescriptor[0].colorPrimaries], [43, 1]);
  }
});

test("16-bit colour is linear half floats, unless rgba16 is asked for", () => {
  const rgb = [50000, 30000, 9000];
  const light = [...rgb.map((value) => h.fromSrgb(value / 65535)), 1];
  const file = h.png("deep.png", 16, rgb);
  for (const more of [[], [file, "--array"], [...Array(5).fill(file), "--cube"]]) {
    const { image, ktx, stderr } = t.bake(file, ...more);
    assert.deepEqual([ktx.vkFormat, stderr], [97, ""]);
    assertNear(h.texelOf(image), light, 0.0005);
  }
  t.multum("bake", file, "-o", "deep.dds");
  assertNear(baked("deep.dds"), light, 0.0005);
  assert.deepEqual(baked(file, "--format", "rgba16"), [...rgb, 65535]);
});
