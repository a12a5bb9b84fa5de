/* The fourth step of a bake: every level of the texture, uncompressed. */
#ifndef MT_BAKE_MIPS_MIPS_H
#define MT_BAKE_MIPS_MIPS_H

#include "bake/plan.h"

/* Gives `plain` its levels, which the call owns unless the request has a texture to fill in place.
 * The stack's memory becomes level 0 or is released. Adds what it meets to the report. */
bool mt_make_mips(mt_call *call, const mt_stack *stack, const mt_plan *plan, multum_texture *plain,
                  multum_bake_report *report);

#endif
