#include "project/outputs.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/path.h"
#include "import/model/gltf.h"
#include "project/config.h"

#include <stdlib.h>

static int compare_bakes(const mt_job *a, const mt_job *b) {
    int order = strcmp(a->source, b->source);
    if (!order)
        order = mt_compare_settings(&a->settings, &b->settings);
    return order ? order : a->container - b->container;
}

static int by_source(const void *first, const void *second) {
    const mt_job *a = first, *b = second;
    int order = compare_bakes(a, b);
    if (!order)
        order = strcmp(a->material, b->material);
    return order ? order : strcmp(a->origin, b->origin);
}

static void drop_repeats(mt_project_plan *plan) {
    qsort(plan->jobs, plan->count, sizeof *plan->jobs, by_source);
    size_t kept = 1;
    for (size_t i = 1; i < plan->count; i++)
        if (compare_bakes(&plan->jobs[i], &plan->jobs[kept - 1]) != 0)
            plan->jobs[kept++] = plan->jobs[i];
    plan->count = kept;
}

/* No name that a model gives can lead out of the output folder: each step up becomes "__". */
static const char *stem_of(mt_call *call, const mt_project_plan *plan, const char *source) {
    const char *name = mt_relative_path(call, plan->root, source, "__");
    const char *mark = mt_embedded_mark(source);
    if (!name)
        return NULL;
    return mt_text(call, "%.*s%s%s", (int)(mt_extension(name) - name), name, mark ? "/" : "",
                   mark ? mark + 1 : "");
}

/* An image that is baked in several ways has the role in each name, and then a number. The jobs are
 * in the order of their sources. */
static bool name_outputs(mt_call *call, mt_project_plan *plan) {
    size_t number = 1;
    for (size_t i = 0; i < plan->count && mt_advance(call, 0); i++) {
        mt_job *job = &plan->jobs[i];
        const multum_role role = job->settings.options.role;
        const bool follows = i > 0 && strcmp(job[-1].source, job->source) == 0;
        const bool leads = i + 1 < plan->count && strcmp(job[1].source, job->source) == 0;
        number = follows && job[-1].settings.options.role == role ? number + 1 : 1;
        const char *name = stem_of(call, plan, job->source);
        if (name && (follows || leads))
            name = mt_text(call, "%s.%s", name, mt_role_names[role]);
        if (name && number > 1)
            name = mt_text(call, "%s.%zu", name, number);
        if (!name)
            return false;
        job->output =
            mt_text(call, "%s%s.%s", plan->output, name, mt_project_containers[job->container]);
        if (job->output)
            job->name = job->output + strlen(plan->output);
    }
    return mt_ok(call);
}

/* Jobs that are to be baked come first. Letter case is ignored, as it is by the file systems that
 * the results will be copied to. */
static int by_output(const void *first, const void *second) {
    const mt_job *a = first, *b = second;
    if (!a->reason != !b->reason)
        return a->reason ? 1 : -1;
    const int order = mt_compare_folded(a->name, b->name, SIZE_MAX);
    return order ? order : by_source(a, b);
}

static const mt_job *find_namesake(const mt_job *jobs, size_t count, size_t index) {
    if (index > 0 && mt_same_folded(jobs[index - 1].name, jobs[index].name))
        return &jobs[index - 1];
    if (index + 1 < count && mt_same_folded(jobs[index + 1].name, jobs[index].name))
        return &jobs[index + 1];
    return NULL;
}

static bool refuse_clashes(mt_call *call, mt_project_plan *plan) {
    mt_file_set sources = {0};
    size_t active = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (!mt_add_to_file_set(call, &sources, plan->jobs[i].source))
            return false;
        active += !plan->jobs[i].reason;
    }
    mt_sort_file_set(&sources);
    qsort(plan->jobs, plan->count, sizeof *plan->jobs, by_output);
    for (size_t i = 0; i < active; i++) {
        mt_job *job = &plan->jobs[i];
        const mt_job *rival = find_namesake(plan->jobs, active, i);
        if (rival)
            job->reason = mt_text(
                call,
                "%s: both this and %s would be baked to %s; rename one, or skip it in multum.ini",
                job->source, mt_from_folder(plan->root, rival->source), job->name);
        else if (mt_is_in_file_set(&sources, job->output))
            job->reason = mt_text(call, "%s: this is an input file; choose another output folder",
                                  job->output);
        job->status = job->reason ? MULTUM_ERROR_IO : MULTUM_OK;
    }
    return mt_ok(call);
}

bool mt_assign_outputs(mt_call *call, mt_project_plan *plan) {
    drop_repeats(plan);
    return name_outputs(call, plan) && refuse_clashes(call, plan);
}
