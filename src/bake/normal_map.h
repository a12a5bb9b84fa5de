/* The normal map that widens a base's roughness. */
#ifndef MT_BAKE_NORMAL_MAP_H
#define MT_BAKE_NORMAL_MAP_H

#include "bake/base.h"
#include "base/scheduler.h"

/* Decoders use one core, so the map is decoded while its base is. Starts zeroed. */
typedef struct mt_early_normals {
    mt_aside side;
    multum_bake_options options; /* the base's */
    mt_base map;
} mt_early_normals;

/* For a base that has its plan from the header alone. */
void mt_start_early_normals(mt_call *call, const mt_base *base, mt_early_normals *early);

/* Must follow. Gives the base the map, if that was read. */
void mt_end_early_normals(mt_early_normals *early, mt_base *base);

/* For the final plan: reads the map if the base lacks it, or releases one that is not needed. With
 * `check_normal`, a file that does not hold normals is taken out of the plan, and with that or
 * `optional_normal` so is one that cannot be read. The base gets the normals as `normal_scale`
 * leaves them. */
bool mt_settle_normals(mt_call *call, mt_base *base, multum_bake_report *report);

#endif
