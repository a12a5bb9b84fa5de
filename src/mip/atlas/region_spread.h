#ifndef MT_MIP_ATLAS_REGION_SPREAD_H
#define MT_MIP_ATLAS_REGION_SPREAD_H

#include "mip/atlas/regions.h"
#include "mip/dilate.h"

/* mt_dilate within each region, on a level where they are apart. On the last such level, a region's
 * texel in `means` stands in for the parent. */
bool mt_spread_in_regions(mt_call *call, const mt_regions *regions, int index,
                          const mt_dilation *level, const mt_image *means);

#endif
