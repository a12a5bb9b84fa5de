/* How much a texel's error counts, by its alpha. */
#ifndef MT_CODEC_IMPORTANCE_H
#define MT_CODEC_IMPORTANCE_H

#include "base/vector.h"
#include "codec/goal.h"

/* Hidden colour still counts a little, since bilinear lookups reach it. Under an alpha test, all
 * that is near passing shows in full. */
MT_INLINE vfloat mt_color_importance(const mt_block_goal *goal, vfloat alpha) {
    const float cutoff = goal->cutoffs[3];
    const vfloat one = v_splat(1);
    const vfloat shown = 0.25F + 0.75F * v_min(alpha / (cutoff > 0 ? cutoff / 2 : 255), one);
    return goal->alpha_hides ? shown * shown : one;
}

/* A tested value matters most where it could cross the cutoff. */
MT_INLINE vfloat mt_tested_importance(float cutoff, vfloat value) {
    const vint near_cutoff = (v_abs(value - cutoff) < 16.0F) & (value < 255.0F) & -(cutoff > 0);
    return v_select(near_cutoff, v_splat(32), v_splat(1));
}

/* An error along a normal is lost when a shader normalises it, or rebuilds z. Unlike the second
 * kind of shader, the first also forgives some of x and y, so those are left to count in full. */
MT_INLINE vfloat mt_z_importance(vfloat stored) {
    const vfloat z = stored * (2.0F / 255) - 1.0F;
    return v_min(1.125F - z * z, v_splat(1));
}

#endif
