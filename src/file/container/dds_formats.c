#include "file/container/dds.h"

#include <string.h>

#define F(name) MULTUM_FORMAT_##name

/* A typeless code is read as the plain one. The first row that fits is written. */
static const struct {
    multum_format format;
    uint8_t plain, srgb, typeless;
    char swizzle[5];
} dxgi_formats[] = {{F(RGBA32F), 2},        {F(RGB32F), 6},
                    {F(RGBA16F), 10},       {F(RGBA16), 11},
                    {F(RGBA16_SNORM), 13},  {F(RG32F), 16},
                    {F(RGB10A2), 24},       {F(RG11B10F), 26},
                    {F(RGBA8), 28, 29, 27}, {F(RGBA8_SNORM), 31},
                    {F(RG16F), 34},         {F(RG16), 35},
                    {F(RG16_SNORM), 37},    {F(R32F), 41},
                    {F(RG8), 49},           {F(RG8_SNORM), 51},
                    {F(R16F), 54},          {F(R16), 56},
                    {F(R16_SNORM), 58},     {F(R8), 61},
                    {F(R8_SNORM), 63},      {F(R8), 65, .swizzle = "000r"},
                    {F(RGB9E5), 67},        {F(BC1A), 71, 72, 70},
                    {F(BC1), 71, 72},       {F(BC2), 74, 75, 73},
                    {F(BC3), 77, 78, 76},   {F(BC4), 80, 0, 79},
                    {F(BC4_SNORM), 81},     {F(BC5), 83, 0, 82},
                    {F(BC5_SNORM), 84},     {F(RGB565), 85},
                    {F(BGRA8), 87, 91, 90}, {F(BGRA8), 88, 93, 92, "rgb1"},
                    {F(BC6H), 95, 0, 94},   {F(BC6H_SIGNED), 96},
                    {F(BC7), 98, 99, 97},   {F(RGBA4), 115, .swizzle = "gbar"}};

/* Each of ASTC's blocks has four codes from here on: typeless, plain, sRGB and an unused one. */
enum { FIRST_ASTC = 133, ASTC_BLOCKS = F(ASTC_12X12) - F(ASTC_4X4) + 1 };

#define CODE(code) \
    { MT_DDS_FOURCC, code }
#define LETTERS(a, b, c, d) CODE(MT_FOURCC(a, b, c, d))

/* Only the first few are written. */
enum { WRITTEN_LEGACY_FORMATS = 6 };
static const struct {
    mt_dds_pixel_format stored;
    multum_format format;
    char swizzle[5];
    bool premultiplied;
} legacy_formats[] = {
    {LETTERS('D', 'X', 'T', '1'), F(BC1A)},
    {LETTERS('D', 'X', 'T', '3'), F(BC2)},
    {LETTERS('D', 'X', 'T', '5'), F(BC3)},
    {LETTERS('A', 'T', 'I', '1'), F(BC4)},
    {LETTERS('A', 'T', 'I', '2'), F(BC5)},
    {{MT_DDS_RGB | MT_DDS_ALPHA, 0, 32, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}, F(RGBA8)},
    {LETTERS('D', 'X', 'T', '2'), F(BC2), .premultiplied = true},
    {LETTERS('D', 'X', 'T', '4'), F(BC3), .premultiplied = true},
    {LETTERS('B', 'C', '4', 'U'), F(BC4)},
    {LETTERS('B', 'C', '4', 'S'), F(BC4_SNORM)},
    {LETTERS('B', 'C', '5', 'U'), F(BC5)},
    {LETTERS('B', 'C', '5', 'S'), F(BC5_SNORM)},
    {CODE(36), F(RGBA16)},
    {CODE(111), F(R16F)},
    {CODE(112), F(RG16F)},
    {CODE(113), F(RGBA16F)},
    {CODE(114), F(R32F)},
    {CODE(115), F(RG32F)},
    {CODE(116), F(RGBA32F)},
    {{MT_DDS_RGB, 0, 32, {0xFF, 0xFF00, 0xFF0000}}, F(RGBA8), "rgb1"},
    {{MT_DDS_RGB | MT_DDS_ALPHA, 0, 32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}}, F(BGRA8)},
    {{MT_DDS_RGB, 0, 32, {0xFF0000, 0xFF00, 0xFF}}, F(BGRA8), "rgb1"},
    {{MT_DDS_RGB, 0, 32, {0xFFFF, 0xFFFF0000}}, F(RG16)},
    {{MT_DDS_RGB, 0, 24, {0xFF0000, 0xFF00, 0xFF}}, F(BGR8)},
    {{MT_DDS_RGB, 0, 24, {0xFF, 0xFF00, 0xFF0000}}, F(RGB8)},
    {{MT_DDS_RGB, 0, 16, {0xF800, 0x7E0, 0x1F}}, F(RGB565)},
    {{MT_DDS_RGB | MT_DDS_ALPHA, 0, 16, {0xF00, 0xF0, 0xF, 0xF000}}, F(RGBA4), "gbar"},
    {{MT_DDS_RGB, 0, 8, {0xFF}}, F(R8)},
    {{MT_DDS_LUMINANCE, 0, 8}, F(R8), "rrr1"},
    {{MT_DDS_LUMINANCE, 0, 16}, F(R16), "rrr1"},
    {{MT_DDS_LUMINANCE | MT_DDS_ALPHA, 0, 16}, F(RG8), "rrrg"},
    {{MT_DDS_ALPHA_ONLY, 0, 8}, F(R8), "000r"}};

void mt_apply_dxgi_format(uint32_t dxgi_format, multum_texture *texture) {
    const uint32_t astc = dxgi_format - FIRST_ASTC;
    if (astc < 4 * ASTC_BLOCKS && astc % 4 < 3)
        texture->format = (multum_format)(F(ASTC_4X4) + astc / 4), texture->srgb = astc % 4 == 2;
    for (size_t i = 0; dxgi_format && i < MT_COUNT(dxgi_formats); i++) {
        const bool srgb = dxgi_formats[i].srgb == dxgi_format;
        if (srgb || dxgi_formats[i].plain == dxgi_format ||
            dxgi_formats[i].typeless == dxgi_format) {
            texture->format = dxgi_formats[i].format, texture->srgb = srgb;
            memcpy(texture->swizzle, dxgi_formats[i].swizzle, sizeof texture->swizzle);
            return;
        }
    }
}

/* Writers leave junk in the fields that the flags do not call for. */
static mt_dds_pixel_format essentials(mt_dds_pixel_format format) {
    if (format.flags & MT_DDS_FOURCC)
        return (mt_dds_pixel_format)CODE(format.fourcc);
    format.flags &= MT_DDS_RGB | MT_DDS_LUMINANCE | MT_DDS_ALPHA | MT_DDS_ALPHA_ONLY;
    if (!(format.flags & MT_DDS_RGB))
        return (mt_dds_pixel_format){format.flags, 0, format.bits};
    format.fourcc = 0;
    if (!(format.flags & MT_DDS_ALPHA))
        format.masks[3] = 0;
    return format;
}

void mt_apply_legacy_format(mt_dds_pixel_format format, multum_texture *texture) {
    format = essentials(format);
    for (size_t i = 0; i < MT_COUNT(legacy_formats); i++) {
        if (memcmp(&format, &legacy_formats[i].stored, sizeof format) == 0) {
            texture->format = legacy_formats[i].format;
            texture->premultiplied = legacy_formats[i].premultiplied;
            memcpy(texture->swizzle, legacy_formats[i].swizzle, sizeof texture->swizzle);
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

const mt_dds_pixel_format *mt_legacy_format_of(const multum_texture *texture) {
    if (texture->srgb || texture->premultiplied || texture->swizzle[0] || texture->layers > 1)
        return NULL;
    for (size_t i = 0; i < WRITTEN_LEGACY_FORMATS; i++)
        if (legacy_formats[i].format == texture->format)
            return &legacy_formats[i].stored;
    return NULL;
}
