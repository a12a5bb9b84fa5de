/* A batch: as many candidates as a vector has lanes, with the texels of their blocks.
 * Not the mt_batch of codec/codec.h, which is a whole tile's blocks on their way to the search. */
#ifndef MT_CODEC_ASTC_BATCH_H
#define MT_CODEC_ASTC_BATCH_H

#include "base/maths.h"
#include "base/vector.h"
#include "codec/astc/kernels.h"

/* One value for each texel of each lane's block. */
typedef vfloat mt_per_texel[MT_ASTC_TEXELS];

/* A texel has one error weight for its colour channels, and one for alpha. */
enum { MT_COLOR, MT_ALPHA };

/* Only the channels that the blocks need are kept: one or three of colour, and then any alpha. */
typedef struct mt_astc_batch {
    const mt_astc_tables *tables;
    int texel_count, channels, color_channels;
    int lanes_used; /* the other lanes repeat the last candidate */
    const mt_astc_candidate *candidates[MT_LANES];
    vfloat origin[4];       /* one of the block's own colours */
    mt_per_texel texels[4]; /* by channel, less the origin so that sums of squares stay precise */
    /* A squared error counts by the product of these two, which error_weights.h sets. */
    vfloat channel_weights[4];
    mt_per_texel error_weights[2]; /* MT_COLOR, and MT_ALPHA if there is alpha */
} mt_astc_batch;

/* Calls an inline function with a constant number of channels as its last argument, so that the
 * compiler makes a version for each. */
#define MT_BY_CHANNELS(channels, function, ...)   \
    ((channels) == 1   ? function(__VA_ARGS__, 1) \
     : (channels) == 2 ? function(__VA_ARGS__, 2) \
     : (channels) == 3 ? function(__VA_ARGS__, 3) \
                       : function(__VA_ARGS__, 4))

MT_INLINE bool mt_has_alpha(int channels) {
    return channels % 2 == 0;
}

MT_INLINE bool mt_is_alpha(int channel, int channels) {
    return mt_has_alpha(channels) && channel == channels - 1;
}

/* Which of a texel's error weights a channel takes. */
MT_INLINE int mt_kind_of(int channel, int channels) {
    return mt_is_alpha(channel, channels) ? MT_ALPHA : MT_COLOR;
}

/* Where one of a batch's channels is in RGBA. */
MT_INLINE int mt_rgba_index(int channel, int channels) {
    return mt_is_alpha(channel, channels) ? 3 : channel;
}

/* Reads the batch's blocks from `tile_texels`, which is the tile's texels or its decoded ones. */
MT_INLINE void mt_gather_texels(const mt_astc_batch *batch, const uint32_t *tile_texels,
                                mt_per_texel *out, int channels) {
    vint first_texels;
    for (int lane = 0; lane < MT_LANES; lane++)
        first_texels[lane] = batch->candidates[lane]->block * batch->texel_count;
    const uint64_t base = (uintptr_t)tile_texels;
    const vaddress bases =
        v_make_addresses(v_splat_int((int32_t)base), v_splat_int((int32_t)(base >> 32)));
    const vaddress blocks = v_offset_addresses(bases, first_texels, sizeof *tile_texels);
    /* Four texels of each block are loaded at once, and then transposed into the lanes. */
    for (int i = 0; i < batch->texel_count; i += 4) {
        vfloat loaded[4], rgba[4];
        MT_UNROLL for (int k = 0; k < 4; k++) {
            loaded[k] = v_load_quarters(&blocks, NULL, k, 4 * i);
        }
        v_transpose_quarters(loaded, rgba);
        MT_UNROLL for (int k = 0; k < 4; k++) {
            MT_UNROLL for (int c = 0; c < channels; c++) {
                const vint value = v_field((vuint)rgba[k], 8 * mt_rgba_index(c, channels), 8);
                out[c][i + k] = v_to_float(value) - batch->origin[c];
            }
        }
    }
}

/* Loads the candidates of a list from `first` on. mt_set_error_weights completes the batch. */
static inline void mt_load_batch(const mt_astc_tile *tile, mt_astc_list list, int first,
                                 mt_astc_batch *batch) {
    const mt_astc_tables *tables = tile->tables;
    batch->tables = tables;
    batch->texel_count = tables->texels;
    batch->channels = tile->channels;
    batch->color_channels = tile->channels - mt_has_alpha(tile->channels);
    batch->lanes_used = mt_min(list.count - first, MT_LANES);
    vuint origins; /* the second texel of the second row */
    for (int lane = 0; lane < MT_LANES; lane++) {
        batch->candidates[lane] = &list.candidates[first + mt_min(lane, batch->lanes_used - 1)];
        origins[lane] =
            tile->texels[batch->candidates[lane]->block * tables->texels + tables->width + 1];
    }
    for (int c = 0; c < batch->channels; c++)
        batch->origin[c] =
            v_to_float((vint)(origins >> 8 * mt_rgba_index(c, batch->channels) & 255));
    MT_BY_CHANNELS(batch->channels, mt_gather_texels, batch, tile->texels, batch->texels);
}

static inline vint mt_batch_patterns(const mt_astc_batch *batch) {
    vint patterns;
    for (int lane = 0; lane < MT_LANES; lane++)
        patterns[lane] = batch->candidates[lane]->pattern;
    return patterns;
}

#endif
