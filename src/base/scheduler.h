/* All of the library's parallel work, on one pool of threads or on the caller's job system.
 *
 *   a loop     runs items that allocate nothing, such as tiles or bands of rows
 *   tasks      are items that allocate, such as layers or files; each is a call of its own
 *   an aside   overlaps one piece of work with the calling thread's
 *
 * They nest: a task's loops are offered to the same pool, so threads that have no task left help
 * with the last ones. No result may depend on which worker ran an item. */
#ifndef MT_BASE_SCHEDULER_H
#define MT_BASE_SCHEDULER_H

#include "base/call.h"
#include "base/scheduler/pool.h"

int mt_thread_count(mt_call *call);

/* How many workers a job deserves, given its cost in texels of plain filtering. At least 1. */
int mt_workers_for(mt_call *call, uint64_t texels);

/* Loops */

/* `worker` is below the job's worker count, and no two items run on one worker at once. */
typedef void mt_item(void *job, int index, int worker);

/* Runs `count` items. Stops early, and returns false, if the call fails or is cancelled. */
bool mt_parallel_for(mt_call *call, int workers, int count, mt_item *item, void *job);

/* The same over bands of rows, for jobs that need no memory per worker. */
typedef void mt_band(void *job, int first_row, int end_row);
bool mt_for_bands(mt_call *call, int width, int height, mt_band *band, void *job);

/* Tasks */

/* Its outcome is the status of `call`. Nothing that it allocates may be used after it returns,
 * unless it is the only task and has no `finished`: that one runs on the parent call. */
typedef void mt_task(mt_call *call, void *job, int index);

/* Estimates. */
typedef struct mt_task_cost {
    uint64_t texels; /* as for mt_workers_for */
    uint64_t bytes;  /* that it allocates */
} mt_task_cost;

typedef struct mt_tasks {
    const char *stage;
    int count;
    uint64_t texels, bytes;    /* the cost of each */
    bool is_serial;            /* a task cannot use several threads itself */
    const mt_task_cost *costs; /* or else, one for each; they start in this order */
    /* If set, a task fails alone and this gets its outcome: on any thread, but never beside itself
     * or the progress callback. One that outgrows its bytes under a memory cap is run again. */
    void (*finished)(void *job, int index, multum_status status, const char *error);
} mt_tasks;

/* Each task waits until its memory fits beside that of the others. */
bool mt_run_tasks(mt_call *call, mt_tasks tasks, mt_task *run, void *job);

/* Asides */

typedef void mt_aside_work(mt_call *call, void *job);

/* Starts zeroed, and may be used again after it is joined. */
typedef struct mt_aside {
    mt_call *parent; /* NULL unless it is started */
    mt_call call;
    multum_context context;
    mt_aside_work *work;
    void *job;
    mt_offer offer;
    atomic_bool has_run;
} mt_aside;

/* The work runs as a call of its own, if a thread is free for it before it is joined. So whoever
 * starts it must be able to do without. One that allocates is not started under a caller's
 * allocator or memory cap. */
void mt_start_aside(mt_aside *aside, mt_call *parent, bool allocates, mt_aside_work *work,
                    void *job);

static inline bool mt_aside_is_pending(mt_aside *aside) {
    return aside->parent && !atomic_load(&aside->has_run);
}

/* Must follow. Returns whether the work was done; the parent then owns what it allocated. */
bool mt_join_aside(mt_aside *aside);

#endif
