/* Quantises a partition's endpoints to its format, for weights that are held fixed.
 *
 * With fixed weights, each channel's error is a quadratic in its two endpoints. So every way to
 * store the endpoints can be scored without looking at a texel. We try each that the format allows
 * (direct or base+offset, with or without blue contraction) and keep the best. Within a channel the
 * first endpoint is rounded first, and the second then makes up for that rounding.
 *
 * Lanes may have different formats: each function takes a mask of the lanes that it is for. Khronos
 * Data Format Specification 1.4, "LDR Endpoint Decoding". */
#ifndef MT_CODEC_ASTC_ENDPOINTS_H
#define MT_CODEC_ASTC_ENDPOINTS_H

#include "codec/astc/quantiser.h"
#include "codec/astc/tables.h"

/* What one channel's error rises by when its endpoints are x and y from their ideal values:
 * curvature[0] x^2 + 2 cross x y + curvature[1] y^2. */
typedef struct mt_quadratic {
    vfloat ideal[2], curvature[2], cross;
    /* cross / curvature: an endpoint's best value falls by this times the other's excess. */
    vfloat coupling[2];
} mt_quadratic;

/* One partition's endpoints are to be chosen from this. Channels are as in a batch. */
typedef struct mt_endpoint_problem {
    const mt_quantiser *quantiser;
    int channels, color_channels;
    vint color_format; /* MT_ASTC_LUMINANCE, MT_ASTC_RGB_SCALE or MT_ASTC_RGB */
    vint stores_alpha;
    mt_quadratic errors[4];
} mt_endpoint_problem;

typedef struct mt_endpoints {
    vfloat decoded[4][2]; /* by channel and endpoint */
    vfloat stored[4][2];  /* the values that give them: v0 and v1, v2 and v3, and so on */
    vfloat error;         /* above that of the ideal endpoints */
    vint base_offset;
} mt_endpoints;

/* The variants of a format, as flags. Blue contraction also swaps the two endpoints. */
enum { MT_DIRECT = 0, MT_BASE_OFFSET = 1, MT_BLUE_CONTRACTED = 2 };

static inline vfloat mt_endpoint_error(const mt_endpoint_problem *problem,
                                       const mt_endpoints *endpoints) {
    vfloat error = {0};
    for (int c = 0; c < problem->channels; c++) {
        const mt_quadratic *quadratic = &problem->errors[c];
        const vfloat x = endpoints->decoded[c][0] - quadratic->ideal[0];
        const vfloat y = endpoints->decoded[c][1] - quadratic->ideal[1];
        error += x * (x * quadratic->curvature[0] + y * (quadratic->cross + quadratic->cross)) +
                 y * y * quadratic->curvature[1];
    }
    return error;
}

/* Copies `tried` over `best` in some lanes. */
static inline void mt_replace_endpoints(int channels, vint lanes, const mt_endpoints *tried,
                                        mt_endpoints *best) {
    for (int c = 0; c < channels; c++) {
        MT_UNROLL for (int e = 0; e < 2; e++) {
            best->decoded[c][e] = v_select(lanes, tried->decoded[c][e], best->decoded[c][e]);
            best->stored[c][e] = v_select(lanes, tried->stored[c][e], best->stored[c][e]);
        }
    }
    best->error = v_select(lanes, tried->error, best->error);
    best->base_offset = v_select_int(lanes, tried->base_offset, best->base_offset);
}

/* Quantises the second value of a base+offset pair, and returns the offset that it decodes to.
 *
 * From the top, that value's bits are the base's top bit, a signed offset of 6 bits, and one that
 * is ignored. The top bit and the sign pick a quarter of 0 to 255, and rounding must stay inside
 * that quarter. */
MT_INLINE vfloat mt_quantise_offset(const mt_quantiser *quantiser, vint high_base, vfloat offset,
                                    vfloat *stored) {
    const vint negative = offset < -0.5F;
    const vfloat zero_offset = v_keep(high_base, v_splat(128)) + v_keep(negative, v_splat(128));
    /* The range is symmetric, so the limits of the upper quarters mirror those of the lower. */
    const vfloat least = v_select(
        negative, v_select(high_base, 255.0F - quantiser->last_below_64, quantiser->first_from_64),
        v_keep(high_base, 255.0F - quantiser->last_below_128));
    const vfloat most =
        v_select(negative, v_select(high_base, v_splat(255), quantiser->last_below_128),
                 v_select(high_base, 255.0F - quantiser->first_from_64, quantiser->last_below_64));
    const vfloat wanted = zero_offset + offset + offset + 0.5F;
    *stored = mt_quantise_endpoint(quantiser, v_min(v_max(wanted, least), most));
    return v_floor((*stored - zero_offset) * 0.5F);
}

/* Quantises one channel's two endpoints. Under blue contraction, red and green decode as the mean
 * of their value and blue, so for those two `blue` is blue's decoded endpoints; otherwise it is
 * NULL. Returns the second value less the first, as the decoder compares them. */
MT_INLINE vfloat mt_quantise_channel(const mt_quantiser *quantiser, const mt_quadratic *error,
                                     int variant, const vfloat *blue, vfloat decoded[2],
                                     vfloat stored[2]) {
    const int first = variant & MT_BLUE_CONTRACTED ? 1 : 0; /* the endpoint that is stored first */
    const int second = 1 - first;

    /* If the second endpoint's ideal is out of range, the first makes up for that. */
    const vfloat excess = v_clamp(error->ideal[second], 0, 255) - error->ideal[second];
    vfloat wanted = error->ideal[first] - error->coupling[first] * excess;
    if (blue)
        wanted = wanted + wanted - blue[first] + 0.5F;
    const vint high_base = wanted > 127.5F;
    vfloat first_value;
    if (variant & MT_BASE_OFFSET) {
        /* The base's lower 7 bits are stored one place up. */
        const vfloat top_bit = v_keep(high_base, v_splat(128));
        stored[0] = mt_quantise_endpoint(quantiser, (wanted - top_bit) * 2.0F + 0.5F);
        first_value = top_bit + v_floor(stored[0] * 0.5F);
    } else {
        stored[0] = mt_quantise_endpoint(quantiser, wanted);
        first_value = stored[0];
    }
    decoded[first] = blue ? v_floor((first_value + blue[first]) * 0.5F) : first_value;

    const vfloat first_miss = decoded[first] - error->ideal[first];
    wanted = v_clamp(error->ideal[second] - error->coupling[second] * first_miss, 0, 255);
    if (blue)
        wanted = wanted + wanted - blue[second] + 0.5F;
    vfloat second_value;
    if (variant & MT_BASE_OFFSET) {
        second_value = first_value +
                       mt_quantise_offset(quantiser, high_base, wanted - first_value, &stored[1]);
    } else {
        stored[1] = mt_quantise_endpoint(quantiser, wanted);
        second_value = stored[1];
    }
    decoded[second] = blue ? v_floor((second_value + blue[second]) * 0.5F) : second_value;
    return second_value - first_value;
}

/* Adds alpha to endpoints whose colours are quantised, and keeps them where they beat `best`. */
MT_INLINE void mt_finish_endpoints(const mt_endpoint_problem *problem, vint lanes, int variant,
                                   mt_endpoints *tried, mt_endpoints *best) {
    const int alpha = problem->color_channels;
    if (alpha < problem->channels) {
        mt_quantise_channel(problem->quantiser, &problem->errors[alpha], variant, NULL,
                            tried->decoded[alpha], tried->stored[alpha]);
        MT_UNROLL for (int e = 0; e < 2; e++) {
            tried->decoded[alpha][e] =
                v_select(problem->stores_alpha, tried->decoded[alpha][e], v_splat(255));
        }
    }
    if (variant & MT_BASE_OFFSET) {
        /* A decoder clamps the sum of the base and the offset. */
        const int second = variant & MT_BLUE_CONTRACTED ? 0 : 1;
        for (int c = 0; c < problem->channels; c++)
            tried->decoded[c][second] = v_clamp(tried->decoded[c][second], 0, 255);
    }
    tried->error = mt_endpoint_error(problem, tried);
    tried->base_offset = v_splat_int(variant & MT_BASE_OFFSET ? -1 : 0);
    mt_replace_endpoints(problem->channels, lanes & (tried->error < best->error), tried, best);
}

/* Endpoint modes 8, 9, 12 and 13, aiming at the ideals of `targets`. No bit says whether blue is
 * contracted: it is if the second values sum to less than the first. Returns the lanes in which the
 * sums came out in the order that the variant needs; the others are not kept. */
MT_INLINE vint mt_try_rgb(const mt_endpoint_problem *problem, const mt_quadratic *targets,
                          vint lanes, int variant, mt_endpoints *best) {
    enum { BLUE = 2 };
    const bool contracted = variant & MT_BLUE_CONTRACTED;
    mt_endpoints tried;
    vfloat rise = mt_quantise_channel(problem->quantiser, &targets[BLUE], variant, NULL,
                                      tried.decoded[BLUE], tried.stored[BLUE]);
    const vfloat *blue = contracted ? tried.decoded[BLUE] : NULL;
    MT_UNROLL for (int c = 0; c < BLUE; c++) {
        rise += mt_quantise_channel(problem->quantiser, &targets[c], variant, blue,
                                    tried.decoded[c], tried.stored[c]);
    }
    const vint in_order = contracted ? rise < 0 : rise >= 0;
    mt_finish_endpoints(problem, lanes & in_order, variant, &tried, best);
    return in_order;
}

/* Every lane must get some legal endpoints. So where those without blue contraction come out in the
 * wrong order, they are pushed apart, further each time, until they do not. */
static inline void mt_try_direct_rgb(const mt_endpoint_problem *problem, vint lanes,
                                     mt_endpoints *best) {
    mt_quadratic targets[3] = {problem->errors[0], problem->errors[1], problem->errors[2]};
    mt_try_rgb(problem, targets, lanes, MT_BLUE_CONTRACTED, best);
    for (vfloat push = problem->quantiser->step * 0.125F; v_any(lanes); push *= 1.5F) {
        lanes &= ~mt_try_rgb(problem, targets, lanes, MT_DIRECT, best);
        for (int c = 0; c < 3; c++) {
            targets[c].ideal[0] -= push;
            targets[c].ideal[1] += push;
            targets[c].coupling[0] = v_splat(0);
            targets[c].coupling[1] = v_splat(0);
        }
    }
}

/* The best stored scale for a given second endpoint. The half makes up for rounding down. */
MT_INLINE vfloat mt_fit_scale(const mt_endpoint_problem *problem, const vfloat color[3]) {
    vfloat numerator = {0};
    vfloat denominator = v_splat(0x1p-10F);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const mt_quadratic *error = &problem->errors[c];
        numerator += color[c] * (error->curvature[0] * (error->ideal[0] + 0.5F) -
                                 error->cross * (color[c] - error->ideal[1]));
        denominator += error->curvature[0] * color[c] * color[c];
    }
    return mt_quantise_endpoint(problem->quantiser, numerator / denominator * 256.0F);
}

/* Endpoint modes 6 and 10 store the second endpoint's colour and a scale. The first endpoint is
 * that colour times the scale over 256, rounded down. We fit the scale, the colour, and the scale
 * again. */
static inline void mt_try_rgb_scale(const mt_endpoint_problem *problem, vint lanes,
                                    mt_endpoints *best) {
    vfloat color[3];
    for (int c = 0; c < 3; c++)
        color[c] = v_clamp(problem->errors[c].ideal[1], 0, 255);
    const vfloat ratio = mt_fit_scale(problem, color) * (1.0F / 256);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const mt_quadratic *error = &problem->errors[c];
        const vfloat first_pull = error->curvature[0] * ratio + error->cross;
        const vfloat second_pull = error->cross * ratio + error->curvature[1];
        const vfloat wanted =
            (first_pull * (error->ideal[0] + 0.5F) + second_pull * error->ideal[1]) /
            (first_pull * ratio + second_pull);
        color[c] = mt_quantise_endpoint(problem->quantiser, wanted);
    }
    const vfloat scale = mt_fit_scale(problem, color);
    mt_endpoints tried;
    tried.stored[0][0] = color[0];
    tried.stored[0][1] = color[1];
    tried.stored[1][0] = color[2];
    tried.stored[1][1] = scale;
    tried.stored[2][0] = v_splat(0); /* this pair is not packed */
    tried.stored[2][1] = v_splat(0);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        tried.decoded[c][0] = v_floor(color[c] * (scale * (1.0F / 256)));
        tried.decoded[c][1] = color[c];
    }
    mt_finish_endpoints(problem, lanes, MT_DIRECT, &tried, best);
}

/* Endpoint modes 0, 4 and 5. */
MT_INLINE void mt_try_luminance(const mt_endpoint_problem *problem, vint lanes, int variant,
                                mt_endpoints *best) {
    const mt_quadratic *errors = problem->errors;
    mt_quadratic grey = errors[0];
    if (problem->color_channels == 3)
        for (int e = 0; e < 2; e++)
            grey.ideal[e] =
                (errors[0].ideal[e] + errors[1].ideal[e] + errors[2].ideal[e]) * (1.0F / 3);
    mt_endpoints tried;
    mt_quantise_channel(problem->quantiser, &grey, variant, NULL, tried.decoded[0],
                        tried.stored[0]);
    for (int c = 1; c < problem->color_channels; c++) {
        for (int e = 0; e < 2; e++) {
            tried.decoded[c][e] = tried.decoded[0][e];
            tried.stored[c][e] = tried.stored[0][e];
        }
    }
    mt_finish_endpoints(problem, lanes, variant, &tried, best);
}

/* Base+offset gains nothing on a range that has every value. An offset reaches only 32, but one
 * that falls a little short can still win. */
static inline vint mt_base_offset_might_win(const mt_endpoint_problem *problem) {
    const float longest_offset_tried = 40;
    vint might_win = problem->quantiser->step > 1.0F;
    for (int c = 0; c < problem->channels; c++)
        might_win &=
            v_abs(problem->errors[c].ideal[1] - problem->errors[c].ideal[0]) < longest_offset_tried;
    return might_win;
}

/* Tries each lane's format, and improves the best direct and base+offset endpoints where it can. */
static inline void mt_try_endpoints(const mt_endpoint_problem *problem, mt_endpoints *direct,
                                    mt_endpoints *base_offset) {
    const vint luminance = problem->color_format == MT_ASTC_LUMINANCE;
    const vint rgb_scale = problem->color_format == MT_ASTC_RGB_SCALE;
    const vint rgb = problem->color_format == MT_ASTC_RGB;
    const vint try_offset = mt_base_offset_might_win(problem);
    const vint luminance_offset = luminance & try_offset & problem->stores_alpha;
    const vint rgb_offset = rgb & try_offset;
    if (v_any(luminance))
        mt_try_luminance(problem, luminance, MT_DIRECT, direct);
    if (v_any(luminance_offset))
        mt_try_luminance(problem, luminance_offset, MT_BASE_OFFSET, base_offset);
    if (v_any(rgb_scale))
        mt_try_rgb_scale(problem, rgb_scale, direct);
    if (v_any(rgb))
        mt_try_direct_rgb(problem, rgb, direct);
    if (v_any(rgb_offset)) {
        mt_try_rgb(problem, problem->errors, rgb_offset, MT_BASE_OFFSET, base_offset);
        mt_try_rgb(problem, problem->errors, rgb_offset, MT_BASE_OFFSET | MT_BLUE_CONTRACTED,
                   base_offset);
    }
}

#endif
