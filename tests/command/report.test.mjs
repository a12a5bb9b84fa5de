// The audit's page, in headless Chromium.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test, { after } from "node:test";
import { audit, makeFolders, ODD_NAME } from "./audits.mjs";
import { closeBrowser, screenshot, withPage } from "./browser.mjs";

after(closeBrowser);
makeFolders();
const report = audit("art", "out", "-o", "report.html");

/** The mean green of the far floor, from 0 to 255. */
async function farFloor(panes) {
  const { width, height, values } = await screenshot(panes);
  const rows = Math.floor(height / 4);
  let sum = 0;
  for (let i = 2 * width; i < (rows + 2) * width; i++) sum += values[4 * i + 1];
  return sum / (rows * width);
}

test("the page shows the worst texture, with its names as text", () =>
  withPage(path.resolve("report.html"), async (page) => {
    const [fence, wall] = [0, 1].map((i) => page.locator(".texture").nth(i));
    assert.deepEqual(await page.locator(".name").allTextContents(), [
      `out/${ODD_NAME} fence.ktx2`,
      "out/a/wall.dds",
    ]);
    assert.equal(
      await fence.locator(".mend code").textContent(),
      report.textures[0].findings[0].mend,
    );
    assert.match(await fence.locator(".findings").textContent(), /vanishes/);
    assert.match(await page.locator("#errors").textContent(), /1 failed.*broken.ktx2/);
    assert.match(await page.locator("#skipped").textContent(), /unbaked.png/);
    const over = report.textures[0].levels.filter(
      (l) => Math.abs(l.figures.coverage) > l.limits.coverage,
    );
    assert.ok(over.length > 0);
    assert.equal(await fence.locator(".plot circle.over").count(), over.length);
    const strip = await fence.locator(".strip img").evaluate(async (image) => {
      await image.decode();
      return image.naturalWidth / (image.naturalHeight / 2);
    });
    assert.equal(strip, report.textures[0].levels.length);
    await screenshot(page, "report");

    // Far away the baked fence leaves bare grey, where the reference still has its light wire.
    await fence.getByRole("slider").fill("100");
    const baked = await farFloor(fence.locator(".panes"));
    await fence.getByRole("slider").fill("0");
    assert.ok(Math.abs(baked - 118) < 4, `${baked}`);
    assert.ok((await farFloor(fence.locator(".panes"))) > baked + 15);

    await page.locator("#fault").selectOption("coverage");
    assert.deepEqual([await fence.isVisible(), await wall.isVisible()], [true, false]);
  }));

test("of 500 textures, only those that are opened are drawn", () => {
  const html = fs.readFileSync("report.html", "utf8");
  const [, data] = /type="application\/json">(.*)<\/script>/.exec(html);
  const many = JSON.parse(data);
  for (const texture of many.textures) assert.ok(JSON.stringify(texture).length < 70000);
  many.textures = Array.from({ length: 500 }, (_, i) => ({
    ...many.textures[0],
    baked: `t${i}.dds`,
  }));
  fs.writeFileSync(
    "many.html",
    html.replace(data, () => JSON.stringify(many).replaceAll("<", "\\u003c")),
  );
  return withPage(path.resolve("many.html"), async (page) => {
    await page.locator(".body").first().waitFor();
    assert.equal(await page.locator(".texture").count(), 500);
    assert.ok((await page.locator(".body").count()) <= 4);
    await page.locator("#search").fill("T437");
    assert.equal(await page.locator("#shown").textContent(), "1 of 500");
    await page.locator(".texture:visible summary").click();
    await page.locator(".texture:visible .plot").first().waitFor();
  });
});
