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

typedef struct project_run {
    mt_call *call;
    const multum_project *project;
    mt_project_plan plan;
    mt_journal journal;
    mt_hasher hasher;
    task *tasks;
    stale_task *stale;
} project_run;

static void fail(const project_run *run, task *work, multum_status status, const char *error) {
    work->stale = NULL;
    work->error = strdup(error);
    work->job->status = status;
    work->job->reason = work->error ? work->error : "out of memory";
    if (status != MULTUM_ERROR_CANCELLED)
        mt_tell(run->project, &run->plan, work->job,
                (multum_project_item){.outcome = MULTUM_OUTCOME_FAILED, .reason = error});
}

/* Says why a job whose output exists is stale, or else gives it its record. */
static bool compare_output(mt_call *call, project_run *run, task *work, mt_hash key) {
    const mt_job *job = work->job;
    mt_hash existing;
    if (!mt_hash_file(call, &run->journal, job->output, &existing))
        return false;
    const mt_record *same = mt_look_up(&run->journal, key, &existing);
    if (same) {
        *work->record = *same;
        work->stale = run->project->force ? "it is forced" : NULL;
        return true;
    }
    const bool is_known = mt_look_up(&run->journal, key, NULL);
    const mt_verdict verdict =
        mt_judge_output(call, &run->plan.owners, &run->journal, job, existing);
    if (verdict.standing == MT_OWN && run->project->force)
        work->stale = "it is forced";
    else if (verdict.standing == MT_OWN)
        work->stale = is_known ? "its output changed" : "its files or settings changed";
    else if (verdict.standing == MT_EDITED)
        work->stale = "its output changed, which is a conflict unless only its length did";
    else if (!is_known)
        work->stale = "another file has its name, which is a conflict unless it has the same bytes";
    else
        return mt_refuse_conflict(call, job, verdict);
    return mt_ok(call);
}

static void check(mt_call *call, void *argument, int index) {
    project_run *run = argument;
    task *work = &run->tasks[index];
    const mt_job *job = work->job;
    mt_job_files files;
    multum_source source;
    if (!mt_start_stage(call, "check", 1) || !mt_hash_job(call, run->hasher, job, &files))
        return;
    if (!mt_file_exists(job->output))
        work->stale = "it is new";
    else if (!compare_output(call, run, work, files.key))
        return;
    if (work->stale && mt_resolve_source(call, &run->plan.embedded, job->source, &source)) {
        work->cost = mt_estimate_bake(call, &source, &job->settings.options);
        work->cost.bytes += files.size;
    }
}

static void finish_check(void *argument, int index, multum_status status, const char *error) {
    const project_run *run = argument;
    task *work = &run->tasks[index];
    if (status)
        fail(run, work, status, error);
    else if (!work->stale)
        mt_tell(run->project, &run->plan, work->job,
                (multum_project_item){.outcome = MULTUM_OUTCOME_UP_TO_DATE});
}

static bool check_all(project_run *run, int count) {
    enum { COST_IN_TEXELS = 1 << 17 };
    const mt_tasks checks = {.stage = "check",
                             .count = count,
                             .texels = COST_IN_TEXELS,
                             .is_serial = true,
                             .finished = finish_check};
    return mt_share_atlas_models(run->call, run->hasher, run->plan.jobs, run->plan.count) &&
           mt_run_tasks(run->call, checks, check, run);
}

/* A dry run decodes the source, since its texels have a say in the role. */
static void look_ahead(mt_call *call, const project_run *run, const mt_job *job,
                       multum_bake_report *report) {
    const multum_container container = mt_container_for(job->source);
    mt_job_files files;
    mt_base base;
    if ((!container || mt_holds_an_image(container)) &&
        mt_load_job(call, run->hasher, job, &files) &&
        mt_load_base(call, &(multum_input){.source = files.source}, &files.options, NULL, &base,
                     report) &&
        base.plan->block_choices)
        report->texture.format = MULTUM_FORMAT_ANY_ASTC;
}

static void bake(mt_call *call, void *argument, int index) {
    const project_run *run = argument;
    const task *work = run->stale[index].task;
    multum_bake_report *report = &run->stale[index].report;
    call->subject = work->job->source;
    if (!mt_check_bake_options(call, &work->job->settings.options))
        return;
    if (run->project->dry_run)
        look_ahead(call, run, work->job, report);
    else
        mt_bake_job(call, run->hasher, &run->plan.owners, work->job, work->record, report);
}

static void finish_bake(void *argument, int index, multum_status status, const char *error) {
    const project_run *run = argument;
    task *work = run->stale[index].task;
    const multum_bake_report *report = &run->stale[index].report;
    const multum_project_item item = {.outcome = run->project->dry_run ? MULTUM_OUTCOME_PLANNED
                                                                       : MULTUM_OUTCOME_BAKED,
                                      .reason = work->stale,
                                      .options = &work->job->settings.options,
                                      .report = report->role ? report : NULL};
    if (status)
        fail(run, work, status, error);
    else
        mt_tell(run->project, &run->plan, work->job, item);
}

static int largest_first(const void *first, const void *second) {
    const task *a = first, *b = second;
    if (a->cost.texels != b->cost.texels)
        return a->cost.texels > b->cost.texels ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

static bool bake_stale(project_run *run, int count) {
    const bool writes = !run->project->dry_run;
    /* A dry run stays in the order of the names. */
    if (writes)
        qsort(run->tasks, (size_t)count, sizeof *run->tasks, largest_first);
    size_t stale_count = 0;
    for (int i = 0; i < count; i++)
        stale_count += run->tasks[i].stale != NULL;
    mt_task_cost *costs = mt_allocate(run->call, stale_count * sizeof *costs);
    run->stale = mt_allocate_zeroed(run->call, stale_count * sizeof *run->stale);
    if (!costs || !run->stale)
        return false;
    mt_tasks bakes = {.stage = "bake", .costs = costs, .finished = finish_bake};
    for (task *work = run->tasks; work < run->tasks + count; work++) {
        if (!work->stale)
            continue;
        run->stale[bakes.count].task = work;
        costs[bakes.count++] = work->cost;
        if (writes)
            mt_expect_atlas_bake(run->call, work->job);
    }
    return mt_run_tasks(run->call, bakes, bake, run);
}

static bool write_results(project_run *run, const mt_record *records) {
    if (run->project->depfile && !mt_write_project_depfile(run->call, run->project, &run->plan))
        return false;
    mt_lock_log(&run->journal.log);
    return mt_write_manifest(run->call, &run->plan, records);
}

static bool run_plan(project_run *run) {
    mt_call *call = run->call;
    mt_project_plan *plan = &run->plan;
    const bool writes = !run->project->dry_run;
    if (writes && !mt_make_parents(call, plan->output))
        return false;
    plan->owners.real_output = mt_real_folder(call, plan->output);
    run->hasher = (mt_hasher){.journal = &run->journal, .embedded = &plan->embedded};
    mt_record *records = mt_allocate(call, plan->count * sizeof *records);
    run->tasks = mt_allocate(call, plan->count * sizeof *run->tasks);
    if (!mt_ok(call) ||
        !mt_open_journal(call, plan->output, plan->whole_count + plan->manifest.count, writes,
                         &run->journal))
        return false;
    int count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->jobs[i].reason)
            run->tasks[count++] = (task){.job = &plan->jobs[i], .record = &records[i]};
    mt_tell_left_out(run->project, plan);
    if (mt_agree_on_wraps(call, &run->journal, plan) && check_all(run, count) &&
        bake_stale(run, count) && (!writes || write_results(run, records)))
        mt_pass_on_failure(call, plan);
    mt_close_journal(&run->journal);
    for (int i = 0; i < count; i++)
        free(run->tasks[i].error);
    return mt_ok(call);
}

multum_status multum_bake_project(multum_context *context, const multum_project *project) {
    mt_call call;
    project_run run = {.call = &call, .project = project};
    if (mt_begin(&call, context) && mt_plan_project(&call, project, &run.plan))
        run_plan(&run);
    mt_close_plan(&run.plan);
    return mt_end(&call);
}
