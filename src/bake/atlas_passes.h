/* The passes that need a whole pyramid, such as a channel's minimum, run on an atlas. */
#ifndef MT_BAKE_ATLAS_PASSES_H
#define MT_BAKE_ATLAS_PASSES_H

#include "bake/levels.h"
#include "mip/atlas/regions.h"

bool mt_needs_atlas_passes(const mt_levels *levels);

/* On levels that are filtered, with their gutters filled. Those are to be filled again. */
bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions);

#endif
