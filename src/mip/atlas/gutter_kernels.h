#ifndef MT_MIP_ATLAS_GUTTER_KERNELS_H
#define MT_MIP_ATLAS_GUTTER_KERNELS_H

#include "base/cpu.h"
#include "mip/atlas/window.h"

/* Farther than any texel. */
enum { MT_FAR = 1 << 20 };

/* 64 texels of a row. */
typedef struct mt_strip_row {
    uint64_t covered, to_fill;
    int before, after; /* the nearest covered texels outside, from the first of the 64 */
} mt_strip_row;

/* 64 columns of an image. */
typedef struct mt_strip {
    mt_rows image;
    int width, height, left;
    bool wraps_y;
    const mt_strip_row *rows;
    float (*steps)[2][64]; /* scratch for each row */
} mt_strip;

struct mt_gutter_kernels {
    void (*fill_strip)(const mt_strip *strip);
};
MT_DECLARE_KERNELS(mt_gutter_kernels);

#endif
