/* multum.ini, and the order in which settings override each other. */
#ifndef MT_PROJECT_CONFIG_H
#define MT_PROJECT_CONFIG_H

#include "file/sheet.h"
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
    mt_sheet_images sheet; /* of an atlas that is set everywhere */
    bool sheet_is_used;
} mt_config;

/* `ini` may be NULL. */
bool mt_read_config(mt_call *call, const multum_project *project, const char *ini,
                    mt_config *config);

/* Lays the config over the settings that a job was found with. `name` is what globs match. */
bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job);

/* Makes a job's options from its settings. */
void mt_apply_job_settings(mt_job *job);

#endif
