/* A project's textures, each with its files and settings.
 *
 * What a texture gets may depend on files that the user did not name this time: a model elsewhere
 * in the project, or the other maps of its material. So the whole project is planned, and the jobs
 * of the part that was asked for are then picked out. */
#ifndef MT_PROJECT_PLAN_H
#define MT_PROJECT_PLAN_H

#include "multum/project.h"
#include "project/owner.h"

/* Paths are absolute, and those of folders end in '/'. */
typedef struct mt_project_plan {
    const char *root, *output; /* the second mirrors the first */
    const char *near;          /* the folder that holds all the inputs */
    const char *ini;           /* NULL if there is none */
    const char *glob_root;     /* what its sections are matched from */
    mt_paths inputs, whole;    /* of this run and of the whole project, as for mt_covers */
    mt_paths part;             /* the inputs, and the images that the models among them use */
    mt_paths sources;          /* of all the whole project's jobs, sorted */
    mt_job *jobs;
    size_t count, whole_count;   /* the part's jobs come first */
    mt_paths dependencies;       /* the folders, models and settings that the plan was made from */
    mt_embedded_images embedded; /* by the absolute paths that the jobs have */
    mt_owners owners;
    mt_manifest manifest; /* of the output folder */
} mt_project_plan;

/* mt_close_plan must follow, even after a failure. */
bool mt_plan_project(mt_call *call, const multum_project *project, mt_project_plan *plan);
void mt_close_plan(mt_project_plan *plan);

/* Whether this run's results take the place of an entry of the output's manifest. */
bool mt_run_replaces(const mt_project_plan *plan, const mt_manifest_entry *entry);

/* NULL on failure, and so for a NULL source. It moves when the next is added. */
mt_job *mt_add_job(mt_call *call, mt_project_plan *plan, const char *source);

/* Adds a job that only tells the user why a file is passed over. */
bool mt_add_note(mt_call *call, mt_project_plan *plan, const char *source, const char *reason);

/* A path from a folder, if it lies inside; otherwise all of it. */
const char *mt_from_folder(const char *folder, const char *path);

/* Tells the project's callback. `item` has its outcome and any reason, options and report. */
void mt_tell(const multum_project *project, const mt_project_plan *plan, const mt_job *job,
             multum_project_item item);

/* Tells of the jobs that are skipped or have failed already. */
void mt_tell_left_out(const multum_project *project, const mt_project_plan *plan);

/* Fails the call as the first job that failed did, if any. */
bool mt_pass_on_failure(mt_call *call, const mt_project_plan *plan);

#endif
