/* Reads and writes KTX 1. After the header and the key/value data, each level follows its own size,
 * largest first. Formats are named by OpenGL's enums, and uncompressed rows are padded to 4 bytes.
 */
#include "container/container.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct ktx1_header {
    char identifier[12];
    uint32_t byte_order, type, type_size, layout, internal_format, base_format;
    uint32_t width, height, depth, layers, faces, levels, pairs_size;
} ktx1_header;

enum { OUR_BYTE_ORDER = 0x04030201 };

/* OpenGL's types and layouts. */
enum { S8 = 0x1400, U8, S16, U16, F32 = 0x1406, F16 = 0x140B, F16_OES = 0x8D61 };
enum { RED = 0x1903, ALPHA = 0x1906, RGB, RGBA, GREY, GREY_ALPHA, BGR = 0x80E0, BGRA, RG = 0x8227 };
enum { INTENSITY = 0x8049, SRGB = 0x8C40, SRGB8, SRGB_ALPHA, LAST_SRGB = 0x8C47 };
enum { FIRST_ASTC = 0x93B0, FIRST_SRGB_ASTC = 0x93D0 };

#define F(name) MULTUM_FORMAT_##name

/* Blocks have no type, and their layout is only their base format. The first row that fits is
 * written. */
typedef struct gl_format {
    multum_format format;
    uint16_t layout, type; /* glFormat and glType */
    uint16_t plain, srgb;  /* glInternalFormat; 0 if there is no sRGB form */
    char swizzle[5];
} gl_format;

/* clang-format off */
static const gl_format gl_formats[] = {
  /* format            layout      type    plain   sRGB    swizzle */
    {F(R8),            RED,        U8,     0x8229, 0x8FBD},
    {F(RG8),           RG,         U8,     0x822B, 0x8FBE},
    {F(RGBA8),         RGBA,       U8,     0x8058, 0x8C43},
    {F(R16),           RED,        U16,    0x822A},
    {F(RG16),          RG,         U16,    0x822C},
    {F(RGBA16),        RGBA,       U16,    0x805B},
    {F(R16F),          RED,        F16,    0x822D},
    {F(RG16F),         RG,         F16,    0x822F},
    {F(RGBA16F),       RGBA,       F16,    0x881A},
    {F(R32F),          RED,        F32,    0x822E},
    {F(RG32F),         RG,         F32,    0x8230},
    {F(RGBA32F),       RGBA,       F32,    0x8814},
    {F(RGB8),          RGB,        U8,     0x8051, 0x8C41},
    {F(BGR8),          BGR,        U8,     0x8051, 0x8C41},
    {F(BGRA8),         BGRA,       U8,     0x8058, 0x8C43},
    {F(RGB16),         RGB,        U16,    0x8054},
    {F(RGB16F),        RGB,        F16,    0x881B},
    {F(RGB32F),        RGB,        F32,    0x8815},
    {F(RGB565),        RGB,        0x8363, 0x8D62},
    {F(RGBA4),         RGBA,       0x8033, 0x8056},
    {F(RGB5A1),        RGBA,       0x8034, 0x8057},
    {F(RGB10A2),       RGBA,       0x8368, 0x8059},
    {F(RG11B10F),      RGB,        0x8C3B, 0x8C3A},
    {F(RGB9E5),        RGB,        0x8C3E, 0x8C3D},
    {F(R8),            GREY,       U8,     0x8040, 0x8C47, "rrr1"},
    {F(RG8),           GREY_ALPHA, U8,     0x8045, 0x8C45, "rrrg"},
    {F(R8),            ALPHA,      U8,     0x803C, 0,      "000r"},
    {F(R8_SNORM),      RED,        S8,     0x8F94},
    {F(RG8_SNORM),     RG,         S8,     0x8F95},
    {F(RGBA8_SNORM),   RGBA,       S8,     0x8F97},
    {F(R16_SNORM),     RED,        S16,    0x8F98},
    {F(RG16_SNORM),    RG,         S16,    0x8F99},
    {F(RGBA16_SNORM),  RGBA,       S16,    0x8F9B},
    {F(BC1),           RGB,        0,      0x83F0, 0x8C4C},
    {F(BC1A),          RGBA,       0,      0x83F1, 0x8C4D},
    {F(BC2),           RGBA,       0,      0x83F2, 0x8C4E},
    {F(BC3),           RGBA,       0,      0x83F3, 0x8C4F},
    {F(BC4),           RED,        0,      0x8DBB},
    {F(BC4_SNORM),     RED,        0,      0x8DBC},
    {F(BC5),           RG,         0,      0x8DBD},
    {F(BC5_SNORM),     RG,         0,      0x8DBE},
    {F(BC6H),          RGB,        0,      0x8E8F},
    {F(BC6H_SIGNED),   RGB,        0,      0x8E8E},
    {F(BC7),           RGBA,       0,      0x8E8C, 0x8E8D},
    {F(ETC2_RGB),      RGB,        0,      0x9274, 0x9275},
    {F(ETC2_RGBA1),    RGBA,       0,      0x9276, 0x9277},
    {F(ETC2_RGBA),     RGBA,       0,      0x9278, 0x9279}};
/* clang-format on */

enum { ASTC_BLOCKS = F(ASTC_12X12) - F(ASTC_4X4) + 1, ROWS = MT_COUNT(gl_formats) + ASTC_BLOCKS };

/* The table, with a row for each of ASTC's block sizes before it. */
static gl_format row_at(size_t i) {
    if (i >= ASTC_BLOCKS)
        return gl_formats[i - ASTC_BLOCKS];
    return (gl_format){
        .format = (multum_format)(F(ASTC_4X4) + i),
        .layout = RGBA,
        .plain = (uint16_t)(FIRST_ASTC + i),
        .srgb = (uint16_t)(FIRST_SRGB_ASTC + i),
    };
}

/* OpenGL keeps only the channels of the base format, whatever the file's texels hold. */
static void apply_base_format(uint32_t base_format, multum_texture *texture) {
    const int channels = mt_format_of(texture->format)->channels;
    const char *swizzle = NULL;
    if (base_format == INTENSITY)
        swizzle = "rrrr";
    else if (texture->swizzle[0])
        return;
    else if (base_format == GREY)
        swizzle = "rrr1";
    else if (base_format == GREY_ALPHA)
        swizzle = channels == 2 ? "rrrg" : "rrra";
    else if (base_format == ALPHA)
        swizzle = channels == 1 ? "000r" : "000a";
    else if (base_format == RGB && channels == 4)
        swizzle = "rgb1";
    if (swizzle)
        memcpy(texture->swizzle, swizzle, sizeof texture->swizzle);
}

static void find_format(const ktx1_header *header, multum_texture *texture) {
    /* OpenGL ES 2 has names of its own for half floats and for sRGB layouts. */
    const uint32_t type = header->type == F16_OES ? F16 : header->type;
    uint32_t layout = header->layout;
    if (layout == SRGB || layout == SRGB_ALPHA)
        layout = layout == SRGB ? RGB : RGBA;
    const bool srgb_texels =
        type == U8 && header->internal_format >= SRGB && header->internal_format <= LAST_SRGB;
    for (size_t i = 0; i < ROWS; i++) {
        const gl_format row = row_at(i);
        const bool srgb = srgb_texels || (row.srgb && row.srgb == header->internal_format);
        if (row.type == type &&
            (row.type ? row.layout == layout : srgb || row.plain == header->internal_format)) {
            texture->format = row.format;
            texture->srgb = srgb;
            memcpy(texture->swizzle, row.swizzle, sizeof texture->swizzle);
        }
    }
    if (type && texture->format)
        apply_base_format(header->base_format, texture);
}

static uint64_t padded_size(const multum_texture *texture, uint32_t level) {
    const size_t row_size = multum_image_size(texture->format, texture->levels[level].width, 1);
    return row_size ? texture->levels[level].size / row_size * mt_round_up(row_size, 4) : 0;
}

/* A cube that is not an array states the size of one face, and not the level's. */
static uint32_t sizes_per_level(const ktx1_header *header) {
    return header->faces == 6 && !header->layers ? 6 : 1;
}

static bool find_levels(const mt_input *input, const ktx1_header *header, mt_contents *contents) {
    const multum_texture *texture = &contents->info.texture;
    uint64_t at = sizeof *header + (uint64_t)header->pairs_size;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        uint32_t stated;
        if (!mt_read(input, at, &stated, sizeof stated))
            return false;
        const uint64_t size = (uint64_t)stated * sizes_per_level(header);
        /* Some writers, astcenc among them, leave the padding out. */
        if (texture->format && size != padded_size(texture, i) && size != texture->levels[i].size)
            return MT_FAIL(input->call, CORRUPT,
                           "level %u needs %" PRIu64 " bytes, but the file has %" PRIu64
                           " for it; write the file again",
                           i, padded_size(texture, i), size);
        contents->offsets[i] = at + sizeof stated;
        contents->info.stored_sizes[i] = size;
        if (texture->format && size != texture->levels[i].size)
            contents->pitches[i] = (uint32_t)mt_round_up(
                multum_image_size(texture->format, texture->levels[i].width, 1), 4);
        if (!mt_check_range(input, contents->offsets[i], size))
            return false;
        at = contents->offsets[i] + mt_round_up(size, 4);
    }
    return true;
}

bool mt_describe_ktx1(const mt_input *input, mt_contents *contents) {
    ktx1_header header;
    if (!mt_read(input, 0, &header, sizeof header))
        return false;
    if (header.byte_order != OUR_BYTE_ORDER)
        return MT_FAIL(input->call, UNSUPPORTED,
                       "is a big-endian KTX 1 file; convert it with `ktx convert`");
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    *texture = (multum_texture){.width = header.width,
                                .height = header.height ? header.height : 1,
                                .depth = header.depth,
                                .layers = header.layers,
                                .faces = header.faces,
                                .level_count = header.levels ? header.levels : 1};
    find_format(&header, texture);
    snprintf(info->format_name, sizeof info->format_name, "gl-0x%04X", header.internal_format);
    if (!mt_layout_from_file(input->call, texture) ||
        !mt_read_ktx_pairs(input, sizeof header, header.pairs_size, contents) ||
        !find_levels(input, &header, contents) || !mt_detect_astc_profile(input, contents))
        return false;
    mt_describe_untagged(info);
    return true;
}

static bool write_level(mt_output *output, const ktx1_header *header, const multum_texture *texture,
                        uint32_t i) {
    static const uint8_t zeros[3];
    const multum_level *level = &texture->levels[i];
    const uint64_t stated = padded_size(texture, i) / sizes_per_level(header);
    if (stated > UINT32_MAX)
        return MT_FAIL(output->call, LIMIT, "a KTX 1 level holds under 4 GiB; write a .ktx2");
    const size_t piece = padded_size(texture, i) == level->size
                             ? level->size
                             : multum_image_size(texture->format, level->width, 1);
    bool done = mt_write(output, &(uint32_t){(uint32_t)stated}, sizeof(uint32_t));
    for (size_t at = 0; done && at < level->size; at += piece)
        done = mt_write_payload(output, (const uint8_t *)level->data + at, piece) &&
               mt_write(output, zeros, mt_round_up(piece, 4) - piece);
    return done;
}

bool mt_write_ktx1(mt_output *output, const multum_texture *texture) {
    const mt_format *format = mt_format_of(texture->format);
    /* ASTC has one code for both profiles. */
    const multum_format wanted = mt_format_in_range(texture->format, false);
    gl_format row = {0};
    for (size_t i = ROWS; i-- > 0;)
        if (row_at(i).format == wanted && strcmp(row_at(i).swizzle, texture->swizzle) == 0)
            row = row_at(i);
    if (!(texture->srgb ? row.srgb : row.plain))
        return MT_FAIL(output->call, UNSUPPORTED,
                       "KTX 1 has no %s%s%s; use --format rgba8 or rgba16f, or write a .ktx2",
                       texture->swizzle[0] ? "swizzled " : "", texture->srgb ? "sRGB " : "",
                       format->name);
    struct {
        uint32_t size;
        char text[28];
    } pair = {0};
    const char *slice_order = texture->bottom_up ? ",R=o" : ",R=i";
    pair.size = 1 + (uint32_t)snprintf(pair.text, sizeof pair.text, "KTXorientation%cS=r,T=%c%s", 0,
                                       texture->bottom_up ? 'u' : 'd',
                                       texture->depth > 1 ? slice_order : "");
    ktx1_header header = {.byte_order = OUR_BYTE_ORDER,
                          .type = row.type,
                          .type_size = row.type ? (uint32_t)mt_sample_size(format->sample) : 1,
                          .layout = row.type ? row.layout : 0,
                          .internal_format = texture->srgb ? row.srgb : row.plain,
                          .base_format = row.layout,
                          .width = texture->width,
                          .height = texture->height,
                          .depth = texture->depth > 1 ? texture->depth : 0,
                          .layers = texture->layers > 1 ? texture->layers : 0,
                          .faces = texture->faces,
                          .levels = texture->level_count,
                          .pairs_size = (uint32_t)mt_round_up(sizeof pair.size + pair.size, 4)};
    memcpy(header.identifier, MT_KTX1_IDENTIFIER, sizeof header.identifier);
    bool done = mt_start_stage(output->call, "write", mt_texture_bytes(texture, 0)) &&
                mt_write(output, &header, sizeof header) &&
                mt_write(output, &pair, header.pairs_size);
    for (uint32_t i = 0; done && i < texture->level_count; i++)
        done = write_level(output, &header, texture, i);
    return done;
}
