/* What the fuzz targets share. Each uses only the public API, and aborts if that breaks its
 * contract. */
#ifndef MULTUM_FUZZ_H
#define MULTUM_FUZZ_H

#include <multum/multum.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline _Noreturn void fail_requirement(int line, const char *condition) {
    fprintf(stderr, "line %d: %s\n", line, condition);
    abort();
}

#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(__LINE__, #condition))

/* The cap is low, so that each run is quick. */
static inline multum_context small_context(void) {
    return (multum_context){.memory_limit = 6 << 20, .threads = 1};
}

/* Whether a call succeeded. A failure must come with one line of explanation. */
static inline bool succeeded(multum_status status, const multum_context *context) {
    REQUIRE(!status == !context->error[0] && !strchr(context->error, '\n'));
    return !status;
}

static inline void save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

enum { SCRATCH_PATH_SIZE = 256 };

/* A file's path in a folder of this process's own, under TMPDIR. Whoever runs it clears that. */
static inline const char *scratch_path(const char *name, char path[SCRATCH_PATH_SIZE]) {
    const char *parent = getenv("TMPDIR");
    const int length = snprintf(path, SCRATCH_PATH_SIZE, "%.128s/multum-fuzz-%ld",
                                parent ? parent : "/tmp", (long)getpid());
    mkdir(path, 0700);
    snprintf(path + length, SCRATCH_PATH_SIZE - (size_t)length, "/%s", name);
    return path;
}

#endif
