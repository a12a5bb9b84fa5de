/* The vector type: the compiler's vector extensions, as wide as the instruction set that this file
 * is being compiled for. Intrinsics live here and nowhere else.
 *
 * Every operation gives the same bits in each lane on every instruction set, so a kernel that
 * never combines lanes gives the same bytes everywhere. That rules out fused multiply-adds and
 * approximate reciprocals. A comparison gives a vint of 0 or -1 per lane. */
#ifndef MT_BASE_VECTOR_H
#define MT_BASE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Multum needs a little-endian processor"
#endif

#if defined(MT_ISA_AVX512)
#define MT_LANES 16
#define MT_PER_ISA(name) name##_avx512
#define MT_X86(operation) _mm512_##operation
#define MT_EACH_LANE(f)                                                                            \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif defined(MT_ISA_AVX2)
#define MT_LANES 8
#define MT_PER_ISA(name) name##_avx2
#define MT_X86(operation) _mm256_##operation
#define MT_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define MT_LANES 4
#define MT_PER_ISA(name) name##_baseline
#define MT_EACH_LANE(f) f(0), f(1), f(2), f(3)
#if defined(__SSE2__)
#define MT_X86(operation) _mm_##operation
#endif
#endif

#if MT_LANES > 4
#include <immintrin.h>
#elif defined(MT_X86)
#include <emmintrin.h> /* much quicker to compile */
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "Multum needs an x86-64 or AArch64 processor"
#endif

/* Kernels are specialised by inlining a general body with constant arguments. */
#define MT_INLINE static inline __attribute__((always_inline))
#define MT_UNROLL _Pragma("GCC unroll 32")

typedef long long mt_x86_int __attribute__((vector_size(4 * MT_LANES)));
typedef float vfloat __attribute__((vector_size(4 * MT_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * MT_LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * MT_LANES)));

#if defined(__clang__)
#define MT_SHUFFLE(a, b, lane) __builtin_shufflevector(a, b, MT_EACH_LANE(lane))
#else
#define MT_SHUFFLE(a, b, lane) __builtin_shuffle(a, b, (vint){MT_EACH_LANE(lane)})
#endif

/* Loads and stores need no alignment. */

MT_INLINE vfloat v_load(const void *from) {
    vfloat v;
    memcpy(&v, from, sizeof v);
    return v;
}

MT_INLINE void v_store(void *to, vfloat v) {
    memcpy(to, &v, sizeof v);
}

/* Writes without first reading the cache line, for output too large to stay in cache. `to` must
 * be aligned, and v_end_streaming must follow before another thread reads. */
MT_INLINE void v_stream(void *to, vfloat v) {
#ifdef MT_X86
    MT_X86(stream_ps)(to, v);
#else
    v_store(to, v);
#endif
}

MT_INLINE void v_end_streaming(void) {
#ifdef MT_X86
    _mm_sfence();
#endif
}

MT_INLINE vint v_load_u8(const void *from) {
#if MT_LANES == 16
    return (vint)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
#elif MT_LANES == 8
    return (vint)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
#elif defined(MT_X86)
    const __m128i zero = _mm_setzero_si128();
    return (vint)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_loadu_si32(from), zero), zero);
#else
    uint8_t __attribute__((vector_size(MT_LANES))) narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
#endif
}

MT_INLINE vint v_load_u16(const void *from) {
#if MT_LANES == 16
    return (vint)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
#elif MT_LANES == 8
    return (vint)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
#elif defined(MT_X86)
    return (vint)_mm_unpacklo_epi16(_mm_loadl_epi64(from), _mm_setzero_si128());
#else
    uint16_t __attribute__((vector_size(2 * MT_LANES))) narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
#endif
}

#if MT_LANES == 8
MT_INLINE __m128i v_pack_u16(vint v) {
    return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)v),
                            _mm256_extracti128_si256((__m256i)v, 1));
}
#endif

/* The narrow stores take values that fit. */
MT_INLINE void v_store_u16(void *to, vint v) {
#if MT_LANES == 8
    _mm_storeu_si128(to, v_pack_u16(v));
#else
    typedef uint16_t narrow_type __attribute__((vector_size(2 * MT_LANES)));
    const narrow_type narrow = __builtin_convertvector(v, narrow_type);
    memcpy(to, &narrow, sizeof narrow);
#endif
}

MT_INLINE void v_store_u8(void *to, vint v) {
#if MT_LANES == 16
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)v));
#elif MT_LANES == 8
    _mm_storel_epi64(to, _mm_packus_epi16(v_pack_u16(v), _mm_setzero_si128()));
#elif defined(MT_X86)
    const __m128i words = _mm_packs_epi32((__m128i)v, (__m128i)v);
    _mm_storeu_si32(to, _mm_packus_epi16(words, words));
#else
    typedef uint8_t narrow_type __attribute__((vector_size(MT_LANES)));
    const narrow_type narrow = __builtin_convertvector(v, narrow_type);
    memcpy(to, &narrow, sizeof narrow);
#endif
}

/* `offset` may lead outside the buffer: a prefetch cannot fault. */
MT_INLINE void v_prefetch_span(const void *base, intptr_t offset, size_t size) {
    MT_UNROLL for (size_t line = 0; line < size; line += 64) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)offset + line), 0, 2);
    }
}

/* Lanes */

MT_INLINE vfloat v_splat(float value) {
#define MT_SAME(i) value
    return (vfloat){MT_EACH_LANE(MT_SAME)};
}

MT_INLINE vint v_splat_int(int32_t value) {
    return (vint){MT_EACH_LANE(MT_SAME)};
}

MT_INLINE vint v_lane_numbers(void) {
#define MT_NUMBER(i) (i)
    return (vint){MT_EACH_LANE(MT_NUMBER)};
}

/* The even or odd lanes of a followed by those of b. */
MT_INLINE vfloat v_evens(vfloat a, vfloat b) {
#if MT_LANES == 8
    return (vfloat)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0x88), 0xD8);
#else
#define MT_EVEN(i) (2 * (i))
    return MT_SHUFFLE(a, b, MT_EVEN);
#endif
}

MT_INLINE vfloat v_odds(vfloat a, vfloat b) {
#if MT_LANES == 8
    return (vfloat)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0xDD), 0xD8);
#else
#define MT_ODD(i) (2 * (i) + 1)
    return MT_SHUFFLE(a, b, MT_ODD);
#endif
}

/* Their inverse: the first or second half of a0 b0 a1 b1 ... */
MT_INLINE vfloat v_zip_low(vfloat a, vfloat b) {
#define MT_ZIP_LOW(i) ((i) / 2 + (i) % 2 * MT_LANES)
    return MT_SHUFFLE(a, b, MT_ZIP_LOW);
}

MT_INLINE vfloat v_zip_high(vfloat a, vfloat b) {
#define MT_ZIP_HIGH(i) (MT_ZIP_LOW(i) + MT_LANES / 2)
    return MT_SHUFFLE(a, b, MT_ZIP_HIGH);
}

/* Each lane's neighbour, where `before`, v and `after` are consecutive. */
MT_INLINE vfloat v_left_neighbours(vfloat before, vfloat v) {
#define MT_LEFT(i) ((i) + MT_LANES - 1)
    return MT_SHUFFLE(before, v, MT_LEFT);
}

MT_INLINE vfloat v_right_neighbours(vfloat v, vfloat after) {
#define MT_RIGHT(i) ((i) + 1)
    return MT_SHUFFLE(v, after, MT_RIGHT);
}

/* v_load(aligned + offset), for an offset below MT_LANES, where the vector after `aligned` may be
 * read too. A 64-byte load across cache lines costs more than a shuffle of two that are not. */
MT_INLINE vfloat v_load_offset(const float *aligned, int offset) {
#if MT_LANES == 16
    return _mm512_permutex2var_ps(v_load(aligned), (__m512i)(v_lane_numbers() + offset),
                                  v_load(aligned + MT_LANES));
#else
    return v_load(aligned + offset);
#endif
}

/* The `bits` bits at `shift` of each lane; both are constant multiples of 8. */
MT_INLINE vint v_field(vuint words, int shift, int bits) {
#if MT_LANES > 4
    if (bits == 8 && shift > 0 && shift < 24) { /* one shuffle instead of a shift and a mask */
        const vuint picks = ((vuint)v_lane_numbers() % 4 * 4 + (unsigned)shift / 8) | 0x80808000;
        return (vint)MT_X86(shuffle_epi8)((mt_x86_int)words, (mt_x86_int)picks);
    }
#endif
    return (vint)(shift + bits < 32 ? words >> shift & ((1U << bits) - 1) : words >> shift);
}

/* table[index & 15] */
MT_INLINE vfloat v_lookup16(const float table[16], vint index) {
#if MT_LANES == 16
    return _mm512_permutexvar_ps((__m512i)index, v_load(table));
#elif MT_LANES == 8
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(v_load(table), (__m256i)index),
                            _mm256_permutevar8x32_ps(v_load(table + 8), (__m256i)index),
                            (__m256)((vuint)index << 28));
#else
    index &= 15;
    return (vfloat){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* Masks */

MT_INLINE vint v_select_int(vint mask, vint yes, vint no) {
#if MT_LANES == 16
    return (vint)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)yes, (__m512i)no, 0xCA);
#elif MT_LANES == 8
    return (vint)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
#else
    return (yes & mask) | (no & ~mask);
#endif
}

MT_INLINE vfloat v_select(vint mask, vfloat yes, vfloat no) {
    return (vfloat)v_select_int(mask, (vint)yes, (vint)no);
}

/* The lanes outside the mask become 0. */
MT_INLINE vfloat v_keep(vint mask, vfloat v) {
    return (vfloat)(mask & (vint)v);
}

/* Bit i is lane i of the mask. */
MT_INLINE unsigned v_mask_bits(vint mask) {
#if MT_LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(MT_X86)
    return (unsigned)MT_X86(movemask_ps)((vfloat)mask);
#else
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

MT_INLINE bool v_any(vint mask) {
    return v_mask_bits(mask) != 0;
}

MT_INLINE bool v_all(vint mask) {
    return v_mask_bits(mask) == (1U << MT_LANES) - 1;
}

/* Arithmetic */

/* Both give b where a is NaN, so v_clamp turns NaN into `low`. */
MT_INLINE vfloat v_min(vfloat a, vfloat b) {
#ifdef MT_X86
    return MT_X86(min_ps)(a, b);
#else
    return v_select(a < b, a, b);
#endif
}

MT_INLINE vfloat v_max(vfloat a, vfloat b) {
#ifdef MT_X86
    return MT_X86(max_ps)(a, b);
#else
    return v_select(a > b, a, b);
#endif
}

MT_INLINE vuint v_max_uint(vuint a, vuint b) {
#if MT_LANES > 4
    return (vuint)MT_X86(max_epu32)((mt_x86_int)a, (mt_x86_int)b);
#else
    return (vuint)v_select_int(a > b, (vint)a, (vint)b);
#endif
}

MT_INLINE vfloat v_clamp(vfloat v, float low, float high) {
    return v_min(v_max(v, v_splat(low)), v_splat(high));
}

MT_INLINE vfloat v_abs(vfloat v) {
    return (vfloat)((vint)v & INT32_MAX);
}

MT_INLINE vfloat v_to_float(vint v) {
    return __builtin_convertvector(v, vfloat);
}

/* To the nearest integer, ties to even. Magnitudes must be below 2^31. */
MT_INLINE vint v_round(vfloat v) {
#ifdef MT_X86
    return (vint)MT_X86(cvtps_epi32)(v);
#else
    return (vint)vcvtnq_s32_f32(v);
#endif
}

/* The same as a float, where zero may have either sign. Magnitudes must be below 2^22. */
MT_INLINE vfloat v_nearest(vfloat v) {
#if MT_LANES == 16
    return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#elif MT_LANES == 8
    return _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#elif defined(MT_X86)
    return v + 0x1.8p23F - 0x1.8p23F;
#else
    return vrndnq_f32(v);
#endif
}

MT_INLINE vfloat v_floor(vfloat v) {
#if MT_LANES == 16
    return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#elif MT_LANES == 8
    return _mm256_floor_ps(v);
#else
    const vint sign = (vint)v & INT32_MIN;
    const vfloat nearest = (vfloat)((vint)(v_abs(v) + 0x1p23F - 0x1p23F) | sign);
    return v_select(v_abs(v) < 0x1p23F, nearest - v_keep(nearest > v, v_splat(1)), v);
#endif
}

MT_INLINE vfloat v_sqrt(vfloat v) {
#ifdef MT_X86
    return MT_X86(sqrt_ps)(v);
#else
    return (vfloat){__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                    __builtin_sqrtf(v[3])};
#endif
}

/* The polynomial with `count` coefficients, the constant first. */
MT_INLINE vfloat v_polynomial(vfloat x, const float *coefficients, int count) {
    vfloat sum = v_splat(coefficients[count - 1]);
    MT_UNROLL for (int i = count - 2; i >= 0; i--) sum = sum * x + coefficients[i];
    return sum;
}

/* Half floats, one in the low 16 bits of each lane; the high bits are zero. */

MT_INLINE vfloat v_from_half(vint half) {
#if MT_LANES == 16
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)half));
#elif MT_LANES == 8
    return _mm256_cvtph_ps(v_pack_u16(half));
#else
    const vint magnitude = half & 0x7FFF;
    vint bits = (magnitude << 13) + (112 << 23);
    bits += (magnitude >= 0x7C00) & (112 << 23);
    bits = v_select_int(magnitude < 0x400, (vint)(v_to_float(magnitude) * 0x1p-24F), bits);
    return (vfloat)((vuint)bits | (vuint)(half & 0x8000) << 16);
#endif
}

/* Ties to even. */
MT_INLINE vint v_to_half(vfloat v) {
#if MT_LANES == 16
    return (vint)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
#elif MT_LANES == 8
    return (vint)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
#else
    const vfloat magnitude = v_min(v_abs(v), v_splat(0x1p16F));
    const vint bits = (vint)magnitude;
    const vint nan = ((vint)v_abs(v) > 0x7F800000) & (0x200 | ((vint)v >> 13 & 0x3FF));
    const vint normal = (bits - (112 << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
    const vint subnormal = v_round(v_min(magnitude, v_splat(0x1p-14F)) * 0x1p24F);
    return v_select_int(magnitude < 0x1p-14F, subnormal, normal) | nan | ((vint)v >> 16 & 0x8000);
#endif
}

/* Records of 1, 2 or 4 words, one record per lane: word i of each goes to words[i]. */

MT_INLINE void v_load_records(const void *from, int word_count, vfloat *words) {
    vfloat in[4];
    MT_UNROLL for (int i = 0; i < word_count; i++) in[i] =
        v_load((const char *)from + i * sizeof in[0]);
    if (word_count == 1) {
        words[0] = in[0];
    } else if (word_count == 2) {
        words[0] = v_evens(in[0], in[1]), words[1] = v_odds(in[0], in[1]);
    } else {
        const vfloat even[2] = {v_evens(in[0], in[1]), v_evens(in[2], in[3])};
        const vfloat odd[2] = {v_odds(in[0], in[1]), v_odds(in[2], in[3])};
        words[0] = v_evens(even[0], even[1]), words[2] = v_odds(even[0], even[1]);
        words[1] = v_evens(odd[0], odd[1]), words[3] = v_odds(odd[0], odd[1]);
    }
}

MT_INLINE void v_store_records(void *to, int word_count, const vfloat *words) {
    vfloat out[4];
    if (word_count == 1) {
        out[0] = words[0];
    } else if (word_count == 2) {
        out[0] = v_zip_low(words[0], words[1]), out[1] = v_zip_high(words[0], words[1]);
    } else {
        const vfloat even[2] = {v_zip_low(words[0], words[2]), v_zip_high(words[0], words[2])};
        const vfloat odd[2] = {v_zip_low(words[1], words[3]), v_zip_high(words[1], words[3])};
        out[0] = v_zip_low(even[0], odd[0]), out[1] = v_zip_high(even[0], odd[0]);
        out[2] = v_zip_low(even[1], odd[1]), out[3] = v_zip_high(even[1], odd[1]);
    }
    MT_UNROLL for (int i = 0; i < word_count; i++) v_store((char *)to + i * sizeof out[0], out[i]);
}

/* Quarters: each four lanes as a group of their own. A texel's channels can fill one. */

typedef float vquad __attribute__((vector_size(16)));
typedef int32_t vquad_int __attribute__((vector_size(16)));

/* Each quarter gets its own lane `lane`, a constant, four times. */
MT_INLINE vint v_spread_lane(vint v, int lane) {
#define MT_LANE_0(i) ((i) / 4 * 4)
#define MT_LANE_1(i) (MT_LANE_0(i) + 1)
#define MT_LANE_2(i) (MT_LANE_0(i) + 2)
#define MT_LANE_3(i) (MT_LANE_0(i) + 3)
    return lane == 0   ? MT_SHUFFLE(v, v, MT_LANE_0)
           : lane == 1 ? MT_SHUFFLE(v, v, MT_LANE_1)
           : lane == 2 ? MT_SHUFFLE(v, v, MT_LANE_2)
                       : MT_SHUFFLE(v, v, MT_LANE_3);
}

/* Transposes the 4x4 matrix in each quarter of four vectors. */
MT_INLINE void v_transpose_quarters(const vfloat rows[4], vfloat columns[4]) {
#define MT_PAIRS_LOW(i) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * MT_LANES)
#define MT_PAIRS_HIGH(i) (MT_PAIRS_LOW(i) + 2)
    const vfloat low[2] = {MT_SHUFFLE(rows[0], rows[2], MT_PAIRS_LOW),
                           MT_SHUFFLE(rows[1], rows[3], MT_PAIRS_LOW)};
    const vfloat high[2] = {MT_SHUFFLE(rows[0], rows[2], MT_PAIRS_HIGH),
                            MT_SHUFFLE(rows[1], rows[3], MT_PAIRS_HIGH)};
    columns[0] = MT_SHUFFLE(low[0], low[1], MT_PAIRS_LOW),
    columns[1] = MT_SHUFFLE(low[0], low[1], MT_PAIRS_HIGH);
    columns[2] = MT_SHUFFLE(high[0], high[1], MT_PAIRS_LOW),
    columns[3] = MT_SHUFFLE(high[0], high[1], MT_PAIRS_HIGH);
}

/* The first or last four 16-bit words of each quarter of a, each followed by that of b. */
#ifdef MT_X86
#define MT_ZIP_WORDS(half, a, b) \
    (vint) MT_X86(unpack##half##_epi16)((mt_x86_int)(a), (mt_x86_int)(b))
#else
#define MT_ZIP_WORDS(half, a, b) (vint) MT_NEON_ZIP_##half((int16x8_t)(a), (int16x8_t)(b))
#define MT_NEON_ZIP_lo vzip1q_s16
#define MT_NEON_ZIP_hi vzip2q_s16
#endif

MT_INLINE vint v_zip_words_low(vint a, vint b) {
    return MT_ZIP_WORDS(lo, a, b);
}

MT_INLINE vint v_zip_words_high(vint a, vint b) {
    return MT_ZIP_WORDS(hi, a, b);
}

/* The first eight bytes of each quarter, as 16-bit words. */
MT_INLINE vint v_widen_bytes(vint v) {
#ifdef MT_X86
    return (vint)MT_X86(unpacklo_epi8)((mt_x86_int)v, (mt_x86_int){0});
#else
    return (vint)vmovl_u8(vget_low_u8((uint8x16_t)v));
#endif
}

/* Each lane is two signed 16-bit words: the sum of their products. */
MT_INLINE vint v_dot_pairs(vint a, vint b) {
#ifdef MT_X86
    return (vint)MT_X86(madd_epi16)((mt_x86_int)a, (mt_x86_int)b);
#else
    return (vint)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                            vmull_high_s16((int16x8_t)a, (int16x8_t)b));
#endif
}

/* Each 16-bit word of a times that of b, over 2^15, rounded. All are below 2^15. */
MT_INLINE vint v_scale_words(vint a, vint b) {
#if MT_LANES > 4
    return (vint)MT_X86(mulhrs_epi16)((mt_x86_int)a, (mt_x86_int)b);
#elif defined(MT_X86)
    const __m128i twice = (__m128i)((vuint)b << 1);
    return (vint)_mm_add_epi16(_mm_mulhi_epu16((__m128i)a, twice),
                               _mm_srli_epi16(_mm_mullo_epi16((__m128i)a, twice), 15));
#else
    return (vint)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
#endif
}

/* Bytes and 16-bit words */

typedef int8_t vbytes __attribute__((vector_size(4 * MT_LANES)));
typedef uint16_t vwords __attribute__((vector_size(4 * MT_LANES)));

/* Each byte of `picks`, from 0 to 3, chooses a byte of its own lane of `table`. */
MT_INLINE vuint v_pick_bytes(vuint table, vuint picks) {
#if MT_LANES == 4 && defined(MT_X86)
    vuint picked = {0};
    MT_UNROLL for (int8_t k = 0; k < 4; k++) {
        const vuint byte = table >> 8 * k & 255, twice = byte | byte << 8;
        picked |= (twice | twice << 16) & (vuint)((vbytes)picks == k);
    }
    return picked;
#else
    picks |= (vuint)v_lane_numbers() % 4 * 0x04040404;
#ifdef MT_X86
    return (vuint)MT_X86(shuffle_epi8)((mt_x86_int)table, (mt_x86_int)picks);
#else
    return (vuint)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)picks);
#endif
#endif
}

/* Byte by byte, a mixed with `shares` 64ths of b. Ties round upwards. */
MT_INLINE vuint v_mix_bytes(vuint a, vuint b, vuint shares) {
    const vuint rest = 0x40404040 - shares;
#if MT_LANES > 4
#define MT_MIX_HALF(half)                                                                     \
    (mt_x86_int)                                                                              \
        v_scale_words((vint)MT_X86(maddubs_epi16)(                                            \
                          MT_X86(unpack##half##_epi8)((mt_x86_int)a, (mt_x86_int)b),          \
                          MT_X86(unpack##half##_epi8)((mt_x86_int)rest, (mt_x86_int)shares)), \
                      v_splat_int(0x02000200))
    return (vuint)MT_X86(packus_epi16)(MT_MIX_HALF(lo), MT_MIX_HALF(hi));
#else
    const vwords even = ((vwords)a & 255) * ((vwords)rest & 255) +
                        ((vwords)b & 255) * ((vwords)shares & 255),
                 odd = ((vwords)a >> 8) * ((vwords)rest >> 8) +
                       ((vwords)b >> 8) * ((vwords)shares >> 8);
    return (vuint)((even + 32) >> 6 | ((odd + 32) << 2 & 0xFF00));
#endif
}

/* Each byte of a, followed by that of b. */
MT_INLINE void v_zip_bytes(vuint a, vuint b, vuint zipped[2]) {
#ifdef MT_X86
    /* The instruction works on quarters, so each first gets eight bytes from either half. */
    mt_x86_int both[2] = {(mt_x86_int)a, (mt_x86_int)b};
    MT_UNROLL for (int k = 0; k < 2; k++) {
#if MT_LANES == 16
        both[k] = _mm512_permutexvar_epi64((mt_x86_int){0, 4, 1, 5, 2, 6, 3, 7}, both[k]);
#elif MT_LANES == 8
        both[k] = _mm256_permute4x64_epi64(both[k], 0xD8);
#endif
    }
    zipped[0] = (vuint)MT_X86(unpacklo_epi8)(both[0], both[1]);
    zipped[1] = (vuint)MT_X86(unpackhi_epi8)(both[0], both[1]);
#else
    zipped[0] = (vuint)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
    zipped[1] = (vuint)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
#endif
}

/* Gathering */

typedef uint64_t vwide __attribute__((vector_size(4 * MT_LANES)));

/* One address per lane: the even lanes' and the odd ones'. */
typedef struct vaddress {
    vwide halves[2];
} vaddress;

MT_INLINE vaddress v_make_addresses(vint low, vint high) {
    const uint64_t word = UINT32_MAX;
    return (vaddress){
        {((vwide)low & word) | (vwide)high << 32, (vwide)low >> 32 | ((vwide)high & ~word)}};
}

/* The even lanes of v times `size`. */
MT_INLINE vwide v_widen_times(vwide v, uint32_t size) {
#ifdef MT_X86
    return (vwide)MT_X86(mul_epu32)((mt_x86_int)v, (mt_x86_int)v_splat_int((int32_t)size));
#else
    return (v & UINT32_MAX) * size;
#endif
}

MT_INLINE vaddress v_offset_addresses(vaddress start, vint index, uint32_t size) {
    return (vaddress){{start.halves[0] + v_widen_times((vwide)index, size),
                       start.halves[1] + v_widen_times((vwide)index >> 32, size)}};
}

MT_INLINE const char *v_address_in(const vaddress *addresses, int lane) {
    const char *address;
    memcpy(&address, (const uint64_t *)&addresses->halves[lane % 2] + lane / 2, sizeof address);
    return address;
}

MT_INLINE void v_prefetch_lanes(vaddress *addresses, int step) {
    __asm__("" : "+m"(*addresses)); /* reloading them beats extracting them from registers */
    MT_UNROLL for (int lane = 0; lane < MT_LANES; lane += step)
        __builtin_prefetch(v_address_in(addresses, lane));
}

/* Each quarter gets the 16 bytes that its own lane `lane` points at, moved on by that lane of
 * `steps`, if given, and by `offset`. Plain loads are much faster than the processor's gathers. */
MT_INLINE vfloat v_load_quarters(const vaddress *addresses, const vint *steps, int lane,
                                 int offset) {
    vquad quarters[MT_LANES / 4];
    MT_UNROLL for (int i = 0; i < MT_LANES / 4; i++, lane += 4) {
        uint32_t step = 0;
        if (steps)
            memcpy(&step, (const uint32_t *)steps + lane, sizeof step);
        memcpy(&quarters[i], v_address_in(addresses, lane) + step + offset, sizeof quarters[i]);
    }
#if MT_LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quarters[1], quarters[0])),
                              _mm256_set_m128(quarters[3], quarters[2]), 1);
#elif MT_LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(quarters[0]), quarters[1], 1);
#else
    return quarters[0];
#endif
}

#endif
