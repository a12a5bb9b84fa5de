/* Decoding a vector of texels to planes and encoding it back, as inline functions that kernels are
 * built from. texture/coding.h defines planes and codings.
 *
 * Decoding unpacks the samples, makes floats finite, takes sRGB to linear light or a normal to unit
 * length, and multiplies by alpha. Encoding does the reverse, and rounds once. Each function tests
 * the coding at every step, and MT_SPECIALISE lets the compiler remove those tests from loops. */
#ifndef MT_TEXTURE_TEXELS_H
#define MT_TEXTURE_TEXELS_H

#include "base/vector_maths.h"
#include "texture/coding.h"
#include "texture/srgb.h"

#include <math.h>

enum { MT_MAX_TEXEL_SIZE = 16 };

MT_INLINE size_t mt_texel_size(mt_coding coding) {
    return (size_t)mt_sample_size(coding.sample) * (size_t)coding.channels;
}

/* The channels before alpha. */
MT_INLINE int mt_color_channels(mt_coding coding) {
    return coding.channels < 4 ? coding.channels : 3;
}

/* MT_SPECIALISE runs `statement` in a branch where the layout of `coding`, a local variable, is a
 * constant, so that each layout gets its own loop. For 8-bit sRGB, the commonest job, every choice
 * is constant. The other macros are its cases. */
#define MT_LAYOUT(sample, channels, is_normal) ((int)(sample)*16 + (channels)*2 + (is_normal))
#define MT_WITH_LAYOUT(coding, SAMPLE, CHANNELS, statement) \
    case MT_LAYOUT(SAMPLE, CHANNELS, false):                \
        if ((CHANNELS) < 4) {                               \
            (coding).planes = (CHANNELS);                   \
            (coding).weighted = false;                      \
        }                                                   \
        (coding).normal.is_normal = false;                  \
        (coding).sample = (SAMPLE);                         \
        (coding).channels = (CHANNELS);                     \
        statement;                                          \
        break;
#define MT_WITH_NORMALS(coding, SAMPLE, CHANNELS, statement) \
    case MT_LAYOUT(SAMPLE, CHANNELS, true):                  \
        (coding).sample = (SAMPLE);                          \
        (coding).channels = (CHANNELS);                      \
        (coding).normal.is_normal = true;                    \
        (coding).weighted = false;                           \
        if ((CHANNELS) < 4)                                  \
            (coding).planes = 3;                             \
        statement;                                           \
        break;
#define MT_WITH_SAMPLE(coding, SAMPLE, statement) \
    MT_WITH_NORMALS(coding, SAMPLE, 2, statement) \
    MT_WITH_NORMALS(coding, SAMPLE, 4, statement) \
    MT_WITH_LAYOUT(coding, SAMPLE, 1, statement)  \
    MT_WITH_LAYOUT(coding, SAMPLE, 2, statement)  \
    MT_WITH_LAYOUT(coding, SAMPLE, 4, statement)
#define MT_WITH_SRGB8(coding, PLANES, WEIGHTED, statement)                  \
    if ((coding).curve == MT_CURVE_SRGB_8BIT && (coding).sample == MT_U8 && \
        (coding).channels == 4 && (coding).planes == (PLANES) &&            \
        (coding).weighted == (WEIGHTED) && !(coding).normal.is_normal &&    \
        !(coding).srgb_channels) {                                          \
        statement;                                                          \
        break;                                                              \
    }
#define MT_SPECIALISE(coding, statement)                                                    \
    do {                                                                                    \
        MT_WITH_SRGB8(coding, 4, true, statement)                                           \
        MT_WITH_SRGB8(coding, 3, false, statement)                                          \
        switch (MT_LAYOUT((coding).sample, (coding).channels, (coding).normal.is_normal)) { \
            MT_WITH_SAMPLE(coding, MT_U8, statement)                                        \
            MT_WITH_SAMPLE(coding, MT_U16, statement)                                       \
            MT_WITH_SAMPLE(coding, MT_F16, statement)                                       \
            MT_WITH_SAMPLE(coding, MT_F32, statement)                                       \
        default: break;                                                                     \
        }                                                                                   \
    } while (0)

MT_INLINE vfloat mt_sample_from_bits(mt_sample sample, vint bits) {
    if (sample == MT_F32)
        return (vfloat)bits;
    return sample == MT_F16 ? v_from_half(bits) : v_to_float(bits);
}

MT_INLINE vint mt_sample_to_bits(mt_sample sample, vfloat value) {
    if (sample == MT_F32)
        return (vint)value;
    return sample == MT_F16 ? v_to_half(value) : v_round(value);
}

/* Splits each lane's texel, given as 32-bit words, into its samples. */
MT_INLINE void mt_split_words(mt_coding coding, const vfloat *words, vfloat *samples) {
    const int bits = 8 * mt_sample_size(coding.sample);
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        const vint field = coding.channels == 1
                               ? (vint)words[0]
                               : v_field((vuint)words[c * bits / 32], c * bits % 32, bits);
        samples[c] = mt_sample_from_bits(coding.sample, field);
    }
}

/* Loads the stored values of a vector of texels, unscaled. */
MT_INLINE void mt_load_samples(mt_coding coding, const uint8_t *texels, vfloat *samples) {
    const int size = (int)mt_texel_size(coding);
    vfloat words[4];
    if (size < 4)
        words[0] = (vfloat)(size == 1 ? v_load_u8(texels) : v_load_u16(texels));
    else
        v_load_records(texels, size / 4, words);
    mt_split_words(coding, words, samples);
}

/* Rounds and stores the values of a vector of texels. Integer samples must be in range already. */
MT_INLINE void mt_store_samples(mt_coding coding, const vfloat *samples, uint8_t *texels) {
    const int bits = 8 * mt_sample_size(coding.sample);
    const int size = (int)mt_texel_size(coding);
    vfloat words[4] = {{0}};
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        const vint field = mt_sample_to_bits(coding.sample, samples[c]);
        words[c * bits / 32] =
            (vfloat)((vuint)words[c * bits / 32] | (vuint)field << (c * bits % 32));
    }
    if (size == 1)
        v_store_u8(texels, (vint)words[0]);
    else if (size == 2)
        v_store_u16(texels, (vint)words[0]);
    else
        v_store_records(texels, size / 4, words);
}

/* Positive infinity is usually a sun that overflowed a half float, so it becomes the largest one.
 * Anything else that is not finite becomes 0. */
MT_INLINE vfloat mt_make_finite(vfloat v) {
    const vfloat replacement = v_select(v == INFINITY, v_splat(MT_HALF_MAX), v_splat(0));
    return v_select(v_abs(v) < INFINITY, v, replacement);
}

/* What a loop of loads has met so far. mt_findings_bits turns it into MT_SAW_ bits. */
typedef struct mt_findings {
    vfloat least_alpha, most_alpha;
    bool out_of_range;
} mt_findings;

MT_INLINE mt_findings mt_no_findings(void) {
    return (mt_findings){.least_alpha = v_splat(INFINITY), .most_alpha = v_splat(0)};
}

MT_INLINE unsigned mt_findings_bits(mt_coding coding, const mt_findings *findings) {
    unsigned bits = findings->out_of_range ? MT_SAW_OUT_OF_RANGE : 0;
    const float one = mt_sample_one(coding.sample);
    if (coding.channels != 4 || (coding.planes != 3 && !coding.weighted))
        return bits;
    if (v_any(findings->least_alpha <= 0))
        bits |= MT_SAW_HIDDEN;
    if (v_any((findings->least_alpha < one) | (findings->most_alpha > one)))
        bits |= MT_SAW_TRANSLUCENT;
    if (v_any(findings->most_alpha > 0))
        bits |= MT_SAW_VISIBLE;
    return bits;
}

/* Notes values outside the coding's range, and makes them safe to filter. */
MT_INLINE void mt_guard_floats(mt_coding coding, vfloat *planes, mt_findings *findings) {
    vint in_range = v_splat_int(-1);
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        in_range &= v_clamp(planes[c], coding.low, coding.high) == planes[c];
    }
    if (v_all(in_range))
        return;
    findings->out_of_range = true;
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        planes[c] = v_clamp(mt_make_finite(planes[c]), -MT_FLOAT_MAX, MT_FLOAT_MAX);
    }
}

/* Turns samples into unit normals. A vector shorter than 1/8 has no reliable direction, and is left
 * short so that it counts for little. */
MT_INLINE void mt_decode_normals(mt_coding coding, vfloat *planes) {
    const float half = mt_sample_one(coding.sample) / 2;
    const int stored = coding.channels == 2 ? 2 : 3;
    MT_UNROLL for (int c = 0; c < stored; c++) {
        if (!mt_is_float(coding.sample) || !coding.normal.is_signed)
            planes[c] = (planes[c] - half) * (1 / half);
        if (mt_is_float(coding.sample))
            planes[c] = v_clamp(planes[c], -MT_HALF_MAX, MT_HALF_MAX);
    }
    const vfloat xy_squared = planes[0] * planes[0] + planes[1] * planes[1];
    if (coding.channels == 2 || coding.normal.rebuild_z)
        planes[2] = v_sqrt(v_max(1.0F - xy_squared, v_splat(0)));
    if (coding.normal.keeps_length)
        return;
    const vfloat scale =
        1.0F / v_sqrt(v_max(xy_squared + planes[2] * planes[2], v_splat(1.0F / 64)));
    MT_UNROLL for (int c = 0; c < 3; c++) {
        planes[c] *= scale;
    }
}

MT_INLINE void mt_decode_srgb_channels(mt_coding coding, vfloat *planes) {
    const float one = mt_sample_one(coding.sample);
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        if (coding.srgb_channels >> c & 1)
            planes[c] = v_srgb_to_linear(v_clamp(planes[c], 0, one), one) * one;
    }
}

MT_INLINE void mt_decode_texels(mt_coding coding, const uint8_t *texels, vfloat *planes,
                                mt_findings *findings) {
    const float one = mt_sample_one(coding.sample);
    mt_load_samples(coding, texels, planes);
    if (mt_is_float(coding.sample) && coding.guarded)
        mt_guard_floats(coding, planes, findings);
    if (coding.normal.is_normal)
        mt_decode_normals(coding, planes);
    else if (__builtin_expect(coding.srgb_channels, 0))
        mt_decode_srgb_channels(coding, planes);
    const int colors = coding.normal.is_normal ? 0 : mt_color_channels(coding);
    /* Cutouts are mostly empty, and the curve is most of a load's work. */
    const bool empty = coding.weighted && !mt_is_float(coding.sample) && !v_any(planes[3] > 0);
    MT_UNROLL for (int c = 0; c < colors; c++) {
        if (empty)
            planes[c] = v_splat(0);
        else if (coding.sample == MT_U8 && coding.curve == MT_CURVE_SRGB_8BIT)
            planes[c] = v_srgb8_to_linear(planes[c]);
        else if (coding.curve != MT_CURVE_NONE)
            planes[c] = v_srgb_to_linear(
                mt_is_float(coding.sample) ? v_clamp(planes[c], 0, 1) : planes[c], one);
        if (coding.weighted && !empty)
            planes[c] *= planes[3];
    }
    if (coding.channels < 4)
        return;
    if (coding.planes == 3 && !mt_is_float(coding.sample)) {
        findings->least_alpha = v_min(findings->least_alpha, planes[3]);
    } else if (coding.planes == 3 || coding.weighted) {
        findings->least_alpha = v_min(findings->least_alpha, planes[3]);
        findings->most_alpha = v_max(findings->most_alpha, planes[3]);
    }
}

MT_INLINE vfloat mt_clamp_to_range(mt_coding coding, vfloat v) {
    if (!mt_is_float(coding.sample))
        return v_clamp(v, 0, mt_sample_one(coding.sample));
    return coding.guarded ? v_clamp(v, coding.low, coding.high) : v;
}

MT_INLINE vfloat mt_encode_alpha(mt_coding coding, const vfloat *planes) {
    if (coding.planes == 3)
        return v_splat(mt_sample_one(coding.sample));
    return mt_clamp_to_range(coding, planes[3] * coding.alpha_scale);
}

/* A shorter mean is within 8-bit rounding of zero, and becomes (0, 0, 1). */
#define MT_SHORTEST_NORMAL (1.0F / 128)

MT_INLINE void mt_encode_normals(mt_coding coding, const vfloat *planes, uint8_t *texels) {
    const float one = mt_sample_one(coding.sample);
    const bool is_signed = mt_is_float(coding.sample) && coding.normal.is_signed;
    const float zero = is_signed ? 0 : one / 2;
    const vfloat length = v_sqrt(v_dot3(planes, planes));
    const vfloat scale = (one - zero) / length;
    const vint has_direction = length > MT_SHORTEST_NORMAL;
    vfloat samples[4];
    MT_UNROLL for (int c = 0; c < 3; c++) {
        samples[c] = v_select(has_direction, planes[c] * scale + zero, v_splat(c < 2 ? zero : one));
        if (mt_is_float(coding.sample))
            samples[c] = v_clamp(samples[c], is_signed ? -1 : 0, 1);
    }
    if (coding.channels == 4)
        samples[3] = coding.normal.store_length ? v_min(length, v_splat(1)) * one
                                                : mt_encode_alpha(coding, planes);
    mt_store_samples(coding, samples, texels);
}

MT_INLINE void mt_encode_srgb_channels(mt_coding coding, vfloat *samples) {
    const float one = mt_sample_one(coding.sample);
    MT_UNROLL for (int c = 0; c < coding.channels; c++) {
        if (coding.srgb_channels >> c & 1)
            samples[c] = v_linear_to_srgb(samples[c] / one, one, coding.sample != MT_U8);
    }
}

MT_INLINE void mt_encode_texels(mt_coding coding, const vfloat *planes, uint8_t *texels) {
    if (coding.normal.is_normal) {
        mt_encode_normals(coding, planes, texels);
        return;
    }
    const float one = mt_sample_one(coding.sample);
    vfloat samples[4];
    vfloat scale = v_splat(coding.color_scale);
    if (coding.weighted) {
        const vint visible = planes[3] > 0x1p-60F;
        if (!mt_is_float(coding.sample) && !v_any(visible)) {
            memset(texels, 0, MT_LANES * mt_texel_size(coding));
            return;
        }
        scale = v_keep(visible, scale / planes[3]);
    }
    const int colors = mt_color_channels(coding);
    MT_UNROLL for (int c = 0; c < colors; c++) {
        const vfloat value = planes[c] * scale;
        samples[c] = coding.curve == MT_CURVE_NONE
                         ? mt_clamp_to_range(coding, value)
                         : v_linear_to_srgb(value, one, coding.sample != MT_U8);
    }
    if (coding.channels == 4)
        samples[3] = mt_encode_alpha(coding, planes);
    if (__builtin_expect(coding.srgb_channels, 0))
        mt_encode_srgb_channels(coding, samples);
    mt_store_samples(coding, samples, texels);
}

/* Kernels read whole vectors. A longer row ends with a vector that overlaps the one before it; a
 * shorter row is first copied here, and its texels repeated, which adds no findings. */
typedef struct mt_short_row {
    uint8_t bytes[2 * MT_LANES * MT_MAX_TEXEL_SIZE];
} mt_short_row;

static inline const uint8_t *mt_pad_row(mt_short_row *padded, const uint8_t *texels, size_t size,
                                        size_t padded_size) {
    memcpy(padded->bytes, texels, size);
    for (; size < padded_size; size *= 2)
        memcpy(padded->bytes + size, padded->bytes,
               size < padded_size - size ? size : padded_size - size);
    return padded->bytes;
}

/* Where the vector that would start at `x` starts in a row of `count`. */
MT_INLINE size_t mt_vector_start(size_t x, size_t count) {
    return x + MT_LANES <= count ? x : count - MT_LANES;
}

#endif
