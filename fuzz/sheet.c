/* TexturePacker's JSON, and the atlas bake on whatever regions it gives. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { SIDE = 24 };
    uint8_t texels[SIDE * SIDE * 4];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = (uint8_t)(i * i / 7);
    multum_context context = small_context();
    const multum_image image = {texels, 0, SIDE, SIDE, MULTUM_FORMAT_RGBA8};
    const multum_bake_options options = {MULTUM_ROLE_COLOR,
                                         .atlas.file = {"fuzzed.json", data, size}};
    multum_texture texture;
    if (size && succeeded(multum_bake(&context, &image, &options, &texture, NULL), &context))
        multum_texture_free(&texture);
    return 0;
}
