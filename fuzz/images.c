/* What we read of source images around their libraries: headers, chunks, profiles and orientation.
 */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    multum_context context = small_context();
    context.memory_limit = 1 << 20;
    multum_texture texture;
    if (size && succeeded(multum_bake_source(
                              &context, &(multum_source){"fuzzed.tga", data, size},
                              &(multum_bake_options){.filter = MULTUM_FILTER_BOX, .levels = 2},
                              &texture, NULL),
                          &context))
        multum_texture_free(&texture);
    return 0;
}
