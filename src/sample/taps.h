/* Addressing and bilinear taps, one lookup per lane. sampled.h describes the layout. */
#ifndef MT_SAMPLE_TAPS_H
#define MT_SAMPLE_TAPS_H

#include "sample/footprint.h"
#include "texture/texels.h"

/* Where each lane's texels are. */
typedef struct mt_surface {
    vaddress start;
    vfloat sides[3];
    vint pitch, image_size;
} mt_surface;

MT_INLINE vint mt_lookup_words(const mt_level_table *table, vint level) {
    return (vint)v_lookup16(table->floats, level);
}

MT_INLINE mt_surface mt_level_surface(const multum_sampled *texture, vint level) {
    return (mt_surface){v_make_addresses(mt_lookup_words(&texture->address_low, level),
                                         mt_lookup_words(&texture->address_high, level)),
                        {v_lookup16(texture->widths.floats, level),
                         v_lookup16(texture->heights.floats, level),
                         v_lookup16(texture->depths.floats, level)},
                        mt_lookup_words(&texture->pitches, level),
                        mt_lookup_words(&texture->image_sizes, level)};
}

/* Into 0..1, or near it for a border. The same for every level. */
MT_INLINE vfloat mt_fold(vfloat u, multum_wrap wrap) {
    if (wrap == MULTUM_WRAP_REPEAT)
        u -= v_floor(u);
    if (wrap == MULTUM_WRAP_MIRROR)
        u = 1.0F - v_abs(u - 2.0F * v_floor(u * 0.5F) - 1.0F);
    return wrap == MULTUM_WRAP_BORDER ? v_clamp(u, -1, 2) : v_clamp(u, 0, 1);
}

/* Texels `index` and `index + 1` along one axis. Their weights sum to under 1 only at a border. */
typedef struct mt_pair {
    vint index;
    vfloat first, second;
} mt_pair;

/* `u` is folded. `nearest` is a mask, looked at only if `any_nearest`. */
MT_INLINE mt_pair mt_address(vfloat u, vfloat side, multum_wrap wrap, bool framed, bool any_nearest,
                             vint nearest) {
    const vfloat last = side - 1.0F;
    vfloat x = u * side - 0.5F;
    if (any_nearest) {
        const vfloat texel = v_floor(u * side);
        x = v_select(nearest, wrap == MULTUM_WRAP_BORDER ? texel : v_min(texel, last), x);
    }
    if (framed)
        x += 1.0F;
    else if (wrap != MULTUM_WRAP_REPEAT && wrap != MULTUM_WRAP_BORDER)
        x = v_min(v_max(x, v_splat(0)), last);
    vfloat index = v_floor(x), second = x - index, first = 1.0F - second;
    if (wrap == MULTUM_WRAP_REPEAT) {
        index = v_select(index < 0, last, index);
    } else if (wrap == MULTUM_WRAP_BORDER) {
        first = v_select(index == -1, second, v_keep((index >= 0) & (index <= last), first));
        second = v_keep((index >= 0) & (index < last), second);
        index = v_min(v_max(index, v_splat(0)), last);
    }
    return (mt_pair){v_round(index), first, second};
}

/* Stored values times their weights, and the weight that fell inside the texture. */
typedef struct mt_sums {
    vfloat channels[4], inside;
} mt_sums;

/* Adds the texel at each index and the one after it. */
MT_INLINE void mt_add_texels(mt_sample sample, vaddress start, vint index, vfloat first,
                             vfloat second, mt_sums *sums) {
    const mt_coding coding = {.sample = sample, .channels = 4};
    const int words_per_texel = mt_sample_size(sample);
    vfloat words[8], left[4], right[4];
    v_gather_records(start, index, 4 * words_per_texel, sample == MT_F32 ? 2 : 1, words);
    mt_split_words(coding, words, left);
    mt_split_words(coding, words + words_per_texel, right);
    MT_UNROLL for (int c = 0; c < 4; c++) sums->channels[c] += left[c] * first + right[c] * second;
}

MT_INLINE void mt_add_bilinear(mt_sample sample, const mt_surface *surface, vint origin, mt_pair x,
                               mt_pair y, vfloat weight, mt_sums *sums) {
    const vint top = origin + y.index * surface->pitch + x.index;
    const vfloat upper = weight * y.first, lower = weight * y.second;
    mt_add_texels(sample, surface->start, top, upper * x.first, upper * x.second, sums);
    mt_add_texels(sample, surface->start, top + surface->pitch, lower * x.first, lower * x.second,
                  sums);
}

#endif
