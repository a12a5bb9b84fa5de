/* Rules for Make and Ninja. */
#ifndef MT_PROJECT_DEPFILE_H
#define MT_PROJECT_DEPFILE_H

#include "project/plan.h"

/* Writes the project's depfile, whose target is the manifest. */
bool mt_write_project_depfile(mt_call *call, const multum_project *project,
                              const mt_project_plan *plan);

#endif
