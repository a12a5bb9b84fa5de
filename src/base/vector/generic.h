/* The operations that an instruction set may have a faster form of, written with the compiler's
 * vector extensions alone. Each defines what the operation means, and is used unless the
 * instruction set's header has defined a macro of the same name. */
#ifndef MT_BASE_VECTOR_GENERIC_H
#define MT_BASE_VECTOR_GENERIC_H

#include "base/vector/types.h"

/* Loads and stores */

typedef uint8_t vnarrow_u8 __attribute__((vector_size(MT_LANES)));
typedef uint16_t vnarrow_u16 __attribute__((vector_size(2 * MT_LANES)));

#ifndef v_load_u8
MT_INLINE vint v_load_u8(const void *from) {
    vnarrow_u8 narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
}
#endif

#ifndef v_load_u16
MT_INLINE vint v_load_u16(const void *from) {
    vnarrow_u16 narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
}
#endif

#ifndef v_store_u8
/* The values must fit in 8 bits. */
MT_INLINE void v_store_u8(void *to, vint v) {
    const vnarrow_u8 narrow = __builtin_convertvector(v, vnarrow_u8);
    memcpy(to, &narrow, sizeof narrow);
}
#endif

#ifndef v_store_u16
/* The values must fit in 16 bits. */
MT_INLINE void v_store_u16(void *to, vint v) {
    const vnarrow_u16 narrow = __builtin_convertvector(v, vnarrow_u16);
    memcpy(to, &narrow, sizeof narrow);
}
#endif

#ifndef v_stream
/* A store that may bypass the cache, for output too large to stay in it. `to` must be aligned, and
 * v_end_streaming must follow before another thread reads. */
MT_INLINE void v_stream(void *to, vfloat v) {
    v_store(to, v);
}
#endif

#ifndef v_end_streaming
MT_INLINE void v_end_streaming(void) {
}
#endif

#ifndef v_load_offset
/* Loads from `aligned + offset`, for an offset below MT_LANES. The whole vector after `aligned`
 * must be readable too. */
MT_INLINE vfloat v_load_offset(const float *aligned, int offset) {
    return v_load(aligned + offset);
}
#endif

/* Moving lanes */

#ifndef v_evens
/* The even lanes of a, followed by those of b. */
MT_INLINE vfloat v_evens(vfloat a, vfloat b) {
#define MT_EVEN(i) (2 * (i))
    return MT_SHUFFLE(a, b, MT_EVEN);
}
#endif

#ifndef v_odds
MT_INLINE vfloat v_odds(vfloat a, vfloat b) {
#define MT_ODD(i) (2 * (i) + 1)
    return MT_SHUFFLE(a, b, MT_ODD);
}
#endif

#ifndef v_join_quarters
MT_INLINE vfloat v_join_quarters(const vquad quarters[MT_LANES / 4]) {
    return quarters[0];
}
#endif

#ifndef v_lookup16
/* table[index & 15] */
MT_INLINE vfloat v_lookup16(const float table[16], vint index) {
    index &= 15;
    return (vfloat){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}
#endif

/* Masks */

#ifndef v_select_int
MT_INLINE vint v_select_int(vint mask, vint yes, vint no) {
    return (yes & mask) | (no & ~mask);
}
#endif

MT_INLINE vfloat v_select(vint mask, vfloat yes, vfloat no) {
    return (vfloat)v_select_int(mask, (vint)yes, (vint)no);
}

#ifndef v_mask_bits
/* Bit i of the result is set if lane i of the mask is. */
MT_INLINE unsigned v_mask_bits(vint mask) {
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#endif

/* Arithmetic */

#ifndef v_min
/* Gives b where either is NaN. So does v_max. */
MT_INLINE vfloat v_min(vfloat a, vfloat b) {
    return v_select(a < b, a, b);
}
#endif

#ifndef v_max
MT_INLINE vfloat v_max(vfloat a, vfloat b) {
    return v_select(a > b, a, b);
}
#endif

#ifndef v_max_uint
MT_INLINE vuint v_max_uint(vuint a, vuint b) {
    return (vuint)v_select_int(a > b, (vint)a, (vint)b);
}
#endif

#ifndef v_sqrt
MT_INLINE vfloat v_sqrt(vfloat v) {
    return (vfloat){__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                    __builtin_sqrtf(v[3])};
}
#endif

/* Floats from 2^23 up have no fraction, so adding 2^23 rounds a smaller magnitude to an integer. */
MT_INLINE vfloat v_round_below_2p23(vfloat v) {
    const vint sign = (vint)v & INT32_MIN;
    return (vfloat)((vint)(v_abs(v) + 0x1p23F - 0x1p23F) | sign);
}

#ifndef v_round
/* To the nearest integer, with ties to even. Magnitudes must be below 2^31. */
MT_INLINE vint v_round(vfloat v) {
    return __builtin_convertvector(v_select(v_abs(v) < 0x1p23F, v_round_below_2p23(v), v), vint);
}
#endif

#ifndef v_nearest
/* As v_round, but giving a float, whose zero may have either sign. Magnitudes must be below 2^22.
 */
MT_INLINE vfloat v_nearest(vfloat v) {
    return v + 0x1.8p23F - 0x1.8p23F;
}
#endif

#ifndef v_floor
MT_INLINE vfloat v_floor(vfloat v) {
    const vfloat nearest = v_round_below_2p23(v);
    return v_select(v_abs(v) < 0x1p23F, nearest - v_keep(nearest > v, v_splat(1)), v);
}
#endif

#ifndef v_widen_times
/* The 64-bit products of the even lanes, as unsigned numbers, with `factor`. */
MT_INLINE vwide v_widen_times(vwide v, uint32_t factor) {
    return (v & UINT32_MAX) * factor;
}
#endif

/* Half floats, one in the low 16 bits of each lane. The high bits are zero. */

/* A float's exponent bias less a half float's, in the place of a float's exponent. */
#define MT_HALF_REBIAS ((127 - 15) << 23)

#ifndef v_from_half
MT_INLINE vfloat v_from_half(vint half) {
    const vint magnitude = half & 0x7FFF;
    const vint not_finite = magnitude >= 0x7C00;
    const vint subnormal = magnitude < 0x400;
    vint bits = (magnitude << 13) + MT_HALF_REBIAS;
    bits += not_finite & MT_HALF_REBIAS;
    bits = v_select_int(subnormal, (vint)(v_to_float(magnitude) * 0x1p-24F), bits);
    return (vfloat)((vuint)bits | (vuint)(half & 0x8000) << 16);
}
#endif

#ifndef v_to_half
/* Rounds ties to even. */
MT_INLINE vint v_to_half(vfloat v) {
    const vfloat magnitude = v_min(v_abs(v), v_splat(0x1p16F));
    const vint bits = (vint)magnitude;
    const vint nan = ((vint)v_abs(v) > 0x7F800000) & (0x200 | ((vint)v >> 13 & 0x3FF));
    const vint normal = (bits - MT_HALF_REBIAS + 0xFFF + (bits >> 13 & 1)) >> 13;
    const vint subnormal = v_round(v_min(magnitude, v_splat(0x1p-14F)) * 0x1p24F);
    return v_select_int(magnitude < 0x1p-14F, subnormal, normal) | nan | ((vint)v >> 16 & 0x8000);
}
#endif

/* 16-bit words */

#ifndef v_zip_words_low
/* Interleaves the first four words of each quarter of a with those of b. */
MT_INLINE vint v_zip_words_low(vint a, vint b) {
    const vwords x = (vwords)a;
    const vwords y = (vwords)b;
    return (vint)(vwords){x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3]};
}
#endif

#ifndef v_zip_words_high
/* Interleaves the last four words of each quarter of a with those of b. */
MT_INLINE vint v_zip_words_high(vint a, vint b) {
    const vwords x = (vwords)a;
    const vwords y = (vwords)b;
    return (vint)(vwords){x[4], y[4], x[5], y[5], x[6], y[6], x[7], y[7]};
}
#endif

#ifndef v_dot_pairs
/* Each lane holds two signed words. Gives the sum of their products with those of b. */
MT_INLINE vint v_dot_pairs(vint a, vint b) {
    const vint low = ((vint)((vuint)a << 16) >> 16) * ((vint)((vuint)b << 16) >> 16);
    const vint high = (a >> 16) * (b >> 16);
    return (vint)((vuint)low + (vuint)high);
}
#endif

#ifndef v_scale_words
/* Each word of a times that of b, over 2^15, rounded. All words must be below 2^15. */
MT_INLINE vint v_scale_words(vint a, vint b) {
    const vuint low = (((vuint)a & 0xFFFF) * ((vuint)b & 0xFFFF) + 0x4000) >> 15;
    const vuint high = (((vuint)a >> 16) * ((vuint)b >> 16) + 0x4000) >> 15;
    return (vint)(low | high << 16);
}
#endif

/* Bytes */

#ifndef v_middle_byte
/* The byte at bit `shift` of each lane: a constant 8 or 16. */
MT_INLINE vint v_middle_byte(vuint words, int shift) {
    return (vint)(words >> shift & 255);
}
#endif

#ifndef v_widen_bytes
/* The first eight bytes of each quarter, as words. */
MT_INLINE vint v_widen_bytes(vint v) {
    const vbytes x = (vbytes)v;
    return (vint)(vbytes){x[0], 0, x[1], 0, x[2], 0, x[3], 0, x[4], 0, x[5], 0, x[6], 0, x[7], 0};
}
#endif

#ifndef v_pick_bytes
/* Each byte of `picks`, from 0 to 3, chooses a byte of its own lane of `table`. */
MT_INLINE vuint v_pick_bytes(vuint table, vuint picks) {
    vuint picked = {0};
    MT_UNROLL for (int8_t k = 0; k < 4; k++) {
        const vuint byte = table >> 8 * k & 255;
        const vuint twice = byte | byte << 8;
        picked |= (twice | twice << 16) & (vuint)((vbytes)picks == k);
    }
    return picked;
}
#endif

#ifndef v_mix_bytes
/* Byte by byte, a mixed with `shares` 64ths of b. Ties round upwards. */
MT_INLINE vuint v_mix_bytes(vuint a, vuint b, vuint shares) {
    const vwords of_a = (vwords)(0x40404040 - shares);
    const vwords of_b = (vwords)shares;
    const vwords even = ((vwords)a & 255) * (of_a & 255) + ((vwords)b & 255) * (of_b & 255);
    const vwords odd = ((vwords)a >> 8) * (of_a >> 8) + ((vwords)b >> 8) * (of_b >> 8);
    return (vuint)((even + 32) >> 6 | ((odd + 32) << 2 & 0xFF00));
}
#endif

#ifndef v_zip_bytes
/* Interleaves all the bytes of a with those of b. */
MT_INLINE void v_zip_bytes(vuint a, vuint b, vuint zipped[2]) {
    const vint a_high = {(int32_t)a[2], (int32_t)a[3], 0, 0};
    const vint b_high = {(int32_t)b[2], (int32_t)b[3], 0, 0};
    zipped[0] = (vuint)v_widen_bytes((vint)a) | (vuint)v_widen_bytes((vint)b) << 8;
    zipped[1] = (vuint)v_widen_bytes(a_high) | (vuint)v_widen_bytes(b_high) << 8;
}
#endif

#endif
