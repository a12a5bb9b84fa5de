/* The piece of a level whose coverage is solved at once, as planes of floats.
 *
 * A texel's height is its value less the cutoff, so a lookup passes where it is above 0. */
#ifndef MT_MIP_COVERAGE_TILE_H
#define MT_MIP_COVERAGE_TILE_H

#include "mip/coverage/zones.h"
#include "texture/convert.h"

/* The most blends with the finer level that are drawn. The last one is the level alone. */
enum { MT_COVERAGE_BLENDS = 4 };

typedef struct mt_cutoff {
    float value;
    float least_passing, most_failing; /* the heights nearest to 0 that are stored */
} mt_cutoff;

/* One axis of a tile. Its texels are at places 1 to `size`, with margins around them. */
typedef struct mt_coverage_span {
    int start, size;        /* in the level; the tiles of a repeating one reach outside it */
    int own_start, own_end; /* the places of the zone's box; the others overlap the next tiles */
    multum_wrap wrap;       /* at the tile's ends */
    multum_wrap view_wrap;  /* at the ends of the zone's view */
    float slip;             /* how much more than two finer texels a texel spans */
} mt_coverage_span;

/* A cell lies between four texel centres: those at its own place and the next, each way. */
typedef struct mt_coverage_cell {
    uint16_t x, y;
} mt_coverage_cell;

typedef struct mt_coverage_tile {
    multum_cpu cpu;
    const mt_zone *zone;
    mt_coverage_span x, y;
    ptrdiff_t stride;
    mt_cutoff cutoff;
    int blends;    /* 2 or MT_COVERAGE_BLENDS */
    float *finer;  /* the finer level's heights, at twice the places and twice the stride */
    float *target; /* the share of each texel's area that should pass */
    mt_coverage_cell *cells; /* those that are neither empty nor solid */
    int cell_count;
    float *own; /* 1 on the zone's texels, and 0 elsewhere */
    float *heights, *lowest, *highest;
    float *rounded, *best; /* heights as they would be stored: the latest, and the best so far */
    /* These two have MT_COVERAGE_BLENDS floats for each texel. */
    float *lacks;        /* the target less what is drawn */
    float *slopes;       /* how the drawn area grows with the height */
    float *error, *gain; /* those two, averaged over the blends and the neighbourhood */
    float *spare;
    mt_planes row; /* of an image, on its way in or out */
} mt_coverage_tile;

/* Enough for a tile of this level, or of any after it. */
size_t mt_coverage_tile_floats(const mt_image *level);
size_t mt_coverage_tile_cells(const mt_image *level);

/* Sets the spans of the tile's zone, and the planes. `memory` must hold finite values. */
void mt_place_coverage_tile(mt_coverage_tile *tile, const mt_pyramid *pyramid, int level,
                            float *memory);

void mt_load_finer_heights(const mt_coverage_tile *tile, mt_channel from);
void mt_load_coverage_target(const mt_coverage_tile *tile, const mt_image *target);

void mt_mark_own_texels(const mt_coverage_tile *tile);

/* Writes a plane's own texels, plus `offset`. */
void mt_store_coverage_plane(const mt_coverage_tile *tile, const float *plane, float offset,
                             mt_channel to);

/* The place whose texel is read at another, which may be in a margin. */
static inline int mt_wrapped_place(const mt_coverage_span *span, int place) {
    const multum_wrap wrap = span->wrap == MULTUM_WRAP_REPEAT ? span->wrap : MULTUM_WRAP_MIRROR;
    return mt_wrap_index(place - 1, span->size, wrap) + 1;
}

void mt_fill_side_margins(const mt_coverage_tile *tile, float *plane, int margin);

/* One texel wide, all round. */
void mt_fill_margins(const mt_coverage_tile *tile, float *plane);

#endif
