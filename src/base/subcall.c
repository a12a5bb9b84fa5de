#include "base/subcall.h"

#include "base/machine.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "base/progress.h"

enum { STEPS = 1000 }; /* of progress, per item */

typedef struct family {
    mt_call *parent;
    mt_subcall *run;
    void *job;
    int workers;
    size_t reserved; /* bytes left to the other workers */
} family;

typedef struct share {
    mt_call *parent;
    mt_job_progress progress;
    int steps_counted;
} share;

static bool count_steps(share *s, int steps) {
    const int more = mt_max(steps - s->steps_counted, 0);
    s->steps_counted += more;
    return mt_advance(s->parent, (size_t)more);
}

static bool count_share(void *user, const char *stage, float fraction) {
    share *s = user;
    return count_steps(s, (int)(mt_follow_stage(&s->progress, stage, fraction) * STEPS));
}

static void run_child(void *argument, int index, int worker) {
    (void)worker;
    const family *f = argument;
    mt_call *parent = f->parent, child;
    const bool alone = f->workers == 1;
    share progress = {.parent = parent};
    multum_context context = *parent->context;
    context.threads = alone ? (unsigned)parent->threads : 1;
    if (context.progress.report)
        context.progress = (multum_progress){count_share, &progress};
    mt_begin(&child, &context);
    child.memory_used = parent->memory_used + f->reserved;
    if (alone)
        child.pool = parent->pool;
    f->run(&child, f->job, index);
    if (alone)
        parent->pool = child.pool, child.pool = NULL;
    const multum_status status = mt_end(&child);
    if (status)
        mt_record_error(parent, status, "%s", context.error);
    count_steps(&progress, STEPS);
}

static int choose_workers(mt_call *call, const mt_subcalls *items) {
    const multum_context *context = call->context;
    const int workers =
        mt_min(mt_workers_for(call, items->texels * (uint64_t)items->count), items->count);
    const int within = items->is_serial ? 1 : mt_workers_for(call, items->texels);
    if (context->allocator.allocate || within >= workers)
        return 1;
    /* Working side by side must not be what passes the cap, or what fills the machine. */
    const size_t room = context->memory_limit ? context->memory_limit - call->memory_used
                                              : mt_min_size(call->memory_used / 2 + 1024 * MT_MIB,
                                                            mt_machine_memory() / 4);
    return mt_max((int)mt_min_size((size_t)workers, room / (2 * items->bytes + MT_MIB)), 1);
}

bool mt_run_subcalls(mt_call *call, mt_subcalls items, mt_subcall *run, void *job) {
    if (items.count == 1) {
        run(call, job, 0);
        return mt_ok(call);
    }
    const int workers = choose_workers(call, &items);
    family f = {call, run, job, workers, (size_t)(workers - 1) * items.bytes};
    const char *subject = call->subject;
    call->subject = NULL; /* a child's message names its own file */
    const bool done = mt_start_stage(call, items.stage, (size_t)items.count * STEPS) &&
                      mt_parallel_for(call, workers, items.count, run_child, &f);
    call->subject = subject;
    return done;
}
