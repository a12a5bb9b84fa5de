/* The taps of a cascade's window and their weights, as inline functions that its kernels share.
 * The box is the texels that an output covers: 2x2, or three along an odd side. The window is the
 * box with one more texel all round, and the skirt is the weight of that border. */
#ifndef MT_MIP_HIGHLIGHT_CASCADE_WINDOW_H
#define MT_MIP_HIGHLIGHT_CASCADE_WINDOW_H

#include "base/vector.h"
#include "mip/highlight/cascade.h"

/* Kernels have two forms. The uneven one takes five taps each way, and serves if either side needs
 * it. */
MT_INLINE bool mt_window_is_uneven(const mt_window *window) {
    return mt_halves_unevenly(window->width) || mt_halves_unevenly(window->height);
}

/* The box's weights on an axis, with `skirt` more on each texel beside the box. On an even side
 * that is skirt, 1, 1, skirt. */
MT_INLINE void mt_weigh_axis(bool uneven, int side, vint outputs, float skirt,
                             vfloat weights[MT_WINDOW_TAPS]) {
    if (!uneven || !mt_halves_unevenly(side)) {
        weights[0] = weights[3] = v_splat(skirt);
        weights[1] = weights[2] = v_splat(1);
        weights[4] = v_splat(0);
        return;
    }
    const float unit = 2 / (float)side;
    const float rest = 1 - skirt;
    const vfloat first = v_to_float(side / 2 - outputs) * unit;
    const vfloat second = v_to_float(v_splat_int(side / 2)) * unit;
    const vfloat third = v_to_float(outputs + 1) * unit;
    weights[0] = first * skirt;
    weights[1] = first * rest + second * skirt;
    weights[2] = second * rest + (first + third) * skirt;
    weights[3] = third * rest + second * skirt;
    weights[4] = third * skirt;
}

typedef struct mt_window_weights {
    vfloat across[MT_WINDOW_TAPS], down[MT_WINDOW_TAPS];
} mt_window_weights;

/* The weights for the vector of outputs that starts at `x`. */
MT_INLINE mt_window_weights mt_weigh_window(const mt_window *window, bool uneven, size_t x,
                                            float skirt) {
    mt_window_weights weights;
    mt_weigh_axis(uneven, window->width, v_lane_numbers() + (int)x, skirt, weights.across);
    mt_weigh_axis(uneven, window->height, v_splat_int(window->row), skirt, weights.down);
    return weights;
}

/* One tap of one plane, for the outputs from `x` on. Columns 0 and 1 share their loads, and so do 2
 * and 3. */
MT_INLINE vfloat mt_window_tap(const mt_window *window, int plane, size_t x, int column, int row) {
    const float *at =
        window->rows[row] + (size_t)plane * window->stride + 2 * x - 1 + (column & ~1);
    const vfloat left = v_load(at);
    const vfloat right = v_load(at + MT_LANES);
    return column % 2 ? v_odds(left, right) : v_evens(left, right);
}

/* Loops over the taps of the box, and over those of the whole window. */
#define MT_FOR_TAPS(column, row, first, end)                   \
    MT_UNROLL for (int(row) = (first); (row) < (end); (row)++) \
        MT_UNROLL for (int(column) = (first); (column) < (end); (column)++)
#define MT_FOR_BOX(uneven, column, row) MT_FOR_TAPS(column, row, 1, 3 + (uneven))
#define MT_FOR_WINDOW(uneven, column, row) MT_FOR_TAPS(column, row, 0, 4 + (uneven))

MT_INLINE void mt_box_vectors(const mt_window *window, bool uneven, int plane) {
    for (size_t x = 0; x < window->count; x += MT_LANES) {
        const mt_window_weights box = mt_weigh_window(window, uneven, x, 0);
        /* Summing differences keeps a flat area exact. */
        const vfloat first = mt_window_tap(window, plane, x, 1, 1);
        vfloat sum = v_splat(0);
        MT_FOR_BOX(uneven, i, j) {
            sum += (mt_window_tap(window, plane, x, i, j) - first) * (box.across[i] * box.down[j]);
        }
        v_store(window->out.data + (size_t)plane * window->out.stride + x, first + sum * 0.25F);
    }
}

/* Makes the planes from `first_plane` up to `end_plane` as plain means over the box. */
static inline void mt_box_window(mt_window window, int first_plane, int end_plane) {
    for (int plane = first_plane; plane < end_plane; plane++) {
        if (mt_window_is_uneven(&window))
            mt_box_vectors(&window, true, plane);
        else
            mt_box_vectors(&window, false, plane);
    }
}

enum { MT_NEIGHBOURS = 4 };

/* One plane of the texels to the left, to the right, above and below. */
MT_INLINE void mt_load_neighbours(const mt_finished_row *row, int plane, size_t x,
                                  vfloat around[MT_NEIGHBOURS]) {
    const size_t at = (size_t)plane * row->stride + x;
    around[0] = v_load(row->middle + at - 1);
    around[1] = v_load(row->middle + at + 1);
    around[2] = v_load(row->above + at);
    around[3] = v_load(row->below + at);
}

#endif
