// three.js's KTX2Loader draws our files in Chromium, and each level is what `multum extract` gives.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test, { after } from "node:test";
import { closeBrowser, serve, withPage } from "./browser.mjs";
import * as t from "./support.mjs";

after(closeBrowser);

fs.writeFileSync(
  "three.html",
  `<!doctype html>
<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>`,
);

/** In the browser: each level of a file, drawn a pixel to a texel, as linear floats. */
async function drawLevels(url) {
  const THREE = await import("three");
  const { KTX2Loader } = await import("/three/examples/jsm/loaders/KTX2Loader.js");
  const renderer = (window.renderer ??= new THREE.WebGLRenderer());
  const map = await new KTX2Loader().detectSupport(renderer).loadAsync(url);
  const scene = new THREE.Scene();
  const material = new THREE.MeshBasicMaterial({ map, transparent: true });
  material.blending = THREE.NoBlending;
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material));
  map.minFilter = THREE.NearestMipmapNearestFilter;
  map.magFilter = THREE.NearestFilter;
  return map.mipmaps.map(({ width, height }) => {
    const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
    const values = new Float32Array(4 * width * height);
    renderer.setRenderTarget(target);
    renderer.render(scene, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
    renderer.readRenderTargetPixels(target, 0, 0, width, height, values);
    return { width, height, channels: 4, one: 1, values: [...values] };
  });
}

test("KTX2Loader draws every level", async (suite) => {
  t.writePng("a.png", 32, 16, { texel: (x, y) => [x * 8, (y * 53) & 255, x * y, 255 - 9 * y] });
  const cases = [
    ["--format rgba8"],
    ["--format rgba8 --zstd 3"],
    ["--format rgba8 --role data"],
    ["--format rgba16f"],
    ["--format rgba16f --zstd 3"],
    ["--format bc7", "EXT_texture_compression_bptc"],
    ["--format bc7 --zstd 3", "EXT_texture_compression_bptc"],
    ["--format astc-4x4", "WEBGL_compressed_texture_astc"],
    ["--format astc-6x6", "WEBGL_compressed_texture_astc"],
  ];
  const three = path.join(t.root, "tests/command/node_modules/three");
  const origin = await serve({ three, files: process.cwd() });
  await withPage(`${origin}/files/three.html`, async (page) => {
    const offered = await page.evaluate(() =>
      document.createElement("canvas").getContext("webgl2").getSupportedExtensions(),
    );
    for (const [index, [options, extension]] of cases.entries()) {
      const skip = extension && !offered.includes(extension) && `Chromium lacks ${extension}`;
      await suite.test(options, { skip }, async () => {
        const file = `${index}.ktx2`;
        t.multum("bake", "a.png", "-o", file, ...options.split(" "));
        const levels = await page.evaluate(drawLevels, `/files/${file}`);
        assert.equal(levels.length, 6);
        for (const [level, drawn] of levels.entries()) {
          t.multum("extract", file, "--level", level, "-o", "level.exr");
          t.assertSameImage(drawn, t.readExr("level.exr"), extension ? 0.01 : 0.002);
        }
      });
    }
  });
});
