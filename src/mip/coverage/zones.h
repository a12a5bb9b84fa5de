/* Cuts a level into the zones whose coverage is kept, each by a tile of its own. */
#ifndef MT_MIP_COVERAGE_ZONES_H
#define MT_MIP_COVERAGE_ZONES_H

#include "mip/atlas/bitmap.h"
#include "mip/box.h"
#include "mip/pyramid.h"

/* A tile is its zone's box and an overlap. With its two margins, the widest is nine of the widest
 * vectors. */
enum { MT_COVERAGE_WIDTH = 142, MT_COVERAGE_HEIGHT = 72, MT_COVERAGE_OVERLAP = 4 };

typedef struct mt_zone {
    mt_box box;
    mt_box view, finer_view; /* what it may read of the level, and of the one before */
    mt_bitmap mask;          /* its texels, from the box's corner; no words if it has them all */
    int texels;
} mt_zone;

/* No two share a texel. In an atlas they leave out the gutters. */
typedef struct mt_zones {
    mt_zone *list;
    int count;
    uint64_t *words;
} mt_zones;

bool mt_find_zones(mt_call *call, const mt_pyramid *pyramid, int level, mt_zones *zones);
void mt_release_zones(mt_call *call, const mt_zones *zones);

#endif
