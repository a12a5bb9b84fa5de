/* Addressing and bilinear taps, one lookup per lane. sampled.h describes the layout. */
#ifndef MT_SAMPLE_TAPS_H
#define MT_SAMPLE_TAPS_H

#include "sample/footprint.h"
#include "texture/texels.h"

/* Where each lane's texels are. */
typedef struct mt_surface {
    vaddress start;
    vfloat spans[3];
    vint pitch, image_size;
} mt_surface;

MT_INLINE vint mt_lookup_words(const mt_level_table *table, vint level) {
    return (vint)v_lookup16(table->floats, level);
}

MT_INLINE mt_surface mt_level_surface(const multum_sampled *texture, vint level) {
    return (mt_surface){v_make_addresses(mt_lookup_words(&texture->address_low, level),
                                         mt_lookup_words(&texture->address_high, level)),
                        {v_lookup16(texture->spans[0].floats, level),
                         v_lookup16(texture->spans[1].floats, level),
                         v_lookup16(texture->spans[2].floats, level)},
                        mt_lookup_words(&texture->pitches, level),
                        mt_lookup_words(&texture->image_sizes, level)};
}

/* Into 0..1, or near it for a border. The same for every level. */
MT_INLINE vfloat mt_fold(vfloat u, multum_wrap wrap) {
    if (wrap == MULTUM_WRAP_REPEAT)
        return v_max(u - v_floor(u), v_splat(0));
    if (wrap == MULTUM_WRAP_MIRROR)
        u = 1.0F - v_abs(u - 2.0F * v_floor(u * 0.5F) - 1.0F);
    return wrap == MULTUM_WRAP_BORDER ? v_clamp(u, -1, 2) : v_clamp(u, 0, 1);
}

/* Texels `index` and `index + 1` along one axis. Their weights sum to under MT_ONE only at a
 * border. */
typedef struct mt_pair {
    vint index, first, second;
} mt_pair;

/* `u` is folded. `nearest` is a mask, looked at only if `any_nearest`. */
MT_INLINE mt_pair mt_address(vfloat u, vfloat span, multum_wrap wrap, bool any_nearest,
                             vint nearest) {
    /* Counted from the centre of the frame's texel. */
    vfloat x = u * span + MT_ONE / 2.0F;
    if (any_nearest) {
        const vfloat texel = (v_floor(u * (span / MT_ONE)) + 1.0F) * MT_ONE;
        x = v_select(nearest, wrap == MULTUM_WRAP_BORDER ? texel : v_min(texel, span), x);
    }
    if (wrap != MULTUM_WRAP_REPEAT && wrap != MULTUM_WRAP_BORDER)
        x = v_min(v_max(x, v_splat(MT_ONE)), span);
    const vint fixed = v_round(x);
    mt_pair pair = {fixed >> MT_FRACTION_BITS, MT_ONE - (fixed & (MT_ONE - 1)),
                    fixed & (MT_ONE - 1)};
    if (wrap == MULTUM_WRAP_BORDER) {
        const vint last = v_round(span) >> MT_FRACTION_BITS,
                   near = (pair.index >= 0) & (pair.index <= last);
        pair.first &= near & (pair.index > 0);
        pair.second &= near & (pair.index < last);
        pair.index &= near;
    }
    return pair;
}

/* Four texels per lane. */
typedef struct mt_tap {
    vaddress texels;
    vint row_size;
    vint left, right; /* the weights of the upper and lower texel, as 16-bit pairs */
    vfloat weight;
} mt_tap;

MT_INLINE void mt_make_tap(const mt_surface *surface, int texel_shift, vint origin, mt_pair x,
                           mt_pair y, bool bordered, vfloat weight, mt_tap *tap) {
    const vint rows = y.first | y.second << 16;
    tap->texels = v_offset_addresses(surface->start, origin + y.index * surface->pitch + x.index,
                                     texel_shift);
    tap->row_size = surface->pitch << texel_shift;
    tap->right = v_scale_pairs(rows, x.second);
    tap->left = bordered ? v_scale_pairs(rows, x.first) : rows - tap->right;
    tap->weight = weight;
}

/* MT_ONE, unless the tap is at a border. */
MT_INLINE vint mt_tap_total(const mt_tap *tap) {
    return v_dot_pairs(tap->left + tap->right, v_splat_int(0x10001));
}

/* The tap's stored values times their weights, so MT_ONE times too large. */
MT_INLINE void mt_read_tap(mt_sample sample, const mt_tap *tap, bool bordered, vfloat values[4]) {
    vfloat groups[4];
    MT_UNROLL for (int lane = 0; lane < 4; lane++) {
        if (sample == MT_U8 || sample == MT_U16) {
            vint upper = (vint)v_load_quarters(&tap->texels, NULL, lane, 0),
                 lower = (vint)v_load_quarters(&tap->texels, &tap->row_size, lane, 0);
            if (sample == MT_U8)
                upper = v_widen_bytes(upper), lower = v_widen_bytes(lower);
            groups[lane] = (vfloat)(v_dot_pairs(v_zip_words_low(upper, lower),
                                                v_spread_lane(tap->left, lane)) +
                                    v_dot_pairs(v_zip_words_high(upper, lower),
                                                v_spread_lane(tap->right, lane)));
            continue;
        }
        groups[lane] = v_splat(0);
        MT_UNROLL for (int corner = 0; corner < 4; corner++) {
            const bool right = corner % 2, lower = corner / 2;
            vfloat texel = v_load_quarters(&tap->texels, lower ? &tap->row_size : NULL, lane,
                                           sample == MT_F32 && right ? 16 : 0);
            if (sample == MT_F16)
                texel = v_from_half(
                    (right ? v_zip_words_high : v_zip_words_low)((vint)texel, v_splat_int(0)));
            const vint weights = right ? tap->right : tap->left;
            groups[lane] +=
                texel * (vfloat)v_spread_lane(
                            (vint)v_to_float(lower ? weights >> 16 : weights & 0xFFFF), lane);
        }
    }
    v_transpose_quarters(groups, values);
    const vint bias = sample != MT_U16 ? v_splat_int(0)
                      : bordered       ? mt_tap_total(tap) * MT_U16_BIAS
                                       : v_splat_int(MT_ONE * MT_U16_BIAS);
    MT_UNROLL for (int c = 0; c < 4; c++) if (!mt_is_float(sample)) values[c] =
        v_to_float((vint)values[c] + bias);
}

#endif
