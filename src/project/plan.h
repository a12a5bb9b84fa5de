/* A project's textures, each with its files and settings. */
#ifndef MT_PROJECT_PLAN_H
#define MT_PROJECT_PLAN_H

#include "bake/settings.h"
#include "file/embedded.h"
#include "file/folder.h"
#include "multum/project.h"

/* A project's own settings follow those of a bake. */
enum { MT_SET_CONTAINER = MT_SETTING_COUNT, MT_SET_SKIP, MT_PROJECT_SETTINGS };

/* As text; NULL where one is not set. */
typedef struct mt_settings {
    const char *values[MT_PROJECT_SETTINGS];
} mt_settings;

/* Paths are absolute. */
typedef struct mt_job {
    const char *source, *output;
    const char *name;     /* of the output, within its folder */
    const char *material; /* the same for jobs that belong together */
    const char *origin;   /* of its settings */
    mt_settings settings;
    multum_bake_options options;
    /* A job that has a reason here is skipped, or with a status has failed. */
    const char *reason;
    multum_status status;
} mt_job;

typedef struct mt_project_plan {
    const char *root, *output; /* each ends in '/' */
    mt_job *jobs;
    size_t count;
    mt_paths dependencies;       /* the folders, models and settings that the plan was made from */
    mt_embedded_images embedded; /* by the absolute paths that the jobs have */
} mt_project_plan;

bool mt_plan_project(mt_call *call, const multum_project *project, mt_project_plan *plan);

/* NULL on failure, and so for a NULL source. It moves when the next is added. */
mt_job *mt_add_job(mt_call *call, mt_project_plan *plan, const char *source);

/* As users see it: from the root, if it lies inside. */
const char *mt_from_root(const mt_project_plan *plan, const char *path);

/* Tells the project's callback. `item` has its outcome and any reason, options and report. */
void mt_tell(const multum_project *project, const mt_project_plan *plan, const mt_job *job,
             multum_project_item item);

/* Tells of the jobs that are skipped or have failed already. */
void mt_tell_left_out(const multum_project *project, const mt_project_plan *plan);

/* Fails the call as the first job that failed did, if any. */
bool mt_pass_on_failure(mt_call *call, const mt_project_plan *plan);

#endif
