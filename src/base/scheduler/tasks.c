/* Tasks are a loop whose items are calls. Each reserves its estimated memory before it starts, gets
 * threads by its share of the work that is left, so that the last and the largest do not leave
 * cores idle, and reports its stages as a share of the parent's one stage. */
#include "base/machine.h"
#include "base/maths.h"
#include "base/progress.h"
#include "base/scheduler/relay.h"

typedef struct task_run {
    mt_call *parent;
    const mt_tasks *tasks;
    mt_task *run;
    void *job;
    int workers;
    multum_context context; /* what each task's starts as */
    mt_relay *relay;        /* or NULL */
    mt_mutex callback_lock; /* keeps `finished` and the progress callback apart */
    mt_mutex lock;          /* guards all that follows */
    pthread_cond_t room_freed;
    uint64_t room, reserved, work_left;
} task_run;

/* Even the smallest task has some steps of progress. */
static uint64_t work_of(const mt_tasks *tasks, int index) {
    enum { FEWEST_STEPS = 1000 };
    return FEWEST_STEPS + (tasks->costs ? tasks->costs[index].texels : tasks->texels);
}

static uint64_t bytes_of(const mt_tasks *tasks, int index) {
    return tasks->costs ? tasks->costs[index].bytes : 2 * tasks->bytes + MT_MIB;
}

typedef struct task {
    task_run *all;
    int index;
    multum_context context;
    multum_status status;
    mt_job_progress progress;
    uint64_t work_counted;
} task;

static bool count_work(task *self, uint64_t reached) {
    const uint64_t more = reached > self->work_counted ? reached - self->work_counted : 0;
    self->work_counted += more;
    mt_lock(&self->all->callback_lock);
    const bool going = mt_advance(self->all->parent, (size_t)more);
    mt_unlock(&self->all->callback_lock);
    return going;
}

static bool report_progress(void *user, const char *stage, float fraction) {
    task *self = user;
    const double done = mt_follow_stage(&self->progress, stage, fraction);
    return count_work(self, (uint64_t)(done * (double)work_of(self->all->tasks, self->index)));
}

/* Waits until `bytes` are free, or nothing else runs. Returns the threads that the task may use. */
static int reserve(const task *self, uint64_t bytes) {
    task_run *all = self->all;
    mt_lock(&all->lock);
    while (all->reserved && all->reserved + bytes > all->room)
        pthread_cond_wait(&all->room_freed, &all->lock);
    all->reserved += bytes;
    const double share = 2 * (double)work_of(all->tasks, self->index) / (double)all->work_left;
    mt_unlock(&all->lock);
    const int threads = all->parent->threads;
    if (all->workers == 1)
        return threads;
    /* A lent job system is not asked to run jobs from within its own. */
    if (all->context.jobs.run)
        return 1;
    return bytes == all->room ? threads : mt_clamp((int)(share * threads + 0.999), 1, threads);
}

static void release(task_run *all, uint64_t bytes) {
    mt_lock(&all->lock);
    all->reserved -= bytes;
    pthread_cond_broadcast(&all->room_freed);
    mt_unlock(&all->lock);
}

/* A task that can be run again is held to what it reserved. Any other gets what its siblings are
 * expected to leave. */
static void attempt(task *self, uint64_t bytes) {
    task_run *all = self->all;
    const mt_tasks *tasks = all->tasks;
    self->context.threads = (unsigned)reserve(self, bytes);
    if (tasks->finished && self->context.memory_limit)
        self->context.memory_limit = (size_t)(bytes ? bytes : 1);
    mt_call call;
    mt_begin(&call, &self->context);
    if (!tasks->finished)
        call.memory_used = all->parent->memory_used + (size_t)(all->workers - 1) * tasks->bytes;
    call.machine_memory = all->parent->machine_memory;
    all->run(&call, all->job, self->index);
    self->status = mt_end(&call);
    release(all, bytes);
}

static void tell_outcome(void *argument) {
    const task *self = argument;
    self->all->tasks->finished(self->all->job, self->index, self->status, self->context.error);
}

static void finish(task *self) {
    task_run *all = self->all;
    const uint64_t work = work_of(all->tasks, self->index);
    mt_lock(&all->lock);
    all->work_left -= work;
    mt_unlock(&all->lock);
    if (all->tasks->finished) {
        mt_lock(&all->callback_lock);
        if (all->relay)
            mt_relay_call(all->relay, tell_outcome, self);
        else
            tell_outcome(self);
        mt_unlock(&all->callback_lock);
    } else if (self->status) {
        mt_record_error(all->parent, self->status, "%s", self->context.error);
    }
    count_work(self, work);
}

static void run_task(void *argument, int index, int worker) {
    (void)worker;
    task_run *all = argument;
    task self = {.all = all, .index = index, .context = all->context};
    if (self.context.progress.report)
        self.context.progress = (multum_progress){report_progress, &self};
    const uint64_t wanted = bytes_of(all->tasks, index);
    const uint64_t bytes = all->workers > 1 && wanted < all->room ? wanted : all->room;
    attempt(&self, bytes);
    if (self.status == MULTUM_ERROR_LIMIT && all->tasks->finished && self.context.memory_limit &&
        bytes < all->room)
        attempt(&self, all->room);
    finish(&self);
}

static bool needs_relay(const multum_context *context) {
    return context->allocator.allocate && !context->allocator.is_thread_safe;
}

static int count_workers(mt_call *call, const mt_tasks *tasks) {
    const int threads = mt_thread_count(call);
    /* The calling thread is inside a lent job system's run, and cannot answer requests there. */
    if (needs_relay(call->context) && call->context->jobs.run)
        return 1;
    if (tasks->costs)
        return mt_min(threads, tasks->count);
    const uint64_t texels = tasks->texels * (uint64_t)tasks->count;
    const int workers = mt_min(mt_workers_for(call, texels), tasks->count);
    const int within_one = tasks->is_serial ? 1 : mt_workers_for(call, tasks->texels);
    return within_one >= workers ? 1 : workers;
}

/* Working side by side must not be what passes the cap, or what fills the machine. The parts of one
 * texture add at most a gibibyte, and half of what it holds already. */
static uint64_t find_room(mt_call *call, const mt_tasks *tasks, int workers) {
    const size_t limit = call->context->memory_limit;
    if (limit)
        return limit > call->memory_used ? limit - call->memory_used : 0;
    if (workers == 1)
        return UINT64_MAX;
    if (!call->machine_memory)
        call->machine_memory = mt_machine_memory();
    if (tasks->costs)
        return call->machine_memory / 2;
    return mt_min_size(call->memory_used / 2 + 1024 * MT_MIB, call->machine_memory / 4);
}

static void run_side_by_side(task_run *all) {
    mt_loop loop = {.call = all->parent,
                    .item = run_task,
                    .job = all,
                    .count = all->tasks->count,
                    .has_long_items = true};
    if (all->workers == 1 || !needs_relay(&all->context) || !all->context.pool) {
        mt_run_loop(&loop, needs_relay(&all->context) ? 1 : all->workers);
        return;
    }
    mt_relay relay;
    mt_open_relay(&relay, &loop);
    all->relay = &relay;
    all->context.allocator = mt_relay_allocator(&relay);
    mt_run_relayed_loop(&relay, all->context.pool, all->workers);
    all->relay = NULL;
}

bool mt_run_tasks(mt_call *call, mt_tasks tasks, mt_task *run, void *job) {
    if (tasks.count == 1 && !tasks.finished) {
        run(call, job, 0);
        return mt_ok(call);
    }
    task_run all = {.parent = call,
                    .tasks = &tasks,
                    .run = run,
                    .job = job,
                    .workers = mt_max(count_workers(call, &tasks), 1),
                    .context = *call->context,
                    .callback_lock = MT_UNLOCKED,
                    .lock = MT_UNLOCKED,
                    .room_freed = PTHREAD_COND_INITIALIZER};
    all.room = find_room(call, &tasks, all.workers);
    if (!tasks.costs)
        all.workers = (int)mt_min_size((size_t)all.workers, all.room / bytes_of(&tasks, 0));
    all.workers = mt_max(all.workers, 1);
    all.context.pool = call->threads > 1 ? mt_pool_of(call) : NULL;
    for (int i = 0; i < tasks.count; i++)
        all.work_left += work_of(&tasks, i);
    const char *subject = call->subject;
    call->subject = NULL; /* a task's message names its own file */
    if (mt_start_stage(call, tasks.stage, (size_t)all.work_left))
        run_side_by_side(&all);
    call->subject = subject;
    return mt_ok(call);
}
