/* Gives fully transparent texels the colour of what is near, so that lookups show no halo. */
#ifndef MT_MIP_DILATE_H
#define MT_MIP_DILATE_H

#include "mip/dilate_kernels.h"

/* A hidden texel takes the colour of its most opaque neighbour or, with none, of its parent. Done
 * from the last level to the first, that fills any distance in one visit per texel.
 *
 * Negative lobes can leave a texel beside an edge with almost no alpha and a wild colour. With
 * `replace_faint`, a texel is treated as hidden if it is under 1/8 opaque beside one of 1/4 or
 * more, or under 1/32 beside a hidden one. */
bool mt_dilate(mt_call *call, const mt_dilation *level);

#endif
