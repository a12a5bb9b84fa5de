/* In BC7's modes 4 and 5 one channel, the scalar, has indices of its own, and the rotation says
 * which. This predicts the best rotation, and its error, from the block's covariance alone. */
#ifndef MT_CODEC_BC_BC7_ROTATION_H
#define MT_CODEC_BC_BC7_ROTATION_H

#include "codec/bc/index_loss.h"
#include "codec/bc/line.h"

typedef struct mt_rotation {
    vint number; /* 0 makes alpha the scalar, and 1 to 3 red, green or blue */
    vfloat error;
} mt_rotation;

/* Adds to the lower triangle. */
MT_INLINE void mt_add_covariance(const mt_subset *block, bool weighted, vfloat covariance[4][4]) {
    vfloat sums[4] = {{0}};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        MT_UNROLL for (int c = 0; c < 4; c++) sums[c] += block->planes[c][i];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat offsets[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            offsets[c] = block->planes[c][i] - sums[c] * (1.0F / MT_BLOCK_TEXELS);
            if (weighted)
                offsets[c] *= v_sqrt(block->importance[c][i]);
            MT_UNROLL for (int d = 0; d <= c; d++) covariance[c][d] += offsets[c] * offsets[d];
        }
    }
}

/* The error is the variance that lies off the other three channels' line, and what the indices
 * lose. Whichever of the line and the scalar varies more is given mode 4's finer indices. The
 * Frobenius norm of the three channels' covariance stands for the variance along their line. */
MT_INLINE mt_rotation mt_predict_rotation(const mt_subset *block, bool weighted) {
    vfloat covariance[4][4] = {{{0}}};
    mt_add_covariance(block, weighted, covariance);
    mt_rotation best = {.error = v_splat(0x1p60F)};
    MT_UNROLL for (int number = 0; number < 4; number++) {
        const int scalar = (number + 3) % 4;
        vfloat trace = {0};
        vfloat squares = {0};
        MT_UNROLL for (int c = 0; c < 4; c++) {
            MT_UNROLL for (int d = 0; d <= c; d++) {
                if (c != scalar && d != scalar)
                    squares += covariance[c][d] * covariance[c][d] * (c == d ? 1.0F : 2.0F);
            }
            if (c != scalar)
                trace += covariance[c][c];
        }
        const vfloat along_line = v_sqrt(squares);
        const vfloat in_scalar = covariance[scalar][scalar];
        const vfloat error = trace - along_line +
                             v_max(along_line, in_scalar) * MT_INDEX_LOSS(rotation_3_bits) +
                             v_min(along_line, in_scalar) * MT_INDEX_LOSS(rotation_2_bits);
        best.number = v_select_int(error < best.error, v_splat_int(number), best.number);
        best.error = v_min(error, best.error);
    }
    return best;
}

#endif
