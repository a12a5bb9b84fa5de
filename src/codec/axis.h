/* Principal component analysis of a block's texels, for one block per lane. Every block format
 * stores texels as points on a line, and the best line through them runs along their principal
 * axis: the eigenvector of their covariance that has the largest eigenvalue. */
#ifndef MT_CODEC_AXIS_H
#define MT_CODEC_AXIS_H

#include "base/vector.h"

/* Multiplies a vector by a covariance matrix, of which only the lower triangle is read. */
MT_INLINE void mt_apply_covariance(vfloat covariance[4][4], int channels, const vfloat *from,
                                   vfloat *to) {
    MT_UNROLL for (int c = 0; c < channels; c++) {
        to[c] = v_splat(0);
        MT_UNROLL for (int d = 0; d < channels; d++) {
            to[c] += (c > d ? covariance[c][d] : covariance[d][c]) * from[d];
        }
    }
}

/* Finds the unit principal axis by power iteration, starting from the channel that varies most.
 * Returns the covariance's trace. The axis of texels that are all alike is 0. */
MT_INLINE vfloat mt_principal_axis(vfloat covariance[4][4], int channels, vfloat axis[4]) {
    enum { ITERATIONS = 3 };
    vfloat largest_variance = v_splat(-0x1p100F);
    vfloat trace = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const vint is_largest = covariance[c][c] > largest_variance;
        largest_variance = v_max(largest_variance, covariance[c][c]);
        trace += covariance[c][c];
        MT_UNROLL for (int d = 0; d < channels; d++) {
            const vfloat unit = v_splat(c == d ? 1 : 0);
            axis[d] = c == 0 ? unit : v_select(is_largest, unit, axis[d]);
        }
    }
    /* Dividing by the trace keeps the iterates in range without a square root for each. */
    const vfloat scale = 1.0F / v_max(trace, v_splat(0x1p-10F));
    for (int round = 0; round < ITERATIONS && channels > 1; round++) {
        vfloat next[4];
        mt_apply_covariance(covariance, channels, axis, next);
        MT_UNROLL for (int c = 0; c < channels; c++) axis[c] = next[c] * scale;
    }
    vfloat squared_length = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) squared_length += axis[c] * axis[c];
    const vfloat inverse_length = 1.0F / v_sqrt(v_max(squared_length, v_splat(0x1p-60F)));
    MT_UNROLL for (int c = 0; c < channels; c++) axis[c] *= inverse_length;
    return trace;
}

/* To compare partitions cheaply, texels are projected on two axes a and b. A set of them is then
 * described by four moments, which add up: its sums of a, b, (aa - bb) / 2 and ab. */
enum { MT_MOMENTS = 4 };

MT_INLINE void mt_moments_of(vfloat a, vfloat b, vfloat moments[MT_MOMENTS]) {
    moments[0] = a;
    moments[1] = b;
    moments[2] = (a * a - b * b) * 0.5F;
    moments[3] = a * b;
}

/* How much of a set's squared error its own mean and best line remove, if quantising positions on
 * the line loses the share `index_loss` of the variance along it. The set's sum of aa + bb, less
 * this, is in proportion to its error. That sum is left out, since it is the same for every
 * partition of a block. The square root is half the gap between the two eigenvalues of the set's
 * covariance. */
MT_INLINE vfloat mt_line_gain(const vfloat moments[MT_MOMENTS], float inverse_count,
                              float index_loss) {
    const vfloat aa = moments[0] * moments[0];
    const vfloat bb = moments[1] * moments[1];
    const vfloat x = moments[2] - (aa - bb) * (0.5F * inverse_count);
    const vfloat y = moments[3] - moments[0] * moments[1] * inverse_count;
    return (aa + bb) * inverse_count +
           v_sqrt(x * x + y * y) * (2 * (1 - index_loss) / (1 + index_loss));
}

#endif
