/* The dilation of one row. dilate.h gives the rule. */
#ifndef MT_MIP_DILATE_KERNELS_H
#define MT_MIP_DILATE_KERNELS_H

#include "base/cpu.h"
#include "texture/texture.h"

/* One level to dilate, in an uncompressed format of four channels, with straight alpha. */
typedef struct mt_dilation {
    mt_image image;
    mt_image parent; /* the next level, already dilated; no data on the last */
    multum_wrap wrap_u, wrap_v;
    /* A filter's negative lobes can leave a texel beside an edge with almost no alpha and a wild
     * colour. With this, a texel also counts as hidden if it is under 1/8 opaque beside one of 1/4
     * or more, or under 1/32 beside a hidden one. */
    bool replace_faint;
} mt_dilation;

struct mt_dilate_kernels {
    /* Writes row y, and reads the rows beside it. */
    void (*dilate_row)(const mt_dilation *level, int y);
};
MT_DECLARE_KERNELS(mt_dilate_kernels);

#endif
