/* Whoever has parallel work offers it to the pool and starts on it too, so work never waits for a
 * thread, and offers may nest without deadlock. Free threads take the oldest offer that has a place
 * left. Threads are started only when an offer finds none free, and they sleep between offers:
 * spinning would take the cores from zstd and from other processes. */
#include "base/scheduler/pool.h"

#include "base/machine.h"
#include "base/maths.h"

#include <pthread.h>
#include <stdlib.h>

struct multum_pool {
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t offered, left;
    mt_offer *offers;
    int size;    /* the threads that work at once, with the calling one */
    int allowed; /* of the pool's own */
    int busy, started;
    bool is_stopping;
    pthread_t threads[MULTUM_MAX_THREADS];
};

static mt_offer *first_open_offer(const multum_pool *pool) {
    mt_offer *offer = pool->busy < pool->allowed ? pool->offers : NULL;
    while (offer && offer->next_worker == offer->end_worker)
        offer = offer->next;
    return offer;
}

static void *work(void *argument) {
    multum_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        mt_offer *offer = first_open_offer(pool);
        if (!offer) {
            pthread_cond_wait(&pool->offered, &pool->lock);
            continue;
        }
        const int worker = offer->next_worker++;
        offer->running++;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        offer->run(offer->argument, (size_t)worker);
        pthread_mutex_lock(&pool->lock);
        pool->busy--;
        if (--offer->running == 0)
            pthread_cond_broadcast(&pool->left);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Wakes or starts a thread for each open place. One that fails to start leaves its share to the
 * others. */
static void call_threads(multum_pool *pool) {
    int places = 0;
    for (const mt_offer *offer = pool->offers; offer; offer = offer->next)
        places += offer->end_worker - offer->next_worker;
    const int wanted = mt_min(pool->busy + places, mt_min(pool->allowed, MULTUM_MAX_THREADS));
    for (int i = pool->busy; i < mt_min(wanted, pool->started); i++)
        pthread_cond_signal(&pool->offered);
    while (pool->started < wanted &&
           pthread_create(&pool->threads[pool->started], NULL, work, pool) == 0)
        pool->started++;
}

bool mt_make_offer(multum_pool *pool, mt_offer *offer) {
    offer->running = 0;
    offer->next = NULL;
    pthread_mutex_lock(&pool->lock);
    mt_offer **end = &pool->offers;
    while (*end)
        end = &(*end)->next;
    *end = offer;
    call_threads(pool);
    const bool has_threads = pool->started > 0;
    pthread_mutex_unlock(&pool->lock);
    return has_threads;
}

void mt_withdraw_offer(multum_pool *pool, mt_offer *offer) {
    pthread_mutex_lock(&pool->lock);
    mt_offer **link = &pool->offers;
    while (*link != offer)
        link = &(*link)->next;
    *link = offer->next;
    while (offer->running)
        pthread_cond_wait(&pool->left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void allow(multum_pool *pool, int more) {
    pthread_mutex_lock(&pool->lock);
    pool->allowed += more;
    call_threads(pool);
    pthread_mutex_unlock(&pool->lock);
}

void mt_step_out(multum_pool *pool) {
    allow(pool, 1);
}

void mt_step_in(multum_pool *pool) {
    allow(pool, -1);
}

int mt_pool_size(const multum_pool *pool) {
    return pool->size;
}

static multum_pool *new_pool(unsigned threads) {
    const size_t asked = threads ? threads : (size_t)mt_available_cores();
    const int size = (int)mt_min_size(asked, MULTUM_MAX_THREADS);
    multum_pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (multum_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .offered = PTHREAD_COND_INITIALIZER,
                              .left = PTHREAD_COND_INITIALIZER,
                              .size = size,
                              .allowed = size - 1};
    return pool;
}

multum_pool *mt_pool_of(mt_call *call) {
    const multum_context *context = call->context;
    if (context->jobs.run)
        return NULL;
    if (context->pool)
        return context->pool;
    if (!call->own_pool)
        call->own_pool = new_pool(context->threads);
    return call->own_pool;
}

multum_status multum_pool_create(multum_context *context, multum_pool **pool) {
    mt_call call;
    if (pool)
        *pool = NULL;
    if (mt_begin(&call, context) && mt_require(&call, pool, "a pool to fill")) {
        *pool = new_pool(call.context->threads);
        if (!*pool)
            mt_record_error(&call, MULTUM_ERROR_MEMORY, "out of memory; free some");
    }
    return mt_end(&call);
}

void multum_pool_free(multum_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->offered);
    pthread_cond_destroy(&pool->left);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
