// What the viewer shows of each kind of file, against `multum extract` and known colours.
import assert from "node:assert/strict";
import test, { after } from "node:test";
import { closeBrowser } from "./browser.mjs";
import * as t from "./support.mjs";
import { assertColor, colorAt, view } from "./viewer.mjs";

after(closeBrowser);

const bake = (input, output, options = "") => {
  t.multum("bake", ...[input].flat(), "-o", output, ...options.split(" ").filter(Boolean));
  return output;
};
const FLAT = { layout: "single", filter: "NEAREST", shape: "flat" };

t.writePng("a.png", 24, 16, { texel: (x, y) => [x * 10, y * 16, (x * y * 3) & 255, 255] });
t.writePng("odd.png", 21, 13);
t.writePng("grey.png", 16, 16, { texel: (x, y) => [...Array(3).fill(x * 8 + y * 7), 255] });
t.writePng("bumps_normal.png", 24, 24, {
  texel: (x, y) => [70 + 5 * x, 190 - 5 * y, 240, 255],
});

/** The flat view, which fits the canvas's width, shows `extract`'s texels. */
async function assertShowsLevel(viewer, file, level, { aspect, from = [0, 1, 2], where = [] }) {
  t.multum("extract", file, "--level", level, ...where, "-o", "level.png");
  const { width, height, values, one } = t.readPng("level.png");
  const picture = await viewer.picture();
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const at = 4 * (y * width + x);
      const expected = from.map((c) => (c === null ? 0 : (255 * values[at + c]) / one));
      const shown = colorAt(picture, (x + 0.5) / width, 0.5 + ((y + 0.5) / height - 0.5) / aspect);
      assertColor(shown, expected, 2, `${file}, level ${level}, texel ${x},${y}`);
    }
  }
}

const square = { aspect: 1 };
const xy = { ...square, from: [0, 1, null] }; // `extract` rebuilds z, and a GPU does not
const wide = { aspect: 1.5 };
const cases = [
  [bake("a.png", "rgba8.ktx2"), wide],
  [bake("a.png", "data.ktx2", "--role data --format rgba16"), wide],
  [bake("a.png", "half.ktx2", "--format rgba16f --zstd 1"), wide],
  [bake("a.png", "float.ktx2", "--format rgba32f"), wide],
  [bake("a.png", "flip.ktx2", "--flip --format bc7"), wide, true],
  [bake("a.png", "bc1.dds", "--format bc1"), wide, true],
  [bake("a.png", "bc6h.ktx2", "--format bc6h"), wide, true],
  [bake("a.png", "astc.ktx", "--format astc-6x5"), wide, true],
  [bake("odd.png", "odd.ktx2", "--format bc7"), { aspect: 21 / 13 }, false],
  [bake("grey.png", "bc4.ktx2", "--role data --format bc4"), { ...square, from: [0, 0, 0] }, true],
  [bake("bumps_normal.png", "bc5.ktx2", "--role normal --format bc5"), xy, true],
  [bake("bumps_normal.png", "ra01.ktx2", "--role normal --format astc-4x4"), xy, true],
];

test("each format shows its texels, by the GPU's decoder and by ours", () =>
  view(
    cases.map(([file]) => file),
    async (viewer) => {
      await viewer.set(FLAT);
      for (const [index, [file, how, native]] of cases.entries()) {
        await viewer.set({ file: index });
        const show = await viewer.page.inputValue("#left [name=show]");
        assert.equal(show, /bc5|ra01/.test(file) ? "normal" : "rgb");
        await viewer.set({ show: "rgb", level: 0, ...(native && { native: true }) });
        assert.equal(/by this GPU/.test(await viewer.facts()), Boolean(native), file);
        await assertShowsLevel(viewer, file, 0, how);
        await viewer.set({ level: 2, ...(native && { native: false }) });
        assert.doesNotMatch(await viewer.facts(), /by this GPU/);
        await assertShowsLevel(viewer, file, 2, how);
      }
    },
  ));

function modestGpu() {
  const gl = WebGL2RenderingContext.prototype;
  const { getParameter } = gl;
  gl.getExtension = () => null;
  gl.getParameter = function (name) {
    return name === gl.MAX_TEXTURE_SIZE ? 12 : getParameter.call(this, name);
  };
}

test("a GPU with no extensions and small textures still shows blocks", () =>
  view(
    ["astc.ktx", "bc6h.ktx2"],
    async (viewer) => {
      await viewer.set({ ...FLAT, level: 1 });
      for (const [file, name] of ["astc.ktx", "bc6h.ktx2"].entries()) {
        await viewer.set({ file });
        assert.match(await viewer.facts(), /by Multum\. Too large for this GPU\. .*level 1, 12×8/);
        await assertShowsLevel(viewer, name, 1, wide);
      }
    },
    { prepare: modestGpu },
  ));

test("alpha, light and short chains", () => {
  t.writePng("glass.png", 8, 8, { texel: () => [255, 0, 0, 128] });
  t.writePng("bars.png", 8, 8, { texel: (x) => [0, 255, 0, x < 4 ? 255 : 0] });
  t.writePng("checks.png", 64, 64, { texel: (x, y) => [255 * ((x + y) % 2), 0, 0, 255] });
  const files = [
    bake("glass.png", "straight.ktx2"),
    bake("glass.png", "multiplied.ktx2", "--premultiply"),
    bake("bars.png", "bars.ktx2", "--role cutout"),
    bake("checks.png", "short.ktx2", "--levels 1"),
    bake("grey.png", "sun.ktx2", "--format rgba16f"),
  ];
  return view(files, async (viewer) => {
    const at = async (x) => colorAt(await viewer.picture(), x, 0.5);
    await viewer.set({ ...FLAT, background: "1 1 1" });
    assertColor(await at(0.5), [255, 187, 187], 1, "half red over white, in linear light");
    await viewer.set({ file: 1 });
    assertColor(await at(0.5), [255, 187, 187], 1, "the same, premultiplied");
    await viewer.set({ alpha: "test", cutoff: 0.6 });
    assertColor(await at(0.5), [255, 255, 255]);
    await viewer.set({ cutoff: 0.4 });
    assertColor(await at(0.5), [255, 0, 0]);
    await viewer.set({ show: "a" });
    assertColor(await at(0.5), [128, 128, 128]);

    await viewer.set({ file: 2 });
    assert.equal(await viewer.page.inputValue("#left [name=alpha]"), "test");
    assertColor([...(await at(0.25)), ...(await at(0.75))], [0, 255, 0, 255, 255, 255]);

    // Each pixel lies between two texels, which a GPU blends as light only if it knows the curve.
    await viewer.set({ file: 3, shape: "quad", filter: "LINEAR_MIPMAP_LINEAR", depth: 1 });
    await viewer.set({ tiling: 12 });
    assert.match(await viewer.facts(), /1 level \(a short chain\)/);
    assertColor(await at(0.5), [188, 0, 0], 3);

    await viewer.set({ file: 4, tiling: 1, filter: "NEAREST", exposure: -2 });
    const light = (120 / 255 + 0.055) / 1.055; // of the texel at 8, 8
    const expected = 255 * (1.055 * (light ** 2.4 / 4) ** (1 / 2.4) - 0.055);
    assertColor(await at(0.53), Array(3).fill(expected));
  });
});

test("arrays, volumes, cubes and arrays of cubes", () => {
  const images = Array.from({ length: 12 }, (_, i) => {
    t.writePng(`${i}.png`, 8, 8, { texel: (x, y) => [20 * i, 30 * x, 30 * y, 255] });
    return `${i}.png`;
  });
  const files = [
    bake(images.slice(0, 3), "array.ktx2", "--array --format bc7"),
    bake(images.slice(0, 4), "volume.ktx2", "--volume"),
    bake(images, "cubes.ktx2", "--array --cube"),
  ];
  return view(files, async (viewer) => {
    await viewer.set({ ...FLAT, layer: 2, level: 1 });
    await assertShowsLevel(viewer, files[0], 1, { ...square, where: ["--layer", 2] });
    await viewer.set({ file: 1, slice: 3, level: 0 });
    await assertShowsLevel(viewer, files[1], 0, { ...square, where: ["--slice", 3] });
    await viewer.set({ file: 2, layer: 1 });
    const panorama = await viewer.picture();
    const faces = [
      [0.75, 0.5],
      [0.25, 0.5],
      [0.5, 0.27],
      [0.5, 0.73],
      [0.5, 0.5],
      [0.01, 0.5],
    ];
    faces.forEach(([x, y], face) => assert.equal(colorAt(panorama, x, y)[0], 20 * (6 + face)));
    await viewer.set({ shape: "sphere", pitch: 90 });
    assert.equal(colorAt(await viewer.picture(), 0.5, 0.5)[0], 20 * 8);
  });
});

test("a level of several pieces arrives whole", () => {
  t.writePng("large.png", 384, 384, { texel: (x, y) => [x & 255, y & 255, (x * y) & 255, 255] });
  return view(["large.png"], async (viewer) => {
    await viewer.set(FLAT);
    t.assertSameImage(await viewer.picture(), t.readPng("large.png"));
  });
});
