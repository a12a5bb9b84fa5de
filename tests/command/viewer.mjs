// Works the viewer's controls as a user does, and reads its canvas.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { withPage } from "./browser.mjs";
import * as t from "./support.mjs";

/** The canvas's side in the window that `view` opens. */
export const SIDE = 384;

/** Writes a page with these arguments, and awaits `use` on it. */
export function view(args, use, options) {
  t.multum("view", ...args, "-o", "page.html");
  const viewport = { width: SIDE + 320, height: SIDE + 56 };
  return withPage("page.html", (page) => use(viewerOn(page)), { viewport, ...options });
}

function viewerOn(page) {
  const settle = () => page.waitForFunction(() => document.querySelector("[aria-busy=false]"));
  return {
    page,
    settle,

    /** Sets controls in order. Each must be on show, in the scene's form or the side's. */
    async set(values, side = "left") {
      await settle();
      for (const [name, value] of Object.entries(values)) {
        await page.evaluate(
          ([selector, value]) => {
            const control = document.querySelector(selector);
            const property = typeof value === "boolean" ? "checked" : "value";
            control[property] = value;
            if (control.closest("[hidden]") || String(control[property]) !== String(value))
              throw new Error(`${selector} is hidden, or cannot be ${value}`);
            control.dispatchEvent(new Event("input", { bubbles: true }));
          },
          [`:is(#scene, #${side}) [name=${name}]`, value],
        );
        await settle();
      }
    },

    async picture() {
      await settle();
      const [url, problem] = await page.evaluate(() => [
        document.querySelector("canvas").toDataURL(),
        document.querySelector("#problem").textContent,
      ]);
      assert.equal(problem, "");
      const { width, height, data } = PNG.sync.read(Buffer.from(url.split(",")[1], "base64"));
      return { width, height, channels: 4, one: 255, values: data };
    },

    async facts() {
      await settle();
      return page.textContent("#left .facts");
    },
  };
}

/** The red, green and blue at a share of the width and height. */
export function colorAt({ width, height, values }, x, y) {
  const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
  return [...values.subarray(at, at + 3)];
}

export function assertColor(actual, expected, tolerance = 1, label = "") {
  const isNear = actual.every((value, c) => Math.abs(value - expected[c]) <= tolerance);
  assert.ok(isNear, `${label} is ${actual}, not ${expected}`);
}

/** The share of the pixels in which a channel differs by more than `tolerance`. */
export function shareUnlike(a, b, tolerance) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  const differs = (i) => Math.abs(a.values[i] - b.values[i]) > tolerance;
  let count = 0;
  for (let i = 0; i < a.values.length; i += 4)
    count += differs(i) || differs(i + 1) || differs(i + 2);
  return count / (a.width * a.height);
}
