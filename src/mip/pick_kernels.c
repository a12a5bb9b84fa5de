/* A maximum is the minimum of the negated values, so only the minimum is implemented. */
#include "mip/pick_kernels.h"

#include "base/vector.h"

/* The is_maximum value, not above `value`, that the type `to` holds. */
MT_INLINE vfloat round_down(vfloat value, mt_sample to) {
    if (to == MT_F32)
        return value;
    if (to != MT_F16)
        return v_floor(value);
    const vint nearest = v_to_half(value);
    const vint step = v_select_int(value < 0, v_splat_int(1), v_splat_int(-1));
    return v_from_half(nearest + (step & (v_from_half(nearest) > value)));
}

MT_INLINE vfloat least_of_column(const mt_extreme_row *row, size_t x, float sign) {
    vfloat least = v_load(row->sources[0] + x) * sign;
    for (int y = 1; y < row->rows; y++)
        least = v_min(least, v_load(row->sources[y] + x) * sign);
    return least;
}

static void extreme(const mt_extreme_row *shared_row) {
    const mt_extreme_row row = *shared_row;
    const float sign = row.is_maximum ? -1 : 1;
    vfloat next = least_of_column(&row, 0, sign);
    for (size_t x = 0; x < row.count; x += MT_LANES) {
        const vfloat low = next;
        const vfloat high = least_of_column(&row, 2 * x + MT_LANES, sign);
        next = least_of_column(&row, 2 * (x + MT_LANES), sign);
        vfloat least = v_evens(low, high);
        if (row.columns == 3)
            least = v_min(least, v_right_neighbours(least, next));
        if (row.columns >= 2)
            least = v_min(least, v_odds(low, high));
        /* The product of two integer samples' ranges is exact, so only the division rounds. */
        if (row.from != row.to)
            least = round_down(least * mt_sample_one(row.to) / mt_sample_one(row.from), row.to);
        v_store(row.out + x, least * sign);
    }
}

const struct mt_pick_kernels MT_PER_ISA(mt_pick_kernels) = {.extreme = extreme};
