/* The decoders of BCn and of packed texels, and then an encoder on what they give. The first four
 * bytes are the format, the sides and the encoder. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum {
        PACKED = MULTUM_FORMAT_RGB9E5 - MULTUM_FORMAT_RGB8 + 1,
        BLOCKS = MULTUM_FORMAT_BC7 - MULTUM_FORMAT_BC1 + 1
    };
    static const multum_format encoded[] = {
        MULTUM_FORMAT_BC1, MULTUM_FORMAT_BC3,      MULTUM_FORMAT_BC5,     MULTUM_FORMAT_BC6H,
        MULTUM_FORMAT_BC7, MULTUM_FORMAT_ASTC_4X4, MULTUM_FORMAT_ASTC_8X5};
    if (size < 4)
        return 0;
    const int kind = data[0] % (PACKED + BLOCKS);
    multum_context context = small_context();
    multum_texture texture = {
        .format = kind < PACKED ? MULTUM_FORMAT_RGB8 + kind : MULTUM_FORMAT_BC1 + kind - PACKED,
        .width = 1 + data[1] % 13,
        .height = 1 + data[2] % 13,
        .level_count = 1,
        .levels = {{.data = (void *)(data + 4)}},
    };
    multum_texture decoded;
    multum_texture blocks = {0};
    REQUIRE(succeeded(multum_texture_layout(&context, &texture), &context));
    if (texture.levels[0].size > size - 4)
        return 0;
    REQUIRE(succeeded(multum_texture_decode(&context, &texture, (multum_slice){0}, 0, &decoded),
                      &context));
    const multum_image image = {
        .texels = decoded.levels[0].data,
        .width = decoded.width,
        .height = decoded.height,
        .format = decoded.format,
    };
    if (data[3] < sizeof encoded / sizeof *encoded)
        REQUIRE(succeeded(multum_bake(&context, &image,
                                      &(multum_bake_options){.role = MULTUM_ROLE_DATA,
                                                             .format = encoded[data[3]],
                                                             .levels = 1},
                                      &blocks, NULL),
                          &context));
    multum_texture_free(&blocks);
    multum_texture_free(&decoded);
    return 0;
}
