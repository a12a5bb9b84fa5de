/* Where an atlas's regions come from: a grid, a list of rectangles, a sprite sheet or a model. */
#ifndef MT_BAKE_ATLAS_SOURCES_H
#define MT_BAKE_ATLAS_SOURCES_H

#include "bake/base.h"
#include "mip/atlas/regions.h"

/* Finds the regions on level 0, in the base's row order. If they come from triangles, `touched`
 * gets the texels that those touch (see mt_find_islands); otherwise it is absent. */
bool mt_find_region_boxes(mt_call *call, const mt_base *base, mt_region_boxes *regions,
                          mt_bitmap *touched);

#endif
