/* From the jobs that were found to the outputs that they get. */
#include "project/plan.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/memory.h"
#include "file/gltf.h"
#include "file/output.h"
#include "file/path.h"
#include "project/config.h"
#include "project/find.h"

#include <stdlib.h>

mt_job *mt_add_job(mt_call *call, mt_project_plan *plan, const char *source) {
    if (!source || !MT_MAKE_ROOM(call, plan->jobs, plan->count))
        return NULL;
    plan->jobs[plan->count] = (mt_job){source, .name = "", .material = source, .origin = ""};
    return &plan->jobs[plan->count++];
}

const char *mt_from_root(const mt_project_plan *plan, const char *path) {
    const size_t length = strlen(plan->root);
    return strncmp(path, plan->root, length) == 0 ? path + length : path;
}

void mt_tell(const multum_project *project, const mt_project_plan *plan, const mt_job *job,
             multum_project_item item) {
    item.source = mt_from_root(plan, job->source), item.output = job->name,
    item.origin = job->origin;
    if (!item.reason)
        item.reason = "";
    if (project->finished)
        project->finished(project->user, &item);
}

void mt_tell_left_out(const multum_project *project, const mt_project_plan *plan) {
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++)
        if (job->reason)
            mt_tell(
                project, plan, job,
                (multum_project_item){job->status ? MULTUM_OUTCOME_FAILED : MULTUM_OUTCOME_SKIPPED,
                                      .reason = job->reason});
}

bool mt_pass_on_failure(mt_call *call, const mt_project_plan *plan) {
    call->subject = NULL;
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++)
        if (job->status)
            mt_record_error(call, job->status, "%s", job->reason);
    return mt_ok(call);
}

static int compare_settings(const mt_job *a, const mt_job *b) {
    int order = 0;
    for (int i = 0; i < MT_PROJECT_SETTINGS && !order; i++) {
        const char *x = a->settings.values[i], *y = b->settings.values[i];
        order = x && y ? strcmp(x, y) : !y - !x;
    }
    return order;
}

static int by_source(const void *first, const void *second) {
    const mt_job *a = first, *b = second;
    int order = strcmp(a->source, b->source);
    order = order ? order : compare_settings(a, b);
    order = order ? order : strcmp(a->material, b->material);
    return order ? order : strcmp(a->origin, b->origin);
}

static void drop_repeats(mt_project_plan *plan) {
    qsort(plan->jobs, plan->count, sizeof *plan->jobs, by_source);
    size_t kept = 1;
    for (const mt_job *job = plan->jobs + 1; job < plan->jobs + plan->count; job++)
        if (strcmp(job->source, plan->jobs[kept - 1].source) != 0 ||
            compare_settings(job, &plan->jobs[kept - 1]))
            plan->jobs[kept++] = *job;
    plan->count = kept;
}

/* No name that a model gives can lead out of the output folder: each step up becomes "__". */
static const char *stem_of(mt_call *call, const mt_project_plan *plan, const char *source) {
    size_t shared = strlen(plan->root);
    const char *ups = "";
    while (ups && strncmp(source, plan->root, shared) != 0) {
        while (plan->root[--shared - 1] != '/')
            ;
        ups = mt_text(call, "%s__/", ups);
    }
    const char *name = source + shared, *mark = mt_embedded_mark(source);
    return ups ? mt_text(call, "%s%.*s%s%s", ups, (int)(mt_extension(name) - name), name,
                         mark ? "/" : "", mark ? mark + 1 : "")
               : NULL;
}

/* An image that is baked in several ways has the role in each name, and then a number. */
static bool name_outputs(mt_call *call, mt_project_plan *plan) {
    for (size_t i = 0, repeat = 1; i < plan->count; i++) {
        mt_job *job = &plan->jobs[i];
        const bool follows = i > 0 && strcmp(job[-1].source, job->source) == 0;
        const bool several =
            follows || (i + 1 < plan->count && strcmp(job[1].source, job->source) == 0);
        const char *container = job->settings.values[MT_SET_CONTAINER],
                   *name = stem_of(call, plan, job->source);
        repeat = follows && job[-1].options.role == job->options.role ? repeat + 1 : 1;
        if (name && several)
            name = mt_text(call, repeat > 1 ? "%s.%s.%zu" : "%s.%s", name,
                           mt_role_names[job->options.role], repeat);
        if (!name || !(job->output = mt_text(call, "%s%s.%s", plan->output, name,
                                             container ? container : "ktx2")))
            return false;
        job->name = job->output + strlen(plan->output);
    }
    return true;
}

/* Letter case is ignored, as it is by the file systems that the results will be copied to. */
static int by_output(const void *first, const void *second) {
    const mt_job *a = first, *b = second;
    const int order = !a->reason != !b->reason ? !b->reason - !a->reason
                                               : mt_compare_folded(a->name, b->name, SIZE_MAX);
    return order ? order : by_source(a, b);
}

static bool refuse_clashes(mt_call *call, mt_project_plan *plan) {
    mt_file_id *inputs = mt_allocate(call, plan->count * sizeof *inputs), id;
    size_t found = 0, active = 0;
    for (size_t i = 0; inputs && i < plan->count; i++)
        found += mt_identify_file(plan->jobs[i].source, &inputs[found]),
            active += !plan->jobs[i].reason;
    if (!inputs)
        return false;
    qsort(inputs, found, sizeof *inputs, mt_compare_file_ids);
    qsort(plan->jobs, plan->count, sizeof *plan->jobs, by_output);
    for (size_t i = 0; i < active; i++) {
        mt_job *job = &plan->jobs[i];
        const mt_job *rival = i > 0 && mt_same_folded(job[-1].name, job->name)           ? job - 1
                              : i + 1 < active && mt_same_folded(job[1].name, job->name) ? job + 1
                                                                                         : NULL;
        if (rival)
            job->reason = mt_text(
                call,
                "%s: both this and %s would be baked to %s; rename one, or skip it in multum.ini",
                job->source, mt_from_root(plan, rival->source), job->name);
        else if (mt_identify_file(job->output, &id) &&
                 bsearch(&id, inputs, found, sizeof id, mt_compare_file_ids))
            job->reason = mt_text(call, "%s: this is an input file; choose another output folder",
                                  job->output);
        job->status = job->reason ? MULTUM_ERROR_IO : MULTUM_OK;
    }
    return mt_ok(call);
}

static bool configure_jobs(mt_call *call, mt_config *config, mt_project_plan *plan) {
    for (mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        if (!mt_configure_job(call, config, mt_from_root(plan, job->source), job))
            return false;
        if (job->settings.values[MT_SET_SKIP])
            job->reason = "multum.ini skips it", job->status = MULTUM_OK;
    }
    drop_repeats(plan);
    return true;
}

/* A glob that matches nothing is most likely mistyped. */
static bool note_idle_sections(mt_call *call, const mt_config *config, mt_project_plan *plan) {
    for (size_t i = 0; i < config->count; i++) {
        const mt_section *section = &config->sections[i];
        mt_job *note = section->matched ? NULL : mt_add_job(call, plan, config->path);
        if (note)
            note->reason =
                mt_text(call, "[%s] on line %d matches no file", section->glob, section->line);
    }
    return mt_ok(call);
}

bool mt_plan_project(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    *plan = (mt_project_plan){0};
    mt_config config;
    if (!mt_require(call,
                    project && project->inputs && project->input_count && project->output &&
                        *project->output,
                    "inputs and an output") ||
        !mt_place_project(call, project, plan) ||
        !mt_read_config(call, project, plan->root, &config) || !mt_find_jobs(call, project, plan))
        return false;
    call->subject = project->inputs[0];
    if (!plan->count)
        return MT_FAIL(call, IO,
                       "there is no texture in it; name a folder of images, or a model that has "
                       "some (an OBJ needs its .mtl)");
    call->subject = NULL;
    return (!config.path || mt_add_path(call, &plan->dependencies, config.path)) &&
           configure_jobs(call, &config, plan) && name_outputs(call, plan) &&
           refuse_clashes(call, plan) && note_idle_sections(call, &config, plan);
}
