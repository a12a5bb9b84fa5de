#include "codec/astc/choose.h"

#include "base/memory.h"
#include "codec/encode.h"

#include <math.h>
#include <string.h>

enum {
    SIZES = MULTUM_FORMAT_ASTC_12X12 - MULTUM_FORMAT_ASTC_4X4 + 1,
    SAMPLED_BLOCKS = 512,
    LOOKS = 64
};

/* Returns whether there is anything to see in the block. */
static bool copy_block(const multum_texture *plain, const mt_format *format, uint64_t number,
                       bool alpha_hides, uint8_t *to) {
    const int width = format->block_width, height = format->block_height;
    const uint64_t columns = (uint64_t)mt_ceil_div((int)plain->width, width),
                   rows = (uint64_t)mt_ceil_div((int)plain->height, height);
    const mt_image image =
        mt_slice_image(plain, mt_nth_slice(plain, 0, (uint32_t)(number / columns / rows)));
    const int left = (int)(number % columns) * width, top = (int)(number / columns % rows) * height;
    const size_t size = mt_format_of(plain->format)->block_size;
    bool varies = false, shows = !alpha_hides;
    for (int i = 0; i < width * height; i++) {
        uint8_t *texel = to + (size_t)i * size;
        memcpy(texel,
               mt_texel(&image, mt_min(left + i % width, image.width - 1),
                        mt_min(top + i / width, image.height - 1)),
               size);
        varies |= memcmp(texel, to, size) != 0, shows |= texel[size - 1];
    }
    return varies && shows;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* Some blocks, one under another. Solid and hidden ones are left out, or a texture's empty space
 * would excuse the rest of it. */
static bool take_sample(mt_call *call, const multum_texture *plain, multum_format format,
                        bool alpha_hides, multum_texture *taken) {
    const mt_format *block = mt_format_of(format);
    const uint64_t count = multum_image_size(format, plain->width, plain->height) /
                           block->block_size * mt_image_count(plain, 0);
    const size_t size = multum_image_size(plain->format, block->block_width, block->block_height);
    uint8_t *texels = mt_allocate(call, SAMPLED_BLOCKS * size);
    /* Steps near the golden section visit every block, and evenly from the start. */
    uint64_t step = count * 618 / 1000 + 1;
    while (common_divisor(step, count) > 1)
        step++;
    const uint64_t looks = mt_min_size(count, SAMPLED_BLOCKS * LOOKS);
    uint32_t found = 0;
    for (uint64_t i = 0; texels && i < looks && found < SAMPLED_BLOCKS; i++)
        found += copy_block(plain, block, i * step % count, alpha_hides, texels + found * size);
    *taken = (multum_texture){
        plain->format,    block->block_width,  block->block_height * (found ? found : 1),
        .level_count = 1, .srgb = plain->srgb, .levels = {{texels}}};
    return texels && mt_layout(call, taken);
}

/* The mean square of the error, with white as 1. Halves' bits are nearly their logarithm. */
static double hdr_error(const uint16_t *before, const uint16_t *after, size_t texels) {
    double sum = 0;
    for (size_t i = 0; i < 4 * texels; i++) {
        const double miss = i % 4 < 3 ? (before[i] & 0x8000 ? 0 : before[i]) - after[i] : 0;
        sum += miss * miss;
    }
    return sum / (3.0 * 0x7BFF * 0x7BFF * (double)texels);
}

static double ldr_error(const uint8_t *before, const uint8_t *after, size_t texels,
                        mt_block_goal goal) {
    double sum = 0;
    bool has_alpha = false;
    for (size_t i = 0; i < texels; i++, before += 4, after += 4) {
        const int red = before[0] - after[0], green = before[1] - after[goal.rebuilds_z ? 3 : 1],
                  blue = before[2] - after[2], alpha = before[3] - after[3];
        const double shown = goal.alpha_hides ? before[3] / 255.0 : 1;
        sum += goal.rebuilds_z
                   ? red * red + green * green
                   : (red * red + green * green + blue * blue) * shown * shown + alpha * alpha;
        has_alpha |= before[3] < 255;
    }
    return sum / ((goal.rebuilds_z ? 2 : 3 + has_alpha) * 255.0 * 255 * (double)texels);
}

static bool measure(mt_call *call, const multum_texture *plain, multum_format format,
                    mt_block_goal goal, double *error) {
    multum_texture taken;
    if (!take_sample(call, plain, format, goal.alpha_hides, &taken))
        return false;
    multum_texture blocks = mt_shape_of(&taken);
    blocks.format = format;
    const mt_image before = mt_level_image(&taken, 0);
    mt_image after = before;
    if (!mt_layout(call, &blocks) || !mt_allocate_levels(call, &blocks, 0) ||
        !mt_allocate_image(call, &after))
        return false;
    const mt_image coded = mt_level_image(&blocks, 0);
    mt_encoder encoder;
    const bool done = mt_open_encoder(call, &blocks, goal, &encoder) &&
                      mt_try_encoding(&encoder, &before, &coded, &after);
    mt_close_encoder(&encoder);
    if (!done)
        return false;
    const size_t texels = (size_t)taken.width * taken.height;
    *error = plain->format == MULTUM_FORMAT_RGBA16F
                 ? hdr_error((const uint16_t *)before.data, (const uint16_t *)after.data, texels)
                 : ldr_error(before.data, after.data, texels, goal);
    mt_release(call, after.data), mt_release(call, coded.data), mt_release(call, before.data);
    return true;
}

static int area_of(multum_format format) {
    return mt_format_of(format)->block_width * mt_format_of(format)->block_height;
}

/* The last of formats `low` up to `high` that is likely to reach the floor, or else the first. On
 * most pictures the PSNR is nearly linear in the inverse of a block's side. */
static int guess_from(mt_astc_choice known, float floor, const multum_format *formats, int low,
                      int high) {
    static const double slope = 97;
    const double least = 1 / sqrt(area_of(known.format)) + (floor - known.decibels) / slope;
    while (low + 1 < high && 1 / sqrt(area_of(formats[low + 1])) >= least)
        low++;
    return low;
}

bool mt_astc_choose(mt_call *call, const multum_texture *plain, mt_block_goal goal, uint32_t sizes,
                    float floor, mt_astc_choice *choice) {
    const multum_format first = plain->format == MULTUM_FORMAT_RGBA16F ? MULTUM_FORMAT_ASTC_4X4_HDR
                                                                       : MULTUM_FORMAT_ASTC_4X4;
    multum_format formats[SIZES];
    int low = 0, high = 0;
    for (int i = 0; i < SIZES; i++) {
        if (!(sizes >> i & 1))
            continue;
        int at = high++;
        for (; at > 0 && area_of(formats[at - 1]) > area_of(first + i); at--)
            formats[at] = formats[at - 1];
        formats[at] = first + i;
    }
    /* The best effort does no worse than the default, and takes far longer. */
    if (goal.effort == MULTUM_EFFORT_BEST)
        goal.effort = MULTUM_EFFORT_DEFAULT;
    enum { USUAL_MEASURES = 4 };
    if (!mt_start_stage(call, "choose", USUAL_MEASURES))
        return false;
    /* Quality falls as blocks grow, so each measure rules out those on one side of it. */
    for (int middle = high / 3; low < high;) {
        double error;
        mt_begin_trial(call);
        const bool measured = measure(call, plain, formats[middle], goal, &error);
        if (!mt_end_trial(call, 1) || !measured)
            return false;
        /* Rounded, so that the last bit of a C library's logarithm decides nothing. */
        const float decibels = error > 0 ? (float)(round(-100 * log10(error)) / 10) : INFINITY;
        if (decibels >= floor || middle == 0)
            *choice = (mt_astc_choice){formats[middle], decibels};
        if (decibels >= floor)
            low = middle + 1;
        else
            high = middle;
        middle = guess_from((mt_astc_choice){formats[middle], decibels}, floor, formats, low, high);
    }
    return true;
}
