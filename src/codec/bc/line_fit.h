/* Fits a line (see line.h) to a subset of a block's texels. BC1, BC3, BC6H and BC7 all use this.
 *
 * 1. The texels are projected on their principal axis, and first indices are spaced evenly along
 * it.
 * 2. Least squares gives the endpoints that suit those indices, and endpoints.h quantises them.
 * 3. Each texel takes the nearest index on the quantised line, which is scored as it will decode.
 * 4. A refit repeats 2 and 3. Since that stays near the indices that it began with, a restart
 *    repeats all of it from a shorter, longer or shifted stretch of the axis.
 *
 * Each lane fits a block of its own. Nothing crosses lanes or branches for one block, so a block's
 * result does not depend on the width of the vectors. */
#ifndef MT_CODEC_BC_LINE_FIT_H
#define MT_CODEC_BC_LINE_FIT_H

#include "codec/axis.h"
#include "codec/bc/endpoints.h"

#include <math.h>

/* Keeps a divisor above 0 for an empty subset, or for texels that are all alike. */
#define MT_TINY_DIVISOR 0x1p-10F

MT_INLINE vfloat mt_weigh(const mt_subset *subset, mt_fit_kind kind, int channel, int texel,
                          vfloat value) {
    return kind.weighted ? value * subset->importance[channel][texel] : value;
}

MT_INLINE vfloat mt_dot_channels(const vfloat *a, const vfloat *b, int channels) {
    vfloat sum = a[0] * b[0];
    MT_UNROLL for (int c = 1; c < channels; c++) sum += a[c] * b[c];
    return sum;
}

/* A subset's texels, projected on their principal axis. */
typedef struct mt_projection {
    vfloat counts[4]; /* by channel, the members' total importance */
    vfloat mean[4], axis[4];
    vfloat energy;            /* the sum of squared distances from the mean */
    mt_block_plane positions; /* of each member on the axis */
    vfloat low, high;         /* the least position and the greatest */
} mt_projection;

MT_INLINE void mt_project(const mt_subset *subset, mt_fit_kind kind, mt_projection *projection) {
    vfloat counts[4] = {{0}};
    vfloat mean[4] = {{0}};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            const vfloat share = mt_weigh(subset, kind, c, i, subset->members[i]);
            counts[c] += share;
            mean[c] += share * subset->planes[c][i];
        }
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        projection->counts[c] = v_max(counts[kind.weighted ? c : 0], v_splat(MT_TINY_DIVISOR));
        mean[c] /= projection->counts[c];
        projection->mean[c] = mean[c];
    }
    /* In a weighted fit, the axis heeds each channel as much as the error does. */
    vfloat scales[4];
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        scales[c] = v_sqrt(projection->counts[c] / projection->counts[0]);
    }
    vfloat covariance[4][4] = {{{0}}};
    mt_block_plane offsets[4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            offsets[c][i] = (subset->planes[c][i] - mean[c]) * subset->members[i];
            if (kind.weighted)
                offsets[c][i] *= scales[c];
            MT_UNROLL for (int d = 0; d <= c; d++) {
                covariance[c][d] += offsets[c][i] * offsets[d][i];
            }
        }
    }
    vfloat axis[4];
    projection->energy = mt_principal_axis(covariance, kind.channels, axis);
    vfloat low = {0};
    vfloat high = {0};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat offset[4];
        MT_UNROLL for (int c = 0; c < kind.channels; c++) offset[c] = offsets[c][i];
        const vfloat position = mt_dot_channels(offset, axis, kind.channels);
        projection->positions[i] = position;
        low = v_min(low, position);
        high = v_max(high, position);
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) projection->axis[c] = axis[c];
    projection->low = low;
    projection->high = high;
}

/* By channel, the sums that the endpoints' normal equations need. A texel's weight is its share of
 * the second endpoint, from 0 to `one`. */
typedef struct mt_weight_sums {
    float one;
    vfloat weights[4], squares[4];
    vfloat moments[4]; /* of the weight times the texel's value */
} mt_weight_sums;

MT_INLINE void mt_add_weight(const mt_subset *subset, mt_fit_kind kind, int texel, vfloat weight,
                             mt_weight_sums *sums) {
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const vfloat share = mt_weigh(subset, kind, c, texel, weight);
        sums->weights[c] += share;
        sums->squares[c] += share * weight;
        sums->moments[c] += share * subset->planes[c][texel];
    }
}

/* A linear regression of each channel on the weights. If they are all equal, both endpoints are the
 * mean. */
MT_INLINE void mt_solve_endpoints(mt_fit_kind kind, const mt_projection *projection,
                                  const mt_weight_sums *sums, mt_ideal_endpoints *ideal) {
    const float least_variance = 0.001F;
    const float regulariser = 0.01F; /* keeps an endpoint that no texel uses near its ideal */
    const float unit = 1 / sums->one;
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const int own = kind.weighted ? c : 0; /* without importance, all channels' sums agree */
        const vfloat mean = projection->mean[c];
        const vfloat count = projection->counts[own];
        const vfloat weights = sums->weights[own] * unit;
        const vfloat squares = sums->squares[own] * (unit * unit);
        const vfloat cross = weights - squares; /* the sum of w (1 - w) */
        const vfloat mean_weight = weights / count;
        const vfloat variance = squares - weights * mean_weight;
        const vfloat inverse =
            v_keep(variance > least_variance, 1.0F / v_max(variance, v_splat(least_variance)));
        const vfloat slope = (sums->moments[c] * unit - weights * mean) * inverse;
        ideal->values[0][c] = mean - slope * mean_weight;
        ideal->values[1][c] = mean + slope * (1.0F - mean_weight);
        ideal->xx[c] = count - weights - cross + regulariser;
        ideal->yy[c] = squares + regulariser;
        ideal->xy[c] = cross + cross;
    }
}

/* The endpoints that suit indices which are spaced evenly from `low` to `high` along the axis. */
MT_INLINE void mt_first_endpoints(const mt_subset *subset, mt_fit_kind kind,
                                  const mt_projection *projection, int top_index, vfloat low,
                                  vfloat high, mt_ideal_endpoints *ideal) {
    const float top = (float)top_index;
    const vfloat scale = top / v_max(high - low, v_splat(MT_TINY_DIVISOR));
    mt_weight_sums sums = {.one = top};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat index = v_nearest(v_clamp((projection->positions[i] - low) * scale, 0, top));
        mt_add_weight(subset, kind, i, index * subset->members[i], &sums);
    }
    mt_solve_endpoints(kind, projection, &sums, ideal);
}

/* Gives a line that has its codes its indices and its error, and returns the sums for a refit.
 * Lanes in `all_ones` take index 1 for every texel. */
MT_INLINE mt_weight_sums mt_assign_indices(const mt_subset *subset, mt_fit_kind kind,
                                           const mt_line_format *format,
                                           const mt_projection *projection, vint all_ones,
                                           mt_line *line) {
    const float top = (float)format->top_index;
    const float one = (float)format->weight_one;
    const float round_ties_up = 0x1p-8F; /* as decoders do */
    vfloat start[4], span[4], step[4];
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        start[c] = mt_unquantise_endpoint(kind, format, c, line->codes[0][c], line->pbits[0]);
        span[c] =
            mt_unquantise_endpoint(kind, format, c, line->codes[1][c], line->pbits[1]) - start[c];
        step[c] = (span[c] + round_ties_up) * (1 / one);
    }
    /* The dot product of this with a texel's offset from the start is its index, unrounded. */
    vfloat to_index[4];
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        to_index[c] =
            kind.weighted ? span[c] * (projection->counts[c] / projection->counts[0]) : span[c];
    }
    const vfloat scale = top / (mt_dot_channels(span, to_index, kind.channels) + 0x1p-20F);
    MT_UNROLL for (int c = 0; c < kind.channels; c++) to_index[c] *= scale;
    const vfloat lowest = v_keep(all_ones, v_splat(1));
    const vfloat highest = v_select(all_ones, lowest, v_splat(top));
    mt_weight_sums sums = {.one = one};
    vfloat error = {0};
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vuint indices = {0};
        for (int i = 8 * half + 7; i >= 8 * half; i--) {
            vfloat offset[4], errors[4], weighted_errors[4];
            MT_UNROLL for (int c = 0; c < kind.channels; c++) {
                offset[c] = subset->planes[c][i] - start[c];
            }
            const vfloat position = mt_dot_channels(offset, to_index, kind.channels);
            const vfloat index =
                v_nearest(v_min(v_max(position, lowest), highest)) * subset->members[i];
            const vfloat weight = v_nearest(index * (one / top));
            mt_add_weight(subset, kind, i, weight, &sums);
            MT_UNROLL for (int c = 0; c < kind.channels; c++) {
                errors[c] = v_nearest(step[c] * weight) - offset[c];
                weighted_errors[c] = mt_weigh(subset, kind, c, i, errors[c]);
            }
            error += mt_dot_channels(errors, weighted_errors, kind.channels) * subset->members[i];
            indices = indices << 4 | (vuint)v_round(index);
        }
        line->indices.halves[half] = indices;
    }
    line->error = error;
    return sums;
}

/* Copies `tried` to `best` in those of `lanes` where its error is less. */
MT_INLINE void mt_keep_better_line(int channels, vint lanes, const mt_line *tried, mt_line *best) {
    const vint better = lanes & (tried->error < best->error);
    best->error = v_select(better, tried->error, best->error);
    MT_UNROLL for (int e = 0; e < 2; e++) {
        MT_UNROLL for (int c = 0; c < channels; c++) {
            best->codes[e][c] = v_select_int(better, tried->codes[e][c], best->codes[e][c]);
        }
        best->pbits[e] = v_select_int(better, tried->pbits[e], best->pbits[e]);
        best->indices.halves[e] = (vuint)v_select_int(better, (vint)tried->indices.halves[e],
                                                      (vint)best->indices.halves[e]);
    }
}

/* Improves `best` from these endpoints, and then from each of `refits` refits. */
MT_INLINE void mt_refine_line(const mt_subset *subset, mt_fit_kind kind,
                              const mt_line_format *format, const mt_projection *projection,
                              mt_ideal_endpoints ideal, int refits, mt_line *best) {
    const vint none = {0};
    for (int round = 0; round <= refits; round++) {
        mt_line tried;
        mt_quantise_endpoints(subset, kind, format, &ideal, &tried);
        if (round < refits) {
            const mt_weight_sums sums =
                mt_assign_indices(subset, kind, format, projection, none, &tried);
            mt_solve_endpoints(kind, projection, &sums, &ideal);
        } else {
            /* This call is inlined apart, so the compiler drops the sums that nothing uses. */
            mt_assign_indices(subset, kind, format, projection, none, &tried);
        }
        mt_keep_better_line(kind.channels, ~none, &tried, best);
    }
}

/* Tries a single colour for the `flat` lanes: their mean, at index 1. An interpolated colour has
 * finer steps than an endpoint, so it can come closer. For each channel, four codes near the mean
 * are tried as the first endpoint, each with the two nearest codes for the second. */
MT_INLINE void mt_try_single_color(const mt_subset *subset, mt_fit_kind kind,
                                   const mt_line_format *format, const mt_projection *projection,
                                   vint flat, mt_line *best) {
    const float one = (float)format->weight_one;
    const float weight = (float)(int)(one / (float)format->top_index + 0.5F) / one;
    const vint no_pbit = {0};
    mt_line tried = *best;
    for (int c = 0; c < kind.channels; c++) {
        const vfloat mean = projection->mean[c];
        const vint top = v_splat_int((1 << format->bits[c]) - 1);
        const vint below_mean = mt_endpoint_code(kind, format, c, mean, 0);
        vfloat least_error = v_splat(INFINITY);
        for (int k = 0; k < 8; k++) {
            const vint unclamped = below_mean + (k / 2 - 1);
            const vint first = v_select_int(unclamped > top, top, unclamped & (unclamped > 0));
            const vfloat start = mt_unquantise_endpoint(kind, format, c, first, no_pbit);
            const vint second =
                mt_endpoint_code(kind, format, c, start + (mean - start) / weight, k % 2);
            const vfloat end = mt_unquantise_endpoint(kind, format, c, second, no_pbit);
            const vfloat error = v_abs(start + (end - start) * weight - mean);
            const vint better = error < least_error;
            least_error = v_min(least_error, error);
            tried.codes[0][c] = v_select_int(better, first, tried.codes[0][c]);
            tried.codes[1][c] = v_select_int(better, second, tried.codes[1][c]);
        }
    }
    mt_assign_indices(subset, kind, format, projection, flat, &tried);
    mt_keep_better_line(kind.channels, flat, &tried, best);
}

/* `single_color` is only for formats without p-bits. */
MT_INLINE mt_line mt_fit_line(const mt_subset *subset, mt_fit_kind kind,
                              const mt_line_format *format, bool single_color) {
    /* For the first fit and each restart, how far the stretch of the axis is moved inwards from the
     * lowest texel and from the highest, in about the distance between two indices. */
    static const struct {
        float low, high;
    } insets[] = {{0, 0},     {0.6F, 0.6F}, {0, 0.7F},     {0.7F, 0},    {-0.8F, 0},
                  {0, -0.8F}, {0.3F, 0.3F}, {-0.5F, 0.5F}, {0.5F, -0.5F}};
    mt_projection projection;
    mt_project(subset, kind, &projection);
    const vfloat step = (projection.high - projection.low) * (1 / (float)(format->top_index + 2));
    mt_line best = {.error = v_splat(INFINITY)};
    for (int start = 0; start <= format->restarts; start++) {
        mt_ideal_endpoints ideal;
        mt_first_endpoints(subset, kind, &projection, format->top_index,
                           projection.low + step * insets[start].low,
                           projection.high - step * insets[start].high, &ideal);
        mt_refine_line(subset, kind, format, &projection, ideal, start ? 1 : format->refits, &best);
    }
    /* One colour has at least the error `energy`, so it is tried only where the line is little
     * better. */
    const vint flat = (projection.energy < best.error * 1.5F) & (best.error > 0);
    if (single_color && v_any(flat))
        mt_try_single_color(subset, kind, format, &projection, flat, &best);
    return best;
}

#endif
