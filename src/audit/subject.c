/* Prepares the subject of an audit. The source is loaded as a bake would load it, so that both
 * agree on its role and meaning, and is box-filtered into the reference chain. The chains that the
 * commonest mistakes would give are made too, so that an error can be traced to its cause. */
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

/* Makes the reference chain, and finds on the way whether the source's alpha is in use. */
static bool make_reference(mt_subject *subject) {
    const mt_plan *plan = subject->base.plan;
    const mt_image *image = &subject->base.image;
    mt_averaging how = {.srgb = subject->source_srgb,
                        .srgb_channels = subject->source_srgb ? 0 : plan->recoding.srgb_channels,
                        .opaque = image->width > 1 || image->height > 1};
    unsigned seen;
    /* Most alpha channels are opaque, and the others soon show it. */
    if (!mt_make_box_chain(subject->call, image, how, &subject->source, &seen))
        return false;
    subject->is_opaque = how.opaque && !(seen & MT_SAW_TRANSLUCENT);
    how.opaque = false;
    how.weighted = plan->recoding.weighting;
    if (!subject->is_opaque &&
        !mt_make_box_chain(subject->call, image, how, &subject->source, &seen))
        return false;
    subject->has_opacity = how.weighted && !subject->is_opaque && seen & MT_SAW_VISIBLE;
    if (plan->opaque || (how.weighted && !subject->has_opacity))
        subject->channels = mt_min(subject->channels, 3);
    /* An alpha that is 0 everywhere is unused. */
    if (how.weighted && !subject->is_opaque && !subject->has_opacity) {
        how.weighted = false;
        if (!mt_make_box_chain(subject->call, image, how, &subject->source, &seen))
            return false;
    }
    subject->source.reading = reading_of(plan->recoding.normal, image);
    subject->source.reading.product = subject->has_opacity ? MT_TIMES_LIGHT : MT_STRAIGHT;
    subject->source.reading.is_opacity = subject->has_opacity;
    return true;
}

static bool make_faulty_chains(mt_subject *subject) {
    const mt_image *image = &subject->base.image;
    const bool is_light = subject->base.plan->is_light;
    const bool has_alpha =
        is_light ? subject->has_opacity : subject->channels == 4 && !subject->is_normal;
    const mt_averaging in_gamma = {.weighted = subject->has_opacity, .opaque = subject->is_opaque};
    const mt_averaging misweighted = {.srgb = subject->source_srgb, .weighted = !is_light};
    unsigned seen;
    if ((subject->source_srgb &&
         !mt_make_box_chain(subject->call, image, in_gamma, &subject->in_gamma, &seen)) ||
        (has_alpha && !subject->is_opaque &&
         !mt_make_box_chain(subject->call, image, misweighted, &subject->misweighted, &seen)))
        return false;
    if (has_alpha && subject->is_opaque)
        subject->misweighted = subject->source;
    subject->in_gamma.reading = (mt_reading){
        .curve = MT_DECODE_SRGB, .product = subject->has_opacity ? MT_TIMES_SRGB : MT_STRAIGHT};
    subject->misweighted.reading = (mt_reading){.product = is_light ? MT_STRAIGHT : MT_TIMES_LIGHT};
    return true;
}

/* No formula says how much widening is right: Toksvig's asks far too much of a pane with bevels.
 * So the measure is what a bake would add. */
static bool make_widened_chain(mt_subject *subject) {
    const mt_image *image = &subject->base.image;
    const mt_image *normals = &subject->base.normals;
    const multum_bake_options options = {
        .role = MULTUM_ROLE_DATA,
        .channels = {subject->base.plan->options.channels[subject->roughness_channel]},
        .wrap_u = subject->wrap[0],
        .wrap_v = subject->wrap[1],
        .object_space = subject->base.normal_coding.object_space,
        .has_roughness_factor = subject->base.plan->options.has_roughness_factor,
        .roughness_factor = subject->base.plan->options.roughness_factor,
        .normal.image = {.texels = normals->data,
                         .pitch = normals->pitch,
                         .width = (uint32_t)normals->width,
                         .height = (uint32_t)normals->height,
                         .format = normals->format}};
    multum_texture widened = {.format = mt_plain_format(mt_format_of(image->format)->sample, 1),
                              .width = (uint32_t)image->width,
                              .height = (uint32_t)image->height};
    if (!mt_layout(subject->call, &widened) || !mt_allocate_levels(subject->call, &widened, 0))
        return false;
    const mt_image level_0 = mt_level_image(&widened, 0);
    multum_context inner = *subject->call->context;
    return mt_move_channel(subject->call, (mt_channel){image, subject->roughness_channel},
                           (mt_channel){&level_0}, 1, 0) &&
           mt_pass_on(subject->call, multum_generate_levels(&inner, &widened, &options, NULL),
                      &inner) &&
           mt_view_chain(subject->call, &widened, &subject->widened);
}

static bool make_highlight_chains(mt_subject *subject) {
    unsigned seen;
    if (!make_widened_chain(subject) ||
        !mt_make_box_chain(subject->call, &subject->base.normals, (mt_averaging){0},
                           &subject->normals, &seen))
        return false;
    subject->normals.reading = reading_of(subject->base.normal_coding, &subject->base.normals);
    return true;
}

/* Finds the source's level that has the baked size, and stretches the source if it has none. */
static bool match_sizes(mt_subject *subject) {
    mt_image *image = &subject->base.image;
    const uint32_t width = (uint32_t)image->width;
    const uint32_t height = (uint32_t)image->height;
    uint32_t first = 0;
    while (mt_level_side(width, first) > subject->shape.width ||
           mt_level_side(height, first) > subject->shape.height)
        first++;
    subject->baked.first_level = (int)first;
    subject->stretched = mt_level_side(width, first) != subject->shape.width ||
                         mt_level_side(height, first) != subject->shape.height;
    if (!subject->stretched)
        return true;
    mt_recoding_request request = subject->base.plan->recoding;
    request.to = request.from;
    request.to_srgb = request.from_srgb;
    mt_resizing job = {
        .from = *image,
        .to = *image,
        .recoding = mt_plan_recoding(request),
        .wrap_u = subject->wrap[0],
        .wrap_v = subject->wrap[1],
    };
    job.to.width = mt_max(image->width, (int)(subject->shape.width << first));
    job.to.height = mt_max(image->height, (int)(subject->shape.height << first));
    unsigned seen = 0;
    if (!mt_check_sides(subject->call, job.to.width, job.to.height) ||
        !mt_allocate_image(subject->call, &job.to) ||
        !mt_enlarge(subject->call, &job, false, &seen))
        return false;
    if (request.weighting && !(seen & MT_SAW_VISIBLE)) {
        request.weighting = MT_WEIGHT_NONE;
        job.recoding = mt_plan_recoding(request);
        mt_enlarge(subject->call, &job, false, &seen);
    }
    mt_release(subject->call, subject->base.memory);
    *image = job.to;
    subject->base.memory = job.to.data;
    return mt_ok(subject->call);
}

static void find_special_channels(mt_subject *subject) {
    const mt_plan *plan = subject->base.plan;
    for (int c = subject->channels - 1; c >= 0; c--) {
        const multum_meaning meaning = plan->options.channels[c];
        if (meaning == MULTUM_MEANING_COVERAGE)
            subject->tested_channel = c;
        if (subject->base.normals.data &&
            (meaning == MULTUM_MEANING_ROUGHNESS || meaning == MULTUM_MEANING_GLOSS))
            subject->roughness_channel = c;
    }
}

bool mt_open_subject(mt_call *call, const multum_input *source, const multum_texture *baked,
                     bool states_transfer, const multum_audit_options *options,
                     mt_subject *subject) {
    *subject = (mt_subject){.call = call,
                            .kernels = MT_KERNELS(mt_value_kernels, call->cpu),
                            .lookups = MT_KERNELS(mt_lookup_kernels, call->cpu),
                            .shape = mt_shape_of(baked),
                            .tested_channel = -1,
                            .roughness_channel = -1};
    const multum_bake_options bake = mt_meaning_only(&options->meant);
    multum_bake_report loaded;
    /* The source is converted as it was for a container that records no primaries. */
    const mt_destination destination = {.assumes_bt709 =
                                            baked->primaries == MULTUM_PRIMARIES_BT709 ||
                                            baked->primaries == MULTUM_PRIMARIES_NONE};
    if (!mt_load_base(call, source, &bake, &destination, &subject->base, &loaded))
        return false;
    const mt_plan *plan = subject->base.plan;
    subject->wrap[0] = loaded.wrap_u;
    subject->wrap[1] = loaded.wrap_v;
    subject->is_hdr = loaded.role == MULTUM_ROLE_HDR;
    subject->is_normal = loaded.role == MULTUM_ROLE_NORMAL;
    subject->source_srgb = plan->is_light ? plan->recoding.from_srgb : plan->shape.srgb;
    subject->channels = mt_format_of(subject->base.image.format)->channels;
    if (subject->is_normal)
        subject->channels = 2;
    else if (!plan->is_light)
        subject->channels = mt_min(subject->channels, mt_visible_channels(baked));
    multum_texture tagged = *baked;
    /* A container with no sRGB tag leaves that to the engine, which we take to be set rightly. */
    tagged.srgb |= !states_transfer && subject->source_srgb &&
                   !mt_is_float(mt_format_of(baked->format)->sample);
    subject->shape.srgb = tagged.srgb;
    if (mt_atlas_is_given(&bake.atlas))
        subject->regions = mt_map_regions(call, &subject->base);
    if (!mt_ok(call) || !match_sizes(subject) || !make_reference(subject))
        return false;
    find_special_channels(subject);
    return make_faulty_chains(subject) &&
           (subject->roughness_channel < 0 || make_highlight_chains(subject)) &&
           mt_view_chain(call, &tagged, &subject->baked);
}
