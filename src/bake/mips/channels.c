#include "bake/mips/channels.h"

#include "mip/coverage/coverage.h"
#include "mip/highlight/roughness.h"
#include "mip/pick.h"
#include "texture/convert.h"

#include <string.h>

bool mt_refines_channels(const mt_base *base) {
    return base->normals.data || mt_plan_has(base->plan, MULTUM_MEANING_COVERAGE) ||
           mt_picks_values(&base->plan->options);
}

static bool row_channels_are_equal(const mt_image *image, int y, int first, int second) {
    const mt_format *format = mt_format_of(image->format);
    const size_t size = (size_t)mt_sample_size(format->sample);
    const uint8_t *texel = mt_row(image, y);
    unsigned differences = 0;
    if (image->format == MULTUM_FORMAT_RGBA8) { /* a loop that the compiler vectorises */
        for (size_t x = 0; x < (size_t)image->width; x++) {
            uint32_t word;
            memcpy(&word, texel + 4 * x, sizeof word);
            differences |= (word >> 8 * first ^ word >> 8 * second) & 0xFF;
        }
    } else {
        for (int x = 0; x < image->width; x++, texel += format->block_size)
            differences |= memcmp(texel + first * size, texel + second * size, size) != 0;
    }
    return !differences;
}

static bool channels_are_equal(const mt_image *image, int first, int second) {
    for (int y = 0; y < image->height; y++)
        if (!row_channels_are_equal(image, y, first, second))
            return false;
    return true;
}

/* The earlier channel of which this one is a copy, with the same meaning, or -1. A grey map is
 * often saved as RGB, and is then worked out once. */
static int original_of(const multum_meaning *meanings, const mt_image *base, int channel) {
    for (int earlier = 0; earlier < channel; earlier++)
        if (meanings[earlier] == meanings[channel] && channels_are_equal(base, earlier, channel))
            return earlier;
    return -1;
}

static bool copy_channel(mt_call *call, const mt_pyramid *pyramid, int from, int to) {
    for (int i = 1; i < pyramid->count; i++) {
        const mt_image *level = &pyramid->levels[i];
        if (!mt_move_channel(call, (mt_channel){level, from}, (mt_channel){level, to}, 1, 0))
            return false;
    }
    return true;
}

static bool refine_channel(mt_call *call, const mt_base *base, const mt_pyramid *pyramid,
                           int channel) {
    const multum_bake_options *options = &base->plan->options;
    const multum_meaning meaning = options->channels[channel];
    const bool is_gloss = meaning == MULTUM_MEANING_GLOSS;
    const bool widens = base->normals.data && (meaning == MULTUM_MEANING_ROUGHNESS || is_gloss);
    if (!widens && meaning != MULTUM_MEANING_COVERAGE)
        return true;
    const int original = original_of(options->channels, &pyramid->levels[0], channel);
    if (original >= 0)
        return copy_channel(call, pyramid, original, channel);
    if (!widens)
        return mt_keep_coverage(call, pyramid, channel, options->cutoff);
    const mt_widening widening = {
        .normals = base->normals,
        .coding = base->normal_coding,
        .factor = mt_roughness_factor(options),
        .gloss = is_gloss,
        .toksvig = options->widening == MULTUM_WIDENING_TOKSVIG,
    };
    return mt_widen_roughness(call, pyramid, channel, &widening);
}

bool mt_refine_channels(mt_call *call, const mt_base *base, const mt_pyramid *pyramid) {
    for (int channel = 0; channel < 4 && pyramid->count > 1; channel++)
        if (!refine_channel(call, base, pyramid, channel))
            return false;
    return mt_pick_levels(call, pyramid, base->plan->options.channels);
}
