/* What a container's levels hold, and reading them. */
#include "base/memory.h"
#include "container/supercompression.h"

#include <stdio.h>
#include <string.h>

void mt_describe_untagged(multum_file_info *info) {
    multum_texture *texture = &info->texture;
    const bool has_few_channels =
        mt_format_of(texture->format)->channels < 3 && !texture->swizzle[0];
    if (!texture->srgb &&
        (has_few_channels || mt_is_snorm(texture->format) || mt_holds_x_and_y(texture)))
        texture->primaries = MULTUM_PRIMARIES_NONE;
    if (texture->format)
        snprintf(info->format_name, sizeof info->format_name, "%s",
                 multum_format_name(texture->format));
}

bool mt_check_payload(mt_call *call, const mt_contents *contents) {
    const multum_file_info *info = &contents->info;
    if (contents->supercompression == MT_SUPER_UNKNOWN)
        return MT_FAIL(
            call, UNSUPPORTED,
            "its supercompression is not zstd or zlib; write it again with one of those");
    if (info->texture.format && contents->supercompression != MT_SUPER_BASISLZ)
        return true;
    if (info->container && strcmp(info->container, "ktx2") != 0)
        return MT_FAIL(call, UNSUPPORTED,
                       "its format, %s, is not supported; save it as RGBA or BCn",
                       info->format_name);
    if (info->vk_format)
        return MT_FAIL(call, UNSUPPORTED,
                       "its format, %s, is not supported; convert it with `ktx extract`",
                       info->format_name);
    return MT_FAIL(
        call, UNSUPPORTED,
        "holds a Basis Universal or other custom payload (%s); run `ktx transcode` on it first",
        info->format_name);
}

bool mt_check_readable(mt_call *call, const mt_contents *contents) {
    if (!mt_check_payload(call, contents))
        return false;
    if (contents->color_space.name)
        return MT_FAIL(call, UNSUPPORTED,
                       "its colour is tagged %s, which no GPU decodes; bake it first",
                       contents->color_space.name);
    if (contents->right_to_left || contents->slices_reversed)
        return MT_FAIL(call, UNSUPPORTED, "its KTXorientation is mirrored; bake it first");
    return !contents->is_cut_short ||
           MT_FAIL(call, CORRUPT, "the file is cut short after level %u; copy it again, or bake it",
                   contents->info.texture.level_count - 1);
}

/* Direct3D keeps alpha in each entry's flags, which a writer without alpha leaves 0. */
static bool read_palette(const mt_input *input, uint64_t offset, uint8_t *palette) {
    if (!mt_read(input, offset, palette, MT_PALETTE_SIZE))
        return false;
    for (size_t at = 3; at < MT_PALETTE_SIZE; at += 4)
        if (palette[at])
            return true;
    for (size_t at = 3; at < MT_PALETTE_SIZE; at += 4)
        palette[at] = UINT8_MAX;
    return true;
}

/* Fills `size` bytes from rows that are padded, or whose pixels must be widened. */
static bool read_rows(const mt_input *input, const mt_contents *contents, uint32_t level,
                      uint64_t offset, uint8_t *data, size_t size) {
    const multum_format format = contents->info.texture.format;
    const uint32_t width = contents->info.texture.levels[level].width;
    const mt_bit_fields *fields = &contents->bit_fields;
    const size_t row_size = multum_image_size(format, width, 1);
    const size_t rows = size / row_size;
    const size_t pitch =
        contents->pitches[level] ? contents->pitches[level] : mt_stored_row_size(fields, width);
    uint8_t palette[MT_PALETTE_SIZE];
    if (contents->palette_offset && !read_palette(input, contents->palette_offset, palette))
        return false;
    const uint8_t *stored = mt_view(input, offset, (uint64_t)rows * pitch);
    for (size_t y = 0; stored && y < rows; y++) {
        if (fields->kind)
            mt_widen_row(fields, palette, stored + y * pitch, width, format, data + y * row_size);
        else
            memcpy(data + y * row_size, stored + y * pitch, row_size);
    }
    mt_release(input->call, stored);
    return stored != NULL;
}

static bool read_raw_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                           uint8_t *data) {
    const multum_texture *texture = &contents->info.texture;
    const bool by_rows = contents->pitches[level] || contents->bit_fields.kind;
    const size_t pieces = contents->layer_stride ? (size_t)texture->layers * texture->faces : 1;
    const size_t size = texture->levels[level].size / pieces;
    for (size_t i = 0; i < pieces; i++) {
        const uint64_t offset = contents->offsets[level] + i * contents->layer_stride;
        if (!(by_rows ? read_rows(input, contents, level, offset, data + i * size, size)
                      : mt_read(input, offset, data + i * size, size)))
            return false;
    }
    return true;
}

bool mt_read_level(const mt_input *input, const mt_contents *contents, uint32_t level, void *data) {
    return contents->supercompression == MT_SUPER_NONE
               ? read_raw_level(input, contents, level, data)
               : mt_decompress_level(input, contents, level, data);
}
