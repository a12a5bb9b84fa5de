#include "base/call.h"

#include "base/cpu.h"
#include "base/maths.h"
#include "base/memory.h"

bool mt_begin(mt_call *call, multum_context *context) {
    static const multum_context defaults;
    *call = (mt_call){.context = context ? context : &defaults,
                      .error = context ? context->error : NULL,
                      .reporting = ATOMIC_FLAG_INIT};
    if (call->error)
        call->error[0] = '\0';
    const multum_context *settings = call->context;
    if (!settings->allocator.allocate != !settings->allocator.release)
        return MT_FAIL(call, ARGUMENT, "an allocator needs both allocate and release");
    if (!multum_cpu_supported(settings->cpu))
        return MT_FAIL(call, UNSUPPORTED,
                       "this processor lacks the instruction set asked for; leave --cpu out");
    call->cpu = settings->cpu == MULTUM_CPU_BEST ? mt_best_cpu() : settings->cpu;
    return true;
}

multum_status mt_end(mt_call *call) {
    multum_pool_free(call->own_pool);
    mt_release_list(call->blocks);
    return (multum_status)atomic_load(&call->status);
}

bool mt_start_stage(mt_call *call, const char *stage, size_t work) {
    if (call->in_trial)
        return mt_advance(call, 0);
    call->stage = stage;
    call->work_total = work ? work : 1;
    atomic_store_explicit(&call->work_done, 0, memory_order_relaxed);
    return mt_advance(call, 0);
}

bool mt_advance(mt_call *call, size_t work) {
    const multum_progress *progress = &call->context->progress;
    if (!progress->report || !call->stage)
        return mt_ok(call);
    atomic_fetch_add(&call->work_done, call->in_trial ? 0 : work);
    if (mt_ok(call) && !atomic_flag_test_and_set(&call->reporting)) {
        const size_t done = mt_min_size(atomic_load(&call->work_done), call->work_total);
        if (!progress->report(progress->user, call->stage, (float)done / (float)call->work_total))
            mt_record_error(call, MULTUM_ERROR_CANCELLED, "cancelled");
        atomic_flag_clear(&call->reporting);
    }
    return mt_ok(call);
}

void mt_begin_trial(mt_call *call) {
    call->in_trial = true;
}

bool mt_end_trial(mt_call *call, size_t work) {
    call->in_trial = false;
    return mt_advance(call, work);
}
