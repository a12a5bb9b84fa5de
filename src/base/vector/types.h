/* The vector types, and the few operations that the other vector headers are written with. */
#ifndef MT_BASE_VECTOR_TYPES_H
#define MT_BASE_VECTOR_TYPES_H

#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Multum needs a little-endian processor"
#endif
#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "Multum needs floats without excess precision; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif

/* MT_PER_ISA gives a name the suffix of the instruction set being compiled for (see base/cpu.h).
 * MT_EACH_LANE lists f(0), f(1) and so on, once for each lane. */
#if defined(MT_ISA_AVX512)
#define MT_LANES 16
#define MT_PER_ISA(name) name##_avx512
#define MT_EACH_LANE(f)                                                                            \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif defined(MT_ISA_AVX2)
#define MT_LANES 8
#define MT_PER_ISA(name) name##_avx2
#define MT_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define MT_LANES 4
#define MT_PER_ISA(name) name##_baseline
#define MT_EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif

/* Kernels are specialised by inlining a general body with constant arguments. */
#define MT_INLINE static inline __attribute__((always_inline))
#define MT_UNROLL _Pragma("GCC unroll 32")

/* A lane is 32 bits. */
typedef float vfloat __attribute__((vector_size(4 * MT_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * MT_LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * MT_LANES)));

/* The same bits as bytes, as 16-bit words, and as 64-bit integers. */
typedef int8_t vbytes __attribute__((vector_size(4 * MT_LANES)));
typedef uint16_t vwords __attribute__((vector_size(4 * MT_LANES)));
typedef uint64_t vwide __attribute__((vector_size(4 * MT_LANES)));

/* A quarter is a group of four lanes, whatever the vector's width. A texel's channels fill one. */
typedef float vquad __attribute__((vector_size(16)));
typedef int32_t vquad_int __attribute__((vector_size(16)));

/* Lane i of the result is lane `lane(i)` of a followed by b. `lane` is a macro. */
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

#define MT_SAME(i) value
MT_INLINE vfloat v_splat(float value) {
    return (vfloat){MT_EACH_LANE(MT_SAME)};
}

MT_INLINE vint v_splat_int(int32_t value) {
    return (vint){MT_EACH_LANE(MT_SAME)};
}

/* 0, 1, 2 and so on. */
MT_INLINE vint v_lane_numbers(void) {
#define MT_NUMBER(i) (i)
    return (vint){MT_EACH_LANE(MT_NUMBER)};
}

MT_INLINE vfloat v_to_float(vint v) {
    return __builtin_convertvector(v, vfloat);
}

MT_INLINE vfloat v_abs(vfloat v) {
    return (vfloat)((vint)v & INT32_MAX);
}

/* The lanes outside the mask become 0. */
MT_INLINE vfloat v_keep(vint mask, vfloat v) {
    return (vfloat)(mask & (vint)v);
}

#endif
