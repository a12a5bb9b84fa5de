/* Finds the stale jobs, and bakes them, largest first. */
#include "assemble/rebuild.h"
#include "assemble/schedule.h"
#include "bake/base.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "file/write.h"
#include "project/manifest.h"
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
    task *tasks;
    pthread_mutex_t lock; /* keeps the calls of the project's callback apart */
} run;

static void tell(run *r, const task *t, multum_project_item item) {
    pthread_mutex_lock(&r->lock);
    mt_tell(r->project, &r->plan, t->job, item);
    pthread_mutex_unlock(&r->lock);
}

static void fail(run *r, task *t, multum_status status, const char *error) {
    t->job->status = status, t->error = strdup(error);
    t->job->reason = t->error ? t->error : "out of memory";
    if (status != MULTUM_ERROR_CANCELLED)
        tell(r, t, (multum_project_item){MULTUM_OUTCOME_FAILED, .reason = error});
}

static void check(void *argument, int index, int worker) {
    (void)worker;
    run *r = argument;
    task *t = &r->tasks[index];
    multum_context context = mt_worker_context(r->call);
    mt_call call;
    mt_hash output;
    const bool readable =
        mt_begin(&call, &context) && mt_hash_job(&call, &r->journal, t->job, &t->record->key);
    const mt_record *known = readable ? mt_look_up(&r->journal, t->record->key, NULL) : NULL;
    if (readable)
        t->stale = access(t->job->output, F_OK) != 0 ? "it is new"
                   : r->project->force               ? "it is forced"
                   : !known                          ? "its files or settings changed"
                   : !mt_hash_file(&call, &r->journal, t->job->output, &output) ||
                           !(known = mt_look_up(&r->journal, t->record->key, &output))
                       ? "its output changed"
                       : NULL;
    const multum_status status = mt_end(&call);
    if (!readable) {
        fail(r, t, status, context.error);
    } else if (t->stale) {
        t->estimate = mt_estimate_task(r->call, t->job->source, &t->job->options, t);
    } else {
        *t->record = *known;
        tell(r, t, (multum_project_item){MULTUM_OUTCOME_UP_TO_DATE});
    }
}

/* A dry run decodes the source, since its texels have a say in the role. */
static void look_ahead(mt_call *call, const mt_job *job, multum_bake_report *report) {
    mt_base base;
    if (mt_load_base(call, &(multum_input){.source.path = job->source}, &job->options, NULL, &base,
                     report) &&
        base.plan.block_choices)
        report->texture.format = MULTUM_FORMAT_ANY_ASTC;
}

static void bake(mt_call *call, void *argument, void *item, multum_bake_report *report) {
    const run *r = argument;
    const task *t = item;
    const mt_job *job = t->job;
    call->subject = job->source;
    const bool valid = mt_check_bake_options(call, &job->options);
    if (valid && r->project->dry_run &&
        (!mt_container_for(job->source) || mt_holds_an_image(mt_container_for(job->source))))
        look_ahead(call, job, report);
    if (valid && !r->project->dry_run && mt_make_parents(call, job->output) &&
        mt_bake_to_file(call, job->output, &job->options, mt_bake_any_file,
                        &(multum_source){job->source}, report))
        mt_hash_file(call, &r->journal, job->output, &t->record->content);
}

static void finish(void *argument, void *item, multum_status status, const char *error,
                   const multum_bake_report *report) {
    run *r = argument;
    task *t = item;
    if (status) {
        fail(r, t, status, error);
        return;
    }
    *t->record =
        (mt_record){t->record->key, t->record->content, report->texture.format, report->role,
                    report->wrap_u, report->wrap_v,     report->widened};
    mt_remember(&r->journal, t->record);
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
    if (!stale || !mt_parallel_for(r->call, mt_file_workers(r->call), count, check, r))
        return false;
    for (int i = 0; i < count; i++)
        if (r->tasks[i].stale)
            stale[schedule.count++] = r->tasks[i].estimate;
    /* A dry run stays in the order of the names. */
    if (!r->project->dry_run)
        qsort(stale, (size_t)schedule.count, sizeof *stale, by_cost);
    return mt_run_schedule(r->call, &schedule);
}

static bool bake_project(mt_call *call, const multum_project *project) {
    run r = {call, project, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!mt_plan_project(call, project, &r.plan) ||
        (!project->dry_run && !mt_make_parents(call, r.plan.output)))
        return false;
    mt_record *records = mt_allocate(call, r.plan.count * sizeof *records);
    r.tasks = mt_allocate(call, r.plan.count * sizeof *r.tasks);
    if (!records || !r.tasks ||
        !mt_open_journal(call, r.plan.output, r.plan.count, !project->dry_run, &r.journal))
        return false;
    int count = 0;
    for (size_t i = 0; i < r.plan.count; i++)
        if (!r.plan.jobs[i].reason)
            r.tasks[count++] = (task){&r.plan.jobs[i], &records[i]};
    mt_tell_left_out(project, &r.plan);
    if (mt_agree_on_wraps(call, &r.journal, &r.plan) && run_tasks(&r, count) &&
        (project->dry_run || mt_write_manifest(call, project, &r.plan, records)))
        mt_pass_on_failure(call, &r.plan);
    mt_close_journal(&r.journal);
    for (int i = 0; i < count; i++)
        free(r.tasks[i].error);
    return mt_ok(call);
}

multum_status multum_bake_project(multum_context *context, const multum_project *project) {
    mt_call call;
    if (mt_begin(&call, context))
        bake_project(&call, project);
    return mt_end(&call);
}
