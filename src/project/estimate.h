/* What baking a file will cost, so that several can be run side by side within the memory cap. */
#ifndef MT_PROJECT_ESTIMATE_H
#define MT_PROJECT_ESTIMATE_H

#include "base/scheduler.h"
#include "multum/bake.h"

/* From the source's header; a file that cannot be read costs next to nothing. */
mt_task_cost mt_estimate_bake(const mt_call *call, const multum_source *source,
                              const multum_bake_options *options);

#endif
