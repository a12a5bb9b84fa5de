/* What a bake is expected to need, before its texels are decoded. Nothing in the result depends on
 * a forecast: a wrong one costs time, or refuses a job that is within a little of the memory cap.
 */
#ifndef MT_BAKE_FORECAST_H
#define MT_BAKE_FORECAST_H

#include "bake/plan.h"

typedef struct mt_forecast {
    bool needs_normal_map;
    /* Whether the decoder's output will be level 0 of a KTX2 file, and if so at what offset. */
    bool can_write_ahead;
    uint64_t level_0_offset;
} mt_forecast;

/* For a stack that has its headers and no texels. Refuses what is already known to be impossible,
 * or to pass the memory cap. Loading takes `loading_memory` bytes besides the stack. */
bool mt_make_forecast(mt_call *call, const mt_stack *stack, uint64_t loading_memory,
                      mt_forecast *forecast);

/* Refuses a bake whose largest step would pass the memory cap. The call holds none of it yet. */
bool mt_check_memory(mt_call *call, const mt_stack *stack, const mt_plan *plan,
                     uint64_t loading_memory);

/* Whether level 0 of the result is the decoder's own memory, with no texel changed but hidden
 * colour. */
bool mt_level_0_is_as_decoded(const mt_stack *stack, const mt_plan *plan);

#endif
