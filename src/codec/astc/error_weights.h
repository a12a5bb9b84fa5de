/* Error weights: how much the squared error of each texel and channel counts, for the encoder's
 * goal. They have nothing to do with the weights that a block stores.
 *
 * Every stage of the search reads them from the batch, and none reads the goal. An error weight
 * must be above 0, because 0 marks the texels outside a partition (line_fit.h). */
#ifndef MT_CODEC_ASTC_ERROR_WEIGHTS_H
#define MT_CODEC_ASTC_ERROR_WEIGHTS_H

#include "codec/astc/batch.h"
#include "codec/importance.h"

/* A normal map has x in luminance and y in alpha. Its error is an angle, and a change in x or y
 * turns the normal further where z is small. */
static inline void mt_weigh_normals(mt_astc_batch *batch) {
    const vfloat least_z_squared = v_splat(0.125F);
    for (int i = 0; i < batch->texel_count; i++) {
        const vfloat x = (batch->texels[0][i] + batch->origin[0]) * (2.0F / 255) - 1.0F;
        const vfloat y = (batch->texels[1][i] + batch->origin[1]) * (2.0F / 255) - 1.0F;
        const vfloat inverse_z_squared = 1.0F / v_max(1.0F - x * x - y * y, least_z_squared);
        batch->error_weights[MT_COLOR][i] = 1.0F + x * x * inverse_z_squared;
        batch->error_weights[MT_ALPHA][i] = 1.0F + y * y * inverse_z_squared;
    }
}

/* Colour counts as far as alpha shows it, and a value counts more near its channel's alpha test. */
static inline void mt_weigh_by_visibility(const mt_block_goal *goal, mt_astc_batch *batch) {
    const int last = batch->channels - 1;
    const bool has_alpha = mt_has_alpha(batch->channels);
    const bool alpha_hides = has_alpha && goal->alpha_hides;
    vfloat *color_weights = batch->error_weights[MT_COLOR];
    for (int i = 0; i < batch->texel_count; i++) {
        const vfloat alpha = batch->texels[last][i] + batch->origin[last];
        color_weights[i] = alpha_hides ? mt_color_importance(goal, alpha) : v_splat(1);
        if (has_alpha)
            batch->error_weights[MT_ALPHA][i] = mt_tested_importance(goal->cutoffs[3], alpha);
    }
    for (int c = 0; c < batch->color_channels; c++) {
        if (goal->cutoffs[c] <= 0)
            continue;
        for (int i = 0; i < batch->texel_count; i++) {
            const vfloat value = batch->texels[c][i] + batch->origin[c];
            color_weights[i] =
                v_max(color_weights[i], mt_tested_importance(goal->cutoffs[c], value));
        }
    }
}

/* Where channels are unrelated masks, error shows most in one that has little detail of its own to
 * hide it. Each is boosted by the fourth root of how much quieter it is than the busiest. */
static inline void mt_boost_quiet_channels(mt_astc_batch *batch) {
    const float variance_floor = 4;
    const float max_boost = 3;
    const float count = (float)batch->texel_count;
    vfloat variances[4];
    vfloat busiest = {0};
    for (int c = 0; c < batch->channels; c++) {
        vfloat sum = {0};
        vfloat squares = {0};
        for (int i = 0; i < batch->texel_count; i++) {
            sum += batch->texels[c][i];
            squares += batch->texels[c][i] * batch->texels[c][i];
        }
        variances[c] = (squares - sum * sum / count) / count + variance_floor;
        busiest = v_max(busiest, variances[c]);
    }
    for (int c = 0; c < batch->channels; c++)
        batch->channel_weights[c] *=
            v_min(v_sqrt(v_sqrt(busiest / variances[c])), v_splat(max_boost));
}

/* Texels past the image's edge repeat it, and hardly count. */
static inline void mt_discount_padding(const mt_astc_tile *tile, mt_astc_batch *batch) {
    const mt_astc_tables *tables = tile->tables;
    const vfloat padding_weight = v_splat(1.0F / 256);
    vint widths, heights;
    for (int lane = 0; lane < MT_LANES; lane++) {
        widths[lane] = tile->extents[batch->candidates[lane]->block][0];
        heights[lane] = tile->extents[batch->candidates[lane]->block][1];
    }
    if (!v_any((widths < tables->width) | (heights < tables->height)))
        return;
    for (int i = 0; i < batch->texel_count; i++) {
        const vint inside = (widths > i % tables->width) & (heights > i / tables->width);
        for (int kind = 0; kind < 1 + mt_has_alpha(batch->channels); kind++)
            batch->error_weights[kind][i] =
                v_select(inside, batch->error_weights[kind][i], padding_weight);
    }
}

static inline void mt_set_error_weights(const mt_astc_tile *tile, mt_astc_batch *batch) {
    const mt_block_goal *goal = &tile->goal;
    for (int c = 0; c < batch->channels; c++)
        batch->channel_weights[c] = v_splat(1);
    /* Luminance stands for red, green and blue, unless it is a normal's x. */
    if (batch->color_channels == 1 && !goal->rebuilds_z)
        batch->channel_weights[0] = v_splat(3);
    if (goal->rebuilds_z && mt_has_alpha(batch->channels)) {
        mt_weigh_normals(batch);
    } else {
        mt_weigh_by_visibility(goal, batch);
        if (goal->separate_channels && batch->channels > 1)
            mt_boost_quiet_channels(batch);
    }
    mt_discount_padding(tile, batch);
}

#endif
