#include "audit/value_kernels.h"

#include "base/maths.h"
#include "base/vector_maths.h"
#include "texture/srgb.h"

MT_INLINE void apply_curve(mt_curve_change curve, vfloat rgba[4]) {
    for (int c = 0; c < 3 && curve; c++)
        rgba[c] = curve == MT_DECODE_SRGB ? v_srgb_to_linear(v_clamp(rgba[c], 0, 1), 1)
                                          : v_linear_to_srgb(rgba[c], 1, false);
}

static void read_values(const mt_reading *given, int count, mt_values *values) {
    const mt_reading reading = *given;
    for (int i = 0; i < count; i += MT_LANES) {
        vfloat stored[4], rgba[4];
        for (int c = 0; c < 4; c++)
            stored[c] = v_load(values->c[c] + i);
        apply_curve(reading.curve, stored);
        for (int c = 0; c < 4; c++)
            rgba[c] = stored[reading.moves_channels ? reading.from[c] : c];
        for (int c = 0; c < 3 && reading.is_signed; c++)
            rgba[c] = rgba[c] * 0.5F + 0.5F;
        if (reading.flip_green)
            rgba[1] = 1.0F - rgba[1];
        if (reading.rebuild_z) {
            const vfloat x = rgba[0] - 0.5F;
            const vfloat y = rgba[1] - 0.5F;
            rgba[2] = 0.5F + v_sqrt(v_max(0.25F - x * x - y * y, v_splat(0)));
        }
        apply_curve(reading.product == MT_TIMES_SRGB ? MT_ENCODE_SRGB : MT_KEEP_CURVE, rgba);
        for (int c = 0; c < 3 && reading.product; c++)
            rgba[c] /= v_max(rgba[3], v_splat(0x1p-16F));
        apply_curve(reading.product == MT_TIMES_SRGB ? MT_DECODE_SRGB : MT_KEEP_CURVE, rgba);
        if (reading.is_opacity)
            rgba[3] = v_clamp(rgba[3], 0, 1);
        for (int c = 0; c < 4; c++)
            v_store(values->c[c] + i, rgba[c]);
    }
}

/* The cosine between the normal and `towards`. */
MT_INLINE vfloat facing(const mt_shading_inputs *inputs, int i) {
    vfloat normal[3], towards[3];
    for (int c = 0; c < 3; c++) {
        normal[c] = v_load(inputs->normals->c[c] + i) - 0.5F;
        towards[c] = v_load(inputs->towards->c[c] + i);
    }
    v_normalize3(normal);
    v_normalize3(towards);
    return v_clamp(v_dot3(normal, towards), 0, 1);
}

/* GGX's distribution of normals, times the cosine between the normal and the half vector. */
MT_INLINE vfloat ggx_lobe(vfloat roughness, vfloat cosine) {
    roughness = v_clamp(roughness, 0.089F, 1); /* engines clamp it likewise */
    const vfloat alpha2 = roughness * roughness * roughness * roughness;
    const vfloat root = cosine * cosine * (alpha2 - 1.0F) + 1.0F;
    return alpha2 * cosine / ((float)MT_PI * root * root);
}

/* The shadings that give a grey. */
MT_INLINE vfloat shade_grey(const mt_shading_inputs *inputs, int i, vfloat chosen, vfloat passes) {
    if (inputs->mode == MT_SHADE_MASK)
        return passes;
    if (inputs->mode == MT_SHADE_LIT)
        return facing(inputs, i);
    return ggx_lobe(inputs->gloss ? 1.0F - chosen * inputs->factor : chosen * inputs->factor,
                    facing(inputs, i));
}

static void shade(const mt_shading_inputs *given, int count, float weight, mt_values *sum) {
    static const float background = 0.18F;
    const mt_shading_inputs inputs = *given;
    for (int i = 0; i < count; i += MT_LANES) {
        vfloat rgba[4];
        for (int c = 0; c < 4; c++)
            rgba[c] = v_load(inputs.values->c[c] + i);
        const vfloat chosen = v_load(inputs.values->c[inputs.channel] + i);
        const vfloat passes = v_keep(chosen >= inputs.cutoff, v_splat(1));
        if (inputs.mode == MT_SHADE_BLENDED || inputs.mode == MT_SHADE_TESTED) {
            const vfloat alpha = inputs.mode == MT_SHADE_TESTED ? passes : rgba[3];
            for (int c = 0; c < 3; c++)
                rgba[c] = background + (rgba[c] - background) * alpha;
        } else if (inputs.mode != MT_SHADE_PLAIN) {
            const vfloat shaded = shade_grey(&inputs, i, chosen, passes);
            for (int c = 0; c < 3; c++)
                rgba[c] = shaded;
        }
        for (int c = 0; c < 4; c++)
            v_store(sum->c[c] + i, v_load(sum->c[c] + i) + rgba[c] * weight);
    }
}

static void tone_map(int count, mt_values *values) {
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < count; i += MT_LANES) {
            const vfloat light = v_clamp(v_load(values->c[c] + i), 0, 0x1p60F);
            v_store(values->c[c] + i, light / (1.0F + light));
        }
    }
}

static void encode(int count, mt_values *values) {
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < count; i += MT_LANES)
            v_store(values->c[c] + i, v_linear_to_srgb(v_load(values->c[c] + i), 1, false));
}

static void offset(const float *at, const float *ddx, const float *ddy, float across, float down,
                   int count, float *moved) {
    for (int i = 0; i < count; i += MT_LANES)
        v_store(moved + i, v_load(at + i) + across * v_load(ddx + i) + down * v_load(ddy + i));
}

const struct mt_value_kernels MT_PER_ISA(mt_value_kernels) = {
    .read = read_values,
    .shade = shade,
    .tone_map = tone_map,
    .encode = encode,
    .offset = offset,
};
