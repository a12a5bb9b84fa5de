#include "base/memory.h"
#include "base/scheduler.h"

static bool parent_goes_on(void *parent, const char *stage, float fraction) {
    (void)stage;
    (void)fraction;
    return mt_ok(parent);
}

static void run_aside(void *argument, size_t worker) {
    (void)worker;
    mt_aside *aside = argument;
    aside->work(&aside->call, aside->job);
    atomic_store(&aside->has_run, true);
}

void mt_start_aside(mt_aside *aside, mt_call *parent, bool allocates, mt_aside_work *work,
                    void *job) {
    const multum_context *given = parent->context;
    if ((allocates && (given->allocator.allocate || given->memory_limit)) ||
        mt_thread_count(parent) == 1 || !mt_pool_of(parent))
        return;
    *aside = (mt_aside){.parent = parent,
                        .context = {.cpu = parent->cpu,
                                    .threads = 1,
                                    .progress = {parent_goes_on, parent},
                                    .command_line_errors = parent->context->command_line_errors},
                        .work = work,
                        .job = job,
                        .offer = {.run = run_aside, .argument = aside, .end_worker = 1}};
    mt_begin(&aside->call, &aside->context);
    mt_make_offer(mt_pool_of(parent), &aside->offer);
}

bool mt_join_aside(mt_aside *aside) {
    mt_call *parent = aside->parent;
    if (!parent)
        return false;
    mt_withdraw_offer(mt_pool_of(parent), &aside->offer);
    aside->parent = NULL;
    if (mt_ok(&aside->call))
        mt_adopt_all(parent, &aside->call);
    return mt_end(&aside->call) == MULTUM_OK && atomic_load(&aside->has_run);
}
