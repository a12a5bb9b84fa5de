#include "bake/levels.h"

#include "base/memory.h"
#include "mip/chain.h"
#include "mip/spread.h"

typedef struct build {
    mt_call *call;
    const mt_plan *plan;
    const mt_image *base;
    mt_recoding_request request;
    mt_image levels[MULTUM_MAX_LEVELS]; /* counted from the base; those left out have no data */
    int end_level;
    unsigned findings;
} build;

/* Spreading colour works down from 1x1, so it needs the levels that the texture leaves out. */
static bool add_missing_levels(build *b, multum_texture *tail) {
    const mt_image *last = &b->levels[b->end_level - 1];
    *tail = (multum_texture){
        .format = last->format, .width = (uint32_t)last->width, .height = (uint32_t)last->height};
    if (!mt_layout(b->call, tail) || !mt_allocate_levels(b->call, tail, 1))
        return false;
    for (uint32_t i = 1; i < tail->level_count; i++)
        b->levels[b->end_level++] = mt_level_image(tail, i);
    return true;
}

/* Repeating the edge texel would give it extra weight, and the mean would drift. */
static multum_wrap filter_wrap(const mt_plan *plan, multum_wrap wrap) {
    return plan->options.role != MULTUM_ROLE_COLOR && wrap == MULTUM_WRAP_CLAMP ? MULTUM_WRAP_MIRROR
                                                                                : wrap;
}

static bool filter_levels(build *b, mt_weighting weighting, bool opaque) {
    b->request.weighting = weighting;
    const mt_plan *plan = b->plan;
    mt_chain chain = {.source = *b->base,
                      .recoding = mt_plan_recoding(b->request),
                      .filter = plan->filter,
                      .wrap_u = filter_wrap(plan, plan->options.wrap_u),
                      .wrap_v = filter_wrap(plan, plan->options.wrap_v),
                      .count = b->end_level - 1,
                      .targets = &b->levels[1]};
    if (opaque)
        chain.recoding.load.planes = chain.recoding.store.planes = 3;
    if (plan->options.role != MULTUM_ROLE_DATA)
        chain.recoding.store.low = 0;
    return mt_make_chain(b->call, &chain, &b->findings);
}

static bool filter_by_alpha(build *b, multum_bake_report *report) {
    const mt_weighting weighting = b->request.weighting;
    /* Most alpha channels are opaque, and the others soon show it. Trying that first saves a plane,
     * and gives an opaque RGBA file the same bytes as an RGB one. */
    if (b->end_level > 1 && mt_format_of(b->request.from)->channels == 4) {
        if (!filter_levels(b, MT_WEIGHT_NONE, true))
            return false;
        if (!(b->findings & MT_SAW_TRANSLUCENT))
            return true;
    }
    if (!filter_levels(b, weighting, false))
        return false;
    /* Some programs write an unused alpha as 0. Weighting by it would erase the picture. */
    report->alpha_empty =
        weighting == MT_WEIGHT_IN_PLANES && b->end_level > 1 && !(b->findings & MT_SAW_VISIBLE);
    return !report->alpha_empty || filter_levels(b, MT_WEIGHT_NONE, false);
}

static bool fill_level_0(const build *b) {
    const mt_image *level = &b->levels[0];
    if (!level->data || level->data == b->base->data)
        return true;
    if (mt_plan_keeps_base(b->plan))
        return mt_copy_image(b->call, b->base, level);
    /* Unfiltered texels need linear light only to be multiplied or to change their curve. */
    mt_recoding_request request = b->request;
    if (request.weighting != MT_WEIGHT_MULTIPLY) {
        request.weighting = MT_WEIGHT_NONE;
        if (request.from_srgb == request.to_srgb)
            request.from_srgb = request.to_srgb = false;
    }
    const mt_recoding recoding = mt_plan_recoding(request);
    return mt_convert(b->call, b->base, level, &recoding);
}

/* The chain has only noticed such values; this counts them, and mends a level 0 that was copied. */
static bool account_for_floats(const build *b, multum_bake_report *report) {
    const mt_coding load = mt_plan_recoding(b->request).load;
    if (!mt_is_float(load.sample) || (b->end_level > 1 && !(b->findings & MT_SAW_OUT_OF_RANGE)))
        return true;
    const bool copied = mt_plan_keeps_base(b->plan);
    mt_float_counts counts = {0};
    if (!mt_survey_floats(b->call, copied ? &b->levels[0] : b->base, &load, copied, &counts))
        return false;
    report->not_finite = counts.not_finite;
    report->clamped = counts.out_of_range;
    return true;
}

static bool spread_hidden_color(const build *b) {
    const mt_plan *plan = b->plan;
    if (b->request.weighting != MT_WEIGHT_IN_PLANES || !(b->findings & MT_SAW_TRANSLUCENT))
        return true;
    const bool rings = mt_filter_rings(plan->filter);
    /* A level that was converted may have rounded a faint alpha to 0. */
    const bool level_0_hides = b->findings & MT_SAW_HIDDEN || !mt_plan_keeps_base(plan);
    for (int i = b->end_level - 1; i >= (int)plan->first_level && (i > 0 || level_0_hides); i--) {
        const mt_spread_level level = {.image = b->levels[i],
                                       .parent =
                                           i + 1 < b->end_level ? b->levels[i + 1] : (mt_image){0},
                                       .wrap_u = plan->options.wrap_u,
                                       .wrap_v = plan->options.wrap_v,
                                       .mend_faint = rings && i > 0};
        if (!mt_spread(b->call, &level))
            return false;
    }
    return true;
}

bool mt_build_levels(mt_call *call, const mt_plan *plan, const mt_image *base,
                     const multum_texture *plain, multum_bake_report *report) {
    build b = {.call = call,
               .plan = plan,
               .base = base,
               .request = plan->recoding,
               .end_level = (int)(plan->first_level + plain->level_count)};
    for (uint32_t i = 0; i < plain->level_count; i++)
        b.levels[plan->first_level + i] = mt_level_image(plain, i);
    multum_texture tail = {0};
    if ((b.request.weighting == MT_WEIGHT_IN_PLANES && !add_missing_levels(&b, &tail)) ||
        !filter_by_alpha(&b, report))
        return false;
    report->color_spread = b.request.weighting == MT_WEIGHT_IN_PLANES && b.findings & MT_SAW_HIDDEN;
    const bool done = fill_level_0(&b) && account_for_floats(&b, report) && spread_hidden_color(&b);
    mt_release(call, tail.levels[1].data);
    return done;
}
