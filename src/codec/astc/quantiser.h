/* Rounding to an ASTC range that may differ from lane to lane. */
#ifndef MT_CODEC_ASTC_QUANTISER_H
#define MT_CODEC_ASTC_QUANTISER_H

#include "base/vector.h"
#include "codec/astc/range.h"

typedef struct mt_quantiser {
    vfloat step, start, last, stray, below_64, from_64, below_128;
    vfloat inverse, bias;
} mt_quantiser;

static inline void mt_load_quantiser(const mt_astc_scale *const scales[MT_LANES], mt_quantiser *q) {
    for (int lane = 0; lane < MT_LANES; lane++) {
        const mt_astc_scale s = *scales[lane];
        q->step[lane] = s.step, q->start[lane] = s.start, q->last[lane] = s.last;
        q->stray[lane] = s.stray, q->below_64[lane] = s.below_64, q->from_64[lane] = s.from_64;
        q->below_128[lane] = s.below_128;
    }
    q->inverse = 1.0F / q->step, q->bias = (0.5F - q->start) * q->inverse;
}

/* The nearest value that the range decodes to, from 0 to `top`: 64 or 255. */
MT_INLINE vfloat mt_quantise(const mt_quantiser *q, vfloat value, int top) {
    const vfloat mirrored = (float)top - value;
    const vfloat level =
        v_nearest(v_min(v_max(v_min(value, mirrored) * q->inverse + q->bias, v_splat(0)), q->last));
    vfloat lower = v_floor(level * q->step + q->start);
    if (top == 255)
        lower = v_select(lower == q->stray, lower + 1.0F, lower);
    return v_select(mirrored < value, (float)top - lower, lower);
}

#endif
