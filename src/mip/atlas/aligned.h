/* A large box whose edges fall between the texels of a level needs no patches down to that level:
 * the ordinary chain takes it there in one pass, with the same result. */
#ifndef MT_MIP_ATLAS_ALIGNED_H
#define MT_MIP_ATLAS_ALIGNED_H

#include "mip/atlas/region_chain.h"
#include "mip/atlas/window.h"

bool mt_is_aligned_box(const mt_region_chain *job, uint32_t region, int level);

/* Makes levels 1 to `level` of all such regions. `floats` is that level's packed pieces, and gets
 * their unrounded values. Adds the MT_SAW_ bits of their texels to `findings`. */
bool mt_halve_aligned_boxes(mt_call *call, const mt_region_chain *job, int level, mt_rows floats,
                            unsigned *findings);

#endif
