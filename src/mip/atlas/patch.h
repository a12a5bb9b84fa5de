/* A patch is the small image that one piece is downsampled from: the piece's region on the finer
 * level, padded past the region's edge as far as the filter reaches (window.h). Its core is the
 * 2x2 texels under each texel of the piece, and the rest is its margin. Two things are folded into
 * it, so that the ordinary 2:1 filter is right for it wherever it is put:
 *
 * Odd sides. Halving a side of 2n + 1 texels needs different weights at each position. So such a
 * side is first resampled to 2n cells, each a little wider than a texel, as mip/filter.c does.
 * These are not the cells of a grid of sprites.
 *
 * Partly covered texels. A texel's area is the fraction of it that the region covers, from 0 to 1.
 * Where a 2x2 block of the core is partly covered, its values are adjusted so that their plain mean
 * is their mean weighted by area. A sliver of a texel then counts only as a sliver. */
#ifndef MT_MIP_ATLAS_PATCH_H
#define MT_MIP_ATLAS_PATCH_H

#include "mip/atlas/patch_kernels.h"
#include "texture/coding.h"

/* Every region's own texels on one level. */
typedef struct mt_region_texels {
    mt_rows values; /* unrounded floats, packed; on level 0, the source image */
    mt_rows areas;  /* a float each, packed; unset in fully covered pieces, and absent on level 0 */
} mt_region_texels;

/* What all the patches that are taken from one level have in common. */
typedef struct mt_patch_plan {
    multum_cpu cpu;
    const mt_region_level *base;  /* level 0 */
    const mt_region_level *finer; /* the level that the patches are taken from */
    mt_wraps wraps;
    mt_padding padding; /* its reach is the filter's radius */
    /* For x and y, NULL unless that side is odd. Then it has four weights for each cell with which
     * to resample values, followed by four for each cell with which to resample areas. */
    float *cell_weights[2];
} mt_patch_plan;

/* Sets the plan's cell_weights. Values are resampled with a cubic if asked, and areas never. */
bool mt_make_cell_weights(mt_call *call, mt_patch_plan *plan, bool cubic);
void mt_release_cell_weights(mt_call *call, const mt_patch_plan *plan);

/* The width of the margin on each side of a patch's core. */
static inline int mt_patch_margin(const mt_patch_plan *plan) {
    return plan->padding.reach - 1;
}

/* One worker's memory. The kernels read past what is written, so it must start as zeros. Only
 * `core_areas` is used unless a side is odd. */
typedef struct mt_patch_scratch {
    float core_areas[MT_WINDOW_SIDE][MT_WINDOW_SIDE + MT_PATCH_ROW_SLACK];
    /* The window before it is resampled to cells: its areas, its floats, and level 0's texels. */
    float areas[MT_WINDOW_SIDE][MT_WINDOW_SIDE + MT_PATCH_ROW_SLACK];
    float values[MT_WINDOW_SIDE][4 * MT_WINDOW_SIDE + MT_PATCH_ROW_SLACK];
    uint8_t texels[MT_WINDOW_SIDE * MT_WINDOW_SIDE * sizeof(float[4])];
} mt_patch_scratch;

typedef struct mt_patch_source {
    mt_region_texels texels;
    const mt_coding *load; /* how to turn level 0's values into floats; NULL on other levels */
} mt_patch_source;

/* Writes the patch for `piece`, and the areas of the piece's own texels. The patch is of floats,
 * but keeps the source's format if it is from level 0 and no side is odd. Returns the MT_SAW_ bits
 * of any texels that were turned into floats. */
unsigned mt_make_patch(const mt_patch_plan *plan, const mt_patch_source *source,
                       const mt_piece *piece, mt_patch_scratch *scratch, mt_rows patch,
                       float *piece_areas);

#endif
