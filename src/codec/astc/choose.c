/* Finds the largest ASTC block that still reaches a PSNR, without encoding the texture at each
 * size.
 *
 * One size is measured by encoding a sample of a few hundred blocks from all over level 0. Quality
 * falls as blocks grow, so each measurement rules out the sizes on one side of it, as in a binary
 * search. The next size to measure is not the middle one but the one that the last measurement
 * predicts, which usually ends the search after three or four. A poor prediction costs only time.
 */
#include "codec/astc/choose.h"

#include "base/memory.h"
#include "codec/astc/psnr_slope_table.h"
#include "codec/coder.h"

#include <math.h>
#include <string.h>

enum {
    SIZE_COUNT = MULTUM_FORMAT_ASTC_12X12 - MULTUM_FORMAT_ASTC_4X4 + 1,
    SAMPLED_BLOCKS = 512,
    MOST_VISITS = 64 * SAMPLED_BLOCKS, /* blocks looked at, since many may be left out */
    USUAL_MEASUREMENTS = 4,
    HALF_SIGN = 0x8000,
    LARGEST_HALF = 0x7BFF
};

/* Copies a block, counted through all of level 0's images. Returns whether it has anything to see:
 * not if it is solid, or wholly hidden by alpha. */
static bool copy_block(const multum_texture *plain, const mt_format *format, uint64_t number,
                       bool alpha_hides, uint8_t *to) {
    const int width = format->block_width;
    const int height = format->block_height;
    const uint64_t columns = (uint64_t)mt_ceil_div((int)plain->width, width);
    const uint64_t rows = (uint64_t)mt_ceil_div((int)plain->height, height);
    const mt_image image =
        mt_slice_image(plain, mt_nth_slice(plain, 0, (uint32_t)(number / columns / rows)));
    const int left = (int)(number % columns) * width;
    const int top = (int)(number / columns % rows) * height;
    const size_t texel_size = mt_format_of(plain->format)->block_size;
    bool varies = false;
    bool shows = !alpha_hides;
    for (int i = 0; i < width * height; i++) {
        const int x = mt_min(left + i % width, image.width - 1);
        const int y = mt_min(top + i / width, image.height - 1);
        uint8_t *texel = to + (size_t)i * texel_size;
        memcpy(texel, mt_texel(&image, x, y), texel_size);
        varies |= memcmp(texel, to, texel_size) != 0;
        shows |= texel[texel_size - 1] != 0;
    }
    return varies && shows;
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Makes a texture of sampled blocks, one under another. Solid and hidden ones are left out, or a
 * texture's empty space would excuse the rest of it. */
static bool take_sample(mt_call *call, const multum_texture *plain, multum_format format,
                        bool alpha_hides, multum_texture *sample) {
    const mt_format *block = mt_format_of(format);
    const uint64_t count = multum_image_size(format, plain->width, plain->height) /
                           block->block_size * mt_image_count(plain, 0);
    const size_t size = multum_image_size(plain->format, block->block_width, block->block_height);
    uint8_t *texels = mt_allocate(call, SAMPLED_BLOCKS * size);
    if (!texels)
        return false;
    /* A step that shares no factor with the count visits every block. One near the golden section
     * of it, 0.618, spreads the visits evenly from the start. */
    uint64_t step = count * 618 / 1000 + 1;
    while (greatest_common_divisor(step, count) > 1)
        step++;
    const uint64_t visits = mt_min_size(count, MOST_VISITS);
    uint32_t found = 0;
    for (uint64_t i = 0; i < visits && found < SAMPLED_BLOCKS; i++)
        if (copy_block(plain, block, i * step % count, alpha_hides, texels + found * size))
            found++;
    *sample = (multum_texture){.format = plain->format,
                               .width = block->block_width,
                               .height = block->block_height * (found ? found : 1),
                               .level_count = 1,
                               .srgb = plain->srgb,
                               .levels = {{.data = texels}}};
    return mt_layout(call, sample);
}

/* The mean squared error of the colour halves' bits, which are nearly their logarithm, with the
 * largest half as 1. Negative values count as the 0 that they are stored as. */
static double hdr_error(const uint16_t *before, const uint16_t *after, size_t texels) {
    double sum = 0;
    for (size_t i = 0; i < texels; i++, before += 4, after += 4) {
        for (int c = 0; c < 3; c++) {
            const double difference = (before[c] & HALF_SIGN ? 0 : before[c]) - after[c];
            sum += difference * difference;
        }
    }
    return sum / (3.0 * LARGEST_HALF * LARGEST_HALF * (double)texels);
}

/* The mean squared error of a normal's x and y, with 255 as 1. The blocks hold y in alpha. */
static double normal_error(const uint8_t *before, const uint8_t *after, size_t texels) {
    double sum = 0;
    for (size_t i = 0; i < texels; i++, before += 4, after += 4) {
        const int x = before[0] - after[0];
        const int y = before[1] - after[3];
        sum += x * x + y * y;
    }
    return sum / (2 * 255.0 * 255 * (double)texels);
}

/* The mean squared error, with 255 as 1. Alpha counts as a channel only if there is any. */
static double color_error(const uint8_t *before, const uint8_t *after, size_t texels,
                          bool alpha_hides) {
    double sum = 0;
    bool has_alpha = false;
    for (size_t i = 0; i < texels; i++, before += 4, after += 4) {
        const int red = before[0] - after[0];
        const int green = before[1] - after[1];
        const int blue = before[2] - after[2];
        const int alpha = before[3] - after[3];
        const double shown = alpha_hides ? before[3] / 255.0 : 1;
        sum += (red * red + green * green + blue * blue) * shown * shown + alpha * alpha;
        has_alpha |= before[3] < 255;
    }
    return sum / ((has_alpha ? 4 : 3) * 255.0 * 255 * (double)texels);
}

static float psnr_of(const mt_image *before, const mt_image *after, const multum_error_goal *goal) {
    const size_t texels = (size_t)before->width * (size_t)before->height;
    double error;
    if (before->format == MULTUM_FORMAT_RGBA16F)
        error = hdr_error((const uint16_t *)before->data, (const uint16_t *)after->data, texels);
    else if (goal->rebuilds_z)
        error = normal_error(before->data, after->data, texels);
    else
        error = color_error(before->data, after->data, texels, goal->alpha_hides_color);
    /* Rounded to a tenth, so that the last bit of a C library's logarithm decides nothing. */
    return error > 0 ? (float)(round(-100 * log10(error)) / 10) : INFINITY;
}

/* Sets the PSNR of the format in `measured`. */
static bool measure(mt_call *call, const multum_texture *plain,
                    const multum_encoder_options *options, mt_astc_choice *measured) {
    multum_texture sample;
    if (!take_sample(call, plain, measured->format, options->goal.alpha_hides_color, &sample))
        return false;
    multum_texture blocks = mt_shape_of(&sample);
    blocks.format = measured->format;
    const mt_image before = mt_level_image(&sample, 0);
    mt_image after = before;
    if (!mt_layout(call, &blocks) || !mt_allocate_levels(call, &blocks, 0) ||
        !mt_allocate_image(call, &after))
        return false;
    const mt_image coded = mt_level_image(&blocks, 0);
    mt_coder coder;
    const bool done = mt_open_coder(call, &blocks, options, &coder) &&
                      mt_try_encoding(&coder, &before, &coded, &after);
    mt_close_coder(&coder);
    if (!done)
        return false;
    measured->psnr = psnr_of(&before, &after, &options->goal);
    mt_release(call, after.data);
    mt_release(call, coded.data);
    mt_release(call, before.data);
    return true;
}

static int area_of(multum_format format) {
    return mt_format_of(format)->block_width * mt_format_of(format)->block_height;
}

/* Lists the formats of a set of sizes from the smallest block to the largest, and counts them. */
static int sort_by_area(uint32_t sizes, bool hdr, multum_format formats[SIZE_COUNT]) {
    const multum_format first = mt_format_in_range(MULTUM_FORMAT_ASTC_4X4, hdr);
    int count = 0;
    for (int i = 0; i < SIZE_COUNT; i++) {
        if (!(sizes >> i & 1))
            continue;
        int at = count++;
        for (; at > 0 && area_of(formats[at - 1]) > area_of(first + i); at--)
            formats[at] = formats[at - 1];
        formats[at] = first + i;
    }
    return count;
}

/* The last of the formats from `low` up to `high` that is predicted to reach the PSNR, or else the
 * first. On most images the PSNR is nearly linear in the inverse of a block's side. */
static int predict_largest(mt_astc_choice known, float least_psnr, const multum_format *formats,
                           int low, int high) {
    const double least_inverse_side =
        1 / sqrt(area_of(known.format)) + (least_psnr - known.psnr) / MT_ASTC_PSNR_SLOPE;
    while (low + 1 < high && 1 / sqrt(area_of(formats[low + 1])) >= least_inverse_side)
        low++;
    return low;
}

bool mt_astc_choose(mt_call *call, const multum_texture *plain, multum_encoder_options options,
                    uint32_t sizes, float least_psnr, mt_astc_choice *choice) {
    multum_format formats[SIZE_COUNT];
    /* The formats from `low` up to `high` are still undecided. */
    int low = 0;
    int high = sort_by_area(sizes, plain->format == MULTUM_FORMAT_RGBA16F, formats);
    /* The best effort does no worse than the default, and takes far longer. */
    if (options.effort == MULTUM_EFFORT_BEST)
        options.effort = MULTUM_EFFORT_DEFAULT;
    if (!mt_start_stage(call, "choose", USUAL_MEASUREMENTS))
        return false;
    int next = high / 3;
    while (low < high) {
        mt_astc_choice measured = {.format = formats[next]};
        mt_begin_trial(call);
        const bool done = measure(call, plain, &options, &measured);
        if (!mt_end_trial(call, 1) || !done)
            return false;
        const bool is_good_enough = measured.psnr >= least_psnr;
        if (is_good_enough || next == 0)
            *choice = measured;
        if (is_good_enough)
            low = next + 1;
        else
            high = next;
        next = predict_largest(measured, least_psnr, formats, low, high);
    }
    return true;
}
