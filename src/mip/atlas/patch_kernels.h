/* The vector code for patches (patch.h). Their texels are floats with interleaved channels. */
#ifndef MT_MIP_ATLAS_PATCH_KERNELS_H
#define MT_MIP_ATLAS_PATCH_KERNELS_H

#include "base/cpu.h"
#include "mip/atlas/window.h"

enum {
    MT_CELL_TAPS = 4,
    /* These kernels may read this many floats past the end of a row. */
    MT_PATCH_ROW_SLACK = 2 * MT_MAX_LANES
};

/* Along one axis, cell i is the sum of the four texels from first[i] on, times weights[i]. */
typedef struct mt_cell_taps {
    int count;
    int first[MT_WINDOW_SIDE];
    const float *weights[MT_WINDOW_SIDE];
} mt_cell_taps;

struct mt_patch_kernels {
    /* Resamples texels to cells along both axes. */
    void (*resample)(mt_rows from, const mt_cell_taps *x, const mt_cell_taps *y, mt_rows to);
    /* Writes the mean of each 2x2 block of `areas`, times `scale`, to the `width` by `height`
     * floats of `halved`. If `values` has data, each of its partly covered blocks is adjusted so
     * that its plain mean is its mean weighted by area. */
    void (*halve_areas)(mt_rows areas, float scale, mt_rows values, int width, int height,
                        float *halved);
    /* Writes a bit for each of a row's four-channel texels, set if its alpha is not 1. */
    void (*mark_translucent)(mt_sample sample, const uint8_t *texels, int count, uint64_t *words);
};
MT_DECLARE_KERNELS(mt_patch_kernels);

#endif
