/* Making a base: arranging the loaded texels, and then projecting panoramas to cube faces or
 * stretching to multiples of 4. A decoder's own memory becomes the base wherever it can, and later
 * level 0, so the common bake holds nothing but its result. */
#include "bake/base.h"

#include "bake/load/premultiplied.h"
#include "base/memory.h"
#include "mip/resize.h"
#include "mip/solid/panorama.h"
#include "texture/stack.h"

bool mt_base_needs_memory(const mt_plan *plan, multum_format loaded, bool may_change_them) {
    return loaded != plan->recoding.from ||
           !mt_swizzle_keeps(plan->swizzle, mt_format_of(loaded)->channels) ||
           (mt_plan_changes_values(plan) && !may_change_them);
}

bool mt_arrange_texels(mt_call *call, const mt_plan *plan, const mt_image *from,
                       const mt_image *to) {
    if (to->data != from->data && !mt_rearrange(call, from, to, plan->swizzle))
        return false;
    if (plan->removes_sign &&
        !mt_remove_sign(call, to, mt_min(mt_format_of(to->format)->channels, 3)))
        return false;
    if (plan->flip_green) {
        const mt_channel green = {to, 1};
        return mt_move_channel(call, green, green, -1, plan->recoding.normal.is_signed ? 0 : 1);
    }
    return !plan->unpremultiply || mt_divide_by_alpha(call, to);
}

static void replace_image(mt_call *call, mt_base *base, mt_image image) {
    mt_release(call, base->memory);
    base->image = image;
    base->memory = image.data;
}

/* Arranges all `count` images of the base as one tall image. Only a lone one is ever flipped. */
static bool arrange(mt_call *call, mt_base *base, int count) {
    const mt_plan *plan = base->plan;
    if (plan->flip)
        base->image = mt_flipped(base->image);
    const mt_image loaded = mt_whole_stack(base->image, count);
    if (!mt_base_needs_memory(plan, loaded.format, base->memory))
        return mt_arrange_texels(call, plan, &loaded, &loaded);
    mt_image first = base->image;
    first.format = plan->recoding.from;
    if (!mt_allocate_stack(call, &first, count))
        return false;
    const mt_image arranged = mt_whole_stack(first, count);
    if (!mt_arrange_texels(call, plan, &loaded, &arranged))
        return false;
    replace_image(call, base, first);
    return true;
}

/* A recoding that resamples the base and leaves it in its own format. */
static mt_recoding_request resampling_of(const mt_plan *plan) {
    mt_recoding_request request = plan->recoding;
    request.to = request.from;
    request.to_srgb = request.from_srgb;
    if (request.weighting != MT_WEIGHT_NONE)
        request.weighting = MT_WEIGHT_IN_PLANES;
    return request;
}

static bool stretch(mt_call *call, mt_base *base) {
    const mt_plan *plan = base->plan;
    mt_recoding_request request = resampling_of(plan);
    mt_resizing job = {.from = base->image,
                       .to = base->image,
                       .recoding = mt_plan_recoding(request),
                       .wrap_u = plan->options.wrap_u,
                       .wrap_v = plan->options.wrap_v};
    job.to.width = mt_max(job.to.width, (int)(plan->shape.width << plan->first_level));
    job.to.height = mt_max(job.to.height, (int)(plan->shape.height << plan->first_level));
    const bool picks = mt_picks_values(&plan->options);
    unsigned findings = 0;
    if (!mt_allocate_image(call, &job.to) || !mt_enlarge(call, &job, picks, &findings))
        return false;
    /* An alpha that is 0 everywhere must not erase the picture. */
    if (job.recoding.load.weighted && !(findings & MT_SAW_VISIBLE)) {
        request.weighting = MT_WEIGHT_NONE;
        job.recoding = mt_plan_recoding(request);
        if (!mt_enlarge(call, &job, picks, &findings))
            return false;
    }
    replace_image(call, base, job.to);
    return true;
}

static bool project_panorama(mt_call *call, const mt_plan *plan, mt_image panorama, mt_image faces,
                             multum_bake_report *report) {
    mt_recoding_request request = resampling_of(plan);
    request.normal.store_length = false;
    mt_recoding recoding = mt_plan_recoding(request);
    if (plan->opaque) {
        recoding.load.planes = 3;
        recoding.store.planes = 3;
    }
    unsigned findings;
    if (!mt_project_panorama(call, panorama, &recoding, faces, &findings))
        return false;
    /* An alpha that is 0 everywhere must not erase the picture. */
    if (request.weighting != MT_WEIGHT_NONE && !(findings & MT_SAW_VISIBLE)) {
        request.weighting = MT_WEIGHT_NONE;
        recoding = mt_plan_recoding(request);
        mt_project_panorama(call, panorama, &recoding, faces, &findings);
    }
    mt_float_counts counts = {0};
    if (findings & MT_SAW_OUT_OF_RANGE)
        mt_survey_floats(call, &panorama, &recoding.load, false, &counts);
    report->not_finite += counts.not_finite;
    return mt_ok(call);
}

static bool project_panoramas(mt_call *call, mt_base *base, int count, int face_size,
                              multum_bake_report *report) {
    mt_image faces = {.width = face_size, .height = face_size, .format = base->image.format};
    if (!mt_allocate_stack(call, &faces, 6 * count))
        return false;
    for (int i = 0; i < count; i++)
        if (!project_panorama(call, base->plan, mt_stacked(base->image, i),
                              mt_stacked(faces, 6 * i), report))
            return false;
    replace_image(call, base, faces);
    return true;
}

bool mt_make_base(mt_call *call, const mt_stack *stack, const mt_plan *plan, int level,
                  mt_base *base, multum_bake_report *report) {
    const mt_stack_layout *layout = &stack->layout;
    const int count = mt_sources_on_level(layout, level);
    *base = (mt_base){.plan = plan,
                      .image = stack->levels[level].first,
                      .memory = stack->levels[level].memory,
                      .path = stack->path,
                      .first_level = plan->first_level};
    /* The caller's level 0 is its own base. Its normals have their full length. */
    if (stack->request->in_place)
        return !plan->recoding.normal.store_length ||
               mt_move_channel(call, (mt_channel){0}, (mt_channel){&base->image, 3}, 0, 1);
    if (!arrange(call, base, count))
        return false;
    if (layout->has_panoramas)
        return project_panoramas(call, base, count, layout->width >> level, report);
    return !plan->stretches || stretch(call, base);
}

void mt_release_base(mt_call *call, const mt_base *base) {
    mt_release(call, base->memory);
    mt_release(call, base->normal_memory);
}
