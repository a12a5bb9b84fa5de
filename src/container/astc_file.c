/* Arm's .astc file: a 16-byte header and the blocks of one image. It does not say whether they are
 * sRGB or HDR. */
#include "container/container.h"

#include <string.h>

typedef struct astc_header {
    uint8_t magic[4];
    uint8_t block[3];
    uint8_t sides[3][3]; /* width, height and depth, as little-endian 24-bit numbers */
} astc_header;

static uint32_t side(const astc_header *header, int axis) {
    return header->sides[axis][0] | (uint32_t)header->sides[axis][1] << 8 |
           (uint32_t)header->sides[axis][2] << 16;
}

bool mt_describe_astc(const mt_input *input, mt_contents *contents) {
    astc_header header;
    if (!mt_read(input, 0, &header, sizeof header))
        return false;
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    *texture = (multum_texture){.format = mt_astc_format(header.block[0], header.block[1], false),
                                .width = side(&header, 0),
                                .height = side(&header, 1),
                                .depth = side(&header, 2),
                                .level_count = 1};
    if (!texture->format || header.block[2] != 1)
        return MT_FAIL(input->call, UNSUPPORTED,
                       "its blocks are %dx%dx%d; only ASTC's 2D sizes are supported",
                       header.block[0], header.block[1], header.block[2]);
    if (!mt_layout_from_file(input->call, texture))
        return false;
    contents->offsets[0] = sizeof header;
    info->stored_sizes[0] = texture->levels[0].size;
    if (!mt_detect_astc_profile(input, contents))
        return false;
    mt_describe_untagged(info);
    return true;
}

bool mt_write_astc(mt_output *output, const multum_texture *texture) {
    const mt_format *format = mt_format_of(texture->format);
    const uint32_t sides[3] = {texture->width, texture->height, 1};
    astc_header header = {.block = {format->block_width, format->block_height, 1}};
    memcpy(header.magic, MT_ASTC_MAGIC, sizeof header.magic);
    for (int axis = 0; axis < 3; axis++)
        memcpy(header.sides[axis], &sides[axis], sizeof header.sides[axis]);
    return mt_start_stage(output->call, "write", texture->levels[0].size) &&
           mt_write(output, &header, sizeof header) &&
           mt_write_payload(output, texture->levels[0].data, texture->levels[0].size);
}
