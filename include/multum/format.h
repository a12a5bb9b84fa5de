/* Texel formats. Whether values are sRGB belongs to the texture, not to its format. */
#ifndef MULTUM_FORMAT_H
#define MULTUM_FORMAT_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MULTUM_ASTC_BLOCKS(X) \
    X(4, 4)                   \
    X(5, 4)                   \
    X(5, 5)                   \
    X(6, 5) X(6, 6) X(8, 5) X(8, 6) X(8, 8) X(10, 5) X(10, 6) X(10, 8) X(10, 10) X(12, 10) X(12, 12)
#define MULTUM_ASTC_LDR_ENUMERATOR(w, h) MULTUM_FORMAT_ASTC_##w##X##h,
#define MULTUM_ASTC_HDR_ENUMERATOR(w, h) MULTUM_FORMAT_ASTC_##w##X##h##_HDR,

/* Names give channels in memory order. Samples are in the machine's byte order. */
typedef enum multum_format {
    MULTUM_FORMAT_NONE, /* in options: the default; in a description: not one that we know */

    /* Read and written. */
    MULTUM_FORMAT_R8,
    MULTUM_FORMAT_RG8,
    MULTUM_FORMAT_RGBA8,
    MULTUM_FORMAT_R16,
    MULTUM_FORMAT_RG16,
    MULTUM_FORMAT_RGBA16,
    MULTUM_FORMAT_R16F,
    MULTUM_FORMAT_RG16F,
    MULTUM_FORMAT_RGBA16F,
    MULTUM_FORMAT_R32F,
    MULTUM_FORMAT_RG32F,
    MULTUM_FORMAT_RGBA32F,
    /* clang-format off */
    MULTUM_ASTC_BLOCKS(MULTUM_ASTC_LDR_ENUMERATOR) /* MULTUM_FORMAT_ASTC_4X4 ... */
    MULTUM_ASTC_BLOCKS(MULTUM_ASTC_HDR_ENUMERATOR) /* MULTUM_FORMAT_ASTC_4X4_HDR ... */

    /* Read only. */
    MULTUM_FORMAT_RGB8,
    /* clang-format on */
    MULTUM_FORMAT_BGR8,
    MULTUM_FORMAT_BGRA8,
    MULTUM_FORMAT_RGB16,
    MULTUM_FORMAT_RGB16F,
    MULTUM_FORMAT_RGB32F,
    MULTUM_FORMAT_RGB565,   /* one 16-bit word, red in the high bits */
    MULTUM_FORMAT_RGBA4,    /* likewise */
    MULTUM_FORMAT_RGB5A1,   /* likewise */
    MULTUM_FORMAT_RGB10A2,  /* one 32-bit word, red in the low bits */
    MULTUM_FORMAT_RG11B10F, /* likewise */
    MULTUM_FORMAT_RGB9E5,   /* likewise */

    /* Read only, and from files; they decode to floats from -1 to 1. */
    MULTUM_FORMAT_R8_SNORM,
    MULTUM_FORMAT_RG8_SNORM,
    MULTUM_FORMAT_RGBA8_SNORM,
    MULTUM_FORMAT_R16_SNORM,
    MULTUM_FORMAT_RG16_SNORM,
    MULTUM_FORMAT_RGBA16_SNORM,

    /* Read and written; BC2 and the signed forms are not encoded. */
    MULTUM_FORMAT_BC1,
    MULTUM_FORMAT_BC1A,
    MULTUM_FORMAT_BC2,
    MULTUM_FORMAT_BC3,
    MULTUM_FORMAT_BC4,
    MULTUM_FORMAT_BC4_SNORM,
    MULTUM_FORMAT_BC5,
    MULTUM_FORMAT_BC5_SNORM,
    MULTUM_FORMAT_BC6H,
    MULTUM_FORMAT_BC6H_SIGNED,
    MULTUM_FORMAT_BC7,

    /* Recognised in files, not decoded. */
    MULTUM_FORMAT_ETC2_RGB,
    MULTUM_FORMAT_ETC2_RGBA1,
    MULTUM_FORMAT_ETC2_RGBA,
    MULTUM_FORMAT_EAC_R11,
    MULTUM_FORMAT_EAC_RG11,

    MULTUM_FORMAT_COUNT,

    /* In a bake's options only: the largest ASTC block that is good enough. */
    MULTUM_FORMAT_ANY_ASTC = 1000
} multum_format;

#undef MULTUM_ASTC_LDR_ENUMERATOR
#undef MULTUM_ASTC_HDR_ENUMERATOR

/* How long an encoder searches for each block. */
typedef enum multum_effort {
    MULTUM_EFFORT_DEFAULT,
    MULTUM_EFFORT_FAST,
    MULTUM_EFFORT_BEST
} multum_effort;

/* "rgba8", "astc-6x6", "astc-6x6-hdr" and so on; "unknown" for anything else. */
MULTUM_API const char *multum_format_name(multum_format format);

/* The reverse, in any letter case. MULTUM_FORMAT_NONE if there is no such format. */
MULTUM_API multum_format multum_format_from_name(const char *name);

/* Bytes in one tightly packed image, whole blocks counted. 0 for an unknown format. */
MULTUM_API size_t multum_image_size(multum_format format, uint32_t width, uint32_t height);

/* The VkFormat number. A format without an sRGB form ignores `srgb`. 0 for an unknown format. */
MULTUM_API uint32_t multum_format_vulkan(multum_format format, bool srgb);

#ifdef __cplusplus
}
#endif
#endif
