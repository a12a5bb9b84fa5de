/* Dilation gives hidden texels, those with an alpha of 0, the colour of the visible ones nearby, so
 * that filtered lookups show no halo. */
#ifndef MT_MIP_DILATE_H
#define MT_MIP_DILATE_H

#include "mip/dilate_kernels.h"

/* A hidden texel takes the colour of the most opaque of its eight neighbours or, if all are hidden,
 * of the texel over it in the next level. Done from the last level to the first, that fills any
 * distance in one visit per texel. Alpha never changes. */
bool mt_dilate(mt_call *call, const mt_dilation *level);

#endif
