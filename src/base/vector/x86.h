/* The x86 forms of the operations in generic.h. Those here differ between instruction sets only in
 * the prefix of an intrinsic, which MT_X86 adds; the others are in each set's own header. */
#ifndef MT_BASE_VECTOR_X86_H
#define MT_BASE_VECTOR_X86_H

#if defined(MT_ISA_AVX512)
#include "base/vector/avx512.h"
#elif defined(MT_ISA_AVX2)
#include "base/vector/avx2.h"
#else
#include "base/vector/sse2.h"
#endif

#define v_stream v_stream
MT_INLINE void v_stream(void *to, vfloat v) {
    MT_X86(stream_ps)(to, v);
}

#define v_end_streaming v_end_streaming
MT_INLINE void v_end_streaming(void) {
    _mm_sfence();
}

#define v_min v_min
MT_INLINE vfloat v_min(vfloat a, vfloat b) {
    return MT_X86(min_ps)(a, b);
}

#define v_max v_max
MT_INLINE vfloat v_max(vfloat a, vfloat b) {
    return MT_X86(max_ps)(a, b);
}

#define v_sqrt v_sqrt
MT_INLINE vfloat v_sqrt(vfloat v) {
    return MT_X86(sqrt_ps)(v);
}

#define v_round v_round
MT_INLINE vint v_round(vfloat v) {
    return (vint)MT_X86(cvtps_epi32)(v);
}

#define v_widen_times v_widen_times
MT_INLINE vwide v_widen_times(vwide v, uint32_t factor) {
    return (vwide)MT_X86(mul_epu32)((mt_x86_int)v, (mt_x86_int)v_splat_int((int32_t)factor));
}

#define v_zip_words_low v_zip_words_low
MT_INLINE vint v_zip_words_low(vint a, vint b) {
    return (vint)MT_X86(unpacklo_epi16)((mt_x86_int)a, (mt_x86_int)b);
}

#define v_zip_words_high v_zip_words_high
MT_INLINE vint v_zip_words_high(vint a, vint b) {
    return (vint)MT_X86(unpackhi_epi16)((mt_x86_int)a, (mt_x86_int)b);
}

#define v_dot_pairs v_dot_pairs
MT_INLINE vint v_dot_pairs(vint a, vint b) {
    return (vint)MT_X86(madd_epi16)((mt_x86_int)a, (mt_x86_int)b);
}

#define v_widen_bytes v_widen_bytes
MT_INLINE vint v_widen_bytes(vint v) {
    return (vint)MT_X86(unpacklo_epi8)((mt_x86_int)v, (mt_x86_int){0});
}

#define v_zip_bytes v_zip_bytes
/* The instructions work within quarters, so each quarter first gets eight bytes of either half. */
MT_INLINE void v_zip_bytes(vuint a, vuint b, vuint zipped[2]) {
    const mt_x86_int first = v_x86_zip_halves(a);
    const mt_x86_int second = v_x86_zip_halves(b);
    zipped[0] = (vuint)MT_X86(unpacklo_epi8)(first, second);
    zipped[1] = (vuint)MT_X86(unpackhi_epi8)(first, second);
}

#if MT_LANES > 4 /* SSE2 lacks the instructions from here on. */

#define v_max_uint v_max_uint
MT_INLINE vuint v_max_uint(vuint a, vuint b) {
    return (vuint)MT_X86(max_epu32)((mt_x86_int)a, (mt_x86_int)b);
}

#define v_scale_words v_scale_words
MT_INLINE vint v_scale_words(vint a, vint b) {
    return (vint)MT_X86(mulhrs_epi16)((mt_x86_int)a, (mt_x86_int)b);
}

#define v_middle_byte v_middle_byte
MT_INLINE vint v_middle_byte(vuint words, int shift) {
    const vuint picks = ((vuint)v_lane_numbers() % 4 * 4 + (unsigned)shift / 8) | 0x80808000;
    return (vint)MT_X86(shuffle_epi8)((mt_x86_int)words, (mt_x86_int)picks);
}

#define v_pick_bytes v_pick_bytes
MT_INLINE vuint v_pick_bytes(vuint table, vuint picks) {
    picks |= (vuint)v_lane_numbers() % 4 * 0x04040404;
    return (vuint)MT_X86(shuffle_epi8)((mt_x86_int)table, (mt_x86_int)picks);
}

/* Each word holds two bytes to mix, and `shares` their weights in 64ths. */
MT_INLINE mt_x86_int v_x86_mix_pairs(mt_x86_int pairs, mt_x86_int shares) {
    const vint one_64th = v_splat_int(0x02000200);
    return (mt_x86_int)v_scale_words((vint)MT_X86(maddubs_epi16)(pairs, shares), one_64th);
}

#define v_mix_bytes v_mix_bytes
MT_INLINE vuint v_mix_bytes(vuint a, vuint b, vuint shares) {
    const mt_x86_int of_a = (mt_x86_int)(0x40404040 - shares);
    const mt_x86_int of_b = (mt_x86_int)shares;
    return (vuint)MT_X86(packus_epi16)(
        v_x86_mix_pairs(MT_X86(unpacklo_epi8)((mt_x86_int)a, (mt_x86_int)b),
                        MT_X86(unpacklo_epi8)(of_a, of_b)),
        v_x86_mix_pairs(MT_X86(unpackhi_epi8)((mt_x86_int)a, (mt_x86_int)b),
                        MT_X86(unpackhi_epi8)(of_a, of_b)));
}

#endif

#endif
