/* A plan decodes every image of a stack in one way, but normal maps are stored in several: signed
 * or unsigned, and with or without z. Gathering copies the stored values, so each input's part of
 * the stack is surveyed here as if it were baked alone, and is then recoded in place to match the
 * others. A stack whose inputs agree is left as it is. */
#include "bake/analyse/normal_inputs.h"

#include "bake/analyse/role.h"
#include "base/memory.h"

typedef struct encoding {
    bool is_signed;
    bool is_unsigned; /* neither is set for floats that do not show which they are */
    bool has_z;
    bool lacks_z; /* neither is set for a black image */
} encoding;

static int input_count(const mt_stack *stack) {
    return (int)stack->request->assembly.input_count;
}

static mt_survey survey_input(mt_call *call, const mt_stack *stack, int index) {
    mt_picture picture = stack->picture;
    picture.image = mt_input_image(stack, index);
    picture.is_signed = stack->sources[index].header.is_signed;
    return mt_survey_picture(call, &picture, false);
}

bool mt_each_input_is_normal(mt_call *call, const mt_stack *stack) {
    for (int i = 0; i < input_count(stack); i++) {
        const mt_source *source = &stack->sources[i];
        const mt_survey survey = survey_input(call, stack, i);
        multum_bake_options options = stack->request->options;
        mt_settle_role(&source->header, source->input->source.path, &survey, &options);
        if (options.role != MULTUM_ROLE_NORMAL)
            return false;
    }
    return true;
}

/* `z` is the channel that the swizzle takes z from. In object space, a z of 0 is a direction like
 * any other, so only a channel that the file lacks is missing. */
static encoding encoding_of(const mt_source *source, const mt_survey *survey, int z,
                            bool object_space) {
    const mt_format *format = mt_format_of(source->header.image.format);
    const bool is_float = mt_is_float(format->sample);
    const bool is_black = survey->is_empty[0] && survey->is_empty[1] && survey->is_empty[2];
    encoding own = {0};
    /* A flat signed map of x and y is all zeros. */
    own.is_signed = is_float && (survey->is_signed || (format->channels == 2 && is_black));
    own.is_unsigned = !own.is_signed && (!is_float || survey->normals != MT_UNLIKE_NORMALS);
    if (z >= 4)
        return own;
    own.has_z = !survey->is_empty[z];
    own.lacks_z = !own.has_z && (z >= format->channels || !(object_space || is_black));
    return own;
}

/* Fills in each input's encoding. */
static bool find_encodings(mt_call *call, const mt_stack *stack, const multum_bake_options *options,
                           mt_swizzle swizzle, encoding *encodings) {
    const int count = input_count(stack);
    mt_survey *surveys = mt_allocate(call, (size_t)count * sizeof *surveys);
    if (!surveys)
        return false;
    bool object_space = stack->request->options.object_space;
    for (int i = 0; i < count; i++) {
        surveys[i] = survey_input(call, stack, i);
        object_space |= surveys[i].normals == MT_OBJECT_NORMALS;
    }
    for (int i = 0; i < count; i++) {
        const mt_source *source = &stack->sources[i];
        const mt_picture *header = &source->header;
        encodings[i] = encoding_of(source, &surveys[i], swizzle.from[2], object_space);
        if (!options->swizzle[0] &&
            (header->grey || mt_format_of(header->image.format)->channels == 1)) {
            call->subject = mt_source_name(source);
            return MT_FAIL(call, ARGUMENT,
                           "is grey, not a normal map; replace it, or give --role data");
        }
    }
    mt_release(call, surveys);
    return mt_ok(call);
}

static bool remove_sign(mt_call *call, const mt_image *image, mt_swizzle swizzle) {
    for (int c = 0; c < mt_format_of(image->format)->channels; c++) {
        const mt_channel channel = {image, c};
        const bool is_of_vector =
            swizzle.from[0] == c || swizzle.from[1] == c || swizzle.from[2] == c;
        if (is_of_vector && !mt_move_channel(call, channel, channel, 0.5F, 0.5F))
            return false;
    }
    return true;
}

static bool rebuild_z(mt_call *call, const mt_image *image, bool is_signed) {
    const mt_recoding recoding = mt_plan_recoding((mt_recoding_request){
        .from = image->format,
        .to = image->format,
        .normal = {.is_normal = true, .rebuild_z = true, .is_signed = is_signed}});
    return mt_convert(call, image, image, &recoding);
}

static bool check_can_rebuild_z(mt_call *call, const mt_stack *stack, int index,
                                mt_swizzle swizzle) {
    const bool object_space = stack->request->options.object_space;
    if (!object_space && swizzle.from[0] < 2 && swizzle.from[1] < 2 && swizzle.from[2] == 2)
        return true;
    call->subject = mt_source_name(&stack->sources[index]);
    return MT_FAIL(call, ARGUMENT,
                   "has no z, unlike other inputs, and none can be rebuilt with %s; export it "
                   "with x, y and z",
                   object_space ? "--object-space" : "this --swizzle");
}

bool mt_unify_normal_inputs(mt_call *call, mt_stack *stack, const multum_bake_options *options,
                            bool *changed) {
    const int count = input_count(stack);
    mt_swizzle swizzle;
    mt_parse_swizzle(options->swizzle, &swizzle);
    encoding *encodings = mt_allocate(call, (size_t)count * sizeof *encodings);
    if (!encodings || !find_encodings(call, stack, options, swizzle, encodings))
        return false;
    encoding any = {0};
    for (int i = 0; i < count; i++) {
        any.is_signed |= encodings[i].is_signed;
        any.is_unsigned |= encodings[i].is_unsigned;
        any.has_z |= encodings[i].has_z;
        any.lacks_z |= encodings[i].lacks_z;
    }
    const bool signs_differ = any.is_signed && any.is_unsigned;
    const bool stays_signed = any.is_signed && !signs_differ;
    *changed = signs_differ || (any.has_z && any.lacks_z);
    if (*changed) {
        if (!mt_own_stack(call, stack))
            return false;
        stack->picture.is_signed = stays_signed;
    }
    for (int i = 0; *changed && i < count; i++) {
        const mt_image image = mt_input_image(stack, i);
        const encoding *own = &encodings[i];
        /* Where no input has a z, its channel stays empty, which is how the plan knows. */
        mt_swizzle stored = swizzle;
        if (own->lacks_z)
            stored.from[2] = MT_SWIZZLE_ZERO;
        if (signs_differ && !own->is_unsigned && !remove_sign(call, &image, stored))
            return false;
        if (own->lacks_z && any.has_z &&
            !(check_can_rebuild_z(call, stack, i, swizzle) &&
              rebuild_z(call, &image, stays_signed)))
            return false;
    }
    mt_release(call, encodings);
    return true;
}
