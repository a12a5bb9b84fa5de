/* Lets tasks run side by side under an allocator that only the calling thread may use. */
#ifndef MT_BASE_SCHEDULER_RELAY_H
#define MT_BASE_SCHEDULER_RELAY_H

#include "base/lock.h"
#include "base/scheduler/loop.h"

typedef struct mt_relay {
    multum_allocator allocator; /* the caller's */
    mt_thread_id caller;
    mt_loop *loop;
    mt_mutex lock; /* guards all that follows */
    pthread_cond_t asked, answered;
    struct mt_request *requests;
    int workers_inside;
    bool is_drained;
} mt_relay;

void mt_open_relay(mt_relay *relay, mt_loop *loop);

/* An allocator for any thread, whose calls reach the caller's on the calling thread. */
multum_allocator mt_relay_allocator(mt_relay *relay);

/* Has the calling thread run a function, and waits for it. */
void mt_relay_call(mt_relay *relay, void (*function)(void *argument), void *argument);

/* Runs the loop on the pool's threads alone, and answers their requests. */
void mt_run_relayed_loop(mt_relay *relay, multum_pool *pool, int workers);

#endif
