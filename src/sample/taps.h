/* Addressing and taps, one lookup per lane. A tap is one bilinear fetch: the address of 2x2 texels
 * and a fixed-point weight for each. sampled.h describes the layout of the texels. */
#ifndef MT_SAMPLE_TAPS_H
#define MT_SAMPLE_TAPS_H

#include "sample/footprint.h"
#include "texture/texels.h"

/* The level that each lane reads. */
typedef struct mt_surface {
    vaddress start;
    vfloat spans[3];        /* its sides, times MT_ONE */
    vint pitch, image_size; /* in texels, with the aprons */
} mt_surface;

MT_INLINE vint mt_lookup_words(const mt_level_table *table, vint level) {
    return (vint)v_lookup16(table->floats, level);
}

MT_INLINE mt_surface mt_level_surface(const multum_sampled *texture, vint level) {
    return (mt_surface){.start = v_make_addresses(mt_lookup_words(&texture->address_low, level),
                                                  mt_lookup_words(&texture->address_high, level)),
                        .spans = {v_lookup16(texture->spans[0].floats, level),
                                  v_lookup16(texture->spans[1].floats, level),
                                  v_lookup16(texture->spans[2].floats, level)},
                        .pitch = mt_lookup_words(&texture->pitches, level),
                        .image_size = mt_lookup_words(&texture->image_sizes, level)};
}

/* Wraps a coordinate into 0..1, or for a border near that range. It then serves for any level. */
MT_INLINE vfloat mt_fold(vfloat u, multum_wrap wrap) {
    if (wrap == MULTUM_WRAP_REPEAT)
        return v_max(u - v_floor(u), v_splat(0));
    if (wrap == MULTUM_WRAP_MIRROR)
        u = 1.0F - v_abs(u - 2.0F * v_floor(u * 0.5F) - 1.0F);
    return wrap == MULTUM_WRAP_BORDER ? v_clamp(u, -0.5F, 1.5F) : v_clamp(u, 0, 1);
}

/* Texels `index` and `index + 1` along one axis, and how far the point lies towards the second. The
 * masks say which of them are not border. */
typedef struct mt_texel_pair {
    vint index, fraction, first_inside, second_inside;
} mt_texel_pair;

/* Finds the texels around `u`, a result of mt_fold. `nearest` is a mask of the lanes that snap to
 * one texel, and is ignored unless `any_nearest`. */
MT_INLINE mt_texel_pair mt_address(vfloat u, vfloat span, multum_wrap wrap, bool any_nearest,
                                   vint nearest) {
    /* In fixed point, from the centre of the apron's texel. */
    vfloat x = u * span + MT_ONE / 2.0F;
    if (any_nearest) {
        const vfloat texel = (v_floor(u * (span / MT_ONE)) + 1.0F) * MT_ONE;
        x = v_select(nearest, wrap == MULTUM_WRAP_BORDER ? texel : v_min(texel, span), x);
    }
    if (wrap != MULTUM_WRAP_REPEAT && wrap != MULTUM_WRAP_BORDER)
        x = v_min(v_max(x, v_splat(MT_ONE)), span);
    const vint fixed = v_round(x);
    mt_texel_pair pair = {.index = fixed >> MT_FRACTION_BITS,
                          .fraction = fixed & (MT_ONE - 1),
                          .first_inside = v_splat_int(-1),
                          .second_inside = v_splat_int(-1)};
    if (wrap == MULTUM_WRAP_BORDER) {
        const vint last = v_round(span) >> MT_FRACTION_BITS;
        const vint near = (pair.index >= 0) & (pair.index <= last);
        pair.first_inside = near & (pair.index > 0);
        pair.second_inside = near & (pair.index < last);
        pair.index &= near;
    }
    return pair;
}

/* Weights are whole numbers, as on a GPU, and a lookup's add up to at most MT_MAX_WEIGHT. Sums of
 * integer texels are then exact. A weight is split by scaling one part and subtracting it for the
 * other, so that the total is kept. */
enum { MT_MAX_WEIGHT = 32767 };

typedef struct mt_tap {
    vaddress texels;  /* the upper left of the four */
    vint row_size;    /* in bytes */
    vint left, right; /* each column's weights: the upper texel's in the low 16 bits */
} mt_tap;

/* `origin` is the offset in texels of the image within the surface. */
MT_INLINE void mt_make_tap(const mt_surface *surface, uint32_t texel_size, vint origin,
                           mt_texel_pair x, mt_texel_pair y, vint weight, mt_tap *tap) {
    const vint lower = v_scale_words(weight, y.fraction);
    const vint rows = ((weight - lower) & y.first_inside) | (lower & y.second_inside) << 16;
    const vint right = v_scale_words(rows, x.fraction | x.fraction << 16);
    tap->texels =
        v_offset_addresses(surface->start, origin + y.index * surface->pitch + x.index, texel_size);
    tap->row_size = surface->pitch * (int32_t)texel_size;
    tap->left = (rows - right) & x.first_inside;
    tap->right = right & x.second_inside;
}

/* The weight that fell inside the texture. */
MT_INLINE vint mt_tap_weight(const mt_tap *tap) {
    return v_dot_pairs(tap->left + tap->right, v_splat_int(0x10001));
}

/* The upper and the lower texels are interleaved, so that one paired multiply weighs a column. */
MT_INLINE vint mt_add_integer_texels(mt_sample sample, const mt_tap *tap, int lane, vint sum) {
    vint upper = (vint)v_load_quarters(&tap->texels, NULL, lane, 0);
    vint lower = (vint)v_load_quarters(&tap->texels, &tap->row_size, lane, 0);
    if (sample == MT_U8) {
        upper = v_widen_bytes(upper);
        lower = v_widen_bytes(lower);
    }
    return sum + v_dot_pairs(v_zip_words_low(upper, lower), v_broadcast_lane(tap->left, lane)) +
           v_dot_pairs(v_zip_words_high(upper, lower), v_broadcast_lane(tap->right, lane));
}

MT_INLINE vfloat mt_add_float_texels(mt_sample sample, const mt_tap *tap, int lane, vfloat sum) {
    MT_UNROLL for (int corner = 0; corner < 4; corner++) {
        const bool is_right = corner % 2;
        const bool is_lower = corner / 2;
        /* A load of 16 bytes gets one texel of floats, or both of a row's texels of halves. */
        vfloat texel = v_load_quarters(&tap->texels, is_lower ? &tap->row_size : NULL, lane,
                                       sample == MT_F32 && is_right ? 16 : 0);
        if (sample == MT_F16)
            texel = v_from_half(is_right ? v_zip_words_high((vint)texel, v_splat_int(0))
                                         : v_zip_words_low((vint)texel, v_splat_int(0)));
        const vint column = is_right ? tap->right : tap->left;
        const vfloat weight = v_to_float(is_lower ? column >> 16 : column & 0xFFFF);
        sum += texel * (vfloat)v_broadcast_lane((vint)weight, lane);
    }
    return sum;
}

/* Adds a tap's stored values times their weights. The sums are by texel and not by channel: lane
 * i's RGBA is group i / 4 of four floats in sums[i % 4]. They hold integers if the samples are
 * such. */
MT_INLINE void mt_add_tap(mt_sample sample, const mt_tap *tap, vfloat sums[4]) {
    MT_UNROLL for (int lane = 0; lane < 4; lane++) {
        if (mt_is_float(sample))
            sums[lane] = mt_add_float_texels(sample, tap, lane, sums[lane]);
        else
            sums[lane] = (vfloat)mt_add_integer_texels(sample, tap, lane, (vint)sums[lane]);
    }
}

#endif
