/* Models whose UV islands are the atlas of several jobs. Each is hashed once and read once, so a
 * project's time does not grow with its jobs times the model's size. */
#ifndef MT_PROJECT_ATLAS_MODELS_H
#define MT_PROJECT_ATLAS_MODELS_H

#include "project/hash.h"

/* Gives such jobs their `atlas_model`. A model that cannot be read is left for each job to refuse.
 */
bool mt_share_atlas_models(mt_call *call, mt_hasher hasher, mt_job *jobs, size_t count);

/* For each job that is to be baked, before any is. */
void mt_expect_atlas_bake(mt_call *call, const mt_job *job);

#endif
