/* Bakes files side by side within the memory cap, so that one's decoding overlaps another's work.
 */
#ifndef MT_PROJECT_SCHEDULE_H
#define MT_PROJECT_SCHEDULE_H

#include "base/call.h"
#include "multum/bake.h"

typedef struct mt_task {
    void *item;
    size_t cost, bytes; /* estimates: its work in texels, and its memory */
} mt_task;

/* From the source's header; a file that cannot be read costs next to nothing. Safe on any thread.
 */
mt_task mt_estimate_task(const mt_call *call, const multum_source *source,
                         const multum_bake_options *options, void *item);

typedef struct mt_schedule {
    const mt_task *tasks; /* they start in this order */
    int count;
    /* Runs as a call of its own, on any thread, and again if its estimate was too low. */
    void (*bake)(mt_call *call, void *job, void *item, multum_bake_report *report);
    /* Runs on any thread, but never beside itself or the caller's progress callback. */
    void (*finished)(void *job, void *item, multum_status status, const char *error,
                     const multum_bake_report *report);
    void *job;
} mt_schedule;

/* A task that fails does not fail the call. */
bool mt_run_schedule(mt_call *call, const mt_schedule *schedule);

/* How many files may be worked on at once. */
int mt_file_workers(mt_call *call);

/* For the calls that such a worker makes: one thread, and no progress. */
multum_context mt_worker_context(const mt_call *call);

#endif
