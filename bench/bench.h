/* Timing and inputs for the benchmarks. */
#ifndef MULTUM_BENCH_H
#define MULTUM_BENCH_H

#include <fcntl.h>
#include <math.h>
#include <multum/multum.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

static inline void must(multum_status status, const multum_context *context) {
    if (status) {
        fprintf(stderr, "%s\n", context->error);
        exit(1);
    }
}

static inline const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static inline multum_cpu chosen_cpu(void) {
    const char *cpu = setting("MULTUM_CPU", "");
    return strcmp(cpu, "avx2") == 0       ? MULTUM_CPU_AVX2
           : strcmp(cpu, "baseline") == 0 ? MULTUM_CPU_BASELINE
                                          : MULTUM_CPU_BEST;
}

/* Whether the program ran and succeeded. What it prints goes to the file `output`. */
static inline bool run_program(const char *const *words, const char *output, struct rusage *usage) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child;
    int status;
    const bool done =
        posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0 &&
        wait4(child, &status, 0, usage) > 0 && status == 0;
    posix_spawn_file_actions_destroy(&actions);
    return done;
}

typedef enum alpha_pattern {
    OPAQUE,
    NOISY, /* any value, so 1 texel in 256 is hidden */
    CUTOUT /* blobs with soft edges; half is hidden */
} alpha_pattern;

/* Waves with grain, as RGBA8. */
static inline void paint(uint8_t *texels, uint32_t width, uint32_t height, alpha_pattern alpha) {
    enum { PERIOD = 1021 };
    float wave[PERIOD];
    for (int i = 0; i < PERIOD; i++)
        wave[i] = sinf((float)i * 6.2831853F * 5 / PERIOD);
    uint32_t random = 1;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, texels += 4) {
            random = random * 1664525 + 1013904223;
            for (uint32_t c = 0; c < 3; c++)
                texels[c] = (uint8_t)(112 + 100 * wave[(x * (c + 1) + y * (3 - c)) % PERIOD] +
                                      (float)(random >> (8 + 4 * c) & 15));
            const float blob = 1000 * wave[x % PERIOD] * wave[y % PERIOD] + 128;
            texels[3] = alpha == OPAQUE  ? 255
                        : alpha == NOISY ? (uint8_t)(random >> 24)
                                         : (uint8_t)fminf(fmaxf(blob, 0), 255);
        }
    }
}

#endif
