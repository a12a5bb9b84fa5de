/* The layout of a DDS file. Each layer or face holds all its levels before the next begins. */
#ifndef MT_CONTAINER_DDS_H
#define MT_CONTAINER_DDS_H

#include "container/container.h"

#define MT_FOURCC(a, b, c, d) \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

typedef struct mt_dds_pixel_format {
    uint32_t flags, fourcc, bits, masks[4];
} mt_dds_pixel_format;

typedef struct mt_dds_header {
    char magic[4];
    uint32_t size, flags, height, width, pitch_or_size, depth, levels, reserved[11];
    uint32_t pixel_format_size;
    mt_dds_pixel_format pixel_format;
    uint32_t caps, caps2, unused[3];
} mt_dds_header;

/* Follows the header if the FourCC is DX10. */
typedef struct mt_dds_extension {
    uint32_t dxgi_format, dimension, flags, layers, alpha_mode;
} mt_dds_extension;

_Static_assert(sizeof(mt_dds_header) == 128, "it is read and written whole");

enum {
    /* The header's `flags` (DDSD_). */
    MT_DDS_HAS_BASICS = 0x1007, /* caps, height, width and pixel format */
    MT_DDS_HAS_PITCH = 0x8,
    MT_DDS_HAS_LEVELS = 0x20000,
    MT_DDS_HAS_SIZE = 0x80000,
    MT_DDS_HAS_DEPTH = 0x800000,
    /* The pixel format's `flags` (DDPF_). */
    MT_DDS_ALPHA = 0x1,
    MT_DDS_ALPHA_ONLY = 0x2,
    MT_DDS_FOURCC = 0x4,
    MT_DDS_PALETTE_8 = 0x20,
    MT_DDS_RGB = 0x40,
    MT_DDS_YUV = 0x200,
    MT_DDS_DEPTH_BUFFER = 0x400,
    MT_DDS_SMALL_PALETTES = 0x1808, /* of 1, 2 and 4 bits */
    MT_DDS_ALPHA_PREMULTIPLIED = 0x8000,
    MT_DDS_LUMINANCE = 0x20000,
    MT_DDS_BUMP_LUMINANCE = 0x40000,
    MT_DDS_BUMP = 0x80000,
    /* `caps` (DDSCAPS_). */
    MT_DDS_COMPLEX = 0x8,
    MT_DDS_TEXTURE = 0x1000,
    MT_DDS_MIPMAP = 0x400000,
    /* `caps2` (DDSCAPS2_). */
    MT_DDS_CUBE = 0x200,
    MT_DDS_ALL_FACES = 0xFC00,
    MT_DDS_VOLUME = 0x200000,
    /* The extension's FourCC, and its `dimension`, `flags` and `alpha_mode`. */
    MT_DDS_DX10 = MT_FOURCC('D', 'X', '1', '0'),
    MT_DDS_1D = 2,
    MT_DDS_2D = 3,
    MT_DDS_3D = 4,
    MT_DDS_DX10_CUBE = 4,
    MT_DDS_ALPHA_MODE_MASK = 7,
    MT_DDS_PREMULTIPLIED = 2,
    MT_DDS_OPAQUE = 3,
    MT_DDS_CUSTOM_ALPHA = 4
};

/* NVTT's additions to the pixel format's flags. */
#define MT_DDS_SRGB 0x40000000U
#define MT_DDS_NORMAL 0x80000000U

static inline size_t mt_dds_images(const multum_texture *texture) {
    return (size_t)texture->layers * texture->faces;
}

/* Whether the FourCC counts. Some writers leave its flag out. */
bool mt_has_fourcc(const mt_dds_pixel_format *format);

/* These set the texture's format and what else the code implies or, if it is not one that we read,
 * only the format's name. */
void mt_apply_dxgi_format(uint32_t code, mt_contents *contents);
void mt_apply_d3d_format(uint32_t fourcc, mt_contents *contents);
void mt_apply_legacy_format(const mt_dds_header *header, mt_contents *contents);

/* 0 if there is none with the texture's format and curve. */
uint32_t mt_dxgi_format_of(const multum_texture *texture);

/* NULL unless all readers of the old header know the format. */
const mt_dds_pixel_format *mt_legacy_format_of(multum_format format);

#endif
