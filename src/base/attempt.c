#include "base/attempt.h"

#include "base/memory.h"

mt_call *mt_begin_attempt(mt_attempt *attempt, mt_call *parent) {
    attempt->parent = parent;
    attempt->context = *parent->context;
    attempt->context.pool = parent->own_pool ? parent->own_pool : parent->context->pool;
    mt_begin(&attempt->call, &attempt->context);
    attempt->call.subject = parent->subject;
    attempt->call.memory_used = parent->memory_used;
    attempt->call.machine_memory = parent->machine_memory;
    return &attempt->call;
}

multum_status mt_end_attempt(mt_attempt *attempt) {
    attempt->parent->machine_memory = attempt->call.machine_memory;
    mt_adopt_all(attempt->parent, &attempt->call);
    const multum_status status = mt_end(&attempt->call);
    if (status == MULTUM_ERROR_CANCELLED || status == MULTUM_ERROR_MEMORY ||
        status == MULTUM_ERROR_LIMIT)
        mt_pass_on(attempt->parent, status, &attempt->context);
    return status;
}
