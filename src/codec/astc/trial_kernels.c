/* A trial encodes one candidate in full, and keeps it if it beats its block's best so far.
 *
 *  1. The candidate's lines give each texel an ideal weight (line_fit.h).
 *  2. Those are decimated to the weight grid, scaled to where they round best, and quantised
 *     (trial_weights.h).
 *  3. For those weights, least squares gives the ideal endpoints, which are quantised to the
 *     candidate's formats (endpoints.h).
 *  4. For those endpoints, each weight moves to its best value (trial_weights.h). Steps 3 and 4
 *     repeat for the preset's number of rounds.
 *  5. The block is scored on the bytes that it will decode to.
 *
 * The weights are quantised first because their steps are far the coarser, and the endpoints can
 * then make up for them. */
#include "codec/astc/error_weights.h"
#include "codec/astc/trial_weights.h"

/* Added before rounding to the nearest, this sends ties upwards as a decoder does. */
#define ROUND_TIES_UP 0x1p-8F

typedef struct workspace {
    mt_astc_batch batch;
    mt_astc_line_fit fit;
    mt_trial_weights weights;
    mt_quantiser endpoint_quantiser;
    vint mixed_modes; /* see mt_astc_has_mixed_modes */
    mt_endpoint_problem problems[MT_ASTC_MAX_PARTITIONS];
    mt_endpoints endpoints[MT_ASTC_MAX_PARTITIONS];
    union {
        vuint decoded_rgba[MT_ASTC_TEXELS]; /* of a trial */
        mt_per_texel decoded_channels[4];   /* for score_decoded */
    };
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_WORKSPACE_SIZE, "the workspace is too small");

/* Puts the candidates' ranges and formats into lanes. Returns the second plane's channel. */
static vint load_candidates(workspace *work) {
    const mt_astc_batch *batch = &work->batch;
    const mt_astc_tables *tables = batch->tables;
    const mt_astc_range *weight_ranges[MT_LANES], *endpoint_ranges[MT_LANES];
    vint plane2_channel = {0};
    const mt_astc_format_set *sets[MT_LANES];
    for (int lane = 0; lane < MT_LANES; lane++) {
        const mt_astc_candidate *candidate = batch->candidates[lane];
        const bool mixed = mt_astc_has_mixed_modes(tables, candidate);
        const int weight_range = mt_astc_block_mode_of(tables, candidate)->range;
        const int endpoint_range = mt_astc_endpoint_range(tables, candidate, mixed);
        sets[lane] = mt_astc_format_set_of(tables, candidate);
        weight_ranges[lane] = &tables->ranges.weights[weight_range];
        endpoint_ranges[lane] = &tables->ranges.endpoints[endpoint_range];
        work->weights.last_level[lane] = (float)(mt_astc_range_levels(weight_range) - 1);
        work->mixed_modes[lane] = mixed ? -1 : 0;
        /* Alpha is a batch's last channel, however many it has. */
        plane2_channel[lane] = candidate->dual_plane
                                   ? mt_min(candidate->plane2_channel, batch->channels - 1)
                                   : MT_NO_CHANNEL;
    }
    mt_load_quantiser(weight_ranges, &work->weights.quantiser);
    mt_load_quantiser(endpoint_ranges, &work->endpoint_quantiser);
    for (int p = 0; p < batch->candidates[0]->partition_count; p++) {
        vint formats = {0};
        for (int lane = 0; lane < MT_LANES; lane++)
            formats[lane] = sets[lane]->formats[p];
        mt_endpoint_problem *problem = &work->problems[p];
        problem->quantiser = &work->endpoint_quantiser;
        problem->channels = batch->channels;
        problem->color_channels = batch->color_channels;
        problem->stores_alpha = formats >= MT_ASTC_WITH_ALPHA;
        problem->color_format = formats - (problem->stores_alpha & MT_ASTC_WITH_ALPHA);
    }
    return plane2_channel;
}

/* Lists the batch's weight grids. The lanes of each are next to one another. */
static void list_grids(const mt_astc_batch *batch, mt_trial_weights *weights) {
    const mt_astc_tables *tables = batch->tables;
    vint indices;
    for (int lane = 0; lane < MT_LANES; lane++)
        indices[lane] = mt_astc_block_mode_of(tables, batch->candidates[lane])->grid;
    weights->grid_count = 0;
    weights->weight_count = 0;
    for (int lane = 0; lane < batch->lanes_used; lane++) {
        if (lane > 0 && indices[lane] == indices[lane - 1])
            continue;
        const mt_astc_grid *grid = &tables->grids[indices[lane]];
        weights->grids[weights->grid_count++] =
            (mt_batch_grid){.lanes = indices == indices[lane], .grid = grid};
        weights->weight_count = mt_max(weights->weight_count, grid->weight_count);
    }
    weights->decimated = weights->weight_count < tables->texels;
}

/* Step 3 */

/* Sums over a partition for regressing one channel's values on t, the weight as a share of 64. Each
 * term is multiplied by its texel's error weight. */
typedef struct regression {
    vfloat total, t, t_squared, t_value;
    vfloat mean_value; /* relative to the batch's origin */
} regression;

MT_INLINE mt_quadratic solve_regression(regression sums, vfloat origin, vfloat channel_weight) {
    /* A faint penalty on the endpoints' distance settles them where all weights are alike. */
    const vfloat ridge = sums.total * 0x1p-14F;
    const vfloat mean_t = sums.t / sums.total;
    const vfloat slope =
        (sums.t_value - sums.t * sums.mean_value) / (sums.t_squared - sums.t * mean_t + ridge);
    const vfloat intercept = origin + sums.mean_value - slope * mean_t;
    const vfloat cross = sums.t - sums.t_squared - ridge;       /* of t (1 - t) */
    const vfloat first_curvature = sums.total - sums.t - cross; /* of (1 - t)^2 */
    const vfloat second_curvature = sums.t_squared + ridge;
    return (mt_quadratic){
        .ideal = {intercept, intercept + slope},
        .curvature = {first_curvature * channel_weight, second_curvature * channel_weight},
        .cross = cross * channel_weight,
        .coupling = {cross / first_curvature, cross / second_curvature},
    };
}

MT_INLINE void replace_quadratic(vint lanes, mt_quadratic from, mt_quadratic *to) {
    to->cross = v_select(lanes, from.cross, to->cross);
    MT_UNROLL for (int e = 0; e < 2; e++) {
        to->ideal[e] = v_select(lanes, from.ideal[e], to->ideal[e]);
        to->curvature[e] = v_select(lanes, from.curvature[e], to->curvature[e]);
        to->coupling[e] = v_select(lanes, from.coupling[e], to->coupling[e]);
    }
}

/* Finds each channel's error as a quadratic in its endpoints, for one line's infilled weights. The
 * first plane sets every channel, and a second then replaces its own. */
MT_INLINE void find_endpoint_errors(workspace *work, const mt_astc_line *line, int channels) {
    const mt_astc_batch *batch = &work->batch;
    const mt_astc_partition *partition = line->partition;
    const vfloat *infilled = work->weights.infilled[line->plane];
    const vfloat *error_weights[2] = {partition->error_weights[MT_COLOR],
                                      partition->error_weights[MT_ALPHA]};
    vfloat weight_sums[2] = {{0}};
    vfloat weight_squares[2] = {{0}};
    vfloat products[4] = {{0}};
    vfloat alpha_sum = {0};
    for (int i = 0; i < batch->texel_count; i++) {
        vfloat weighted[2];
        MT_UNROLL for (int kind = 0; kind < 1 + mt_has_alpha(channels); kind++) {
            weighted[kind] = error_weights[kind][i] * infilled[i];
            weight_sums[kind] += weighted[kind];
            weight_squares[kind] += weighted[kind] * infilled[i];
        }
        MT_UNROLL for (int c = 0; c < channels; c++) {
            products[c] += weighted[mt_kind_of(c, channels)] * batch->texels[c][i];
        }
        if (mt_has_alpha(channels))
            alpha_sum += error_weights[MT_ALPHA][i] * batch->texels[channels - 1][i];
    }
    const float unit = 1.0F / MT_ASTC_MAX_WEIGHT;
    mt_quadratic *errors = work->problems[line->partition_index].errors;
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const int kind = mt_kind_of(c, channels);
        const vfloat total = partition->total_weight[kind];
        const regression sums = {
            .total = total,
            .t = weight_sums[kind] * unit,
            .t_squared = weight_squares[kind] * (unit * unit),
            .t_value = products[c] * unit,
            .mean_value = kind == MT_ALPHA ? alpha_sum / total : partition->mean[c],
        };
        const vint lanes = line->plane == 0 ? v_splat_int(-1) : line->has_channel[c];
        replace_quadratic(
            lanes, solve_regression(sums, batch->origin[c], batch->channel_weights[c]), &errors[c]);
    }
}

/* With `have_previous`, the last round's endpoints compete too, so no round makes them worse. */
static void fit_endpoints(workspace *work, bool have_previous) {
    const mt_astc_line_fit *fit = &work->fit;
    const int channels = work->batch.channels;
    for (int k = 0; k < fit->line_count; k++)
        MT_BY_CHANNELS(channels, find_endpoint_errors, work, &fit->lines[k]);

    const vfloat none = v_splat(MT_HUGE_COST);
    mt_endpoints *direct = work->endpoints;
    mt_endpoints base_offset[MT_ASTC_MAX_PARTITIONS];
    vfloat total_saving = {0}; /* of base+offset over direct */
    for (int p = 0; p < fit->partition_count; p++) {
        const vfloat previous =
            have_previous ? mt_endpoint_error(&work->problems[p], &direct[p]) : none;
        base_offset[p] = direct[p];
        base_offset[p].error = v_select(direct[p].base_offset, previous, none);
        direct[p].error = v_select(direct[p].base_offset, none, previous);
        mt_try_endpoints(&work->problems[p], &direct[p], &base_offset[p]);
        total_saving += direct[p].error - base_offset[p].error;
    }
    /* Without mixed endpoint modes, all partitions take base+offset or none does. */
    for (int p = 0; p < fit->partition_count; p++) {
        const vint better_alone = base_offset[p].error < direct[p].error;
        const vint better = v_select_int(work->mixed_modes, better_alone, total_saving > 0);
        mt_replace_endpoints(channels, better, &base_offset[p], &work->endpoints[p]);
    }
}

/* Step 5 */

/* The error of one line's texels and channels, as they decode to bytes. */
MT_INLINE vfloat score_line(const workspace *work, const mt_astc_line *line, int channels) {
    const mt_astc_batch *batch = &work->batch;
    const mt_endpoints *endpoints = &work->endpoints[line->partition_index];
    const vfloat *infilled = work->weights.infilled[line->plane];
    const vfloat *error_weights[2] = {line->partition->error_weights[MT_COLOR],
                                      line->partition->error_weights[MT_ALPHA]};
    vfloat starts[4], steps[4];
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const vfloat *pair = endpoints->decoded[c];
        starts[c] = pair[0] - batch->origin[c] + ROUND_TIES_UP;
        steps[c] = (pair[1] - pair[0]) * (1.0F / MT_ASTC_MAX_WEIGHT);
    }
    vfloat channel_errors[4] = {{0}};
    for (int i = 0; i < batch->texel_count; i++) {
        MT_UNROLL for (int c = 0; c < channels; c++) {
            const vfloat miss = v_nearest(starts[c] + steps[c] * infilled[i]) - batch->texels[c][i];
            channel_errors[c] += miss * miss * error_weights[mt_kind_of(c, channels)][i];
        }
    }
    vfloat error = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        error += v_keep(line->has_channel[c], channel_errors[c] * batch->channel_weights[c]);
    }
    return error;
}

/* Multiplying a channel's value by this puts it in its bytes of an RGBA8 texel. */
static uint32_t rgba_multiplier(const mt_astc_batch *batch, int channel) {
    const bool luminance = batch->color_channels == 1 && channel == 0;
    return luminance ? 0x010101 : 1U << 8 * mt_rgba_index(channel, batch->channels);
}

static void decode_texels(workspace *work) {
    const mt_astc_batch *batch = &work->batch;
    const uint32_t implied_alpha = mt_has_alpha(batch->channels) ? 0 : 0xFF000000;
    vuint *rgba = work->decoded_rgba;
    for (int i = 0; i < batch->texel_count; i++)
        rgba[i] = (vuint){0} + implied_alpha;
    for (int k = 0; k < work->fit.line_count; k++) {
        const mt_astc_line *line = &work->fit.lines[k];
        const vfloat *infilled = work->weights.infilled[line->plane];
        const vfloat *error_weights = line->partition->error_weights[MT_COLOR];
        for (int c = 0; c < batch->channels; c++) {
            const vfloat *pair = work->endpoints[line->partition_index].decoded[c];
            const uint32_t multiplier = rgba_multiplier(batch, c);
            for (int i = 0; i < batch->texel_count; i++) {
                const vfloat rise = (pair[1] - pair[0]) * infilled[i] * (1.0F / MT_ASTC_MAX_WEIGHT);
                const vint value = v_round(pair[0] + ROUND_TIES_UP + rise);
                const vint on_line = line->has_channel[c] & (error_weights[i] > 0);
                rgba[i] |= (vuint)(value & on_line) * multiplier;
            }
        }
    }
}

/* The byte arrays of an mt_astc_block, with four bytes to a lane so that they copy quickly. */
typedef struct block_bytes {
    vuint weights[MT_ASTC_MAX_WEIGHTS / 4];
    vuint endpoint_values[MT_ASTC_MAX_PARTITIONS][2];
} block_bytes;

MT_INLINE void set_byte(vuint *words, int index, vfloat value) {
    words[index / 4] |= (vuint)v_round(value) << index % 4 * 8;
}

MT_INLINE void copy_bytes(const vuint *words, int lane, int count, uint8_t *bytes) {
    for (int i = 0; i < count; i += 4) {
        const uint32_t word = words[i / 4][lane];
        memcpy(bytes + i, &word, sizeof word);
    }
}

static void collect_bytes(const workspace *work, block_bytes *bytes) {
    const int channels = work->batch.channels;
    const int plane_count = work->fit.plane_count;
    *bytes = (block_bytes){0};
    for (int plane = 0; plane < plane_count; plane++)
        for (int j = 0; j < work->weights.weight_count; j++)
            set_byte(bytes->weights, j * plane_count + plane, work->weights.on_grid[plane][j]);
    for (int p = 0; p < work->fit.partition_count; p++)
        for (int c = 0; c < channels; c++)
            for (int e = 0; e < 2; e++)
                set_byte(bytes->endpoint_values[p], 2 * mt_rgba_index(c, channels) + e,
                         work->endpoints[p].stored[c][e]);
}

static void keep_improvements(const mt_astc_tile *tile, workspace *work) {
    const mt_astc_batch *batch = &work->batch;
    const mt_astc_line_fit *fit = &work->fit;
    const int weight_count = work->weights.weight_count * fit->plane_count;
    vfloat error = {0};
    for (int k = 0; k < fit->line_count; k++)
        error += MT_BY_CHANNELS(batch->channels, score_line, work, &fit->lines[k]);
    if (tile->decoded)
        decode_texels(work);
    block_bytes bytes;
    collect_bytes(work, &bytes);
    for (int lane = 0; lane < batch->lanes_used; lane++) {
        const int block = batch->candidates[lane]->block;
        if (!(error[lane] < tile->errors[block]))
            continue;
        tile->errors[block] = error[lane];
        mt_astc_block *best = &tile->best[block];
        best->candidate = *batch->candidates[lane];
        copy_bytes(bytes.weights, lane, weight_count, best->weights);
        for (int p = 0; p < fit->partition_count; p++) {
            copy_bytes(bytes.endpoint_values[p], lane, sizeof best->endpoint_values[p],
                       best->endpoint_values[p]);
            best->base_offset[p] = work->endpoints[p].base_offset[lane];
        }
        if (tile->decoded)
            for (int i = 0; i < batch->texel_count; i++)
                tile->decoded[block * batch->texel_count + i] = work->decoded_rgba[i][lane];
    }
}

static void run_trials(const mt_astc_tile *tile, mt_astc_list list, mt_astc_refinement refinement) {
    const mt_astc_tables *tables = tile->tables;
    const mt_astc_candidate *common = list.candidates; /* for what they all share */
    workspace *work = tile->workspace;
    mt_astc_batch *batch = &work->batch;
    mt_astc_line_fit *fit = &work->fit;
    mt_trial_weights *weights = &work->weights;
    for (int first = 0; first < list.count; first += MT_LANES) {
        mt_load_batch(tile, list, first, batch);
        mt_set_error_weights(tile, batch);
        list_grids(batch, weights);
        const vint plane2_channel = load_candidates(work);
        mt_measure_partitions(batch, common->partition_count, mt_batch_patterns(batch), fit);
        mt_find_axes(batch, common->dual_plane, plane2_channel, fit);
        mt_project_texels(batch, fit);

        mt_start_weights(batch, fit, refinement.weight_scalings, weights);
        mt_infill_weights(tables, fit->plane_count, weights);
        for (int round = 0; round < refinement.rounds; round++) {
            fit_endpoints(work, round > 0);
            mt_refine_weights(batch, fit, work->endpoints, weights);
        }
        keep_improvements(tile, work);
    }
}

static void score_decoded(const mt_astc_tile *tile, mt_astc_list list) {
    workspace *work = tile->workspace;
    mt_astc_batch *batch = &work->batch;
    for (int first = 0; first < list.count; first += MT_LANES) {
        mt_load_batch(tile, list, first, batch);
        mt_set_error_weights(tile, batch);
        MT_BY_CHANNELS(batch->channels, mt_gather_texels, batch, tile->decoded,
                       work->decoded_channels);
        vfloat error = {0};
        for (int c = 0; c < batch->channels; c++) {
            const vfloat *error_weights = batch->error_weights[mt_kind_of(c, batch->channels)];
            for (int i = 0; i < batch->texel_count; i++) {
                const vfloat miss = work->decoded_channels[c][i] - batch->texels[c][i];
                error += miss * miss * error_weights[i] * batch->channel_weights[c];
            }
        }
        for (int lane = 0; lane < batch->lanes_used; lane++)
            tile->errors[batch->candidates[lane]->block] = error[lane];
    }
}

const struct mt_astc_trial_kernels MT_PER_ISA(mt_astc_trial_kernels) = {
    .run_trials = run_trials,
    .score_decoded = score_decoded,
};
