/* Finds the partition patterns that suit a block.
 *
 * There are hundreds to rank, so each must cost only a few instructions:
 *
 *  1. Each texel is reduced to two coordinates, on the block's first two principal axes.
 *  2. For every run of four texels, we tabulate the coordinates' sums over all 16 subsets. The sum
 *     over a partition is then one lookup for each four bits of its mask. Two sums share a lane, as
 *     16-bit integers.
 *  3. Every pattern is ranked from those sums: either by the energy that the partitions' means
 *     explain, as in k-means, or by the error of a line for each partition. The second needs sums
 *     of second moments too, and finds partitions that differ in direction more than in mean.
 *  4. The best few are ranked again, by real line fits in all channels. */
#include "codec/astc/error_weights.h"
#include "codec/astc/line_fit.h"
#include "codec/astc/ranking.h"

enum { RUN_LENGTH = 4, MAX_RUNS = MT_ASTC_TEXELS / RUN_LENGTH };

/* Sums of two values per texel, one in each half of a lane. */
typedef struct subset_sums {
    vuint by_run[MAX_RUNS][1 << RUN_LENGTH];
    vint total; /* over the block */
} subset_sums;

typedef struct workspace {
    mt_astc_batch batch;
    mt_astc_line_fit fit;
    /* The two coordinates and, for ranking by lines, their second moments as in codec/axis.h. */
    mt_per_texel moments[MT_MOMENTS];
    subset_sums sums[MT_MOMENTS / 2];
    /* Only for ranking by lines. */
    vfloat units[MT_MOMENTS]; /* what 1 in a sum of each moment stands for */
    vfloat energy;            /* of the two coordinates */
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_WORKSPACE_SIZE, "the workspace is too small");

/* Step 1. Taking the first axis out of the covariance leaves the second as the principal one. */
static void find_coordinates(workspace *work) {
    const mt_astc_batch *batch = &work->batch;
    mt_astc_line_fit *fit = &work->fit;
    const mt_astc_line *line = &fit->lines[0];
    mt_measure_partitions(batch, 1, v_splat_int(0), fit);
    for (int k = 0; k < 2; k++) {
        mt_find_axes(batch, false, v_splat_int(MT_NO_CHANNEL), fit);
        mt_project_texels(batch, fit);
        for (int i = 0; i < batch->texel_count; i++)
            work->moments[k][i] = k < batch->channels ? fit->positions[0][i] : v_splat(0);
        for (int c = 0; c < batch->channels; c++)
            for (int d = 0; d <= c; d++)
                fit->partitions[0].covariance[c][d] -= line->energy * line->axis[c] * line->axis[d];
    }
}

/* Step 2 */

/* The scale at which any sum of the values fits 16 signed bits, with room for their rounding. */
static vfloat scale_to_16_bits(const vfloat *values, int count) {
    vfloat magnitude = v_splat(0x1p-10F);
    for (int i = 0; i < count; i++)
        magnitude += v_abs(values[i]);
    return 32000.0F / magnitude;
}

/* For two consecutive rows of values, each with its scale. */
static void tabulate_sums(mt_per_texel *values, const vfloat scales[2], int texel_count,
                          subset_sums *sums) {
    vuint total = {0};
    for (int i = 0; i < texel_count; i++) {
        const vuint pair = (vuint)v_round(values[0][i] * scales[0]) +
                           ((vuint)v_round(values[1][i] * scales[1]) << 16);
        total += pair;
        /* Each subset of the run's earlier texels gives one more, with this texel. */
        vuint *run = sums->by_run[i / RUN_LENGTH];
        const int bit = 1 << i % RUN_LENGTH;
        run[0] = (vuint){0};
        for (int subset = 0; subset < bit; subset++)
            run[bit + subset] = run[subset] + pair;
    }
    sums->total = (vint)total;
}

static void tabulate_for_means(workspace *work, float along_line_importance) {
    const int count = work->batch.texel_count;
    const vfloat *error_weights = work->batch.error_weights[MT_COLOR];
    for (int i = 0; i < count; i++) {
        work->moments[0][i] *= error_weights[i] * along_line_importance;
        work->moments[1][i] *= error_weights[i];
    }
    const vfloat scale =
        v_min(scale_to_16_bits(work->moments[0], count), scale_to_16_bits(work->moments[1], count));
    tabulate_sums(work->moments, (vfloat[]){scale, scale}, count, &work->sums[0]);
}

static void tabulate_for_lines(workspace *work) {
    const int count = work->batch.texel_count;
    vfloat energy = v_splat(1);
    for (int i = 0; i < count; i++) {
        vfloat moments[MT_MOMENTS];
        mt_moments_of(work->moments[0][i], work->moments[1][i], moments);
        work->moments[2][i] = moments[2];
        work->moments[3][i] = moments[3];
        energy += moments[0] * moments[0] + moments[1] * moments[1];
    }
    work->energy = energy;
    vfloat scales[MT_MOMENTS];
    for (int k = 0; k < MT_MOMENTS; k++) {
        scales[k] = scale_to_16_bits(work->moments[k], count);
        work->units[k] = 1.0F / scales[k];
    }
    for (int k = 0; k < MT_MOMENTS; k += 2)
        tabulate_sums(work->moments + k, scales + k, count, &work->sums[k / 2]);
}

/* Step 3 */

MT_INLINE vint sum_over_mask(const subset_sums *sums, const uint32_t *mask, int run_count) {
    const uint8_t *bytes = (const uint8_t *)mask; /* each covers two runs */
    vuint sum = {0};
    if (run_count % 2)
        sum = sums->by_run[run_count - 1][bytes[run_count / 2]];
    MT_UNROLL for (int k = 0; k < run_count / 2; k++) {
        sum += sums->by_run[2 * k][bytes[k] & 15] + sums->by_run[2 * k + 1][bytes[k] >> RUN_LENGTH];
    }
    return (vint)sum;
}

MT_INLINE void unpack_moments(const workspace *work, const vint pairs[2],
                              vfloat moments[MT_MOMENTS]) {
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k += 2) {
        moments[k] = v_to_float((vint)((vuint)pairs[k / 2] << 16) >> 16) * work->units[k];
        moments[k + 1] = v_to_float(pairs[k / 2] >> 16) * work->units[k + 1];
    }
}

/* In proportion to the error of a line for each partition, in the plane of the two coordinates. */
MT_INLINE vfloat cost_by_lines(const workspace *work, const mt_astc_pattern *pattern,
                               int partition_count, const vfloat *block_moments, int run_count) {
    vfloat cost = work->energy;
    vfloat remaining[MT_MOMENTS]; /* in the end, the moments of partition 0 */
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
        remaining[k] = block_moments[k];
    }
    for (int p = 1; p < partition_count; p++) {
        const vint pairs[2] = {sum_over_mask(&work->sums[0], pattern->masks[p - 1], run_count),
                               sum_over_mask(&work->sums[1], pattern->masks[p - 1], run_count)};
        vfloat moments[MT_MOMENTS];
        unpack_moments(work, pairs, moments);
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
            remaining[k] -= moments[k];
        }
        cost -= mt_line_gain(moments, pattern->inverse_sizes[p], 0);
    }
    return v_max(cost - mt_line_gain(remaining, pattern->inverse_sizes[0], 0), v_splat(1));
}

MT_INLINE vfloat squared_length(vint pair) {
    return v_to_float(v_dot_pairs(pair, pair));
}

/* Minus the energy that the partitions' means explain, which is each one's squared sum over its
 * size. The coordinates sum to 0 over the block, so partition 0's sum is minus the others'. */
MT_INLINE vfloat cost_by_means(const workspace *work, const mt_astc_pattern *pattern,
                               int partition_count, int run_count) {
    _Static_assert(MT_ASTC_MAX_PARTITIONS == 3, "this has a case for each number of partitions");
    const float *inverse_sizes = pattern->inverse_sizes;
    const vint sum1 = sum_over_mask(&work->sums[0], pattern->masks[0], run_count);
    vfloat explained;
    if (partition_count == 2) {
        explained = squared_length(sum1) * (inverse_sizes[0] + inverse_sizes[1]);
    } else {
        const vint sum2 = sum_over_mask(&work->sums[0], pattern->masks[1], run_count);
        explained = squared_length((vint)((vuint)sum1 + (vuint)sum2)) * inverse_sizes[0] +
                    squared_length(sum1) * inverse_sizes[1] +
                    squared_length(sum2) * inverse_sizes[2];
    }
    return -1.0F - explained;
}

MT_INLINE void rank_each_pattern(const workspace *work, const mt_astc_partition_pass *pass,
                                 mt_ranking *ranking, int run_count) {
    const int partition_count = pass->partition_count;
    const int count = work->batch.tables->pattern_counts[partition_count - 2];
    const mt_astc_pattern *patterns = work->batch.tables->patterns[partition_count - 2];
    if (pass->ranking == MT_ASTC_BY_MEANS) {
        for (int n = 0; n < count; n++)
            mt_rank_choice(ranking, n,
                           cost_by_means(work, &patterns[n], partition_count, run_count));
        return;
    }
    vfloat block_moments[MT_MOMENTS];
    unpack_moments(work, (vint[]){work->sums[0].total, work->sums[1].total}, block_moments);
    for (int n = 0; n < count; n++)
        mt_rank_choice(
            ranking, n,
            cost_by_lines(work, &patterns[n], partition_count, block_moments, run_count));
}

/* Gives the costs of the pass's `patterns_refitted` best patterns, each with its index. */
static void rank_patterns(const workspace *work, const mt_astc_partition_pass *pass, vfloat *best) {
    mt_ranking ranking;
    mt_start_ranking(&ranking);
    /* The lookups are unrolled for 4x4, 5x5, 6x6, 8x8 and 12x12. */
    const int run_count = mt_ceil_div(work->batch.texel_count, RUN_LENGTH);
    switch (run_count) {
    case 4: rank_each_pattern(work, pass, &ranking, 4); break;
    case 7: rank_each_pattern(work, pass, &ranking, 7); break;
    case 9: rank_each_pattern(work, pass, &ranking, 9); break;
    case 16: rank_each_pattern(work, pass, &ranking, 16); break;
    case 36: rank_each_pattern(work, pass, &ranking, 36); break;
    default: rank_each_pattern(work, pass, &ranking, run_count);
    }
    mt_finish_ranking(&ranking, pass->patterns_refitted, best);
}

/* Step 4. Leaves the pass's `patterns_kept` best at the start of `best`. */
static void refit_patterns(workspace *work, const mt_astc_partition_pass *pass,
                           float along_line_error, vfloat *best) {
    mt_astc_line_fit *fit = &work->fit;
    mt_ranking ranking;
    mt_start_ranking(&ranking);
    for (int k = 0; k < pass->patterns_refitted; k++) {
        const vint pattern = mt_index_of(best[k]);
        mt_measure_partitions(&work->batch, pass->partition_count, pattern, fit);
        mt_find_axes(&work->batch, false, v_splat_int(MT_NO_CHANNEL), fit);
        vfloat cost = v_splat(1);
        for (int p = 0; p < pass->partition_count; p++)
            cost += fit->lines[p].residual + fit->lines[p].energy * along_line_error;
        ranking.bins[k] = mt_with_index(cost, pattern);
    }
    mt_finish_ranking(&ranking, pass->patterns_kept, best);
}

static void find_patterns(const mt_astc_tile *tile, mt_astc_list list,
                          const mt_astc_partition_pass *pass, mt_astc_candidate *found) {
    workspace *work = tile->workspace;
    mt_astc_batch *batch = &work->batch;
    const bool by_means = pass->ranking == MT_ASTC_BY_MEANS;
    for (int first = 0; first < list.count; first += MT_LANES) {
        mt_load_batch(tile, list, first, batch);
        mt_set_error_weights(tile, batch);
        find_coordinates(work);
        if (by_means)
            tabulate_for_means(work, tile->model.along_line_importance);
        else
            tabulate_for_lines(work);
        vfloat best[MT_RANKING_BINS];
        rank_patterns(work, pass, best);
        if (pass->patterns_refitted > pass->patterns_kept)
            refit_patterns(work, pass, by_means ? tile->model.along_line_error : 0, best);
        for (int lane = 0; lane < batch->lanes_used; lane++) {
            for (int k = 0; k < pass->patterns_kept; k++, found++) {
                *found = *batch->candidates[lane];
                found->pattern = (uint16_t)mt_index_in_lane(&best[k], lane);
            }
        }
    }
}

const struct mt_astc_partition_kernels MT_PER_ISA(mt_astc_partition_kernels) = {
    .find_patterns = find_patterns};
