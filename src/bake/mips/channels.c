#include "bake/mips/channels.h"

#include "bake/options.h"
#include "mip/coverage/coverage.h"
#include "mip/highlight/roughness.h"
#include "mip/pick.h"
#include "texture/convert.h"

#include <string.h>

bool mt_refines_channels(const mt_plan *plan) {
    bool refines = mt_plan_widens(plan) || mt_plan_has(plan, MULTUM_MEANING_COVERAGE);
    for (int c = 0; c < 4; c++)
        refines |= mt_meaning_picks(plan->options.channels[c]);
    return refines;
}

static bool channels_are_equal(const mt_image *image, int a, int b) {
    const mt_format *format = mt_format_of(image->format);
    const size_t size = (size_t)mt_sample_size(format->sample);
    for (int y = 0; y < image->height; y++) {
        const uint8_t *texel = mt_row(image, y);
        unsigned differences = 0;
        if (image->format == MULTUM_FORMAT_RGBA8) { /* a loop that the compiler vectorises */
            for (size_t x = 0; x < (size_t)image->width; x++) {
                uint32_t word;
                memcpy(&word, texel + 4 * x, sizeof word);
                differences |= (word >> 8 * a ^ word >> 8 * b) & 0xFF;
            }
        } else {
            for (int x = 0; x < image->width; x++, texel += format->block_size)
                differences |= memcmp(texel + a * size, texel + b * size, size) != 0;
        }
        if (differences)
            return false;
    }
    return true;
}

/* A grey map is often saved as RGB, and is then worked out once. Returns -1 if `c` is no copy. */
static int original_of(const multum_meaning *meanings, const mt_image *base, int c) {
    for (int earlier = 0; earlier < c; earlier++)
        if (meanings[earlier] == meanings[c] && channels_are_equal(base, earlier, c))
            return earlier;
    return -1;
}

static bool refine_channel(mt_call *call, const mt_base *base, const mt_pyramid *pyramid, int c) {
    const multum_bake_options *options = &base->plan.options;
    const multum_meaning meaning = options->channels[c];
    const mt_widening widening = {
        .normals = base->normals,
        .coding = base->normal_coding,
        .factor = mt_roughness_factor(options),
        .gloss = meaning == MULTUM_MEANING_GLOSS,
        .toksvig = options->widening == MULTUM_WIDENING_TOKSVIG,
    };
    const bool widens =
        base->normals.data && (meaning == MULTUM_MEANING_ROUGHNESS || widening.gloss);
    if (!widens && meaning != MULTUM_MEANING_COVERAGE)
        return true;
    const int original = original_of(options->channels, &pyramid->levels[0], c);
    if (original < 0)
        return widens ? mt_widen_roughness(call, pyramid, c, &widening)
                      : mt_keep_coverage(call, pyramid, c, options->cutoff);
    for (const mt_image *level = &pyramid->levels[1]; level < pyramid->levels + pyramid->count;
         level++)
        if (!mt_move_channel(call, (mt_channel){level, original}, (mt_channel){level, c}, 1, 0))
            return false;
    return true;
}

bool mt_refine_channels(mt_call *call, const mt_base *base, const mt_pyramid *pyramid) {
    for (int c = 0; c < 4 && pyramid->count > 1; c++)
        if (!refine_channel(call, base, pyramid, c))
            return false;
    return mt_pick_levels(call, pyramid, base->plan.options.channels);
}
