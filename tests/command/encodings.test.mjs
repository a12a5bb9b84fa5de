// Inputs whose values mean something only by their own encoding.
import test from "node:test";
import * as h from "./headers.mjs";
import * as t from "./support.mjs";

const { assertNear } = h;
const fill = (value) => Array(4).fill(value);
const flatPng = (file, width, height, texel) => {
  t.writePng(file, width, height, { texel: () => texel });
  return file;
};
const rebaked = (source, file, ...options) => {
  t.multum("bake", source, "-o", file, ...options);
  return file;
};

// One direction, (0.394, -0.394, 0.83), in each encoding.
const NORMAL = [178, 77, 234];
const unsigned = flatPng("a_normal.png", 4, 1, [...NORMAL, 255]);
const signed = h.exr("b_normal.exr", { R: fill(0.394), G: fill(-0.394), B: fill(0.83) });
const asNormals = (format) => ["--role", "normal", "--format", format];
const encodings = [
  unsigned,
  signed,
  rebaked(unsigned, "rg8_normal.ktx2", ...asNormals("rg8")),
  rebaked(unsigned, "rg16f_normal.ktx2", ...asNormals("rg16f")),
  rebaked(signed, "signed_xy_normal.dds", ...asNormals("rg16f")),
  flatPng("no_blue_normal.png", 4, 1, [178, 77, 0, 255]),
];

function assertNormalsThroughout(levels, message) {
  const ktx = t.readKtx2("baked.ktx2");
  for (let level = 0; level < levels; level++) {
    const { values } = t.levelImage(ktx, level);
    for (let i = 0; i < values.length; i += 4)
      assertNear([...values.subarray(i, i + 3)], NORMAL, 1, message);
  }
}

test("each layer of a normal map is decoded by its own sign and channels", () => {
  for (const first of encodings)
    for (const second of encodings)
      for (const role of [["--role", "normal"], []]) {
        t.bake(first, second, "--array", "--format", "rgba8", ...role);
        assertNormalsThroughout(3, `${first} ${second} ${role}`);
      }
});

test("so is each given level", () => {
  const small = h.exr("small.exr", { R: [0.394, 0.394], G: [-0.394, -0.394], B: [0.83, 0.83] });
  t.bake(encodings[2], small, "--given-levels", "2", ...asNormals("rgba8"));
  assertNormalsThroughout(2, "given levels");
});

test("a layer that cannot become a normal is refused by name", () => {
  const beside = (...rest) =>
    t.attempt("bake", unsigned, ...rest, "--array", "--role", "normal", "-o", "refused.ktx2");
  t.assertRefused(beside(encodings[2], "--object-space"), 2, /rg8_normal.*no z/);
  const grey = h.png("grey.png", 8, fill(9), { type: 0 });
  t.assertRefused(beside(grey), 2, /grey\.png.*is grey/);
});
