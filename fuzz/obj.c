/* One text as both an OBJ and its MTL, since each reader passes over the other's lines. */
#include "model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[SCRATCH_PATH_SIZE];
    save(scratch_path("model.mtl", path), data, size);
    save(scratch_path("model.obj", path), data, size);
    use_meshes(path);
    return 0;
}
