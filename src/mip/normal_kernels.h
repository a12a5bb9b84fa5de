/* The inner loops of the fitted normal chain. */
#ifndef MT_MIP_NORMAL_KERNELS_H
#define MT_MIP_NORMAL_KERNELS_H

#include "mip/cascade.h"

/* The planes of a row: a unit normal in the first three, then these. Level 0 has no trust. */
enum { MT_NORMAL_ALPHA = 3, MT_NORMAL_TRUST, MT_NORMAL_PLANES };

struct mt_normal_kernels {
    /* Level 1 straight from two rows of RGBA8, for a count of MT_MAX_LANES or more. Returns
     * whether all were opaque. */
    bool (*halve_bytes)(const uint8_t *top, ptrdiff_t pitch, size_t count, bool with_alpha,
                        mt_planes out);
    void (*halve)(const mt_window *window, bool with_alpha);
    /* Fills three planes with vectors that are still to be normalised. */
    void (*sharpen)(const mt_finished_row *row, bool object_space, mt_planes out);
};
MT_DECLARE_KERNELS(mt_normal_kernels);

#endif
