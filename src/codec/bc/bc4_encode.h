/* Encodes one channel as a BC4 block, which is also each half of BC5 and the alpha half of BC3.
 *
 * Such a block has two 8-bit endpoints and a 3-bit index for each texel. Its palette is a ramp of
 * seven steps between the endpoints, or, if they are stored in the other order, a ramp of five
 * steps and the constants 0 and 255. The seven-step ramp starts from the least and the greatest
 * value, and is refitted by least squares. The five-step one is tried where the block holds 0 or
 * 255. */
#ifndef MT_CODEC_BC_BC4_ENCODE_H
#define MT_CODEC_BC_BC4_ENCODE_H

#include "codec/bc/line.h"

#include <math.h>

/* Eight encoded bytes in each lane: a BC1 or a BC4 block, or half of a BC3 or a BC5 block. */
typedef struct mt_half_block {
    vint words[2];
    vfloat error;
} mt_half_block;

static inline void mt_keep_better_half(mt_half_block *best, mt_half_block other, vint lanes) {
    const vint better = lanes & (other.error < best->error);
    for (int w = 0; w < 2; w++)
        best->words[w] = v_select_int(better, other.words[w], best->words[w]);
    best->error = v_select(better, other.error, best->error);
}

typedef struct mt_channel {
    const vfloat *values;
    const vfloat *importance; /* or NULL */
    float cutoff;             /* or 0 */
} mt_channel;

typedef struct mt_ramp {
    vfloat low, high;
    /* Counted from `low`, as eight octal digits in each, which a float holds exactly. */
    vfloat indices[2];
    vfloat error;
} mt_ramp;

/* Gives a ramp of 7 or 5 `steps` its indices and its error. With 5, indices 6 and 7 are 0 and 255.
 * A value keeps its side of the cutoff, if the ramp reaches both sides. Returns the endpoints that
 * suit these indices best. */
MT_INLINE mt_ramp mt_assign_ramp(mt_channel channel, float steps, mt_ramp *ramp) {
    const vfloat low = ramp->low;
    const vfloat step = (ramp->high - low) * (1 / steps);
    const vfloat steps_per_value = 1.0F / v_max(step, v_splat(0x1p-10F));
    const vfloat first_passing = -v_floor((low - (ceilf(channel.cutoff) - 0.5F)) * steps_per_value);
    vfloat error = {0};
    /* The weighted sums for a regression of the values' offsets on their indices. */
    struct {
        vfloat count, offsets, indices, squares, moments;
    } sums = {{0}};
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vfloat digits = {0};
        for (int i = 8 * half + 7; i >= 8 * half; i--) {
            const vfloat value = channel.values[i];
            const vfloat offset = value - low;
            vfloat index = v_nearest(offset * steps_per_value);
            if (channel.cutoff > 0)
                index = v_select(value >= channel.cutoff, v_max(index, first_passing),
                                 v_min(index, first_passing - 1.0F));
            index = v_clamp(index, 0, steps);
            vfloat difference = v_nearest(index * step) - offset;
            if (steps == 5) {
                const vint is_constant = (value == 0) | (value == 255);
                index = v_select(is_constant, 6.0F + v_min(value, v_splat(1)), index);
                difference = v_keep(~is_constant, difference);
            }
            const vfloat weight = channel.importance ? channel.importance[i] : v_splat(1);
            const vfloat share = index * weight;
            error += difference * difference * weight;
            sums.count += weight;
            sums.offsets += offset * weight;
            sums.indices += share;
            sums.squares += share * index;
            sums.moments += share * offset;
            digits = digits * 8.0F + index;
        }
        ramp->indices[half] = digits;
    }
    ramp->error = error;
    const vfloat slope = (sums.moments * sums.count - sums.indices * sums.offsets) /
                         v_max(sums.squares * sums.count - sums.indices * sums.indices, v_splat(1));
    const vfloat start = low + (sums.offsets - slope * sums.indices) / sums.count;
    return (mt_ramp){.low = v_nearest(v_clamp(start, 0, 255)),
                     .high = v_nearest(v_clamp(start + slope * steps, 0, 255))};
}

enum { MT_EACH_DIGIT = 011111111 };

/* 1 in each octal digit that is `value`, and 0 in the others. */
MT_INLINE vint mt_digits_equal(vint digits, int value) {
    digits ^= value * MT_EACH_DIGIT;
    return ~(digits | digits >> 1 | digits >> 2) & MT_EACH_DIGIT;
}

/* Seven steps are stored from the high endpoint, and five from the low. The format numbers the two
 * endpoints 0 and 1, and the values between them from 2 on, so eight digits at a time are
 * renumbered. */
MT_INLINE mt_half_block mt_pack_ramp(const mt_ramp *ramp, int steps) {
    const vuint first = (vuint)v_round(steps == 7 ? ramp->high : ramp->low);
    const vuint second = (vuint)v_round(steps == 7 ? ramp->low : ramp->high);
    /* Equal endpoints are read as five steps, so for a ramp of seven only index 0 is then safe. */
    const vint keeps_indices = (first != second) | -(steps == 5);
    vuint codes[2];
    MT_UNROLL for (int half = 0; half < 2; half++) {
        const vint places = v_round(ramp->indices[half]) ^ (steps == 7 ? 7 * MT_EACH_DIGIT : 0);
        const vint at_second = mt_digits_equal(places, steps);
        const vint constants = places >> 1 & places >> 2 & -(steps == 5);
        const vint between = ~(mt_digits_equal(places, 0) | at_second | constants) & MT_EACH_DIGIT;
        codes[half] = (vuint)((places + between - at_second * (steps - 1)) & keeps_indices);
    }
    return (mt_half_block){.words = {(vint)(first | second << 8 | codes[0] << 16),
                                     (vint)(codes[0] >> 16 | codes[1] << 8)},
                           .error = ramp->error};
}

MT_INLINE mt_ramp mt_fit_seven_steps(mt_channel channel, vfloat low, vfloat high, int refits) {
    /* A refit does not move an endpoint of 0 or 255, nor those of a block that is near a cutoff. */
    const float margin = 8;
    const vint is_tested =
        (low < channel.cutoff + margin) & (high > channel.cutoff - margin) & -(channel.cutoff > 0);
    mt_ramp best = {.low = low, .high = high};
    mt_ramp next = mt_assign_ramp(channel, 7, &best);
    for (int round = 1; round <= refits; round++) {
        mt_ramp tried = {.low = v_select(is_tested | (low == 0), low, next.low),
                         .high = v_select(is_tested | (high == 255), high, next.high)};
        /* The last call is inlined apart, so the compiler drops the sums that nothing uses. */
        if (round < refits)
            next = mt_assign_ramp(channel, 7, &tried);
        else
            mt_assign_ramp(channel, 7, &tried);
        const vint better = (tried.high > tried.low) & (tried.error < best.error);
        best = (mt_ramp){.low = v_select(better, tried.low, best.low),
                         .high = v_select(better, tried.high, best.high),
                         .indices = {v_select(better, tried.indices[0], best.indices[0]),
                                     v_select(better, tried.indices[1], best.indices[1])},
                         .error = v_select(better, tried.error, best.error)};
    }
    return best;
}

MT_INLINE mt_half_block mt_encode_bc4(mt_channel channel, int refits, bool tries_five_steps) {
    const vfloat *values = channel.values;
    vfloat low = values[0];
    vfloat high = values[0];
    for (int i = 1; i < MT_BLOCK_TEXELS; i++) {
        low = v_min(low, values[i]);
        high = v_max(high, values[i]);
    }
    const mt_ramp whole = mt_fit_seven_steps(channel, low, high, refits);
    mt_half_block best = mt_pack_ramp(&whole, 7);
    const vint may_gain = ((low == 0) | (high == 255)) & (best.error > 0);
    if (!tries_five_steps || !v_any(may_gain))
        return best;
    /* The range of the values other than 0 and 255. */
    mt_ramp inner = {.low = v_splat(255), .high = v_splat(0)};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        inner.low = v_min(inner.low, v_select(values[i] == 0, v_splat(255), values[i]));
        inner.high = v_max(inner.high, v_keep(values[i] < 255, values[i]));
    }
    mt_assign_ramp(channel, 5, &inner);
    mt_keep_better_half(&best, mt_pack_ramp(&inner, 5), may_gain & (inner.low <= inner.high));
    return best;
}

#endif
