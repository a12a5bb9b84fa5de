/* Baking one texture of a project to its file. */
#ifndef MT_PROJECT_BAKE_JOB_H
#define MT_PROJECT_BAKE_JOB_H

#include "project/owner.h"

/* Fills `record`, which the journal gets too, unless the bake itself fails. */
bool mt_bake_job(mt_call *call, mt_hasher hasher, const mt_owners *owners, const mt_job *job,
                 mt_record *record, multum_bake_report *report);

#endif
