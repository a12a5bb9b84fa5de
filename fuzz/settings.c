/* multum.ini, with its globs, values and the quoting of them. Each job must stay on one line. */
#include "fuzz.h"

static void check_job(void *user, const char *line) {
    (void)user;
    REQUIRE(!strpbrk(line, "\r\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char config[SCRATCH_PATH_SIZE], rough[SCRATCH_PATH_SIZE], normal[SCRATCH_PATH_SIZE],
        output[SCRATCH_PATH_SIZE];
    save(scratch_path("multum.ini", config), data, size);
    const char *inputs[] = {scratch_path("wall_rough.png", rough),
                            scratch_path("wall_normal.png", normal)};
    for (int i = 0; i < 2 && access(normal, F_OK) != 0; i++)
        save(inputs[i], "", 0);
    multum_context context = small_context();
    succeeded(multum_list_jobs(&context, &(multum_project){inputs, 2, scratch_path("out", output)},
                               "multum", check_job),
              &context);
    return 0;
}
