/* Quantisation to an ASTC range that may differ from lane to lane. range.h explains the formula. */
#ifndef MT_CODEC_ASTC_QUANTISER_H
#define MT_CODEC_ASTC_QUANTISER_H

#include "base/vector.h"
#include "codec/astc/range.h"

/* An mt_astc_range in each lane. */
typedef struct mt_quantiser {
    vfloat step, start, exception, last_level;
    vfloat last_below_64, first_from_64, last_below_128;
    vfloat inverse_step, inverse_start; /* the formula's inverse, from a value to its level */
} mt_quantiser;

static inline void mt_load_quantiser(const mt_astc_range *const ranges[MT_LANES],
                                     mt_quantiser *quantiser) {
    for (int lane = 0; lane < MT_LANES; lane++) {
        const mt_astc_range range = *ranges[lane];
        quantiser->step[lane] = range.step;
        quantiser->start[lane] = range.start;
        quantiser->exception[lane] = range.exception;
        quantiser->last_level[lane] = range.last_level;
        quantiser->last_below_64[lane] = range.last_below_64;
        quantiser->first_from_64[lane] = range.first_from_64;
        quantiser->last_below_128[lane] = range.last_below_128;
    }
    quantiser->inverse_step = 1.0F / quantiser->step;
    quantiser->inverse_start = (0.5F - quantiser->start) * quantiser->inverse_step;
}

MT_INLINE vfloat mt_quantise(const mt_quantiser *quantiser, vfloat value, int max_value) {
    const vfloat mirrored = (float)max_value - value;
    const vfloat unrounded =
        v_min(value, mirrored) * quantiser->inverse_step + quantiser->inverse_start;
    const vfloat level = v_nearest(v_min(v_max(unrounded, v_splat(0)), quantiser->last_level));
    vfloat lower = v_floor(level * quantiser->step + quantiser->start);
    if (max_value == MT_ASTC_MAX_ENDPOINT)
        lower = v_select(lower == quantiser->exception, lower + 1.0F, lower);
    return v_select(mirrored < value, (float)max_value - lower, lower);
}

/* These round to a value that the range has, and return it as it decodes. Up to the formula's own
 * rounding, that is the nearest one. */

MT_INLINE vfloat mt_quantise_weight(const mt_quantiser *quantiser, vfloat weight) {
    return mt_quantise(quantiser, weight, MT_ASTC_MAX_WEIGHT);
}

MT_INLINE vfloat mt_quantise_endpoint(const mt_quantiser *quantiser, vfloat value) {
    return mt_quantise(quantiser, value, MT_ASTC_MAX_ENDPOINT);
}

#endif
