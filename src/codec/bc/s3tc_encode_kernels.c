/* The encoders of BC1, BC3, BC4 and BC5, for a row of blocks, one to a lane. Each block is one or
 * two halves of eight bytes, of two kinds:
 *
 *   BC1  colour        BC3  channel (alpha), colour
 *   BC4  channel       BC5  channel, channel
 *
 * A colour half is a line (line_fit.h) with RGB565 endpoints and four colours. In BC1 alone it may
 * instead have three colours and a clear black, which the order of its endpoints says. bc4_encode.h
 * makes a channel half. The formats are in the Khronos Data Format Specification, under S3TC and
 * RGTC. */
#include "codec/bc/bc4_encode.h"
#include "codec/bc/gather.h"
#include "codec/bc/line_fit.h"

typedef struct preset {
    int color_refits, channel_refits;
    int four_color_restarts, three_color_restarts;
    /* Whether the palettes of three colours and of five steps are tried where nothing forces them.
     */
    bool tries_both_palettes;
} preset;

static const preset presets[] = {[MULTUM_EFFORT_FAST] = {.tries_both_palettes = false},
                                 [MULTUM_EFFORT_DEFAULT] = {.color_refits = 2,
                                                            .channel_refits = 1,
                                                            .four_color_restarts = 5,
                                                            .three_color_restarts = 3,
                                                            .tries_both_palettes = true},
                                 [MULTUM_EFFORT_BEST] = {.color_refits = 5,
                                                         .channel_refits = 3,
                                                         .four_color_restarts = 8,
                                                         .three_color_restarts = 8,
                                                         .tries_both_palettes = true}};

static vint rgb565_of(const mt_line *line, int endpoint) {
    const vint *codes = line->codes[endpoint];
    return codes[0] << 11 | codes[1] << 5 | codes[2];
}

/* With 4 `colors` the greater endpoint is stored first, and with 3 the lesser. Texels outside the
 * subset are stored as clear. */
static mt_half_block encode_color(const mt_subset *texels, int colors, bool weighted,
                                  const preset *effort) {
    enum { CLEAR_INDEX = 3 };
    const int top = colors - 1;
    const mt_line_format format = {.bits = {5, 6, 5},
                                   .top_index = top,
                                   .weight_one = top,
                                   .refits = effort->color_refits,
                                   .restarts = colors == 4 ? effort->four_color_restarts
                                                           : effort->three_color_restarts};
    const mt_line line =
        weighted
            ? mt_fit_line(texels, (mt_fit_kind){.channels = 3, .weighted = true}, &format, true)
            : mt_fit_line(texels, (mt_fit_kind){.channels = 3}, &format, true);
    const vint first = rgb565_of(&line, 0);
    const vint second = rgb565_of(&line, 1);
    const vint swapped = colors == 4 ? first < second : first > second;
    vuint indices = {0};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        /* Equal endpoints are read as three colours, so only index 0 is then safe. */
        const vint fitted = (vint)mt_index_of(line.indices, i) & (first != second);
        const vint place = v_select_int(swapped, top - fitted, fitted);
        /* The format numbers the endpoints 0 and 1, and the colours between them from 2 on. */
        const vint index = v_select_int(place == top, v_splat_int(1), place - (place > 0));
        indices |= (vuint)(index | ((texels->members[i] == 0) & CLEAR_INDEX)) << 2 * i;
    }
    const vuint endpoints = (vuint)v_select_int(swapped, second, first) |
                            (vuint)v_select_int(swapped, first, second) << 16;
    return (mt_half_block){.words = {(vint)endpoints, (vint)indices}, .error = line.error};
}

/* The alpha under which a texel is stored as clear. */
static float bc1_cutoff(const mt_block_row *row) {
    if (row->format != MULTUM_FORMAT_BC1A)
        return 0;
    return row->goal.cutoffs[3] > 0 ? row->goal.cutoffs[3] : 127.5F;
}

static mt_half_block encode_bc1(const mt_blocks *blocks, const mt_block_row *row,
                                const preset *effort) {
    mt_subset texels = mt_whole_block(blocks);
    mt_half_block best = encode_color(&texels, 4, false, effort);
    const float cutoff = bc1_cutoff(row);
    mt_block_plane shown;
    vint has_clear = {0};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        shown[i] = v_keep(blocks->planes[3][i] >= cutoff, v_splat(1));
        has_clear |= shown[i] == 0;
    }
    /* Only three colours leave an index for clear texels. */
    best.error = v_select(has_clear, v_splat(INFINITY), best.error);
    texels.members = shown;
    const vint lanes = has_clear | -effort->tries_both_palettes;
    if (v_any(lanes))
        mt_keep_better_half(&best, encode_color(&texels, 3, false, effort), lanes);
    return best;
}

/* The two calls compile apart, so that a channel with no cutoff does not pay for one. */
static mt_half_block encode_channel(const vfloat *values, float cutoff, const preset *effort) {
    if (cutoff > 0)
        return mt_encode_bc4((mt_channel){.values = values, .cutoff = cutoff},
                             effort->channel_refits, effort->tries_both_palettes);
    return mt_encode_bc4((mt_channel){.values = values}, effort->channel_refits,
                         effort->tries_both_palettes);
}

/* A normal's x or y. An error in x also moves the z that is rebuilt from it, by x / z times as
 * much, so its square counts 1 + x^2 / z^2 times. */
static mt_half_block encode_normal_component(const mt_blocks *blocks, int channel,
                                             const preset *effort) {
    const float unit = 127.5F;
    const float least_z_squared = 1000; /* z is about 0.25 */
    mt_block_plane importance;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat own = blocks->planes[channel][i] - unit;
        const vfloat other = blocks->planes[1 - channel][i] - unit;
        const vfloat z_squared = unit * unit - own * own - other * other;
        importance[i] = 1.0F + own * own / v_max(z_squared, v_splat(least_z_squared));
    }
    return mt_encode_bc4((mt_channel){.values = blocks->planes[channel], .importance = importance},
                         effort->channel_refits, effort->tries_both_palettes);
}

MT_INLINE void store_halves(const mt_block_row *row, size_t first, const mt_half_block *halves,
                            int count) {
    vfloat words[4];
    MT_UNROLL for (int w = 0; w < 2 * count; w++) words[w] = (vfloat)halves[w / 2].words[w % 2];
    v_store_records(row->blocks + 8 * count * first, 2 * count, words);
}

/* BC4 or BC5. */
MT_INLINE void encode_channels(const mt_block_row *row, size_t first, int channels,
                               const preset *effort) {
    mt_blocks blocks;
    mt_gather_bytes(row, first, channels, &blocks);
    mt_half_block halves[2];
    for (int c = 0; c < channels; c++)
        halves[c] = channels == 2 && row->goal.rebuilds_z
                        ? encode_normal_component(&blocks, c, effort)
                        : encode_channel(blocks.planes[c], row->goal.cutoffs[c], effort);
    store_halves(row, first, halves, channels);
}

/* BC1 or BC3. */
MT_INLINE void encode_colors(const mt_block_row *row, size_t first, const preset *effort) {
    mt_blocks blocks;
    mt_gather_bytes(row, first, 4, &blocks);
    if (row->format != MULTUM_FORMAT_BC3) {
        const mt_half_block color = encode_bc1(&blocks, row, effort);
        store_halves(row, first, &color, 1);
        return;
    }
    mt_find_importance(&row->goal, &blocks);
    const mt_subset texels = mt_whole_block(&blocks);
    const mt_half_block halves[2] = {encode_channel(blocks.planes[3], row->goal.cutoffs[3], effort),
                                     encode_color(&texels, 4, row->goal.alpha_hides, effort)};
    store_halves(row, first, halves, 2);
}

static void encode(const mt_block_row *row) {
    const preset *effort = &presets[row->goal.effort];
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        if (row->format == MULTUM_FORMAT_BC4)
            encode_channels(row, first, 1, effort);
        else if (row->format == MULTUM_FORMAT_BC5)
            encode_channels(row, first, 2, effort);
        else
            encode_colors(row, first, effort);
    }
}

const struct mt_s3tc_encode_kernels MT_PER_ISA(mt_s3tc_encode_kernels) = {encode};
