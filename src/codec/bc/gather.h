/* From a row of blocks to one block per lane: a vector for each channel of each of the 16 texels.
 */
#ifndef MT_CODEC_BC_GATHER_H
#define MT_CODEC_BC_GATHER_H

#include "codec/bc/encode_kernels.h"
#include "codec/bc/line.h"
#include "codec/importance.h"

typedef struct mt_blocks {
    mt_block_plane planes[4];
    mt_block_plane all_texels; /* 1 throughout: the members of a block that is not partitioned */
    /* The weights of the texels' errors, once mt_find_importance has set them. */
    mt_block_plane color_importance, blue_importance, alpha_importance;
} mt_blocks;

/* Loads a vector's worth of blocks, from block `first` on. Texels have 1, 2 or 4 bytes. */
MT_INLINE void mt_gather_bytes(const mt_block_row *row, size_t first, int channels,
                               mt_blocks *blocks) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat words[4];
        v_load_records(row->texels[y] + first * MT_BLOCK_SIDE * channels, channels, words);
        MT_UNROLL for (int byte = 0; byte < MT_BLOCK_SIDE * channels; byte++) {
            const int texel = MT_BLOCK_SIDE * y + byte / channels;
            blocks->planes[byte % channels][texel] =
                v_to_float(v_field((vuint)words[byte / 4], byte % 4 * 8, 8));
            blocks->all_texels[texel] = v_splat(1);
        }
    }
}

static inline void mt_find_importance(const mt_block_goal *goal, mt_blocks *blocks) {
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        blocks->color_importance[i] = mt_color_importance(goal, blocks->planes[3][i]);
        blocks->blue_importance[i] = goal->unit_normals ? mt_z_importance(blocks->planes[2][i])
                                                        : blocks->color_importance[i];
        blocks->alpha_importance[i] = mt_tested_importance(goal->cutoffs[3], blocks->planes[3][i]);
    }
}

/* The subset that holds every texel. */
MT_INLINE mt_subset mt_whole_block(const mt_blocks *blocks) {
    return (mt_subset){
        .planes = {blocks->planes[0], blocks->planes[1], blocks->planes[2], blocks->planes[3]},
        .members = blocks->all_texels,
        .importance = {blocks->color_importance, blocks->color_importance, blocks->blue_importance,
                       blocks->alpha_importance}};
}

#endif
