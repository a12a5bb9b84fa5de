/* Seeded inputs and plain readers for the tests. Nothing here uses the library's internals. */
#ifndef MULTUM_TESTS_SUPPORT_H
#define MULTUM_TESTS_SUPPORT_H

#include <math.h>
#include <multum/multum.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(__attribute__((unused)) void **state)
#define RUN_TESTS(...)                                         \
    int main(void) {                                           \
        const struct CMUnitTest tests[] = {__VA_ARGS__};       \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
    }
#define T cmocka_unit_test

#define assert_near(actual, expected, tolerance)                           \
    do {                                                                   \
        const double actual_ = (actual), expected_ = (expected);           \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                   \
            fail_msg("%s is %.9g, not %.9g", #actual, actual_, expected_); \
    } while (0)

/* The context of calls that need no special one. */
extern multum_context context;

#define assert_done(call)                  \
    do {                                   \
        if ((call) != MULTUM_OK)           \
            fail_msg("%s", context.error); \
    } while (0)

#define assert_refused(call, status, words)                        \
    do {                                                           \
        assert_int_equal(call, status);                            \
        if (!strstr(context.error, words))                         \
            fail_msg("\"%s\" lacks \"%s\"", context.error, words); \
    } while (0)

void seed(uint64_t value);
uint32_t random_below(uint32_t bound);
double random_unit(void);

double srgb_to_linear(double value);
double linear_to_srgb(double light);
double half_to_double(uint16_t half);

/* These take the twelve uncompressed formats that can be written. */
enum { PLAIN_FORMATS = 12 };
int channels_of(multum_format format);
bool is_float(multum_format format);
double one_of(multum_format format);

/* A stored value, such as 0..255. */
double sample_at(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y,
                 int channel);
double mean_of(const multum_texture *texture, uint32_t level, int channel);

/* One level of noise in 0..1. With `holes`, a third of an alpha channel is 0. */
multum_texture noise(multum_format format, uint32_t width, uint32_t height, bool holes);
multum_image image_of(const multum_texture *texture);

multum_texture bake(const void *texels, multum_format format, uint32_t width, uint32_t height,
                    multum_bake_options options);
multum_texture bake_texture(const multum_texture *source, multum_bake_options options);

/* The texel that index `i` reads; a border clamps. */
int wrapped(int i, int size, multum_wrap wrap);

/* An allocator that counts, and fails once. */
typedef struct ledger {
    size_t held, peak;
    int calls_until_failure; /* negative: never */
} ledger;
multum_allocator ledger_allocator(ledger *l);

enum { TEMPORARY_PATH_SIZE = 64 };
void write_temporary(const multum_texture *texture, char path[TEMPORARY_PATH_SIZE]);
multum_scene scene_of(const multum_texture *texture, multum_scene_options options);

void assert_same_texture(const multum_texture *a, const multum_texture *b);
void assert_texel(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y,
                  const double *expected);
#define RGBA(...) ((const double[4]){__VA_ARGS__})

#endif
