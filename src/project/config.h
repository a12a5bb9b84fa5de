/* What multum.ini and a project's own settings ask for, and how they reach each job. */
#ifndef MT_PROJECT_CONFIG_H
#define MT_PROJECT_CONFIG_H

#include "import/sheet.h"
#include "project/glob.h"
#include "project/plan.h"

/* What one source of settings says. It is laid over the sources before it. */
typedef struct mt_config_layer {
    mt_settings settings;
    mt_option_set withdrawn; /* by `none`, or by `no` for a flag */
    bool has_container, has_skip;
    int container; /* in mt_project_containers */
    bool skip;
} mt_config_layer;

typedef struct mt_section {
    const char *glob;
    int line;
    bool matched;
    mt_config_layer layer;
} mt_section;

typedef struct mt_config {
    mt_config_layer
        everywhere; /* the file's keys above its first section, then the project's own */
    mt_section *sections;
    size_t count;
    mt_globs globs;                  /* of the sections */
    mt_sheet_images sheet;           /* of an atlas that is set everywhere */
    mt_sheet_match best_sheet_match; /* of any image of the project */
} mt_config;

/* config_read.c. `ini` may be NULL. */
bool mt_read_config(mt_call *call, const multum_project *project, const char *ini,
                    mt_config *config);

/* Whether a section has a file skipped. `name` is what globs match, here and below. */
bool mt_config_skips(mt_config *config, const char *name);

/* Needed once the jobs are found, before they are configured. */
void mt_find_sheet_images(mt_config *config, const mt_project_plan *plan);

/* Lays the config over the settings that a job was found with. This may skip the job. */
bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job);

#endif
