/* From a row of blocks to one block per lane. */
#ifndef MT_CODEC_BC_GATHER_H
#define MT_CODEC_BC_GATHER_H

#include "codec/bc/encode_kernels.h"
#include "codec/line_fit.h"

typedef struct mt_blocks {
    mt_block_plane planes[4], everyone;
    mt_block_plane color_importance, alpha_importance;
} mt_blocks;

/* Texels of 1, 2 or 4 bytes. */
MT_INLINE void mt_gather_bytes(const mt_block_row *row, size_t first, int channels,
                               mt_blocks *blocks) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat words[4];
        v_load_records(row->texels[y] + first * MT_BLOCK_SIDE * channels, channels, words);
        MT_UNROLL for (int byte = 0; byte < MT_BLOCK_SIDE * channels; byte++) {
            const int i = MT_BLOCK_SIDE * y + byte / channels;
            blocks->planes[byte % channels][i] =
                v_to_float(v_field((vuint)words[byte / 4], byte % 4 * 8, 8));
            blocks->everyone[i] = v_splat(1);
        }
    }
}

/* Hidden colour still counts a little, since bilinear lookups reach it. Under an alpha test, all
 * that is near passing shows in full, and alpha matters most where it could cross the cutoff. */
static inline void mt_find_importance(const mt_block_goal *goal, mt_blocks *blocks) {
    const float cutoff = goal->cutoffs[3];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat alpha = blocks->planes[3][i], one = v_splat(1);
        const vfloat shown = 0.25F + 0.75F * v_min(alpha / (cutoff > 0 ? cutoff / 2 : 255), one);
        const vint near_cutoff = (v_abs(alpha - cutoff) < 16.0F) & (alpha < 255.0F) & -(cutoff > 0);
        blocks->color_importance[i] = goal->alpha_hides ? shown * shown : one;
        blocks->alpha_importance[i] = v_select(near_cutoff, v_splat(32), one);
    }
}

MT_INLINE mt_points mt_points_of(const mt_blocks *blocks) {
    return (mt_points){{blocks->planes[0], blocks->planes[1], blocks->planes[2], blocks->planes[3]},
                       blocks->everyone,
                       .importance = {blocks->color_importance, blocks->color_importance,
                                      blocks->color_importance, blocks->alpha_importance}};
}

#endif
