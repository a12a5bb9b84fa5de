/* The module that fit_highlight.py loads. It is the library with the baseline normal and roughness
 * kernels compiled again to read their constants from a variable, so the fit runs the real code. */
#include "mip/highlight/constants_table.h"

#include <multum/multum.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

mt_highlight_constants mt_highlight;

/* `values` are in the order of the struct's fields. False if there are too many or too few. */
EXPORTED bool set_constants(const float *values, size_t count) {
    if (count * sizeof *values != sizeof mt_highlight)
        return false;
    memcpy(&mt_highlight, values, sizeof mt_highlight);
    return true;
}

/* Bakes square RGBA8 `normals` to RGBA floats or, if it is given, R8 `roughness` to single floats.
 * `out` gets levels 1 to `last_level`, one after another. */
EXPORTED bool bake_chain(const uint8_t *normals, const uint8_t *roughness, uint32_t side,
                         bool repeats, uint32_t last_level, uint8_t *out) {
    multum_context context = {.threads = 1, .cpu = MULTUM_CPU_BASELINE};
    multum_image image = {
        .texels = normals, .width = side, .height = side, .format = MULTUM_FORMAT_RGBA8};
    multum_bake_options options = {
        .role = MULTUM_ROLE_NORMAL, .format = MULTUM_FORMAT_RGBA32F, .levels = last_level + 1};
    options.wrap_u = options.wrap_v = repeats ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP;
    if (roughness) {
        options.role = MULTUM_ROLE_ROUGHNESS;
        options.format = MULTUM_FORMAT_R32F;
        options.normal.image = image;
        image.texels = roughness;
        image.format = MULTUM_FORMAT_R8;
    }
    multum_texture texture;
    if (multum_bake(&context, &image, &options, &texture, NULL) != MULTUM_OK)
        return false;
    for (uint32_t level = 1; level <= last_level; level++) {
        memcpy(out, texture.levels[level].data, texture.levels[level].size);
        out += texture.levels[level].size;
    }
    multum_texture_free(&texture);
    return true;
}
