#ifndef MT_PROJECT_FIND_H
#define MT_PROJECT_FIND_H

#include "project/plan.h"

/* Sets the plan's root and output. */
bool mt_place_project(mt_call *call, const multum_project *project, mt_project_plan *plan);

/* Adds the jobs of the project's inputs, with the settings that models and names imply. */
bool mt_find_jobs(mt_call *call, const multum_project *project, mt_project_plan *plan);

#endif
