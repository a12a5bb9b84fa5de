/* From a list of candidates to one block per lane. */
#ifndef MT_CODEC_ASTC_LANES_H
#define MT_CODEC_ASTC_LANES_H

#include "base/maths.h"
#include "codec/astc/kernels.h"
#include "codec/importance.h"

typedef vfloat mt_texel_plane[MT_ASTC_TEXELS];

/* Channels are the colours, one or three, and then any alpha. */
typedef struct mt_astc_lanes {
    const mt_astc_tables *tables;
    int texel_count, colors, channels, used;
    const mt_astc_candidate *candidates[MT_LANES]; /* those past `used` repeat the last */
    vfloat centre[4];   /* taken off the texels, so that sums stay precise */
    vfloat emphasis[4]; /* how much each channel counts in this block */
    mt_texel_plane texels[4];
    mt_texel_plane importance[2]; /* of colour and of alpha */
} mt_astc_lanes;

/* Calls an inline function with a constant number of channels as its last argument. */
#define MT_BY_CHANNELS(channels, function, ...)   \
    ((channels) == 1   ? function(__VA_ARGS__, 1) \
     : (channels) == 2 ? function(__VA_ARGS__, 2) \
     : (channels) == 3 ? function(__VA_ARGS__, 3) \
                       : function(__VA_ARGS__, 4))

MT_INLINE int mt_has_alpha(int channels) {
    return channels % 2 == 0;
}

MT_INLINE int mt_is_alpha(int c, int channels) {
    return mt_has_alpha(channels) && c == channels - 1;
}

MT_INLINE void mt_gather_texels(const mt_astc_lanes *b, const uint32_t *texels, vint starts,
                                mt_texel_plane *planes, int channels) {
    const uint64_t base = (uintptr_t)texels;
    const vaddress addresses = v_offset_addresses(
        v_make_addresses(v_splat_int((int32_t)base), v_splat_int((int32_t)(base >> 32))), starts,
        4);
    for (int i = 0; i < b->texel_count; i += 4) {
        vfloat rows[4], words[4];
        MT_UNROLL for (int k = 0; k < 4; k++) rows[k] = v_load_quarters(&addresses, NULL, k, 4 * i);
        v_transpose_quarters(rows, words);
        MT_UNROLL for (int k = 0; k < 4; k++) MT_UNROLL for (int c = 0; c < channels; c++)
            planes[c][i + k] =
                v_to_float(v_field((vuint)words[k], mt_is_alpha(c, channels) ? 24 : 8 * c, 8)) -
                b->centre[c];
    }
}

/* A normal's error is an angle, and x or y moves it further where z is small. */
static inline void mt_weigh_normals(mt_astc_lanes *b) {
    for (int i = 0; i < b->texel_count; i++) {
        const vfloat x = (b->texels[0][i] + b->centre[0]) * (2.0F / 255) - 1.0F,
                     y = (b->texels[1][i] + b->centre[1]) * (2.0F / 255) - 1.0F;
        const vfloat steepness = 1.0F / v_max(1.0F - x * x - y * y, v_splat(0.125F));
        b->importance[0][i] = 1.0F + x * x * steepness;
        b->importance[1][i] = 1.0F + y * y * steepness;
    }
}

/* Error shows most in a channel that has little detail of its own to hide it. */
static inline void mt_weigh_masks(mt_astc_lanes *b) {
    vfloat variances[4], most = {0};
    for (int c = 0; c < b->channels; c++) {
        vfloat sum = {0}, squares = {0};
        for (int i = 0; i < b->texel_count; i++)
            sum += b->texels[c][i], squares += b->texels[c][i] * b->texels[c][i];
        const float count = (float)b->texel_count;
        variances[c] = (squares - sum * sum / count) / count + 4.0F;
        most = v_max(most, variances[c]);
    }
    for (int c = 0; c < b->channels; c++)
        b->emphasis[c] *= v_min(v_sqrt(v_sqrt(most / variances[c])), v_splat(3));
}

static inline void mt_weigh_texels(const mt_block_goal *goal, mt_astc_lanes *b) {
    const int last = b->channels - 1;
    const bool has_alpha = mt_has_alpha(b->channels), shows = has_alpha && goal->alpha_hides;
    for (int c = 0; c < b->channels; c++)
        b->emphasis[c] = v_splat(b->colors == 1 && c == 0 && !goal->rebuilds_z ? 3 : 1);
    if (goal->rebuilds_z && has_alpha) {
        mt_weigh_normals(b);
        return;
    }
    for (int i = 0; i < b->texel_count; i++) {
        const vfloat alpha = b->texels[last][i] + b->centre[last];
        b->importance[0][i] = shows ? mt_color_importance(goal, alpha) : v_splat(1);
        if (has_alpha)
            b->importance[1][i] = mt_tested_importance(goal->cutoffs[3], alpha);
    }
    for (int c = 0; c < b->colors; c++)
        for (int i = 0; i < b->texel_count && goal->cutoffs[c] > 0; i++)
            b->importance[0][i] =
                v_max(b->importance[0][i],
                      mt_tested_importance(goal->cutoffs[c], b->texels[c][i] + b->centre[c]));
    if (goal->separate_channels && b->channels > 1)
        mt_weigh_masks(b);
}

static inline vint mt_block_starts(const mt_astc_lanes *b) {
    vint starts;
    for (int lane = 0; lane < MT_LANES; lane++)
        starts[lane] = b->candidates[lane]->block * b->texel_count;
    return starts;
}

static inline void mt_load_lanes(const mt_astc_tile *tile, mt_astc_list list, int first,
                                 mt_astc_lanes *b) {
    const mt_astc_tables *tables = b->tables = tile->tables;
    b->texel_count = tables->texels, b->colors = tile->colors, b->channels = tile->channels;
    b->used = mt_min(list.count - first, MT_LANES);
    vint widths, heights;
    vuint middles;
    for (int lane = 0; lane < MT_LANES; lane++) {
        const int block =
            (b->candidates[lane] = &list.candidates[first + mt_min(lane, b->used - 1)])->block;
        widths[lane] = tile->extents[block][0], heights[lane] = tile->extents[block][1];
        middles[lane] = tile->texels[block * tables->texels + tables->width + 1];
    }
    for (int c = 0; c < b->channels; c++)
        b->centre[c] =
            v_to_float((vint)(middles >> (mt_is_alpha(c, b->channels) ? 24 : 8 * c) & 255));
    MT_BY_CHANNELS(b->channels, mt_gather_texels, b, tile->texels, mt_block_starts(b), b->texels);
    mt_weigh_texels(&tile->goal, b);
    /* Texels past the image's edge repeat it, and hardly count. */
    if (v_any((widths < tables->width) | (heights < tables->height)))
        for (int i = 0; i < b->texel_count; i++)
            for (int k = 0; k <= mt_has_alpha(b->channels); k++)
                b->importance[k][i] =
                    v_select((widths > i % tables->width) & (heights > i / tables->width),
                             b->importance[k][i], v_splat(0x1p-8F));
}

#endif
