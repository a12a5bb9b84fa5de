/* Which project some inputs belong to. */
#ifndef MT_PROJECT_PLACE_H
#define MT_PROJECT_PLACE_H

#include "project/plan.h"

/* Sets the plan's root, output, manifest, multum.ini, inputs and whole. */
bool mt_place_project(mt_call *call, const multum_project *project, mt_project_plan *plan);

/* Adds inputs to a list as for mt_covers, and leaves out those that are gone or that others cover.
 */
bool mt_merge_inputs(mt_call *call, const mt_paths *more, mt_paths *inputs);

#endif
