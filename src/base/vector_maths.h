/* Functions of vectors, from our own polynomials, so that they are the same on every system. */
#ifndef MT_BASE_VECTOR_MATHS_H
#define MT_BASE_VECTOR_MATHS_H

#include "base/vector.h"

/* Within 0.00002, and exact at powers of two. 0 gives -127. */
MT_INLINE vfloat v_log2(vfloat x) {
    static const float terms[] = {1.44191704F, -0.70909647F, 0.415606133F, -0.193575788F,
                                  0.0451490839F};
    const vfloat fraction = (vfloat)(((vint)x & 0x7FFFFF) | 0x3F800000) - 1.0F;
    /* In halves, which shortens the chain of dependent steps. */
    const vfloat square = fraction * fraction;
    return v_to_float(((vint)x >> 23) - 127) + fraction * terms[0] +
           square * (v_polynomial(fraction, terms + 1, 2) +
                     square * v_polynomial(fraction, terms + 3, 2));
}

/* For -126 to 127. Within 0.0004%, and exact at whole numbers. */
MT_INLINE vfloat v_exp2(vfloat x) {
    static const float terms[] = {1, 0.693032121F, 0.241379764F, 0.0520323682F, 0.0135557474F};
    const vfloat whole = v_floor(x);
    return (vfloat)((vuint)(v_round(whole) + 127) << 23) * v_polynomial(x - whole, terms, 5);
}

/* Three-dimensional vectors, one per lane. */

MT_INLINE vfloat v_dot3(const vfloat a[3], const vfloat b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

MT_INLINE void v_cross3(const vfloat a[3], const vfloat b[3], vfloat cross[3]) {
    MT_UNROLL for (int i = 0; i < 3; i++) cross[i] =
        a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

MT_INLINE void v_normalize3(vfloat v[3]) {
    const vfloat scale = 1.0F / v_sqrt(v_max(v_dot3(v, v), v_splat(0x1p-120F)));
    MT_UNROLL for (int i = 0; i < 3; i++) v[i] *= scale;
}

/* Where each four lanes are a 2x2 quad of pixels: the difference along each one's row, and column.
 */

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
