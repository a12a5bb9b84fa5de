/* Predicts the error of every block mode without encoding any, and shortlists the best.
 *
 * A candidate comes in with its partition pattern, and whether it is dual plane. We fit its lines,
 * and take its error as the sum of three terms that are nearly independent:
 *
 *  - decimation: the detail along the lines that the weight grid cannot hold. It depends only on
 *    the grid.
 *  - weight noise, from quantising the weights. It is a grid's factor times a range's.
 *  - endpoint error, with all that lies off the lines (predict_endpoints.h). It depends only on how
 *    many bits the weights leave.
 *
 * Each term is tabulated once, so one of the hundreds of block modes then costs a few additions.
 * error_model.h has the fitted constants that correct the terms. */
#include "codec/astc/decimation.h"
#include "codec/astc/error_weights.h"
#include "codec/astc/predict_endpoints.h"

/* Keeps a divisor above 0. */
#define TINY 0x1p-10F

typedef struct workspace {
    mt_astc_batch batch;
    mt_astc_line_fit fit;
    mt_astc_error_model model;
    mt_per_texel columns; /* for decimation.h */
    mt_per_texel ideal_weights[2], sensitivities[2];

    /* By grid. Unit noise is the weight noise if one step spanned the whole line. */
    vfloat decimation_errors[MT_ASTC_MAX_GRIDS];
    vfloat unit_noises[MT_ASTC_MAX_GRIDS];
    vfloat undecimated_unit_noise;
    /* By weight range: the factor on unit noise, which is the step squared or is measured. */
    float steps_squared[MT_ASTC_WEIGHT_RANGES];
    vfloat measured_factors[MT_ASTC_WEIGHT_RANGES];
    /* By the bits that the weights take. */
    vfloat endpoint_errors[MT_ASTC_MAX_WEIGHT_BITS + 1];
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_WORKSPACE_SIZE, "the workspace is too small");

/* The second plane goes to the channel without which the others lie closest to a line. */
static vint choose_plane2_channel(const mt_astc_batch *batch, mt_astc_line_fit *fit) {
    if (batch->channels == 2)
        return v_splat_int(1);
    vfloat least = v_splat(MT_HUGE_COST);
    for (int c = 0; c < batch->channels; c++) {
        mt_find_axes(batch, false, v_splat_int(c), fit);
        least = v_min(least, mt_with_index(fit->lines[0].residual + 1.0F, v_splat_int(c)));
    }
    return mt_index_of(least);
}

/* Decimation */

/* What the prediction needs to know of one plane's lines. */
typedef struct plane_summary {
    vfloat energy;     /* along them */
    vfloat unit_noise; /* without decimation */
    vfloat inverse_position_squares;
    /* For the longest: 1 over its length, and the positions that its endpoints can move out to. */
    vfloat inverse_span, lowest, highest;
} plane_summary;

/* The positions between which a line stays within 0 to 255, or else those of its own texels. */
static void find_line_limits(const workspace *work, const mt_astc_line *line, vfloat *lowest,
                             vfloat *highest) {
    vfloat low = v_splat(-0x1p20F);
    vfloat high = v_splat(0x1p20F);
    for (int c = 0; c < work->batch.channels; c++) {
        const vint limits = v_abs(line->axis[c]) > work->model.least_clipped_axis;
        const vfloat distance_per_level =
            line->partition->scales[c] / v_select(limits, line->axis[c], v_splat(1));
        const vfloat mean = line->partition->mean[c] + work->batch.origin[c];
        const vfloat at_0 = -mean * distance_per_level;
        const vfloat at_255 = (255.0F - mean) * distance_per_level;
        low = v_select(limits, v_max(low, v_min(at_0, at_255)), low);
        high = v_select(limits, v_min(high, v_max(at_0, at_255)), high);
    }
    *lowest = v_min(low, line->low);
    *highest = v_max(high, line->high);
}

static plane_summary summarise_plane(const workspace *work, int plane) {
    const mt_astc_line_fit *fit = &work->fit;
    plane_summary summary = {0};
    vfloat longest_span = v_splat(TINY);
    for (const mt_astc_line *line = fit->lines; line < fit->lines + fit->line_count; line++) {
        if (line->plane != plane)
            continue;
        const vfloat span = line->high - line->low;
        summary.energy += line->energy;
        summary.unit_noise += line->partition->total_weight[MT_COLOR] * span * span;
        vfloat lowest, highest;
        find_line_limits(work, line, &lowest, &highest);
        const vint longer = span > longest_span;
        longest_span = v_max(longest_span, span);
        summary.lowest = v_select(longer, lowest, summary.lowest);
        summary.highest = v_select(longer, highest, summary.highest);
    }
    vfloat position_squares = v_splat(TINY);
    for (int i = 0; i < work->batch.texel_count; i++)
        position_squares += fit->positions[plane][i] * fit->positions[plane][i];
    summary.unit_noise *= work->model.weight_noise / 12;
    summary.inverse_position_squares = 1.0F / position_squares;
    summary.inverse_span = 1.0F / longest_span;
    return summary;
}

/* Adds one plane's decimation error and unit noise to those of a decimated grid.
 *
 * Least squares makes the grid's weights overshoot the texels' own. The endpoints move apart to
 * hold them, which stretches each quantisation step. What they cannot hold is clipped. */
static void add_decimated_grid(workspace *work, const plane_summary *plane, int grid_index) {
    const mt_astc_error_model *model = &work->model;
    const mt_astc_grid *grid = &work->batch.tables->grids[grid_index];
    const mt_decimation decimated = mt_measure_decimation(work->batch.tables, grid, work->columns);
    const vfloat low = v_max(decimated.low, plane->lowest);
    const vfloat high = v_min(decimated.high, plane->highest);
    const vfloat stretch = (high - low) * plane->inverse_span;
    const vfloat clipped = (decimated.high - decimated.low) * plane->inverse_span - stretch;
    const vfloat kept_share = decimated.kept_energy * plane->inverse_position_squares;

    vfloat lost_detail = plane->energy * v_max(1.0F - kept_share, v_splat(0));
    vfloat noise_per_stretch;
    if (work->fit.partition_count > 1) {
        lost_detail *= model->partitioned_decimation;
        noise_per_stretch = v_splat(model->stretch_partitioned);
    } else {
        noise_per_stretch = model->stretch_linear + (stretch + 1.0F) * model->stretch_quadratic;
    }
    const vfloat clipping_error = plane->unit_noise * clipped *
                                  v_min(clipped, v_splat(model->clipping_knee)) * model->clipping;
    work->decimation_errors[grid_index] += lost_detail + clipping_error;
    work->unit_noises[grid_index] +=
        plane->unit_noise * grid->noise_gain * (1.0F + (stretch - 1.0F) * noise_per_stretch);
}

static void predict_grids(workspace *work) {
    const mt_astc_tables *tables = work->batch.tables;
    const int plane_count = work->fit.plane_count;
    for (int g = 0; g < tables->grid_count; g++) {
        work->decimation_errors[g] = v_splat(0);
        work->unit_noises[g] = v_splat(0);
    }
    work->undecimated_unit_noise = v_splat(TINY);
    for (int plane = 0; plane < plane_count; plane++) {
        const plane_summary summary = summarise_plane(work, plane);
        work->undecimated_unit_noise += summary.unit_noise;
        int columns_width = 0; /* the grid width that the columns were last made for */
        for (int g = 0; g < tables->grid_count; g++) {
            const mt_astc_grid *grid = &tables->grids[g];
            if (grid->weight_count * plane_count > MT_ASTC_MAX_WEIGHTS)
                continue;
            if (grid->weight_count == tables->texels) {
                work->unit_noises[g] += summary.unit_noise;
                continue;
            }
            if (columns_width != grid->width) {
                columns_width = grid->width;
                mt_decimate_rows(tables, grid->width, work->fit.positions[plane], work->columns);
            }
            add_decimated_grid(work, &summary, g);
        }
    }
}

/* Weight noise */

enum { RANGES_AT_ONCE = 4 };

/* How many of the coarsest ranges to measure. The more weights there are, the fewer bits each can
 * have without decimation. */
static int ranges_to_measure(int undecimated_weights) {
    if (undecimated_weights <= 20)
        return 3 * RANGES_AT_ONCE;
    if (undecimated_weights <= 30)
        return 2 * RANGES_AT_ONCE;
    return RANGES_AT_ONCE;
}

/* The errors of rounding the ideal weights to the even steps of a few successive ranges. */
static void measure_ranges(const workspace *work, int first_range, vfloat errors[RANGES_AT_ONCE]) {
    vfloat sums[RANGES_AT_ONCE] = {{0}};
    float step_counts[RANGES_AT_ONCE];
    MT_UNROLL for (int k = 0; k < RANGES_AT_ONCE; k++) {
        step_counts[k] = (float)(mt_astc_range_levels(first_range + k) - 1);
    }
    for (int plane = 0; plane < work->fit.plane_count; plane++) {
        for (int i = 0; i < work->batch.texel_count; i++) {
            MT_UNROLL for (int k = 0; k < RANGES_AT_ONCE; k++) {
                const vfloat level =
                    work->ideal_weights[plane][i] * (step_counts[k] / MT_ASTC_MAX_WEIGHT);
                const vfloat miss = level - v_nearest(level);
                sums[k] += miss * miss * work->sensitivities[plane][i];
            }
        }
    }
    MT_UNROLL for (int k = 0; k < RANGES_AT_ONCE; k++) {
        errors[k] = sums[k] * (1 / (step_counts[k] * step_counts[k]));
    }
}

/* Drawn shapes have only a few distinct weights, which a coarse range may hit far better than it
 * would hit random ones. So the noise of the coarse ranges is measured as well as assumed. */
static void measure_weight_noise(workspace *work) {
    const mt_astc_error_model *model = &work->model;
    const int measured_count = ranges_to_measure(work->batch.texel_count * work->fit.plane_count);
    vfloat errors[MT_ASTC_WEIGHT_RANGES];
    mt_find_ideal_weights(&work->batch, &work->fit, work->ideal_weights, work->sensitivities);
    for (int first = 0; first < measured_count; first += RANGES_AT_ONCE)
        measure_ranges(work, first, errors + first);
    const vfloat inverse_unit_noise = 1.0F / work->undecimated_unit_noise;
    for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++) {
        const int nearest = mt_min(range, measured_count - 1);
        const float correction =
            range == nearest ? model->measured_noise : model->extrapolated_noise;
        const vfloat over_assumed =
            errors[nearest] * inverse_unit_noise * (correction / work->steps_squared[nearest]);
        work->measured_factors[range] =
            v_min(over_assumed, v_splat(model->max_measured_noise)) * work->steps_squared[range];
    }
}

/* The shortlist */

/* Gives the `count` lowest predicted errors, each with the index of its block mode. */
static void rank_block_modes(const workspace *work, bool dual_plane, int count, vfloat *lowest) {
    enum { FOUR_LEVELS = 2 }; /* a range */
    const mt_astc_tables *tables = work->batch.tables;
    const mt_astc_error_model *model = &work->model;
    const vfloat four_level_noise =
        work->measured_factors[FOUR_LEVELS] / work->steps_squared[FOUR_LEVELS];
    const vfloat decimation_factor =
        1.0F + model->sharp_edge_decimation * v_max(1.0F - four_level_noise, v_splat(0));
    mt_ranking ranking;
    mt_start_ranking(&ranking);
    for (int index = 0; index < tables->block_mode_counts[dual_plane]; index++) {
        const mt_astc_block_mode *mode = &tables->block_modes[dual_plane][index];
        const vfloat decimation = work->decimation_errors[mode->grid];
        const vfloat unit_noise = work->unit_noises[mode->grid];
        const vfloat assumed =
            unit_noise * (work->steps_squared[mode->range] * model->assumed_noise);
        /* A grid that loses much detail no longer has the weights that were measured. */
        const vfloat measured = unit_noise * work->measured_factors[mode->range] +
                                decimation * model->measured_noise_per_decimation;
        mt_rank_choice(&ranking, index,
                       decimation * decimation_factor + v_min(assumed, measured) +
                           work->endpoint_errors[mode->weight_bits]);
    }
    mt_finish_ranking(&ranking, count, lowest);
}

/* Inserts a candidate in order, and drops the last of a full list. Returns false if it is far worse
 * than the best, or was offered before: two partition passes can find the same pattern. */
static bool offer(mt_astc_shortlist *shortlist, mt_astc_candidate candidate) {
    mt_astc_candidate *listed = shortlist->candidates;
    const float error = candidate.predicted_error;
    if (shortlist->count && error > listed[0].predicted_error * MT_ASTC_SHORTLIST_FACTOR)
        return false;
    for (int k = 0; k < shortlist->count; k++)
        if (listed[k].predicted_error == error && listed[k].pattern == candidate.pattern &&
            listed[k].block_mode == candidate.block_mode)
            return false;
    int place = shortlist->count;
    for (; place > 0 && error < listed[place - 1].predicted_error; place--)
        if (place < MT_ASTC_SHORTLIST_LENGTH)
            listed[place] = listed[place - 1];
    if (place < MT_ASTC_SHORTLIST_LENGTH)
        listed[place] = candidate;
    shortlist->count = mt_min(shortlist->count + 1, MT_ASTC_SHORTLIST_LENGTH);
    return true;
}

static void shortlist_block_modes(const mt_astc_tile *tile, const workspace *work,
                                  vint plane2_channel, int mode_count) {
    const mt_astc_batch *batch = &work->batch;
    const bool dual_plane = work->fit.plane_count == 2;
    const float bias = dual_plane ? work->model.dual_plane_bias
                                  : work->model.partition_bias[work->fit.partition_count - 1];
    vfloat lowest[MT_RANKING_BINS];
    rank_block_modes(work, dual_plane, mode_count, lowest);
    for (int lane = 0; lane < batch->lanes_used; lane++) {
        mt_astc_candidate candidate = *batch->candidates[lane];
        if (dual_plane)
            candidate.plane2_channel =
                (uint8_t)mt_rgba_index(plane2_channel[lane], batch->channels);
        for (int k = 0; k < mode_count && lowest[k][lane] < MT_HUGE_COST; k++) {
            candidate.predicted_error = lowest[k][lane] * bias;
            candidate.block_mode = (uint16_t)mt_index_in_lane(&lowest[k], lane);
            const int weight_bits = mt_astc_block_mode_of(tile->tables, &candidate)->weight_bits;
            candidate.format_set =
                (uint8_t)mt_index_in_lane(&work->endpoint_errors[weight_bits], lane);
            if (!offer(&tile->shortlists[candidate.block], candidate))
                break;
        }
    }
}

static void predict(const mt_astc_tile *tile, mt_astc_list list, int mode_count) {
    workspace *work = tile->workspace;
    mt_astc_batch *batch = &work->batch;
    mt_astc_line_fit *fit = &work->fit;
    work->model = tile->model;
    for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++) {
        const float steps = (float)mt_astc_range_levels(range) - 1 + work->model.extra_weight_steps;
        work->steps_squared[range] = 1 / (steps * steps);
    }
    for (int first = 0; first < list.count; first += MT_LANES) {
        const bool dual_plane = list.candidates->dual_plane;
        mt_load_batch(tile, list, first, batch);
        mt_set_error_weights(tile, batch);
        mt_measure_partitions(batch, list.candidates->partition_count, mt_batch_patterns(batch),
                              fit);
        const vint plane2_channel =
            dual_plane ? choose_plane2_channel(batch, fit) : v_splat_int(MT_NO_CHANNEL);
        mt_find_axes(batch, dual_plane, plane2_channel, fit);
        mt_project_texels(batch, fit);

        predict_grids(work);
        measure_weight_noise(work);
        mt_predict_endpoint_errors(&work->model, batch, fit, work->endpoint_errors);
        shortlist_block_modes(tile, work, plane2_channel, mode_count);
    }
}

const struct mt_astc_predict_kernels MT_PER_ISA(mt_astc_predict_kernels) = {.predict = predict};
