/* The one table of formats. */
#ifndef MT_TEXTURE_FORMAT_H
#define MT_TEXTURE_FORMAT_H

#include "multum/format.h"

typedef enum mt_sample { MT_U8, MT_U16, MT_F16, MT_F32 } mt_sample;

typedef enum mt_family {
    MT_FAMILY_NONE,
    MT_FAMILY_PLAIN,  /* 1, 2 or 4 equal samples in RGBA order: what kernels load and store */
    MT_FAMILY_PACKED, /* other texels, which unpack to a plain format */
    MT_FAMILY_BLOCKS  /* compressed blocks, which a codec decodes to a plain format */
} mt_family;

/* The rows of the table of codecs in codec/codec.c. */
typedef enum mt_codec_id {
    MT_CODEC_NONE, /* not blocks, or blocks that we know by name and size only */
    MT_CODEC_S3TC, /* BC1 to BC5 */
    MT_CODEC_BC6H,
    MT_CODEC_BC7,
    MT_CODEC_ASTC,
    MT_CODEC_ASTC_HDR,
    MT_CODEC_COUNT
} mt_codec_id;

/* How the Khronos Data Format Specification, and so a KTX2 file, describes a block: a colour model,
 * and the channel number of each of the equal parts ("samples") that the block divides into. */
typedef struct mt_block_descriptor {
    uint8_t model;
    uint8_t sample_count;
    uint8_t channels[2];
} mt_block_descriptor;

typedef struct mt_format {
    const char *name;
    mt_family family;
    mt_sample sample; /* once decoded */
    uint8_t channels;
    uint8_t block_width, block_height, block_size; /* a texel is a block of 1x1 */
    uint32_t vk, vk_srgb;                          /* vk_srgb is 0 if there is no sRGB form */

    /* For blocks only. */
    mt_codec_id codec;
    bool decode_only; /* the codec does not encode this one of its formats */
    bool is_signed;
    mt_block_descriptor descriptor;
    /* Where the encoder moves a normal's x and y to other channels, the swizzle that a lookup needs
     * to get them back. NULL where it leaves them in red and green. */
    const char *normal_swizzle;
} mt_format;

/* ASTC codes grey and alpha best, so a normal's x and y are stored as those. */
#define MT_ASTC_NORMAL_SWIZZLE "ra01"

/* Never NULL: a value outside the table gets MULTUM_FORMAT_NONE's row. */
const mt_format *mt_format_of(multum_format format);

multum_format mt_format_from_vulkan(uint32_t vk_format, bool *srgb);

/* Three channels get a format with four. */
multum_format mt_plain_format(mt_sample sample, int channels);

/* The plain format that holds a format's decoded texels without loss. */
multum_format mt_decoded_format(multum_format format);

/* MULTUM_FORMAT_NONE if there is no such block. */
multum_format mt_astc_format(int block_width, int block_height, bool hdr);

/* Of two formats that share a block layout and differ in range, the HDR or the LDR one. Any other
 * format is returned as it is. */
multum_format mt_format_in_range(multum_format format, bool hdr);

static inline bool mt_has_blocks(multum_format format) {
    return mt_format_of(format)->family == MT_FAMILY_BLOCKS;
}

/* For what is about ASTC itself: its own file type, and the choice among its block sizes. */
static inline bool mt_is_astc(multum_format format) {
    const mt_codec_id codec = mt_format_of(format)->codec;
    return codec == MT_CODEC_ASTC || codec == MT_CODEC_ASTC_HDR;
}

/* Whether a codec reads the format's blocks. */
static inline bool mt_has_decoder(multum_format format) {
    return mt_format_of(format)->codec != MT_CODEC_NONE;
}

/* Whether a codec writes them too. */
static inline bool mt_has_encoder(multum_format format) {
    return mt_has_decoder(format) && !mt_format_of(format)->decode_only;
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
    static const int sizes[] = {[MT_U8] = 1, [MT_U16] = 2, [MT_F16] = 2, [MT_F32] = 4};
    return sizes[sample];
}

static inline bool mt_is_float(mt_sample sample) {
    return sample == MT_F16 || sample == MT_F32;
}

/* The stored value that means 1. */
static inline float mt_sample_one(mt_sample sample) {
    if (mt_is_float(sample))
        return 1.0F;
    return sample == MT_U8 ? 255.0F : 65535.0F;
}

#endif
