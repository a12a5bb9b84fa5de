#include "mip/resize_kernels.h"

#include "base/vector.h"

static void along_row(const mt_resize_axis *axis, const float *row, size_t count, float *out) {
    for (size_t x = 0; x < count; x += MT_LANES) {
        const float *start = row + axis->first[x];
        const vint offsets = (vint)v_load(axis->first + x) - axis->first[x];
        /* Texels among 16 consecutive ones are fetched by a shuffle, and others lane by lane. */
        const bool are_near = offsets[MT_LANES - 1] < 16;
        vfloat sum = v_splat(0);
        for (int tap = 0; tap < axis->taps; tap++) {
#define TAP_OF_LANE(i) start[offsets[i] + tap]
            const vfloat texels =
                are_near ? v_lookup16(start + tap, offsets) : (vfloat){MT_EACH_LANE(TAP_OF_LANE)};
            sum += v_load(axis->weights[tap] + x) * texels;
        }
        v_store(out + x, sum);
    }
}

static void sum_rows(const float *const *rows, const float *weights, int taps, size_t count,
                     float *out) {
    enum { AT_ONCE = 4 }; /* vectors, whose sums can overlap in the processor */
    size_t x = 0;
    for (; x + (size_t)AT_ONCE * MT_LANES <= count; x += (size_t)AT_ONCE * MT_LANES) {
        vfloat sums[AT_ONCE] = {0};
        for (int tap = 0; tap < taps; tap++) {
            MT_UNROLL for (int i = 0; i < AT_ONCE; i++) {
                sums[i] += v_load(rows[tap] + x + i * MT_LANES) * weights[tap];
            }
        }
        MT_UNROLL for (int i = 0; i < AT_ONCE; i++) {
            v_store(out + x + i * MT_LANES, sums[i]);
        }
    }
    for (; x < count; x++) {
        float sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += rows[tap][x] * weights[tap];
        out[x] = sum;
    }
}

static void bound_row(const float *row, size_t count, bool raise, float *bound) {
    for (size_t x = 0; x < count; x += MT_LANES) {
        const vfloat value = v_load(row + x);
        const vfloat so_far = v_load(bound + x);
        v_store(bound + x, raise ? v_max(value, so_far) : v_min(value, so_far));
    }
}

const struct mt_resize_kernels MT_PER_ISA(mt_resize_kernels) = {
    .along_row = along_row,
    .sum_rows = sum_rows,
    .bound_row = bound_row,
};
