// The manual's links lead somewhere, and the README lists each page.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as t from "./support.mjs";

const read = (file) => fs.readFileSync(path.join(t.root, file), "utf8");
const pages = fs.readdirSync(`${t.root}/docs`).filter((name) => name.endsWith(".md"));

const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file, and to a heading in it", () => {
  const files = ["README.md", "CHANGELOG.md", "tools/README.md", ...pages.map((p) => `docs/${p}`)];
  const broken = [];
  for (const file of files) {
    for (const [, name, anchor] of read(file).matchAll(/\]\(([^)#:]*)(?:#([^)]*))?\)/g)) {
      const target = name ? path.join(path.dirname(file), name) : file;
      if (
        !fs.existsSync(path.join(t.root, target)) ||
        (anchor && !anchorsOf(target).includes(anchor))
      )
        broken.push(`${file}: ${name}#${anchor ?? ""}`);
    }
  }
  assert.deepEqual(broken, []);
});

test("the README lists each page", () => {
  for (const page of pages) assert.ok(read("README.md").includes(`](docs/${page}) |`), page);
});
