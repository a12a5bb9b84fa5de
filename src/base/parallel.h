/* Parallel-for over the caller's job system, or over a pool that lives as long as the call. */
#ifndef MT_BASE_PARALLEL_H
#define MT_BASE_PARALLEL_H

#include "base/call.h"

int mt_thread_count(mt_call *call);

/* For work beside the calling thread's. A caller that lends its job system wants no other threads.
 */
bool mt_may_start_thread(mt_call *call);

/* How many workers a job deserves, given its cost in texels of plain filtering. At least 1. */
int mt_workers_for(mt_call *call, uint64_t texels);

/* `worker` is below the job's worker count, and no two items run on one worker at once. */
typedef void mt_item(void *job, int index, int worker);

/* Runs `count` items. Stops early, and returns false, if the call fails or is cancelled. */
bool mt_parallel_for(mt_call *call, int workers, int count, mt_item *item, void *job);

/* The same over bands of rows, for jobs that need no memory per worker. */
typedef void mt_band(void *job, int first_row, int end_row);
bool mt_for_bands(mt_call *call, int width, int height, mt_band *band, void *job);

void mt_stop_threads(mt_call *call);

#endif
