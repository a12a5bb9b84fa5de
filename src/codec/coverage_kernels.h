/* What share of a level passes an alpha test, as bilinear filtering shows it. */
#ifndef MT_CODEC_COVERAGE_KERNELS_H
#define MT_CODEC_COVERAGE_KERNELS_H

#include "base/cpu.h"
#include "texture/texture.h"

/* Arrays are read and written in whole vectors, whatever the count. */
struct mt_passing_kernels {
    /* Bilinear lookups in one channel of a tight image of bytes, always at the same points. */
    void (*sample)(const mt_image *image, int channel, const multum_wrap wraps[2], int count,
                   float *values);
    /* How many reach the cutoff, `blend` of the way from `one` to `other`. */
    int (*count)(const float *one, const float *other, float blend, float cutoff, int count);
};
MT_DECLARE_KERNELS(mt_passing_kernels);

#endif
