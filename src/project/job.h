/* One texture of a project. */
#ifndef MT_PROJECT_JOB_H
#define MT_PROJECT_JOB_H

#include "bake/settings.h"
#include "import/model/embedded.h"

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
    bool is_planned;      /* so `settings` say all that `options` do */
    mt_settings settings;
    multum_bake_options options;
    struct mt_atlas_model *atlas_model; /* if other jobs have the same one; otherwise NULL */
    /* A job that has a reason here is skipped, or with a status has failed. */
    const char *reason;
    multum_status status;
} mt_job;

#endif
