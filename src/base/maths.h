/* Small integer helpers. */
#ifndef MT_BASE_MATHS_H
#define MT_BASE_MATHS_H

#include <stddef.h>
#include <stdint.h>

/* C11 has no M_PI. */
#define MT_PI 3.14159265358979323846

#define MT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MT_MIB ((size_t)1 << 20)

static inline int mt_min(int a, int b) {
    return a < b ? a : b;
}

static inline int mt_max(int a, int b) {
    return a > b ? a : b;
}

static inline int mt_clamp(int value, int low, int high) {
    return mt_min(mt_max(value, low), high);
}

static inline size_t mt_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* For numbers that are not NaN. fminf and fmaxf are calls into libm. */
static inline float mt_min_float(float a, float b) {
    return a < b ? a : b;
}

static inline float mt_max_float(float a, float b) {
    return a > b ? a : b;
}

static inline int mt_ceil_div(int a, int b) {
    return (a + b - 1) / b;
}

static inline int mt_floor_div(int a, int b) {
    return a / b - (a % b < 0);
}

static inline size_t mt_round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

#endif
