/* Logarithms, powers and geometry on vectors. None calls the C library, whose results differ
 * between systems. */
#ifndef MT_BASE_VECTOR_MATHS_H
#define MT_BASE_VECTOR_MATHS_H

#include "base/vector.h"
#include "base/vector_maths_table.h"

/* v_polynomial for a whole array of terms. */
#define MT_POLYNOMIAL(x, terms) v_polynomial(x, terms, (int)(sizeof(terms) / sizeof(terms)[0]))

/* A normal float's mantissa, from 1 up to 2. */
MT_INLINE vfloat v_mantissa(vfloat x) {
    return (vfloat)(((vint)x & 0x7FFFFF) | 0x3F800000);
}

/* Within 0.00002, and exact at powers of two. 0 gives -127. */
MT_INLINE vfloat v_log2(vfloat x) {
    const vfloat fraction = v_mantissa(x) - 1.0F;
    /* Estrin's scheme takes the terms in pairs, which shortens the chain of dependent steps. */
    const vfloat square = fraction * fraction;
    return v_to_float(((vint)x >> 23) - 127) + fraction * mt_log2_terms[0] +
           square * (v_polynomial(fraction, mt_log2_terms + 1, 2) +
                     square * v_polynomial(fraction, mt_log2_terms + 3, 2));
}

/* For -126 to 127. Within 0.0004%, and exact at whole numbers. */
MT_INLINE vfloat v_exp2(vfloat x) {
    const vfloat whole = v_floor(x);
    return (vfloat)((vuint)(v_round(whole) + 127) << 23) * MT_POLYNOMIAL(x - whole, mt_exp2_terms);
}

/* Three-dimensional vectors, one per lane. */

MT_INLINE vfloat v_dot3(const vfloat a[3], const vfloat b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

MT_INLINE void v_cross3(const vfloat a[3], const vfloat b[3], vfloat cross[3]) {
    MT_UNROLL for (int i = 0; i < 3; i++) {
        cross[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

MT_INLINE void v_normalize3(vfloat v[3]) {
    const vfloat scale = 1.0F / v_sqrt(v_max(v_dot3(v, v), v_splat(0x1p-120F)));
    MT_UNROLL for (int i = 0; i < 3; i++) {
        v[i] *= scale;
    }
}

/* Screen-space derivatives, where each quarter is a 2x2 quad of pixels: the difference along each
 * pixel's row, and along its column. */

MT_INLINE vfloat v_quad_ddx(vfloat v) {
#define MT_QUAD_RIGHT(i) ((i) | 1)
#define MT_QUAD_LEFT(i) ((i) & ~1)
    return MT_SHUFFLE(v, v, MT_QUAD_RIGHT) - MT_SHUFFLE(v, v, MT_QUAD_LEFT);
}

MT_INLINE vfloat v_quad_ddy(vfloat v) {
#define MT_QUAD_BOTTOM(i) ((i) | 2)
#define MT_QUAD_TOP(i) ((i) & ~2)
    return MT_SHUFFLE(v, v, MT_QUAD_BOTTOM) - MT_SHUFFLE(v, v, MT_QUAD_TOP);
}

#endif
