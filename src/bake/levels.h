/* From the base image to every uncompressed level, by role. */
#ifndef MT_BAKE_LEVELS_H
#define MT_BAKE_LEVELS_H

#include "bake/plan.h"

/* `plain` has memory for each level. Where the plan keeps the base, level 0 may be the base itself.
 * Adds what it meets to the report. */
bool mt_build_levels(mt_call *call, const mt_plan *plan, const mt_image *base,
                     const multum_texture *plain, multum_bake_report *report);

#endif
