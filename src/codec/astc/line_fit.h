/* Fits the lines through colour space on which a candidate's texels will decode.
 *
 * Each partition has one line: the principal axis of its colours. A dual plane block has one
 * partition and two lines, the second for one channel alone and the first for the others. A fit
 * measures the partitions' means and covariances, finds the axes, and projects the texels on them.
 *
 * Channels are scaled by the roots of their error weights, so that a squared distance is an error.
 * "Energy" is a sum of such squared distances from the mean. */
#ifndef MT_CODEC_ASTC_LINE_FIT_H
#define MT_CODEC_ASTC_LINE_FIT_H

#include "codec/astc/batch.h"
#include "codec/axis.h"

typedef struct mt_astc_partition {
    /* For MT_COLOR and MT_ALPHA: the texels' error weights, 0 outside the partition; their sums. */
    const vfloat *error_weights[2];
    vfloat total_weight[2];
    vfloat mean[4];          /* relative to the batch's origin, and not scaled */
    vfloat scales[4];        /* by channel */
    vfloat covariance[4][4]; /* its lower triangle, as sums over the texels */
} mt_astc_partition;

typedef struct mt_astc_line {
    const mt_astc_partition *partition;
    int partition_index, plane;
    vint has_channel[4];
    vfloat axis[4];   /* of unit length in scaled channels, from dark to light */
    vfloat energy;    /* along the line */
    vfloat residual;  /* the energy off it, which no choice of weights recovers */
    vfloat low, high; /* the extreme positions of its texels */
} mt_astc_line;

typedef struct mt_astc_line_fit {
    int partition_count, plane_count, line_count;
    mt_astc_partition partitions[MT_ASTC_MAX_PARTITIONS];
    mt_astc_line lines[MT_ASTC_MAX_PARTITIONS];
    mt_per_texel positions[2]; /* by plane: how far along its line each texel is from the mean */
    mt_per_texel masked_weights[MT_ASTC_MAX_PARTITIONS][2]; /* the partitions' error weights */
} mt_astc_line_fit;

/* Stands for the second plane's channel where there is no second plane. */
enum { MT_NO_CHANNEL = -1 };

/* Gives each partition the error weights of its own texels. */
static inline void mt_mask_partitions(const mt_astc_batch *batch, vint patterns,
                                      mt_astc_line_fit *fit) {
    _Static_assert(MT_ASTC_MAX_PARTITIONS == 3, "this reads two masks");
    const int partition_count = fit->partition_count;
    const int kinds = 1 + mt_has_alpha(batch->channels);
    for (int p = 0; p < partition_count; p++) {
        const vfloat *color = partition_count == 1 ? batch->error_weights[MT_COLOR]
                                                   : fit->masked_weights[p][MT_COLOR];
        const vfloat *alpha = partition_count == 1 ? batch->error_weights[MT_ALPHA]
                                                   : fit->masked_weights[p][MT_ALPHA];
        fit->partitions[p].error_weights[MT_COLOR] = color;
        fit->partitions[p].error_weights[MT_ALPHA] = mt_has_alpha(batch->channels) ? alpha : color;
    }
    if (partition_count == 1)
        return;
    const mt_astc_pattern *table = batch->tables->patterns[partition_count - 2];
    for (int first = 0; first < batch->texel_count; first += 32) {
        vuint masks[MT_ASTC_MAX_PARTITIONS];
        for (int lane = 0; lane < MT_LANES; lane++) {
            masks[1][lane] = table[patterns[lane]].masks[0][first / 32];
            masks[2][lane] = table[patterns[lane]].masks[1][first / 32];
        }
        masks[0] = ~(masks[1] | masks[2]);
        const int count = mt_min(32, batch->texel_count - first);
        for (int p = 0; p < partition_count; p++) {
            const vuint mask = masks[p];
            for (int kind = 0; kind < kinds; kind++) {
                for (int i = 0; i < count; i++) {
                    const vint member = (vint)(mask << (31 - i)) >> 31;
                    fit->masked_weights[p][kind][first + i] =
                        v_keep(member, batch->error_weights[kind][first + i]);
                }
            }
        }
    }
}

/* Every channel is summed with the colour's error weights. Alpha's own enter only as their mean,
 * through its scale. */
MT_INLINE void mt_measure_partition(const mt_astc_batch *batch, mt_astc_partition *partition,
                                    int channels) {
    const vfloat *color_weights = partition->error_weights[MT_COLOR];
    const vfloat *alpha_weights = partition->error_weights[MT_ALPHA];
    vfloat color_total = {0};
    vfloat alpha_total = {0};
    vfloat sums[4] = {{0}};
    vfloat products[4][4] = {{{0}}};
    for (int i = 0; i < batch->texel_count; i++) {
        color_total += color_weights[i];
        if (mt_has_alpha(channels))
            alpha_total += alpha_weights[i];
        MT_UNROLL for (int c = 0; c < channels; c++) {
            const vfloat weighted = color_weights[i] * batch->texels[c][i];
            sums[c] += weighted;
            MT_UNROLL for (int d = 0; d <= c; d++) {
                products[c][d] += weighted * batch->texels[d][i];
            }
        }
    }
    const vfloat inverse_total = 1.0F / color_total;
    partition->total_weight[MT_COLOR] = color_total;
    partition->total_weight[MT_ALPHA] = mt_has_alpha(channels) ? alpha_total : color_total;
    MT_UNROLL for (int c = 0; c < channels; c++) {
        vfloat channel_weight = batch->channel_weights[c];
        if (mt_is_alpha(c, channels))
            channel_weight = channel_weight * alpha_total * inverse_total;
        partition->mean[c] = sums[c] * inverse_total;
        partition->scales[c] = v_sqrt(channel_weight);
        MT_UNROLL for (int d = 0; d <= c; d++) {
            partition->covariance[c][d] = (products[c][d] - sums[c] * partition->mean[d]) *
                                          (partition->scales[c] * partition->scales[d]);
        }
    }
}

/* The first step. `patterns` is not read for one partition. */
static inline void mt_measure_partitions(const mt_astc_batch *batch, int partition_count,
                                         vint patterns, mt_astc_line_fit *fit) {
    fit->partition_count = partition_count;
    mt_mask_partitions(batch, patterns, fit);
    for (int p = 0; p < partition_count; p++)
        MT_BY_CHANNELS(batch->channels, mt_measure_partition, batch, &fit->partitions[p]);
}

/* Sets the axis, energy and residual of a line whose partition and channels are given. */
MT_INLINE void mt_find_axis(mt_astc_line *line, int channels) {
    vfloat covariance[4][4];
    MT_UNROLL for (int c = 0; c < channels; c++) {
        MT_UNROLL for (int d = 0; d <= c; d++) {
            covariance[c][d] = v_keep(line->has_channel[c] & line->has_channel[d],
                                      line->partition->covariance[c][d]);
        }
    }
    const vfloat total_energy = mt_principal_axis(covariance, channels, line->axis);
    vfloat transformed[4];
    mt_apply_covariance(covariance, channels, line->axis, transformed);
    vfloat energy = {0};
    vfloat brightening = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        energy += transformed[c] * line->axis[c];
        if (!mt_is_alpha(c, channels))
            brightening += line->axis[c] / line->partition->scales[c];
    }
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const vfloat dark_to_light = v_select(brightening < 0, -line->axis[c], line->axis[c]);
        line->axis[c] = v_keep(line->has_channel[c], dark_to_light);
    }
    line->energy = v_max(energy, v_splat(0));
    line->residual = v_max(total_energy - energy, v_splat(0));
}

/* The second step. `plane2_channel` is the channel to leave out of the partitions' lines. With two
 * planes it gets a line of its own. With one it gets none, so it is then usually MT_NO_CHANNEL. */
static inline void mt_find_axes(const mt_astc_batch *batch, bool dual_plane, vint plane2_channel,
                                mt_astc_line_fit *fit) {
    fit->plane_count = 1 + dual_plane;
    fit->line_count = fit->partition_count + dual_plane;
    for (int k = 0; k < fit->line_count; k++) {
        mt_astc_line *line = &fit->lines[k];
        line->partition_index = dual_plane ? 0 : k;
        line->partition = &fit->partitions[line->partition_index];
        line->plane = dual_plane ? k : 0;
        for (int c = 0; c < batch->channels; c++)
            line->has_channel[c] = line->plane ? plane2_channel == c : plane2_channel != c;
        MT_BY_CHANNELS(batch->channels, mt_find_axis, line);
    }
}

/* A plane's lines share its per-texel arrays: the first sets them, and the others add theirs. */
MT_INLINE bool mt_is_first_in_plane(const mt_astc_line *line) {
    return line->partition_index == 0;
}

MT_INLINE void mt_project_on_line(const mt_astc_batch *batch, mt_astc_line *line, vfloat *positions,
                                  int channels) {
    const mt_astc_partition *partition = line->partition;
    const vfloat *error_weights = partition->error_weights[MT_COLOR];
    const bool first = mt_is_first_in_plane(line);
    vfloat direction[4];
    vfloat at_origin = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        direction[c] = line->axis[c] * partition->scales[c];
        at_origin -= direction[c] * partition->mean[c];
    }
    vfloat low = {0};
    vfloat high = {0};
    for (int i = 0; i < batch->texel_count; i++) {
        vfloat position = at_origin;
        MT_UNROLL for (int c = 0; c < channels; c++) {
            position += direction[c] * batch->texels[c][i];
        }
        position = v_keep(error_weights[i] > 0, position);
        low = v_min(low, position);
        high = v_max(high, position);
        positions[i] = first ? position : positions[i] + position;
    }
    line->low = low;
    line->high = high;
}

/* The third step, which sets the positions and each line's extremes. */
static inline void mt_project_texels(const mt_astc_batch *batch, mt_astc_line_fit *fit) {
    for (int k = 0; k < fit->line_count; k++) {
        mt_astc_line *line = &fit->lines[k];
        MT_BY_CHANNELS(batch->channels, mt_project_on_line, batch, line,
                       fit->positions[line->plane]);
    }
}

/* A texel's ideal weight, from 0 to 64, is the one that it would have with no decimation or
 * quantisation, and endpoints at its line's extremes. Its sensitivity is the error of a weight that
 * is off by all 64. Both are by plane. */
static inline void mt_find_ideal_weights(const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                         mt_per_texel ideal_weights[2],
                                         mt_per_texel sensitivities[2]) {
    const vfloat shortest_span = v_splat(1.0F / 16);
    for (int k = 0; k < fit->line_count; k++) {
        const mt_astc_line *line = &fit->lines[k];
        const bool first = mt_is_first_in_plane(line);
        const vfloat low = line->low;
        const vfloat span = v_max(line->high - low, shortest_span);
        const vfloat scale = (float)MT_ASTC_MAX_WEIGHT / span;
        const vfloat *error_weights = line->partition->error_weights[MT_COLOR];
        const vfloat *positions = fit->positions[line->plane];
        vfloat *ideal = ideal_weights[line->plane];
        vfloat *sensitivity = sensitivities[line->plane];
        for (int i = 0; i < batch->texel_count; i++) {
            const vfloat weight = (positions[i] - low) * scale;
            const vfloat full_error = error_weights[i] * (span * span);
            ideal[i] = first ? weight : v_select(error_weights[i] > 0, weight, ideal[i]);
            sensitivity[i] = first ? full_error : sensitivity[i] + full_error;
        }
    }
}

#endif
