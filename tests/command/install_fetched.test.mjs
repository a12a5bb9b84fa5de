// The core, fetched from a git repository into someone else's CMake project.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { buildConsumer, text } from "./installed.mjs";
import * as t from "./support.mjs";

const source = `#include <multum/multum.h>
#include <stdio.h>
int main(void) {
    const uint8_t checks[] = {0, 0, 0, 255, 255, 255, 255, 255, 255, 0, 0, 0};
    multum_context context = {0};
    multum_texture texture;
    if (multum_bake(&context, &(multum_image){checks, 0, 2, 2, MULTUM_FORMAT_RGB8}, NULL, &texture, NULL))
        return 1;
    printf("%d\\n", *(uint8_t *)texture.levels[1].data);
    multum_texture_free(&texture);
    const multum_status status = multum_bake_source(&context, &(multum_source){"a.png"}, NULL, &texture, NULL);
    puts(context.error);
    return status != MULTUM_ERROR_UNSUPPORTED;
}`;

test("FetchContent builds a core that needs libc alone, and says that it reads no files", () => {
  // A repository of its own, so that edits not yet committed are tested too.
  for (const name of ["CMakeLists.txt", "cmake", "include", "src"])
    fs.cpSync(path.join(t.root, name), `origin/${name}`, { recursive: true });
  const git = (...args) =>
    t.tool(
      "git",
      "-C",
      "origin",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.invalid",
      ...args,
    );
  git("init", "--initial-branch=main");
  git("add", ".");
  git("commit", "--no-gpg-sign", "--message=Multum");
  const build = buildConsumer(
    "engine",
    source,
    `include(FetchContent)
     set(MULTUM_FILES OFF)
     set(MULTUM_WIDE_KERNELS OFF)
     FetchContent_Declare(multum GIT_REPOSITORY "file://${path.resolve("origin")}" GIT_TAG main)
     FetchContent_MakeAvailable(multum)
     add_executable(engine main.c)
     target_link_libraries(engine multum::static)`,
  );
  assert.match(
    text(`${build}/engine`),
    /^188\na.png: this build opens no files; .*MULTUM_FILES=ON$/,
  );
  for (const library of text("readelf", "-d", `${build}/engine`).match(/(?<=\[)lib\w+/g))
    assert.match(library, /^lib(c|m|pthread)$/);
});
