/* The forms of the operations in generic.h that only AVX-512 (F, BW, DQ and VL) has. x86.h has the
 * rest. */
#ifndef MT_BASE_VECTOR_AVX512_H
#define MT_BASE_VECTOR_AVX512_H

#include "base/vector/types.h"

#include <immintrin.h>

#define MT_X86(operation) _mm512_##operation
typedef __m512i mt_x86_int;

/* Orders 64-bit parts so that quarter i holds part i of each half of the vector. */
MT_INLINE mt_x86_int v_x86_zip_halves(vuint v) {
    return _mm512_permutexvar_epi64((__m512i){0, 4, 1, 5, 2, 6, 3, 7}, (__m512i)v);
}

#define v_load_u8 v_load_u8
MT_INLINE vint v_load_u8(const void *from) {
    return (vint)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

#define v_load_u16 v_load_u16
MT_INLINE vint v_load_u16(const void *from) {
    return (vint)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
}

#define v_store_u8 v_store_u8
MT_INLINE void v_store_u8(void *to, vint v) {
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)v));
}

#define v_load_offset v_load_offset
/* A 64-byte load across cache lines costs more than a shuffle of two aligned loads. */
MT_INLINE vfloat v_load_offset(const float *aligned, int offset) {
    return _mm512_permutex2var_ps(v_load(aligned), (__m512i)(v_lane_numbers() + offset),
                                  v_load(aligned + MT_LANES));
}

#define v_join_quarters v_join_quarters
MT_INLINE vfloat v_join_quarters(const vquad quarters[4]) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quarters[1], quarters[0])),
                              _mm256_set_m128(quarters[3], quarters[2]), 1);
}

#define v_lookup16 v_lookup16
MT_INLINE vfloat v_lookup16(const float table[16], vint index) {
    return _mm512_permutexvar_ps((__m512i)index, v_load(table));
}

#define v_select_int v_select_int
MT_INLINE vint v_select_int(vint mask, vint yes, vint no) {
    return (vint)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)yes, (__m512i)no, 0xCA);
}

#define v_mask_bits v_mask_bits
MT_INLINE unsigned v_mask_bits(vint mask) {
    return _mm512_movepi32_mask((__m512i)mask);
}

#define v_nearest v_nearest
MT_INLINE vfloat v_nearest(vfloat v) {
    return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

#define v_floor v_floor
MT_INLINE vfloat v_floor(vfloat v) {
    return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

#define v_from_half v_from_half
MT_INLINE vfloat v_from_half(vint half) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)half));
}

#define v_to_half v_to_half
MT_INLINE vint v_to_half(vfloat v) {
    return (vint)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

#endif
