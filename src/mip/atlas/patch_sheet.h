/* Downsamples many pieces at once. Their patches (patch.h) are laid side by side on a sheet, a
 * scratch image that fits the cache, and no sprite sheet. The ordinary chain halves the sheet once,
 * and each piece is cut out of the result. So every filter and format works for an atlas with no
 * code of its own, and since a patch is as wide as the filter's reach, no output texel sees two
 * regions. */
#ifndef MT_MIP_ATLAS_PATCH_SHEET_H
#define MT_MIP_ATLAS_PATCH_SHEET_H

#include "mip/atlas/patch.h"
#include "mip/chain.h"

/* A sheet for each worker, which serves for every level. */
typedef struct mt_patch_sheets mt_patch_sheets;

mt_patch_sheets *mt_allocate_patch_sheets(mt_call *call, const mt_regions *regions,
                                          const mt_chain *chain);
void mt_release_patch_sheets(mt_call *call, const mt_patch_sheets *sheets);

/* Which pieces to make, and from what. */
typedef struct mt_piece_request {
    const mt_patch_plan *plan;
    const mt_chain *chain; /* the whole atlas's, from level 0 */
    int level;             /* the one to make */
    size_t first_piece, end_piece;
    bool opaque; /* only the pieces of that range whose regions' opacity is this are made */
    mt_region_texels from, to;
} mt_piece_request;

/* Writes the pieces' unrounded values and areas to `to`, and those of their texels that are not
 * shared to the chain's target. Adds the MT_SAW_ bits of level 0, and perhaps more, to `findings`.
 * Starts progress stages of its own. */
bool mt_downsample_pieces(mt_call *call, mt_patch_sheets *sheets, const mt_piece_request *request,
                          unsigned *findings);

/* The chain that continues `whole` from the floats of `level`. The format of `planes` is set here;
 * the count and the targets are left to the caller. */
mt_chain mt_chain_from(const mt_chain *whole, int level, mt_image planes);

#endif
