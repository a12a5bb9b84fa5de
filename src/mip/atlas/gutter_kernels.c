/* Finds each gutter texel's nearest covered texel by propagating offset vectors, after Danielsson,
 * "Euclidean Distance Mapping" (1980), and copies that texel.
 *
 * A texel starts with the offset to the nearest covered texel of its own row. A sweep down the
 * strip lets it take over the target of the texel above if that is nearer, and a sweep back up
 * does the same with the texel below. Columns do not depend on each other, so each is a vector
 * lane. */
#include "mip/atlas/gutter_kernels.h"

#include "base/vector.h"

enum { VECTORS = MT_STRIP_WIDTH / MT_LANES, PREFETCH_ROWS = 8 };

/* For each texel of a strip's row, the offset to the nearest covered texel found so far. */
typedef struct offsets {
    vfloat x[VECTORS], y[VECTORS];
} offsets;

MT_INLINE void reset_offsets(offsets *row, float x) {
    MT_UNROLL for (int i = 0; i < VECTORS; i++) {
        row->x[i] = v_splat(x);
        row->y[i] = v_splat(0);
    }
}

/* The columns of the strip that a vector's lanes hold. */
MT_INLINE vfloat lane_columns(int vector) {
    return v_to_float(v_lane_numbers() + vector * MT_LANES);
}

/* Points each run of gutter at the nearer of the covered texels at its two ends. */
MT_INLINE void find_nearest_in_row(const mt_strip_row *row, uint64_t inside, offsets *nearest) {
    reset_offsets(nearest, 0);
    for (uint64_t gutter = ~row->covered & inside; gutter;) {
        int start;
        const int count = mt_take_run(&gutter, &start);
        const int end = start + count;
        const bool ends_in_strip = end < MT_STRIP_WIDTH && row->covered >> end & 1;
        const float before = (float)(start > 0 ? start - 1 : row->before);
        const float after = (float)(ends_in_strip ? end : row->after);
        MT_UNROLL for (int i = 0; i < VECTORS; i++) {
            const vfloat to_left = lane_columns(i) - before;
            const vfloat to_right = after - lane_columns(i);
            const vint in_run = v_min(to_left, to_right) > 0;
            const vfloat offset = v_select(to_left <= to_right, -to_left, to_right);
            nearest->x[i] = v_select(in_run, offset, nearest->x[i]);
        }
    }
}

/* Moves `carried` by `step_y` to the next row, where it keeps only what is nearer than `own`. */
MT_INLINE void propagate(offsets *carried, float step_y, const offsets *own) {
    MT_UNROLL for (int i = 0; i < VECTORS; i++) {
        const vfloat x = carried->x[i];
        const vfloat y = carried->y[i] - step_y;
        const vint is_nearer = x * x + y * y < own->x[i] * own->x[i] + own->y[i] * own->y[i];
        carried->x[i] = v_select(is_nearer, x, own->x[i]);
        carried->y[i] = v_select(is_nearer, y, own->y[i]);
    }
}

/* Wraps an index that is at most one period outside the image. */
MT_INLINE vint wrap_index(vfloat index, int side) {
    const vint whole = v_round(index);
    return whole + ((whole < 0) & side) - ((whole >= side) & side);
}

MT_INLINE void copy_nearest(const mt_strip *strip, mt_rows image, int y, const offsets *nearest) {
    vint columns[VECTORS];
    vint rows[VECTORS];
    MT_UNROLL for (int i = 0; i < VECTORS; i++) {
        columns[i] = wrap_index(nearest->x[i] + lane_columns(i) + (float)strip->left, strip->width);
        rows[i] = wrap_index(nearest->y[i] + (float)y, strip->height);
    }
    int32_t from_x[MT_STRIP_WIDTH];
    int32_t from_y[MT_STRIP_WIDTH];
    memcpy(from_x, columns, sizeof from_x);
    memcpy(from_y, rows, sizeof from_y);
    uint8_t *row = mt_rows_texel(image, strip->left, y);
    v_prefetch_span(row, -PREFETCH_ROWS * image.pitch, MT_STRIP_WIDTH * image.size);
    for (uint64_t bits = strip->rows[y].to_fill; bits; bits &= bits - 1) {
        const int x = __builtin_ctzll(bits);
        memcpy(row + (size_t)x * image.size, mt_rows_texel(image, from_x[x], from_y[x]),
               image.size);
    }
}

static void fill_strip(const mt_strip *strip) {
    const int height = strip->height;
    /* In a repeating image each sweep starts half a period early, to see across the seam. */
    const int lead_in = strip->wraps_y ? height / 2 : 0;
    const uint64_t inside = mt_low_bits(mt_min(strip->width - strip->left, MT_STRIP_WIDTH));
    offsets *const from_above = (offsets *)strip->scratch;
    mt_rows image = strip->image;
    offsets carried;

    reset_offsets(&carried, MT_FAR);
    for (int i = -lead_in; i < height; i++) {
        const int y = i < 0 ? i + height : i;
        if (strip->rows[y].covered == inside) {
            reset_offsets(&carried, 0);
            continue;
        }
        offsets in_row;
        find_nearest_in_row(&strip->rows[y], inside, &in_row);
        propagate(&carried, 1, &in_row);
        from_above[y] = carried;
    }

    reset_offsets(&carried, MT_FAR);
    for (int i = height + lead_in; i-- > 0;) {
        const int y = i < height ? i : i - height;
        if (strip->rows[y].covered == inside) {
            reset_offsets(&carried, 0);
            continue;
        }
        propagate(&carried, -1, &from_above[y]);
        if (i < height)
            MT_WITH_SIZE(image.size, copy_nearest(strip, image, y, &carried));
    }
}

const struct mt_gutter_kernels MT_PER_ISA(mt_gutter_kernels) = {.fill_strip = fill_strip};
