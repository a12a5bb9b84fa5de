#include "base/cpu.h"

#ifdef MT_WIDE_KERNELS
/* The compiler's checks include that the operating system saves the wider registers. */
static bool has_avx2(void) {
#if __GNUC__ >= 11
    /* The kernels also use F16C. Every processor with AVX2 has it, but a virtual machine can hide
     * it. Other compilers cannot ask. */
    if (!__builtin_cpu_supports("f16c"))
        return false;
#endif
    return __builtin_cpu_supports("avx2");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

bool multum_cpu_supported(multum_cpu cpu) {
    switch (cpu) {
    case MULTUM_CPU_BEST:
    case MULTUM_CPU_BASELINE: return true;
#ifdef MT_WIDE_KERNELS
    case MULTUM_CPU_AVX2: return has_avx2();
    case MULTUM_CPU_AVX512: return has_avx512();
#endif
    default: return false;
    }
}

multum_cpu mt_best_cpu(void) {
    if (multum_cpu_supported(MULTUM_CPU_AVX512))
        return MULTUM_CPU_AVX512;
    return multum_cpu_supported(MULTUM_CPU_AVX2) ? MULTUM_CPU_AVX2 : MULTUM_CPU_BASELINE;
}
