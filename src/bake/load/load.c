/* A stack is loaded in one of three ways.
 *
 * A single source is opened once and stays in its decoder's memory. PNG and JPEG decode on one
 * core, so two jobs may run beside the decoder: writing level 0 to the output, and decoding the
 * normal map. The forecast, which is made when the decoder has read the header, says which to
 * start.
 *
 * Several sources have their headers read first, to lay them out, and are then decoded in parallel
 * (gather.c). Packed channels are put together by pack.c. */
#include "bake/load/load.h"

#include "bake/analyse/name.h"
#include "bake/forecast.h"
#include "bake/load/gather.h"
#include "bake/load/normal_map.h"
#include "bake/load/pack.h"
#include "base/write_ahead.h"
#include "texture/stack.h"

/* A cube's faces are always stored top row first. */
static void choose_row_order(mt_stack *stack) {
    stack->result_is_bottom_up =
        !mt_is_cube(stack->request) && stack->request->options.flip != stack->picture.bottom_up;
}

/* A single source */

typedef struct single_loading {
    mt_stack *stack;
    mt_forecast forecast;
    bool has_rows;
    mt_write_ahead ahead;
    mt_early_normals normals;
} single_loading;

/* After the picture's texels have been decoded or moved. */
static void take_single_texels(mt_stack *stack) {
    stack->levels[0].first = stack->picture.image;
    stack->levels[0].memory = mt_owns_picture(stack->sources) ? stack->picture.image.data : NULL;
}

static bool describe_single(mt_call *call, const mt_picture *picture, mt_stack *stack) {
    stack->picture = *picture;
    choose_row_order(stack);
    mt_set_header(stack->request, picture, stack->sources);
    return mt_lay_out_sources(call, stack->request, stack->sources, &stack->layout);
}

static bool admit_single(mt_decoding *decoding, uint64_t decoder_memory) {
    single_loading *loading = decoding->user;
    mt_call *call = decoding->call;
    if (!describe_single(call, &decoding->picture, loading->stack) ||
        !mt_make_forecast(call, loading->stack, decoder_memory, &loading->forecast))
        return false;
    if (loading->forecast.needs_normal_map)
        mt_start_early_normals(call, loading->stack, &loading->normals);
    return true;
}

static void write_rows_ahead(mt_decoding *decoding, int rows) {
    single_loading *loading = decoding->user;
    const mt_image *image = &decoding->picture.image;
    if (!loading->forecast.can_write_ahead)
        return;
    if (!loading->has_rows)
        mt_start_write_ahead(&loading->ahead, loading->stack->request->destination.plain_ktx2,
                             (mt_extent){.bytes = image->data,
                                         .offset = loading->forecast.level_0_offset,
                                         .size = mt_image_bytes(image)});
    loading->has_rows = true;
    mt_feed_write_ahead(&loading->ahead, (size_t)(rows * image->pitch));
}

static bool load_single(mt_call *call, mt_stack *stack) {
    const mt_bake_request *request = stack->request;
    stack->kind = MT_STACK_SINGLE;
    stack->single_source = mt_source_of(request, 0);
    stack->sources = &stack->single_source;
    stack->path = stack->sources->input->source.path;
    stack->is_as_decoded = !mt_source_is_borrowed(stack->sources);
    if (!mt_count_levels(call, request, &stack->layout))
        return false;
    single_loading loading = {.stack = stack};
    mt_decoding decoding = {
        .call = call, .admit = admit_single, .rows_ready = write_rows_ahead, .user = &loading};
    const bool is_decoded = mt_decode_source(request, stack->sources, &decoding);
    mt_stop_write_ahead(&loading.ahead);
    mt_end_early_normals(&loading.normals, &stack->early_normals);
    /* It is described again, since a PNG may give its orientation after its texels. */
    if (!is_decoded || !describe_single(call, &decoding.picture, stack))
        return false;
    take_single_texels(stack);
    return true;
}

static bool manage_single(mt_call *call, mt_stack *stack) {
    if (!mt_manage_source(call, stack->request, stack->sources) ||
        !mt_convert_source_space(call, stack->sources, &stack->picture))
        return false;
    take_single_texels(stack);
    return true;
}

bool mt_finish_loading(mt_call *call, mt_stack *stack) {
    if (stack->kind != MT_STACK_SINGLE)
        return true;
    mt_source *source = stack->sources;
    const bool had_inks = stack->picture.cmyk;
    if (!mt_finish_source(call, stack->request, source, &stack->picture))
        return false;
    take_single_texels(stack);
    if (had_inks || source->converts_space || source->turned_upright ||
        (source->profile_differs && source->profile_use == MT_APPLY_PROFILE))
        stack->is_as_decoded = false;
    return true;
}

/* Several sources */

static int source_count(const mt_stack *stack) {
    return (int)stack->request->assembly.input_count;
}

/* A name speaks for the texture only if all of level 0's say the same. */
static const char *common_path(const mt_stack *stack) {
    const char *path = stack->sources->input->source.path;
    const mt_name first = mt_read_name(path);
    for (int i = 1; i < mt_sources_on_level(&stack->layout, 0); i++) {
        const mt_name name = mt_read_name(stack->sources[i].input->source.path);
        if (name.ending != first.ending || name.suggests_cutout != first.suggests_cutout ||
            name.suggests_blending != first.suggests_blending)
            return NULL;
    }
    return path;
}

/* Gathering turns each image to the result's row order. */
static void describe_gathered(mt_stack *stack) {
    stack->picture = mt_common_header(stack->sources, source_count(stack));
    choose_row_order(stack);
    stack->picture.bottom_up = stack->result_is_bottom_up;
}

static bool manage_gathered(mt_call *call, mt_stack *stack) {
    for (int i = 0; i < source_count(stack); i++)
        if (!mt_manage_source(call, stack->request, &stack->sources[i]))
            return false;
    describe_gathered(stack);
    return true;
}

static bool load_gathered(mt_call *call, mt_stack *stack) {
    const mt_bake_request *request = stack->request;
    const multum_role role = request->options.role;
    stack->kind = MT_STACK_GATHERED;
    if (!mt_count_levels(call, request, &stack->layout))
        return false;
    stack->sources = mt_list_sources(call, request);
    if (!stack->sources || !mt_lay_out_sources(call, request, stack->sources, &stack->layout))
        return false;
    stack->path = common_path(stack);
    describe_gathered(stack);

    const bool follows_tags = mt_follows_color_tags(&request->options);
    if (follows_tags && (role == MULTUM_ROLE_COLOR || role == MULTUM_ROLE_HDR)) {
        stack->is_managed = true;
        if (!manage_gathered(call, stack))
            return false;
    } else if (follows_tags && (role == MULTUM_ROLE_AUTO || role == MULTUM_ROLE_CUTOUT)) {
        /* Most profiles are sRGB's. Noting which are not saves decoding the others twice. */
        for (int i = 0; i < source_count(stack); i++)
            if (!stack->sources[i].header.cmyk)
                stack->sources[i].profile_use = MT_NOTICE_PROFILE;
    }
    call->subject = NULL;
    mt_forecast forecast;
    return mt_make_forecast(call, stack, 0, &forecast) && mt_gather(call, stack);
}

/* Packed channels */

static bool load_packed(mt_call *call, mt_stack *stack) {
    const mt_bake_request *request = stack->request;
    stack->kind = MT_STACK_PACKED;
    stack->sources = mt_list_sources(call, request);
    if (!stack->sources || !mt_describe_pack(call, stack))
        return false;
    choose_row_order(stack);
    stack->layout = (mt_stack_layout){.level_count = 1,
                                      .starts = {0, 1},
                                      .width = stack->picture.image.width,
                                      .height = stack->picture.image.height,
                                      .depth = 1,
                                      .layers = 1,
                                      .faces = 1};
    mt_forecast forecast;
    return mt_make_forecast(call, stack, mt_packing_memory(stack), &forecast) &&
           mt_pack(call, stack);
}

/* Any stack */

bool mt_load(mt_call *call, const mt_bake_request *request, mt_stack *stack) {
    *stack = (mt_stack){.request = request};
    if (mt_is_pack(request))
        load_packed(call, stack);
    else if (request->assembly.input_count == 1)
        load_single(call, stack);
    else
        load_gathered(call, stack);
    /* From here on an error is of the whole, and not of the input that was read last. */
    if (request->is_assembly)
        call->subject = NULL;
    return mt_ok(call);
}

bool mt_manage_color(mt_call *call, mt_stack *stack, bool *converted) {
    const mt_bake_request *request = stack->request;
    const bool starts = !stack->is_managed && mt_follows_color_tags(&request->options);
    const char *subject = call->subject;
    *converted = false;
    if (stack->kind == MT_STACK_PACKED)
        return true;
    stack->is_managed |= starts;
    if (stack->kind == MT_STACK_SINGLE) {
        if (starts && !manage_single(call, stack))
            return false;
    } else {
        if (starts && !manage_gathered(call, stack))
            return false;
        if (!mt_check_same_color(call, stack))
            return false;
        if (starts && !mt_gather_again(call, stack))
            return false;
    }
    for (int i = 0; starts && i < source_count(stack); i++)
        *converted |= stack->sources[i].converts_space;
    call->subject = subject;
    return true;
}

mt_image mt_input_image(const mt_stack *stack, int index) {
    int level = 0;
    while (level + 1 < stack->layout.level_count && index >= stack->layout.starts[level + 1])
        level++;
    return mt_stacked(stack->levels[level].first, index - stack->layout.starts[level]);
}

/* Only a level of one source is ever left in the caller's memory. */
bool mt_own_stack(mt_call *call, mt_stack *stack) {
    stack->is_as_decoded = false;
    for (int i = 0; i < stack->layout.level_count; i++) {
        mt_stack_level *level = &stack->levels[i];
        if (level->memory)
            continue;
        mt_image copy = level->first;
        copy.format = mt_decoded_format(copy.format);
        if (!mt_allocate_image(call, &copy) || !mt_copy_image(call, &level->first, &copy))
            return false;
        *level = (mt_stack_level){copy, copy.data};
    }
    stack->picture.image.format = stack->levels[0].first.format;
    return true;
}

void mt_report_loading(const mt_stack *stack, multum_assembly_report *whole) {
    multum_bake_report *report = &whole->bake;
    whole->reordered = stack->layout.reordered;
    whole->enlarged = stack->enlarged;
    for (int i = 0; i < source_count(stack); i++) {
        const mt_source *source = &stack->sources[i];
        const bool is_set_aside = stack->is_managed && source->profile_use == MT_NOTICE_PROFILE;
        report->source_notes |= source->notes;
        report->turned_upright |= source->turned_upright;
        report->profile_converted |=
            source->profile_differs && source->profile_use == MT_APPLY_PROFILE;
        report->profile_set_aside |= is_set_aside && source->profile_differs;
        report->gamma_ignored |= is_set_aside && source->header.color_space.name;
    }
}
