/* The sRGB curves on vectors, from our own minimax polynomials: libm's pow is slower and differs
 * between systems. tests/test_convert.c holds them to the formulas of IEC 61966-2-1. */
#ifndef MT_TEXTURE_SRGB_H
#define MT_TEXTURE_SRGB_H

#include "base/vector.h"

/* x^p for x in [2^-15, 1], as (2^e)^p from a table times a polynomial in the mantissa. The table is
 * indexed by the low bits of the exponent, so its last entry is for e = 0. Long polynomials are in
 * the mantissa less 1, which keeps their rounding small. */
MT_INLINE vfloat v_power(vfloat x, const float powers_of_two[16], const float *terms,
                         int term_count) {
    const vfloat mantissa = (vfloat)(((vint)x & 0x7FFFFF) | 0x3F800000);
    return v_lookup16(powers_of_two, (vint)x >> 23) *
           v_polynomial(term_count > 5 ? mantissa - 1.0F : mantissa, terms, term_count);
}

/* Codes 0..255 to 0..MT_SRGB_8BIT_WHITE. The curve leaves its linear toe almost at a tangent, so
 * one polynomial added to the toe fits all of it, with no branch. */
MT_INLINE vfloat v_srgb8_to_linear(vfloat code) {
    static const float terms[] = {0.0300314262F, 0.000125116497F, -2.34827264e-07F,
                                  2.79386756e-10F};
    const vfloat past_toe = v_max(code - 10.125F, v_splat(0));
    return code + past_toe * past_toe * v_polynomial(past_toe, terms, 4);
}

/* Values 0..one to 0..1. */
MT_INLINE vfloat v_srgb_to_linear(vfloat value, float one) {
    static const float powers[16] = {
        [11] = 0.00128858194F, 0.00680117628F, 0.0358968236F, 0.189464571F, 1};
    static const float terms[] = {
        1, 2.39999793F, 1.68005147F, 0.223585867F, -0.0320651328F, 0.00773786639F, -0.0012764826F};
    /* Counting down from white keeps white exact. */
    const vfloat base = 1.0F - (one - value) * (1 / (1.055F * one));
    return v_select(value <= 0.04045F * one, value * (1 / (12.92F * one)),
                    v_power(base, powers, terms, 7));
}

/* Linear light, clamped to 0..1, to values 0..one. Unless `precise`, the error is up to 0.003 of an
 * 8-bit step. */
MT_INLINE vfloat v_linear_to_srgb(vfloat linear, float one, bool precise) {
    static const float powers[16] = {
        [6] = 0.0743254447F, 0.0992125657F, 0.132432887F, 0.176776695F, 0.235968578F,
        0.314980262F,        0.420448208F,  0.561231024F, 0.749153538F, 1};
    static const float short_terms[] = {0.408503085F, 0.836398092F, -0.325963447F, 0.092451996F,
                                        -0.0113897269F};
    static const float long_terms[] = {1,
                                       0.416664328F,
                                       -0.121460753F,
                                       0.0634837352F,
                                       -0.0382931417F,
                                       0.0212033849F,
                                       -0.00836082604F,
                                       0.00160316075F};
    /* Held at the end of the toe, the curve lies above the toe's line before it and below after. */
    const vfloat x = v_clamp(linear, 0.0031308F, 1);
    const vfloat root =
        precise ? v_power(x, powers, long_terms, 8) : v_power(x, powers, short_terms, 5);
    return v_min(v_max(linear * (12.92F * one), v_splat(0)), root * (1.055F * one) - 0.055F * one);
}

#endif
