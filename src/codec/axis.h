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

/* Texels along two axes a and b, as their sums of a, b, (aa - bb) / 2 and ab. */
enum { MT_MOMENTS = 4 };

MT_INLINE void mt_moments_of(vfloat a, vfloat b, vfloat m[MT_MOMENTS]) {
    m[0] = a, m[1] = b, m[2] = (a * a - b * b) * 0.5F, m[3] = a * b;
}

/* How well their own mean and line serve them, where `coarseness` of what lies along a line is
 * lost. Their aa + bb, less this, is in proportion to their error; that sum is left out because
 * every partition of a block has the same. */
MT_INLINE vfloat mt_line_gain(const vfloat m[MT_MOMENTS], float inverse_count, float coarseness) {
    const vfloat aa = m[0] * m[0], bb = m[1] * m[1];
    const vfloat x = m[2] - (aa - bb) * (0.5F * inverse_count),
                 y = m[3] - m[0] * m[1] * inverse_count;
    return (aa + bb) * inverse_count +
           v_sqrt(x * x + y * y) * (2 * (1 - coarseness) / (1 + coarseness));
}

#endif
