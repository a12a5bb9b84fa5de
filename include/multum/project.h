/* Baking folders and models, and working with build systems. docs/projects.md has the rules. */
#ifndef MULTUM_PROJECT_H
#define MULTUM_PROJECT_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As for multum_set_option. A project also takes "container": ktx2, dds or ktx. */
typedef struct multum_setting {
    const char *name, *value;
} multum_setting;

typedef enum multum_outcome {
    MULTUM_OUTCOME_BAKED,
    MULTUM_OUTCOME_UP_TO_DATE,
    MULTUM_OUTCOME_PLANNED, /* it would be baked, but this is a dry run */
    MULTUM_OUTCOME_SKIPPED,
    MULTUM_OUTCOME_FAILED
} multum_outcome;

/* One texture of a project. It lasts only as long as the callback that gets it. */
typedef struct multum_project_item {
    multum_outcome outcome;
    const char *source, *output; /* relative to the project's root and to its output folder */
    const char *reason;          /* why it is stale or skipped, or the error; else "" */
    const char *origin; /* where its settings came from, but for the project's own; or "" */
    const multum_bake_options *options; /* these two are NULL unless it was baked or planned */
    const multum_bake_report *report;   /* a plan's format may still be MULTUM_FORMAT_ANY_ASTC */
} multum_project_item;

typedef struct multum_project {
    /* Folders, models (.gltf, .glb, .obj) and images. The root is the folder that holds them all,
     * unless the output's manifest or a multum.ini above shows them to be part of a larger one. */
    const char *const *inputs;
    size_t input_count;
    const char *output; /* a folder, made if missing, that mirrors the root */
    const multum_setting *settings;
    size_t setting_count;
    const char *config;  /* default: the nearest multum.ini, in the root or above */
    const char *depfile; /* optional: what the manifest depends on, for Make and Ninja */
    bool force;          /* bake what is up to date too */
    bool dry_run;        /* write nothing */
    /* Optional. Called once per item, on any thread but never on two at once. */
    void (*finished)(void *user, const multum_project_item *item);
    void *user;
    bool overwrite; /* replace even files that the project did not write */
} multum_project;

/* The manifest's name, in the output folder. */
#define MULTUM_MANIFEST "multum-manifest.json"

/* Bakes what has changed, several files at a time. One that fails does not stop the others, and the
 * first failure's status is returned. A file that the project did not write is never replaced by
 * other bytes: its source fails with MULTUM_ERROR_IO. */
MULTUM_API multum_status multum_bake_project(multum_context *context,
                                             const multum_project *project);

/* Bakes nothing, but gives `command` one line of POSIX shell per material. The lines may run in any
 * order and folder, and call `program` as the multum command. `finished` gets only the items that
 * fail or are skipped. */
MULTUM_API multum_status multum_list_jobs(multum_context *context, const multum_project *project,
                                          const char *program,
                                          void (*command)(void *user, const char *line));

/* One texture of such a line. */
typedef struct multum_job {
    const char *input, *output;
    const char *project_output; /* the project's output folder, which holds `output` */
    bool overwrite;
} multum_job;

/* As multum_bake_file, but replaces only a file that the project wrote, and records the new one as
 * the project's. `options` and `report` may be NULL. */
MULTUM_API multum_status multum_bake_job(multum_context *context, const multum_job *job,
                                         const multum_bake_options *options,
                                         multum_bake_report *report);

/* Writes a rule for Make and Ninja. A name that neither could read makes the target always stale.
 */
MULTUM_API multum_status multum_write_depfile(multum_context *context, const char *path,
                                              const char *target, const char *const *dependencies,
                                              size_t count);

/* Whether a path is a folder or a model, and so an input for a project. */
MULTUM_API bool multum_is_project(const char *path);

#ifdef __cplusplus
}
#endif
#endif
