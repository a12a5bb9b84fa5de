/* A loop's items as a queue, which tasks build on too. */
#ifndef MT_BASE_SCHEDULER_LOOP_H
#define MT_BASE_SCHEDULER_LOOP_H

#include "base/scheduler.h"

typedef struct mt_loop {
    mt_call *call;
    mt_item *item;
    void *job;
    int count;
    bool has_long_items;
    atomic_int next;
} mt_loop;

/* Takes items from the argument, an mt_loop, until none is left, or the call has failed. */
void mt_drain_loop(void *argument, size_t worker);

bool mt_run_loop(mt_loop *loop, int workers);

#endif
