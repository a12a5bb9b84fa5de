/* The weights of texels' squared errors that an error goal calls for, in BCn and ASTC alike. Values
 * run from 0 to 255, and an ordinary texel has weight 1. */
#ifndef MT_CODEC_IMPORTANCE_H
#define MT_CODEC_IMPORTANCE_H

#include "base/vector.h"
#include "codec/goal.h"

/* The weight of a texel's colour, from its alpha. Hidden colour still counts a little, since
 * bilinear lookups reach it. Under an alpha test, a texel from half the cutoff up counts in full.
 */
MT_INLINE vfloat mt_color_importance(const mt_block_goal *goal, vfloat alpha) {
    const float hidden = 0.25F;
    const float cutoff = goal->cutoffs[3];
    const float full_alpha = cutoff > 0 ? cutoff / 2 : 255;
    const vfloat one = v_splat(1);
    const vfloat shown = hidden + (1 - hidden) * v_min(alpha / full_alpha, one);
    return goal->alpha_hides ? shown * shown : one;
}

/* The weight of a value that is tested against a cutoff: high where an error could cross it. */
MT_INLINE vfloat mt_tested_importance(float cutoff, vfloat value) {
    const float margin = 16;
    const float weight_near_cutoff = 32;
    const vint is_near = (v_abs(value - cutoff) < margin) & (value < 255.0F) & -(cutoff > 0);
    return v_select(is_near, v_splat(weight_near_cutoff), v_splat(1));
}

/* The weight of a unit normal's z. An error along a normal is lost when a shader normalises it, or
 * rebuilds z, so z counts little where the normal points along it. A shader that rebuilds z
 * forgives nothing in x and y, so those always count in full. */
MT_INLINE vfloat mt_z_importance(vfloat stored) {
    const float least_weight = 0.125F;
    const vfloat z = stored * (2.0F / 255) - 1.0F;
    return v_min((1 + least_weight) - z * z, v_splat(1));
}

#endif
