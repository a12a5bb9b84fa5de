#include "texture/format.h"

#include "base/ascii.h"

#include <string.h>

/* Colour models and channel numbers of the Khronos Data Format Specification. PUNCH is BC1's colour
 * with one bit of alpha. */
enum { DF_BC1A = 128, DF_BC2, DF_BC3, DF_BC4, DF_BC5, DF_BC6H, DF_BC7, DF_ASTC = 162 };
enum { DF_COLOR = 0, DF_RED = 0, DF_GREEN = 1, DF_PUNCH = 1, DF_ALPHA = 15 };

/* In the rows of blocks, `ch` is channels and `B` is bytes in a block. `use` is one of: encoded and
 * decoded; only decoded; signed, and only decoded. */
enum { USE_BOTH, USE_READ, USE_SIGNED };

/* Vulkan numbers the ASTC formats in the order of MULTUM_ASTC_BLOCKS, each LDR one followed by its
 * sRGB form. */
enum { VK_FIRST_ASTC = 157, VK_FIRST_ASTC_HDR = 1000066000 };
#define ASTC_INDEX(w, h) (MULTUM_FORMAT_ASTC_##w##X##h - MULTUM_FORMAT_ASTC_4X4)

/* clang-format off */
#define ONE(model, channel) {DF_##model, 1, {DF_##channel}}
#define TWO(model, first, second) {DF_##model, 2, {DF_##first, DF_##second}}

#define TEXEL(id, text, kind, type, count, bytes, linear, srgb)                                   \
    [MULTUM_FORMAT_##id] = {                                                                      \
        .name = (text), .family = MT_FAMILY_##kind, .sample = MT_##type, .channels = (count),     \
        .block_width = 1, .block_height = 1, .block_size = (bytes),                               \
        .vk = (linear), .vk_srgb = (srgb)}

/* A block of 4x4 texels. */
#define BLOCK(id, text, type, count, bytes, linear, srgb, coder, use, ...)                        \
    [MULTUM_FORMAT_##id] = {                                                                      \
        .name = (text), .family = MT_FAMILY_BLOCKS, .sample = MT_##type, .channels = (count),     \
        .block_width = 4, .block_height = 4, .block_size = (bytes),                               \
        .vk = (linear), .vk_srgb = (srgb), .codec = MT_CODEC_##coder,                             \
        .decode_only = USE_##use != USE_BOTH, .is_signed = USE_##use == USE_SIGNED,               \
        .descriptor = __VA_ARGS__}

/* The LDR and the HDR format of one ASTC block size. */
#define ASTC_FIELDS(w, h)                                                                         \
    .family = MT_FAMILY_BLOCKS, .channels = 4,                                                    \
    .block_width = (w), .block_height = (h), .block_size = 16,                                    \
    .descriptor = ONE(ASTC, COLOR), .normal_swizzle = MT_ASTC_NORMAL_SWIZZLE
#define ASTC(w, h)                                                                                \
    [MULTUM_FORMAT_ASTC_##w##X##h] = {                                                            \
        .name = "astc-" #w "x" #h, .sample = MT_U8, .codec = MT_CODEC_ASTC,                       \
        .vk = VK_FIRST_ASTC + 2 * ASTC_INDEX(w, h),                                               \
        .vk_srgb = VK_FIRST_ASTC + 2 * ASTC_INDEX(w, h) + 1, ASTC_FIELDS(w, h)},                  \
    [MULTUM_FORMAT_ASTC_##w##X##h##_HDR] = {                                                      \
        .name = "astc-" #w "x" #h "-hdr", .sample = MT_F16, .codec = MT_CODEC_ASTC_HDR,           \
        .vk = VK_FIRST_ASTC_HDR + ASTC_INDEX(w, h), .is_signed = true, ASTC_FIELDS(w, h)},

static const mt_format formats[MULTUM_FORMAT_COUNT] = {
/*    format        name            family  sample  channels  bytes  vk   vk_srgb */
TEXEL(NONE,         "unknown",      NONE,   U8,     0,        0,     0,   0),
TEXEL(R8,           "r8",           PLAIN,  U8,     1,        1,     9,   15),
TEXEL(RG8,          "rg8",          PLAIN,  U8,     2,        2,     16,  22),
TEXEL(RGBA8,        "rgba8",        PLAIN,  U8,     4,        4,     37,  43),
TEXEL(R16,          "r16",          PLAIN,  U16,    1,        2,     70,  0),
TEXEL(RG16,         "rg16",         PLAIN,  U16,    2,        4,     77,  0),
TEXEL(RGBA16,       "rgba16",       PLAIN,  U16,    4,        8,     91,  0),
TEXEL(R16F,         "r16f",         PLAIN,  F16,    1,        2,     76,  0),
TEXEL(RG16F,        "rg16f",        PLAIN,  F16,    2,        4,     83,  0),
TEXEL(RGBA16F,      "rgba16f",      PLAIN,  F16,    4,        8,     97,  0),
TEXEL(R32F,         "r32f",         PLAIN,  F32,    1,        4,     100, 0),
TEXEL(RG32F,        "rg32f",        PLAIN,  F32,    2,        8,     103, 0),
TEXEL(RGBA32F,      "rgba32f",      PLAIN,  F32,    4,        16,    109, 0),
TEXEL(RGB8,         "rgb8",         PACKED, U8,     3,        3,     23,  29),
TEXEL(BGR8,         "bgr8",         PACKED, U8,     3,        3,     30,  36),
TEXEL(BGRA8,        "bgra8",        PACKED, U8,     4,        4,     44,  50),
TEXEL(RGB16,        "rgb16",        PACKED, U16,    3,        6,     84,  0),
TEXEL(RGB16F,       "rgb16f",       PACKED, F16,    3,        6,     90,  0),
TEXEL(RGB32F,       "rgb32f",       PACKED, F32,    3,        12,    106, 0),
TEXEL(RGB565,       "rgb565",       PACKED, U8,     3,        2,     4,   0),
TEXEL(RGBA4,        "rgba4",        PACKED, U8,     4,        2,     2,   0),
TEXEL(RGB5A1,       "rgb5a1",       PACKED, U8,     4,        2,     6,   0),
TEXEL(RGB10A2,      "rgb10a2",      PACKED, U16,    4,        4,     64,  0),
TEXEL(RG11B10F,     "rg11b10f",     PACKED, F16,    3,        4,     122, 0),
TEXEL(RGB9E5,       "rgb9e5",       PACKED, F32,    3,        4,     123, 0),
TEXEL(R8_SNORM,     "r8-snorm",     PACKED, F32,    1,        1,     10,  0),
TEXEL(RG8_SNORM,    "rg8-snorm",    PACKED, F32,    2,        2,     17,  0),
TEXEL(RGBA8_SNORM,  "rgba8-snorm",  PACKED, F32,    4,        4,     38,  0),
TEXEL(R16_SNORM,    "r16-snorm",    PACKED, F32,    1,        2,     71,  0),
TEXEL(RG16_SNORM,   "rg16-snorm",   PACKED, F32,    2,        4,     78,  0),
TEXEL(RGBA16_SNORM, "rgba16-snorm", PACKED, F32,    4,        8,     92,  0),

/*    format       name           type ch B   vk   srgb codec use     descriptor */
BLOCK(BC1,         "bc1",         U8,  3, 8,  131, 132, S3TC, BOTH,   ONE(BC1A, COLOR)),
BLOCK(BC1A,        "bc1a",        U8,  4, 8,  133, 134, S3TC, BOTH,   ONE(BC1A, PUNCH)),
BLOCK(BC2,         "bc2",         U8,  4, 16, 135, 136, S3TC, READ,   TWO(BC2, ALPHA, COLOR)),
BLOCK(BC3,         "bc3",         U8,  4, 16, 137, 138, S3TC, BOTH,   TWO(BC3, ALPHA, COLOR)),
BLOCK(BC4,         "bc4",         U8,  1, 8,  139, 0,   S3TC, BOTH,   ONE(BC4, RED)),
BLOCK(BC4_SNORM,   "bc4-snorm",   F32, 1, 8,  140, 0,   S3TC, SIGNED, ONE(BC4, RED)),
BLOCK(BC5,         "bc5",         U8,  2, 16, 141, 0,   S3TC, BOTH,   TWO(BC5, RED, GREEN)),
BLOCK(BC5_SNORM,   "bc5-snorm",   F32, 2, 16, 142, 0,   S3TC, SIGNED, TWO(BC5, RED, GREEN)),
BLOCK(BC6H,        "bc6h",        F16, 3, 16, 143, 0,   BC6H, BOTH,   ONE(BC6H, COLOR)),
BLOCK(BC6H_SIGNED, "bc6h-signed", F16, 3, 16, 144, 0,   BC6H, SIGNED, ONE(BC6H, COLOR)),
BLOCK(BC7,         "bc7",         U8,  4, 16, 145, 146, BC7,  BOTH,   ONE(BC7, COLOR)),
BLOCK(ETC2_RGB,    "etc2-rgb",    U8,  3, 8,  147, 148, NONE, READ,   {0}),
BLOCK(ETC2_RGBA1,  "etc2-rgba1",  U8,  4, 8,  149, 150, NONE, READ,   {0}),
BLOCK(ETC2_RGBA,   "etc2-rgba",   U8,  4, 16, 151, 152, NONE, READ,   {0}),
BLOCK(EAC_R11,     "eac-r11",     U16, 1, 8,  153, 0,   NONE, READ,   {0}),
BLOCK(EAC_RG11,    "eac-rg11",    U16, 2, 16, 155, 0,   NONE, READ,   {0}),

MULTUM_ASTC_BLOCKS(ASTC)
};
/* clang-format on */

const mt_format *mt_format_of(multum_format format) {
    return &formats[(unsigned)format < MULTUM_FORMAT_COUNT ? format : MULTUM_FORMAT_NONE];
}

const char *multum_format_name(multum_format format) {
    return format == MULTUM_FORMAT_ANY_ASTC ? "astc" : mt_format_of(format)->name;
}

multum_format multum_format_from_name(const char *name) {
    for (int i = 1; name && i < MULTUM_FORMAT_COUNT; i++)
        if (mt_same_folded(name, formats[i].name))
            return (multum_format)i;
    return name && mt_same_folded(name, "astc") ? MULTUM_FORMAT_ANY_ASTC : MULTUM_FORMAT_NONE;
}

size_t multum_image_size(multum_format format, uint32_t width, uint32_t height) {
    const mt_format *row = mt_format_of(format);
    return ((size_t)width + row->block_width - 1) / row->block_width *
           (((size_t)height + row->block_height - 1) / row->block_height) * row->block_size;
}

uint32_t multum_format_vulkan(multum_format format, bool srgb) {
    const mt_format *row = mt_format_of(format);
    return srgb && row->vk_srgb ? row->vk_srgb : row->vk;
}

multum_format mt_format_from_vulkan(uint32_t vk_format, bool *srgb) {
    *srgb = false;
    for (int i = 1; vk_format && i < MULTUM_FORMAT_COUNT; i++) {
        *srgb = formats[i].vk_srgb == vk_format;
        if (*srgb || formats[i].vk == vk_format)
            return (multum_format)i;
    }
    return MULTUM_FORMAT_NONE;
}

multum_format mt_plain_format(mt_sample sample, int channels) {
    return (multum_format)(MULTUM_FORMAT_R8 + 3 * (int)sample + (channels > 2 ? 2 : channels - 1));
}

multum_format mt_decoded_format(multum_format format) {
    const mt_format *row = mt_format_of(format);
    return mt_plain_format(row->sample, row->channels);
}

multum_format mt_astc_format(int block_width, int block_height, bool hdr) {
    for (int i = 1; i < MULTUM_FORMAT_COUNT; i++) {
        const mt_format *row = &formats[i];
        if (row->codec == (hdr ? MT_CODEC_ASTC_HDR : MT_CODEC_ASTC) &&
            row->block_width == block_width && row->block_height == block_height)
            return (multum_format)i;
    }
    return MULTUM_FORMAT_NONE;
}

multum_format mt_format_in_range(multum_format format, bool hdr) {
    const mt_format *row = mt_format_of(format);
    return mt_is_astc(format) ? mt_astc_format(row->block_width, row->block_height, hdr) : format;
}
