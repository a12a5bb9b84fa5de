#ifndef MT_PROJECT_MODELS_H
#define MT_PROJECT_MODELS_H

#include "project/plan.h"

/* Adds a job for each use that a model's materials make of an image, or one failed job if the model
 * cannot be read. Jobs may repeat one another. Images that it names without saying how they
 * are used go to `images`. */
bool mt_add_model_jobs(mt_call *call, mt_project_plan *plan, const char *model, mt_paths *images);

#endif
