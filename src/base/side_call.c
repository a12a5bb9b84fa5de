#include "base/side_call.h"

#include "base/memory.h"
#include "base/parallel.h"

static bool parent_goes_on(void *user, const char *stage, float fraction) {
    (void)stage, (void)fraction;
    return mt_ok(user);
}

static void *run(void *argument) {
    mt_side_call *side = argument;
    side->work(&side->call, side->job);
    return NULL;
}

void mt_start_side_call(mt_side_call *side, mt_call *parent, mt_side_work *work, void *job) {
    const multum_context *given = parent->context;
    if (given->allocator.allocate || given->memory_limit || !mt_may_start_thread(parent))
        return;
    *side = (mt_side_call){
        parent, .context = {.cpu = parent->cpu, .threads = 1, .progress = {parent_goes_on, parent}},
        work, job};
    side->running = mt_begin(&side->call, &side->context) &&
                    pthread_create(&side->thread, NULL, run, side) == 0;
}

bool mt_join_side_call(mt_side_call *side) {
    if (!side->running)
        return false;
    pthread_join(side->thread, NULL);
    if (mt_ok(&side->call))
        mt_adopt_all(side->parent, &side->call);
    side->running = false;
    return mt_end(&side->call) == MULTUM_OK;
}
