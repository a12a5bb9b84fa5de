/* The threads behind base/scheduler.h. */
#ifndef MT_BASE_SCHEDULER_POOL_H
#define MT_BASE_SCHEDULER_POOL_H

#include "base/call.h"

/* Work that free threads may join, each with the next worker's number. */
typedef struct mt_offer {
    multum_task *run;
    void *argument;
    int next_worker, end_worker;
    /* The pool's own. */
    int running;
    struct mt_offer *next;
} mt_offer;

/* The context's pool, or else one that lasts as long as the call. NULL if the caller has lent a job
 * system, and if there is no memory for one. */
multum_pool *mt_pool_of(mt_call *call);

int mt_pool_size(const multum_pool *pool);

/* mt_withdraw_offer must follow, and waits for those who have joined. Returns false if the pool has
 * no thread and can start none. */
bool mt_make_offer(multum_pool *pool, mt_offer *offer);
void mt_withdraw_offer(multum_pool *pool, mt_offer *offer);

/* For a thread that is about to wait for long: until it is back, another may work in its place. */
void mt_step_out(multum_pool *pool);
void mt_step_in(multum_pool *pool);

#endif
