/* Each worker takes the next item from a shared counter, so uneven items balance themselves. */
#include "base/scheduler/loop.h"

#include "base/machine.h"
#include "base/maths.h"

/* Starting a thread costs about as much as filtering this many texels. */
enum { TEXELS_PER_WORKER = 1 << 17 };

int mt_thread_count(mt_call *call) {
    const multum_context *context = call->context;
    if (call->threads)
        return call->threads;
    if (context->threads)
        call->threads = (int)mt_min_size(context->threads, MULTUM_MAX_THREADS);
    else if (context->pool)
        call->threads = mt_pool_size(context->pool);
    else
        call->threads = mt_min(mt_available_cores(), MULTUM_MAX_THREADS);
    return call->threads;
}

int mt_workers_for(mt_call *call, uint64_t texels) {
    const uint64_t deserved = texels / TEXELS_PER_WORKER;
    return deserved < 2 ? 1 : (int)mt_min_size(deserved, (size_t)mt_thread_count(call));
}

void mt_drain_loop(void *argument, size_t worker) {
    mt_loop *loop = argument;
    while (mt_ok(loop->call)) {
        const int index = atomic_fetch_add_explicit(&loop->next, 1, memory_order_relaxed);
        if (index >= loop->count)
            return;
        loop->item(loop->job, index, (int)worker);
    }
}

static void run_on_pool(multum_pool *pool, mt_loop *loop, int workers) {
    mt_offer offer = {
        .run = mt_drain_loop, .argument = loop, .next_worker = 1, .end_worker = workers};
    mt_make_offer(pool, &offer);
    mt_drain_loop(loop, 0);
    if (loop->has_long_items)
        mt_step_out(pool);
    mt_withdraw_offer(pool, &offer);
    if (loop->has_long_items)
        mt_step_in(pool);
}

bool mt_run_loop(mt_loop *loop, int workers) {
    const multum_jobs *jobs = &loop->call->context->jobs;
    workers = mt_min(workers, loop->count);
    multum_pool *pool = workers > 1 ? mt_pool_of(loop->call) : NULL;
    if (pool)
        run_on_pool(pool, loop, workers);
    else if (workers > 1 && jobs->run)
        jobs->run(jobs->user, mt_drain_loop, loop, (size_t)workers);
    else
        mt_drain_loop(loop, 0);
    return mt_ok(loop->call);
}

bool mt_parallel_for(mt_call *call, int workers, int count, mt_item *item, void *job) {
    mt_loop loop = {.call = call, .item = item, .job = job, .count = count};
    return mt_run_loop(&loop, workers);
}

typedef struct bands {
    mt_band *band;
    void *job;
    int rows, height;
} bands;

static void run_band(void *argument, int index, int worker) {
    (void)worker;
    const bands *all = argument;
    all->band(all->job, index * all->rows, mt_min((index + 1) * all->rows, all->height));
}

bool mt_for_bands(mt_call *call, int width, int height, mt_band *band, void *job) {
    bands all = {
        .band = band, .job = job, .rows = mt_ceil_div(TEXELS_PER_WORKER, width), .height = height};
    const int workers = mt_workers_for(call, (uint64_t)width * (uint64_t)height);
    return mt_parallel_for(call, workers, mt_ceil_div(height, all.rows), run_band, &all);
}
