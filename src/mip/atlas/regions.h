/* The shapes of an atlas's regions on each level: which texels each one covers a part of.
 *
 * A region's bounds are cut into small pieces, so that the work on a thin or hollow region follows
 * its texels and not its bounds, and a row of a piece is one word. */
#ifndef MT_MIP_ATLAS_REGIONS_H
#define MT_MIP_ATLAS_REGIONS_H

#include "mip/atlas/bitmap.h"
#include "mip/box.h"
#include "mip/filter.h"

enum { MT_MAX_REGIONS = 1 << 20 };

/* A window holds what a piece is filtered from: two texels for each of its own, the filter's
 * reach, and a few more on an odd side. */
enum { MT_WINDOW_SIDE = 128, MT_PIECE_SIDE = (MT_WINDOW_SIDE - 5) / 2 - MT_MAX_RADIUS };

typedef struct mt_region_box {
    mt_box box;
    uint32_t region;
} mt_region_box;

/* Level 0's regions, as boxes that do not overlap. Every region has at least one. */
typedef struct mt_region_boxes {
    mt_region_box *boxes;
    size_t count;
    uint32_t region_count;
} mt_region_boxes;

typedef struct mt_piece {
    mt_box box; /* zeroed if the region has nothing here */
    uint32_t region;
    bool is_whole;      /* the region is known to cover all of each texel */
    uint64_t *rows;     /* the region's texels, from the box's corner; NULL if it has them all */
    size_t first_texel; /* where all the level's boxes are packed one after another */
} mt_piece;

static inline uint64_t mt_piece_row(const mt_piece *piece, int y) {
    return piece->rows ? piece->rows[y - piece->box.top] : mt_low_bits(mt_box_width(piece->box));
}

/* The same for a box inside the piece's, from its corner. */
static inline uint64_t mt_piece_row_in(const mt_piece *piece, mt_box box, int y) {
    return mt_piece_row(piece, y) >> (box.left - piece->box.left) & mt_low_bits(mt_box_width(box));
}

typedef struct mt_region {
    mt_box bounds;
    size_t first_piece; /* they follow row by row */
    bool is_box;
} mt_region;

typedef struct mt_region_level {
    int width, height;
    mt_region *regions;
    mt_piece *pieces;
    size_t piece_count, texel_count;
    uint64_t *rows;
    mt_bitmap covered; /* by any region; the rest is gutter */
    mt_bitmap shared;  /* by more than one; no words if nothing is */
} mt_region_level;

typedef struct mt_regions {
    uint32_t count;
    bool *opaque; /* of each region; false until found otherwise */
    /* Levels end at 1x1, or at the first that has fewer texels than there are regions. */
    mt_region_level levels[MULTUM_MAX_LEVELS];
    int level_count;
    int last_apart; /* the level before the first that has a shared texel */
} mt_regions;

bool mt_make_regions(mt_call *call, const mt_region_boxes *parts, int width, int height,
                     mt_regions *regions);
void mt_release_regions(mt_call *call, const mt_regions *regions);

/* Sets the bits of a region's texels in `box`, from that box's corner. Returns how many there are.
 */
size_t mt_mark_region(const mt_region_level *level, uint32_t region, mt_box box,
                      const mt_bitmap *bitmap);

static inline int mt_pieces_across(const mt_region *region) {
    return mt_ceil_div(mt_box_width(region->bounds), MT_PIECE_SIDE);
}

/* The columns and rows of a region's pieces that meet a box inside its bounds. */
static inline mt_box mt_pieces_under(const mt_region *region, mt_box box) {
    box = mt_box_moved(box, -region->bounds.left, -region->bounds.top);
    return (mt_box){box.left / MT_PIECE_SIDE, box.top / MT_PIECE_SIDE,
                    mt_ceil_div(box.right, MT_PIECE_SIDE), mt_ceil_div(box.bottom, MT_PIECE_SIDE)};
}

static inline mt_piece *mt_piece_at(const mt_region_level *level, const mt_region *region,
                                    int column, int row) {
    return &level->pieces[region->first_piece + (size_t)(row * mt_pieces_across(region) + column)];
}

#endif
