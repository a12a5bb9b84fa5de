/* In BC7's modes 4 and 5 one channel has indices of its own. This predicts which should. */
#ifndef MT_CODEC_BC_BC7_ROTATION_H
#define MT_CODEC_BC_BC7_ROTATION_H

#include "codec/bc/line.h"

typedef struct mt_rotation {
    vint number; /* 0 sets alpha apart, and 1 to 3 red, green or blue */
    vfloat error;
} mt_rotation;

MT_INLINE void mt_find_products(const mt_points *points, bool weighted, vfloat products[4][4]) {
    vfloat mean[4] = {{0}};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        MT_UNROLL for (int c = 0; c < 4; c++) mean[c] += points->planes[c][i];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat offsets[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            offsets[c] = points->planes[c][i] - mean[c] * (1.0F / MT_BLOCK_TEXELS);
            if (weighted)
                offsets[c] *= v_sqrt(points->importance[c][i]);
            MT_UNROLL for (int d = 0; d <= c; d++) products[c][d] += offsets[c] * offsets[d];
        }
    }
}

/* The error is what lies off the other three channels' line, and what the indices lose. The norm
 * of their covariance stands for its largest eigenvalue. */
MT_INLINE mt_rotation mt_predict_rotation(const mt_points *points, bool weighted) {
    const float coarse = 0.05F, fine = 0.012F; /* the share that 2 and 3 bits lose */
    vfloat products[4][4] = {{{0}}};
    mt_find_products(points, weighted, products);
    mt_rotation best = {.error = v_splat(0x1p60F)};
    MT_UNROLL for (int number = 0; number < 4; number++) {
        const int lone = (number + 3) % 4;
        vfloat trace = {0}, squares = {0};
        MT_UNROLL for (int c = 0; c < 4; c++) {
            MT_UNROLL for (int d = 0; d <= c; d++) {
                if (c != lone && d != lone)
                    squares += products[c][d] * products[c][d] * (c == d ? 1.0F : 2.0F);
            }
            if (c != lone)
                trace += products[c][c];
        }
        const vfloat along = v_sqrt(squares), apart = products[lone][lone];
        const vfloat error =
            trace - along + v_max(along, apart) * fine + v_min(along, apart) * coarse;
        best.number = v_select_int(error < best.error, v_splat_int(number), best.number);
        best.error = v_min(error, best.error);
    }
    return best;
}

#endif
