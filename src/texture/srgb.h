/* The sRGB transfer function of IEC 61966-2-1 and its inverse, on vectors. The C library's pow is
 * slow and differs between systems, so a power is split: x^p is (2^e)^p, from a table, times a
 * minimax polynomial in the mantissa. tests/test_convert.c holds the results to the standard. */
#ifndef MT_TEXTURE_SRGB_H
#define MT_TEXTURE_SRGB_H

#include "base/vector_maths.h"
#include "texture/srgb_table.h"

/* The factor for the exponent e of x, from -15 to 0. The table's entry 15 + e holds it. */
MT_INLINE vfloat v_exponent_factor(vfloat x, const float factors[16]) {
    return v_lookup16(factors, (vint)x >> 23);
}

/* From codes 0..255 to linear light 0..MT_SRGB_8BIT_WHITE. The curve leaves its linear toe almost
 * at a tangent, so one polynomial added to the toe fits all of it, with no branch. */
MT_INLINE vfloat v_srgb8_to_linear(vfloat code) {
    const vfloat past_toe = v_max(code - 10.125F, v_splat(0));
    return code + past_toe * past_toe * MT_POLYNOMIAL(past_toe, mt_srgb8_terms);
}

/* From sRGB values 0..one to linear light 0..1. */
MT_INLINE vfloat v_srgb_to_linear(vfloat value, float one) {
    static const float factors[16] = {/* 2^(2.4 e) */
                                      [11] = 0.00128858194F,
                                      0.00680117628F,
                                      0.0358968236F,
                                      0.189464571F,
                                      1};
    /* Counting down from white keeps white exact. */
    const vfloat base = 1.0F - (one - value) * (1 / (1.055F * one));
    const vfloat power = v_exponent_factor(base, factors) *
                         MT_POLYNOMIAL(v_mantissa(base) - 1.0F, mt_srgb_decode_terms);
    return v_select(value <= 0.04045F * one, value * (1 / (12.92F * one)), power);
}

/* From linear light, clamped to 0..1, to sRGB values 0..one. Unless `precise`, the error is up to
 * 0.003 of an 8-bit code. */
MT_INLINE vfloat v_linear_to_srgb(vfloat linear, float one, bool precise) {
    static const float factors[16] = {
        /* 2^(e / 2.4) */
        [6] = 0.0743254447F, 0.0992125657F, 0.132432887F, 0.176776695F, 0.235968578F,
        0.314980262F,        0.420448208F,  0.561231024F, 0.749153538F, 1};
    /* Clamped at the end of the toe, the power lies above the toe's line before that point and
     * below it after, so the lesser of the two is the curve. */
    const vfloat x = v_clamp(linear, 0.0031308F, 1);
    const vfloat of_mantissa = precise ? MT_POLYNOMIAL(v_mantissa(x) - 1.0F, mt_srgb_encode_terms)
                                       : MT_POLYNOMIAL(v_mantissa(x), mt_srgb_encode_fast_terms);
    const vfloat root = v_exponent_factor(x, factors) * of_mantissa;
    return v_min(v_max(linear * (12.92F * one), v_splat(0)), root * (1.055F * one) - 0.055F * one);
}

#endif
