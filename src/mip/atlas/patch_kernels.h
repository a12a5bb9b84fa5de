/* Arithmetic on the texels that one piece is filtered from. They are floats, channel by channel. */
#ifndef MT_MIP_ATLAS_PATCH_KERNELS_H
#define MT_MIP_ATLAS_PATCH_KERNELS_H

#include "base/cpu.h"
#include "mip/atlas/window.h"

/* Cell i is the sum of four texels from first[i] on, each times its share. */
typedef struct mt_cells {
    int count;
    int first[MT_WINDOW_SIDE];
    const float *shares[MT_WINDOW_SIDE];
} mt_cells;

/* Rows that these kernels read have this many floats to spare. */
enum { MT_PATCH_PADDING = 2 * MT_MAX_LANES };

struct mt_patch_kernels {
    void (*cut_into_cells)(mt_rows from, const mt_cells *x, const mt_cells *y, mt_rows to);
    /* A weight is the share of a texel that its region covers. Halves `weights` into the `width` by
     * `height` of `halved`, times `scale`. If `texels` has data, each 2x2 block of it is first made
     * to have its weighted mean as its plain mean. */
    void (*halve_weights)(mt_rows weights, float scale, mt_rows texels, int width, int height,
                          float *halved);
    /* Sets a bit for each of a row's four-channel texels whose alpha is not 1. */
    void (*mark_translucent)(mt_sample sample, const uint8_t *texels, int count, uint64_t *words);
};
MT_DECLARE_KERNELS(mt_patch_kernels);

#endif
