#ifndef MT_PROJECT_MANIFEST_WRITE_H
#define MT_PROJECT_MANIFEST_WRITE_H

#include "project/plan.h"

/* Puts this run's results into the output's manifest, and keeps what it says of other parts of the
 * project. `records` has one for each job, which counts if it was baked. */
bool mt_write_manifest(mt_call *call, mt_project_plan *plan, const mt_record *records);

#endif
