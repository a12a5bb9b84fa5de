// Atlases through the command: the files that name regions, as tools and people save them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  assertRefused,
  attempt,
  bake,
  levelImage,
  multum,
  pngChunk,
  readKtx2,
  writePng,
} from "./support.mjs";

const red = [255, 0, 0, 255];
const blue = [0, 0, 255, 255];
const green = [0, 255, 0, 255];

// A red sprite of 8x16 and a blue one of 16x8, on green.
const sprites = (x, y) => (x < 8 ? red : x >= 16 && y < 8 ? blue : green);
writePng("sheet.png", 32, 16, { texel: sprites });

const frame = (x, y, w, h, more) => ({ frame: { x, y, w, h }, rotated: false, ...more });
const frames = { red: frame(0, 0, 8, 16), blue: frame(16, 0, 16, 8) };
const polygon = (x, y, w, h) =>
  frame(0, 0, 32, 16, {
    verticesUV: [0, 1, 2, 3].map((i) => [x + (i % 2) * w, y + (i >> 1) * h]),
    triangles: [
      [0, 1, 2],
      [2, 1, 3],
    ],
  });
const list = Object.entries(frames).map(([filename, rest]) => ({ filename, ...rest }));
const meta = { image: "sheet.png", size: { w: 32, h: 16 } };

function save(name, content) {
  const isBytes = typeof content === "string" || Buffer.isBuffer(content);
  fs.writeFileSync(name, isBytes ? content : JSON.stringify(content, null, 1));
  return name;
}

function texelAt(ktx, level, x, y) {
  const { width, values } = levelImage(ktx, level);
  return [...values.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
}

function bakedBytes(...options) {
  bake("sheet.png", ...options);
  return fs.readFileSync("baked.ktx2");
}

const refusal = (...options) => attempt("bake", "sheet.png", "-o", "no.ktx2", ...options);
const expected = bakedBytes("--atlas", save("sheet.json", { frames, meta }));

test("sprites stay pure, the gutter goes, and the summary says how far", () => {
  const { ktx, stdout } = bake("sheet.png", "--atlas", "sheet.json", "--stop-when-mixed");
  assert.match(stdout, /5 levels.*2 regions, apart through level 4/);
  for (let level = 0; level < 5; level++) {
    const { width, height } = levelImage(ktx, level);
    for (let i = 0; i < width * height; i++)
      assert.equal(texelAt(ktx, level, i % width, Math.floor(i / width))[1], 0);
    assert.deepEqual(texelAt(ktx, level, 0, 0), red);
    assert.deepEqual(texelAt(ktx, level, width - 1, height - 1), blue);
  }
});

const text = JSON.stringify({ frames, meta }, null, 1);
const sameSheets = {
  "an array": { frames: list, meta },
  "no meta": { frames },
  "a rotated frame": { frames: { ...frames, blue: frame(16, 0, 8, 16, { rotated: true }) } },
  "a trimmed frame": {
    frames: {
      ...frames,
      red: frame(0, 0, 8, 16, {
        trimmed: true,
        spriteSourceSize: { x: 5, y: 3, w: 8, h: 16 },
        sourceSize: { w: 64, h: 64 },
      }),
    },
  },
  "aliases, parts and empty frames": {
    frames: { ...frames, again: frames.red, part: frame(2, 2, 4, 4), none: frame(9, 9, 0, 0) },
  },
  "a multipack": {
    textures: [
      { image: "other.png", size: { w: 64, h: 64 }, frames: [frame(0, 0, 64, 64)] },
      { image: "pages\\Sheet.webp", size: meta.size, frames: list },
    ],
  },
  "Aseprite's fields": {
    frames: list.map((each) => ({ ...each, duration: 100 })),
    meta: { ...meta, scale: "1", frameTags: [], layers: [{ name: "Layer" }], slices: [] },
  },
  "twice the size": {
    frames: { red: frame(0, 0, 16, 32), blue: frame(32, 0, 32, 16) },
    meta: { size: { w: 64, h: 32 } },
  },
  "polygons whose frames overlap": {
    frames: [polygon(0, 0, 8, 16), polygon(16, 0, 16, 8)],
  },
  reals: text.replace(/: (\d+)/g, ": $1.0"),
  "a byte order mark and CRLF": "\uFEFF" + text.replaceAll("\n", "\r\n"),
};
for (const [name, content] of Object.entries(sameSheets))
  test(`a sheet with ${name} gives the same texture`, () =>
    assert.deepEqual(bakedBytes("--atlas", save("other.json", content)), expected));

const wrongSheets = [
  [{ frames: { wide: frame(20, 0, 16, 8) } }, /frame 'wide', 16x8 at 20,0, .* 32x16 image/],
  [{ frames: [frame(0, -1, 4, 4)] }, /frame '0', .* does not lie within/],
  [{ frames: [frame(0, 0, 1e300, 4)] }, /does not lie within/],
  [{ frames, meta: { size: { w: 30, h: 15 } } }, /sheet of 30x15, but the image is 32x16/],
  [{ frames: { a: { frame: { x: "0", y: 0, w: 4, h: 4 } } } }, /frame 'a' lacks .* numbers/],
  [{ frames: { a: frame(0, 0, 4, 4, { rotated: "true" }) } }, /neither true nor false/],
  [{ textures: [{ image: "a.png" }, { image: "b.png" }] }, /none of its 2 textures is 'sheet.png'/],
  [[], /no "frames"/],
  [{ frames: [{ ...polygon(0, 0, 4, 4), triangles: [[0, 1, 4]] }] }, /without three/],
  [text.replace('"blue"', '"red"'), /its own name/],
  [text.slice(0, 50), /as JSON \(line \d+/],
  [Buffer.from("\uFEFF" + text, "utf16le"), /save it as UTF-8/],
  ["<plist/>", /TexturePacker's JSON/],
];
test("a wrong sheet is refused with its cause", () => {
  for (const [content, pattern] of wrongSheets) {
    const result = refusal("--atlas", save("wrong.json", content));
    assertRefused(result, 1, pattern);
    assert.match(result.stderr, /wrong\.json: /);
  }
  assertRefused(refusal("--atlas", "missing.json"), 1, /missing\.json: cannot open/);
});

test("options that contradict each other are usage errors", () => {
  assertRefused(refusal("--margin", "2"), 2, /need --grid/);
  assertRefused(refusal("--grid", "2x1", "--atlas", "sheet.json"), 2, /one of --atlas, --grid/);
  assertRefused(refusal("--stop-when-mixed"), 2, /needs --atlas or --grid/);
  assertRefused(refusal("--grid", "2x3"), 1, /sheet\.png: .*32x16 .* 3 rows/);
});

test("regions belong to the upright picture", () => {
  // Orientation 6: the stored picture is shown a quarter turn clockwise.
  const exif = Buffer.from("4d4d002a00000008000101120003000000010006000000000000", "hex");
  writePng("turned.png", 16, 32, {
    texel: (x, y) => sprites(31 - y, x),
    first: [pngChunk("eXIf", exif)],
  });
  bake("turned.png", "--atlas", "sheet.json");
  assert.deepEqual(fs.readFileSync("baked.ktx2"), expected);

  multum("bake", "sheet.png", "-o", "flipped.ktx2", "--flip", "--levels", "1");
  multum("bake", "flipped.ktx2", "-o", "again.ktx2", "--atlas", "sheet.json");
  const flipped = bake("sheet.png", "--atlas", "sheet.json", "--flip").ktx;
  assert.deepEqual(levelImage(readKtx2("again.ktx2")), levelImage(flipped));
  assert.deepEqual(texelAt(flipped, 0, 31, 15), blue);
  assert.deepEqual(texelAt(flipped, 0, 31, 0), blue);
});

/** Two triangles' UVs over a box of the sheet's texels. */
function quad(x, y, w, h) {
  const corner = (i) => [(x + (i % 2) * w) / 32, (y + (i >> 1) * h) / 16];
  return [0, 1, 2, 2, 1, 3].map(corner);
}

function writeGltf(meshes, sampler = {}) {
  const positions = [0, 1, 2, 2, 1, 3].flatMap((i) => [i % 2, i >> 1, 0]);
  const floats = new Float32Array([...positions, ...meshes.flatMap((m) => m.uvs.flat())]);
  const accessor = (type, byteOffset) => ({
    bufferView: 0,
    componentType: 5126,
    count: 6,
    type,
    byteOffset,
  });
  return save("model.gltf", {
    asset: { version: "2.0" },
    buffers: [
      {
        byteLength: floats.byteLength,
        uri: `data:application/octet-stream;base64,${Buffer.from(floats.buffer).toString("base64")}`,
      },
    ],
    bufferViews: [{ buffer: 0, byteLength: floats.byteLength }],
    accessors: [accessor("VEC3", 0), ...meshes.map((_, i) => accessor("VEC2", 72 + 48 * i))],
    samplers: [sampler],
    images: meshes.map((m) => ({ uri: m.image })),
    textures: meshes.map((_, source) => ({ source, sampler: 0 })),
    materials: meshes.map((_, index) => ({ emissiveTexture: { index } })),
    meshes: meshes.map((_, i) => ({
      primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: i + 1 }, material: i }],
    })),
    nodes: meshes.map((_, mesh) => ({ mesh })),
    scenes: [{ nodes: meshes.map((_, i) => i) }],
    scene: 0,
  });
}

test("a model's islands are those of the meshes that use the image", () => {
  const model = writeGltf([
    { uvs: quad(0, 0, 8, 16), image: "textures/sheet.jpg" },
    { uvs: quad(16, 0, 16, 8), image: "sheet.png" },
    { uvs: quad(1, 1, 30, 14), image: "other.png" },
  ]);
  assert.deepEqual(bakedBytes("--atlas", model), expected);
  fs.copyFileSync("sheet.png", "unnamed.png");
  assert.match(bake("unnamed.png", "--atlas", model).stdout, / 1 region/);
});

test("UVs outside 0..1 follow the model's sampler", () => {
  const placed = {
    10497: [quad(-64, 16, 8, 16), quad(48, -32, 16, 8)],
    33648: [quad(-8, 16, 8, 16), quad(32, 24, 16, 8)],
    33071: [quad(-50, -9, 58, 40), quad(16, -100, 99, 108)],
  };
  for (const [mode, quads] of Object.entries(placed)) {
    const meshes = quads.map((uvs) => ({ uvs, image: "sheet.png" }));
    const model = writeGltf(meshes, { wrapS: Number(mode), wrapT: Number(mode) });
    assert.deepEqual(bakedBytes("--atlas", model), expected, mode);
  }
});

test("a model without UVs is refused", () => {
  const model = save("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  assertRefused(refusal("--atlas", model), 1, /bare\.obj: .*no triangles with UVs/);
});
