#include "audit/subject.h"

#include "bake/atlas_parts.h"
#include "base/memory.h"
#include "mip/chain.h"
#include "mip/resize.h"

multum_bake_options mt_meaning_only(const multum_bake_options *options) {
    multum_bake_options bake = {.role = options->role,
                                .cutoff = options->cutoff,
                                .wrap_u = options->wrap_u,
                                .wrap_v = options->wrap_v,
                                .detect_wrap = options->detect_wrap,
                                .normal = options->normal,
                                .atlas = options->atlas,
                                .alpha = options->alpha,
                                .ignore_orientation = options->ignore_orientation,
                                .transfer = options->transfer};
    memcpy(bake.channels, options->channels, sizeof bake.channels);
    memcpy(bake.swizzle, options->swizzle, sizeof bake.swizzle);
    return bake;
}

static bool lay_out(mt_subject *s, const multum_texture *texture, mt_audited_chain *chain) {
    multum_sampled *sampled = &s->owned[s->owned_count];
    if (!mt_plan_sampled(s->call, texture, false, sampled))
        return false;
    s->owned_count++;
    chain->sampled = sampled;
    while (sampled->first_resident > 0)
        if (!mt_add_level(s->call, sampled, texture->levels[sampled->first_resident - 1].data))
            return false;
    s->call->memory_used += multum_sampled_size(sampled); /* it still counts against the cap */
    return true;
}

void mt_close_subject(mt_subject *subject) {
    for (int i = 0; i < subject->owned_count; i++)
        multum_sampled_free(&subject->owned[i]);
}

/* The image's box chain from level 1. `seen` gets its MT_SAW_ bits. */
static bool make_means(mt_subject *s, const mt_image *image, mt_recoding_request request, bool srgb,
                       mt_audited_chain *means, unsigned *seen) {
    multum_texture texture = {request.to, mt_level_side((uint32_t)image->width, 1),
                              mt_level_side((uint32_t)image->height, 1), .srgb = srgb};
    if (image->width == 1 && image->height == 1)
        return true;
    if (!mt_layout(s->call, &texture) || !mt_allocate_levels(s->call, &texture, 0))
        return false;
    mt_image targets[MULTUM_MAX_LEVELS];
    for (uint32_t i = 0; i < texture.level_count; i++)
        targets[i] = mt_level_image(&texture, i);
    const mt_chain chain = {*image, mt_plan_recoding(request),
                            mt_filter_of(MULTUM_FILTER_BOX, false),
                            .count = (int)texture.level_count, .targets = targets};
    means->first = 1;
    const bool done = mt_make_chain(s->call, &chain, seen) && lay_out(s, &texture, means);
    mt_release(s->call, texture.levels[0].data);
    return done;
}

static mt_recoding_request to_deep_linear(const mt_image *image, bool srgb) {
    const mt_format *format = mt_format_of(image->format);
    return (mt_recoding_request){
        image->format,
        mt_plain_format(mt_is_float(format->sample) ? MT_F32 : MT_U16, format->channels),
        .from_srgb = srgb, .guarded = true};
}

static bool lay_out_image(mt_subject *s, const mt_image *image, mt_recoding_request request,
                          mt_audited_chain *chain) {
    const bool converts = request.weighting || image->pitch < 0 ||
                          (uint64_t)(image->pitch * image->height) != mt_image_bytes(image);
    const mt_recoding recoding = mt_plan_recoding(request);
    mt_image plain = *image;
    if (converts) {
        plain.format = request.to;
        if (!mt_allocate_image(s->call, &plain) || !mt_convert(s->call, image, &plain, &recoding))
            return false;
    }
    multum_texture texture = {plain.format,
                              (uint32_t)plain.width,
                              (uint32_t)plain.height,
                              .level_count = 1,
                              .srgb = request.from_srgb && !converts,
                              .levels = {{plain.data}}};
    const bool done = mt_layout(s->call, &texture) && lay_out(s, &texture, chain);
    mt_release(s->call, converts ? plain.data : NULL);
    return done;
}

static mt_reading reading_of(mt_normal_coding normal, const mt_image *image) {
    return (mt_reading){.is_signed =
                            normal.is_signed && mt_is_float(mt_format_of(image->format)->sample),
                        .rebuild_z = normal.rebuild_z};
}

static bool make_truth(mt_subject *s) {
    const mt_plan *plan = &s->base.plan;
    const mt_image *image = &s->base.image;
    mt_recoding_request request = to_deep_linear(image, s->source_srgb);
    request.srgb_channels = s->source_srgb ? 0 : plan->recoding.srgb_channels;
    request.weighting = plan->recoding.weighting ? MT_WEIGHT_MULTIPLY : MT_WEIGHT_NONE;
    unsigned seen = 0;
    if (!make_means(s, image, request, false, &s->source.means, &seen))
        return false;
    s->weighted = request.weighting && seen & MT_SAW_TRANSLUCENT && seen & MT_SAW_VISIBLE;
    const bool alpha_empty = request.weighting && !(seen & MT_SAW_VISIBLE);
    if (plan->opaque || (request.weighting && !s->weighted))
        s->channels = mt_min(s->channels, 3);
    if (!s->weighted)
        request.weighting = MT_WEIGHT_NONE;
    s->source.image.reading = reading_of(plan->recoding.normal, image);
    s->source.image.reading.product = s->weighted ? MT_TIMES_LIGHT : MT_STRAIGHT;
    s->source.image.reading.is_opacity = s->weighted;
    s->source.means.reading = s->source.image.reading;
    return (!alpha_empty || make_means(s, image, request, false, &s->source.means, &seen)) &&
           lay_out_image(s, image, request, &s->source.image);
}

static bool make_faulty_chains(mt_subject *s) {
    const mt_image *image = &s->base.image;
    const bool is_light = s->base.plan.is_light, srgb = s->source_srgb;
    const mt_recoding_request in_gamma = {image->format, image->format, .guarded = true,
                                          .weighting =
                                              s->weighted ? MT_WEIGHT_IN_PLANES : MT_WEIGHT_NONE},
                              misweighted = {image->format,
                                             image->format,
                                             srgb,
                                             srgb,
                                             .weighting =
                                                 is_light ? MT_WEIGHT_NONE : MT_WEIGHT_IN_PLANES,
                                             .guarded = true};
    const bool has_alpha = is_light ? s->weighted : s->channels == 4 && !s->is_normal;
    unsigned seen = 0;
    return (!srgb || make_means(s, image, in_gamma, true, &s->in_gamma, &seen)) &&
           (!has_alpha || make_means(s, image, misweighted, srgb, &s->misweighted, &seen));
}

static multum_image public_image(const mt_image *image) {
    return (multum_image){image->data, image->pitch, (uint32_t)image->width,
                          (uint32_t)image->height, image->format};
}

/* No formula says how much widening is right: Toksvig's asks far too much of a pane with bevels.
 * So the measure is what a bake would add. */
static bool make_highlight_chains(mt_subject *s) {
    const mt_image *normals = &s->base.normals;
    const multum_image image = public_image(&s->base.image);
    multum_bake_options options = {.role = MULTUM_ROLE_DATA,
                                   .wrap_u = s->wrap[0],
                                   .wrap_v = s->wrap[1],
                                   .object_space = s->base.normal_coding.object_space,
                                   .normal.image = public_image(normals)};
    options.channels[s->rough] = s->base.plan.options.channels[s->rough];
    multum_context inner = *s->call->context;
    multum_texture widened;
    unsigned seen = 0;
    s->normals.image.reading = s->normals.means.reading =
        reading_of(s->base.normal_coding, normals);
    const bool done =
        mt_pass_on(s->call, multum_bake(&inner, &image, &options, &widened, NULL), &inner) &&
        lay_out(s, &widened, &s->widened);
    multum_texture_free(&widened);
    const mt_recoding_request request = to_deep_linear(normals, false);
    return done && lay_out_image(s, normals, request, &s->normals.image) &&
           make_means(s, normals, request, false, &s->normals.means, &seen);
}

static bool map_regions(mt_subject *s) {
    const int width = s->base.image.width, height = s->base.image.height;
    const size_t size = (size_t)width * (size_t)height * sizeof *s->regions;
    mt_parts parts;
    mt_bitmap rim;
    mt_regions regions;
    if (!mt_find_parts(s->call, &s->base, &parts, &rim) ||
        !mt_make_regions(s->call, &parts, width, height, &regions))
        return false;
    s->last_apart = regions.last_apart;
    mt_release_regions(s->call, &regions);
    s->regions = mt_allocate(s->call, size);
    if (!s->regions)
        return false;
    memset(s->regions, 0, size);
    s->region_sides[0] = width, s->region_sides[1] = height;
    for (const mt_part *part = parts.parts; part < parts.parts + parts.count; part++)
        for (int y = part->box.top; y < part->box.bottom; y++)
            for (int x = part->box.left; x < part->box.right; x++)
                s->regions[y * width + x] = part->region + 1;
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
    *s = (mt_subject){call, MT_KERNELS(mt_value_kernels, call->cpu), .shape = mt_shape_of(baked),
                      .tested = -1, .rough = -1};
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
    if ((mt_atlas_is_given(&bake.atlas) && !map_regions(s)) || !match_sizes(s) || !make_truth(s))
        return false;
    note_meanings(s);
    const bool done = make_faulty_chains(s) && (s->rough < 0 || make_highlight_chains(s));
    mt_release_base(call, &s->base);
    return done && lay_out(s, &tagged, &s->baked);
}
