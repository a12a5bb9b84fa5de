/* A forecast tries the planner on the headers alone, takes a few facts from that trial, and drops
 * it. So the rules for formats and shapes stand in one place, and the plan owes nothing to a guess.
 */
#include "bake/forecast.h"

#include "bake/base.h"
#include "base/memory.h"
#include "container/container.h"

/* The chain keeps a small level as floats between its passes. */
enum { TEXELS_PER_CARRIED_TEXEL = 64 };

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static bool base_needs_memory(const mt_stack *stack, const mt_plan *plan) {
    return mt_base_needs_memory(plan, stack->picture.image.format, mt_owns_texels(stack));
}

static bool base_becomes_level_0(const mt_stack *stack, const mt_plan *plan) {
    const bool has_own_memory = base_needs_memory(stack, plan) || stack->layout.has_panoramas ||
                                (mt_owns_texels(stack) && !plan->flip);
    return mt_plan_keeps_base(plan) && has_own_memory;
}

/* Of level 0's sources, if they were in `format`. */
static uint64_t source_bytes(const mt_stack *stack, multum_format format) {
    const mt_image *image = &stack->picture.image;
    return multum_image_size(format, (uint32_t)image->width, (uint32_t)image->height) *
           (uint64_t)mt_sources_on_level(&stack->layout, 0);
}

bool mt_check_memory(mt_call *call, const mt_stack *stack, const mt_plan *plan,
                     uint64_t loading_memory) {
    const mt_stack_layout *layout = &stack->layout;
    const multum_texture plain = mt_plain_shape(call, plan);
    const uint64_t sources =
        mt_owns_texels(stack) ? source_bytes(stack, stack->picture.image.format) : 0;
    const uint64_t turned = stack->picture.orientation > 1 ? sources : 0;
    const uint64_t arranged =
        base_needs_memory(stack, plan) ? source_bytes(stack, plan->recoding.from) : 0;
    const uint64_t loading = sources + larger(larger(loading_memory, turned), arranged);

    uint64_t base = arranged ? arranged : sources;
    if (layout->has_panoramas)
        base = multum_image_size(plan->recoding.from, (uint32_t)layout->width,
                                 (uint32_t)layout->height) *
               (uint64_t)mt_images_on_level(layout, 0);
    if (base_becomes_level_0(stack, plan))
        base = 0;
    const uint64_t levels = mt_texture_bytes(&plain, 0);
    /* Dilation needs the levels below the last that is kept, for one layer at a time. */
    const uint64_t missing_levels =
        plan->recoding.weighting == MT_WEIGHT_IN_PLANES && plain.depth == 1
            ? plain.levels[plain.level_count - 1].size / plain.layers / 3
            : 0;
    const uint64_t carried_floats = (uint64_t)layout->width * (uint64_t)layout->height /
                                    TEXELS_PER_CARRIED_TEXEL * sizeof(float[4]);
    const uint64_t filtering = base + levels + missing_levels + carried_floats;

    const uint64_t encoding =
        plain.format != plan->shape.format ? levels + mt_texture_bytes(&plan->shape, 0) : 0;
    return mt_check_room(call, larger(larger(loading, filtering), encoding));
}

bool mt_level_0_is_as_decoded(const mt_stack *stack, const mt_plan *plan) {
    const mt_picture *picture = &stack->picture;
    const bool will_change = picture->cmyk || picture->color_space.name || picture->orientation > 1;
    return stack->is_as_decoded && !will_change && base_becomes_level_0(stack, plan) &&
           !base_needs_memory(stack, plan) && plan->shape.format == picture->image.format &&
           !mt_plan_changes_values(plan) && !plan->stretches && !stack->layout.has_panoramas &&
           !mt_atlas_is_given(&plan->options.atlas);
}

bool mt_make_forecast(mt_call *call, const mt_stack *stack, uint64_t loading_memory,
                      mt_forecast *forecast) {
    mt_analysis from_headers;
    mt_plan trial;
    mt_analyse_headers(stack, &from_headers);
    if (!mt_make_plan(call, stack, &from_headers, &trial) ||
        !mt_check_memory(call, stack, &trial, loading_memory))
        return false;
    *forecast = (mt_forecast){
        .needs_normal_map = mt_plan_widens(&trial),
        .can_write_ahead =
            stack->request->destination.plain_ktx2 && mt_level_0_is_as_decoded(stack, &trial),
    };
    if (forecast->can_write_ahead)
        forecast->level_0_offset = mt_ktx2_level_0_offset(&trial.shape);
    return true;
}
