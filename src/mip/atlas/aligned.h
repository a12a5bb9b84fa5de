/* A short cut for large rectangles whose edges lie on texel borders all the way down to some level,
 * as a grid's cells often do. Such a region needs no patches until then: the ordinary chain runs on
 * a crop of the atlas, in one pass, and gives the same result. */
#ifndef MT_MIP_ATLAS_ALIGNED_H
#define MT_MIP_ATLAS_ALIGNED_H

#include "mip/atlas/region_chain.h"
#include "mip/atlas/rows.h"

/* Whether a region can take the short cut down to `level`. */
bool mt_is_aligned_box(const mt_regions *regions, uint32_t region, int level);

/* Makes levels 1 to `level` of all such regions. `floats` is that last level, packed, and gets
 * their unrounded values. Adds the MT_SAW_ bits of their texels to `findings`. */
bool mt_downsample_aligned_boxes(mt_call *call, const mt_region_chain *chains, int level,
                                 mt_rows floats, unsigned *findings);

#endif
