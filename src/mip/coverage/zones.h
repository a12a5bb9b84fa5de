/* A zone is a set of a level's texels whose total coverage is kept, and which one tile solves. In a
 * plain image the zones are a grid of boxes. In an atlas they follow its regions. */
#ifndef MT_MIP_COVERAGE_ZONES_H
#define MT_MIP_COVERAGE_ZONES_H

#include "mip/atlas/bitmap.h"
#include "mip/box.h"
#include "mip/pyramid.h"

enum {
    /* The largest tile, in texels. With its border, a row is nine of the widest vectors. */
    MT_COVERAGE_TILE_WIDTH = 142,
    MT_COVERAGE_TILE_HEIGHT = 72,
    /* How far a tile reaches past its zone's box, into the zones beside it. */
    MT_COVERAGE_OVERLAP = 4
};

typedef struct mt_zone {
    mt_box box;
    /* What its tile may read of this level and of the finer one: its region's bounds, or all. */
    mt_box readable, finer_readable;
    mt_bitmap mask; /* which texels of the box are in the zone; it has no words if all are */
    int texels;     /* how many are */
} mt_zone;

/* No two zones share a texel. The gutters of an atlas are in none. */
typedef struct mt_zones {
    mt_zone *list;
    int count;
    uint64_t *mask_words; /* the memory behind all the masks */
} mt_zones;

bool mt_find_zones(mt_call *call, const mt_pyramid *pyramid, int level, mt_zones *zones);
void mt_release_zones(mt_call *call, const mt_zones *zones);

#endif
