/* The direction in which texels vary most, for one block per lane. */
#ifndef MT_CODEC_AXIS_H
#define MT_CODEC_AXIS_H

#include "base/vector.h"

/* Reads the lower triangle of a covariance. */
MT_INLINE void mt_apply_products(vfloat products[4][4], int channels, const vfloat *from,
                                 vfloat *to) {
    MT_UNROLL for (int c = 0; c < channels; c++) {
        to[c] = v_splat(0);
        MT_UNROLL for (int d = 0; d < channels; d++) to[c] +=
            products[c > d ? c : d][c > d ? d : c] * from[d];
    }
}

/* Power iteration, from the channel that varies most. Returns the covariance's trace. */
MT_INLINE vfloat mt_principal_axis(vfloat products[4][4], int channels, vfloat axis[4]) {
    vfloat most = v_splat(-0x1p100F), trace = {0}, length = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const vint greater = products[c][c] > most;
        most = v_max(most, products[c][c]), trace += products[c][c];
        MT_UNROLL for (int d = 0; d < channels; d++) axis[d] =
            c ? v_select(greater, v_splat(c == d ? 1 : 0), axis[d]) : v_splat(d ? 0 : 1);
    }
    const vfloat scale = 1.0F / v_max(trace, v_splat(0x1p-10F));
    for (int round = 0; round < 3 && channels > 1; round++) {
        vfloat next[4];
        mt_apply_products(products, channels, axis, next);
        MT_UNROLL for (int c = 0; c < channels; c++) axis[c] = next[c] * scale;
    }
    MT_UNROLL for (int c = 0; c < channels; c++) length += axis[c] * axis[c];
    length = 1.0F / v_sqrt(v_max(length, v_splat(0x1p-60F)));
    MT_UNROLL for (int c = 0; c < channels; c++) axis[c] *= length;
    return trace;
}

/* Texels along two axes a and b, as their sums of a, b, aa, ab and bb. */
enum { MT_MOMENTS = 5 };

/* Twice what lies off their best line, and `coarseness` of what lies along it. */
MT_INLINE vfloat mt_line_cost(const vfloat m[MT_MOMENTS], float inverse_count, float coarseness) {
    const vfloat a = m[0] * inverse_count, b = m[1] * inverse_count;
    const vfloat aa = m[2] - m[0] * a, ab = (m[3] - m[0] * b) * 2.0F, bb = m[4] - m[1] * b;
    return (aa + bb) * (1 + coarseness) -
           v_sqrt((aa - bb) * (aa - bb) + ab * ab) * (1 - coarseness);
}

#endif
