/* Bringing the inputs of an assembled normal map to one encoding. */
#ifndef MT_BAKE_ANALYSE_NORMAL_INPUTS_H
#define MT_BAKE_ANALYSE_NORMAL_INPUTS_H

#include "bake/load/load.h"

/* Whether each input of a gathered stack would get role normal if it were baked alone. */
bool mt_each_input_is_normal(mt_call *call, const mt_stack *stack);

/* For a gathered stack of normals. If its inputs differ in sign, all become unsigned; if only some
 * have a z, the others get theirs. `changed` says whether they differed. */
bool mt_unify_normal_inputs(mt_call *call, mt_stack *stack, const multum_bake_options *options,
                            bool *changed);

#endif
