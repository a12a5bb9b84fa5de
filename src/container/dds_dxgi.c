/* The DXGI formats that the DX10 header names. */
#include "container/dds.h"

#include <stdio.h>
#include <string.h>

#define F(name) MULTUM_FORMAT_##name

/* A typeless code is read as the one type that a texture of its size has. At 16 bits that could be
 * a half float or an integer, so those are refused. The first row that fits is written. */
/* clang-format off */
static const struct {
    multum_format format;
    uint8_t plain, srgb, typeless;
    char swizzle[5];
} dxgi_formats[] = {
    /* format         plain sRGB typeless swizzle */
    {F(RGBA32F),      2,    0,   1},
    {F(RGB32F),       6,    0,   5},
    {F(RGBA16F),      10},
    {F(RGBA16),       11},
    {F(RGBA16_SNORM), 13},
    {F(RG32F),        16,   0,   15},
    {F(RGB10A2),      24,   0,   23},
    {F(RG11B10F),     26},
    {F(RGBA8),        28,   29,  27},
    {F(RGBA8_SNORM),  31},
    {F(RG16F),        34},
    {F(RG16),         35},
    {F(RG16_SNORM),   37},
    {F(R32F),         41,   0,   39},
    {F(R32F),         40},                         /* depth */
    {F(RG8),          49,   0,   48},
    {F(RG8_SNORM),    51},
    {F(R16F),         54},
    {F(R16),          56},
    {F(R16),          55},                         /* depth */
    {F(R16_SNORM),    58},
    {F(R8),           61,   0,   60},
    {F(R8_SNORM),     63},
    {F(R8),           65,   0,   0,       "000r"},
    {F(RGB9E5),       67},
    {F(BC1A),         71,   72,  70},
    {F(BC1),          71,   72},
    {F(BC2),          74,   75,  73},
    {F(BC3),          77,   78,  76},
    {F(BC4),          80,   0,   79},
    {F(BC4_SNORM),    81},
    {F(BC5),          83,   0,   82},
    {F(BC5_SNORM),    84},
    {F(RGB565),       85},
    {F(BGRA8),        87,   91,  90},
    {F(BGRA8),        88,   93,  92,      "rgb1"},
    {F(BC6H),         95,   0,   94},
    {F(BC6H_SIGNED),  96},
    {F(BC7),          98,   99,  97},
    {F(RGBA4),        115,  0,   0,       "gbar"},
    {F(RGBA4),        191}};
/* clang-format on */

/* Each of ASTC's blocks has four codes from here on: typeless, plain, sRGB and an unused one. */
enum { FIRST_ASTC = 133, ASTC_BLOCKS = F(ASTC_12X12) - F(ASTC_4X4) + 1 };

/* For messages: what kind of format a DXGI_FORMAT is that we do not read. */
static const char *kind_of(uint32_t code) {
    static const uint8_t integers[] = {3,  4,  7,  8,  12, 14, 17, 18, 25, 30, 32,
                                       36, 38, 42, 43, 50, 52, 57, 59, 62, 64};
    if (code <= UINT8_MAX && memchr(integers, (int)code, sizeof integers))
        return "-integer";
    if (code == 9 || code == 33 || code == 53)
        return "-16-bit-typeless";
    if ((code >= 19 && code <= 22) || (code >= 44 && code <= 47))
        return "-depth-stencil";
    if ((code >= 100 && code <= 110) || (code >= 130 && code <= 132))
        return "-yuv";
    if (code >= 111 && code <= 114)
        return "-palette";
    return code == 89 ? "-xr-bias" : "";
}

/* The FourCC of the old header for a format that has to be widened, or 0. */
static uint32_t as_d3d_format(uint32_t code) {
    enum { DXGI_R8G8_B8G8 = 68, DXGI_G8R8_G8B8 = 69, DXGI_B5G5R5A1 = 86, D3DFMT_A1R5G5B5 = 25 };
    switch (code) {
    case DXGI_R8G8_B8G8: return MT_FOURCC('R', 'G', 'B', 'G');
    case DXGI_G8R8_G8B8: return MT_FOURCC('G', 'R', 'G', 'B');
    case DXGI_B5G5R5A1: return D3DFMT_A1R5G5B5;
    default: return 0;
    }
}

void mt_apply_dxgi_format(uint32_t code, mt_contents *contents) {
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    snprintf(info->format_name, sizeof info->format_name, "dxgi-%u%s", code, kind_of(code));
    if (as_d3d_format(code))
        mt_apply_d3d_format(as_d3d_format(code), contents);
    const uint32_t astc = code - FIRST_ASTC;
    if (astc < 4 * ASTC_BLOCKS && astc % 4 < 3) {
        texture->format = (multum_format)(F(ASTC_4X4) + astc / 4);
        texture->srgb = astc % 4 == 2;
    }
    for (size_t i = 0; code && i < MT_COUNT(dxgi_formats); i++) {
        const bool srgb = dxgi_formats[i].srgb == code;
        if (srgb || dxgi_formats[i].plain == code || dxgi_formats[i].typeless == code) {
            texture->format = dxgi_formats[i].format;
            texture->srgb = srgb;
            memcpy(texture->swizzle, dxgi_formats[i].swizzle, sizeof texture->swizzle);
            return;
        }
    }
}

uint32_t mt_dxgi_format_of(const multum_texture *texture) {
    const uint32_t astc = (uint32_t)texture->format - F(ASTC_4X4);
    if (astc < ASTC_BLOCKS)
        return FIRST_ASTC + 4 * astc + 1 + texture->srgb;
    for (size_t i = 0; i < MT_COUNT(dxgi_formats); i++)
        if (dxgi_formats[i].format == texture->format && !dxgi_formats[i].swizzle[0])
            return texture->srgb ? dxgi_formats[i].srgb : dxgi_formats[i].plain;
    return 0;
}
