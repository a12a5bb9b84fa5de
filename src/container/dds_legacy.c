/* The pixel format of the old DDS header, as D3DX, texconv, NVTT, Compressonator and GIMP wrote it.
 *
 * A FourCC names a block format, or is the number of a D3DFORMAT. Beside one, the bit count may
 * hold a second FourCC that says how the channels were shuffled. Without one, flags say what kind
 * of channels there are and masks where they lie. Masks that match a multum_format are read as they
 * stand, and any others are widened. */
#include "container/dds.h"

#include <stdio.h>
#include <string.h>

#define F(name) MULTUM_FORMAT_##name

enum {
    RGB = MT_DDS_RGB,
    RGBA = MT_DDS_RGB | MT_DDS_ALPHA,
    GREY = MT_DDS_LUMINANCE,
    GREY_ALPHA = MT_DDS_LUMINANCE | MT_DDS_ALPHA,
    BUMP = MT_DDS_BUMP,
    KINDS = MT_DDS_RGB | MT_DDS_LUMINANCE | MT_DDS_ALPHA_ONLY | MT_DDS_BUMP |
            MT_DDS_BUMP_LUMINANCE | MT_DDS_PALETTE_8 | MT_DDS_SMALL_PALETTES | MT_DDS_YUV |
            MT_DDS_DEPTH_BUFFER
};

/* A D3DFORMAT's number is given as its first byte. */
typedef struct named_format {
    char fourcc[5];
    multum_format format;
    char swizzle[5];
    bool premultiplied;
} named_format;

/* clang-format off */
static const named_format named_formats[] = {
    /* FourCC  format           swizzle  premultiplied */
    {"DXT1",   F(BC1A)},
    {"DXT2",   F(BC2),          "",      true},
    {"DXT3",   F(BC2)},
    {"DXT4",   F(BC3),          "",      true},
    {"DXT5",   F(BC3)},
    {"ATI1",   F(BC4)},
    {"BC4U",   F(BC4)},
    {"BC4S",   F(BC4_SNORM)},
    /* ATI's 3Dc had y first, but the tools in use write x first under all three names. */
    {"ATI2",   F(BC5)},
    {"A2XY",   F(BC5)},
    {"BC5U",   F(BC5)},
    {"BC5S",   F(BC5_SNORM)},
    {"BC6H",   F(BC6H)},
    {"BC7L",   F(BC7)},
    {"BC7",    F(BC7)},
    {"ZOLA",   F(BC7)},
    /* The letters say what red, green, blue and alpha hold. */
    {"xGxR",   F(BC3),          MT_DXT5NM_SWIZZLE},
    {"xGBR",   F(BC3),          "agb1"},
    {"RxBG",   F(BC3),          "rab1"},
    {"RBxG",   F(BC3),          "rag1"},
    {"xRBG",   F(BC3),          "gab1"},
    {"RGxB",   F(BC3),          "rga1"},
    {"GXRB",   F(BC3),          "bra1"},
    {"GRXB",   F(BC3),          "gra1"},
    {"BRGX",   F(BC3),          "gbr1"},
    {"AGBR",   F(BC3),          "agbr"},
    /* These two do not: the first is Doom 3's name for xGBR, and the second is ATI2 in DXT5. */
    {"RXGB",   F(BC3),          "agb1"},
    {"A2D5",   F(BC3),          MT_DXT5NM_SWIZZLE},
    {{36},     F(RGBA16)},
    {{110},    F(RGBA16_SNORM)},
    {{111},    F(R16F)},
    {{112},    F(RG16F)},
    {{113},    F(RGBA16F)},
    {{114},    F(R32F)},
    {{115},    F(RG32F)},
    {{116},    F(RGBA32F)},
    {{117},    F(RG8_SNORM),    MT_XY_SWIZZLE}}; /* CxV8U8 */

/* The D3DFORMATs that masks describe, each with the multum_format that has its layout, if any. */
static const struct {
    mt_dds_pixel_format stored;
    multum_format format;
    char swizzle[5];
} masked_formats[] = {
    /* flags                 number bits  masks                                      format     swizzle */
    {{RGB,                   20,    24,  {0xFF0000, 0xFF00, 0xFF}},                  F(BGR8)},
    {{RGBA,                  21,    32,  {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},      F(BGRA8)},
    {{RGB,                   22,    32,  {0xFF0000, 0xFF00, 0xFF}},                  F(BGRA8),  "rgb1"},
    {{RGB,                   23,    16,  {0xF800, 0x7E0, 0x1F}},                     F(RGB565)},
    {{RGB,                   24,    16,  {0x7C00, 0x3E0, 0x1F}}},
    {{RGBA,                  25,    16,  {0x7C00, 0x3E0, 0x1F, 0x8000}}},
    {{RGBA,                  26,    16,  {0xF00, 0xF0, 0xF, 0xF000}},                F(RGBA4),  "gbar"},
    {{RGB,                   27,    8,   {0xE0, 0x1C, 0x3}}},
    {{MT_DDS_ALPHA_ONLY,     28,    8,   {0, 0, 0, 0xFF}},                           F(R8),     "000r"},
    {{RGBA,                  29,    16,  {0xE0, 0x1C, 0x3, 0xFF00}}},
    {{RGB,                   30,    16,  {0xF00, 0xF0, 0xF}}},
    {{RGBA,                  31,    32,  {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}},  F(RGB10A2)},
    {{RGBA,                  32,    32,  {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},      F(RGBA8)},
    {{RGB,                   33,    32,  {0xFF, 0xFF00, 0xFF0000}},                  F(RGBA8),  "rgb1"},
    {{RGB,                   34,    32,  {0xFFFF, 0xFFFF0000}},                      F(RG16)},
    {{RGBA,                  35,    32,  {0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000}},  F(RGB10A2), "bgra"},
    {{MT_DDS_PALETTE_8 | MT_DDS_ALPHA, 40, 16, {0, 0, 0, 0xFF00}}},
    {{MT_DDS_PALETTE_8,      41,    8}},
    {{GREY,                  50,    8,   {0xFF}},                                    F(R8),     "rrr1"},
    {{GREY_ALPHA,            51,    16,  {0xFF, 0, 0, 0xFF00}},                      F(RG8),    "rrrg"},
    {{GREY_ALPHA,            52,    8,   {0xF, 0, 0, 0xF0}}},
    {{BUMP,                  60,    16,  {0xFF, 0xFF00}},                            F(RG8_SNORM)},
    {{MT_DDS_BUMP_LUMINANCE, 61,    16,  {0x1F, 0x3E0, 0xFC00}}},
    {{MT_DDS_BUMP_LUMINANCE, 62,    32,  {0xFF, 0xFF00, 0xFF0000}}},
    {{BUMP,                  63,    32,  {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},      F(RGBA8_SNORM)},
    {{BUMP,                  64,    32,  {0xFFFF, 0xFFFF0000}},                      F(RG16_SNORM)},
    {{BUMP | MT_DDS_ALPHA,   67,    32,  {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}}},
    {{GREY,                  81,    16,  {0xFFFF}},                                  F(R16),    "rrr1"},
    /* These have no number. */
    {{RGB,                   0,     24,  {0xFF, 0xFF00, 0xFF0000}},                  F(RGB8)},
    {{RGB,                   0,     8,   {0xFF}},                                    F(R8)},
    {{RGB,                   0,     32,  {0xFFFFFFFF}},                              F(R32F)}};

/* Payloads that are refused, by what they are. */
static const struct {
    char fourcc[5];
    const char *name;
} refused_formats[] = {
    {"YUY2", "yuv-yuy2"},   {"UYVY", "yuv-uyvy"},   {"NV12", "yuv-nv12"}, {"YV12", "yuv-yv12"},
    {"AYUV", "yuv-ayuv"},   {"CCxY", "ycbcr-dxt5"}, {"YCG1", "ycocg"},    {"YCG2", "ycocg-scaled"},
    {"AEXP", "alpha-exponent"}};
/* clang-format on */

static bool is_fourcc(uint32_t fourcc, const char *letters) {
    return memcmp(&fourcc, letters, sizeof fourcc) == 0;
}

static const named_format *find_named(uint32_t fourcc) {
    for (size_t i = 0; i < MT_COUNT(named_formats); i++)
        if (is_fourcc(fourcc, named_formats[i].fourcc))
            return &named_formats[i];
    return NULL;
}

static bool name_refused(uint32_t fourcc, multum_file_info *info) {
    for (size_t i = 0; i < MT_COUNT(refused_formats); i++) {
        if (is_fourcc(fourcc, refused_formats[i].fourcc)) {
            snprintf(info->format_name, sizeof info->format_name, "%s", refused_formats[i].name);
            return true;
        }
    }
    return false;
}

static void name_fourcc(uint32_t fourcc, multum_file_info *info) {
    char letters[5] = {0};
    memcpy(letters, &fourcc, sizeof fourcc);
    bool readable = true;
    for (int i = 0; i < 4; i++)
        readable &= letters[i] >= ' ' && letters[i] <= '~';
    if (readable)
        snprintf(info->format_name, sizeof info->format_name, "fourcc-%s", letters);
    else
        snprintf(info->format_name, sizeof info->format_name, "fourcc-%u", fourcc);
}

/* Clears what the flags do not call for, where writers leave junk, and undoes known mistakes. */
static mt_dds_pixel_format normalise_masks(const mt_dds_header *header) {
    mt_dds_pixel_format format = header->pixel_format;
    uint32_t *masks = format.masks;
    format.flags &= KINDS | MT_DDS_ALPHA;
    if (format.flags == MT_DDS_ALPHA || format.flags == (MT_DDS_ALPHA_ONLY | MT_DDS_ALPHA))
        format.flags = MT_DDS_ALPHA_ONLY;
    if (format.flags & MT_DDS_ALPHA_ONLY && format.flags != MT_DDS_ALPHA_ONLY)
        format.flags = (format.flags & ~(uint32_t)MT_DDS_ALPHA_ONLY) | MT_DDS_ALPHA;
    /* NVTT 1 flagged grey with alpha as RGB. */
    if (format.flags == RGBA && format.bits == 16 && masks[0] == 0xFF && !masks[1] && !masks[2])
        format.flags = GREY_ALPHA;
    if (format.flags & MT_DDS_LUMINANCE) {
        const bool has_alpha = format.flags & MT_DDS_ALPHA;
        /* Pillow gives grey the bit count or the masks of RGB, and others count no alpha bits. */
        if ((format.bits > 16 && masks[0] == 0xFF0000) || (format.bits == 8 && masks[3] == 0xFF00))
            format.bits = has_alpha ? 16 : 8;
        if (format.bits <= 16 &&
            (!masks[0] || (masks[0] | (has_alpha ? masks[3] : 0)) >> format.bits)) {
            masks[0] = (1U << format.bits / (has_alpha ? 2 : 1)) - 1;
            masks[3] = ((1U << format.bits) - 1) & ~masks[0];
        }
        masks[1] = 0;
        masks[2] = 0;
    }
    if (format.flags & (MT_DDS_ALPHA_ONLY | MT_DDS_PALETTE_8)) {
        memset(masks, 0, 3 * sizeof *masks);
        if (format.bits <= 16 && (!masks[3] || masks[3] >> format.bits))
            masks[3] = (format.bits == 16 && format.flags & MT_DDS_PALETTE_8)
                           ? 0xFF00
                           : (1U << format.bits) - 1;
    }
    if (!(format.flags & (MT_DDS_ALPHA | MT_DDS_ALPHA_ONLY | BUMP)) ||
        (format.flags & MT_DDS_PALETTE_8 && format.bits == 8))
        masks[3] = 0;
    if (!masks[3])
        format.flags &= ~(uint32_t)MT_DDS_ALPHA;
    /* D3DX exchanged the masks of red and blue in 10:10:10:2, and all but NVTT follow it. There is
     * one signed order only. */
    const bool has_10_bits = masks[1] == 0xFFC00 && (masks[0] | masks[2]) == 0x3FF003FF;
    const bool swapped =
        format.flags & BUMP ? masks[2] == 0x3FF : !is_fourcc(header->reserved[9], "NVTT");
    if (has_10_bits && swapped) {
        masks[0] ^= 0x3FF003FF;
        masks[2] ^= 0x3FF003FF;
    }
    return format;
}

static void widen_masks(mt_dds_pixel_format format, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    mt_bit_fields fields = {.kind = MT_PIXELS_MASKED, .bits = format.bits};
    memcpy(fields.masks, format.masks, sizeof fields.masks);
    const bool has_alpha = format.masks[3];
    int channels = format.masks[1] ? 2 : 1;
    if (has_alpha || format.masks[2])
        channels = 4;
    const char *swizzle = channels == 4 && !has_alpha ? "rgb1" : "";
    if (format.flags & MT_DDS_PALETTE_8) {
        fields.kind = MT_PIXELS_INDEXED;
        fields.masks[0] = UINT8_MAX;
        channels = 4;
        swizzle = "";
    } else if (format.flags & MT_DDS_LUMINANCE) {
        fields.masks[1] = format.masks[3];
        channels = has_alpha ? 2 : 1;
        swizzle = has_alpha ? "rrrg" : "rrr1";
    } else if (format.flags & (BUMP | MT_DDS_BUMP_LUMINANCE)) {
        /* Luminance is unsigned, and so is a fourth channel that is flagged as alpha. */
        int count = 2;
        if (format.flags & BUMP)
            count = format.flags & MT_DDS_ALPHA ? 3 : 4;
        for (int c = 0; c < count; c++)
            fields.signed_channels |= (unsigned)(format.masks[c] != 0) << c;
        texture->primaries = MULTUM_PRIMARIES_NONE;
    }
    if (!mt_masks_are_valid(&fields))
        return;
    contents->bit_fields = fields;
    texture->format = mt_widened_format(&fields, channels);
    snprintf(texture->swizzle, sizeof texture->swizzle, "%s", swizzle);
}

/* The name of a kind of pixel that we do not read, or NULL. */
static const char *refused_kind(uint32_t flags) {
    if (flags & MT_DDS_YUV)
        return "yuv";
    if (flags & MT_DDS_DEPTH_BUFFER)
        return "depth-buffer";
    return flags & MT_DDS_SMALL_PALETTES ? "palette-under-8-bits" : NULL;
}

static void apply_masks(mt_dds_pixel_format format, mt_contents *contents) {
    multum_file_info *info = &contents->info;
    const char *refused = refused_kind(format.flags);
    if (refused) {
        snprintf(info->format_name, sizeof info->format_name, "%s", refused);
        return;
    }
    for (size_t i = 0; i < MT_COUNT(masked_formats); i++) {
        const mt_dds_pixel_format *row = &masked_formats[i].stored;
        if (masked_formats[i].format && row->flags == format.flags && row->bits == format.bits &&
            memcmp(row->masks, format.masks, sizeof format.masks) == 0) {
            info->texture.format = masked_formats[i].format;
            memcpy(info->texture.swizzle, masked_formats[i].swizzle, sizeof info->texture.swizzle);
            return;
        }
    }
    snprintf(info->format_name, sizeof info->format_name, "dds-%u-bit-red-%x", format.bits % 1000,
             format.masks[0]);
    widen_masks(format, contents);
}

void mt_apply_d3d_format(uint32_t fourcc, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    const named_format *named = find_named(fourcc);
    name_fourcc(fourcc, &contents->info);
    name_refused(fourcc, &contents->info);
    if (named) {
        texture->format = named->format;
        texture->premultiplied = named->premultiplied;
        memcpy(texture->swizzle, named->swizzle, sizeof texture->swizzle);
    } else if (is_fourcc(fourcc, "RGBG") || is_fourcc(fourcc, "GRGB")) {
        contents->bit_fields.kind = is_fourcc(fourcc, "RGBG") ? MT_PIXELS_RGBG : MT_PIXELS_GRGB;
        texture->format = MULTUM_FORMAT_RGBA8;
        memcpy(texture->swizzle, "rgb1", sizeof texture->swizzle);
    }
    for (size_t i = 0; fourcc && i < MT_COUNT(masked_formats); i++)
        if (masked_formats[i].stored.fourcc == fourcc)
            apply_masks(masked_formats[i].stored, contents);
}

bool mt_has_fourcc(const mt_dds_pixel_format *format) {
    return format->fourcc && (format->flags & MT_DDS_FOURCC || !(format->flags & KINDS) ||
                              (!format->bits && !format->masks[0]));
}

void mt_apply_legacy_format(const mt_dds_header *header, mt_contents *contents) {
    const mt_dds_pixel_format *format = &header->pixel_format;
    multum_texture *texture = &contents->info.texture;
    /* GIMP's plug-in signs the reserved words, and says there if it has transformed the colour. */
    const bool by_gimp =
        is_fourcc(header->reserved[0], "GIMP") && is_fourcc(header->reserved[1], "-DDS");
    if (by_gimp && name_refused(header->reserved[3], &contents->info))
        return;
    if (!mt_has_fourcc(format)) {
        apply_masks(normalise_masks(header), contents);
        return;
    }
    if (name_refused(format->bits, &contents->info))
        return;
    mt_apply_d3d_format(format->fourcc, contents);
    const named_format *shuffled = find_named(format->bits);
    if (shuffled && shuffled->format == texture->format && shuffled->swizzle[0])
        memcpy(texture->swizzle, shuffled->swizzle, sizeof texture->swizzle);
}

const mt_dds_pixel_format *mt_legacy_format_of(multum_format format) {
    static const struct {
        multum_format format;
        mt_dds_pixel_format stored;
    } written[] = {
        {F(BC1A), {.flags = MT_DDS_FOURCC, .fourcc = MT_FOURCC('D', 'X', 'T', '1')}},
        {F(BC2), {.flags = MT_DDS_FOURCC, .fourcc = MT_FOURCC('D', 'X', 'T', '3')}},
        {F(BC3), {.flags = MT_DDS_FOURCC, .fourcc = MT_FOURCC('D', 'X', 'T', '5')}},
        {F(BC4), {.flags = MT_DDS_FOURCC, .fourcc = MT_FOURCC('A', 'T', 'I', '1')}},
        {F(BC5), {.flags = MT_DDS_FOURCC, .fourcc = MT_FOURCC('A', 'T', 'I', '2')}},
        {F(RGBA8), {.flags = RGBA, .bits = 32, .masks = {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}}};
    for (size_t i = 0; i < MT_COUNT(written); i++)
        if (written[i].format == format)
            return &written[i].stored;
    return NULL;
}
