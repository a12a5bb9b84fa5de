#include "base/parallel.h"

#include "base/maths.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#ifdef MT_WITH_PTHREADPOOL
#include <pthreadpool.h>
#endif

/* Starting a thread costs about as much as filtering this many texels. */
enum { TEXELS_PER_WORKER = 1 << 17 };

static int available_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
#ifdef _WIN32
    return pthread_num_processors_np();
#else
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

int mt_thread_count(mt_call *call) {
    if (!call->threads) {
        const size_t asked = mt_min_size(call->context->threads, MULTUM_MAX_THREADS);
        call->threads = asked ? (int)asked : mt_clamp(available_cores(), 1, MULTUM_MAX_THREADS);
    }
    return call->threads;
}

bool mt_may_start_thread(mt_call *call) {
    return !call->context->jobs.run && mt_thread_count(call) > 1;
}

int mt_workers_for(mt_call *call, uint64_t texels) {
    const uint64_t deserved = texels / TEXELS_PER_WORKER;
    return deserved < 2 ? 1 : (int)mt_min_size(deserved, (size_t)mt_thread_count(call));
}

typedef struct queue {
    mt_call *call;
    mt_item *item;
    void *job;
    int count;
    atomic_int next;
} queue;

static void drain(void *argument, size_t worker) {
    queue *items = argument;
    while (mt_ok(items->call)) {
        const int index = atomic_fetch_add_explicit(&items->next, 1, memory_order_relaxed);
        if (index >= items->count)
            return;
        items->item(items->job, index, (int)worker);
    }
}

#ifdef MT_WITH_PTHREADPOOL
static void run_on_own_threads(mt_call *call, queue *items, size_t workers) {
    if (pthreadpool_get_threads_count(call->pool) < workers) {
        mt_stop_threads(call);
        call->pool = pthreadpool_create(workers); /* NULL runs the work on this thread */
    }
    /* Idle workers sleep: spinning would take the cores from zstd and from other processes. */
    pthreadpool_parallelize_1d(call->pool, drain, items, workers, PTHREADPOOL_FLAG_YIELD_WORKERS);
}

void mt_stop_threads(mt_call *call) {
    if (call->pool)
        pthreadpool_destroy(call->pool);
    call->pool = NULL;
}
#else
typedef struct helper {
    pthread_t thread;
    queue *items;
    size_t worker;
} helper;

static void *help(void *argument) {
    const helper *self = argument;
    drain(self->items, self->worker);
    return NULL;
}

/* A thread that fails to start leaves its share to the others. */
static void run_on_own_threads(mt_call *call, queue *items, size_t workers) {
    (void)call;
    helper helpers[MULTUM_MAX_THREADS];
    size_t count = 1;
    for (; count < workers; count++) {
        helpers[count] = (helper){.items = items, .worker = count};
        if (pthread_create(&helpers[count].thread, NULL, help, &helpers[count]))
            break;
    }
    drain(items, 0);
    while (--count)
        pthread_join(helpers[count].thread, NULL);
}

void mt_stop_threads(mt_call *call) {
    (void)call;
}
#endif

bool mt_parallel_for(mt_call *call, int workers, int count, mt_item *item, void *job) {
    queue items = {call, item, job, count, 0};
    const multum_jobs *jobs = &call->context->jobs;
    workers = mt_min(workers, count);
    if (workers <= 1)
        drain(&items, 0);
    else if (jobs->run)
        jobs->run(jobs->user, drain, &items, (size_t)workers);
    else
        run_on_own_threads(call, &items, (size_t)workers);
    return mt_ok(call);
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
    bands all = {band, job, mt_ceil_div(TEXELS_PER_WORKER, width), height};
    return mt_parallel_for(call, mt_workers_for(call, (uint64_t)width * (uint64_t)height),
                           mt_ceil_div(height, all.rows), run_band, &all);
}
