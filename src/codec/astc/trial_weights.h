/* The weights of a trial (trial_kernels.c): their first values, their infill, and their refinement
 * for endpoints that are held fixed. Weights are kept as they decode, from 0 to 64.
 *
 * A small tile has few trials for each weight grid, so a batch may hold several grids. The steps
 * that follow a grid's taps run once for each, and change only that grid's lanes. */
#ifndef MT_CODEC_ASTC_TRIAL_WEIGHTS_H
#define MT_CODEC_ASTC_TRIAL_WEIGHTS_H

#include "codec/astc/decimation.h"
#include "codec/astc/endpoints.h"
#include "codec/astc/line_fit.h"
#include "codec/astc/ranking.h"

/* Stands for the sensitivity of a weight that changes nothing, so that we can divide by it. */
#define MT_LEAST_SENSITIVITY 0x1p-20F

/* One of a batch's weight grids, and the lanes that have it. */
typedef struct mt_batch_grid {
    vint lanes;
    const mt_astc_grid *grid;
} mt_batch_grid;

typedef struct mt_trial_weights {
    mt_batch_grid grids[MT_LANES];
    int grid_count;
    int weight_count; /* of the largest grid; the others are padded with 0 */
    bool decimated;   /* all the grids are, or none is */
    mt_quantiser quantiser;
    vfloat last_level; /* of the range, counted from 0 */
    /* The rest are by plane. */
    vfloat on_grid[2][MT_ASTC_MAX_WEIGHTS];
    mt_per_texel unrounded[2], infilled[2]; /* the infill, before and after its rounding */
    /* Moving an infilled weight by d adds sensitivity * d^2 - 2 * descent * d to the error. */
    mt_per_texel sensitivities[2], descents[2];
} mt_trial_weights;

/* First values */

/* A linear map from unquantised weights to the levels of a range. */
typedef struct mt_weight_scaling {
    vfloat scale, shift;
} mt_weight_scaling;

/* The endpoints are fitted afterwards, so the weights may be scaled and shifted freely before they
 * are rounded. This tries the first `scaling_count` of a list, and picks the one whose rounded
 * levels explain most of the weights' variance in a linear regression. */
static inline mt_weight_scaling mt_choose_scaling(const vfloat *weights, const vfloat *importance,
                                                  int count, vfloat last_level, int scaling_count) {
    /* How many levels the lowest and the highest weight are put beyond the ends of the range.
     * These are chosen, not fitted. Lower efforts try only the first few, so the small and even
     * ones lead, and the large and lopsided ones follow. */
    static const struct {
        float below, above;
    } overhangs[] = {{0.2F, 0.2F},     {0, 0.55F},      {0.55F, 0},      {0.55F, 0.55F},
                     {-0.15F, -0.15F}, {-0.25F, 0.25F}, {0.25F, -0.25F}, {0.35F, 0.95F},
                     {0.95F, 0.35F},   {1, 1},          {-0.3F, 0.7F},   {0.7F, -0.3F},
                     {0, 1.3F},        {1.3F, 0},       {-0.7F, 0.1F},   {0.1F, -0.7F}};
    vfloat low = v_splat(MT_HUGE_COST);
    vfloat high = -low;
    vfloat total = {0};
    vfloat mean = {0};
    for (int j = 0; j < count; j++) {
        const vint counts = importance[j] > 0;
        low = v_select(counts, v_min(low, weights[j]), low);
        high = v_select(counts, v_max(high, weights[j]), high);
        total += importance[j];
        mean += importance[j] * weights[j];
    }
    mean /= total;
    vfloat deviations[MT_ASTC_MAX_WEIGHTS]; /* from the mean, times the importance */
    for (int j = 0; j < count; j++)
        deviations[j] = (weights[j] - mean) * importance[j];
    const vfloat span = v_max(high - low, v_splat(1.0F / 16));
    const vfloat inverse_total = 1.0F / total;
    const vfloat least_variance = total * 0x1p-12F;

    mt_weight_scaling best = {0};
    vfloat most_explained = v_splat(-1);
    for (int k = 0; k < scaling_count; k++) {
        const vfloat scale = (last_level + (overhangs[k].below + overhangs[k].above)) / span;
        const vfloat shift = -overhangs[k].below - low * scale;
        vfloat sum = {0};
        vfloat squares = {0};
        vfloat covariance = {0};
        for (int j = 0; j < count; j++) {
            const vfloat clamped = v_min(v_max(weights[j] * scale + shift, v_splat(0)), last_level);
            const vfloat level =
                v_nearest(clamped) - last_level * 0.5F; /* centred, for precision */
            const vfloat weighted = level * importance[j];
            sum += weighted;
            squares += weighted * level;
            covariance += level * deviations[j];
        }
        const vfloat variance = v_max(squares - sum * sum * inverse_total, least_variance);
        const vfloat explained = covariance * (covariance / variance);
        const vint better = explained > most_explained;
        most_explained = v_max(most_explained, explained);
        best.scale = v_select(better, scale, best.scale);
        best.shift = v_select(better, shift, best.shift);
    }
    return best;
}

/* Quantises those of a plane's grid weights whose importance is above 0, at their best scaling. */
static inline void mt_scale_and_quantise(mt_trial_weights *weights, int plane,
                                         const vfloat *importance, int scaling_count) {
    const int count = weights->weight_count;
    vfloat *on_grid = weights->on_grid[plane];
    const mt_weight_scaling scaling =
        mt_choose_scaling(on_grid, importance, count, weights->last_level, scaling_count);
    const vfloat weight_per_level = (float)MT_ASTC_MAX_WEIGHT / weights->last_level;
    const vfloat scale = scaling.scale * weight_per_level;
    const vfloat shift = scaling.shift * weight_per_level;
    for (int j = 0; j < count; j++) {
        const vfloat quantised =
            mt_quantise_weight(&weights->quantiser, on_grid[j] * scale + shift);
        on_grid[j] = v_select(importance[j] > 0, quantised, on_grid[j]);
    }
}

/* Decimates one plane's ideal weights to one grid, and finds how much each grid weight matters. */
static inline void mt_decimate_lanes(const mt_astc_tables *tables, const mt_batch_grid *own,
                                     const vfloat *ideal, int plane, mt_trial_weights *weights,
                                     vfloat *importance) {
    const mt_astc_grid *grid = own->grid;
    const vfloat *sensitivities = weights->sensitivities[plane];
    vfloat *on_grid = weights->on_grid[plane];
    /* The descents are not yet in use, and lend their memory. */
    vfloat *scratch = weights->descents[0];
    vfloat *decimated = weights->descents[1];
    mt_decimate(tables, grid, ideal, scratch, decimated);
    for (int j = 0; j < grid->weight_count; j++) {
        vfloat sum = v_splat(MT_LEAST_SENSITIVITY);
        for (int t = grid->weight_tap_starts[j]; t < grid->weight_tap_starts[j + 1]; t++) {
            const mt_astc_tap *tap = &grid->weight_taps[t];
            sum += sensitivities[tap->index] * tap->factor_squared;
        }
        importance[j] = v_select(own->lanes, sum, importance[j]);
        on_grid[j] = v_select(own->lanes, decimated[j], on_grid[j]);
    }
}

/* Decimates the ideal weights to the grids, and quantises them. */
static inline void mt_start_weights(const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                    int scaling_count, mt_trial_weights *weights) {
    const size_t grid_size = (size_t)weights->weight_count * sizeof(vfloat);
    mt_per_texel *ideal = weights->infilled; /* which are not yet in use */
    mt_find_ideal_weights(batch, fit, ideal, weights->sensitivities);
    if (!weights->decimated) {
        for (int plane = 0; plane < fit->plane_count; plane++)
            memcpy(weights->on_grid[plane], ideal[plane], grid_size);
        /* No weight is shared between partitions, so each line can have its own scaling. */
        for (int k = 0; k < fit->line_count; k++)
            mt_scale_and_quantise(weights, fit->lines[k].plane,
                                  fit->lines[k].partition->error_weights[MT_COLOR], scaling_count);
        return;
    }
    for (int plane = 0; plane < fit->plane_count; plane++) {
        vfloat importance[MT_ASTC_MAX_WEIGHTS];
        memset(importance, 0, grid_size);
        memset(weights->on_grid[plane], 0, grid_size);
        for (int g = 0; g < weights->grid_count; g++)
            mt_decimate_lanes(batch->tables, &weights->grids[g], ideal[plane], plane, weights,
                              importance);
        mt_scale_and_quantise(weights, plane, importance, scaling_count);
    }
}

/* Infill */

static inline void mt_infill_lanes(const mt_astc_tables *tables, const mt_batch_grid *own,
                                   const vfloat *on_grid, vfloat *unrounded) {
    enum { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT };
    const mt_astc_grid *grid = own->grid;
    const vint lanes = own->lanes;
    /* A grid that is decimated in one direction only has two taps for a texel. */
    const bool four_taps = grid->width != tables->width && grid->height != tables->height;
    const int second = grid->width == tables->width ? BOTTOM_LEFT : TOP_RIGHT;
    const int texel_count = tables->texels;
    for (int i = 0; i < texel_count; i++) {
        const mt_astc_tap *taps = grid->texel_taps[i];
        vfloat sum = on_grid[taps[TOP_LEFT].index] * taps[TOP_LEFT].factor +
                     on_grid[taps[second].index] * taps[second].factor;
        if (four_taps)
            sum += on_grid[taps[BOTTOM_LEFT].index] * taps[BOTTOM_LEFT].factor +
                   on_grid[taps[BOTTOM_RIGHT].index] * taps[BOTTOM_RIGHT].factor;
        unrounded[i] = v_select(lanes, sum, unrounded[i]);
    }
}

/* Gives exactly what a decoder does: the grid weights are whole numbers and the factors are
 * sixteenths, so the unrounded sums are exact, however often they are updated. */
static inline void mt_round_infill(int texel_count, int plane, mt_trial_weights *weights) {
    if (!weights->decimated) {
        memcpy(weights->infilled[plane], weights->on_grid[plane],
               (size_t)texel_count * sizeof(vfloat));
        return;
    }
    for (int i = 0; i < texel_count; i++)
        weights->infilled[plane][i] = v_floor(weights->unrounded[plane][i] + 0.5F);
}

static inline void mt_infill_weights(const mt_astc_tables *tables, int plane_count,
                                     mt_trial_weights *weights) {
    for (int plane = 0; plane < plane_count; plane++) {
        if (weights->decimated)
            for (int g = 0; g < weights->grid_count; g++)
                mt_infill_lanes(tables, &weights->grids[g], weights->on_grid[plane],
                                weights->unrounded[plane]);
        mt_round_infill(tables->texels, plane, weights);
    }
}

/* Refinement */

/* Sets the sensitivities and descents of one line's texels, for its quantised endpoints. */
MT_INLINE void mt_find_descents(const mt_astc_batch *batch, const mt_astc_line *line,
                                const mt_endpoints *endpoints, mt_trial_weights *weights,
                                int channels) {
    const bool first = mt_is_first_in_plane(line);
    const vfloat *infilled = weights->infilled[line->plane];
    const vfloat *color_weights = line->partition->error_weights[MT_COLOR];
    const vfloat *alpha_weights = line->partition->error_weights[MT_ALPHA];
    /* A step is what one unit of weight adds to a channel. Colour and alpha are summed apart. */
    vfloat weighted_steps[4];
    vfloat at_origin[2] = {{0}};
    vfloat step_squares[2] = {{0}};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const int kind = mt_kind_of(c, channels);
        const vfloat *pair = endpoints->decoded[c];
        const vfloat step =
            v_keep(line->has_channel[c], pair[1] - pair[0]) * (1.0F / MT_ASTC_MAX_WEIGHT);
        weighted_steps[c] = step * batch->channel_weights[c];
        at_origin[kind] += weighted_steps[c] * (batch->origin[c] - pair[0]);
        step_squares[kind] += weighted_steps[c] * step;
    }
    vfloat *sensitivities = weights->sensitivities[line->plane];
    vfloat *descents = weights->descents[line->plane];
    for (int i = 0; i < batch->texel_count; i++) {
        vfloat projected[2] = {at_origin[MT_COLOR], at_origin[MT_ALPHA]};
        MT_UNROLL for (int c = 0; c < channels; c++) {
            projected[mt_kind_of(c, channels)] += weighted_steps[c] * batch->texels[c][i];
        }
        vfloat sensitivity = color_weights[i] * step_squares[MT_COLOR];
        vfloat descent = color_weights[i] * projected[MT_COLOR];
        if (mt_has_alpha(channels)) {
            sensitivity += alpha_weights[i] * step_squares[MT_ALPHA];
            descent += alpha_weights[i] * projected[MT_ALPHA];
        }
        descent -= sensitivity * infilled[i];
        sensitivities[i] = first ? sensitivity : sensitivities[i] + sensitivity;
        descents[i] = first ? descent : descents[i] + descent;
    }
}

/* One sweep of Gauss-Seidel: each weight moves to its best quantised value, given the others. */
static inline void mt_sweep_weights(const mt_batch_grid *own, int plane,
                                    mt_trial_weights *weights) {
    const mt_astc_grid *grid = own->grid;
    const mt_quantiser quantiser = weights->quantiser; /* a copy, which can stay in registers */
    const vfloat *sensitivities = weights->sensitivities[plane];
    vfloat *descents = weights->descents[plane];
    vfloat *on_grid = weights->on_grid[plane];
    vfloat *unrounded = weights->unrounded[plane];
    if (!weights->decimated) {
        for (int j = 0; j < grid->weight_count; j++) {
            const vfloat move = descents[j] / (sensitivities[j] + MT_LEAST_SENSITIVITY);
            on_grid[j] = mt_quantise_weight(&quantiser, on_grid[j] + move);
        }
        return;
    }
    for (int n = 0; n < grid->weight_count; n++) {
        const int j = grid->update_order[n];
        const mt_astc_tap *first = grid->weight_taps + grid->weight_tap_starts[j];
        const mt_astc_tap *end = grid->weight_taps + grid->weight_tap_starts[j + 1];
        vfloat descent = {0};
        vfloat sensitivity = v_splat(MT_LEAST_SENSITIVITY);
        for (const mt_astc_tap *tap = first; tap < end; tap++) {
            descent += descents[tap->index] * tap->factor;
            sensitivity += sensitivities[tap->index] * tap->factor_squared;
        }
        const vfloat moved = mt_quantise_weight(&quantiser, on_grid[j] + descent / sensitivity);
        const vfloat change = v_keep(own->lanes, moved - on_grid[j]);
        if (!v_any(change != 0))
            continue;
        on_grid[j] += change;
        for (const mt_astc_tap *tap = first; tap < end; tap++) {
            const int i = tap->index;
            const float factor = tap->factor;
            descents[i] -= sensitivities[i] * factor * change;
            unrounded[i] += factor * change;
        }
    }
}

/* Improves the grid weights for each partition's `endpoints`, and keeps the infill up to date. */
static inline void mt_refine_weights(const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                     const mt_endpoints *endpoints, mt_trial_weights *weights) {
    for (int k = 0; k < fit->line_count; k++) {
        const mt_astc_line *line = &fit->lines[k];
        MT_BY_CHANNELS(batch->channels, mt_find_descents, batch, line,
                       &endpoints[line->partition_index], weights);
    }
    for (int plane = 0; plane < fit->plane_count; plane++) {
        for (int g = 0; g < weights->grid_count; g++)
            mt_sweep_weights(&weights->grids[g], plane, weights);
        mt_round_infill(batch->texel_count, plane, weights);
    }
}

#endif
