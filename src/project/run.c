/* Finds the stale jobs, and bakes them side by side, largest first, within the memory cap. */
#include "assemble/rebuild.h"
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
    const char *stale;  /* why; NULL if it is up to date */
    size_t cost, bytes; /* estimates: its work in texels, and its memory */
    char *error;        /* from malloc, since it is kept on a worker's thread */
} task;

typedef struct run {
    mt_call *call;
    const multum_project *project;
    mt_project_plan plan;
    mt_journal journal;
    task *tasks;
    int workers;
    /* The lock guards the rest, and keeps the caller's callbacks apart. */
    pthread_mutex_t lock;
    pthread_cond_t room_freed;
    size_t room, reserved, cost_left;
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

static multum_context own_context(const run *r) {
    multum_context context = *r->call->context;
    context.progress = (multum_progress){0}, context.threads = 1;
    return context;
}

static void estimate(multum_context *context, bool dry_run, task *t) {
    multum_file_info info = {0};
    multum_inspect(context, &(multum_source){t->job->source}, &info);
    const multum_texture *shape = &info.texture;
    const multum_bake_options *options = &t->job->options;
    const size_t texels =
        (size_t)shape->width * shape->height * shape->depth * shape->layers * shape->faces;
    const mt_sample sample = mt_format_of(shape->format)->sample;
    const bool compresses = options->format
                                ? mt_format_of(options->format)->family != MT_FAMILY_PLAIN
                                : options->target;
    t->cost = 1 + texels * (compresses ? mt_is_float(sample) ? 32 : 4 : 1);
    if (dry_run) /* then they stay in the order of their names */
        t->cost = 1;
    t->bytes = 8 * MT_MIB +
               texels * 4 * (size_t)mt_sample_size(sample) * (options->normal.source.path ? 5 : 3);
}

static void check(void *argument, int index, int worker) {
    (void)worker;
    run *r = argument;
    task *t = &r->tasks[index];
    multum_context context = own_context(r);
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
        estimate(&context, r->project->dry_run, t);
    } else {
        *t->record = *known;
        tell(r, t, (multum_project_item){MULTUM_OUTCOME_UP_TO_DATE});
    }
}

typedef struct share {
    run *run;
    size_t cost, counted;
} share;

static bool count_progress(void *user, const char *stage, float fraction) {
    share *s = user;
    /* Roughly where each stage lies in a bake. */
    const float done = stage[0] == 'r'   ? 0.2F * fraction
                       : stage[0] == 'f' ? 0.2F + 0.2F * fraction
                       : stage[0] == 'e' ? 0.4F + 0.55F * fraction
                       : stage[0] == 'w' ? 0.95F
                                         : 1;
    const size_t reached = done < 1 ? (size_t)(done * (float)s->cost) : s->cost,
                 more = reached > s->counted ? reached - s->counted : 0;
    s->counted += more;
    pthread_mutex_lock(&s->run->lock);
    const bool going = mt_advance(s->run->call, more);
    pthread_mutex_unlock(&s->run->lock);
    return going;
}

/* Waits until `bytes` are free, or nothing else runs. A job gets threads by its share of the work
 * that is left, so that the last and the largest do not leave cores idle. */
static void reserve(run *r, const task *t, size_t bytes, multum_context *context) {
    pthread_mutex_lock(&r->lock);
    while (r->reserved && r->reserved + bytes > r->room)
        pthread_cond_wait(&r->room_freed, &r->lock);
    r->reserved += bytes;
    const double part =
        bytes == r->room || r->workers == 1 ? 1 : 2 * (double)t->cost / (double)r->cost_left;
    pthread_mutex_unlock(&r->lock);
    if (context->memory_limit)
        context->memory_limit = bytes;
    /* A lent job system is not asked to run jobs from within its own. */
    if (!context->jobs.run || r->workers == 1)
        context->threads =
            (unsigned)mt_clamp((int)(part * r->call->threads + 0.999), 1, r->call->threads);
}

static void release(run *r, size_t bytes) {
    pthread_mutex_lock(&r->lock);
    r->reserved -= bytes;
    pthread_cond_broadcast(&r->room_freed);
    pthread_mutex_unlock(&r->lock);
}

/* A dry run decodes the source, since its texels have a say in the role. */
static void look_ahead(mt_call *call, const mt_job *job, multum_bake_report *report) {
    mt_base base;
    if (mt_load_base(call, &(multum_input){.source.path = job->source}, &job->options, NULL, &base,
                     report) &&
        base.plan.block_choices)
        report->texture.format = MULTUM_FORMAT_ANY_ASTC;
}

static multum_status attempt(run *r, const task *t, size_t bytes, multum_context *context,
                             multum_bake_report *report) {
    const mt_job *job = t->job;
    mt_call call;
    reserve(r, t, bytes, context);
    mt_begin(&call, context);
    call.subject = job->source;
    const bool valid = mt_check_bake_options(&call, &job->options);
    if (valid && r->project->dry_run &&
        (!mt_container_for(job->source) || mt_holds_an_image(mt_container_for(job->source))))
        look_ahead(&call, job, report);
    if (valid && !r->project->dry_run && mt_make_parents(&call, job->output) &&
        mt_bake_to_file(&call, job->output, &job->options, mt_bake_any_file, job->source, report))
        mt_hash_file(&call, &r->journal, job->output, &t->record->content);
    const multum_status status = mt_end(&call);
    release(r, bytes);
    return status;
}

static void bake(void *argument, int index, int worker) {
    (void)worker;
    run *r = argument;
    task *t = &r->tasks[index];
    share progress = {r, t->cost};
    multum_context context = own_context(r);
    if (r->call->context->progress.report)
        context.progress = (multum_progress){count_progress, &progress};
    multum_bake_report report = {0};
    const size_t bytes = mt_min_size(t->bytes, r->room);
    multum_status status = attempt(r, t, bytes, &context, &report);
    /* The estimate was too low, so it runs again alone. */
    if (status == MULTUM_ERROR_LIMIT && context.memory_limit && bytes < r->room)
        status = attempt(r, t, r->room, &context, &report);
    pthread_mutex_lock(&r->lock);
    r->cost_left -= t->cost;
    pthread_mutex_unlock(&r->lock);
    if (status) {
        fail(r, t, status, context.error);
    } else {
        *t->record =
            (mt_record){t->record->key, t->record->content, report.texture.format, report.role,
                        report.wrap_u,  report.wrap_v,      report.widened};
        mt_remember(&r->journal, t->record);
        tell(r, t,
             (multum_project_item){r->project->dry_run ? MULTUM_OUTCOME_PLANNED
                                                       : MULTUM_OUTCOME_BAKED,
                                   .reason = t->stale, .options = &t->job->options,
                                   .report = report.role ? &report : NULL});
    }
    count_progress(&progress, "done", 1);
}

static int by_cost(const void *first, const void *second) {
    const task *a = first, *b = second;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
                              : (a->job > b->job) - (a->job < b->job);
}

static bool run_tasks(run *r, int count) {
    mt_call *call = r->call;
    /* Only the calling thread may use a caller's allocator. */
    const int threads = mt_thread_count(call);
    r->workers = call->context->allocator.allocate ? 1 : threads;
    r->room = call->context->memory_limit ? call->context->memory_limit - call->memory_used
                                          : mt_physical_memory() / 2;
    if (!mt_parallel_for(call, r->workers, count, check, r))
        return false;
    qsort(r->tasks, (size_t)count, sizeof *r->tasks, by_cost);
    int stale = 0;
    for (; stale < count && r->tasks[stale].stale; stale++)
        r->cost_left += r->tasks[stale].cost;
    r->workers = mt_min(r->workers, stale);
    return mt_start_stage(call, "bake", r->cost_left) &&
           mt_parallel_for(call, r->workers, stale, bake, r);
}

static bool bake_project(mt_call *call, const multum_project *project) {
    run r = {call, project, .lock = PTHREAD_MUTEX_INITIALIZER,
             .room_freed = PTHREAD_COND_INITIALIZER};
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
