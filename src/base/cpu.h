/* Run-time choice among the builds of a kernel file.
 *
 * Each *_kernels.c is compiled once per instruction set and defines one table of functions, named
 * with MT_PER_ISA. Its header declares the tables, and callers pick one with MT_KERNELS. */
#ifndef MT_BASE_CPU_H
#define MT_BASE_CPU_H

#include "multum/context.h"

/* The widest vector of any build, in floats. Buffers are padded by it. */
#define MT_MAX_LANES 16

multum_cpu mt_best_cpu(void);

#if defined(__x86_64__) && !defined(MT_BASELINE_ONLY)
#define MT_WIDE_KERNELS
#define MT_DECLARE_KERNELS(name) \
    extern const struct name name##_baseline, name##_avx2, name##_avx512
#define MT_KERNELS(name, cpu)                    \
    ((cpu) == MULTUM_CPU_AVX512 ? &name##_avx512 \
     : (cpu) == MULTUM_CPU_AVX2 ? &name##_avx2   \
                                : &name##_baseline)
#else
#define MT_DECLARE_KERNELS(name) extern const struct name name##_baseline
#define MT_KERNELS(name, cpu) ((void)(cpu), &name##_baseline)
#endif

#endif
