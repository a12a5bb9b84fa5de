/* What a container's levels hold, and reading them. */
#include "base/memory.h"
#include "file/container/supercompression.h"

#include <stdio.h>
#include <string.h>

void mt_describe_untagged(multum_file_info *info) {
    multum_texture *texture = &info->texture;
    if (mt_format_of(texture->format)->channels < 3 && !texture->srgb && !texture->swizzle[0])
        texture->primaries = MULTUM_PRIMARIES_NONE;
    if (texture->format)
        snprintf(info->format_name, sizeof info->format_name, "%s",
                 multum_format_name(texture->format));
}

bool mt_check_readable(mt_call *call, const mt_contents *contents) {
    const multum_file_info *info = &contents->info;
    if (contents->supercompression == MT_SUPER_UNKNOWN)
        return MT_FAIL(
            call, UNSUPPORTED,
            "its supercompression is not zstd or zlib; write it again with one of those");
    if (info->texture.format && contents->supercompression != MT_SUPER_BASISLZ)
        return true;
    if (!contents->states_transfer)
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

static bool read_padded_rows(const mt_input *input, const mt_contents *contents, uint32_t level,
                             uint8_t *data) {
    const multum_texture *texture = &contents->info.texture;
    const size_t row_size = multum_image_size(texture->format, texture->levels[level].width, 1);
    const uint8_t *stored =
        mt_view(input, contents->offsets[level], contents->info.stored_sizes[level]);
    for (size_t row = 0; stored && row < texture->levels[level].size / row_size; row++)
        memcpy(data + row * row_size, stored + row * mt_round_up(row_size, 4), row_size);
    mt_release(input->call, stored);
    return stored != NULL;
}

static bool read_raw_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                           uint8_t *data) {
    const multum_texture *texture = &contents->info.texture;
    if (contents->pads_rows && contents->info.stored_sizes[level] != texture->levels[level].size)
        return read_padded_rows(input, contents, level, data);
    const size_t pieces = contents->layer_stride ? (size_t)texture->layers * texture->faces : 1,
                 size = texture->levels[level].size / pieces;
    for (size_t i = 0; i < pieces; i++)
        if (!mt_read(input, contents->offsets[level] + i * contents->layer_stride, data + i * size,
                     size))
            return false;
    return true;
}

bool mt_read_level(const mt_input *input, const mt_contents *contents, uint32_t level, void *data) {
    return contents->supercompression == MT_SUPER_NONE
               ? read_raw_level(input, contents, level, data)
               : mt_expand_level(input, contents, level, data);
}
