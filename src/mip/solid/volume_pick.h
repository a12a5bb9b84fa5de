/* Minima, maxima and IDs in three dimensions. */
#ifndef MT_MIP_SOLID_VOLUME_PICK_H
#define MT_MIP_SOLID_VOLUME_PICK_H

#include "mip/pick.h"

/* mt_pick_levels where level 0 is a stack of `depth` slices, and each other a stack of its own. */
bool mt_pick_volume_levels(mt_call *call, const mt_pyramid *pyramid, int depth,
                           const multum_meaning meanings[4]);

#endif
