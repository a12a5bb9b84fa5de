/* A window is a box of one level, up to MT_WINDOW_SIDE a side, as a single region sees it. Reading
 * one copies that region's texels and pads them outwards, as a sampler's clamp or mirror mode pads
 * an image. No other region's texel and no gutter survives within the padding's reach, which is
 * why a filter that runs on the copy cannot bleed. */
#ifndef MT_MIP_ATLAS_WINDOW_H
#define MT_MIP_ATLAS_WINDOW_H

#include "mip/atlas/rows.h"

/* The part of one piece that lies inside a window. */
typedef struct mt_piece_slice {
    const mt_piece *piece;
    mt_box box;           /* relative to the window's corner */
    int piece_x, piece_y; /* that box's corner, relative to the piece's */
} mt_piece_slice;

/* The worst case is a repeating level of 2x2 or 3x3, which a wide filter sees many times over. */
enum { MT_MAX_SLICES = (2 * MT_MAX_RADIUS + 4) * (2 * MT_MAX_RADIUS + 4) };

typedef struct mt_region_window {
    int width, height;
    mt_box bounds; /* around all the slices */
    bool is_box;   /* the region fills those bounds */
    int slice_count;
    mt_piece_slice slices[MT_MAX_SLICES];
} mt_region_window;

/* Finds the region's slices in `box`, which may reach outside the level. */
void mt_open_window(const mt_region_level *level, uint32_t region, mt_box box, mt_wraps wraps,
                    mt_region_window *window);

/* A bit for each texel of a window's row. */
__extension__ typedef unsigned __int128 mt_window_mask;

/* Writes a mask of the region's texels for each row of the window. */
void mt_find_window_mask(const mt_region_window *window, mt_window_mask *rows);

/* How a region is continued past its edge. */
typedef struct mt_padding {
    int reach;                 /* in texels */
    bool mirrors_x, mirrors_y; /* for rectangles only; otherwise the edge texel is repeated */
} mt_padding;

/* Copies the region's texels from `level` and pads them. Texels beyond the padding's reach are
 * left unspecified. */
void mt_read_window(const mt_region_window *window, mt_rows level, mt_padding padding, mt_rows to);

#endif
