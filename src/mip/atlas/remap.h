/* A map that says, for each texel of level 0, which texel of a region stands in for it. */
#ifndef MT_MIP_ATLAS_REMAP_H
#define MT_MIP_ATLAS_REMAP_H

#include "mip/atlas/window.h"

/* A pass makes a texel from the level 0 texels under it, and under this many more on each side. */
enum { MT_PASS_REACH = 2 };

/* Sorts the regions into layers, from 0 on, such that no two of a layer reach the same level 0
 * texel from `level`. Returns the number of layers, or 0 on failure. */
uint32_t mt_sort_into_layers(mt_call *call, const mt_regions *regions, int level, uint32_t *layers);

/* A new map, in which each texel that is not covered has the nearest that is. One that is to take
 * claims needs level 0's `regions`; otherwise they may be NULL. */
bool mt_map_stand_ins(mt_call *call, const mt_bitmap *covered, const mt_region_level *regions,
                      mt_wraps wraps, mt_image *map);

/* Gives a piece's region all that the piece, which is one of `level`, reaches. */
void mt_claim_stand_ins(const mt_regions *regions, int level, const mt_piece *piece,
                        const mt_image *map);

/* A new copy of an image of any size that lies over the map, with the stand-ins in place. */
bool mt_apply_stand_ins(mt_call *call, const mt_image *map, const mt_image *from, mt_image *to);

#endif
