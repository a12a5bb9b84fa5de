/* The state of one public call: its first error, its memory and its threads.
 *
 * Internal functions return false (or NULL) after recording the error here. Memory belongs to the
 * call until it is handed over, so error paths have nothing to release. */
#ifndef MT_BASE_CALL_H
#define MT_BASE_CALL_H

#include "multum/context.h"

#include <stdatomic.h>

typedef struct mt_call {
    const multum_context *context;
    char *error;         /* NULL if the caller gave no context */
    const char *subject; /* the file that errors name, or NULL */
    multum_cpu cpu;      /* never MULTUM_CPU_BEST */
    atomic_int status;
    atomic_flag reporting;
    const char *stage;
    atomic_size_t work_done;
    size_t work_total;
    bool in_trial;
    struct multum_memory *blocks;
    size_t memory_used;
    uint64_t machine_memory; /* 0 until it is needed */
    int threads;             /* 0 until first needed */
    multum_pool *own_pool;   /* NULL until it is needed, and if the context has one */
} mt_call;

/* False if the context is invalid. mt_end must follow either way. */
bool mt_begin(mt_call *call, multum_context *context);

/* Releases what the call still owns. */
multum_status mt_end(mt_call *call);

/* Keeps the first error, from any thread. */
__attribute__((format(printf, 3, 4))) void mt_record_error(mt_call *call, multum_status status,
                                                           const char *format, ...);
#define MT_FAIL(call, status, ...) \
    (mt_record_error(call, MULTUM_ERROR_##status, __VA_ARGS__), false)

/* For the arguments of public functions. */
static inline bool mt_require(mt_call *call, bool given, const char *what) {
    return given || MT_FAIL(call, ARGUMENT, "the call needs %s", what);
}

static inline bool mt_ok(mt_call *call) {
    return atomic_load_explicit(&call->status, memory_order_relaxed) == MULTUM_OK;
}

/* Takes on the outcome of a public call that this one made with a copy of its context. */
bool mt_pass_on(mt_call *call, multum_status status, const multum_context *inner);

/* Starts a stage of `work` units; mt_advance counts them off from any thread. Both return false
 * once the call has failed or been cancelled. */
bool mt_start_stage(mt_call *call, const char *stage, size_t work);
bool mt_advance(mt_call *call, size_t work);

/* Between these, steps that would start stages of their own, as trial encodings do, only look for a
 * cancel. The second then counts `work` towards the stage that was running. */
void mt_begin_trial(mt_call *call);
bool mt_end_trial(mt_call *call, size_t work);

#endif
