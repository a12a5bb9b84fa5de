/* Describes a KTX2 file from its header, level index, data format descriptor and key/value data.
 * A payload that we cannot read, such as Basis Universal, is still described and named. */
#include "container/ktx2.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The most that a byte can expand to: a zstd block of 128 KiB takes 4, a deflate match a quarter.
 */
enum { ZSTD_MAX_RATIO = 32768, ZLIB_MAX_RATIO = 1032 };

static uint64_t max_ratio_of(mt_supercompression scheme) {
    if (scheme == MT_SUPER_NONE)
        return 1;
    return scheme == MT_SUPER_ZLIB ? ZLIB_MAX_RATIO : ZSTD_MAX_RATIO;
}

/* NULL for a colour model that is not Basis Universal's. */
static const char *basis_name(int model) {
    switch (model) {
    case MT_DF_MODEL_ETC1S: return "basis-etc1s";
    case MT_DF_MODEL_UASTC: return "basis-uastc";
    case MT_DF_MODEL_UASTC_HDR_4X4: return "basis-uastc-hdr-4x4";
    case MT_DF_MODEL_UASTC_HDR_6X6: return "basis-uastc-hdr-6x6";
    default: return NULL;
    }
}

static void name_format(multum_file_info *info, int model) {
    const char *name = basis_name(model);
    if (info->texture.format)
        name = multum_format_name(info->texture.format);
    if (name)
        snprintf(info->format_name, sizeof info->format_name, "%s", name);
    else if (info->vk_format)
        snprintf(info->format_name, sizeof info->format_name, "vkformat-%u", info->vk_format);
    else
        snprintf(info->format_name, sizeof info->format_name, "color-model-%d", model);
}

static bool read_descriptor(const mt_input *input, const mt_ktx2_header *header,
                            mt_contents *contents) {
    mt_ktx2_descriptor descriptor;
    if (header->descriptor_size < sizeof descriptor)
        return MT_FAIL(input->call, CORRUPT,
                       "the KTX2 has no data format descriptor; write it again");
    if (!mt_check_range(input, header->descriptor_offset, header->descriptor_size) ||
        !mt_read(input, header->descriptor_offset, &descriptor, sizeof descriptor))
        return false;
    mt_apply_ktx2_color(&descriptor, contents);
    name_format(&contents->info, descriptor.model);
    return true;
}

static bool read_level_index(const mt_input *input, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    const mt_supercompression scheme = contents->supercompression;
    mt_ktx2_level index[MULTUM_MAX_LEVELS];
    if (!mt_read(input, sizeof(mt_ktx2_header), index, texture->level_count * sizeof index[0]))
        return false;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        if (!mt_check_range(input, index[i].offset, index[i].stored_size))
            return false;
        contents->offsets[i] = index[i].offset;
        contents->info.stored_sizes[i] = index[i].stored_size;
        size_t *size = &texture->levels[i].size;
        if (!texture->format) {
            *size = index[i].size;
            continue;
        }
        if (*size / max_ratio_of(scheme) > index[i].stored_size)
            return MT_FAIL(input->call, CORRUPT,
                           "level %u needs %zu bytes, but the file has %" PRIu64
                           " for it; write the file again",
                           i, *size, index[i].stored_size);
    }
    return true;
}

bool mt_describe_ktx2(const mt_input *input, mt_contents *contents) {
    mt_ktx2_header header;
    if (!mt_read(input, 0, &header, sizeof header))
        return false;
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    info->vk_format = header.vk_format;
    contents->supercompression = header.supercompression < MT_SUPER_UNKNOWN
                                     ? (mt_supercompression)header.supercompression
                                     : MT_SUPER_UNKNOWN;
    texture->format = mt_format_from_vulkan(header.vk_format, &texture->srgb);
    texture->width = header.width;
    texture->height = header.height ? header.height : 1;
    texture->depth = header.depth;
    texture->layers = header.layers;
    texture->faces = header.faces;
    texture->level_count = header.levels ? header.levels : 1;
    return mt_layout_from_file(input->call, texture) && read_descriptor(input, &header, contents) &&
           mt_read_ktx_pairs(input, header.pairs_offset, header.pairs_size, contents) &&
           read_level_index(input, contents);
}
