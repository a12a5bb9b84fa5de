#ifndef MT_PROJECT_MANIFEST_H
#define MT_PROJECT_MANIFEST_H

#include "project/journal.h"

/* Writes the manifest and any depfile. `records` has one for each job, which counts if it was
 * baked. */
bool mt_write_manifest(mt_call *call, const multum_project *project, mt_project_plan *plan,
                       const mt_record *records);

#endif
