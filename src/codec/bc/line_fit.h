/* Fitting texels to a line of evenly spaced colours between two quantised ends, which is what every
 * BCn format stores. One block per lane, so nothing here crosses lanes or branches per block. */
#ifndef MT_CODEC_BC_LINE_FIT_H
#define MT_CODEC_BC_LINE_FIT_H

#include "codec/axis.h"
#include "codec/bc/block.h"

#include <math.h>

typedef vfloat mt_block_plane[MT_BLOCK_TEXELS];

/* A bit below every channel of an end: its own, or one for both ends. */
typedef enum mt_parity { MT_NO_PARITY, MT_END_PARITY, MT_SHARED_PARITY } mt_parity;

typedef struct mt_line_format {
    int bits[4]; /* of each channel of an end, without parity */
    mt_parity parity;
    bool wide;            /* values run to 65535, not 255 */
    int top_index;        /* the index of the second end */
    int weight_one;       /* an index's weight is rounded to one over this */
    int refits, restarts; /* the second up to 8 */
} mt_line_format;

/* Four bits for each texel; 0 for those that are not members. */
typedef struct mt_indices {
    vuint halves[2];
} mt_indices;

typedef struct mt_line {
    vint codes[2][4], parities[2];
    mt_indices indices;
    vfloat error; /* summed squares */
} mt_line;

/* Some texels of a block, in 1 to 4 channels. */
typedef struct mt_points {
    const vfloat *planes[4];
    const vfloat *members;    /* 1 or 0 for each texel */
    vint odd_only, even_only; /* lanes whose parity is not free, so that alpha stays exact */
    /* By channel, how much each texel's error counts. Read only if a fit is `weighted`. */
    const vfloat *importance[4];
} mt_points;

/* What is constant in one build of a fit. */
typedef struct mt_fit_kind {
    int channels;
    bool weighted;
} mt_fit_kind;

MT_INLINE vfloat mt_weigh(const mt_points *points, mt_fit_kind kind, int c, int texel, vfloat v) {
    return kind.weighted ? v * points->importance[c][texel] : v;
}

MT_INLINE vuint mt_index_of(mt_indices indices, int texel) {
    return indices.halves[texel / 8] >> texel % 8 * 4 & 15;
}

typedef struct mt_spread {
    vfloat counts[4], mean[4], axis[4];
    vfloat energy; /* summed squares about the mean */
} mt_spread;

MT_INLINE mt_spread mt_find_axis(const mt_points *points, mt_fit_kind kind) {
    mt_spread s = {0};
    vfloat products[4][4] = {{{0}}};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            const vfloat share = mt_weigh(points, kind, c, i, points->members[i]);
            s.counts[c] += share, s.mean[c] += share * points->planes[c][i];
        }
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) s.mean[c] /=
        v_max(s.counts[c], v_splat(0x1p-10F));
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat offset[4];
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            offset[c] = (points->planes[c][i] - s.mean[c]) * points->members[i];
            MT_UNROLL for (int d = 0; d <= c; d++) products[c][d] += offset[c] * offset[d];
        }
    }
    s.energy = mt_principal_axis(products, kind.channels, s.axis);
    return s;
}

/* What a code and its parity decode to. */
MT_INLINE vfloat mt_end_value(const mt_line_format *format, int c, vint code, vint parity) {
    const int has_parity = format->parity != MT_NO_PARITY, width = format->bits[c] + has_parity;
    if (format->wide) {
        const vint inner = width == 16 ? code : (2 * code + 1) << (15 - width);
        return v_to_float(
            v_select_int(code == (1 << width) - 1, v_splat_int(0xFFFF), inner & (code != 0)));
    }
    const vint high = (code << has_parity | parity) << (8 - width);
    return v_to_float(high | high >> width);
}

/* With parity, the nearest code that has parity `option`. Without, the one below or above. */
MT_INLINE vint mt_end_code(const mt_line_format *format, int c, vfloat value, int option) {
    const float top = (float)((1 << format->bits[c]) - 1);
    const vfloat code = format->parity ? value * ((2 * top + 1) / 510) - 0.5F * (float)option
                        : format->wide ? value * ((top + 1) / 65536) + (float)(option - 1)
                                       : value * (top / 255) + ((float)option - 0.5F);
    return v_round(v_clamp(code, 0, top));
}

/* The normal equations of the ends, for fixed indices. */
typedef struct mt_assignment {
    mt_indices indices;
    vfloat error, weights[4], squares[4], moments[4];
} mt_assignment;

/* Lanes in `forced` take index 1 throughout. */
MT_INLINE mt_assignment mt_assign(const mt_points *points, mt_fit_kind kind,
                                  const mt_line_format *format, vfloat ends[2][4], bool scored,
                                  vint forced) {
    const float top = (float)format->top_index, one = (float)format->weight_one;
    vfloat span[4], toward[4], length = v_splat(0x1p-20F);
    MT_UNROLL for (int c = 0; c < kind.channels; c++) span[c] = ends[1][c] - ends[0][c],
                                                      length += span[c] * span[c];
    length = top / length;
    MT_UNROLL for (int c = 0; c < kind.channels; c++) toward[c] = span[c] * length;
    const vfloat lowest = v_keep(forced, v_splat(1)),
                 highest = v_select(forced, lowest, v_splat(top));
    mt_assignment a = {0};
    MT_UNROLL for (int half = 0; half < 2; half++) {
        for (int k = 0; k < 8; k++) {
            const int i = 8 * half + k;
            const vfloat member = points->members[i];
            vfloat offset[4], along = {0}, error = {0};
            MT_UNROLL for (int c = 0; c < kind.channels; c++) offset[c] =
                points->planes[c][i] - ends[0][c],
                                                              along += offset[c] * toward[c];
            const vfloat index = v_nearest(v_min(v_max(along, lowest), highest)) * member;
            const vfloat weight =
                scored ? v_nearest(index * (one / top)) * (1 / one) : index * (1 / top);
            MT_UNROLL for (int c = 0; c < kind.channels; c++) {
                const vfloat share = mt_weigh(points, kind, c, i, weight);
                a.weights[c] += share, a.squares[c] += share * weight;
                a.moments[c] += share * points->planes[c][i];
            }
            if (!scored)
                continue;
            /* The nudge sends ties upwards, as decoders do. */
            MT_UNROLL for (int c = 0; c < kind.channels; c++) {
                const vfloat miss = v_nearest(span[c] * weight + 0x1p-8F) - offset[c];
                error += mt_weigh(points, kind, c, i, miss * miss);
            }
            a.error += error * member;
            a.indices.halves[half] |= (vuint)v_round(index) << 4 * k;
        }
    }
    return a;
}

/* Solves for the ends, and picks the codes around them that the normal equations like best. */
MT_INLINE void mt_quantise_ends(const mt_points *points, mt_fit_kind kind,
                                const mt_line_format *format, const mt_spread *s,
                                const mt_assignment *a, mt_line *line) {
    vint codes[4][2][2];
    vfloat costs[4][4], totals[4] = {{0}};
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const int own = kind.weighted ? c : 0;
        const vfloat count = s->counts[own], weights = a->weights[own], last = a->squares[own];
        const vfloat cross = weights - last, first = count - weights - cross;
        const vfloat centre = weights / v_max(count, v_splat(0x1p-10F)),
                     variation = last - weights * centre;
        const vfloat inverse = v_keep(variation > 0.001F, 1.0F / v_max(variation, v_splat(0.001F)));
        const vfloat span = (a->moments[c] - weights * s->mean[c]) * inverse;
        vfloat misses[2][2];
        MT_UNROLL for (int k = 0; k < 4; k++) {
            const vfloat end = s->mean[c] + span * ((float)(k >> 1) - centre);
            codes[c][k / 2][k % 2] = mt_end_code(format, c, end, k % 2);
            misses[k / 2][k % 2] = mt_end_value(format, c, codes[c][k / 2][k % 2],
                                                v_splat_int(format->parity ? k % 2 : 0)) -
                                   end;
        }
        MT_UNROLL for (int k = 0; k < 4; k++) {
            const vfloat x = misses[0][k % 2], y = misses[1][k / 2];
            totals[k] += costs[c][k] =
                x * (x * (first + 0.01F) + y * cross * 2.0F) + y * y * (last + 0.01F);
        }
    }
    totals[0] += v_keep(points->odd_only, v_splat(0x1p60F)),
        totals[3] += v_keep(points->even_only, v_splat(0x1p60F));
    const vint alike =
        format->parity == MT_SHARED_PARITY ? v_splat_int(-1) : points->odd_only | points->even_only;
    totals[1] += v_keep(alike, v_splat(0x1p60F)), totals[2] += v_keep(alike, v_splat(0x1p60F));
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const vfloat *cost = format->parity ? totals : costs[c];
        const vint second = v_min(cost[2], cost[3]) < v_min(cost[0], cost[1]);
        const vint chosen[2] = {v_select_int(second, cost[3] < cost[2], cost[1] < cost[0]), second};
        MT_UNROLL for (int e = 0; e < 2; e++) {
            line->codes[e][c] = v_select_int(chosen[e], codes[c][e][1], codes[c][e][0]);
            line->parities[e] = chosen[e] & (format->parity != MT_NO_PARITY);
        }
    }
}

MT_INLINE mt_assignment mt_try_line(const mt_points *points, mt_fit_kind kind,
                                    const mt_line_format *format, const mt_line *tried, vint forced,
                                    mt_line *best) {
    vfloat ends[2][4];
    MT_UNROLL for (int k = 0; k < 2 * kind.channels; k++) ends[k % 2][k / 2] =
        mt_end_value(format, k / 2, tried->codes[k % 2][k / 2], tried->parities[k % 2]);
    const mt_assignment a = mt_assign(points, kind, format, ends, true, forced);
    const vint better = a.error < best->error;
    best->error = v_min(a.error, best->error);
    MT_UNROLL for (int e = 0; e < 2; e++) {
        MT_UNROLL for (int c = 0; c < kind.channels; c++) best->codes[e][c] =
            v_select_int(better, tried->codes[e][c], best->codes[e][c]);
        best->parities[e] = v_select_int(better, tried->parities[e], best->parities[e]);
        best->indices.halves[e] =
            (vuint)v_select_int(better, (vint)a.indices.halves[e], (vint)best->indices.halves[e]);
    }
    return a;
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
                   near = mt_end_code(format, c, s->mean[c], 0);
        for (int k = 0; k < 8; k++) {
            vint first = near + (k / 2 - 1);
            first = v_select_int(first > top, top, first & (first > 0));
            const vfloat start = mt_end_value(format, c, first, zero);
            const vint second =
                mt_end_code(format, c, start + (s->mean[c] - start) / weight, k % 2);
            const vfloat miss = v_abs(
                start + (mt_end_value(format, c, second, zero) - start) * weight - s->mean[c]);
            const vint better = flat & (miss < least);
            least = v_min(least, miss);
            tried.codes[0][c] = v_select_int(better, first, tried.codes[0][c]);
            tried.codes[1][c] = v_select_int(better, second, tried.codes[1][c]);
        }
    }
    mt_line result = *best;
    result.error = v_keep(flat, best->error); /* so that no lane depends on its neighbours */
    mt_try_line(points, kind, format, &tried, flat, &result);
    result.error = v_select(flat, result.error, best->error);
    *best = result;
}

MT_INLINE mt_line mt_fit_line(const mt_points *points, mt_fit_kind kind,
                              const mt_line_format *format, bool mixtures) {
    const mt_spread s = mt_find_axis(points, kind);
    vfloat low = {0}, high = {0}, ends[2][4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat along = {0};
        MT_UNROLL for (int c = 0; c < kind.channels; c++) along +=
            (points->planes[c][i] - s.mean[c]) * s.axis[c];
        along *= points->members[i];
        low = v_min(low, along), high = v_max(high, along);
    }
    MT_UNROLL for (int c = 0; c < kind.channels; c++) ends[0][c] = s.mean[c] + s.axis[c] * low,
                                                      ends[1][c] = s.mean[c] + s.axis[c] * high;
    const vint none = {0};
    mt_assignment a = mt_assign(points, kind, format, ends, false, none);
    mt_line best = {.error = v_splat(INFINITY)}, tried;
    for (int round = 0; round < format->refits; round++) {
        mt_quantise_ends(points, kind, format, &s, &a, &tried);
        a = mt_try_line(points, kind, format, &tried, none, &best);
    }
    /* Apart from the loop, so that the sums for another round are not made. */
    mt_quantise_ends(points, kind, format, &s, &a, &tried);
    mt_try_line(points, kind, format, &tried, none, &best);
    for (int start = 0; start < format->restarts; start++) {
        /* Refits stay near the indices that they start from, so these start from other spans. */
        static const float insets[][2] = {{0.6F, 0.6F}, {0, 0.7F},    {0.7F, 0},     {-0.8F, 0},
                                          {0, -0.8F},   {0.3F, 0.3F}, {-0.5F, 0.5F}, {0.5F, -0.5F}};
        const vfloat step = (high - low) / (float)(format->top_index + 2);
        MT_UNROLL for (int c = 0; c < kind.channels; c++) {
            ends[0][c] = s.mean[c] + s.axis[c] * (low + step * insets[start][0]);
            ends[1][c] = s.mean[c] + s.axis[c] * (high - step * insets[start][1]);
        }
        a = mt_assign(points, kind, format, ends, false, none);
        for (int round = 0; round < 2; round++) {
            mt_quantise_ends(points, kind, format, &s, &a, &tried);
            a = mt_try_line(points, kind, format, &tried, none, &best);
        }
    }
    const vint flat = (s.energy < best.error * 1.5F) & (best.error > 0);
    if (mixtures && v_any(flat))
        mt_try_mixture(points, kind, format, &s, flat, &best);
    return best;
}

/* Swaps the ends in some lanes, and turns the members' indices to match. */
MT_INLINE void mt_reverse_line(mt_line *line, const vfloat *members, int top_index, vint lanes) {
    for (int c = 0; c <= 4; c++) {
        vint *first = c < 4 ? &line->codes[0][c] : &line->parities[0],
             *second = c < 4 ? &line->codes[1][c] : &line->parities[1];
        const vint change = (*first ^ *second) & lanes;
        *first ^= change, *second ^= change;
    }
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) line->indices.halves[i / 8] ^=
        (vuint)(lanes & (members[i] > 0) & top_index) << i % 8 * 4;
}

#endif
