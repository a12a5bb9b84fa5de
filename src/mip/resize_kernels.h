/* Weighted sums, minima and maxima of rows of floats, for resizing and for volumes. */
#ifndef MT_MIP_RESIZE_KERNELS_H
#define MT_MIP_RESIZE_KERNELS_H

#include "base/cpu.h"

enum { MT_RESIZE_TAPS = 4 };

/* Output i is the sum, over k below `taps`, of source texel first[i] + k times weights[k][i].
 * `first` never decreases. Each array has MT_MAX_LANES spare entries. */
typedef struct mt_resize_axis {
    int taps;
    int32_t *first;
    float *weights[MT_RESIZE_TAPS];
} mt_resize_axis;

struct mt_resize_kernels {
    /* Resamples a row horizontally. Both rows have MT_MAX_LANES spare floats. */
    void (*along_row)(const mt_resize_axis *axis, const float *row, size_t count, float *out);
    /* The weighted sum of `taps` rows. Touches exactly `count` floats of each row. */
    void (*sum_rows)(const float *const *rows, const float *weights, int taps, size_t count,
                     float *out);
    /* Sets `bound` to the minimum of itself and the row, or with `raise` the maximum. Both have
     * MT_MAX_LANES spare floats. */
    void (*bound_row)(const float *row, size_t count, bool raise, float *bound);
};
MT_DECLARE_KERNELS(mt_resize_kernels);

#endif
