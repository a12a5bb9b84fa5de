/* NEON's forms of the operations in generic.h, for AArch64. Its minimum and maximum treat NaN in
 * another way, so they are not used. */
#ifndef MT_BASE_VECTOR_NEON_H
#define MT_BASE_VECTOR_NEON_H

#include "base/vector/types.h"

#include <arm_neon.h>

#define v_round v_round
MT_INLINE vint v_round(vfloat v) {
    return (vint)vcvtnq_s32_f32(v);
}

#define v_nearest v_nearest
MT_INLINE vfloat v_nearest(vfloat v) {
    return vrndnq_f32(v);
}

#define v_zip_words_low v_zip_words_low
MT_INLINE vint v_zip_words_low(vint a, vint b) {
    return (vint)vzip1q_s16((int16x8_t)a, (int16x8_t)b);
}

#define v_zip_words_high v_zip_words_high
MT_INLINE vint v_zip_words_high(vint a, vint b) {
    return (vint)vzip2q_s16((int16x8_t)a, (int16x8_t)b);
}

#define v_dot_pairs v_dot_pairs
MT_INLINE vint v_dot_pairs(vint a, vint b) {
    return (vint)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                            vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

#define v_scale_words v_scale_words
MT_INLINE vint v_scale_words(vint a, vint b) {
    return (vint)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
}

#define v_widen_bytes v_widen_bytes
MT_INLINE vint v_widen_bytes(vint v) {
    return (vint)vmovl_u8(vget_low_u8((uint8x16_t)v));
}

#define v_pick_bytes v_pick_bytes
MT_INLINE vuint v_pick_bytes(vuint table, vuint picks) {
    picks |= (vuint)v_lane_numbers() * 0x04040404;
    return (vuint)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)picks);
}

#define v_zip_bytes v_zip_bytes
MT_INLINE void v_zip_bytes(vuint a, vuint b, vuint zipped[2]) {
    zipped[0] = (vuint)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
    zipped[1] = (vuint)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
}

#endif
