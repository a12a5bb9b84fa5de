/* The mip chain of a normal map, for the filter `fit`. A highlight follows the normals that agree,
 * not their mean: a bevel beside a flat pane should not tilt the pane.
 *
 * 1. Level 1 is the box filter of the source.
 * 2. Each texel gets a confidence of (t / (t + v))^2, where v is the variance of the normals that
 * it was made from and t is a fitted tolerance. For unit normals, v is 1 less the squared length of
 *    their mean.
 * 3. Each further level is the mean of a 4x4 window, weighted by confidence, and renormalised.
 * 4. From level 2 on, the copy that is stored is sharpened against its four neighbours, since a
 *    bilinear lookup blurs it again. The next level is made from the unsharpened one. */
#include "mip/highlight/normal_kernels.h"

#include "mip/highlight/cascade_window.h"
#include "mip/highlight/constants_table.h"
#include "texture/texels.h"

static float tolerance_of(int level) {
    return level == 1 ? mt_highlight.normal_tolerance_level1 : mt_highlight.normal_tolerance;
}

/* Normalises `mean` and stores it with its confidence. `mean_square` is the mean squared length of
 * the vectors that it came from, and `one` that of a unit normal. */
MT_INLINE void store_mean(vfloat mean[3], vfloat mean_square, vfloat one, float tolerance,
                          float *out, size_t stride) {
    const vfloat squared = v_dot3(mean, mean);
    const vfloat inverse = 1.0F / v_sqrt(squared);
    const vint has_direction = squared > one * (MT_SHORTEST_NORMAL * MT_SHORTEST_NORMAL);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        mean[c] = v_select(has_direction, mean[c] * inverse, v_splat(c == 2 ? 1.0F : 0.0F));
        v_store(out + c * stride, mean[c]);
    }
    /* Vectors of almost no length count as disagreeing, and get a low confidence. */
    mean_square = v_max(mean_square, one / 16.0F);
    const vfloat allowed = mean_square * tolerance;
    const vfloat confidence = allowed / (allowed + (mean_square - squared));
    v_store(out + MT_NORMAL_CONFIDENCE * stride, confidence * confidence);
}

MT_INLINE void pack_bytes(const vfloat normal[3], vfloat alpha, uint8_t *texels) {
    vfloat samples[4] = {[3] = alpha};
    MT_UNROLL for (int c = 0; c < 3; c++) {
        samples[c] = normal[c] * 127.5F + 127.5F;
    }
    mt_store_samples((mt_coding){.sample = MT_U8, .channels = 4}, samples, texels);
}

/* The sum of four 8-bit samples that each mean 0, and the length of the sum of four unit normals.
 */
enum { BYTE_SUM_ZERO = 510 };

/* Sums each 2x2 box in integers, with two channels in each 32-bit word. */
static bool halve_bytes(const mt_byte_rows *given, bool with_alpha, mt_planes out) {
    const mt_byte_rows rows = *given;
    vuint opaque = (vuint)v_splat_int(-1);
    for (size_t next = 0; next < rows.count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, rows.count);
        vuint red_blue = {0};
        vuint green_alpha = {0};
        vint squares = {0};
        MT_UNROLL for (int row = 0; row < 2; row++) {
            const uint8_t *texels = rows.top + row * rows.pitch + 8 * x;
            vfloat pair[2];
            v_prefetch_span(texels, 2 * rows.pitch, 2 * sizeof(vfloat));
            v_load_records(texels, 2, pair);
            MT_UNROLL for (int column = 0; column < 2; column++) {
                const vuint words = (vuint)pair[column];
                const vuint even = words & 0xFF00FF;
                const vint green = v_field(words, 8, 8);
                opaque &= words;
                red_blue += even;
                green_alpha += words >> 8 & 0xFF00FF;
                squares += v_dot_pairs((vint)even, (vint)even) + v_dot_pairs(green, green);
            }
        }

        vfloat mean[3] = {v_to_float(v_field(red_blue, 0, 16)) - (float)BYTE_SUM_ZERO,
                          v_to_float(v_field(green_alpha, 0, 16)) - (float)BYTE_SUM_ZERO,
                          v_to_float(v_field(red_blue, 16, 16)) - (float)BYTE_SUM_ZERO};
        /* The squares were of the samples as stored. This moves them to the same zero. */
        const vfloat mean_square = v_to_float(squares * 4 - 3 * BYTE_SUM_ZERO * BYTE_SUM_ZERO) -
                                   (mean[0] + mean[1] + mean[2]) * (2.0F * BYTE_SUM_ZERO);
        const vfloat alpha = v_to_float(v_field(green_alpha, 16, 16)) * 0.25F;
        store_mean(mean, mean_square, v_splat(BYTE_SUM_ZERO * BYTE_SUM_ZERO), tolerance_of(1),
                   out.data + x, out.stride);
        if (with_alpha)
            v_store(out.data + MT_NORMAL_ALPHA * out.stride + x, alpha);
        if (rows.target) {
            v_prefetch_span(rows.target + 4 * x, rows.target_pitch, sizeof(vfloat));
            pack_bytes(mean, alpha, rows.target + 4 * x);
        }
    }
    return v_all(opaque >= 0xFF000000);
}

/* Level 1 is the plain mean. Texels weigh by the length they were stored with, as they do in a
 * GPU's bilinear lookup. */
MT_INLINE void halve_base(mt_window window, bool uneven) {
    for (size_t x = 0; x < window.count; x += MT_LANES) {
        const mt_window_weights box = mt_weigh_window(&window, uneven, x, 0);
        vfloat mean[3] = {{0}};
        vfloat mean_square = {0};
        MT_FOR_BOX(uneven, i, j) {
            const vfloat weight = box.across[i] * box.down[j];
            MT_UNROLL for (int c = 0; c < 3; c++) {
                const vfloat value = mt_window_tap(&window, c, x, i, j);
                mean[c] += value * weight;
                mean_square += value * value * weight;
            }
        }
        /* The weights add up to 4, so the sums are those of normals of length 4. */
        store_mean(mean, mean_square * 4.0F, v_splat(16), tolerance_of(1), window.out.data + x,
                   window.out.stride);
    }
}

/* Sums down the even and the odd columns of the window. The first three are of the normal times its
 * confidence, and the fourth is of the confidence. */
typedef struct column_sums {
    vfloat even[4], odd[4];
} column_sums;

MT_INLINE column_sums sum_columns(const mt_window *window, bool uneven, const vfloat *down,
                                  ptrdiff_t x) {
    vfloat sums[2][4];
    MT_UNROLL for (int half = 0; half < 2; half++) {
        MT_UNROLL for (int j = 0; j < 4 + uneven; j++) {
            const float *at = window->rows[j] + 2 * x + half * MT_LANES;
            const vfloat weight = v_load(at + MT_NORMAL_CONFIDENCE * window->stride) * down[j];
            MT_UNROLL for (int c = 0; c < 4; c++) {
                const vfloat term = c < 3 ? v_load(at + c * window->stride) * weight : weight;
                sums[half][c] = j ? sums[half][c] + term : term;
            }
        }
    }
    column_sums split;
    MT_UNROLL for (int c = 0; c < 4; c++) {
        split.even[c] = v_evens(sums[0][c], sums[1][c]);
        split.odd[c] = v_odds(sums[0][c], sums[1][c]);
    }
    return split;
}

/* The window is separable: each column is summed once, and serves two outputs. */
MT_INLINE void halve_by_confidence(mt_window window, bool uneven) {
    const float tolerance = tolerance_of(window.level);
    const mt_window_weights first = mt_weigh_window(&window, uneven, 0, mt_highlight.normal_skirt);
    column_sums before = sum_columns(&window, uneven, first.down, -MT_LANES);
    column_sums own = sum_columns(&window, uneven, first.down, 0);
    for (size_t x = 0; x < window.count; x += MT_LANES) {
        const column_sums after = sum_columns(&window, uneven, first.down, (ptrdiff_t)x + MT_LANES);
        const mt_window_weights weights =
            mt_weigh_window(&window, uneven, x, mt_highlight.normal_skirt);
        vfloat sums[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            sums[c] = (v_left_neighbours(before.odd[c], own.odd[c]) * weights.across[0] +
                       v_right_neighbours(own.even[c], after.even[c]) * weights.across[3]) +
                      (own.even[c] * weights.across[1] + own.odd[c] * weights.across[2]);
            if (uneven)
                sums[c] += v_right_neighbours(own.odd[c], after.odd[c]) * weights.across[4];
        }
        store_mean(sums, sums[3] * sums[3], sums[3] * sums[3], tolerance, window.out.data + x,
                   window.out.stride);
        before = own;
        own = after;
    }
}

static void halve(const mt_window *window, bool with_alpha) {
    const bool uneven = mt_window_is_uneven(window);
    if (window->level == 1 && uneven)
        halve_base(*window, true);
    else if (window->level == 1)
        halve_base(*window, false);
    else if (uneven)
        halve_by_confidence(*window, true);
    else
        halve_by_confidence(*window, false);
    if (with_alpha)
        mt_box_window(*window, MT_NORMAL_ALPHA, MT_NORMAL_ALPHA + 1);
}

static void sharpen(const mt_finished_row *given, bool object_space, mt_planes out) {
    const mt_finished_row row = *given;
    for (size_t x = 0; x < row.count; x += MT_LANES) {
        MT_UNROLL for (int c = 0; c < 3; c++) {
            const vfloat own = v_load(row.middle + c * row.stride + x);
            vfloat around[MT_NEIGHBOURS];
            mt_load_neighbours(&row, c, x, around);
            vfloat sharp =
                own + (own * 4.0F - ((around[0] + around[1]) + (around[2] + around[3]))) *
                          mt_highlight.normal_sharpening;
            if (c == 2 && !object_space) /* an overshoot must not turn a normal into the surface */
                sharp = v_max(sharp, v_min(own, v_splat(0)));
            v_store(out.data + c * out.stride + x, sharp);
        }
    }
}

const struct mt_normal_kernels MT_PER_ISA(mt_normal_kernels) = {
    .halve_bytes = halve_bytes, .halve = halve, .sharpen = sharpen};
