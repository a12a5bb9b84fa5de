/* Fitting a line to texels: the principal axis gives first indices, least squares gives the ends,
 * and the result is scored as it will decode. Nothing here crosses lanes or branches per block. */
#ifndef MT_CODEC_BC_LINE_FIT_H
#define MT_CODEC_BC_LINE_FIT_H

#include "codec/axis.h"
#include "codec/bc/line_ends.h"

#include <math.h>

MT_INLINE vfloat mt_weigh(const mt_points *points, mt_fit_kind kind, int c, int texel, vfloat v) {
    return kind.weighted ? v * points->importance[c][texel] : v;
}

MT_INLINE vfloat mt_dot_channels(const vfloat *a, const vfloat *b, int channels) {
    vfloat sum = a[0] * b[0];
    MT_UNROLL for (int c = 1; c < channels; c++) sum += a[c] * b[c];
    return sum;
}

typedef struct mt_spread {
    vfloat counts[4], mean[4], axis[4];
    vfloat energy;        /* summed squares about the mean */
    mt_block_plane along; /* each member's place on the axis */
    vfloat low, high;
} mt_spread;

MT_INLINE void mt_find_spread(const mt_points *points, mt_fit_kind kind, mt_spread *s) {
    vfloat counts[4] = {{0}}, mean[4] = {{0}}, products[4][4] = {{{0}}}, axis[4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            const vfloat share = mt_weigh(points, kind, c, i, points->members[i]);
            counts[c] += share, mean[c] += share * points->planes[c][i];
        }
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        s->counts[c] = v_max(counts[kind.weighted ? c : 0], v_splat(0x1p-10F));
        s->mean[c] = mean[c] /= s->counts[c];
    }
    /* In a weighted fit, the axis heeds each channel as much as the error does. */
    vfloat scales[4];
    MT_UNROLL for (int c = 0; c < kind.channels; c++) scales[c] =
        v_sqrt(s->counts[c] / s->counts[0]);
    mt_block_plane offsets[4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            offsets[c][i] = (points->planes[c][i] - mean[c]) * points->members[i];
            if (kind.weighted)
                offsets[c][i] *= scales[c];
            MT_UNROLL for (int d = 0; d <= c; d++) products[c][d] += offsets[c][i] * offsets[d][i];
        }
    }
    s->energy = mt_principal_axis(products, kind.channels, axis);
    vfloat low = {0}, high = {0};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat offset[4];
        MT_UNROLL for (int c = 0; c < kind.channels; c++) offset[c] = offsets[c][i];
        const vfloat along = s->along[i] = mt_dot_channels(offset, axis, kind.channels);
        low = v_min(low, along), high = v_max(high, along);
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) s->axis[c] = axis[c];
    s->low = low, s->high = high;
}

/* The normal equations of the ends, for weights that run from 0 to `one`. */
typedef struct mt_weight_sums {
    float one;
    vfloat weights[4], squares[4], moments[4];
} mt_weight_sums;

MT_INLINE void mt_add_weight(const mt_points *points, mt_fit_kind kind, int texel, vfloat weight,
                             mt_weight_sums *sums) {
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const vfloat share = mt_weigh(points, kind, c, texel, weight);
        sums->weights[c] += share, sums->squares[c] += share * weight;
        sums->moments[c] += share * points->planes[c][texel];
    }
}

MT_INLINE void mt_solve_ends(mt_fit_kind kind, const mt_spread *s, const mt_weight_sums *sums,
                             mt_ideal_ends *ideal) {
    const float unit = 1 / sums->one;
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const int own = kind.weighted ? c : 0;
        const vfloat count = s->counts[own], weights = sums->weights[own] * unit,
                     last = sums->squares[own] * (unit * unit), cross = weights - last;
        const vfloat centre = weights / count, variation = last - weights * centre;
        const vfloat inverse = v_keep(variation > 0.001F, 1.0F / v_max(variation, v_splat(0.001F)));
        const vfloat span = (sums->moments[c] * unit - weights * s->mean[c]) * inverse;
        ideal->ends[0][c] = s->mean[c] - span * centre;
        ideal->ends[1][c] = s->mean[c] + span * (1.0F - centre);
        /* The little more keeps an end that no texel uses near its ideal. */
        ideal->first[c] = count - weights - cross + 0.01F, ideal->last[c] = last + 0.01F;
        ideal->cross[c] = cross + cross;
    }
}

/* The ends that suit indices which are spread evenly from `low` to `high` along the axis. */
MT_INLINE void mt_guess_ends(const mt_points *points, mt_fit_kind kind, const mt_spread *s,
                             int top_index, vfloat low, vfloat high, mt_ideal_ends *ideal) {
    const float top = (float)top_index;
    const vfloat scale = top / v_max(high - low, v_splat(0x1p-10F));
    mt_weight_sums sums = {top};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat index = v_nearest(v_clamp((s->along[i] - low) * scale, 0, top));
        mt_add_weight(points, kind, i, index * points->members[i], &sums);
    }
    mt_solve_ends(kind, s, &sums, ideal);
}

/* Gives a line with codes its indices and error. Lanes in `forced` take index 1 throughout. */
MT_INLINE mt_weight_sums mt_assign(const mt_points *points, mt_fit_kind kind,
                                   const mt_line_format *format, const mt_spread *s, vint forced,
                                   mt_line *line) {
    const float top = (float)format->top_index, one = (float)format->weight_one;
    vfloat start[4], span[4], toward[4], step[4];
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        start[c] = mt_end_value(kind, format, c, line->codes[0][c], line->parities[0]);
        span[c] = mt_end_value(kind, format, c, line->codes[1][c], line->parities[1]) - start[c];
        step[c] =
            (span[c] + 0x1p-8F) * (1 / one); /* the nudge sends ties upwards, as decoders do */
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        toward[c] = kind.weighted ? span[c] * (s->counts[c] / s->counts[0]) : span[c];
    }
    const vfloat scale = top / (mt_dot_channels(span, toward, kind.channels) + 0x1p-20F);
    MT_UNROLL for (int c = 0; c < kind.channels; c++) toward[c] *= scale;
    const vfloat lowest = v_keep(forced, v_splat(1)),
                 highest = v_select(forced, lowest, v_splat(top));
    mt_weight_sums sums = {one};
    vfloat error = {0};
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vuint indices = {0};
        for (int i = 8 * half + 7; i >= 8 * half; i--) {
            vfloat offset[4], misses[4], weighed[4];
            MT_UNROLL for (int c = 0; c < kind.channels; c++) offset[c] =
                points->planes[c][i] - start[c];
            const vfloat along = mt_dot_channels(offset, toward, kind.channels);
            const vfloat index =
                             v_nearest(v_min(v_max(along, lowest), highest)) * points->members[i],
                         weight = v_nearest(index * (one / top));
            mt_add_weight(points, kind, i, weight, &sums);
            MT_UNROLL for (int c = 0; c < kind.channels; c++) {
                misses[c] = v_nearest(step[c] * weight) - offset[c];
                weighed[c] = mt_weigh(points, kind, c, i, misses[c]);
            }
            error += mt_dot_channels(misses, weighed, kind.channels) * points->members[i];
            indices = indices << 4 | (vuint)v_round(index);
        }
        line->indices.halves[half] = indices;
    }
    line->error = error;
    return sums;
}

MT_INLINE void mt_keep_line(int channels, vint lanes, const mt_line *tried, mt_line *best) {
    const vint better = lanes & (tried->error < best->error);
    best->error = v_select(better, tried->error, best->error);
    MT_UNROLL for (int e = 0; e < 2; e++) {
        MT_UNROLL for (int c = 0; c < channels; c++) {
            best->codes[e][c] = v_select_int(better, tried->codes[e][c], best->codes[e][c]);
        }
        best->parities[e] = v_select_int(better, tried->parities[e], best->parities[e]);
        best->indices.halves[e] = (vuint)v_select_int(better, (vint)tried->indices.halves[e],
                                                      (vint)best->indices.halves[e]);
    }
}

/* Improves `best` from these ends, and from those that its indices then call for, in turn. */
MT_INLINE void mt_refine_line(const mt_points *points, mt_fit_kind kind,
                              const mt_line_format *format, const mt_spread *s, mt_ideal_ends ideal,
                              int refits, mt_line *best) {
    const vint none = {0};
    for (int round = 0; round <= refits; round++) {
        mt_line tried;
        mt_quantise_ends(points, kind, format, &ideal, &tried);
        if (round < refits) {
            const mt_weight_sums sums = mt_assign(points, kind, format, s, none, &tried);
            mt_solve_ends(kind, s, &sums, &ideal);
        } else { /* a build of its own, which makes no sums */
            mt_assign(points, kind, format, s, none, &tried);
        }
        mt_keep_line(kind.channels, ~none, &tried, best);
    }
}

/* A nearly flat block is best hit by a mixture, whose steps are finer than an end's. */
MT_INLINE void mt_try_mixture(const mt_points *points, mt_fit_kind kind,
                              const mt_line_format *format, const mt_spread *s, vint flat,
                              mt_line *best) {
    const float one = (float)format->weight_one,
                weight = (float)(int)(one / (float)format->top_index + 0.5F) / one;
    const vint zero = {0};
    mt_line tried = *best;
    for (int c = 0; c < kind.channels; c++) {
        vfloat least = v_splat(INFINITY);
        const vint top = v_splat_int((1 << format->bits[c]) - 1),
                   near = mt_end_code(kind, format, c, s->mean[c], 0);
        for (int k = 0; k < 8; k++) {
            vint first = near + (k / 2 - 1);
            first = v_select_int(first > top, top, first & (first > 0));
            const vfloat start = mt_end_value(kind, format, c, first, zero);
            const vint second =
                mt_end_code(kind, format, c, start + (s->mean[c] - start) / weight, k % 2);
            const vfloat end = mt_end_value(kind, format, c, second, zero),
                         miss = v_abs(start + (end - start) * weight - s->mean[c]);
            const vint better = miss < least;
            least = v_min(least, miss);
            tried.codes[0][c] = v_select_int(better, first, tried.codes[0][c]);
            tried.codes[1][c] = v_select_int(better, second, tried.codes[1][c]);
        }
    }
    mt_assign(points, kind, format, s, flat, &tried);
    mt_keep_line(kind.channels, flat, &tried, best);
}

MT_INLINE mt_line mt_fit_line(const mt_points *points, mt_fit_kind kind,
                              const mt_line_format *format, bool mixtures) {
    /* Refits stay near the indices that they start from, so restarts take other spans. */
    static const float insets[][2] = {{0, 0},       {0.6F, 0.6F},  {0, 0.7F},
                                      {0.7F, 0},    {-0.8F, 0},    {0, -0.8F},
                                      {0.3F, 0.3F}, {-0.5F, 0.5F}, {0.5F, -0.5F}};
    mt_spread s;
    mt_find_spread(points, kind, &s);
    const vfloat step = (s.high - s.low) * (1 / (float)(format->top_index + 2));
    mt_line best = {.error = v_splat(INFINITY)};
    for (int start = 0; start <= format->restarts; start++) {
        mt_ideal_ends ideal;
        mt_guess_ends(points, kind, &s, format->top_index, s.low + step * insets[start][0],
                      s.high - step * insets[start][1], &ideal);
        mt_refine_line(points, kind, format, &s, ideal, start ? 1 : format->refits, &best);
    }
    const vint flat = (s.energy < best.error * 1.5F) & (best.error > 0);
    if (mixtures && v_any(flat))
        mt_try_mixture(points, kind, format, &s, flat, &best);
    return best;
}

#endif
