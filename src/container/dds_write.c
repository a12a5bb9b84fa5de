/* Writes DDS, with the old header wherever that says enough, since more programs read it. */
#include "container/dds.h"

#include <string.h>

/* Whether any texel has index 3 in a block whose endpoints are in rising order, which is black. */
static bool uses_black_index(const multum_texture *texture) {
    for (uint32_t i = 0; i < texture->level_count; i++) {
        for (size_t at = 0; at < texture->levels[i].size; at += 8) {
            struct {
                uint16_t endpoints[2];
                uint32_t indices;
            } block;
            memcpy(&block, (const uint8_t *)texture->levels[i].data + at, sizeof block);
            if (block.endpoints[0] <= block.endpoints[1] &&
                block.indices & block.indices >> 1 & 0x55555555)
                return true;
        }
    }
    return false;
}

static const mt_dds_pixel_format *find_legacy_format(const multum_texture *texture) {
    if (texture->srgb || texture->premultiplied || texture->swizzle[0] || texture->layers > 1)
        return NULL;
    /* DXT1 cannot say that it is opaque, so readers take that black for transparent. */
    if (texture->format == MULTUM_FORMAT_BC1 && !uses_black_index(texture))
        return mt_legacy_format_of(MULTUM_FORMAT_BC1A);
    return mt_legacy_format_of(texture->format);
}

static mt_dds_header make_header(const multum_texture *texture) {
    const bool blocks = mt_has_blocks(texture->format);
    const bool volume = texture->depth > 1;
    const bool chain = texture->level_count > 1;
    const mt_dds_pixel_format *legacy = find_legacy_format(texture);
    mt_dds_header header = {
        .size = sizeof header - sizeof header.magic,
        .flags = MT_DDS_HAS_BASICS | MT_DDS_HAS_LEVELS |
                 (blocks ? MT_DDS_HAS_SIZE : MT_DDS_HAS_PITCH) | (volume ? MT_DDS_HAS_DEPTH : 0),
        .height = texture->height,
        .width = texture->width,
        .pitch_or_size = (uint32_t)multum_image_size(texture->format, texture->width,
                                                     blocks ? texture->height : 1),
        .depth = texture->depth,
        .levels = texture->level_count,
        .pixel_format_size = sizeof header.pixel_format_size + sizeof header.pixel_format,
        .pixel_format =
            legacy ? *legacy : (mt_dds_pixel_format){.flags = MT_DDS_FOURCC, .fourcc = MT_DDS_DX10},
        .caps = MT_DDS_TEXTURE | (chain ? MT_DDS_MIPMAP : 0) |
                (chain || volume || texture->faces > 1 ? MT_DDS_COMPLEX : 0),
    };
    if (volume)
        header.caps2 = MT_DDS_VOLUME;
    else if (texture->faces > 1)
        header.caps2 = MT_DDS_CUBE | MT_DDS_ALL_FACES;
    memcpy(header.magic, MT_DDS_MAGIC, sizeof header.magic);
    return header;
}

static uint32_t alpha_mode_of(const multum_texture *texture) {
    if (texture->format == MULTUM_FORMAT_BC1 || strcmp(texture->swizzle, "rgb1") == 0)
        return MT_DDS_OPAQUE;
    return texture->premultiplied ? MT_DDS_PREMULTIPLIED : 0;
}

bool mt_write_dds(mt_output *output, const multum_texture *texture) {
    const mt_dds_header header = make_header(texture);
    const mt_dds_extension extension = {
        .dxgi_format = mt_dxgi_format_of(texture),
        .dimension = texture->depth > 1 ? MT_DDS_3D : MT_DDS_2D,
        .flags = texture->faces > 1 ? MT_DDS_DX10_CUBE : 0,
        .layers = texture->layers,
        .alpha_mode = alpha_mode_of(texture),
    };
    if (!extension.dxgi_format)
        return MT_FAIL(output->call, UNSUPPORTED,
                       "DDS has no %s%s; use --format rgba8 or rgba16f, or write a .ktx2",
                       texture->srgb ? "sRGB " : "", multum_format_name(texture->format));
    if (texture->swizzle[0] && strcmp(texture->swizzle, "rgb1") != 0)
        return MT_FAIL(output->call, UNSUPPORTED, "DDS cannot record a swizzle; write a .ktx2");
    bool done = mt_start_stage(output->call, "write", mt_texture_bytes(texture, 0)) &&
                mt_write(output, &header, sizeof header) &&
                (header.pixel_format.fourcc != MT_DDS_DX10 ||
                 mt_write(output, &extension, sizeof extension));
    for (size_t image = 0; image < mt_dds_images(texture); image++) {
        for (uint32_t i = 0; done && i < texture->level_count; i++) {
            const size_t size = texture->levels[i].size / mt_dds_images(texture);
            done = mt_write_payload(output, (const uint8_t *)texture->levels[i].data + image * size,
                                    size);
        }
    }
    return done;
}
