// The viewer's controls, against `multum render`; and the command's limits.
import assert from "node:assert/strict";
import fs from "node:fs";
import test, { after } from "node:test";
import { closeBrowser, screenshot } from "./browser.mjs";
import * as t from "./support.mjs";
import { SIDE, assertColor, colorAt, shareUnlike, view } from "./viewer.mjs";

after(closeBrowser);

t.writePng("a.png", 128, 64, {
  texel: (x, y) => [2 * x, 4 * y, ((x >> 3) + (y >> 3)) % 2 ? 255 : 0, 255],
});
t.multum("bake", "a.png", "-o", "a.ktx2", "--wrap", "repeat");
t.writePng("green.png", 4, 4, { texel: () => [0, 255, 0, 255] });

function rendered(options, input = "a.ktx2") {
  t.multum("render", input, "-o", "r.png", "--size", `${SIDE}x${SIDE}`, ...options.split(" "));
  return t.readPng("r.png");
}

test("each control changes the picture to what our renderer draws", () =>
  view(["a.ktx2"], async (viewer) => {
    const trilinear = { filter: "LINEAR_MIPMAP_LINEAR" };
    const steps = [
      [{}, ""],
      [{ filter: "LINEAR" }, "--sampler bilinear"],
      [{ filter: "NEAREST" }, "--sampler nearest"],
      [{ ...trilinear, bias: 2 }, "--bias 2"],
      [{ bias: 0, wrap: "CLAMP_TO_EDGE" }, "--wrap clamp"],
      [{ wrap: "MIRRORED_REPEAT" }, "--wrap mirror"],
      [{ wrap: "REPEAT", tiling: 3 }, "--tiling 3"],
      [{ bands: "formula" }, "--tiling 3 --view lod"],
      [{ bands: "off", tiling: 1, affine: true }, "--affine"],
      [{ affine: false, yaw: 30, pitch: 40, height: 2 }, "--yaw 30 --pitch 40 --height 2"],
      [{ shape: "sphere", yaw: 0 }, "--scene sphere --pitch 40 --distance 3"],
    ];
    let before;
    for (const [controls, options] of steps) {
      await viewer.set(controls);
      const picture = await viewer.picture();
      const expected = rendered(`--sampler trilinear ${options}`.trim());
      const unlike = shareUnlike(picture, expected, 12);
      // Without mips, the least rounding moves a distant pixel to other texels.
      assert.ok(
        unlike < (controls.filter?.includes("_") === false ? 0.08 : 0.005),
        `${options}: ${unlike} of the pixels differ`,
      );
      if (before) assert.ok(shareUnlike(before, expected, 12) > 0.15, options);
      before = picture;
    }
  }));

test("anisotropy comes closer to EWA, and the GPU's own bands follow the formula", () =>
  view(["a.ktx2"], async (viewer) => {
    const ewa = rendered("--sampler ewa");
    const blurred = shareUnlike(await viewer.picture(), ewa, 24);
    await viewer.set({ anisotropy: 16 });
    assert.ok(shareUnlike(await viewer.picture(), ewa, 24) < blurred / 2);
    await viewer.set({ bands: "formula" });
    const bands = rendered("--sampler aniso --view lod");
    assert.ok(shareUnlike(await viewer.picture(), bands, 40) < 0.03);

    await viewer.set({ anisotropy: 1, bias: 1 });
    const byFormula = await viewer.picture();
    await viewer.set({ bands: "gpu" });
    assert.ok(shareUnlike(await viewer.picture(), byFormula, 4) < 0.05);
    assert.equal(await viewer.page.locator("#legend li:visible").count(), 8);
    await screenshot(viewer.page, "bands");
  }));

test("depth moves the middle of the quad under perspective, and not when affine", () => {
  t.writePng("halves.png", 2, 2, { texel: (x, y) => [255 * y, 0, 0, 255] });
  return view(["halves.png"], async (viewer) => {
    const middle = async () => {
      const picture = await viewer.picture();
      const rows = Array.from({ length: SIDE }, (_, y) => colorAt(picture, 0.5, (y + 0.5) / SIDE));
      return rows.findIndex(([red]) => red > 128) / SIDE;
    };
    await viewer.set({ shape: "quad", filter: "NEAREST" });
    for (const depth of [1, 3, 9]) {
      await viewer.set({ depth, affine: false });
      assert.ok(Math.abs((await middle()) - 1 / (1 + depth)) < 0.005, `depth ${depth}`);
      await viewer.set({ affine: true });
      assert.equal(await middle(), 0.5);
    }
  });
});

test("two bakes lie side by side or under a wipe, each with its own sampler if asked", () =>
  view(["a.ktx2", "green.png"], async (viewer) => {
    const isGreen = async (x) => String(colorAt(await viewer.picture(), x, 0.9)) === "0,255,0";
    assert.deepEqual([await isGreen(0.49), await isGreen(0.51)], [false, true]);
    await viewer.set({ layout: "wipe", wipe: 0.8 });
    assert.deepEqual([await isGreen(0.79), await isGreen(0.81)], [false, true]);

    const halvesUnlike = async () => {
      const { values } = await viewer.picture();
      const row = (y, half) => values.subarray(SIDE * (4 * y + 2 * half)).subarray(0, 2 * SIDE);
      const half = (i) => Buffer.concat(Array.from({ length: SIDE }, (_, y) => row(y, i)));
      const [left, right] = [0, 1].map((i) => ({ width: SIDE / 2, height: SIDE, values: half(i) }));
      return shareUnlike(left, right, 8);
    };
    await viewer.set({ layout: "pair", file: 0 }, "right");
    await viewer.set({ bias: 3 });
    assert.ok((await halvesUnlike()) < 0.002);
    await viewer.set({ linked: false }, "right");
    assert.ok((await halvesUnlike()) > 0.2);
  }));

test("the pointer, the wheel and the keys move the camera, and a lost context returns", () =>
  view(["a.ktx2"], async (viewer) => {
    const { mouse, keyboard } = viewer.page;
    await viewer.page.evaluate(() => addEventListener("wheel", () => (window.scrolled = true)));
    let before = await viewer.picture();
    const moves = [
      () =>
        mouse
          .move(100, 200)
          .then(() => mouse.down())
          .then(() => mouse.move(200, 150)),
      () =>
        mouse
          .up()
          .then(() => mouse.wheel(0, -120))
          .then(() => viewer.page.waitForFunction(() => window.scrolled)),
      () => keyboard.press("a"),
      () => keyboard.press("ArrowDown"),
    ];
    for (const move of moves) {
      await move();
      const picture = await viewer.picture();
      assert.ok(shareUnlike(picture, before, 12) > 0.1, String(move));
      before = picture;
    }
    assert.equal(await viewer.page.inputValue("[name=yaw]"), "10");

    await viewer.set({ moving: true });
    await viewer.set({ moving: false });
    const drifted = await viewer.picture();
    assert.ok(shareUnlike(drifted, before, 0) > 0.1);

    await viewer.page.evaluate(() => {
      const gl = document.querySelector("canvas").getContext("webgl2");
      (window.loser = gl.getExtension("WEBGL_lose_context")).loseContext();
    });
    await viewer.page.getByText("The GPU was reset").waitFor();
    await viewer.page.evaluate(() => window.loser.restoreContext());
    await viewer.page.locator("#problem").waitFor({ state: "hidden" });
    t.assertSameImage(await viewer.picture(), drifted);
  }));

test("normals are lit as our renderer lights them, however stored, and widen by their length", () => {
  t.writePng("bumps_normal.png", 64, 64, {
    texel(x, y) {
      const n = [0.4 * Math.sin((x * Math.PI) / 4), 0.4 * Math.sin((y * Math.PI) / 8), 1];
      return [...n.map((v) => Math.round(127.5 + (127.5 * v) / Math.hypot(...n))), 255];
    },
  });
  t.writePng("dark.png", 4, 4, { texel: () => [124, 124, 124, 255] }); // the viewer's albedo
  const kinds = [["--store-length"], ["--format", "bc5"], ["--format", "astc-4x4"]];
  const files = kinds.map((options, i) => {
    t.multum("bake", "bumps_normal.png", "-o", `${i}_normal.ktx2`, ...options);
    return `${i}_normal.ktx2`;
  });
  return view(files, async (viewer) => {
    await viewer.set({ layout: "single" });
    for (const file of [2, 1, 0]) {
      await viewer.set({ file });
      const expected = rendered(`--sampler trilinear --normal ${files[file]}`, "dark.png");
      assert.ok(shareUnlike(await viewer.picture(), expected, 12) < 0.03, files[file]);
    }
    const narrow = await viewer.picture();
    await viewer.set({ toksvig: true });
    const widened = await viewer.picture();
    assert.ok(colorAt(widened, 0.5, 0.26)[0] > colorAt(narrow, 0.5, 0.26)[0] + 20, "the flank");
    assertColor(colorAt(widened, 0.7, 0.99), colorAt(narrow, 0.7, 0.99), 2, "level 0");
  });
});

test("names stay text", () => {
  const names = [`<img src=x onerror="alert(1)"> 'a' & {{data}}.ktx2`, "<!--<script>砖墙 <"];
  fs.copyFileSync("a.ktx2", names[0]);
  fs.mkdirSync(names[1]);
  fs.copyFileSync("a.ktx2", (names[1] += "/script>.ktx2"));
  return view(names, async ({ page, picture }) => {
    await picture();
    assert.deepEqual(await page.locator("#titles h2").allTextContents(), names);
    assert.deepEqual(await page.locator("#left [name=file] option").allTextContents(), names);
    assert.ok((await page.title()).startsWith(names[0]));
    assert.equal(await page.locator("img").count(), 0);
    await screenshot(page, "names");
  });
});

test("a browser without WebGL2 is told so", () =>
  view(["a.ktx2"], ({ page }) => page.getByText("This page needs WebGL2").waitFor(), {
    prepare: () => {
      delete window.WebGL2RenderingContext;
      HTMLCanvasElement.prototype.getContext = () => null;
    },
  }));

test("--max-size leaves levels out and says so; --cutoff starts the alpha test", () => {
  const { stdout } = t.multum("view", "a.ktx2", "green.png", "-o", "b.html", "--max-size", "32");
  assert.match(stdout, /^b\.html: 2 textures, [\d.]+ KiB; 1 without the levels over 32 /);
  return view(["a.ktx2", "--max-size", "32", "--cutoff", "0.25"], async (viewer) => {
    assert.match(await viewer.facts(), /128×64.* 8 levels.*from level 2, 32×16/);
    assert.equal(await viewer.page.inputValue("#left [name=cutoff]:visible"), "0.25");
    await viewer.set({ shape: "flat", level: 3, bands: "gpu", exposure: -16 });
    assertColor(colorAt(await viewer.picture(), 0.5, 0.5), [44, 160, 44], 1, "half of green");
  });
});

test("a page keeps within its budget, and has the same bytes on any number of threads", () => {
  t.writePng("flat.png", 1024, 512, { texel: (x) => [x >> 2, 0, 0, 255] });
  t.multum("bake", "flat.png", "-o", "flat.ktx2", "--filter", "box");
  const pages = ["1", "3"].map((threads) => {
    t.multum("view", "flat.ktx2", "-o", "b.html", "--threads", threads);
    return fs.readFileSync("b.html");
  });
  assert.ok(pages[0].equals(pages[1]) && pages[0].length < fs.statSync("flat.ktx2").size / 8);
  const { stdout } = t.multum("view", ...Array(25).fill("flat.ktx2"), "-o", "b.html");
  assert.match(stdout, /25 without the levels over 512/);
});

test("refusals leave the old page whole", () => {
  fs.writeFileSync("old.html", "old");
  fs.writeFileSync("cut.ktx2", fs.readFileSync("a.ktx2").subarray(0, 4000));
  fs.copyFileSync("a.ktx2", "texture.html");
  const many = (count) => Array(count).fill("flat.ktx2");
  for (const [args, status, cause] of [
    [[], 2, /needs files/],
    [["a.ktx2", "-o", "a.png"], 2, /a\.png: .*\.html/],
    [["texture.html", "-o", "texture.html"], 1, /is the input/],
    [["a.ktx2", "missing.ktx2"], 1, /missing\.ktx2: /],
    [["a.ktx2", "cut.ktx2"], 1, /cut\.ktx2: /],
    [many(257), 1, /holds 256 textures/],
    [[...many(100), "--max-size", "1024"], 1, /267 MiB of texels.*lower --max-size/],
    [["flat.ktx2", "--max-memory", "4M"], 1, /over the cap/],
  ])
    t.assertRefused(t.attempt("view", "-o", "old.html", ...args), status, cause);
  assert.equal(fs.readFileSync("old.html", "utf8"), "old");
});
