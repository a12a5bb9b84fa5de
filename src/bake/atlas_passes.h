/* Runs the passes on an atlas. Those are the steps that need a whole pyramid: fitted normals,
 * widened roughness, alpha coverage, and the minimum, maximum and nearest channels. */
#ifndef MT_BAKE_ATLAS_PASSES_H
#define MT_BAKE_ATLAS_PASSES_H

#include "bake/mips/levels.h"
#include "mip/atlas/regions.h"

/* Whether a pass makes every channel, so that the smaller levels need no filtering first. */
static inline bool mt_passes_make_levels(const mt_plan *plan) {
    return mt_fits_normals(plan) && !plan->options.store_length;
}

bool mt_needs_atlas_passes(const mt_levels *levels);

/* The gutters must have been filled, and must be filled again afterwards. */
bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions);

#endif
