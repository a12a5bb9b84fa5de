#include "project/schedule.h"

#include "base/machine.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "texture/format.h"

#include <pthread.h>

typedef struct run {
    mt_call *call;
    const mt_schedule *schedule;
    int workers;
    /* The lock guards the rest, and keeps the caller's callbacks apart. */
    pthread_mutex_t lock;
    pthread_cond_t room_freed;
    size_t room, reserved, cost_left;
} run;

int mt_file_workers(mt_call *call) {
    const int threads = mt_thread_count(call);
    /* Only the calling thread may use a caller's allocator. */
    return call->context->allocator.allocate ? 1 : threads;
}

multum_context mt_worker_context(const mt_call *call) {
    multum_context context = *call->context;
    context.progress = (multum_progress){0}, context.threads = 1;
    return context;
}

mt_task mt_estimate_task(const mt_call *call, const multum_source *source,
                         const multum_bake_options *options, void *item) {
    multum_context context = mt_worker_context(call);
    multum_file_info info = {0};
    multum_inspect(&context, source, &info);
    const multum_texture *shape = &info.texture;
    const size_t texels =
        (size_t)shape->width * shape->height * shape->depth * shape->layers * shape->faces;
    const mt_sample sample = mt_format_of(shape->format)->sample;
    const bool compresses = options->format
                                ? mt_format_of(options->format)->family != MT_FAMILY_PLAIN
                                : options->target;
    const size_t copies = options->normal.source.path ? 5 : 3;
    return (mt_task){item, 1 + texels * (compresses ? mt_is_float(sample) ? 32 : 4 : 1),
                     8 * MT_MIB + texels * 4 * (size_t)mt_sample_size(sample) * copies};
}

typedef struct share {
    run *run;
    size_t cost, counted;
    mt_job_progress progress;
} share;

static bool count_cost(share *s, size_t reached) {
    const size_t more = reached > s->counted ? reached - s->counted : 0;
    s->counted += more;
    pthread_mutex_lock(&s->run->lock);
    const bool going = mt_advance(s->run->call, more);
    pthread_mutex_unlock(&s->run->lock);
    return going;
}

static bool count_progress(void *user, const char *stage, float fraction) {
    share *s = user;
    const double done = mt_follow_stage(&s->progress, stage, fraction);
    return count_cost(s, (size_t)(done * (double)s->cost));
}

/* Waits until `bytes` are free, or nothing else runs. A job gets threads by its share of the work
 * that is left, so that the last and the largest do not leave cores idle. */
static void reserve(run *r, const mt_task *t, size_t bytes, multum_context *context) {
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

static multum_status attempt(run *r, const mt_task *t, size_t bytes, multum_context *context,
                             multum_bake_report *report) {
    mt_call call;
    reserve(r, t, bytes, context);
    if (mt_begin(&call, context))
        r->schedule->bake(&call, r->schedule->job, t->item, report);
    const multum_status status = mt_end(&call);
    release(r, bytes);
    return status;
}

static void run_task(void *argument, int index, int worker) {
    (void)worker;
    run *r = argument;
    const mt_task *t = &r->schedule->tasks[index];
    share progress = {r, t->cost};
    multum_context context = mt_worker_context(r->call);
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
    r->schedule->finished(r->schedule->job, t->item, status, context.error, &report);
    pthread_mutex_unlock(&r->lock);
    count_cost(&progress, t->cost);
}

bool mt_run_schedule(mt_call *call, const mt_schedule *schedule) {
    const size_t limit = call->context->memory_limit;
    run r = {call,
             schedule,
             mt_min(mt_file_workers(call), schedule->count),
             PTHREAD_MUTEX_INITIALIZER,
             PTHREAD_COND_INITIALIZER,
             .room = limit ? limit - call->memory_used : mt_machine_memory() / 2};
    for (int i = 0; i < schedule->count; i++)
        r.cost_left += schedule->tasks[i].cost;
    return mt_start_stage(call, "bake", r.cost_left) &&
           mt_parallel_for(call, r.workers, schedule->count, run_task, &r);
}
