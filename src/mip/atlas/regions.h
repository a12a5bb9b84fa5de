/* The shape of each region of an atlas on each mip level. A region has a texel of a level if it
 * covers any part of that texel's area. bake/atlas.c gives the overview and defines the terms.
 *
 * A region's bounds are cut by a grid into pieces of at most MT_PIECE_SIDE texels a side, and each
 * piece is then shrunk to the region's texels in it. So the work on a thin or hollow region follows
 * its texels and not its bounds, and a row of a piece's mask is one 64-bit word. */
#ifndef MT_MIP_ATLAS_REGIONS_H
#define MT_MIP_ATLAS_REGIONS_H

#include "mip/atlas/bitmap.h"
#include "mip/box.h"
#include "mip/filter.h"

enum { MT_MAX_REGIONS = 1 << 20 };

/* A piece is as large as a window (window.h) allows. The window must hold two source texels for
 * each of the piece's, the filter's reach on both sides, and a few more if a side is odd. */
enum {
    MT_WINDOW_SIDE = 128,
    MT_ODD_SIDE_EXTRA = 5,
    MT_PIECE_SIDE = (MT_WINDOW_SIDE - MT_ODD_SIDE_EXTRA) / 2 - MT_MAX_RADIUS
};

/* A rectangle of level 0 that belongs to one region. */
typedef struct mt_region_box {
    mt_box box;
    uint32_t region;
} mt_region_box;

/* What every source of regions gives: boxes that do not overlap, at least one for each region.
 * merge.h makes these from shapes that may overlap. */
typedef struct mt_region_boxes {
    mt_region_box *boxes;
    size_t count;
    uint32_t region_count;
} mt_region_boxes;

typedef struct mt_piece {
    mt_box box; /* empty if the region has no texel in this square of its grid */
    uint32_t region;
    bool is_fully_covered; /* the region is known to cover the whole area of each texel */
    uint64_t *mask; /* a word per row, bit 0 at the box's left; NULL if the region fills the box */
    size_t first_texel; /* its offset in a packed level: see mt_piece_rows */
} mt_piece;

typedef struct mt_region {
    mt_box bounds;
    size_t first_piece; /* the index in the level's pieces; the rest follow row by row */
    bool is_box;        /* the region is one rectangle, so it fills its bounds */
} mt_region;

typedef struct mt_region_level {
    int width, height;
    mt_region *regions;
    mt_piece *pieces; /* in the order of their regions */
    size_t piece_count;
    size_t texel_count; /* the area of all the pieces' boxes */
    uint64_t *masks;    /* the memory of the pieces' masks */
    mt_bitmap covered;  /* the texels that any region has; the rest are gutter */
    mt_bitmap shared;   /* the texels that several regions have; absent if there are none */
} mt_region_level;

typedef struct mt_regions {
    uint32_t count;
    bool *opaque; /* for each region; all false until mt_find_opaque_regions has run */
    /* The levels end at 1x1, or at the first that has fewer texels than there are regions. */
    mt_region_level levels[MULTUM_MAX_LEVELS];
    int level_count;
    int last_apart; /* the level before the first that has a shared texel */
} mt_regions;

/* `width` and `height` are those of level 0. */
bool mt_make_regions(mt_call *call, const mt_region_boxes *boxes, int width, int height,
                     mt_regions *regions);
void mt_release_regions(mt_call *call, const mt_regions *regions);

/* Sets a bit for each of the region's texels in `box`, and returns their number. The bitmap's
 * origin is the box's corner. */
size_t mt_mark_region(const mt_region_level *level, uint32_t region, mt_box box,
                      const mt_bitmap *bitmap);

/* The region's texels in row y of the level, with bit 0 at the left of the piece. */
static inline uint64_t mt_piece_mask(const mt_piece *piece, int y) {
    return piece->mask ? piece->mask[y - piece->box.top] : mt_low_bits(mt_box_width(piece->box));
}

/* The same within `box`, which lies inside the piece, with bit 0 at the left of that box. */
static inline uint64_t mt_piece_mask_in(const mt_piece *piece, mt_box box, int y) {
    return mt_piece_mask(piece, y) >> (box.left - piece->box.left) & mt_low_bits(mt_box_width(box));
}

/* The columns and rows of a region's grid of pieces that meet `box`, which is within its bounds. */
static inline mt_box mt_pieces_under(const mt_region *region, mt_box box) {
    box = mt_box_moved(box, -region->bounds.left, -region->bounds.top);
    return (mt_box){.left = box.left / MT_PIECE_SIDE,
                    .top = box.top / MT_PIECE_SIDE,
                    .right = mt_ceil_div(box.right, MT_PIECE_SIDE),
                    .bottom = mt_ceil_div(box.bottom, MT_PIECE_SIDE)};
}

static inline size_t mt_piece_count(const mt_region *region) {
    return mt_box_area(mt_pieces_under(region, region->bounds));
}

static inline mt_piece *mt_piece_at(const mt_region_level *level, const mt_region *region,
                                    int column, int row) {
    const int columns = mt_ceil_div(mt_box_width(region->bounds), MT_PIECE_SIDE);
    return &level->pieces[region->first_piece + (size_t)(row * columns + column)];
}

#endif
