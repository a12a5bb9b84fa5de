/* Blocks lose contrast, and with it thin features; on a small level they also err at random. So
 * each level is encoded, drawn, and encoded again with its values shifted, until it covers what it
 * should. */
#include "codec/coverage.h"

#include "base/memory.h"
#include "codec/coverage_kernels.h"

#include <math.h>

enum { MOST_POINTS = 1 << 15, FEWEST_POINTS = 1 << 12, POINTS_PER_TEXEL = 64 };
enum { LARGE_LEVEL = 1 << 15, SMALLEST_SIDE = 4 };

/* Of the whole image. */
#define CLOSE_ENOUGH 0.002F

typedef struct keeper {
    const mt_encoder *encoder;
    const struct mt_passing_kernels *kernels;
    const multum_wrap *wraps;
    int channel, first_channel, count;
    float cutoff;
    /* Bilinear lookups at the same points: of the level before and of this one. */
    float *wanted[2], *drawn[2], *tried;
    uint8_t *shifted, *decoded, *blocks;
} keeper;

static void draw(const keeper *k, const mt_image *image, float *values) {
    k->kernels->draw(image, k->channel, k->wraps, k->count, values);
}

/* The share that passes halfway between two levels, which may be the same one. */
static float coverage(const keeper *k, const float *first, const float *second, float cutoff) {
    return (float)k->kernels->count(first, second, 0.5F, cutoff, k->count) / (float)k->count;
}

/* The cutoff at which the unshifted level would cover `more` than it does. */
static float cutoff_for(const keeper *k, float more) {
    const float share = coverage(k, k->wanted[1], k->wanted[1], k->cutoff) + more;
    float low = 1, high = 254;
    while (high - low > 0.1F) {
        const float middle = (low + high) / 2;
        *(coverage(k, k->wanted[1], k->wanted[1], middle) > share ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* Moves `from` to the cutoff, makes what lies above it steeper by `boost`, and leaves 0 and 255. */
static void shift(const keeper *k, const mt_image *plain, float from, float boost) {
    uint8_t curve[256];
    const float below = k->cutoff / from, above = (255 - k->cutoff) / (255 - from) * (1 + boost);
    for (int i = 0; i < 256; i++) {
        const float over = (float)i - from;
        curve[i] = (uint8_t)lrintf(fminf(k->cutoff + over * (over < 0 ? below : above), 255));
    }
    const size_t size = mt_image_bytes(plain), step = mt_format_of(plain->format)->block_size;
    memcpy(k->shifted, plain->data, size);
    for (int c = k->first_channel; c <= k->channel; c++)
        for (size_t i = (size_t)c; i < size; i += step)
            k->shifted[i] = curve[k->shifted[i]];
}

static void swap(float **a, float **b) {
    float *held = *a;
    *a = *b, *b = held;
}

static bool encode_level(keeper *k, const mt_image *plain, const mt_image *blocks) {
    mt_image source = *plain, tried = *blocks, decoded = *plain;
    tried.data = k->blocks, decoded.data = k->decoded;
    swap(&k->wanted[0], &k->wanted[1]), swap(&k->drawn[0], &k->drawn[1]);
    /* The first points of the sequence are as even as all of them. */
    if (plain->width * plain->height < k->count / POINTS_PER_TEXEL)
        k->count = mt_max(plain->width * plain->height * POINTS_PER_TEXEL, FEWEST_POINTS);
    draw(k, plain, k->wanted[1]);
    const float between = coverage(k, k->wanted[0], k->wanted[1], k->cutoff),
                own = coverage(k, k->wanted[1], k->wanted[1], k->cutoff);
    const int tries = mt_min(plain->width, plain->height) < SMALLEST_SIDE ? 1
                      : plain->width * plain->height > LARGE_LEVEL        ? 3
                                                                          : 8;
    float least = INFINITY, more = 0, boost = 0;
    for (int i = 0; i < tries && least > CLOSE_ENOUGH; i++) {
        if (i > 0)
            shift(k, plain, cutoff_for(k, more), boost), source.data = k->shifted;
        if (!mt_try_encoding(k->encoder, &source, &tried, &decoded))
            return false;
        draw(k, &decoded, k->tried);
        const float misses[2] = {coverage(k, k->drawn[0], k->tried, k->cutoff) - between,
                                 coverage(k, k->tried, k->tried, k->cutoff) - own};
        const float worst = fmaxf(fabsf(misses[0]), fabsf(misses[1]));
        if (worst < least) {
            least = worst;
            swap(&k->tried, &k->drawn[1]);
            memcpy(blocks->data, tried.data, mt_image_bytes(blocks));
        }
        /* Higher peaks survive the blend with the level before, and widen this one as well. Later
         * steps are shorter, since by then the misses are mostly chance. */
        const float pace = 3 / (float)(3 + i),
                    higher = fmaxf(boost + pace * 15 * (misses[1] - misses[0]), 0);
        more -= pace * (misses[0] + 2 * misses[1]) / 3 + (higher - boost) * own * (1 - own) / 2;
        boost = higher;
    }
    return true;
}

bool mt_encode_keeping_coverage(const mt_encoder *encoder, const multum_texture *plain,
                                const multum_texture *blocks, const multum_wrap wraps[2],
                                bool grey) {
    multum_texture first[2] = {*plain, *blocks};
    first[0].level_count = first[1].level_count = 1;
    const int points = mt_clamp((int)(plain->width * plain->height), FEWEST_POINTS, MOST_POINTS);
    keeper k = {encoder, MT_KERNELS(mt_passing_kernels, encoder->call->cpu), wraps, 3};
    while (!(encoder->goal.cutoffs[k.channel] > 0))
        k.channel--;
    k.cutoff = encoder->goal.cutoffs[k.channel], k.first_channel = grey ? 0 : k.channel;
    const mt_image largest[2] = {mt_level_image(plain, 1), mt_level_image(blocks, 1)};
    const size_t count = mt_round_up((size_t)points, MT_MAX_LANES),
                 size = mt_round_up(mt_image_bytes(&largest[0]), MT_CACHE_LINE);
    float *memory = mt_allocate(encoder->call,
                                5 * count * sizeof(float) + 2 * size + mt_image_bytes(&largest[1]));
    if (!memory || !mt_encode(encoder, &first[0], &first[1]) ||
        !mt_start_stage(encoder->call, "encode", mt_texture_bytes(blocks, 1)))
        return false;
    k.wanted[0] = memory, k.wanted[1] = memory + count, k.drawn[0] = memory + 2 * count,
    k.drawn[1] = memory + 3 * count, k.tried = memory + 4 * count;
    k.shifted = (uint8_t *)(memory + 5 * count), k.decoded = k.shifted + size,
    k.blocks = k.decoded + size;
    for (uint32_t n = 0; n < mt_image_count(plain, 0); n++) {
        multum_slice slice = mt_nth_slice(plain, 0, n);
        const mt_image base = mt_slice_image(plain, slice);
        k.count = points;
        /* Level 0 has few texels near the cutoff, and is taken as exact. */
        draw(&k, &base, k.wanted[1]);
        memcpy(k.drawn[1], k.wanted[1], count * sizeof(float));
        while (++slice.level < plain->level_count) {
            const mt_image from = mt_slice_image(plain, slice), to = mt_slice_image(blocks, slice);
            mt_begin_trial(encoder->call);
            const bool encoded = encode_level(&k, &from, &to);
            if (!mt_end_trial(encoder->call, mt_image_bytes(&to)) || !encoded)
                return false;
        }
    }
    mt_release(encoder->call, memory);
    return true;
}
