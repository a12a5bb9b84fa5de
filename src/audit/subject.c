#include "audit/subject.h"

#include "base/memory.h"
#include "mip/resize.h"

multum_bake_options mt_meaning_only(const multum_bake_options *options) {
    multum_bake_options bake = {.role = options->role,
                                .cutoff = options->cutoff,
                                .wrap_u = options->wrap_u,
                                .wrap_v = options->wrap_v,
                                .detect_wrap = options->detect_wrap,
                                .normal = options->normal,
                                .optional_normal = options->optional_normal,
                                .has_normal_scale = options->has_normal_scale,
                                .normal_scale = options->normal_scale,
                                .has_roughness_factor = options->has_roughness_factor,
                                .roughness_factor = options->roughness_factor,
                                .atlas = options->atlas,
                                .alpha = options->alpha,
                                .ignore_orientation = options->ignore_orientation,
                                .transfer = options->transfer};
    memcpy(bake.channels, options->channels, sizeof bake.channels);
    memcpy(bake.swizzle, options->swizzle, sizeof bake.swizzle);
    return bake;
}

static mt_reading reading_of(mt_normal_coding normal, const mt_image *image) {
    return (mt_reading){.is_signed =
                            normal.is_signed && mt_is_float(mt_format_of(image->format)->sample),
                        .rebuild_z = normal.rebuild_z};
}

static bool make_truth(mt_subject *s) {
    const mt_plan *plan = &s->base.plan;
    const mt_image *image = &s->base.image;
    mt_averaging how = {s->source_srgb, s->source_srgb ? 0 : plan->recoding.srgb_channels,
                        .opaque = image->width > 1 || image->height > 1};
    unsigned seen;
    /* Most alpha channels are opaque, and the others soon show it. */
    if (!mt_make_means(s->call, image, how, &s->source, &seen))
        return false;
    s->is_opaque = how.opaque && !(seen & MT_SAW_TRANSLUCENT);
    how.opaque = false, how.weighted = plan->recoding.weighting;
    if (!s->is_opaque && !mt_make_means(s->call, image, how, &s->source, &seen))
        return false;
    s->weighted = how.weighted && !s->is_opaque && seen & MT_SAW_VISIBLE;
    if (plan->opaque || (how.weighted && !s->weighted))
        s->channels = mt_min(s->channels, 3);
    /* An alpha that is 0 everywhere is unused. */
    if (how.weighted && !s->is_opaque && !s->weighted) {
        how.weighted = false;
        if (!mt_make_means(s->call, image, how, &s->source, &seen))
            return false;
    }
    s->source.reading = reading_of(plan->recoding.normal, image);
    s->source.reading.product = s->weighted ? MT_TIMES_LIGHT : MT_STRAIGHT;
    s->source.reading.is_opacity = s->weighted;
    return true;
}

static bool make_faulty_chains(mt_subject *s) {
    const mt_image *image = &s->base.image;
    const bool is_light = s->base.plan.is_light,
               has_alpha = is_light ? s->weighted : s->channels == 4 && !s->is_normal;
    const mt_averaging in_gamma = {.weighted = s->weighted, .opaque = s->is_opaque},
                       misweighted = {s->source_srgb, .weighted = !is_light};
    unsigned seen;
    if ((s->source_srgb && !mt_make_means(s->call, image, in_gamma, &s->in_gamma, &seen)) ||
        (has_alpha && !s->is_opaque &&
         !mt_make_means(s->call, image, misweighted, &s->misweighted, &seen)))
        return false;
    if (has_alpha && s->is_opaque)
        s->misweighted = s->source;
    s->in_gamma.reading =
        (mt_reading){.curve = MT_DECODE_SRGB, .product = s->weighted ? MT_TIMES_SRGB : MT_STRAIGHT};
    s->misweighted.reading = (mt_reading){.product = is_light ? MT_STRAIGHT : MT_TIMES_LIGHT};
    return true;
}

/* No formula says how much widening is right: Toksvig's asks far too much of a pane with bevels.
 * So the measure is what a bake would add. */
static bool make_widened_chain(mt_subject *s) {
    const mt_image *image = &s->base.image, *normals = &s->base.normals;
    const multum_bake_options options = {
        .role = MULTUM_ROLE_DATA,
        .channels = {s->base.plan.options.channels[s->rough]},
        .wrap_u = s->wrap[0],
        .wrap_v = s->wrap[1],
        .object_space = s->base.normal_coding.object_space,
        .has_roughness_factor = s->base.plan.options.has_roughness_factor,
        .roughness_factor = s->base.plan.options.roughness_factor,
        .normal.image = {normals->data, normals->pitch, (uint32_t)normals->width,
                         (uint32_t)normals->height, normals->format}};
    multum_texture widened = {mt_plain_format(mt_format_of(image->format)->sample, 1),
                              (uint32_t)image->width, (uint32_t)image->height};
    if (!mt_layout(s->call, &widened) || !mt_allocate_levels(s->call, &widened, 0))
        return false;
    const mt_image level_0 = mt_level_image(&widened, 0);
    multum_context inner = *s->call->context;
    return mt_move_channel(s->call, (mt_channel){image, s->rough}, (mt_channel){&level_0}, 1, 0) &&
           mt_pass_on(s->call, multum_generate_levels(&inner, &widened, &options, NULL), &inner) &&
           mt_view_chain(s->call, &widened, &s->widened);
}

static bool make_highlight_chains(mt_subject *s) {
    unsigned seen;
    if (!make_widened_chain(s) ||
        !mt_make_means(s->call, &s->base.normals, (mt_averaging){0}, &s->normals, &seen))
        return false;
    s->normals.reading = reading_of(s->base.normal_coding, &s->base.normals);
    return true;
}

/* Finds the source's level that has the baked size, and stretches the source if it has none. */
static bool match_sizes(mt_subject *s) {
    mt_image *image = &s->base.image;
    const uint32_t width = (uint32_t)image->width, height = (uint32_t)image->height;
    uint32_t first = 0;
    while (mt_level_side(width, first) > s->shape.width ||
           mt_level_side(height, first) > s->shape.height)
        first++;
    s->baked.first = (int)first;
    s->stretched = mt_level_side(width, first) != s->shape.width ||
                   mt_level_side(height, first) != s->shape.height;
    if (!s->stretched)
        return true;
    mt_recoding_request request = s->base.plan.recoding;
    request.to = request.from, request.to_srgb = request.from_srgb;
    mt_resizing job = {*image, *image, mt_plan_recoding(request), s->wrap[0], s->wrap[1]};
    job.to.width = mt_max(image->width, (int)(s->shape.width << first));
    job.to.height = mt_max(image->height, (int)(s->shape.height << first));
    unsigned seen = 0;
    if (!mt_check_sides(s->call, job.to.width, job.to.height) ||
        !mt_allocate_image(s->call, &job.to) || !mt_enlarge(s->call, &job, false, &seen))
        return false;
    if (request.weighting && !(seen & MT_SAW_VISIBLE)) {
        request.weighting = MT_WEIGHT_NONE;
        job.recoding = mt_plan_recoding(request);
        mt_enlarge(s->call, &job, false, &seen);
    }
    mt_release(s->call, s->base.memory);
    *image = job.to, s->base.memory = job.to.data;
    return mt_ok(s->call);
}

static void note_meanings(mt_subject *s) {
    const mt_plan *plan = &s->base.plan;
    for (int c = s->channels - 1; c >= 0; c--) {
        const multum_meaning meaning = plan->options.channels[c];
        if (meaning == MULTUM_MEANING_COVERAGE)
            s->tested = c;
        if (s->base.normals.data &&
            (meaning == MULTUM_MEANING_ROUGHNESS || meaning == MULTUM_MEANING_GLOSS))
            s->rough = c;
    }
}

bool mt_open_subject(mt_call *call, const multum_input *source, const multum_texture *baked,
                     bool states_curve, const multum_audit_options *options, mt_subject *s) {
    *s = (mt_subject){call,
                      MT_KERNELS(mt_value_kernels, call->cpu),
                      MT_KERNELS(mt_lookup_kernels, call->cpu),
                      .shape = mt_shape_of(baked),
                      .tested = -1,
                      .rough = -1};
    const multum_bake_options bake = mt_meaning_only(&options->meant);
    multum_bake_report loaded;
    if (!mt_load_base(call, source, &bake, NULL, &s->base, &loaded))
        return false;
    const mt_plan *plan = &s->base.plan;
    s->wrap[0] = loaded.wrap_u, s->wrap[1] = loaded.wrap_v;
    s->is_hdr = loaded.role == MULTUM_ROLE_HDR, s->is_normal = loaded.role == MULTUM_ROLE_NORMAL;
    s->source_srgb = plan->is_light ? plan->recoding.from_srgb : plan->shape.srgb;
    s->channels = mt_format_of(s->base.image.format)->channels;
    if (s->is_normal)
        s->channels = 2;
    else if (!plan->is_light)
        s->channels = mt_min(s->channels, mt_visible_channels(baked));
    multum_texture tagged = *baked;
    /* Where a file cannot say, the engine is told. */
    tagged.srgb |=
        !states_curve && s->source_srgb && !mt_is_float(mt_format_of(baked->format)->sample);
    s->shape.srgb = tagged.srgb;
    if (mt_atlas_is_given(&bake.atlas))
        s->regions = mt_map_regions(call, &s->base);
    if (!mt_ok(call) || !match_sizes(s) || !make_truth(s))
        return false;
    note_meanings(s);
    return make_faulty_chains(s) && (s->rough < 0 || make_highlight_chains(s)) &&
           mt_view_chain(call, &tagged, &s->baked);
}
