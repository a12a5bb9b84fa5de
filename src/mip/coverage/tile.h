/* A tile: the rectangle of a mip level that is solved at once, held as planes of floats.
 *
 * The solver's terms:
 *   signed alpha  A texel's alpha less the cutoff, so that a lookup passes where it is above 0.
 *                 All alpha in a tile is signed.
 *   target        The share of a texel's area that should pass, from 0 (empty) to 1 (solid).
 *   finer level   The level before this one, which is already final.
 *   blend         What trilinear filtering reads at one fixed LOD between the finer level and this
 *                 one. A few blends stand for all those LODs. The last is this level alone.
 *   residual      A texel's target less the share of its area that passes in one blend.
 *   gradient      The derivative of all the area that passes in one blend by one texel's alpha.
 *   cell          The square between four texel centres, over which a bilinear lookup is smooth.
 *   own texels    Those of the tile's zone (zones.h), which are the only ones that count and are
 *                 stored. The rest overlap other zones, and are solved to give these a context.
 *
 * In tile coordinates the texels run from 1 to `size` on each axis. 0 and `size` + 1 are a border,
 * which repeats the far side on an axis that wraps, and else mirrors the edge. Texel x, y of a
 * plane is at the index y * stride + x. */
#ifndef MT_MIP_COVERAGE_TILE_H
#define MT_MIP_COVERAGE_TILE_H

#include "mip/coverage/zones.h"
#include "texture/convert.h"

/* The kernels move a texel's values for all blends as one vector of four floats, and are written
 * for two blends or four. More would need other kernels, not just a larger number here. */
enum { MT_MAX_BLENDS = 4 };

typedef struct mt_cutoff {
    float value;
    float least_passing, most_failing; /* the signed alphas nearest to 0 that may be stored */
} mt_cutoff;

typedef struct mt_coverage_axis {
    int start; /* texel 1's position in the level; outside it across a repeating seam */
    int size;  /* in texels, without the border */
    int own_start, own_end; /* the zone's box in tile coordinates; the end is just outside */
    multum_wrap wrap;       /* fills the border */
    multum_wrap load_wrap;  /* applies to texels loaded from beyond the zone's `readable` box */
    /* A texel spans 2 + stretch texels of the finer level. It is 0 unless the finer side is odd. */
    float stretch;
} mt_coverage_axis;

/* The cell whose top left corner is the centre of texel x, y. */
typedef struct mt_coverage_cell {
    uint16_t x, y;
} mt_coverage_cell;

typedef struct mt_coverage_tile {
    multum_cpu cpu;
    const mt_zone *zone;
    mt_coverage_axis x, y;
    ptrdiff_t stride;

    /* The problem. */
    mt_cutoff cutoff;
    int blend_count; /* 2 or MT_MAX_BLENDS */
    float *finer;    /* the finer level's alpha, at twice the coordinates and twice the stride */
    float *target;
    float *own; /* 1 on own texels, and 0 elsewhere */
    /* The cells near an outline: those whose four targets are not all empty or all solid. */
    mt_coverage_cell *cells;
    int cell_count;

    /* The unknowns. */
    float *alpha;
    float *lower_bound, *upper_bound;
    float *quantized; /* `alpha` as it would be stored, which is what is drawn */
    float *best;      /* the `quantized` of the least cost so far */

    /* What drawing `quantized` found. The first two have MT_MAX_BLENDS floats for each texel, of
     * which those past `blend_count` are 0. */
    float *residuals, *gradients;
    float *local_residual, *local_gradient; /* their means over the blends and nearby texels */

    float *scratch;      /* a plane that any kernel may overwrite */
    mt_planes image_row; /* four channels of a row on its way from or to an image */
} mt_coverage_tile;

/* The floats, and the cells, that are enough for any tile of this level or a later one. */
size_t mt_coverage_tile_floats(const mt_image *level);
size_t mt_coverage_tile_cells(const mt_image *level);

/* Sets the axes from the tile's zone, and lays out the planes in `memory`. That must hold finite
 * values, because vectors run past the end of a row. */
void mt_init_coverage_tile(mt_coverage_tile *tile, const mt_pyramid *pyramid, int level,
                           float *memory);

/* These fill the planes `finer`, `target` (but for its border) and `own`. */
void mt_load_finer_alpha(const mt_coverage_tile *tile, mt_channel from);
void mt_load_coverage_target(const mt_coverage_tile *tile, const mt_image *target);
void mt_mark_own_texels(const mt_coverage_tile *tile);

/* Adds `offset` to a plane's own texels, and writes them to one channel of an image. */
void mt_store_coverage_plane(const mt_coverage_tile *tile, const float *plane, float offset,
                             mt_channel to);

/* Takes a tile coordinate that may be outside 1..size to the texel that it repeats or mirrors. */
static inline int mt_wrap_in_tile(const mt_coverage_axis *axis, int position) {
    const multum_wrap wrap = axis->wrap == MULTUM_WRAP_REPEAT ? axis->wrap : MULTUM_WRAP_MIRROR;
    return mt_wrap_index(position - 1, axis->size, wrap) + 1;
}

/* Fills a plane's border, one texel wide, on all four sides. */
void mt_fill_tile_border(const mt_coverage_tile *tile, float *plane);

/* Fills `width` texels to the left and right of each row. Rows are padded enough for a blur. */
void mt_fill_tile_sides(const mt_coverage_tile *tile, float *plane, int width);

#endif
