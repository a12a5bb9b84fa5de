/* The calling thread takes no task. It sleeps, and wakes to allocate or release for a task that
 * asks, which costs some microseconds; a bake makes few allocations, all of them outside its loops.
 */
#include "base/scheduler/relay.h"

typedef struct mt_request {
    void (*function)(void *argument);
    void *argument;
    bool is_answered;
    struct mt_request *next;
} mt_request;

void mt_open_relay(mt_relay *relay, mt_loop *loop) {
    *relay = (mt_relay){.allocator = loop->call->context->allocator,
                        .caller = mt_current_thread(),
                        .loop = loop,
                        .lock = MT_UNLOCKED,
                        .asked = PTHREAD_COND_INITIALIZER,
                        .answered = PTHREAD_COND_INITIALIZER};
}

void mt_relay_call(mt_relay *relay, void (*function)(void *argument), void *argument) {
    if (mt_is_current_thread(relay->caller)) {
        function(argument);
        return;
    }
    mt_lock(&relay->lock);
    mt_request request = {.function = function, .argument = argument, .next = relay->requests};
    relay->requests = &request;
    pthread_cond_signal(&relay->asked);
    while (!request.is_answered)
        pthread_cond_wait(&relay->answered, &relay->lock);
    mt_unlock(&relay->lock);
} /* NOLINT(clang-analyzer-core.StackAddressEscape): answering has taken it off the list */

typedef struct allocation {
    const multum_allocator *allocator;
    void *memory;
    size_t size;
} allocation;

static void allocate_here(void *argument) {
    allocation *asked = argument;
    asked->memory = asked->allocator->allocate(asked->allocator->user, asked->size);
}

static void release_here(void *argument) {
    const allocation *asked = argument;
    asked->allocator->release(asked->allocator->user, asked->memory, asked->size);
}

static void *allocate(void *user, size_t size) {
    mt_relay *relay = user;
    allocation asked = {.allocator = &relay->allocator, .size = size};
    mt_relay_call(relay, allocate_here, &asked);
    return asked.memory;
}

static void release(void *user, void *memory, size_t size) {
    mt_relay *relay = user;
    allocation asked = {.allocator = &relay->allocator, .memory = memory, .size = size};
    mt_relay_call(relay, release_here, &asked);
}

multum_allocator mt_relay_allocator(mt_relay *relay) {
    return (multum_allocator){
        .allocate = allocate, .release = release, .user = relay, .is_thread_safe = true};
}

static void drain(void *argument, size_t worker) {
    mt_relay *relay = argument;
    mt_lock(&relay->lock);
    relay->workers_inside++;
    mt_unlock(&relay->lock);
    mt_drain_loop(relay->loop, worker);
    mt_lock(&relay->lock);
    relay->workers_inside--;
    relay->is_drained = true;
    pthread_cond_signal(&relay->asked);
    mt_unlock(&relay->lock);
}

/* A worker that joins after this has ended finds no item, and so asks for nothing. */
static void answer_requests(mt_relay *relay) {
    mt_lock(&relay->lock);
    while (!relay->is_drained || relay->workers_inside) {
        mt_request *request = relay->requests;
        if (!request) {
            pthread_cond_wait(&relay->asked, &relay->lock);
            continue;
        }
        relay->requests = request->next;
        mt_unlock(&relay->lock);
        request->function(request->argument);
        mt_lock(&relay->lock);
        request->is_answered = true;
        pthread_cond_broadcast(&relay->answered);
    }
    mt_unlock(&relay->lock);
}

void mt_run_relayed_loop(mt_relay *relay, multum_pool *pool, int workers) {
    mt_offer offer = {.run = drain, .argument = relay, .end_worker = workers};
    mt_step_out(pool);
    if (!mt_make_offer(pool, &offer))
        drain(relay, 0);
    answer_requests(relay);
    mt_withdraw_offer(pool, &offer);
    mt_step_in(pool);
}
