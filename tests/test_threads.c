/* Threads: a pool that outlives its calls, and work side by side under a caller's allocator. */
#include "support.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SIDE = 640, FILES = 4 };

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks))
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

typedef struct baker {
    multum_context context;
    multum_image image;
    multum_texture texture;
    multum_status status;
} baker;

static void *bake_often(void *argument) {
    baker *b = argument;
    for (int i = 0; i < 5 && !b->status; i++) {
        multum_texture_free(&b->texture);
        b->status = multum_bake(&b->context, &b->image, NULL, &b->texture, NULL);
    }
    return NULL;
}

TEST(a_pool_keeps_its_threads_between_calls_and_may_be_shared) {
    seed(1);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, SIDE, SIDE, true);
    baker alone = {.context.threads = 3, .image = image_of(&source)};
    bake_often(&alone);
    const int before = count_threads();
    multum_pool *pool;
    assert_int_equal(multum_pool_create(&(multum_context){.threads = 3}, &pool), MULTUM_OK);
    baker bakers[2] = {{.context.pool = pool, .image = alone.image},
                       {.context.pool = pool, .image = alone.image}};
    bake_often(&bakers[0]);
    assert_in_range(count_threads(), before + 1, before + 2);
    pthread_t second;
    assert_int_equal(pthread_create(&second, NULL, bake_often, &bakers[1]), 0);
    bake_often(&bakers[0]);
    pthread_join(second, NULL);
    multum_pool_free(pool);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(bakers[i].status, MULTUM_OK);
        assert_same_texture(&bakers[i].texture, &alone.texture);
        multum_texture_free(&bakers[i].texture);
    }
    multum_texture_free(&alone.texture);
    multum_texture_free(&source);
}

typedef struct watcher {
    pthread_t caller;
    atomic_int allocations, held, calls_elsewhere;
    int at_first_report; /* the allocations when a file first reported its progress */
    int to_exceed;       /* that report waits for more than so many */
    int finished;
} watcher;

static void *allocate(void *user, size_t size) {
    watcher *w = user;
    w->calls_elsewhere += !pthread_equal(pthread_self(), w->caller);
    w->allocations++;
    w->held++;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size) {
    (void)size;
    watcher *w = user;
    w->calls_elsewhere += !pthread_equal(pthread_self(), w->caller);
    w->held--;
    free(memory);
}

/* Holds up the first file. Only another file's bake can allocate meanwhile. */
static bool hold_first_file(void *user, const char *stage, float fraction) {
    enum { PATIENCE = 30000 }; /* milliseconds */
    watcher *w = user;
    if (w->at_first_report || strcmp(stage, "bake") != 0 || fraction == 0)
        return true;
    for (int i = 0; i < PATIENCE && w->allocations <= w->to_exceed; i++)
        usleep(1000);
    w->at_first_report = w->allocations;
    return true;
}

static void count_finished(void *user, const char *input, const char *output,
                           const multum_bake_report *report, const char *error) {
    (void)input;
    (void)error;
    watcher *w = user;
    w->calls_elsewhere += !pthread_equal(pthread_self(), w->caller);
    w->finished += report != NULL;
    remove(output);
}

static void run_batch(const char *const *inputs, const char *folder, unsigned threads, watcher *w) {
    w->caller = pthread_self();
    multum_context own = {.allocator = {.allocate = allocate, .release = release, .user = w},
                          .threads = threads,
                          .progress = {hold_first_file, w}};
    const multum_batch batch = {.inputs = inputs,
                                .input_count = FILES,
                                .output = folder,
                                .finished = count_finished,
                                .user = w};
    assert_int_equal(multum_bake_batch(&own, &batch, NULL), MULTUM_OK);
    assert_int_equal(w->finished, FILES);
    assert_int_equal(w->calls_elsewhere, 0);
    assert_int_equal(w->held, 0);
}

TEST(a_batch_runs_side_by_side_while_only_the_calling_thread_allocates) {
    char folder[] = "/tmp/multum-threads-XXXXXX";
    char paths[FILES][TEMPORARY_PATH_SIZE];
    const char *inputs[FILES];
    assert_non_null(mkdtemp(folder));
    seed(2);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 64, 64, true);
    for (int i = 0; i < FILES; i++) {
        write_temporary(&source, paths[i]);
        inputs[i] = paths[i];
    }
    watcher serial = {0};
    run_batch(inputs, folder, 1, &serial);
    watcher parallel = {.to_exceed = serial.at_first_report};
    run_batch(inputs, folder, 3, &parallel);
    assert_true(parallel.at_first_report > serial.at_first_report);
    for (int i = 0; i < FILES; i++)
        remove(paths[i]);
    remove(folder);
    multum_texture_free(&source);
}

RUN_TESTS(T(a_pool_keeps_its_threads_between_calls_and_may_be_shared),
          T(a_batch_runs_side_by_side_while_only_the_calling_thread_allocates))
