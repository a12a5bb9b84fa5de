/* For passes that make a texel from all the level 0 texels under it: a map that says which texel of
 * a region stands in for each texel that is not the region's. */
#ifndef MT_MIP_ATLAS_STAND_INS_H
#define MT_MIP_ATLAS_STAND_INS_H

#include "mip/atlas/window.h"

/* Whether a texel of `level` has under it a texel that its neighbour has too. */
bool mt_supports_overlap(const mt_regions *regions, int level);

/* Sorts the regions into layers, from 0 on, such that on `level` no two of a layer have the same
 * level 0 texel under them. Returns the number of layers, or 0 on failure. */
int mt_sort_into_layers(mt_call *call, const mt_regions *regions, int level, uint32_t *layers);

/* A new map, in which each gutter texel has the nearest region's edge. */
bool mt_map_stand_ins(mt_call *call, const mt_regions *regions, mt_wraps wraps, mt_image *map);

/* Gives a piece's region all that lies under the piece, which is one of `level`. */
void mt_claim_stand_ins(const mt_regions *regions, int level, const mt_piece *piece,
                        const mt_image *map);

/* A new copy of an image of any size that lies over the map, with the stand-ins in place. */
bool mt_apply_stand_ins(mt_call *call, const mt_image *map, const mt_image *from, mt_image *to);

#endif
