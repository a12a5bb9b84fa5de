/* From an atlas's options to the parts of its regions. */
#ifndef MT_BAKE_ATLAS_SOURCES_H
#define MT_BAKE_ATLAS_SOURCES_H

#include "bake/base.h"
#include "mip/atlas/regions.h"

/* In the base's row order. `rim` gets words only for triangles: see mt_find_islands. */
bool mt_find_region_boxes(mt_call *call, const mt_base *base, mt_region_boxes *parts,
                          mt_bitmap *rim);

#endif
