/* The fitted constants with which the search predicts errors and ranks partition patterns.
 *
 * They only order a block's candidates and decide how many are tried: a poor value costs quality or
 * time, and cannot make a block invalid. tools/fit_astc_model.c fits them to the PSNR that the
 * search reaches, and writes error_model_table.h. A new field needs a row in that program. */
#ifndef MT_CODEC_ASTC_ERROR_MODEL_H
#define MT_CODEC_ASTC_ERROR_MODEL_H

#include "codec/astc/tables.h"

/* Each is a factor unless it says otherwise. "Noise" is the error of quantisation, whose textbook
 * value is the square of the step over 12. */
typedef struct mt_astc_error_model {
    /* Decimation, in predict_kernels.c. A decimated grid's weights overshoot the texels' own, so
     * the endpoints must move apart by a ratio, the stretch, or else the weights are clipped. */
    float partitioned_decimation; /* on the error of decimation, where partitions share the grid */
    float sharp_edge_decimation;  /* added to it for blocks that four levels of weight suit well */
    float clipping;               /* on the square of the share of the span that is clipped */
    float clipping_knee;          /* the share beyond which that cost grows linearly */
    float least_clipped_axis;     /* a channel with less of the line's unit axis clips nothing */
    float stretch_linear;         /* on stretch - 1, in the weights' noise with one partition */
    float stretch_quadratic;      /* on stretch^2 - 1, likewise */
    float stretch_partitioned;    /* on stretch - 1, with several partitions */

    /* Weight quantisation, in predict_kernels.c. Noise is both assumed, from the step, and measured
     * on the undecimated weights; the lower figure counts. */
    float weight_noise;       /* on the textbook value; the next four are relative to the result */
    float assumed_noise;      /* on the noise that is assumed */
    float measured_noise;     /* on the noise that is measured */
    float extrapolated_noise; /* on the finest range's measured noise, for yet finer ranges */
    float max_measured_noise; /* the cap on measured noise */
    float measured_noise_per_decimation; /* the share of decimation's error added to that noise */
    float extra_weight_steps; /* added to a range's steps, since the extreme texels are clamped */

    /* Endpoint quantisation, in predict_endpoints.h. */
    float color_noise;            /* on the textbook value, much of which the weights make up for */
    float alpha_noise;            /* likewise */
    float luminance_noise;        /* on color_noise, for the luminance formats */
    float rgb_scale_noise;        /* for RGB scale */
    float blue_contraction_noise; /* for RGB, where blue contraction can be used */
    float base_offset_noise;      /* on any format's noise, where base+offset can be used */
    float least_texel_error;      /* the squared error that decoding to bytes leaves in a texel */

    /* On a whole prediction. */
    float dual_plane_bias;
    float partition_bias[MT_ASTC_MAX_PARTITIONS]; /* by the number of partitions, less 1 */

    /* Ranking patterns by their means, in partition_kernels.c. */
    float along_line_importance; /* of a distance along the block's line, beside one across it */
    float along_line_error;      /* the share of the energy along a partition's line that is lost */
} mt_astc_error_model;

/* Blocks up to 5x4, up to 8x6, and larger ones each have a model. */
enum { MT_ASTC_SIZE_CLASSES = 3 };

static inline int mt_astc_size_class(int texel_count) {
    return (texel_count > 5 * 4) + (texel_count > 8 * 6);
}

#endif
