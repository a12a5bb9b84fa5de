/* How a call runs: its memory, threads, progress and error message. */
#ifndef MULTUM_CONTEXT_H
#define MULTUM_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MULTUM_VERSION "0.3.0"

#if defined(__GNUC__) && !defined(_WIN32)
#define MULTUM_API __attribute__((visibility("default")))
#else
#define MULTUM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The MULTUM_VERSION that the library was built with, which a shared library's user may not have.
 */
MULTUM_API const char *multum_version(void);

#define MULTUM_STATUS_LIST(X)                                 \
    X(MULTUM_OK, "done")                                      \
    X(MULTUM_ERROR_ARGUMENT, "invalid argument")              \
    X(MULTUM_ERROR_IO, "a file could not be read or written") \
    X(MULTUM_ERROR_CORRUPT, "the input is damaged")           \
    X(MULTUM_ERROR_UNSUPPORTED, "the input is not supported") \
    X(MULTUM_ERROR_LIMIT, "the job is over a limit")          \
    X(MULTUM_ERROR_MEMORY, "out of memory")                   \
    X(MULTUM_ERROR_CANCELLED, "cancelled")

#define MULTUM_STATUS_ENUMERATOR(name, text) name,
typedef enum multum_status { MULTUM_STATUS_LIST(MULTUM_STATUS_ENUMERATOR) } multum_status;
#undef MULTUM_STATUS_ENUMERATOR

/* A few fixed words for a status. `multum_context.error` has the particulars. */
MULTUM_API const char *multum_status_text(multum_status status);

/* Give both functions or neither. They are called only on the thread that called the library,
 * unless `is_thread_safe`. `allocate` returns NULL on failure; any alignment will do. Third-party
 * decoders and codecs take their working memory from malloc. */
typedef struct multum_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
    /* Any threads may call them at once. With a lent job system, files and layers are baked side by
     * side only if this is set. */
    bool is_thread_safe;
} multum_allocator;

typedef void multum_task(void *argument, size_t index);

/* A borrowed job system. `run` calls `task(argument, i)` once for each i below `count`, in any
 * order and on any threads, and returns when all have returned. Running them one after another is
 * allowed. `count` is at most `multum_context.threads`. */
typedef struct multum_jobs {
    void (*run)(void *user, multum_task *task, void *argument, size_t count);
    void *user;
} multum_jobs;

/* `report` gets a stage name (such as "read", "filter", "encode" or "write"; "plan", "check",
 * "bake" or "audit" for several files) and how much of that stage is done, from 0 to 1; a stage may
 * start over. It returns false to cancel. It may be called on any worker thread, but never on two
 * at once. */
typedef struct multum_progress {
    bool (*report)(void *user, const char *stage, float fraction);
    void *user;
} multum_progress;

/* The vector instructions to use. Every choice gives the same bytes. */
typedef enum multum_cpu {
    MULTUM_CPU_BEST,
    MULTUM_CPU_BASELINE, /* SSE2 or NEON */
    MULTUM_CPU_AVX2,
    MULTUM_CPU_AVX512
} multum_cpu;

MULTUM_API bool multum_cpu_supported(multum_cpu cpu);

/* Threads that outlive a call. Without one, a large job starts its own and ends them again. */
typedef struct multum_pool multum_pool;

#define MULTUM_MAX_THREADS 256
#define MULTUM_ERROR_SIZE 1024

/* Settings that never change a result, and the last error. It needs no set-up or clean-up. */
typedef struct multum_context {
    multum_allocator allocator;
    size_t memory_limit; /* bytes that one call may hold; 0: the machine's or container's memory */
    multum_jobs jobs;
    unsigned threads; /* 0: as many as the pool has, or else one per available core */
    multum_cpu cpu;
    multum_progress progress;
    char error[MULTUM_ERROR_SIZE]; /* after a failure, one line: the file, the cause, the fix */
    multum_pool *pool;             /* optional; not used beside `jobs` */
    /* An error names an option by its field, as `max_size`. With this it says --max-size. */
    bool command_line_errors;
} multum_context;

/* Makes a pool for the context's number of threads, of which the calling one is the first. The
 * others start when they are first needed, and sleep between jobs. Calls on several threads may
 * share a pool. Free it once none is running; NULL is allowed. */
MULTUM_API multum_status multum_pool_create(multum_context *context, multum_pool **pool);
MULTUM_API void multum_pool_free(multum_pool *pool);

#ifdef __cplusplus
}
#endif
#endif
