#include "bake/mips/levels.h"

#include "bake/mips/channels.h"
#include "base/memory.h"
#include "mip/atlas/opacity.h"
#include "mip/dilate.h"
#include "mip/highlight/normal.h"
#include "texture/stack.h"

bool mt_start_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     uint32_t depth, mt_levels *levels) {
    const mt_plan *plan = &base->plan;
    const int first = (int)plan->first_level, end = first + (int)plain->level_count;
    const uint32_t width = (uint32_t)base->image.width, height = (uint32_t)base->image.height;
    /* Spreading colour works down from 1x1, and the channels' passes up from the base. */
    const bool spreads = plan->recoding.weighting == MT_WEIGHT_IN_PLANES;
    const bool needs_first = mt_refines_channels(plan) || mt_atlas_is_given(&plan->options.atlas);
    *levels = (mt_levels){
        call, base, .weighting = plan->recoding.weighting,
        .pyramid = {.levels = {base->image},
                    .count = spreads ? (int)mt_full_level_count(width, height, depth) : end,
                    .wrap_u = plan->options.wrap_u,
                    .wrap_v = plan->options.wrap_v}};
    for (int i = 0; i < levels->pyramid.count; i++) {
        mt_image *level = i ? &levels->pyramid.levels[i] : &levels->level_0;
        *level = (mt_image){.width = (int)mt_level_side(width, (uint32_t)i),
                            .height = (int)mt_level_side(height, (uint32_t)i),
                            .format = plain->format};
        if (i >= first && i < end) {
            *level = mt_level_image(plain, (uint32_t)(i - first));
        } else if (i >= end || (i > 0 && needs_first)) {
            if (!mt_allocate_stack(call, level,
                                   (int)(plain->faces * mt_level_side(depth, (uint32_t)i))))
                return false;
            levels->spare[i] = level->data;
        }
    }
    return true;
}

void mt_end_levels(const mt_levels *levels) {
    for (int i = levels->pyramid.count; i-- > 1;)
        if (levels->spare[i])
            mt_release(levels->call, levels->spare[i]);
}

static mt_recoding_request request_of(const mt_levels *levels) {
    mt_recoding_request request = levels->base->plan.recoding;
    request.weighting = levels->weighting;
    return request;
}

/* Repeating the edge texel would give it extra weight, and the mean would drift. */
static multum_wrap filter_wrap(const mt_plan *plan, multum_wrap wrap) {
    const bool keeps_mean = !plan->is_light || plan->options.role == MULTUM_ROLE_HDR;
    return keeps_mean && wrap == MULTUM_WRAP_CLAMP ? MULTUM_WRAP_MIRROR : wrap;
}

mt_chain mt_plan_chain(const mt_levels *levels) {
    const mt_plan *plan = &levels->base->plan;
    const mt_pyramid *pyramid = &levels->pyramid;
    mt_chain chain = {.source = pyramid->levels[0],
                      .recoding = mt_plan_recoding(request_of(levels)),
                      .filter = plan->filter,
                      .premultiplied =
                          levels->weighting != MT_WEIGHT_NONE || plan->shape.premultiplied,
                      .wrap_u = filter_wrap(plan, pyramid->wrap_u),
                      .wrap_v = filter_wrap(plan, pyramid->wrap_v),
                      .count = pyramid->count - 1,
                      .targets = &pyramid->levels[1]};
    if (plan->is_light)
        chain.recoding.store.low = 0;
    return chain;
}

static bool run_chain(mt_levels *levels, mt_weighting weighting, bool opaque) {
    const multum_bake_options *options = &levels->base->plan.options;
    levels->weighting = weighting;
    mt_chain chain = mt_plan_chain(levels);
    if (opaque)
        chain.recoding.load.planes = chain.recoding.store.planes = 3;
    if (levels->make_chain)
        return levels->make_chain(levels->user, &chain, &levels->findings);
    return options->role == MULTUM_ROLE_NORMAL && options->filter == MULTUM_FILTER_FIT
               ? mt_fit_normals(levels->call, &chain, &levels->findings)
               : mt_make_chain(levels->call, &chain, &levels->findings);
}

bool mt_filter_levels(mt_levels *levels, multum_bake_report *report) {
    const mt_recoding_request *request = &levels->base->plan.recoding;
    const bool has_levels = levels->pyramid.count > 1;
    /* Most alpha channels are opaque, and the others soon show it. Trying that first saves a plane,
     * and gives an opaque RGBA file the same bytes as an RGB one. */
    if (has_levels && mt_format_of(request->from)->channels == 4 && !request->normal.store_length) {
        if (!run_chain(levels, MT_WEIGHT_NONE, true))
            return false;
        if (!(levels->findings & MT_SAW_TRANSLUCENT))
            return true;
    }
    if (!run_chain(levels, request->weighting, false))
        return false;
    /* Some programs write an unused alpha as 0. Weighting by it would erase the picture. */
    const bool empty = request->weighting == MT_WEIGHT_IN_PLANES && has_levels &&
                       !(levels->findings & MT_SAW_VISIBLE);
    report->alpha_empty |= empty;
    return !empty || run_chain(levels, MT_WEIGHT_NONE, false);
}

static bool fill_level_0(const mt_levels *levels) {
    const mt_image *level = &levels->level_0, *base = &levels->pyramid.levels[0];
    if (!level->data)
        return true;
    if (mt_plan_keeps_base(&levels->base->plan) || level->data == base->data)
        return level->data == base->data || mt_copy_image(levels->call, base, level);
    /* Unfiltered texels need linear light only to be multiplied or to change their curve. */
    mt_recoding_request request = request_of(levels);
    request.srgb_channels = 0;
    if (request.weighting != MT_WEIGHT_MULTIPLY) {
        request.weighting = MT_WEIGHT_NONE;
        if (request.from_srgb == request.to_srgb)
            request.from_srgb = request.to_srgb = false;
    }
    const mt_format *format = mt_format_of(level->format);
    if (!(request.normal.rebuild_z && format->channels == 4) &&
        !(request.normal.is_signed && !mt_is_float(format->sample)))
        request.normal = (mt_normal_coding){0};
    const mt_recoding recoding = mt_plan_recoding(request);
    return mt_convert(levels->call, base, level, &recoding);
}

/* The chain has only noticed such values; this counts them, and mends a level 0 that was copied. */
static bool account_for_floats(const mt_levels *levels, multum_bake_report *report) {
    const mt_coding load = mt_plan_recoding(request_of(levels)).load;
    if (!mt_is_float(load.sample) ||
        (levels->pyramid.count > 1 && !(levels->findings & MT_SAW_OUT_OF_RANGE)))
        return true;
    const bool copied = mt_plan_keeps_base(&levels->base->plan);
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
    return fill_level_0(levels) && account_for_floats(levels, report);
}

bool mt_plan_dilation(const mt_levels *levels, int i, mt_dilation *level) {
    const mt_plan *plan = &levels->base->plan;
    const mt_pyramid *pyramid = &levels->pyramid;
    *level =
        (mt_dilation){.image = i ? pyramid->levels[i] : levels->level_0,
                      .parent = i + 1 < pyramid->count ? pyramid->levels[i + 1] : (mt_image){0},
                      .wrap_u = pyramid->wrap_u,
                      .wrap_v = pyramid->wrap_v,
                      .replace_faint = mt_filter_rings(plan->filter) && i > 0};
    /* A level that was converted may have rounded a faint alpha to 0. */
    const bool level_0_hides = levels->findings & MT_SAW_HIDDEN || !mt_plan_keeps_base(plan);
    return levels->weighting == MT_WEIGHT_IN_PLANES && levels->findings & MT_SAW_TRANSLUCENT &&
           i >= (int)plan->first_level && (i > 0 || level_0_hides);
}

static bool spread_hidden_color(const mt_levels *levels) {
    mt_dilation level;
    for (int i = levels->pyramid.count - 1; i >= 0 && mt_plan_dilation(levels, i, &level); i--)
        if (!mt_dilate(levels->call, &level))
            return false;
    return true;
}

bool mt_refine_levels(const mt_levels *levels, multum_bake_report *report) {
    return mt_fill_level_0(levels, report) && spread_hidden_color(levels) &&
           (mt_is_plain_color(levels) ||
            mt_refine_channels(levels->call, levels->base, &levels->pyramid));
}

bool mt_build_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     multum_bake_report *report) {
    /* A lone level 0 needs a chain only to spread hidden colour, so an opaque one needs none. */
    mt_base planned = *base;
    if (plain->level_count == 1 && !base->plan.first_level &&
        base->plan.recoding.weighting == MT_WEIGHT_IN_PLANES && mt_alpha_is_one(call, &base->image))
        planned.plan.recoding.weighting = MT_WEIGHT_NONE;
    mt_levels levels;
    const bool done = mt_start_levels(call, &planned, plain, 1, &levels) &&
                      mt_filter_levels(&levels, report) && mt_refine_levels(&levels, report);
    mt_end_levels(&levels);
    return done;
}
