/* Danielsson's distance mapping, in two sweeps: each texel keeps the step to the nearest covered
 * texel of its own row, or takes over that of the texel above, and then of the one below. */
#include "mip/atlas/gutter_kernels.h"

#include "base/vector.h"

enum { VECTORS = 64 / MT_LANES, ROWS_AHEAD = 8 };

typedef struct steps {
    vfloat x[VECTORS], y[VECTORS];
} steps;

MT_INLINE void set_steps(steps *s, float x) {
    MT_UNROLL for (int i = 0; i < VECTORS; i++) s->x[i] = v_splat(x), s->y[i] = v_splat(0);
}

MT_INLINE vfloat columns_of(int i) {
    return v_to_float(v_lane_numbers() + i * MT_LANES);
}

MT_INLINE void find_in_row(const mt_strip_row *row, uint64_t inside, steps *own) {
    set_steps(own, 0);
    for (uint64_t gutter = ~row->covered & inside; gutter;) {
        int start;
        const int count = mt_take_run(&gutter, &start), end = start + count;
        const float before = (float)(start ? start - 1 : row->before),
                    after = (float)(end < 64 && row->covered >> end & 1 ? end : row->after);
        MT_UNROLL for (int i = 0; i < VECTORS; i++) {
            const vfloat left = columns_of(i) - before, right = after - columns_of(i);
            own->x[i] =
                v_select(v_min(left, right) > 0, v_select(left <= right, -left, right), own->x[i]);
        }
    }
}

/* Moves `carried` on by a row, and lets `own` replace it unless that is farther. */
MT_INLINE void sweep(steps *carried, float move, const steps *own) {
    MT_UNROLL for (int i = 0; i < VECTORS; i++) {
        const vfloat x = carried->x[i], y = carried->y[i] - move;
        const vint stays = x * x + y * y < own->x[i] * own->x[i] + own->y[i] * own->y[i];
        carried->x[i] = v_select(stays, x, own->x[i]);
        carried->y[i] = v_select(stays, y, own->y[i]);
    }
}

MT_INLINE vint wrapped(vfloat index, int side) {
    const vint whole = v_round(index);
    return whole + ((whole < 0) & side) - ((whole >= side) & side);
}

MT_INLINE void copy_nearest(const mt_strip *strip, mt_rows image, int y, const steps *nearest) {
    vint columns[VECTORS], rows[VECTORS];
    MT_UNROLL for (int i = 0; i < VECTORS; i++) {
        columns[i] = wrapped(nearest->x[i] + columns_of(i) + (float)strip->left, strip->width);
        rows[i] = wrapped(nearest->y[i] + (float)y, strip->height);
    }
    int32_t from_x[64], from_y[64];
    memcpy(from_x, columns, sizeof from_x), memcpy(from_y, rows, sizeof from_y);
    uint8_t *row = mt_rows_from(image, strip->left, y).data;
    v_prefetch_span(row, -ROWS_AHEAD * image.pitch, 64 * image.size);
    for (uint64_t bits = strip->rows[y].to_fill; bits; bits &= bits - 1) {
        const int x = __builtin_ctzll(bits);
        memcpy(row + (size_t)x * image.size, mt_rows_from(image, from_x[x], from_y[x]).data,
               image.size);
    }
}

static void fill_strip(const mt_strip *strip) {
    const int height = strip->height, lead = strip->wraps_y ? height / 2 : 0;
    const uint64_t inside = mt_low_bits(mt_min(strip->width - strip->left, 64));
    steps *const stored = (steps *)strip->steps;
    mt_rows image = strip->image;
    steps carried, own;
    set_steps(&carried, MT_FAR);
    for (int i = -lead; i < height; i++) {
        const int y = i < 0 ? i + height : i;
        if (strip->rows[y].covered == inside) {
            set_steps(&carried, 0);
            continue;
        }
        find_in_row(&strip->rows[y], inside, &own);
        sweep(&carried, 1, &own);
        stored[y] = carried;
    }
    set_steps(&carried, MT_FAR);
    for (int i = height + lead; i-- > 0;) {
        const int y = i < height ? i : i - height;
        if (strip->rows[y].covered == inside) {
            set_steps(&carried, 0);
            continue;
        }
        sweep(&carried, -1, &stored[y]);
        if (i < height)
            MT_WITH_SIZE(image.size, copy_nearest(strip, image, y, &carried))
    }
}

const struct mt_gutter_kernels MT_PER_ISA(mt_gutter_kernels) = {fill_strip};
