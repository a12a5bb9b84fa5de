/* Work that is started early on a second thread, in the hope that its result will be wanted. It
 * may not run or may fail, so its caller must be able to do the same work itself. */
#ifndef MT_BASE_SIDE_CALL_H
#define MT_BASE_SIDE_CALL_H

#include "base/call.h"

#include <pthread.h>

typedef void mt_side_work(mt_call *call, void *job);

/* Starts zeroed. */
typedef struct mt_side_call {
    mt_call *parent, call;
    multum_context context;
    mt_side_work *work;
    void *job;
    bool running;
    pthread_t thread;
} mt_side_call;

/* Does nothing with a caller's allocator or memory cap, or where a thread is not ours to start. */
void mt_start_side_call(mt_side_call *side, mt_call *parent, mt_side_work *work, void *job);

/* Must follow. Returns whether the work was done; the parent then owns what it allocated. */
bool mt_join_side_call(mt_side_call *side);

#endif
