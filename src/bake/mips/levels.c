/* The levels of an image are made in four steps. The chain filters every level below the base, in
 * floats, and rounds each once. Level 0 is then converted from the base, unless it is the base.
 * Colour that alpha hides is dilated, so that bilinear filtering draws no halo. Last, channels that
 * are more than a mean are made again (channels.c). */
#include "bake/mips/levels.h"

#include "bake/mips/channels.h"
#include "base/memory.h"
#include "mip/atlas/opacity.h"
#include "mip/dilate.h"
#include "mip/highlight/normal.h"
#include "texture/stack.h"

static bool start_levels(mt_levels *levels, const multum_texture *plain, uint32_t depth) {
    const mt_base *base = levels->base;
    const mt_plan *plan = base->plan;
    const uint32_t width = (uint32_t)base->image.width;
    const uint32_t height = (uint32_t)base->image.height;
    const uint32_t first = base->first_level;
    const uint32_t end = first + plain->level_count;
    /* Dilation starts from 1x1, so it needs the levels past the texture's last. The channels'
     * passes and an atlas start from the base, so they need those before its first. */
    const uint32_t count =
        levels->weighting == MT_WEIGHT_IN_PLANES ? mt_full_level_count(width, height, depth) : end;
    const bool needs_early_levels = mt_plan_widens(plan) || mt_refines_channels(base) ||
                                    mt_atlas_is_given(&plan->options.atlas);
    levels->pyramid = (mt_pyramid){.levels = {base->image},
                                   .count = (int)count,
                                   .wrap_u = plan->options.wrap_u,
                                   .wrap_v = plan->options.wrap_v};
    for (uint32_t i = 0; i < count; i++) {
        mt_image *level = i ? &levels->pyramid.levels[i] : &levels->level_0;
        if (i >= first && i < end) {
            *level = mt_level_image(plain, i - first);
            continue;
        }
        *level = (mt_image){.width = (int)mt_level_side(width, i),
                            .height = (int)mt_level_side(height, i),
                            .format = plain->format};
        const bool is_needed = i >= end || (i > 0 && needs_early_levels);
        const int images = (int)(plain->faces * mt_level_side(depth, i));
        if (is_needed && !mt_allocate_stack(levels->call, level, images))
            return false;
        levels->spare[i] = level->data;
    }
    return true;
}

bool mt_start_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     uint32_t depth, mt_levels *levels) {
    *levels = (mt_levels){.call = call, .base = base, .weighting = base->plan->recoding.weighting};
    return start_levels(levels, plain, depth);
}

void mt_end_levels(const mt_levels *levels) {
    for (int i = levels->pyramid.count - 1; i > 0; i--)
        if (levels->spare[i])
            mt_release(levels->call, levels->spare[i]);
}

/* Filtering */

static mt_recoding_request request_of(const mt_levels *levels) {
    mt_recoding_request request = levels->base->plan->recoding;
    request.weighting = levels->weighting;
    return request;
}

/* Repeating the edge texel would give it extra weight, and the mean would drift. */
multum_wrap mt_filter_wrap(const mt_plan *plan, multum_wrap wrap) {
    const bool keeps_mean = !plan->is_light || plan->options.role == MULTUM_ROLE_HDR;
    return keeps_mean && wrap == MULTUM_WRAP_CLAMP ? MULTUM_WRAP_MIRROR : wrap;
}

/* With `assumes_opaque`, only three channels are filtered. */
static bool run_chain(mt_levels *levels, mt_weighting weighting, bool assumes_opaque) {
    const mt_plan *plan = levels->base->plan;
    const mt_pyramid *pyramid = &levels->pyramid;
    levels->weighting = weighting;
    mt_chain chain = {.source = pyramid->levels[0],
                      .recoding = mt_plan_recoding(request_of(levels)),
                      .filter = plan->filter,
                      .premultiplied = weighting != MT_WEIGHT_NONE || plan->shape.premultiplied,
                      .wrap_u = mt_filter_wrap(plan, pyramid->wrap_u),
                      .wrap_v = mt_filter_wrap(plan, pyramid->wrap_v),
                      .count = pyramid->count - 1,
                      .targets = &pyramid->levels[1]};
    if (plan->is_light)
        chain.recoding.store.low = 0;
    if (assumes_opaque) {
        chain.recoding.load.planes = 3;
        chain.recoding.store.planes = 3;
    }
    if (levels->make_chain)
        return levels->make_chain(levels->user, &chain, &levels->findings);
    if (mt_fits_normals(plan))
        return mt_fit_normals(levels->call, &chain, &levels->findings);
    return mt_make_chain(levels->call, &chain, &levels->findings);
}

bool mt_filter_levels(mt_levels *levels, multum_bake_report *report) {
    const mt_recoding_request request = request_of(levels);
    const bool has_levels = levels->pyramid.count > 1;
    /* Most alpha channels are opaque, and the others soon show it. Trying that first saves a plane,
     * and gives an opaque RGBA file the same bytes as an RGB one. */
    if (has_levels && mt_format_of(request.from)->channels == 4 && !request.normal.store_length) {
        if (!run_chain(levels, MT_WEIGHT_NONE, true))
            return false;
        if (!(levels->findings & MT_SAW_TRANSLUCENT))
            return true;
    }
    if (!run_chain(levels, request.weighting, false))
        return false;
    if (request.weighting != MT_WEIGHT_IN_PLANES || !has_levels ||
        levels->findings & MT_SAW_VISIBLE)
        return true;
    /* Some programs write an unused alpha as 0. Weighting by it would erase the picture. */
    report->alpha_empty = true;
    return run_chain(levels, MT_WEIGHT_NONE, false);
}

/* Level 0 */

static bool convert_level_0(const mt_levels *levels) {
    const mt_image *level = &levels->level_0;
    const mt_image *base = &levels->pyramid.levels[0];
    if (!level->data || level->data == base->data)
        return true;
    if (mt_base_is_stored(levels->base))
        return mt_copy_image(levels->call, base, level);
    /* Unfiltered texels need linear light only to be multiplied or to change their curve. */
    mt_recoding_request request = request_of(levels);
    request.srgb_channels = 0;
    if (request.weighting != MT_WEIGHT_MULTIPLY) {
        request.weighting = MT_WEIGHT_NONE;
        if (request.from_srgb == request.to_srgb) {
            request.from_srgb = false;
            request.to_srgb = false;
        }
    }
    /* They are decoded as normals only to gain a z, or to lose their sign. */
    const mt_format *format = mt_format_of(level->format);
    const bool gains_z = request.normal.rebuild_z && format->channels == 4;
    const bool loses_sign = request.normal.is_signed && !mt_is_float(format->sample);
    if (!gains_z && !loses_sign)
        request.normal = (mt_normal_coding){0};
    const mt_recoding recoding = mt_plan_recoding(request);
    return mt_convert(levels->call, base, level, &recoding);
}

/* The chain only notices floats that are not finite or not in range. This counts them, and makes
 * them finite in a level 0 that was copied. */
static bool count_bad_floats(const mt_levels *levels, multum_bake_report *report) {
    const mt_recoding_request request = request_of(levels);
    const bool chain_saw_none =
        levels->pyramid.count > 1 && !(levels->findings & MT_SAW_OUT_OF_RANGE);
    if (!mt_is_float(mt_format_of(request.from)->sample) || chain_saw_none)
        return true;
    const mt_coding load = mt_plan_recoding(request).load;
    const bool copied = mt_base_is_stored(levels->base);
    mt_float_counts counts = {0};
    if (!mt_survey_floats(levels->call, copied ? &levels->level_0 : &levels->pyramid.levels[0],
                          &load, copied, &counts))
        return false;
    report->not_finite += counts.not_finite;
    report->clamped += counts.out_of_range;
    return true;
}

bool mt_fill_level_0(const mt_levels *levels, multum_bake_report *report) {
    report->color_spread |=
        levels->weighting == MT_WEIGHT_IN_PLANES && levels->findings & MT_SAW_HIDDEN;
    return convert_level_0(levels) && count_bad_floats(levels, report);
}

bool mt_store_unfiltered(mt_call *call, const mt_base *base, mt_image first, int count,
                         multum_bake_report *report) {
    const mt_base whole = {.plan = base->plan, .image = mt_whole_stack(base->image, count)};
    const mt_levels levels = {.call = call,
                              .base = &whole,
                              .pyramid = {.levels = {whole.image}, .count = 1},
                              .level_0 = mt_whole_stack(first, count),
                              .weighting = base->plan->recoding.weighting};
    return mt_fill_level_0(&levels, report);
}

/* Refining */

bool mt_plan_dilation(const mt_levels *levels, int index, mt_dilation *dilation) {
    const mt_base *base = levels->base;
    const mt_pyramid *pyramid = &levels->pyramid;
    *dilation = (mt_dilation){
        .image = index ? pyramid->levels[index] : levels->level_0,
        .parent = index + 1 < pyramid->count ? pyramid->levels[index + 1] : (mt_image){0},
        .wrap_u = pyramid->wrap_u,
        .wrap_v = pyramid->wrap_v,
        .replace_faint = mt_filter_rings(base->plan->filter) && index > 0,
    };
    /* A level that was converted may have rounded a faint alpha to 0. */
    const bool level_0_hides = levels->findings & MT_SAW_HIDDEN || !mt_base_is_stored(base);
    return mt_may_hide_color(levels) && index >= (int)base->first_level &&
           (index > 0 || level_0_hides);
}

bool mt_refine_levels(const mt_levels *levels, multum_bake_report *report) {
    if (!mt_fill_level_0(levels, report))
        return false;
    mt_dilation dilation;
    for (int i = levels->pyramid.count - 1; i >= 0 && mt_plan_dilation(levels, i, &dilation); i--)
        if (!mt_dilate(levels->call, &dilation))
            return false;
    return mt_is_plain_color(levels) ||
           mt_refine_channels(levels->call, levels->base, &levels->pyramid);
}

bool mt_build_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     multum_bake_report *report) {
    mt_levels levels = {.call = call, .base = base, .weighting = base->plan->recoding.weighting};
    /* A lone level 0 needs a chain only to dilate hidden colour, so an opaque one needs none. */
    const bool is_lone = plain->level_count == 1 && base->first_level == 0;
    if (is_lone && levels.weighting == MT_WEIGHT_IN_PLANES && mt_alpha_is_one(call, &base->image))
        levels.weighting = MT_WEIGHT_NONE;
    const bool done = start_levels(&levels, plain, 1) && mt_filter_levels(&levels, report) &&
                      mt_refine_levels(&levels, report);
    mt_end_levels(&levels);
    return done;
}

void mt_add_findings(multum_bake_report *total, const multum_bake_report *part) {
    total->not_finite += part->not_finite;
    total->clamped += part->clamped;
    total->color_spread |= part->color_spread;
    total->alpha_empty |= part->alpha_empty;
}
