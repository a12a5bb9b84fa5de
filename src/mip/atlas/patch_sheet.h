/* The patches of many pieces are laid side by side on a sheet that fits the cache, the ordinary
 * chain halves the sheet once, and each piece is cut out of the result. So any filter serves, and
 * none sees two regions. */
#ifndef MT_MIP_ATLAS_PATCH_SHEET_H
#define MT_MIP_ATLAS_PATCH_SHEET_H

#include "mip/atlas/patch.h"
#include "mip/chain.h"

typedef struct mt_patch_sheets mt_patch_sheets;

/* For the levels of `regions` that `chain` makes. */
mt_patch_sheets *mt_allocate_patch_sheets(mt_call *call, const mt_regions *regions,
                                          const mt_chain *chain);
void mt_release_patch_sheets(mt_call *call, const mt_patch_sheets *all);

/* Makes those of a range of pieces whose regions are opaque, or those whose regions are not. */
typedef struct mt_halving {
    const mt_patching *patching;
    const mt_chain *chain; /* from level 0 */
    int level;             /* to make */
    size_t first_piece, end_piece;
    bool opaque;
    mt_region_texels from, to; /* the chain's target gets the texels that are not shared */
} mt_halving;

/* Adds the MT_SAW_ bits of level 0, and perhaps more, to `findings`. Starts stages of its own. */
bool mt_halve_pieces(mt_call *call, mt_patch_sheets *sheets, const mt_halving *halving,
                     unsigned *findings);

/* The chain that goes on from floats on `level`. `planes` needs no format. */
mt_chain mt_chain_from(const mt_chain *whole, int level, mt_image planes);

#endif
