// The tutorial's steps run as they are written, and its page draws the baked bricks.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import test, { after } from "node:test";
import { closeBrowser, screenshot, serve, withPage } from "./browser.mjs";
import * as t from "./support.mjs";

after(closeBrowser);

const meanOf = (values, channel) =>
  values.reduce((sum, value, i) => sum + (i % 4 === channel ? value : 0), 0) / (values.length / 4);

test("the tutorial leads from PNGs to a picture in three.js", async () => {
  const text = fs.readFileSync(`${t.root}/docs/tutorial.md`, "utf8");
  t.tool(`${t.build}/examples/make_samples`);
  fs.mkdirSync("art");
  for (const [, name] of text.matchAll(/^ {4}art\/(\S+)/gm)) fs.copyFileSync(name, `art/${name}`);
  const env = { ...process.env, PATH: `${t.build}:${process.env.PATH}` };
  let printed = "";
  for (const [, kind, body] of text.matchAll(/^```(\w+)\n([^]*?)^```/gm)) {
    if (kind === "sh") printed += execSync(`set -e\n${body}`, { env, encoding: "utf8" });
    else fs.writeFileSync(kind === "ini" ? "art/multum.ini" : "index.html", body);
  }
  const shown = text.match(/^ {4}\S+ -> .*/gm);
  assert.equal(shown.length, 3);
  for (const line of shown) assert.ok(printed.includes(line.trim()), line);
  assert.match(printed, /1 baked, 2 up to date[^]*3 audited.* 0 with findings/);

  fs.symlinkSync(`${t.root}/tests/command/node_modules`, "node_modules");
  await withPage(`${await serve({ site: process.cwd() })}/site/index.html`, async (page) => {
    const { width, height, values } = await screenshot(page.locator("canvas"), "tutorial");
    const floor = values.subarray(4 * width * Math.round(0.55 * height));
    const bricks = t.readPng("bricks.png").values;
    for (const channel of [0, 1, 2])
      assert.ok(Math.abs(meanOf(floor, channel) - meanOf(bricks, channel)) < 12, `${channel}`);
  });
});
