/* All of level 0 is surveyed as if it were one tall picture, so no layer outvotes the others by
 * coming first. The survey (survey.c), the file's name (name.c) and its tags give the role
 * (role.c). Last, the edges of the images are sampled, to see whether they tile (wrap.c). */
#include "bake/analyse/analyse.h"

#include "bake/analyse/normal_inputs.h"
#include "bake/analyse/role.h"
#include "bake/load/premultiplied.h"
#include "bake/options.h"
#include "base/memory.h"
#include "texture/stack.h"

/* Settles the role for these options, and whether that makes the texels light. */
static void judge_role(const mt_stack *stack, const multum_bake_options *given,
                       mt_analysis *analysis) {
    const mt_picture *picture = &analysis->picture;
    const mt_survey *survey = mt_survey_of(analysis);
    multum_bake_options *options = &analysis->options;
    *options = *given;
    const bool asks_for_opacity =
        options->premultiply || options->cutoff > 0 || options->role == MULTUM_ROLE_CUTOUT;
    if (picture->alpha_is_data && !options->alpha && !asks_for_opacity)
        options->alpha = MULTUM_ALPHA_DATA;
    analysis->role_reason = mt_settle_role(picture, stack->path, survey, options);
    /* A grey cutout with no alpha is a mask: its grey is what is tested. */
    const bool is_mask = options->role == MULTUM_ROLE_CUTOUT && survey && survey->is_grey &&
                         !survey->has_alpha && !options->swizzle[0] &&
                         picture->transfer != MULTUM_TRANSFER_SRGB;
    analysis->is_light = mt_role_is_light(options->role) && !is_mask;
}

/* Steers a role that was left to choose away from what a volume cannot or should not have. */
static void adapt_role_to_volume(const mt_stack *stack, mt_analysis *analysis) {
    multum_bake_options options = stack->request->options;
    /* Values under a curve such as PQ are converted before they are taken for densities. */
    const bool awaits_conversion = analysis->picture.says_color && !stack->is_managed;
    const bool is_density = analysis->picture.grey && analysis->is_light && !awaits_conversion &&
                            !options.premultiply && !options.transfer && !options.alpha &&
                            !options.swizzle[0];
    if (options.role || options.cutoff > 0 ||
        !(is_density || analysis->options.role == MULTUM_ROLE_CUTOUT))
        return;
    options.role = analysis->is_light && !is_density ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA;
    judge_role(stack, &options, analysis);
    analysis->role_reason = is_density ? "a grey volume" : "a volume keeps no coverage";
}

static void judge(const mt_stack *stack, const multum_bake_options *options,
                  mt_analysis *analysis) {
    judge_role(stack, options, analysis);
    if (mt_is_volume(stack->request))
        adapt_role_to_volume(stack, analysis);
}

void mt_analyse_headers(const mt_stack *stack, mt_analysis *analysis) {
    *analysis = (mt_analysis){.picture = stack->picture};
    judge(stack, &stack->request->options, analysis);
}

/* Renderers save an alpha that is 1 everywhere, which would keep the desktop target from BC6H. */
static bool opaque_alpha_matters_to_hdr(const mt_picture *picture,
                                        const multum_bake_options *options) {
    const mt_format *format = mt_format_of(picture->image.format);
    return options->target == MULTUM_TARGET_DESKTOP && !options->format &&
           mt_is_float(format->sample) && format->channels == 4 && !picture->opaque;
}

/* Editors save grey maps as RGBA. Without that alpha a cutout is a mask, and the desktop target's
 * roughness takes one channel. */
static bool opaque_alpha_matters_to_grey(const mt_stack *stack, const mt_analysis *analysis,
                                         multum_bake_options options) {
    const mt_survey *survey = &analysis->survey;
    if (!survey->has_alpha || !survey->is_grey || survey->edges != MT_NO_EDGES)
        return false;
    if (options.role == MULTUM_ROLE_CUTOUT || options.cutoff > 0)
        return true;
    if (options.target != MULTUM_TARGET_DESKTOP)
        return false;
    mt_settle_role(&analysis->picture, stack->path, survey, &options);
    return options.role == MULTUM_ROLE_ROUGHNESS;
}

/* Every texel's alpha is read only where an opaque one would change the plan. */
static void survey_and_judge(mt_call *call, const mt_stack *stack,
                             const multum_bake_options *options, mt_analysis *analysis) {
    *analysis = (mt_analysis){.picture = stack->picture};
    mt_picture *picture = &analysis->picture;
    picture->image = mt_whole_stack(stack->levels[0].first, mt_sources_on_level(&stack->layout, 0));
    if (opaque_alpha_matters_to_hdr(picture, options) && mt_is_opaque(call, picture)) {
        picture->opaque = true;
        picture->premultiplied = false;
    }
    const multum_role role = options->role;
    const bool needs_edges = role == MULTUM_ROLE_AUTO || role == MULTUM_ROLE_NORMAL;
    analysis->has_survey =
        needs_edges || role == MULTUM_ROLE_CUTOUT || role == MULTUM_ROLE_ROUGHNESS;
    if (analysis->has_survey) {
        analysis->survey = mt_survey_picture(call, picture, needs_edges);
        if (opaque_alpha_matters_to_grey(stack, analysis, *options))
            analysis->survey.has_alpha = !mt_is_opaque(call, picture);
    }
    picture->image.data = NULL;
    judge(stack, options, analysis);
}

/* The role of a texture that is filled in place comes from its own tags, and not its texels. */
static void analyse_in_place(mt_call *call, const mt_stack *stack, mt_analysis *analysis) {
    multum_bake_options options = stack->request->options;
    const char *reason = mt_settle_role(&stack->picture, NULL, NULL, &options);
    survey_and_judge(call, stack, &options, analysis);
    analysis->role_reason = reason;
}

/* Surveys texels that have been changed to suit `role`, which therefore stands. */
static void survey_again_as(mt_call *call, const mt_stack *stack, multum_role role,
                            const char *reason, mt_analysis *analysis) {
    multum_bake_options options = stack->request->options;
    options.role = role;
    survey_and_judge(call, stack, &options, analysis);
    analysis->role_reason = reason;
}

/* Normal maps of different encodings may look like none when they are surveyed together. */
static bool unify_normals(mt_call *call, mt_stack *stack, mt_analysis *analysis) {
    if (stack->kind != MT_STACK_GATHERED)
        return true;
    const bool is_normal = analysis->options.role == MULTUM_ROLE_NORMAL;
    if (!is_normal && (stack->request->options.role || !mt_each_input_is_normal(call, stack)))
        return true;
    bool changed = false;
    if (!mt_unify_normal_inputs(call, stack, &analysis->options, &changed))
        return false;
    if (changed)
        survey_again_as(call, stack, MULTUM_ROLE_NORMAL,
                        is_normal ? analysis->role_reason : "each input is a normal map", analysis);
    return true;
}

/* Whether an input must be divided by its alpha here. The plan divides only colour whose alpha
 * stays in the fourth channel, and what is premultiplied by nature stays so. */
static bool needs_early_division(const mt_picture *input, const mt_analysis *analysis) {
    const multum_bake_options *options = &analysis->options;
    if (!mt_has_alpha(input))
        return false;
    if (!analysis->is_light)
        return options->alpha ? options->alpha == MULTUM_ALPHA_PREMULTIPLIED
                              : input->multiplied_as_stored;
    mt_swizzle swizzle;
    mt_parse_swizzle(options->swizzle, &swizzle);
    const bool loses_alpha = swizzle.from[3] != 3 || mt_channels_asked(options) < 3;
    return loses_alpha && !options->alpha && input->premultiplied &&
           analysis->picture.multiplied_as_stored;
}

static bool divide_inputs(mt_call *call, mt_stack *stack, mt_analysis *analysis) {
    const bool is_packed = stack->kind == MT_STACK_PACKED;
    const int count = is_packed ? 1 : (int)stack->request->assembly.input_count;
    bool divided = false;
    for (int i = 0; i < count; i++) {
        if (!needs_early_division(is_packed ? &stack->picture : &stack->sources[i].header,
                                  analysis))
            continue;
        if (!mt_own_stack(call, stack))
            return false;
        const mt_image image = mt_input_image(stack, i);
        if (!mt_divide_by_alpha(call, &image))
            return false;
        divided = true;
    }
    if (!divided)
        return true;
    stack->picture.premultiplied = false;
    analysis->picture.premultiplied = false;
    if (analysis->is_light)
        return true;
    /* The true values may show what kind of numbers they are, but it is too late for colour. */
    const mt_analysis before = *analysis;
    survey_and_judge(call, stack, &stack->request->options, analysis);
    if (analysis->is_light)
        survey_again_as(call, stack, before.options.role, before.role_reason, analysis);
    return true;
}

static bool analyse_and_convert(mt_call *call, mt_stack *stack, mt_analysis *analysis) {
    const multum_bake_options *options = &stack->request->options;
    survey_and_judge(call, stack, options, analysis);
    if (!unify_normals(call, stack, analysis))
        return false;
    bool converted = false;
    if (analysis->is_light && !mt_manage_color(call, stack, &converted))
        return false;
    /* Converted colour may be another kind of picture, as PQ integers become floats. */
    if (converted)
        survey_and_judge(call, stack, options, analysis);
    return mt_finish_loading(call, stack) && divide_inputs(call, stack, analysis);
}

/* A cube's faces meet each other and an atlas's regions meet their gutters, so neither tiles. */
static bool sample_seams(mt_call *call, const mt_stack *stack, mt_analysis *analysis) {
    const multum_bake_options *options = &analysis->options;
    if (!options->detect_wrap || mt_is_cube(stack->request) || mt_atlas_is_given(&options->atlas))
        return true;
    mt_image first = stack->levels[0].first;
    if (mt_stack_needs_flip(stack))
        first = mt_flipped(first);
    const int count = mt_sources_on_level(&stack->layout, 0);
    const int axes = stack->layout.depth > 1 ? 3 : 2;
    for (int axis = 0; axis < axes; axis++)
        if (!mt_sample_seams(call, first, count, (mt_seam_axis)axis, &analysis->seams[axis]))
            return false;
    return true;
}

bool mt_analyse(mt_call *call, mt_stack *stack, mt_analysis *analysis) {
    if (stack->request->in_place)
        analyse_in_place(call, stack, analysis);
    else if (!analyse_and_convert(call, stack, analysis))
        return false;
    return sample_seams(call, stack, analysis) && mt_ok(call);
}

void mt_release_analysis(mt_call *call, const mt_analysis *analysis) {
    for (int axis = 0; axis < MT_AXIS_COUNT; axis++)
        if (analysis->seams[axis].lines.data)
            mt_release(call, analysis->seams[axis].lines.data);
}
