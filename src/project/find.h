#ifndef MT_PROJECT_FIND_H
#define MT_PROJECT_FIND_H

#include "project/config.h"

/* Adds the jobs of the whole project, with the settings that models and names imply, and lists the
 * plan's part. `doubtful` gets the texture files that lie among some project's outputs, but that no
 * manifest lists. */
bool mt_find_jobs(mt_call *call, mt_config *config, mt_project_plan *plan, mt_paths *doubtful);

#endif
