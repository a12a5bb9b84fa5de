#include "bake/compress.h"

#include "codec/astc/choose.h"
#include "codec/coverage.h"

static mt_block_goal goal_of(const mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const mt_format *format = mt_format_of(plan->shape.format);
    const bool is_normal = options->role == MULTUM_ROLE_NORMAL;
    const bool stores_xy = format->normal_swizzle ? plan->drops_z && format->sample == MT_U8
                                                  : is_normal && format->channels == 2;
    mt_block_goal goal = {.effort = options->effort,
                          .alpha_hides = plan->recoding.weighting == MT_WEIGHT_IN_PLANES,
                          .rebuilds_z = stores_xy,
                          .unit_normals = is_normal,
                          .separate_channels = !plan->is_light && !is_normal};
    for (int c = 0; c < 4; c++)
        goal.cutoffs[c] =
            options->channels[c] == MULTUM_MEANING_COVERAGE ? 255 * options->cutoff : 0;
    return goal;
}

static bool choose_blocks(mt_call *call, const mt_plan *plan, const multum_texture *plain,
                          mt_block_goal goal, multum_format *format, multum_bake_report *report) {
    static const float floors[] = {
        [MULTUM_ROLE_COLOR] = 38,  [MULTUM_ROLE_DATA] = 40,   [MULTUM_ROLE_HDR] = 46,
        [MULTUM_ROLE_CUTOUT] = 34, [MULTUM_ROLE_NORMAL] = 38, [MULTUM_ROLE_ROUGHNESS] = 38,
        [MULTUM_ROLE_ORM] = 38};
    const multum_bake_options *options = &plan->options;
    mt_astc_choice choice;
    report->quality_floor =
        options->quality_floor > 0 ? options->quality_floor : floors[options->role];
    if (!mt_astc_choose(call, plain, goal, plan->block_choices, report->quality_floor, &choice))
        return false;
    *format = choice.format, report->quality = choice.decibels;
    return true;
}

bool mt_compress(mt_call *call, const mt_plan *plan, const multum_texture *plain,
                 multum_texture *texture, multum_bake_report *report) {
    *texture = *plain;
    if (plain->format == plan->shape.format)
        return true;
    *texture = mt_shape_of(plain);
    texture->format = plan->shape.format;
    const mt_block_goal goal = goal_of(plan);
    if (goal.rebuilds_z && mt_format_of(texture->format)->normal_swizzle)
        memcpy(texture->swizzle, MT_ASTC_NORMAL_SWIZZLE, sizeof texture->swizzle);
    if ((plan->block_choices &&
         !choose_blocks(call, plan, plain, goal, &texture->format, report)) ||
        !mt_layout(call, texture) || !mt_allocate_levels(call, texture, 0))
        return false;
    report->texture = mt_shape_of(texture);
    const multum_bake_options *options = &plan->options;
    const bool is_tested = mt_plan_has(plan, MULTUM_MEANING_COVERAGE) &&
                           plain->format != MULTUM_FORMAT_RGBA16F && plain->depth == 1 &&
                           plain->level_count > 1;
    mt_encoder encoder;
    const bool done =
        mt_open_encoder(call, texture, goal, &encoder) &&
        (is_tested
             ? mt_encode_keeping_coverage(&encoder, plain, texture,
                                          (multum_wrap[]){options->wrap_u, options->wrap_v},
                                          options->role == MULTUM_ROLE_CUTOUT && !plan->is_light)
             : mt_encode(&encoder, plain, texture));
    mt_close_encoder(&encoder);
    return done;
}
