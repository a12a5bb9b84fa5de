/* What the readers and writers of KTX2, KTX 1, DDS and .astc share.
 *
 * A reader only describes its file: it fills an mt_contents from the header, and touches no level.
 * payload.c can then read any one level from that, which is what streaming and `inspect` need. */
#ifndef MT_CONTAINER_CONTAINER_H
#define MT_CONTAINER_CONTAINER_H

#include "base/input.h"
#include "base/output.h"
#include "container/bit_fields.h"
#include "texture/color_space.h"

#define MT_KTX2_IDENTIFIER "\xABKTX 20\xBB\r\n\x1A\n"
#define MT_KTX1_IDENTIFIER "\xABKTX 11\xBB\r\n\x1A\n"
#define MT_DDS_MAGIC "DDS "
#define MT_ASTC_MAGIC "\x13\xAB\xA1\x5C"

/* The values of KTX2's supercompressionScheme. */
typedef enum mt_supercompression {
    MT_SUPER_NONE,
    MT_SUPER_BASISLZ,
    MT_SUPER_ZSTD,
    MT_SUPER_ZLIB,
    MT_SUPER_UNKNOWN
} mt_supercompression;

/* What a file holds, and where. */
typedef struct mt_contents {
    multum_file_info info;
    mt_supercompression supercompression;
    uint64_t offsets[MULTUM_MAX_LEVELS]; /* of each level, in its first layer or face */
    /* From a layer or face to the next, if each has all its levels together, as in DDS; else 0. */
    uint64_t layer_stride;
    uint32_t pitches[MULTUM_MAX_LEVELS]; /* of rows that are padded; else 0 */
    mt_bit_fields bit_fields;            /* of stored pixels that are widened to the format */
    uint64_t palette_offset;             /* 0 if there is no palette */
    /* Whether the lack of an sRGB tag means linear. Most containers hold untagged sRGB pictures. */
    bool states_transfer;
    bool says_normal;   /* it is marked as a normal map */
    bool alpha_is_data; /* and not opacity */
    /* What a multum_texture cannot say, and only a bake or an extraction acts on. */
    mt_color_space color_space;
    bool right_to_left, slices_reversed;
    bool is_cut_short; /* after the levels that are counted */
} mt_contents;

/* mt_layout for a shape that a file gave, where an impossible one means damage. */
static inline bool mt_layout_from_file(mt_call *call, multum_texture *texture) {
    if (mt_layout(call, texture))
        return true;
    if (call->status == MULTUM_ERROR_ARGUMENT)
        call->status = MULTUM_ERROR_CORRUPT;
    return false;
}

/* Each takes a file with its signature. `contents` starts zeroed. */
bool mt_describe_ktx2(const mt_input *input, mt_contents *contents);
bool mt_describe_ktx1(const mt_input *input, mt_contents *contents);
bool mt_describe_dds(const mt_input *input, mt_contents *contents);
bool mt_describe_astc(const mt_input *input, mt_contents *contents);

/* For a container that gives ASTC's block size but not its profile: looks at level 0. */
bool mt_detect_astc_profile(const mt_input *input, mt_contents *contents);

/* For a container with no colour descriptor: names the format, and guesses the primaries. */
void mt_describe_untagged(multum_file_info *info);

/* Reads the key/value data of either version of KTX: the orientation, swizzle and writer. */
bool mt_read_ktx_pairs(const mt_input *input, uint64_t offset, uint32_t total,
                       mt_contents *contents);

/* Refuses, by name, a payload whose levels we cannot read. */
bool mt_check_payload(mt_call *call, const mt_contents *contents);

/* The same for levels that are to be used as they stand: also refuses what would be misread. */
bool mt_check_readable(mt_call *call, const mt_contents *contents);

/* Fills the level's `size` bytes at `data`. */
bool mt_read_level(const mt_input *input, const mt_contents *contents, uint32_t level, void *data);

bool mt_write_ktx2(mt_output *output, const multum_texture *texture, int zstd_level);
bool mt_write_ktx1(mt_output *output, const multum_texture *texture);
bool mt_write_dds(mt_output *output, const multum_texture *texture);
bool mt_write_astc(mt_output *output, const multum_texture *texture);

/* Where mt_write_ktx2 will put level 0, without zstd. */
uint64_t mt_ktx2_level_0_offset(const multum_texture *texture);

#endif
