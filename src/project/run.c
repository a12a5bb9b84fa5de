/* Finds the stale jobs, and bakes them, largest first. */
#include "bake/base.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "container/write.h"
#include "project/atlas_models.h"
#include "project/bake_job.h"
#include "project/depfile.h"
#include "project/manifest_write.h"
#include "project/schedule.h"
#include "project/wraps.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct task {
    mt_job *job;
    mt_record *record;
    const char *stale; /* why; NULL if it is up to date */
    mt_task estimate;  /* if it is stale */
    char *error;       /* from malloc, since it is kept on a worker's thread */
} task;

typedef struct run {
    mt_call *call;
    const multum_project *project;
    mt_project_plan plan;
    mt_journal journal;
    mt_hasher hasher;
    task *tasks;
    pthread_mutex_t lock; /* keeps the calls of the caller's callbacks apart */
} run;

static void tell(run *r, const task *t, multum_project_item item) {
    pthread_mutex_lock(&r->lock);
    mt_tell(r->project, &r->plan, t->job, item);
    pthread_mutex_unlock(&r->lock);
}

static void fail(run *r, task *t, multum_status status, const char *error) {
    t->job->status = status;
    t->error = strdup(error);
    t->job->reason = t->error ? t->error : "out of memory";
    if (status != MULTUM_ERROR_CANCELLED)
        tell(r, t, (multum_project_item){MULTUM_OUTCOME_FAILED, .reason = error});
}

static bool advance(run *r, size_t work) {
    pthread_mutex_lock(&r->lock);
    const bool going = mt_advance(r->call, work);
    pthread_mutex_unlock(&r->lock);
    return going;
}

static bool look_for_cancel(void *user, const char *stage, float fraction) {
    (void)stage;
    (void)fraction;
    return advance(user, 0);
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
    if (verdict.standing == MT_OWN)
        t->stale = r->project->force ? "it is forced"
                   : is_known        ? "its output changed"
                                     : "its files or settings changed";
    else if (verdict.standing == MT_EDITED)
        t->stale = "its output changed, which is a conflict unless only its length did";
    else if (!is_known)
        t->stale = "another file has its name, which is a conflict unless it has the same bytes";
    else
        return mt_refuse_conflict(call, job, verdict);
    return mt_ok(call);
}

static bool check_job(mt_call *call, run *r, task *t) {
    const mt_job *job = t->job;
    mt_job_files files;
    multum_source source;
    if (!mt_start_stage(call, "check", 1) || !mt_hash_job(call, r->hasher, job, &files))
        return false;
    if (access(job->output, F_OK) != 0)
        t->stale = "it is new";
    else if (!compare_output(call, r, t, files.key))
        return false;
    if (t->stale && mt_resolve_source(call, &r->plan.embedded, job->source, &source)) {
        t->estimate = mt_estimate_task(r->call, &source, &job->options, t);
        t->estimate.bytes += (size_t)files.size;
    }
    return mt_ok(call);
}

static void check(void *argument, int index, int worker) {
    (void)worker;
    run *r = argument;
    task *t = &r->tasks[index];
    multum_context context = mt_worker_context(r->call);
    context.progress = (multum_progress){look_for_cancel, r};
    mt_call call;
    if (mt_begin(&call, &context))
        check_job(&call, r, t);
    const multum_status status = mt_end(&call);
    if (status) {
        t->stale = NULL;
        fail(r, t, status, context.error);
    } else if (!t->stale) {
        tell(r, t, (multum_project_item){MULTUM_OUTCOME_UP_TO_DATE});
    }
    advance(r, 1);
}

/* A dry run decodes the source, since its texels have a say in the role. */
static void look_ahead(mt_call *call, const run *r, const mt_job *job, multum_bake_report *report) {
    const multum_container container = mt_container_for(job->source);
    mt_job_files files;
    mt_base base;
    if ((!container || mt_holds_an_image(container)) && mt_load_job(call, r->hasher, job, &files) &&
        mt_load_base(call, &(multum_input){.source = files.source}, &files.options, NULL, &base,
                     report) &&
        base.plan.block_choices)
        report->texture.format = MULTUM_FORMAT_ANY_ASTC;
}

static void bake(mt_call *call, void *argument, void *item, multum_bake_report *report) {
    const run *r = argument;
    const task *t = item;
    call->subject = t->job->source;
    if (!mt_check_bake_options(call, &t->job->options))
        return;
    if (r->project->dry_run)
        look_ahead(call, r, t->job, report);
    else
        mt_bake_job(call, r->hasher, &r->plan.owners, t->job, t->record, report);
}

static void finish(void *argument, void *item, multum_status status, const char *error,
                   const multum_bake_report *report) {
    run *r = argument;
    task *t = item;
    if (status) {
        fail(r, t, status, error);
        return;
    }
    tell(r, t,
         (multum_project_item){r->project->dry_run ? MULTUM_OUTCOME_PLANNED : MULTUM_OUTCOME_BAKED,
                               .reason = t->stale, .options = &t->job->options,
                               .report = report->role ? report : NULL});
}

static int by_cost(const void *first, const void *second) {
    const mt_task *a = first, *b = second;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
                              : (a->item > b->item) - (a->item < b->item);
}

static bool run_tasks(run *r, int count) {
    mt_task *stale = mt_allocate(r->call, (size_t)count * sizeof *stale);
    mt_schedule schedule = {stale, 0, bake, finish, r};
    if (!stale || !mt_share_atlas_models(r->call, r->hasher, r->plan.jobs, r->plan.count) ||
        !mt_start_stage(r->call, "check", (size_t)count) ||
        !mt_parallel_for(r->call, mt_file_workers(r->call), count, check, r))
        return false;
    for (int i = 0; i < count; i++) {
        if (!r->tasks[i].stale)
            continue;
        stale[schedule.count++] = r->tasks[i].estimate;
        if (!r->project->dry_run)
            mt_expect_atlas_bake(r->call, r->tasks[i].job);
    }
    /* A dry run stays in the order of the names. */
    if (!r->project->dry_run)
        qsort(stale, (size_t)schedule.count, sizeof *stale, by_cost);
    return mt_run_schedule(r->call, &schedule);
}

static bool write_results(run *r, const mt_record *records) {
    if (r->project->depfile && !mt_write_project_depfile(r->call, r->project, &r->plan))
        return false;
    mt_lock_journal(&r->journal);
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
    if (mt_agree_on_wraps(call, &r->journal, plan) && run_tasks(r, count) &&
        (!writes || write_results(r, records)))
        mt_pass_on_failure(call, plan);
    mt_close_journal(&r->journal);
    for (int i = 0; i < count; i++)
        free(r->tasks[i].error);
    return mt_ok(call);
}

multum_status multum_bake_project(multum_context *context, const multum_project *project) {
    mt_call call;
    run r = {.call = &call, .project = project, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (mt_begin(&call, context) && mt_plan_project(&call, project, &r.plan))
        run_plan(&r);
    mt_close_plan(&r.plan);
    return mt_end(&call);
}
