/* A plan is made in these steps: place the project (place.c), read multum.ini (config.c), find the
 * jobs (find.c), give each its settings, assign the outputs (outputs.c), and pick out the part that
 * was asked for. */
#include "project/plan.h"

#include "base/list.h"
#include "base/memory.h"
#include "project/config.h"
#include "project/find.h"
#include "project/outputs.h"
#include "project/place.h"

mt_job *mt_add_job(mt_call *call, mt_project_plan *plan, const char *source) {
    if (!source || !MT_MAKE_ROOM(call, plan->jobs, plan->count))
        return NULL;
    plan->jobs[plan->count] = (mt_job){
        .source = source,
        .name = "",
        .material = source,
        .origin = "",
        .settings = mt_no_settings,
        .is_planned = true,
    };
    return &plan->jobs[plan->count++];
}

bool mt_add_note(mt_call *call, mt_project_plan *plan, const char *source, const char *reason) {
    mt_job *note = reason ? mt_add_job(call, plan, source) : NULL;
    if (note)
        note->reason = reason;
    return note;
}

const char *mt_from_folder(const char *folder, const char *path) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] ? path + length : path;
}

void mt_tell(const multum_project *project, const mt_project_plan *plan, const mt_job *job,
             multum_project_item item) {
    item.source = mt_from_folder(plan->root, job->source);
    item.output = job->name;
    item.origin = job->origin;
    if (!item.reason)
        item.reason = "";
    if (project->finished)
        project->finished(project->user, &item);
}

void mt_tell_left_out(const multum_project *project, const mt_project_plan *plan) {
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        const multum_outcome outcome = job->status ? MULTUM_OUTCOME_FAILED : MULTUM_OUTCOME_SKIPPED;
        if (job->reason)
            mt_tell(project, plan, job,
                    (multum_project_item){.outcome = outcome, .reason = job->reason});
    }
}

bool mt_pass_on_failure(mt_call *call, const mt_project_plan *plan) {
    call->subject = NULL;
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++)
        if (job->status)
            mt_record_error(call, job->status, "%s", job->reason);
    return mt_ok(call);
}

static bool configure_jobs(mt_call *call, mt_config *config, mt_project_plan *plan) {
    mt_find_sheet_images(config, plan);
    for (mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        const char *name = mt_from_folder(plan->glob_root, job->source);
        if (!mt_advance(call, 0) || !mt_configure_job(call, config, name, job) ||
            !mt_add_path(call, &plan->sources, job->source))
            return false;
    }
    mt_sort_paths(&plan->sources);
    return true;
}

/* A file where a job's output goes is for that job to judge. Any other might be a source or the
 * output of a run that left no manifest, so it is neither baked nor passed over in silence. */
static bool note_doubtful_files(mt_call *call, const mt_paths *doubtful, mt_project_plan *plan) {
    if (!doubtful->count)
        return true;
    mt_file_set outputs = {0};
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->jobs[i].reason && !mt_add_to_file_set(call, &outputs, plan->jobs[i].output))
            return false;
    mt_sort_file_set(&outputs);
    for (size_t i = 0; i < doubtful->count && mt_advance(call, 0); i++) {
        const char *path = doubtful->items[i];
        if (!mt_has_path(&plan->sources, path) && !mt_is_in_file_set(&outputs, path))
            mt_add_note(call, plan, path,
                        "it lies in an output folder, so it may be an output; to bake it, name it "
                        "as an input");
    }
    return mt_ok(call);
}

/* A setting that reaches no file is most likely mistyped. */
static bool note_idle_settings(mt_call *call, const mt_config *config, mt_project_plan *plan) {
    for (size_t i = 0; i < config->count; i++) {
        const mt_section *section = &config->sections[i];
        if (!section->matched)
            mt_add_note(
                call, plan, plan->ini,
                mt_text(call, "[%s] on line %d matches no file", section->glob, section->line));
    }
    if (config->sheet.is_sheet && !config->best_sheet_match)
        mt_add_note(
            call, plan, config->everywhere.settings.options.atlas.file.path,
            "no image is the one that this sheet names; give it in a section of multum.ini");
    return mt_ok(call);
}

/* Moves the part's jobs to the front. Those from `first_shown` on belong to any part. */
static bool pick_part(mt_call *call, size_t first_shown, mt_project_plan *plan) {
    mt_job *sorted = mt_allocate(call, plan->count * sizeof *sorted);
    if (!sorted)
        return false;
    size_t picked = 0, others = plan->count;
    for (size_t i = 0; i < plan->count; i++) {
        const bool is_picked = i >= first_shown || mt_covers(&plan->part, plan->jobs[i].source);
        sorted[is_picked ? picked++ : --others] = plan->jobs[i];
    }
    mt_release(call, plan->jobs);
    plan->jobs = sorted;
    plan->whole_count = plan->count;
    plan->count = picked;
    return true;
}

/* A part of the project may have been baked into a folder of the output, or the whole of it into a
 * folder above. Their manifests vouch for the same files. */
static bool add_nested_claims(mt_call *call, mt_project_plan *plan) {
    const size_t own_length = strlen(plan->output);
    const char *previous = "";
    for (size_t i = 0; i < plan->count && mt_advance(call, 0); i++) {
        const char *output = plan->jobs[i].output;
        if (plan->jobs[i].reason)
            continue;
        for (size_t length = mt_parent_length(output, strlen(output));
             length && strncmp(output, previous, length) != 0;
             length = mt_parent_length(output, length))
            if (length != own_length)
                mt_add_claims_in(call, mt_text(call, "%.*s", (int)length, output), plan->root,
                                 &plan->owners);
        previous = output;
    }
    mt_sort_claims(&plan->owners);
    return mt_ok(call);
}

static bool has_part(const mt_project_plan *plan) {
    for (size_t i = 0; i < plan->count; i++)
        if (mt_covers(&plan->part, plan->jobs[i].source))
            return true;
    return false;
}

static bool plan_jobs(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    mt_config config;
    mt_paths doubtful = {0};
    if (!mt_read_config(call, project, plan->ini, &config) ||
        !mt_find_jobs(call, &config, plan, &doubtful))
        return false;
    call->subject = project->inputs[0];
    if (!has_part(plan))
        return MT_FAIL(call, IO,
                       doubtful.count ? "its only textures lie in an output folder; name them as "
                                        "inputs, or bake into another folder"
                                      : "there is no texture in it; name a folder of images, or a "
                                        "model that has some (an OBJ needs its .mtl)");
    call->subject = NULL;
    if ((plan->ini && !mt_add_path(call, &plan->dependencies, plan->ini)) ||
        !configure_jobs(call, &config, plan) || !mt_assign_outputs(call, plan) ||
        !note_doubtful_files(call, &doubtful, plan))
        return false;
    const size_t first_shown = plan->count;
    if (plan->manifest.status)
        mt_add_note(call, plan, mt_text(call, "%s" MULTUM_MANIFEST, plan->output),
                    "it is damaged, so it is written anew; bake the whole project to complete it");
    return note_idle_settings(call, &config, plan) && pick_part(call, first_shown, plan) &&
           add_nested_claims(call, plan);
}

bool mt_plan_project(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    *plan = (mt_project_plan){0};
    if (!mt_require(call,
                    project && project->inputs && project->input_count && project->output &&
                        *project->output,
                    "inputs and an output") ||
        !mt_start_stage(call, "plan", 1))
        return false;
    plan->owners.overwrite = project->overwrite;
    if (!mt_place_project(call, project, plan) ||
        !mt_add_claims(call, &plan->manifest, &plan->owners) || !plan_jobs(call, project, plan))
        return false;
    for (size_t i = 0; i < plan->owners.count; i++) {
        mt_claim *claim = &plan->owners.claims[i];
        claim->is_yielded |= claim->folder == plan->manifest.folder &&
                             mt_run_replaces(plan, &plan->manifest.entries[claim->entry]);
    }
    return mt_advance(call, 1);
}

void mt_close_plan(mt_project_plan *plan) {
    mt_close_manifest(&plan->manifest);
}

bool mt_run_replaces(const mt_project_plan *plan, const mt_manifest_entry *entry) {
    if (mt_covers(&plan->part, entry->source))
        return true;
    /* Else only an image that some model brought in, and that none uses any longer. Of an entry
     * from 0.2.0 that is unknown, since its model was not recorded. */
    const bool is_old = entry->list == MT_TEXTURES && !entry->hash;
    return strcmp(plan->manifest.roots[entry->root].path, plan->root) == 0 &&
           !mt_has_path(&plan->sources, entry->source) && !mt_covers(&plan->whole, entry->source) &&
           !(is_old && mt_source_exists(entry->source));
}
