#include "audit/value_kernels.h"

#include "base/vector_maths.h"
#include "texture/srgb.h"

MT_INLINE void recurve(mt_recurve curve, vfloat v[4]) {
    for (int c = 0; c < 3 && curve; c++)
        v[c] = curve == MT_DECODE_SRGB ? v_srgb_to_linear(v_clamp(v[c], 0, 1), 1)
                                       : v_linear_to_srgb(v[c], 1, false);
}

static void read_values(const mt_reading *given, int count, mt_values *values) {
    const mt_reading r = *given;
    for (int i = 0; i < count; i += MT_LANES) {
        vfloat stored[4], v[4];
        for (int c = 0; c < 4; c++)
            stored[c] = v_load(values->c[c] + i);
        recurve(r.curve, stored);
        for (int c = 0; c < 4; c++)
            v[c] = stored[r.moves_channels ? r.from[c] : c];
        for (int c = 0; c < 3 && r.is_signed; c++)
            v[c] = v[c] * 0.5F + 0.5F;
        if (r.flip_green)
            v[1] = 1.0F - v[1];
        if (r.rebuild_z) {
            const vfloat x = v[0] - 0.5F, y = v[1] - 0.5F;
            v[2] = 0.5F + v_sqrt(v_max(0.25F - x * x - y * y, v_splat(0)));
        }
        recurve(r.product == MT_TIMES_SRGB ? MT_ENCODE_SRGB : MT_KEEP_CURVE, v);
        for (int c = 0; c < 3 && r.product; c++)
            v[c] /= v_max(v[3], v_splat(0x1p-16F));
        recurve(r.product == MT_TIMES_SRGB ? MT_DECODE_SRGB : MT_KEEP_CURVE, v);
        if (r.is_opacity)
            v[3] = v_clamp(v[3], 0, 1);
        for (int c = 0; c < 4; c++)
            v_store(values->c[c] + i, v[c]);
    }
}

MT_INLINE vfloat facing(const mt_look_inputs *s, int i) {
    vfloat normal[3], towards[3];
    for (int c = 0; c < 3; c++)
        normal[c] = v_load(s->normals->c[c] + i) - 0.5F, towards[c] = v_load(s->towards->c[c] + i);
    v_normalize3(normal), v_normalize3(towards);
    return v_clamp(v_dot3(normal, towards), 0, 1);
}

MT_INLINE vfloat lobe(vfloat roughness, vfloat cosine) {
    roughness = v_clamp(roughness, 0.089F, 1); /* as engines hold it */
    const vfloat alpha2 = roughness * roughness * roughness * roughness,
                 root = cosine * cosine * (alpha2 - 1.0F) + 1.0F;
    return alpha2 * cosine / (3.14159265F * root * root);
}

static void shade(const mt_look_inputs *given, int count, float weight, mt_values *sum) {
    static const float grey = 0.18F;
    const mt_look_inputs s = *given;
    for (int i = 0; i < count; i += MT_LANES) {
        vfloat v[4];
        for (int c = 0; c < 4; c++)
            v[c] = v_load(s.values->c[c] + i);
        const vfloat chosen = v_load(s.values->c[s.channel] + i),
                     passes = v_keep(chosen >= s.cutoff, v_splat(1));
        if (s.look == MT_LOOK_BLENDED || s.look == MT_LOOK_TESTED) {
            const vfloat alpha = s.look == MT_LOOK_TESTED ? passes : v[3];
            for (int c = 0; c < 3; c++)
                v[c] = grey + (v[c] - grey) * alpha;
        } else if (s.look != MT_LOOK_PLAIN) {
            v[0] = v[1] = v[2] =
                s.look == MT_LOOK_MASK ? passes
                : s.look == MT_LOOK_LIT
                    ? facing(&s, i)
                    : lobe(s.gloss ? 1.0F - chosen * s.factor : chosen * s.factor, facing(&s, i));
        }
        for (int c = 0; c < 4; c++)
            v_store(sum->c[c] + i, v_load(sum->c[c] + i) + v[c] * weight);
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

static void offset(const float *at, const float *across, const float *down, float s, float t,
                   int count, float *moved) {
    for (int i = 0; i < count; i += MT_LANES)
        v_store(moved + i, v_load(at + i) + s * v_load(across + i) + t * v_load(down + i));
}

const struct mt_value_kernels MT_PER_ISA(mt_value_kernels) = {read_values, shade, tone_map, encode,
                                                              offset};
