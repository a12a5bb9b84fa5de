/* multum.ini, and the order in which settings override each other. */
#ifndef MT_PROJECT_CONFIG_H
#define MT_PROJECT_CONFIG_H

#include "import/sheet.h"
#include "project/glob.h"
#include "project/plan.h"

typedef struct mt_section {
    const char *glob;
    int line;
    bool matched;
    mt_settings settings;
} mt_section;

typedef struct mt_config {
    mt_settings everywhere; /* the file's keys above its first section, then the project's own */
    mt_section *sections;
    size_t count;
    mt_globs globs;                  /* of the sections */
    mt_sheet_images sheet;           /* of an atlas that is set everywhere */
    mt_sheet_match best_sheet_match; /* of any image of the project */
} mt_config;

/* `ini` may be NULL. */
bool mt_read_config(mt_call *call, const multum_project *project, const char *ini,
                    mt_config *config);

/* Whether a section has a file skipped. `name` is what globs match, here and below. */
bool mt_config_skips(mt_config *config, const char *name);

/* Needed once the jobs are found, before they are configured. */
void mt_find_sheet_images(mt_config *config, const mt_project_plan *plan);

/* Lays the config over the settings that a job was found with. */
bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job);

/* Makes a job's options from its settings. */
void mt_apply_job_settings(mt_job *job);

#endif
