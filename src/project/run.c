/* Finds the stale jobs, and bakes them, largest first. */
#include "bake/base.h"
#include "base/memory.h"
#include "container/write.h"
#include "project/atlas_models.h"
#include "project/bake_job.h"
#include "project/depfile.h"
#include "project/estimate.h"
#include "project/manifest_write.h"
#include "project/wraps.h"

#include <stdlib.h>

typedef struct task {
    mt_job *job;
    mt_record *record;
    const char *stale; /* why; NULL if it is up to date */
    mt_task_cost cost; /* if it is stale */
    char *error;       /* from malloc, since it is kept on a worker's thread */
} task;

typedef struct stale_task {
    task *task;
    multum_bake_report report;
} stale_task;

typedef struct run {
    mt_call *call;
    const multum_project *project;
    mt_project_plan plan;
    mt_journal journal;
    mt_hasher hasher;
    task *tasks;
    stale_task *stale;
} run;

static void fail(const run *r, task *t, multum_status status, const char *error) {
    t->stale = NULL;
    t->error = strdup(error);
    t->job->status = status;
    t->job->reason = t->error ? t->error : "out of memory";
    if (status != MULTUM_ERROR_CANCELLED)
        mt_tell(r->project, &r->plan, t->job,
                (multum_project_item){.outcome = MULTUM_OUTCOME_FAILED, .reason = error});
}

/* Says why a job whose output exists is stale, or else gives it its record. */
static bool compare_output(mt_call *call, run *r, task *t, mt_hash key) {
    const mt_job *job = t->job;
    mt_hash existing;
    if (!mt_hash_file(call, &r->journal, job->output, &existing))
        return false;
    const mt_record *same = mt_look_up(&r->journal, key, &existing);
    if (same) {
        *t->record = *same;
        t->stale = r->project->force ? "it is forced" : NULL;
        return true;
    }
    const bool is_known = mt_look_up(&r->journal, key, NULL);
    const mt_verdict verdict = mt_judge_output(call, &r->plan.owners, &r->journal, job, existing);
    if (verdict.standing == MT_OWN && r->project->force)
        t->stale = "it is forced";
    else if (verdict.standing == MT_OWN)
        t->stale = is_known ? "its output changed" : "its files or settings changed";
    else if (verdict.standing == MT_EDITED)
        t->stale = "its output changed, which is a conflict unless only its length did";
    else if (!is_known)
        t->stale = "another file has its name, which is a conflict unless it has the same bytes";
    else
        return mt_refuse_conflict(call, job, verdict);
    return mt_ok(call);
}

static void check(mt_call *call, void *argument, int index) {
    run *r = argument;
    task *t = &r->tasks[index];
    const mt_job *job = t->job;
    mt_job_files files;
    multum_source source;
    if (!mt_start_stage(call, "check", 1) || !mt_hash_job(call, r->hasher, job, &files))
        return;
    if (!mt_file_exists(job->output))
        t->stale = "it is new";
    else if (!compare_output(call, r, t, files.key))
        return;
    if (t->stale && mt_resolve_source(call, &r->plan.embedded, job->source, &source)) {
        t->cost = mt_estimate_bake(call, &source, &job->settings.options);
        t->cost.bytes += files.size;
    }
}

static void finish_check(void *argument, int index, multum_status status, const char *error) {
    const run *r = argument;
    task *t = &r->tasks[index];
    if (status)
        fail(r, t, status, error);
    else if (!t->stale)
        mt_tell(r->project, &r->plan, t->job,
                (multum_project_item){.outcome = MULTUM_OUTCOME_UP_TO_DATE});
}

static bool check_all(run *r, int count) {
    enum { COST_IN_TEXELS = 1 << 17 };
    const mt_tasks checks = {.stage = "check",
                             .count = count,
                             .texels = COST_IN_TEXELS,
                             .is_serial = true,
                             .finished = finish_check};
    return mt_share_atlas_models(r->call, r->hasher, r->plan.jobs, r->plan.count) &&
           mt_run_tasks(r->call, checks, check, r);
}

/* A dry run decodes the source, since its texels have a say in the role. */
static void look_ahead(mt_call *call, const run *r, const mt_job *job, multum_bake_report *report) {
    const multum_container container = mt_container_for(job->source);
    mt_job_files files;
    mt_base base;
    if ((!container || mt_holds_an_image(container)) && mt_load_job(call, r->hasher, job, &files) &&
        mt_load_base(call, &(multum_input){.source = files.source}, &files.options, NULL, &base,
                     report) &&
        base.plan->block_choices)
        report->texture.format = MULTUM_FORMAT_ANY_ASTC;
}

static void bake(mt_call *call, void *argument, int index) {
    const run *r = argument;
    const task *t = r->stale[index].task;
    multum_bake_report *report = &r->stale[index].report;
    call->subject = t->job->source;
    if (!mt_check_bake_options(call, &t->job->settings.options))
        return;
    if (r->project->dry_run)
        look_ahead(call, r, t->job, report);
    else
        mt_bake_job(call, r->hasher, &r->plan.owners, t->job, t->record, report);
}

static void finish_bake(void *argument, int index, multum_status status, const char *error) {
    const run *r = argument;
    task *t = r->stale[index].task;
    const multum_bake_report *report = &r->stale[index].report;
    const multum_project_item item = {.outcome = r->project->dry_run ? MULTUM_OUTCOME_PLANNED
                                                                     : MULTUM_OUTCOME_BAKED,
                                      .reason = t->stale,
                                      .options = &t->job->settings.options,
                                      .report = report->role ? report : NULL};
    if (status)
        fail(r, t, status, error);
    else
        mt_tell(r->project, &r->plan, t->job, item);
}

static int largest_first(const void *first, const void *second) {
    const task *a = first, *b = second;
    if (a->cost.texels != b->cost.texels)
        return a->cost.texels > b->cost.texels ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

static bool bake_stale(run *r, int count) {
    const bool writes = !r->project->dry_run;
    /* A dry run stays in the order of the names. */
    if (writes)
        qsort(r->tasks, (size_t)count, sizeof *r->tasks, largest_first);
    size_t stale_count = 0;
    for (int i = 0; i < count; i++)
        stale_count += r->tasks[i].stale != NULL;
    mt_task_cost *costs = mt_allocate(r->call, stale_count * sizeof *costs);
    r->stale = mt_allocate_zeroed(r->call, stale_count * sizeof *r->stale);
    if (!costs || !r->stale)
        return false;
    mt_tasks bakes = {.stage = "bake", .costs = costs, .finished = finish_bake};
    for (task *t = r->tasks; t < r->tasks + count; t++) {
        if (!t->stale)
            continue;
        r->stale[bakes.count].task = t;
        costs[bakes.count++] = t->cost;
        if (writes)
            mt_expect_atlas_bake(r->call, t->job);
    }
    return mt_run_tasks(r->call, bakes, bake, r);
}

static bool write_results(run *r, const mt_record *records) {
    if (r->project->depfile && !mt_write_project_depfile(r->call, r->project, &r->plan))
        return false;
    mt_lock_log(&r->journal.log);
    return mt_write_manifest(r->call, &r->plan, records);
}

static bool run_plan(run *r) {
    mt_call *call = r->call;
    mt_project_plan *plan = &r->plan;
    const bool writes = !r->project->dry_run;
    if (writes && !mt_make_parents(call, plan->output))
        return false;
    plan->owners.real_output = mt_real_folder(call, plan->output);
    r->hasher = (mt_hasher){.journal = &r->journal, .embedded = &plan->embedded};
    mt_record *records = mt_allocate(call, plan->count * sizeof *records);
    r->tasks = mt_allocate(call, plan->count * sizeof *r->tasks);
    if (!mt_ok(call) ||
        !mt_open_journal(call, plan->output, plan->whole_count + plan->manifest.count, writes,
                         &r->journal))
        return false;
    int count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->jobs[i].reason)
            r->tasks[count++] = (task){.job = &plan->jobs[i], .record = &records[i]};
    mt_tell_left_out(r->project, plan);
    if (mt_agree_on_wraps(call, &r->journal, plan) && check_all(r, count) && bake_stale(r, count) &&
        (!writes || write_results(r, records)))
        mt_pass_on_failure(call, plan);
    mt_close_journal(&r->journal);
    for (int i = 0; i < count; i++)
        free(r->tasks[i].error);
    return mt_ok(call);
}

multum_status multum_bake_project(multum_context *context, const multum_project *project) {
    mt_call call;
    run r = {.call = &call, .project = project};
    if (mt_begin(&call, context) && mt_plan_project(&call, project, &r.plan))
        run_plan(&r);
    mt_close_plan(&r.plan);
    return mt_end(&call);
}
