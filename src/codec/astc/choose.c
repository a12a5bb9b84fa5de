#include "codec/astc/choose.h"

#include "base/memory.h"
#include "codec/astc/encode.h"
#include "codec/astc/library.h"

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

/* Of the halves' bits, which are nearly their logarithm. */
static bool measure_hdr(mt_call *call, const multum_texture *taken, const multum_texture *blocks,
                        double *error) {
    const mt_image coded = mt_level_image(blocks, 0);
    mt_image decoded = mt_level_image(taken, 0);
    if (!mt_astc_encode_hdr(call, taken, blocks, MULTUM_EFFORT_FAST, false) ||
        !mt_allocate_image(call, &decoded) || !mt_astc_decode(call, &coded, false, &decoded))
        return false;
    const uint16_t *before = taken->levels[0].data, *after = (const uint16_t *)decoded.data;
    *error = 0;
    for (size_t i = 0; i < taken->levels[0].size / 2; i++) {
        const double miss =
            i % 4 < 3 ? ((before[i] & 0x8000 ? 0 : before[i]) - after[i]) / (double)0x7BFF : 0;
        *error += miss * miss / 3;
    }
    mt_release(call, decoded.data);
    return true;
}

static bool measure_ldr(mt_call *call, const multum_texture *taken, const multum_texture *blocks,
                        mt_block_goal goal, double *error) {
    const uint8_t *texels = taken->levels[0].data;
    int channels = goal.rebuilds_z ? 2 : 3;
    for (size_t i = 3; i < taken->levels[0].size && channels == 3; i += 4)
        channels += texels[i] != 255;
    uint64_t squares = 0;
    const bool done = mt_astc_encode(call, taken, blocks, goal, &squares);
    *error = (double)squares / (255 * 255 * channels);
    return done;
}

/* `error` is the mean square, with white as 1. */
static bool measure(mt_call *call, const multum_texture *plain, multum_format format,
                    mt_block_goal goal, double *error) {
    multum_texture taken;
    if (!take_sample(call, plain, format, goal.alpha_hides, &taken))
        return false;
    multum_texture blocks = mt_shape_of(&taken);
    blocks.format = format;
    if (!mt_layout(call, &blocks) || !mt_allocate_levels(call, &blocks, 0) ||
        !(plain->format == MULTUM_FORMAT_RGBA16F ? measure_hdr(call, &taken, &blocks, error)
                                                 : measure_ldr(call, &taken, &blocks, goal, error)))
        return false;
    *error /= taken.width * taken.height;
    mt_release(call, blocks.levels[0].data), mt_release(call, taken.levels[0].data);
    return true;
}

static int area_of(multum_format format) {
    return mt_format_of(format)->block_width * mt_format_of(format)->block_height;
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
    /* The measure is plain PSNR, as far as alpha shows it. Best does no worse than the default. */
    goal = (mt_block_goal){goal.effort == MULTUM_EFFORT_FAST ? goal.effort : MULTUM_EFFORT_DEFAULT,
                           .alpha_hides = goal.alpha_hides, .rebuilds_z = goal.rebuilds_z};
    /* Quality falls as blocks grow, so a bisection finds the last that passes. */
    while (low < high) {
        const int middle = (low + high) / 2;
        double error;
        if (!measure(call, plain, formats[middle], goal, &error))
            return false;
        /* Rounded, so that the last bit of a C library's logarithm decides nothing. */
        const float decibels = error > 0 ? (float)(round(-100 * log10(error)) / 10) : INFINITY;
        if (decibels >= floor || middle == 0)
            *choice = (mt_astc_choice){formats[middle], decibels};
        if (decibels >= floor)
            low = middle + 1;
        else
            high = middle;
    }
    return true;
}
