/* The one table of formats. */
#ifndef MT_TEXTURE_FORMAT_H
#define MT_TEXTURE_FORMAT_H

#include "multum/format.h"

typedef enum mt_sample { MT_U8, MT_U16, MT_F16, MT_F32 } mt_sample;

typedef enum mt_family {
    MT_FAMILY_NONE,
    MT_FAMILY_PLAIN,    /* 1, 2 or 4 equal samples in RGBA order: what kernels load and store */
    MT_FAMILY_PACKED,   /* other texels, which unpack to a plain format */
    MT_FAMILY_ASTC,     /* blocks */
    MT_FAMILY_BC,       /* blocks */
    MT_FAMILY_UNDECODED /* known by name and size only */
} mt_family;

typedef struct mt_format {
    const char *name;
    mt_family family;
    mt_sample sample; /* once decoded */
    uint8_t channels;
    uint8_t block_width, block_height, block_size; /* a texel is a block of 1x1 */
    uint32_t vk, vk_srgb;                          /* vk_srgb is 0 if there is no sRGB form */
} mt_format;

/* Never NULL: a value outside the table gets MULTUM_FORMAT_NONE's row. */
const mt_format *mt_format_of(multum_format format);

multum_format mt_format_from_vulkan(uint32_t vk_format, bool *srgb);

/* Three channels get a format with four. */
multum_format mt_plain_format(mt_sample sample, int channels);

/* The plain format that holds a format's decoded texels without loss. */
multum_format mt_decoded_format(multum_format format);

/* MULTUM_FORMAT_NONE if there is no such block. */
multum_format mt_astc_format(int block_width, int block_height, bool hdr);

static inline bool mt_has_blocks(multum_format format) {
    return mt_format_of(format)->block_width > 1;
}

/* Integers from -1 to 1, in texels or blocks. */
static inline bool mt_is_snorm(multum_format format) {
    return (format >= MULTUM_FORMAT_R8_SNORM && format <= MULTUM_FORMAT_RGBA16_SNORM) ||
           format == MULTUM_FORMAT_BC4_SNORM || format == MULTUM_FORMAT_BC5_SNORM;
}

/* The unsigned sample that has the precision of such a format. */
static inline mt_sample mt_unorm_sample(multum_format snorm) {
    return snorm >= MULTUM_FORMAT_R16_SNORM && snorm <= MULTUM_FORMAT_RGBA16_SNORM ? MT_U16 : MT_U8;
}

static inline int mt_sample_size(mt_sample sample) {
    return sample == MT_U8 ? 1 : sample == MT_F32 ? 4 : 2;
}

static inline bool mt_is_float(mt_sample sample) {
    return sample == MT_F16 || sample == MT_F32;
}

/* The stored value that means 1. */
static inline float mt_sample_one(mt_sample sample) {
    return sample == MT_U8 ? 255.0F : sample == MT_U16 ? 65535.0F : 1.0F;
}

#endif
