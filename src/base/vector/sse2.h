/* The forms of the operations in generic.h that only SSE2 has. x86.h has the rest. */
#ifndef MT_BASE_VECTOR_SSE2_H
#define MT_BASE_VECTOR_SSE2_H

#include "base/vector/types.h"

#include <emmintrin.h> /* much quicker to compile than immintrin.h */

#define MT_X86(operation) _mm_##operation
typedef __m128i mt_x86_int;

#define v_load_u8 v_load_u8
MT_INLINE vint v_load_u8(const void *from) {
    const __m128i zero = _mm_setzero_si128();
    return (vint)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_loadu_si32(from), zero), zero);
}

#define v_load_u16 v_load_u16
MT_INLINE vint v_load_u16(const void *from) {
    return (vint)_mm_unpacklo_epi16(_mm_loadl_epi64(from), _mm_setzero_si128());
}

#define v_store_u8 v_store_u8
MT_INLINE void v_store_u8(void *to, vint v) {
    const __m128i words = _mm_packs_epi32((__m128i)v, (__m128i)v);
    _mm_storeu_si32(to, _mm_packus_epi16(words, words));
}

#define v_mask_bits v_mask_bits
MT_INLINE unsigned v_mask_bits(vint mask) {
    return (unsigned)_mm_movemask_ps((vfloat)mask);
}

#define v_scale_words v_scale_words
MT_INLINE vint v_scale_words(vint a, vint b) {
    const __m128i twice = (__m128i)((vuint)b << 1);
    return (vint)_mm_add_epi16(_mm_mulhi_epu16((__m128i)a, twice),
                               _mm_srli_epi16(_mm_mullo_epi16((__m128i)a, twice), 15));
}

/* Orders 64-bit parts so that quarter i holds part i of each half of the vector. */
MT_INLINE mt_x86_int v_x86_zip_halves(vuint v) {
    return (mt_x86_int)v;
}

#endif
