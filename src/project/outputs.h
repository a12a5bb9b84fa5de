/* The files that a project's jobs are baked to. */
#ifndef MT_PROJECT_OUTPUTS_H
#define MT_PROJECT_OUTPUTS_H

#include "project/plan.h"

/* Merges the jobs that are alike, gives each its output, and fails those whose output is another
 * job's or is a source. */
bool mt_assign_outputs(mt_call *call, mt_project_plan *plan);

#endif
