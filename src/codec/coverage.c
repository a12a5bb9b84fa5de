/* Keeps a mip chain's coverage, the share of it that passes an alpha test, through compression.
 *
 * Blocks lose contrast, and with it thin features; on a small level they also err at random. So
 * each level after the first is encoded, decoded and sampled bilinearly at a fixed set of points,
 * and its coverage is compared with that of the uncompressed level. This is done for the level
 * alone, and for its even blend with the level before, as trilinear filtering shows it. While
 * either is off, the tested channel is passed through a curve and the level is encoded again. The
 * curve has two controls: an offset, which raises both coverages, and a gain above the cutoff,
 * which raises the blend's more. The try that comes closest is kept. */
#include "codec/coverage.h"

#include "base/memory.h"
#include "codec/coverage_kernels.h"

#include <math.h>

enum { MOST_POINTS = 1 << 15, FEWEST_POINTS = 1 << 12, POINTS_PER_TEXEL = 64 };

/* A level of more texels than LARGE_LEVEL gets fewer tries, since they are slow and its errors
 * average out. One with a side under SMALLEST_SIDE is encoded as it is. */
enum { LARGE_LEVEL = 1 << 15, SMALLEST_SIDE = 4, TRIES = 8, LARGE_LEVEL_TRIES = 3 };

/* An error in coverage, as a share of the whole image, that ends the tries. */
#define CLOSE_ENOUGH 0.002F

/* The gain that is added for each unit by which the blend falls further short than the level. */
#define GAIN_PER_ERROR 15

/* The tested channel's values at the sample points, in two levels. */
typedef struct level_samples {
    float *previous, *current;
} level_samples;

typedef struct coverage_loop {
    const mt_coder *coder;
    const struct mt_passing_kernels *kernels;
    const multum_wrap *wraps;
    int channel;       /* the one that is tested */
    int first_channel; /* from this one on, the channels get the curve too */
    float cutoff;
    int point_count;
    level_samples exact, compressed;
    float *tried; /* the samples of the latest try */
    /* Room for level 1, and so for any later level. */
    uint8_t *curved_texels, *decoded_texels, *tried_blocks;
} coverage_loop;

/* The controls of the curve. */
typedef struct correction {
    float extra_coverage; /* what the offset would add to the uncompressed level */
    float gain;           /* 0 leaves the slope above the cutoff as it is */
} correction;

static void take_samples(const coverage_loop *loop, const mt_image *image, float *values) {
    loop->kernels->sample(image, loop->channel, loop->wraps, loop->point_count, values);
}

/* The coverage halfway between two levels, which may be the same one. */
static float coverage(const coverage_loop *loop, const float *first, const float *second,
                      float cutoff) {
    const int passed = loop->kernels->count(first, second, 0.5F, cutoff, loop->point_count);
    return (float)passed / (float)loop->point_count;
}

/* The cutoff at which the uncompressed level would have this much more coverage, by bisection. */
static float cutoff_for(const coverage_loop *loop, float extra_coverage) {
    const float *exact = loop->exact.current;
    const float wanted = coverage(loop, exact, exact, loop->cutoff) + extra_coverage;
    float low = 1;
    float high = 254;
    while (high - low > 0.1F) {
        const float middle = (low + high) / 2;
        if (coverage(loop, exact, exact, middle) > wanted)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

/* Fills `curved_texels`. The curve is two straight pieces that meet at the cutoff, and it leaves 0
 * and 255 as they are. */
static void apply_curve(const coverage_loop *loop, const mt_image *plain, correction controls) {
    const float knee = cutoff_for(loop, controls.extra_coverage);
    const float slope_below = loop->cutoff / knee;
    const float slope_above = (255 - loop->cutoff) / (255 - knee) * (1 + controls.gain);
    uint8_t curve[256];
    for (int value = 0; value < 256; value++) {
        const float over = (float)value - knee;
        const float slope = over < 0 ? slope_below : slope_above;
        curve[value] = (uint8_t)lrintf(fminf(loop->cutoff + over * slope, 255));
    }
    const size_t size = mt_image_bytes(plain);
    const size_t texel_size = mt_format_of(plain->format)->block_size;
    uint8_t *texels = loop->curved_texels;
    memcpy(texels, plain->data, size);
    for (int c = loop->first_channel; c <= loop->channel; c++)
        for (size_t i = (size_t)c; i < size; i += texel_size)
            texels[i] = curve[texels[i]];
}

/* The controls for the next try, from the errors in coverage of try number `attempt`. Later steps
 * are shorter, since by then the errors are mostly chance. */
static correction correct(correction last, int attempt, float blend_error, float level_error,
                          float level_coverage) {
    const float step = 3 / (float)(3 + attempt);
    const float gain = fmaxf(last.gain + step * GAIN_PER_ERROR * (level_error - blend_error), 0);
    /* More gain also widens what passes in the level itself, and the offset takes that back. */
    const float widened = (gain - last.gain) * level_coverage * (1 - level_coverage) / 2;
    const float excess = step * (blend_error + 2 * level_error) / 3 + widened;
    return (correction){.extra_coverage = last.extra_coverage - excess, .gain = gain};
}

static int tries_for(const mt_image *level) {
    if (mt_min(level->width, level->height) < SMALLEST_SIDE)
        return 1;
    return level->width * level->height > LARGE_LEVEL ? LARGE_LEVEL_TRIES : TRIES;
}

static void swap(float **a, float **b) {
    float *held = *a;
    *a = *b;
    *b = held;
}

static bool encode_level(coverage_loop *loop, const mt_image *plain, const mt_image *blocks) {
    mt_image source = *plain;
    mt_image tried_blocks = *blocks;
    mt_image decoded = *plain;
    tried_blocks.data = loop->tried_blocks;
    decoded.data = loop->decoded_texels;
    level_samples *exact = &loop->exact;
    level_samples *compressed = &loop->compressed;
    swap(&exact->previous, &exact->current);
    swap(&compressed->previous, &compressed->current);
    /* A small level needs fewer points, and the sequence's first ones are as even as all of it. */
    const int texels = plain->width * plain->height;
    if (texels < loop->point_count / POINTS_PER_TEXEL)
        loop->point_count = mt_max(texels * POINTS_PER_TEXEL, FEWEST_POINTS);
    take_samples(loop, plain, exact->current);
    const float cutoff = loop->cutoff;
    const float blend_coverage = coverage(loop, exact->previous, exact->current, cutoff);
    const float level_coverage = coverage(loop, exact->current, exact->current, cutoff);
    const int tries = tries_for(plain);
    float least_error = INFINITY;
    correction controls = {0};
    for (int attempt = 0; attempt < tries && least_error > CLOSE_ENOUGH; attempt++) {
        if (attempt > 0) {
            apply_curve(loop, plain, controls);
            source.data = loop->curved_texels;
        }
        if (!mt_try_encoding(loop->coder, &source, &tried_blocks, &decoded))
            return false;
        take_samples(loop, &decoded, loop->tried);
        const float blend_error =
            coverage(loop, compressed->previous, loop->tried, cutoff) - blend_coverage;
        const float level_error = coverage(loop, loop->tried, loop->tried, cutoff) - level_coverage;
        const float error = fmaxf(fabsf(blend_error), fabsf(level_error));
        if (error < least_error) {
            least_error = error;
            swap(&loop->tried, &compressed->current);
            memcpy(blocks->data, tried_blocks.data, mt_image_bytes(blocks));
        }
        controls = correct(controls, attempt, blend_error, level_error, level_coverage);
    }
    return true;
}

/* Returns the one block of memory that the loop's arrays share, or NULL. */
static void *allocate_arrays(coverage_loop *loop, const multum_texture *plain,
                             const multum_texture *blocks, int point_count) {
    enum { SAMPLE_ARRAYS = 5 };
    const mt_image largest_plain = mt_level_image(plain, 1);
    const mt_image largest_blocks = mt_level_image(blocks, 1);
    const size_t count = mt_round_up((size_t)point_count, MT_MAX_LANES);
    const size_t plain_size = mt_round_up(mt_image_bytes(&largest_plain), MT_CACHE_LINE);
    float *memory =
        mt_allocate(loop->coder->call, SAMPLE_ARRAYS * count * sizeof(float) + 2 * plain_size +
                                           mt_image_bytes(&largest_blocks));
    if (!memory)
        return NULL;
    loop->exact = (level_samples){memory, memory + count};
    loop->compressed = (level_samples){memory + 2 * count, memory + 3 * count};
    loop->tried = memory + 4 * count;
    loop->curved_texels = (uint8_t *)(memory + SAMPLE_ARRAYS * count);
    loop->decoded_texels = loop->curved_texels + plain_size;
    loop->tried_blocks = loop->decoded_texels + plain_size;
    return memory;
}

/* The levels after the first, of the image at `slice`. */
static bool encode_chain(coverage_loop *loop, const multum_texture *plain,
                         const multum_texture *blocks, multum_slice slice) {
    mt_call *call = loop->coder->call;
    /* Level 0 has few texels near the cutoff, and is taken as exact. */
    const mt_image base = mt_slice_image(plain, slice);
    take_samples(loop, &base, loop->exact.current);
    memcpy(loop->compressed.current, loop->exact.current,
           mt_round_up((size_t)loop->point_count, MT_MAX_LANES) * sizeof(float));
    for (slice.level = 1; slice.level < plain->level_count; slice.level++) {
        const mt_image from = mt_slice_image(plain, slice);
        const mt_image to = mt_slice_image(blocks, slice);
        mt_begin_trial(call);
        const bool encoded = encode_level(loop, &from, &to);
        if (!mt_end_trial(call, mt_image_bytes(&to)) || !encoded)
            return false;
    }
    return true;
}

bool mt_encode_keeping_coverage(const mt_coder *coder, const multum_texture *plain,
                                const multum_texture *blocks, const multum_wrap wraps[2],
                                bool grey) {
    mt_call *call = coder->call;
    const float *cutoffs = coder->encoder.goal.cutoffs;
    int channel = 3;
    while (channel > 0 && !(cutoffs[channel] > 0))
        channel--;
    coverage_loop loop = {.coder = coder,
                          .kernels = MT_KERNELS(mt_passing_kernels, call->cpu),
                          .wraps = wraps,
                          .channel = channel,
                          .first_channel = grey ? 0 : channel,
                          .cutoff = cutoffs[channel]};
    const int points = mt_clamp((int)(plain->width * plain->height), FEWEST_POINTS, MOST_POINTS);
    void *memory = allocate_arrays(&loop, plain, blocks, points);
    multum_texture first_level = *blocks;
    first_level.level_count = 1;
    if (!memory || !mt_encode_texture(coder, plain, &first_level) ||
        !mt_start_stage(call, "encode", mt_texture_bytes(blocks, 1)))
        return false;
    for (uint32_t n = 0; n < mt_image_count(plain, 0); n++) {
        loop.point_count = points;
        if (!encode_chain(&loop, plain, blocks, mt_nth_slice(plain, 0, n)))
            return false;
    }
    mt_release(call, memory);
    return true;
}
