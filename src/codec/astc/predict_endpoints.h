/* Predicts the error that a candidate's endpoints cause, for predict_kernels.c.
 *
 * An endpoint format costs a partition two things. Its misfit is the error of colours that it
 * cannot hold at all, such as a tint in a luminance format. Its noise is the error of quantisation,
 * which grows with the square of the range's step. Shorter formats have more misfit, but leave the
 * bits for a finer range. We sum both for every set of formats and every range, and keep the best
 * for each number of bits that the weights might take. */
#ifndef MT_CODEC_ASTC_PREDICT_ENDPOINTS_H
#define MT_CODEC_ASTC_PREDICT_ENDPOINTS_H

#include "codec/astc/line_fit.h"
#include "codec/astc/ranking.h"

/* By format, for one partition. The error is misfit + noise * step^2. */
typedef struct mt_format_errors {
    vfloat misfit[MT_ASTC_FORMATS], noise[MT_ASTC_FORMATS];
} mt_format_errors;

/* A partition's colours in plain 8-bit levels, by channel. */
typedef struct mt_partition_colors {
    vfloat mean[4], axis[4];
    vfloat endpoints[2][4]; /* at the extremes of its lines */
} mt_partition_colors;

static inline void mt_find_partition_colors(const mt_astc_batch *batch, const mt_astc_line *line,
                                            const mt_astc_line *plane2_line,
                                            mt_partition_colors *colors) {
    const mt_astc_partition *partition = line->partition;
    for (int c = 0; c < batch->channels; c++) {
        colors->mean[c] = partition->mean[c] + batch->origin[c];
        colors->axis[c] = line->axis[c] / partition->scales[c];
        colors->endpoints[0][c] = colors->mean[c] + colors->axis[c] * line->low;
        colors->endpoints[1][c] = colors->mean[c] + colors->axis[c] * line->high;
        if (plane2_line) {
            const vfloat plane2_axis = plane2_line->axis[c] / partition->scales[c];
            colors->endpoints[0][c] += plane2_axis * plane2_line->low;
            colors->endpoints[1][c] += plane2_axis * plane2_line->high;
        }
    }
}

/* Whether every channel's endpoints are near enough for base+offset, whose offset has 6 bits. */
static inline vint mt_offsets_fit(const mt_partition_colors *colors, int channels) {
    vint fit = v_splat_int(-1);
    for (int c = 0; c < channels; c++)
        fit &= v_abs(colors->endpoints[1][c] - colors->endpoints[0][c]) < 31.0F;
    return fit;
}

/* Blue contraction stores 2 red - blue and 2 green - blue, so those must about fit in 0 to 255. */
static inline vint mt_blue_contraction_fits(const mt_partition_colors *colors) {
    const float middle = 127.5F;
    const float reach = 130;
    vint fits = v_splat_int(-1);
    for (int e = 0; e < 2; e++)
        for (int c = 0; c < 2; c++)
            fits &=
                v_abs(2.0F * colors->endpoints[e][c] - colors->endpoints[e][2] - middle) < reach;
    return fits;
}

/* The misfits of the formats without alpha, for RGB texels. Luminance loses all that is not grey.
 * RGB scale needs a line through black, and loses by how far the real one passes from there. */
static inline void mt_predict_color_misfits(const mt_astc_line *line,
                                            const mt_astc_line *plane2_line,
                                            const mt_partition_colors *colors, vfloat *misfits) {
    const vfloat total_weight = line->partition->total_weight[MT_COLOR];
    const vfloat energy = line->energy;
    const vfloat *mean = colors->mean;
    const vfloat *axis = colors->axis;
    vfloat mean_tint = {0};
    vfloat axis_tint = {0};
    vfloat black_distance_squared = {0};
    vfloat energy_from_black = v_splat(1);
    for (int c = 0; c < 3; c++) {
        const int d = (c + 1) % 3;
        const vfloat cross = mean[c] * axis[d] - mean[d] * axis[c];
        mean_tint += (mean[c] - mean[d]) * (mean[c] - mean[d]);
        axis_tint += (axis[c] - axis[d]) * (axis[c] - axis[d]);
        black_distance_squared += cross * cross;
        energy_from_black += total_weight * mean[c] * mean[c] + energy * axis[c] * axis[c];
    }
    misfits[MT_ASTC_LUMINANCE] = (total_weight * mean_tint + energy * axis_tint) * (1.0F / 3);
    misfits[MT_ASTC_RGB_SCALE] = total_weight * energy * black_distance_squared / energy_from_black;
    misfits[MT_ASTC_RGB] = v_splat(0);
    if (plane2_line) {
        /* Only RGB lets one colour channel vary by itself. */
        const vint *in_plane2 = plane2_line->has_channel;
        const vfloat ruled_out =
            v_keep(in_plane2[0] | in_plane2[1] | in_plane2[2], v_splat(MT_HUGE_COST));
        misfits[MT_ASTC_LUMINANCE] += ruled_out;
        misfits[MT_ASTC_RGB_SCALE] += ruled_out;
    }
}

static inline void mt_predict_format_errors(const mt_astc_error_model *model,
                                            const mt_astc_batch *batch, const mt_astc_line_fit *fit,
                                            int partition_index, mt_format_errors *errors) {
    const mt_astc_partition *partition = &fit->partitions[partition_index];
    const mt_astc_line *line = &fit->lines[partition_index];
    const mt_astc_line *plane2_line = fit->plane_count == 2 ? &fit->lines[1] : NULL;
    mt_partition_colors colors;
    mt_find_partition_colors(batch, line, plane2_line, &colors);

    vfloat color_noise = {0};
    for (int c = 0; c < batch->color_channels; c++)
        color_noise += batch->channel_weights[c] * partition->total_weight[MT_COLOR] *
                       (model->color_noise / 12);
    /* These stay 0 for grey texels, which mt_formats_suit limits to luminance. */
    vfloat misfits[MT_ASTC_WITH_ALPHA] = {{0}};
    vfloat noises[MT_ASTC_WITH_ALPHA] = {[MT_ASTC_LUMINANCE] =
                                             color_noise * model->luminance_noise};
    if (batch->color_channels == 3) {
        mt_predict_color_misfits(line, plane2_line, &colors, misfits);
        noises[MT_ASTC_RGB_SCALE] = color_noise * model->rgb_scale_noise;
        noises[MT_ASTC_RGB] = v_select(mt_blue_contraction_fits(&colors),
                                       color_noise * model->blue_contraction_noise, color_noise);
    }

    vfloat opaque_misfit = {0}; /* a format without alpha decodes it as 255 */
    vfloat alpha_noise = {0};
    if (mt_has_alpha(batch->channels)) {
        const int alpha = batch->channels - 1;
        const vfloat weight = batch->channel_weights[alpha] * partition->total_weight[MT_ALPHA];
        const vfloat transparency = 255.0F - colors.mean[alpha];
        opaque_misfit = weight * transparency * transparency +
                        v_max(partition->covariance[alpha][alpha], v_splat(0));
        alpha_noise = weight * (model->alpha_noise / 12);
    }

    for (int format = 0; format < MT_ASTC_WITH_ALPHA; format++) {
        errors->misfit[format] = misfits[format] + opaque_misfit;
        errors->noise[format] = noises[format];
        errors->misfit[format + MT_ASTC_WITH_ALPHA] = misfits[format];
        errors->noise[format + MT_ASTC_WITH_ALPHA] = noises[format] + alpha_noise;
    }
    /* Three formats have a base+offset variant. */
    const vfloat finer = v_select(mt_offsets_fit(&colors, batch->channels),
                                  v_splat(model->base_offset_noise), v_splat(1));
    errors->noise[MT_ASTC_RGB] *= finer;
    errors->noise[MT_ASTC_RGB + MT_ASTC_WITH_ALPHA] *= finer;
    errors->noise[MT_ASTC_LUMINANCE + MT_ASTC_WITH_ALPHA] *= finer;
}

/* Formats that store channels which the blocks do not have are not worth predicting. */
static inline bool mt_formats_suit(const mt_astc_batch *batch, const mt_astc_format_set *set,
                                   int partition_count) {
    for (int p = 0; p < partition_count; p++) {
        if (set->formats[p] >= MT_ASTC_WITH_ALPHA && !mt_has_alpha(batch->channels))
            return false;
        if (set->formats[p] % MT_ASTC_WITH_ALPHA != MT_ASTC_LUMINANCE && batch->color_channels == 1)
            return false;
    }
    return true;
}

/* For each number of bits that the weights may take, finds the least error of the endpoints in the
 * bits that remain. It includes the lines' residuals, and carries the index of its format set. */
static inline void mt_predict_endpoint_errors(const mt_astc_error_model *model,
                                              const mt_astc_batch *batch,
                                              const mt_astc_line_fit *fit,
                                              vfloat least[MT_ASTC_MAX_WEIGHT_BITS + 1]) {
    const mt_astc_tables *tables = batch->tables;
    const int partition_count = fit->partition_count;
    mt_format_errors errors[MT_ASTC_MAX_PARTITIONS];
    vfloat total_weight = {0};
    for (int p = 0; p < partition_count; p++) {
        mt_predict_format_errors(model, batch, fit, p, &errors[p]);
        total_weight += fit->partitions[p].total_weight[MT_COLOR];
    }
    const vfloat noise_floor = total_weight * model->least_texel_error;
    vfloat residual = v_splat(1); /* see mt_with_index */
    for (int k = 0; k < fit->line_count; k++)
        residual += fit->lines[k].residual;

    for (int bits = 0; bits <= MT_ASTC_MAX_WEIGHT_BITS; bits++)
        least[bits] = v_splat(MT_HUGE_COST);
    for (int index = 0; index < tables->format_set_counts[partition_count - 1]; index++) {
        const mt_astc_format_set *set = &tables->format_sets[partition_count - 1][index];
        if (!mt_formats_suit(batch, set, partition_count))
            continue;
        vfloat misfit = residual;
        vfloat noise = {0};
        for (int p = 0; p < partition_count; p++) {
            misfit += errors[p].misfit[set->formats[p]];
            noise += errors[p].noise[set->formats[p]];
        }
        const int payload =
            mt_astc_payload_bits(partition_count, set->mixed, fit->plane_count == 2);
        for (int range = MT_ASTC_FIRST_ENDPOINT_RANGE; range < MT_ASTC_RANGES; range++) {
            const int weight_bits =
                mt_min(payload - tables->endpoint_bits[set->pairs][range], MT_ASTC_MAX_WEIGHT_BITS);
            if (weight_bits < 0)
                break;
            const float step = tables->ranges.endpoints[range].step;
            const vfloat error = misfit + v_max(noise * (step * step), noise_floor);
            least[weight_bits] =
                v_min(least[weight_bits], mt_with_index(error, v_splat_int(index)));
        }
    }
    /* What fits beside some weights also fits beside fewer. */
    for (int bits = MT_ASTC_MAX_WEIGHT_BITS; bits > 0; bits--)
        least[bits - 1] = v_min(least[bits - 1], least[bits]);
}

#endif
