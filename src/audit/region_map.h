/* Which region of an atlas each point lies in. The source's rows are held as sorted spans, which
 * takes far less memory than a number for each texel. */
#ifndef MT_AUDIT_REGION_MAP_H
#define MT_AUDIT_REGION_MAP_H

#include "bake/base.h"

typedef struct mt_region_span {
    int left, right;
    uint32_t region; /* from 1 */
} mt_region_span;

typedef struct mt_region_map {
    int sides[2];          /* the source's width and height */
    mt_region_span *spans; /* row by row, from left to right */
    size_t *row_starts;    /* indices into `spans`, and then the end of the last row */
    int last_apart;        /* counted from the source */
} mt_region_map;

/* Maps the regions of the source's atlas. The call owns the result. */
const mt_region_map *mt_map_regions(mt_call *call, const mt_base *base);

/* Returns 0 in a gutter. */
uint32_t mt_region_at(const mt_region_map *map, float u, float v);

/* Walks from `at` along an axis, forwards if `direction` is 1 and backwards if it is -1, and stops
 * just inside the first border of a region. Returns that region, or 0 if none is near. */
uint32_t mt_walk_to_border(const mt_region_map *map, int axis, int direction, float at[2]);

#endif
