/* One texture of a project. */
#ifndef MT_PROJECT_JOB_H
#define MT_PROJECT_JOB_H

#include "bake/settings.h"
#include "import/model/embedded.h"

/* The extensions that a project's outputs may have; the first is the default. NULL ends them. */
extern const char *const mt_project_containers[];

/* Paths are absolute. */
typedef struct mt_job {
    const char *source, *output;
    const char *name;     /* of the output, within its folder */
    const char *material; /* the same for jobs that belong together */
    const char *origin;   /* where its settings came from, in words */
    mt_settings settings;
    bool is_planned; /* a plan made it, so `settings.given` has every option that is set */
    int container;   /* in mt_project_containers */
    struct mt_atlas_model *atlas_model; /* if other jobs have the same one; otherwise NULL */
    /* A job that has a reason here is skipped, or with a status has failed. */
    const char *reason;
    multum_status status;
} mt_job;

#endif
