/* Dilates colour into the fully transparent texels of each region, from that region alone. This is
 * mip/dilate.h for an atlas. It changes texels inside regions; gutter.h fills those outside. */
#ifndef MT_MIP_ATLAS_REGION_DILATE_H
#define MT_MIP_ATLAS_REGION_DILATE_H

#include "mip/atlas/regions.h"
#include "mip/dilate.h"

/* `level` must be one on which the regions are apart. On the last such level the parent may hold
 * other regions' colour, so each region's texel of `region_means` is used in its place. */
bool mt_dilate_in_regions(mt_call *call, const mt_regions *regions, int level,
                          const mt_dilation *dilation, const mt_image *region_means);

#endif
