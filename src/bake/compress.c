/* Where a role becomes an encoder's error goal. The codecs know nothing of roles. */
#include "bake/compress.h"

#include "codec/astc/choose.h"
#include "codec/coverage.h"

/* A format with two channels can hold only x and y. One with more does so if the plan says. */
static bool rebuilds_z(const mt_plan *plan) {
    const multum_format format = plan->shape.format;
    if (!mt_can_rebuild_z(format))
        return false;
    return mt_format_of(format)->normal_swizzle ? plan->drops_z
                                                : plan->options.role == MULTUM_ROLE_NORMAL;
}

static multum_error_goal goal_of(const mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const bool is_normal = options->role == MULTUM_ROLE_NORMAL;
    multum_error_goal goal = {.alpha_hides_color = plan->recoding.weighting == MT_WEIGHT_IN_PLANES,
                              .unit_normals = is_normal,
                              .rebuilds_z = rebuilds_z(plan),
                              .separate_channels = !plan->is_light && !is_normal};
    for (int c = 0; c < 4; c++)
        if (options->channels[c] == MULTUM_MEANING_COVERAGE)
            goal.cutoffs[c] = options->cutoff;
    return goal;
}

static bool choose_block_size(mt_call *call, const mt_plan *plan, const multum_texture *plain,
                              const multum_encoder_options *encoding, multum_format *format,
                              multum_bake_report *report) {
    /* The PSNR, in decibels, that each role asks of its blocks by default. */
    static const float default_floors[] = {
        [MULTUM_ROLE_COLOR] = 38,  [MULTUM_ROLE_DATA] = 40,   [MULTUM_ROLE_HDR] = 46,
        [MULTUM_ROLE_CUTOUT] = 34, [MULTUM_ROLE_NORMAL] = 38, [MULTUM_ROLE_ROUGHNESS] = 38,
        [MULTUM_ROLE_ORM] = 38};
    const multum_bake_options *options = &plan->options;
    report->quality_floor =
        options->quality_floor > 0 ? options->quality_floor : default_floors[options->role];
    mt_astc_choice choice;
    if (!mt_astc_choose(call, plain, *encoding, plan->block_choices, report->quality_floor,
                        &choice))
        return false;
    *format = choice.format;
    report->quality = choice.psnr;
    return true;
}

static bool encode_levels(const mt_coder *coder, const mt_plan *plan, const multum_texture *plain,
                          const multum_texture *blocks) {
    const bool keeps_coverage = mt_plan_has(plan, MULTUM_MEANING_COVERAGE) &&
                                plain->format != MULTUM_FORMAT_RGBA16F && plain->depth == 1 &&
                                plain->level_count > 1;
    if (!keeps_coverage)
        return mt_encode_texture(coder, plain, blocks);
    const multum_bake_options *options = &plan->options;
    const multum_wrap wraps[2] = {options->wrap_u, options->wrap_v};
    const bool is_grey_mask = options->role == MULTUM_ROLE_CUTOUT && !plan->is_light;
    return mt_encode_keeping_coverage(coder, plain, blocks, wraps, is_grey_mask);
}

bool mt_compress(mt_call *call, const mt_plan *plan, const multum_texture *plain,
                 multum_texture *texture, multum_bake_report *report) {
    *texture = *plain;
    if (plain->format == plan->shape.format)
        return true;
    *texture = mt_shape_of(plain);
    texture->format = plan->shape.format;
    const multum_encoder_options encoding = {.effort = plan->options.effort, .goal = goal_of(plan)};
    const char *normal_swizzle = mt_format_of(texture->format)->normal_swizzle;
    if (encoding.goal.rebuilds_z && normal_swizzle)
        memcpy(texture->swizzle, normal_swizzle, sizeof texture->swizzle);
    if (plan->block_choices &&
        !choose_block_size(call, plan, plain, &encoding, &texture->format, report))
        return false;
    if (!mt_layout(call, texture) || !mt_allocate_levels(call, texture, 0))
        return false;
    report->texture = mt_shape_of(texture);
    mt_coder coder;
    const bool done = mt_open_coder(call, texture, &encoding, &coder) &&
                      encode_levels(&coder, plan, plain, texture);
    mt_close_coder(&coder);
    return done;
}
