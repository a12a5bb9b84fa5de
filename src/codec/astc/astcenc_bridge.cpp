#include "codec/astc/astcenc_bridge.h"

#include <astcenc.h>
#include <new>

namespace {

const astcenc_swizzle unswizzled = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

const char *problem(astcenc_error error) {
    return error == ASTCENC_SUCCESS ? nullptr : astcenc_get_error_string(error);
}

// Later 5.x versions take a parent context as well; the rest of the arguments are then null.
template <typename... Rest>
astcenc_error allocate(astcenc_error (*function)(const astcenc_config *, unsigned,
                                                 astcenc_context **, Rest...),
                       const astcenc_config *config, astcenc_context **context) {
    const unsigned threads = 1;
    return function(config, threads, context, Rest{}...);
}

astcenc_image view(const mt_bridge_image *image, void **slices) {
    *slices = image->texels;
    return {image->width, image->height, 1, image->half ? ASTCENC_TYPE_F16 : ASTCENC_TYPE_U8,
            slices};
}

} // namespace

bool mt_bridge_is_linked(void) {
    return true;
}

const char *mt_bridge_open(const mt_bridge_settings *settings, astcenc_context **context) {
    // In the order of mt_astc_profile, and of multum_effort.
    const astcenc_profile profiles[] = {ASTCENC_PRF_LDR_SRGB, ASTCENC_PRF_LDR,
                                        ASTCENC_PRF_HDR_RGB_LDR_A, ASTCENC_PRF_HDR};
    const float qualities[] = {ASTCENC_PRE_MEDIUM, ASTCENC_PRE_FAST, ASTCENC_PRE_THOROUGH};
    const unsigned flags =
        (settings->decode_only ? ASTCENC_FLG_DECOMPRESS_ONLY : ASTCENC_FLG_SELF_DECOMPRESS_ONLY) |
        (settings->normals ? ASTCENC_FLG_MAP_NORMAL : 0);
    astcenc_config config;
    const astcenc_error error =
        astcenc_config_init(profiles[settings->profile], settings->block_width,
                            settings->block_height, 1, qualities[settings->effort], flags, &config);
    if (error != ASTCENC_SUCCESS)
        return problem(error);
    try {
        return problem(allocate(astcenc_context_alloc, &config, context));
    } catch (const std::bad_alloc &) {
        return problem(ASTCENC_ERR_OUT_OF_MEM);
    }
}

void mt_bridge_close(astcenc_context *context) {
    if (context)
        astcenc_context_free(context);
}

const char *mt_bridge_encode(astcenc_context *context, const mt_bridge_image *image) {
    void *slices = nullptr;
    astcenc_image texels = view(image, &slices);
    const astcenc_error error =
        astcenc_compress_image(context, &texels, &unswizzled, image->blocks, image->blocks_size, 0);
    astcenc_compress_reset(context);
    return problem(error);
}

const char *mt_bridge_decode(astcenc_context *context, const mt_bridge_image *image) {
    void *slices = nullptr;
    astcenc_image texels = view(image, &slices);
    const astcenc_error error = astcenc_decompress_image(context, image->blocks, image->blocks_size,
                                                         &texels, &unswizzled, 0);
    astcenc_decompress_reset(context);
    return problem(error);
}
