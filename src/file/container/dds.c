#include "file/container/dds.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static size_t images_of(const multum_texture *texture) {
    return (size_t)texture->layers * texture->faces;
}

static void apply_legacy_header(const mt_dds_header *header, multum_file_info *info) {
    const mt_dds_pixel_format *format = &header->pixel_format;
    multum_texture *texture = &info->texture;
    mt_apply_legacy_format(*format, texture);
    texture->depth = header->caps2 & MT_DDS_VOLUME ? header->depth : 1;
    texture->faces = header->caps2 & MT_DDS_CUBE ? 6 : 1;
    char letters[5] = {0};
    memcpy(letters, &format->fourcc, 4);
    bool readable = true;
    for (int i = 0; i < 4; i++)
        readable &= isalnum((unsigned char)letters[i]) != 0;
    if (!(format->flags & MT_DDS_FOURCC))
        snprintf(info->format_name, sizeof info->format_name, "dds-%u-bit-red-%x",
                 format->bits % 1000, format->masks[0]);
    else if (readable)
        snprintf(info->format_name, sizeof info->format_name, "fourcc-%s", letters);
    else
        snprintf(info->format_name, sizeof info->format_name, "fourcc-%u", format->fourcc);
}

static void apply_extension(const mt_dds_header *header, const mt_dds_extension *extension,
                            multum_file_info *info) {
    multum_texture *texture = &info->texture;
    mt_apply_dxgi_format(extension->dxgi_format, texture);
    texture->depth = extension->dimension == MT_DDS_3D ? header->depth : 1;
    texture->faces = extension->flags & MT_DDS_DX10_CUBE ? 6 : 1;
    texture->layers = extension->layers;
    texture->premultiplied = (extension->alpha_mode & 7) == MT_DDS_PREMULTIPLIED;
    if ((extension->alpha_mode & 7) == MT_DDS_OPAQUE && texture->format == MULTUM_FORMAT_BC1A)
        texture->format = MULTUM_FORMAT_BC1;
    if ((extension->alpha_mode & 7) == MT_DDS_OPAQUE &&
        mt_format_of(texture->format)->channels == 4) {
        if (!texture->swizzle[0])
            memcpy(texture->swizzle, "rgb", 3);
        texture->swizzle[3] = '1';
    }
    snprintf(info->format_name, sizeof info->format_name, "dxgi-%u", extension->dxgi_format);
}

bool mt_describe_dds(const mt_input *input, mt_contents *contents) {
    mt_dds_header header;
    mt_dds_extension extension;
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    if (!mt_read(input, 0, &header, sizeof header))
        return false;
    const bool extended =
        header.pixel_format.flags & MT_DDS_FOURCC && header.pixel_format.fourcc == MT_DDS_DX10;
    if (extended && !mt_read(input, sizeof header, &extension, sizeof extension))
        return false;
    if (!extended && header.caps2 & MT_DDS_CUBE &&
        (header.caps2 & MT_DDS_ALL_FACES) != MT_DDS_ALL_FACES)
        return MT_FAIL(input->call, UNSUPPORTED,
                       "is a cube that lacks faces; save it with all six");
    *texture = (multum_texture){.width = header.width,
                                .height = header.height,
                                .level_count = header.levels ? header.levels : 1};
    if (extended)
        apply_extension(&header, &extension, info);
    else
        apply_legacy_header(&header, info);
    if (!mt_layout_from_file(input->call, texture))
        return false;
    const uint64_t start = sizeof header + (extended ? sizeof extension : 0);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        contents->offsets[i] = start + contents->layer_stride;
        contents->layer_stride += texture->levels[i].size / images_of(texture);
        info->stored_sizes[i] = texture->levels[i].size;
    }
    mt_describe_untagged(info);
    return mt_check_range(input, start, contents->layer_stride * images_of(texture));
}

static mt_dds_header make_header(const multum_texture *texture) {
    const bool blocks = mt_has_blocks(texture->format), volume = texture->depth > 1,
               chain = texture->level_count > 1;
    const mt_dds_pixel_format *legacy = mt_legacy_format_of(texture);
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
        .pixel_format = legacy ? *legacy : (mt_dds_pixel_format){MT_DDS_FOURCC, MT_DDS_DX10},
        .caps = MT_DDS_TEXTURE | (chain ? MT_DDS_MIPMAP : 0) |
                (chain || volume || texture->faces > 1 ? MT_DDS_COMPLEX : 0),
        .caps2 = volume               ? MT_DDS_VOLUME
                 : texture->faces > 1 ? MT_DDS_CUBE | MT_DDS_ALL_FACES
                                      : 0};
    memcpy(header.magic, MT_DDS_MAGIC, sizeof header.magic);
    return header;
}

bool mt_write_dds(mt_output *output, const multum_texture *texture) {
    const bool opaque =
        texture->format == MULTUM_FORMAT_BC1 || strcmp(texture->swizzle, "rgb1") == 0;
    const mt_dds_header header = make_header(texture);
    const mt_dds_extension extension = {mt_dxgi_format_of(texture),
                                        texture->depth > 1 ? MT_DDS_3D : MT_DDS_2D,
                                        texture->faces > 1 ? MT_DDS_DX10_CUBE : 0, texture->layers,
                                        opaque                   ? MT_DDS_OPAQUE
                                        : texture->premultiplied ? MT_DDS_PREMULTIPLIED
                                                                 : 0};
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
    for (size_t image = 0; image < images_of(texture); image++) {
        for (uint32_t i = 0; done && i < texture->level_count; i++) {
            const size_t size = texture->levels[i].size / images_of(texture);
            done = mt_write_payload(output, (const uint8_t *)texture->levels[i].data + image * size,
                                    size);
        }
    }
    return done;
}
