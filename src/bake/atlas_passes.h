/* The passes that need a whole pyramid, run on an atlas: fitted normals, widened roughness,
 * coverage, and the channels that pick a value. */
#ifndef MT_BAKE_ATLAS_PASSES_H
#define MT_BAKE_ATLAS_PASSES_H

#include "bake/mips/levels.h"
#include "mip/atlas/regions.h"

/* Whether they make every channel, so that the levels need no filtering first. */
static inline bool mt_passes_make_levels(const mt_plan *plan) {
    return plan->options.role == MULTUM_ROLE_NORMAL && plan->options.filter == MULTUM_FILTER_FIT &&
           !plan->options.store_length;
}

bool mt_needs_atlas_passes(const mt_levels *levels);

/* On levels whose gutters are filled. Those are to be filled again. */
bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions);

#endif
