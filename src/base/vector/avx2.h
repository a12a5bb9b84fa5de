/* The forms of the operations in generic.h that only AVX2, with F16C, has. x86.h has the rest. */
#ifndef MT_BASE_VECTOR_AVX2_H
#define MT_BASE_VECTOR_AVX2_H

#include "base/vector/types.h"

#include <immintrin.h>

#define MT_X86(operation) _mm256_##operation
typedef __m256i mt_x86_int;

MT_INLINE __m128i v_x86_pack_u16(vint v) {
    return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)v),
                            _mm256_extracti128_si256((__m256i)v, 1));
}

/* Orders 64-bit parts so that quarter i holds part i of each half of the vector. */
MT_INLINE mt_x86_int v_x86_zip_halves(vuint v) {
    return _mm256_permute4x64_epi64((__m256i)v, 0xD8);
}

#define v_load_u8 v_load_u8
MT_INLINE vint v_load_u8(const void *from) {
    return (vint)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

#define v_load_u16 v_load_u16
MT_INLINE vint v_load_u16(const void *from) {
    return (vint)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
}

#define v_store_u8 v_store_u8
MT_INLINE void v_store_u8(void *to, vint v) {
    _mm_storel_epi64(to, _mm_packus_epi16(v_x86_pack_u16(v), _mm_setzero_si128()));
}

#define v_store_u16 v_store_u16
MT_INLINE void v_store_u16(void *to, vint v) {
    _mm_storeu_si128(to, v_x86_pack_u16(v));
}

#define v_evens v_evens
MT_INLINE vfloat v_evens(vfloat a, vfloat b) {
    return (vfloat)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0x88), 0xD8);
}

#define v_odds v_odds
MT_INLINE vfloat v_odds(vfloat a, vfloat b) {
    return (vfloat)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0xDD), 0xD8);
}

#define v_join_quarters v_join_quarters
MT_INLINE vfloat v_join_quarters(const vquad quarters[2]) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(quarters[0]), quarters[1], 1);
}

#define v_lookup16 v_lookup16
MT_INLINE vfloat v_lookup16(const float table[16], vint index) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(v_load(table), (__m256i)index),
                            _mm256_permutevar8x32_ps(v_load(table + 8), (__m256i)index),
                            (__m256)((vuint)index << 28));
}

#define v_select_int v_select_int
MT_INLINE vint v_select_int(vint mask, vint yes, vint no) {
    return (vint)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
}

#define v_mask_bits v_mask_bits
MT_INLINE unsigned v_mask_bits(vint mask) {
    return (unsigned)_mm256_movemask_ps((vfloat)mask);
}

#define v_nearest v_nearest
MT_INLINE vfloat v_nearest(vfloat v) {
    return _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

#define v_floor v_floor
MT_INLINE vfloat v_floor(vfloat v) {
    return _mm256_floor_ps(v);
}

#define v_from_half v_from_half
MT_INLINE vfloat v_from_half(vint half) {
    return _mm256_cvtph_ps(v_x86_pack_u16(half));
}

#define v_to_half v_to_half
MT_INLINE vint v_to_half(vfloat v) {
    return (vint)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

#endif
