/* The weights of a trial (trial_kernels.c): their first values, their infill, and their refinement
 * for endpoints that are held fixed. Weights are kept as they decode, from 0 to 64. */
#ifndef MT_CODEC_ASTC_TRIAL_WEIGHTS_H
#define MT_CODEC_ASTC_TRIAL_WEIGHTS_H

#include "codec/astc/decimation.h"
#include "codec/astc/endpoints.h"
#include "codec/astc/line_fit.h"
#include "codec/astc/ranking.h"

/* Stands for the sensitivity of a weight that changes nothing, so that we can divide by it. */
#define MT_LEAST_SENSITIVITY 0x1p-20F

typedef struct mt_trial_weights {
    const mt_astc_grid *grid;
    bool decimated;
    mt_quantiser quantiser;
    vfloat last_level; /* of the range, counted from 0 */
    /* The rest are by plane. */
    vfloat on_grid[2][MT_ASTC_MAX_WEIGHTS];
    mt_per_texel infilled[2];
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
    const int count = weights->grid->weight_count;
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

/* Decimates the ideal weights to the grid, and quantises them. */
static inline void mt_start_weights(const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                    int scaling_count, mt_trial_weights *weights) {
    const mt_astc_grid *grid = weights->grid;
    /* The infilled weights and the descents are not yet in use, and lend their memory. */
    mt_per_texel *ideal = weights->infilled;
    vfloat *scratch = weights->descents[0];
    mt_find_ideal_weights(batch, fit, ideal, weights->sensitivities);
    if (!weights->decimated) {
        for (int plane = 0; plane < fit->plane_count; plane++)
            memcpy(weights->on_grid[plane], ideal[plane],
                   (size_t)grid->weight_count * sizeof(vfloat));
        /* No weight is shared between partitions, so each line can have its own scaling. */
        for (int k = 0; k < fit->line_count; k++)
            mt_scale_and_quantise(weights, fit->lines[k].plane,
                                  fit->lines[k].partition->error_weights[MT_COLOR], scaling_count);
        return;
    }
    for (int plane = 0; plane < fit->plane_count; plane++) {
        mt_decimate(batch->tables, grid, ideal[plane], scratch, weights->on_grid[plane]);
        vfloat importance[MT_ASTC_MAX_WEIGHTS];
        for (int j = 0; j < grid->weight_count; j++) {
            vfloat sum = v_splat(MT_LEAST_SENSITIVITY);
            for (int t = grid->weight_tap_starts[j]; t < grid->weight_tap_starts[j + 1]; t++) {
                const mt_astc_tap *tap = &grid->weight_taps[t];
                sum += weights->sensitivities[plane][tap->index] * tap->factor_squared;
            }
            importance[j] = sum;
        }
        mt_scale_and_quantise(weights, plane, importance, scaling_count);
    }
}

/* Infill */

/* Gives exactly what a decoder does, since the grid weights are whole numbers. */
static inline void mt_infill_weights(const mt_astc_tables *tables, int plane_count,
                                     mt_trial_weights *weights) {
    enum { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT };
    const mt_astc_grid *grid = weights->grid;
    /* A grid that is decimated in one direction only has two taps for a texel. */
    const bool four_taps = grid->width != tables->width && grid->height != tables->height;
    const int second = grid->width == tables->width ? BOTTOM_LEFT : TOP_RIGHT;
    const int texel_count = tables->texels;
    for (int plane = 0; plane < plane_count; plane++) {
        const vfloat *on_grid = weights->on_grid[plane];
        vfloat *infilled = weights->infilled[plane];
        for (int i = 0; i < texel_count; i++) {
            const mt_astc_tap *taps = grid->texel_taps[i];
            vfloat sum = on_grid[taps[TOP_LEFT].index] * taps[TOP_LEFT].factor +
                         on_grid[taps[second].index] * taps[second].factor;
            if (four_taps)
                sum += on_grid[taps[BOTTOM_LEFT].index] * taps[BOTTOM_LEFT].factor +
                       on_grid[taps[BOTTOM_RIGHT].index] * taps[BOTTOM_RIGHT].factor;
            infilled[i] = v_floor(sum + 0.5F);
        }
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
static inline void mt_sweep_weights(mt_trial_weights *weights, int plane) {
    const mt_astc_grid *grid = weights->grid;
    const mt_quantiser quantiser = weights->quantiser; /* a copy, which can stay in registers */
    const vfloat *sensitivities = weights->sensitivities[plane];
    vfloat *descents = weights->descents[plane];
    vfloat *on_grid = weights->on_grid[plane];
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
        const vfloat change = moved - on_grid[j];
        on_grid[j] = moved;
        for (const mt_astc_tap *tap = first; tap < end; tap++)
            descents[tap->index] -= sensitivities[tap->index] * tap->factor * change;
    }
}

/* Improves the grid weights for each partition's `endpoints`. The infill must be up to date before,
 * and is not afterwards. */
static inline void mt_refine_weights(const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                     const mt_endpoints *endpoints, mt_trial_weights *weights) {
    for (int k = 0; k < fit->line_count; k++) {
        const mt_astc_line *line = &fit->lines[k];
        MT_BY_CHANNELS(batch->channels, mt_find_descents, batch, line,
                       &endpoints[line->partition_index], weights);
    }
    for (int plane = 0; plane < fit->plane_count; plane++)
        mt_sweep_weights(weights, plane);
}

#endif
