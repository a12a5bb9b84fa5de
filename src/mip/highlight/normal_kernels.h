/* The inner loops of the fitted normal chain. */
#ifndef MT_MIP_HIGHLIGHT_NORMAL_KERNELS_H
#define MT_MIP_HIGHLIGHT_NORMAL_KERNELS_H

#include "mip/highlight/cascade.h"

/* The planes of a row: a unit normal in the first three, then these. Level 0 has its vectors as
 * they were stored, and no confidence. */
enum { MT_NORMAL_ALPHA = 3, MT_NORMAL_CONFIDENCE, MT_NORMAL_PLANES };

/* Two rows of RGBA8, and where given, the row of RGBA8 that they halve to. */
typedef struct mt_byte_rows {
    const uint8_t *top;
    uint8_t *target;
    ptrdiff_t pitch, target_pitch;
    size_t count; /* of outputs: MT_MAX_LANES or more */
} mt_byte_rows;

struct mt_normal_kernels {
    /* Makes a row of level 1 straight from 8-bit texels. Returns whether all texels were opaque. */
    bool (*halve_bytes)(const mt_byte_rows *rows, bool with_alpha, mt_planes out);
    /* Makes a row of any level from the planes of the one before. */
    void (*halve)(const mt_window *window, bool with_alpha);
    /* Fills three planes with vectors that are still to be normalised. */
    void (*sharpen)(const mt_finished_row *row, bool object_space, mt_planes out);
};
MT_DECLARE_KERNELS(mt_normal_kernels);

#endif
