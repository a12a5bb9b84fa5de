/* Every bake takes the same five steps, whether it is of a 2D image, an array, a cube, a volume or
 * packed channels. A 2D image is a stack of one.
 *
 *   load     load/        decodes the inputs into a stack: images of one size and format
 *   analyse  analyse/     judges from names, tags and texels what the stack holds
 *   plan     plan.c       settles the format, the shape, the filter and each conversion
 *   mips     mips/        makes every level, uncompressed
 *   encode   compress.c   compresses them to blocks
 *
 * The plan is made once and is read-only from then on. What has to be known before the texels are,
 * to refuse a job that is too large or to start work beside the decoder, comes from forecast.c. */
#include "bake/pipeline.h"

#include "bake/base.h"
#include "bake/compress.h"
#include "bake/forecast.h"
#include "bake/load/normal_map.h"
#include "bake/mips/mips.h"
#include "base/memory.h"

#include <string.h>

static void report_plan(const mt_plan *plan, multum_assembly_report *whole) {
    multum_bake_report *report = &whole->bake;
    report->role = plan->options.role;
    report->role_reason = plan->role_reason;
    report->filter = plan->options.filter;
    report->texture = mt_shape_of(&plan->shape);
    report->wrap_u = plan->options.wrap_u;
    report->wrap_v = plan->options.wrap_v;
    whole->wrap_w = plan->wrap_w;
    memcpy(report->channels, plan->options.channels, sizeof report->channels);
    report->object_space = plan->recoding.normal.object_space;
    report->z_rebuilt = plan->recoding.normal.rebuild_z;
}

/* The first three steps. */
static bool load_and_plan(mt_call *call, const mt_bake_request *request, mt_stack *stack,
                          mt_plan *plan, multum_assembly_report *report) {
    mt_analysis analysis;
    *report = (multum_assembly_report){0};
    if (!mt_load(call, request, stack))
        return false;
    if (!mt_analyse(call, stack, &analysis))
        return false;
    if (!mt_make_plan(call, stack, &analysis, plan) || !mt_check_target_sides(call, stack, plan))
        return false;
    mt_release_analysis(call, &analysis);
    mt_report_loading(stack, report);
    report_plan(plan, report);
    /* Texels that the caller holds needed no decoding, and so have had no forecast. */
    const bool needs_check =
        stack->kind == MT_STACK_SINGLE && !stack->levels[0].memory && !request->in_place;
    return !needs_check || mt_check_memory(call, stack, plan, 0);
}

bool mt_bake(mt_call *call, const mt_bake_request *request, multum_texture *texture,
             multum_assembly_report *report) {
    mt_stack stack;
    mt_plan plan;
    multum_texture plain;
    if (!load_and_plan(call, request, &stack, &plan, report))
        return false;
    mt_output *ktx2 = request->destination.plain_ktx2;
    const bool level_0_is_as_decoded = ktx2 && mt_level_0_is_as_decoded(&stack, &plan);
    if (!mt_make_mips(call, &stack, &plan, &plain, &report->bake))
        return false;
    /* What was written while decoding is of no use if those texels have changed since. */
    if (ktx2 && (!level_0_is_as_decoded || report->bake.color_spread))
        ktx2->written_ahead = (mt_extent){0};
    return mt_compress(call, &plan, &plain, texture, &report->bake);
}

bool mt_load_base(mt_call *call, const multum_input *input, const multum_bake_options *options,
                  const mt_destination *destination, mt_base *base, multum_bake_report *report) {
    const mt_bake_request request = mt_request_2d(input, options, destination);
    mt_stack stack;
    multum_assembly_report whole;
    mt_plan *plan = mt_allocate(call, sizeof *plan);
    if (!plan || !load_and_plan(call, &request, &stack, plan, &whole))
        return false;
    *report = whole.bake;
    return mt_make_base(call, &stack, plan, 0, base, report) &&
           mt_attach_shared_normals(call, &stack, base, report);
}
