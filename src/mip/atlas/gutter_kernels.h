/* Fills the gutter of one strip: 64 columns of an image, from its top to its bottom. */
#ifndef MT_MIP_ATLAS_GUTTER_KERNELS_H
#define MT_MIP_ATLAS_GUTTER_KERNELS_H

#include "base/cpu.h"
#include "mip/atlas/rows.h"

enum {
    MT_STRIP_WIDTH = 64, /* a word of a bitmap */
    MT_FAR = 1 << 20     /* a distance beyond any texel, which means that there is none */
};

typedef struct mt_strip_row {
    uint64_t covered, to_fill;
    /* The x of the row's nearest covered texels left and right of the strip, from its left edge. */
    int before, after;
} mt_strip_row;

typedef struct mt_strip {
    mt_rows image;     /* the whole image, since the nearest texel may lie in another strip */
    int width, height; /* of that image */
    int left;          /* the strip's first column */
    bool wraps_y;
    const mt_strip_row *rows;
    float (*scratch)[2][MT_STRIP_WIDTH]; /* room for an x and a y offset for each texel */
} mt_strip;

struct mt_gutter_kernels {
    void (*fill_strip)(const mt_strip *strip);
};
MT_DECLARE_KERNELS(mt_gutter_kernels);

#endif
