// Opens pages in headless Chromium, with WebGL2 on the processor through SwiftShader.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

function findChromium() {
  const found = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  assert.ok(found, "there is no chromium on PATH; `make test` installs it");
  return found;
}

const TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript" };

/** Serves folders on loopback. `folders` maps a path's first part to a folder. */
export async function serve(folders) {
  const server = http.createServer((request, response) => {
    const [, first, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    const file = path.join(folders[first] ?? "", ...rest);
    if (first in folders && fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
      response.setHeader("content-type", TYPES[path.extname(file)] ?? "application/octet-stream");
      response.end(fs.readFileSync(file));
    } else response.writeHead(first === "favicon.ico" ? 204 : 404).end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

let browser;

/**
 * Opens a file, or an address of `serve`, and awaits `use(page)`. Fails if the page throws, logs an
 * error, opens a dialog, or asks for anything but itself or that server; such a request is not sent.
 * The options are those of Playwright's newContext, and `prepare`, a script that runs first.
 */
export async function withPage(target, use, { prepare, ...options } = {}) {
  browser ??= chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const served = target.startsWith("http:");
  const address = served ? target : pathToFileURL(target).href;
  const isOwn = (url) =>
    served ? url.startsWith(`${new URL(address).origin}/`) : url.split("#")[0] === address;
  const context = await (await browser).newContext(options);
  const faults = [];
  try {
    await context.route(
      (url) => !isOwn(url.href),
      (route) => {
        faults.push(`request for ${route.request().url()}`);
        return route.abort();
      },
    );
    if (prepare) await context.addInitScript(prepare);
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack || error.message));
    page.on("console", (message) => {
      const text = message.text();
      if (message.type() === "error" || /INVALID_[A-Z]+/.test(text)) faults.push(text);
    });
    page.on("dialog", (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await page.goto(address);
    return await use(page);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

/** For node:test's `after`. */
export async function closeBrowser() {
  await (await browser)?.close();
  browser = undefined;
}

/** A page or a locator, as support.mjs's images are. It is also saved in MULTUM_SCREENSHOTS. */
export async function screenshot(subject, name) {
  const folder = name && process.env.MULTUM_SCREENSHOTS;
  const bytes = await subject.screenshot(folder ? { path: path.join(folder, `${name}.png`) } : {});
  const { width, height, data } = PNG.sync.read(bytes);
  return { width, height, channels: 4, one: 255, values: data };
}
