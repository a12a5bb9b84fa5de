/* A glTF or GLB as a project, a scene and an atlas. No output may lie outside the output folder. */
#include "model.h"

static void check_item(void *user, const multum_project_item *item) {
    (void)user;
    REQUIRE(item->output[0] != '/' && strncmp(item->output, "../", 3) != 0 &&
            !strstr(item->output, "/../"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char model[SCRATCH_PATH_SIZE], output[SCRATCH_PATH_SIZE];
    save(scratch_path("model.glb", model), data, size);
    multum_context context = small_context();
    const multum_project project = {(const char *[]){model}, 1, scratch_path("out", output),
                                    .dry_run = true, .finished = check_item};
    succeeded(multum_bake_project(&context, &project), &context);
    use_meshes(model);
    return 0;
}
