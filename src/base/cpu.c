#include "base/cpu.h"

bool multum_cpu_supported(multum_cpu cpu) {
    switch (cpu) {
    case MULTUM_CPU_BEST:
    case MULTUM_CPU_BASELINE: return true;
#ifdef MT_WIDE_KERNELS
    /* Every processor with AVX2 also has F16C, which older compilers cannot ask about. */
    case MULTUM_CPU_AVX2: return __builtin_cpu_supports("avx2");
    case MULTUM_CPU_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    default: return false;
    }
}

multum_cpu mt_best_cpu(void) {
    if (multum_cpu_supported(MULTUM_CPU_AVX512))
        return MULTUM_CPU_AVX512;
    return multum_cpu_supported(MULTUM_CPU_AVX2) ? MULTUM_CPU_AVX2 : MULTUM_CPU_BASELINE;
}
