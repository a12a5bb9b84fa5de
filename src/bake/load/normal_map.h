/* Loading the normal map that widens a base's roughness. */
#ifndef MT_BAKE_LOAD_NORMAL_MAP_H
#define MT_BAKE_LOAD_NORMAL_MAP_H

#include "bake/base.h"
#include "base/scheduler.h"

/* Decoders use one core, so the options' map is decoded while the source is. Starts zeroed. */
typedef struct mt_early_normals {
    mt_aside aside;
    const multum_bake_options *options;
    mt_loaded_normals map;
} mt_early_normals;

/* For a stack that has its header. Does nothing where a second thread would not pay. */
void mt_start_early_normals(mt_call *call, const mt_stack *stack, mt_early_normals *early);

/* Must follow. `map` says whether it was read. */
void mt_end_early_normals(mt_early_normals *early, mt_loaded_normals *map);

/* Gives a base the map that all the stack's images share, if its plan needs one, in the base's row
 * order and with the material's normal scale applied. The base goes without if `check_normal` finds
 * no normals in the file, or if that or `optional_normal` is set and the file cannot be read. */
bool mt_attach_shared_normals(mt_call *call, const mt_stack *stack, mt_base *base,
                              multum_bake_report *report);

/* The same for the map of one image alone. */
bool mt_attach_own_normals(mt_call *call, const multum_input *input, mt_base *base);

#endif
