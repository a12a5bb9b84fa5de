#include "bake/load/source.h"

#include "bake/analyse/name.h"
#include "bake/options.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/read.h"

#include <stdio.h>

mt_source mt_source_of(const mt_bake_request *request, int index) {
    mt_source source = {.input = &request->assembly.inputs[index],
                        .decoded = request->decoded ? &request->decoded[index] : NULL,
                        .index = index};
    if (request->is_assembly)
        snprintf(source.label, sizeof source.label, "input %d", index);
    return source;
}

/* Decoding */

static bool view_image(mt_call *call, const multum_image *image, mt_picture *picture) {
    if (!mt_check_sides(call, image->width, image->height))
        return false;
    const mt_format *format = mt_format_of(image->format);
    if ((format->family != MT_FAMILY_PLAIN && format->family != MT_FAMILY_PACKED) ||
        mt_is_snorm(image->format))
        return MT_FAIL(call, ARGUMENT,
                       "cannot bake from %s texels; give an uncompressed format such as rgba8",
                       format->name);
    *picture = (mt_picture){.image = mt_tight_image((void *)image->texels, image->format,
                                                    (int)image->width, (int)image->height),
                            .opaque = format->channels == 3};
    const ptrdiff_t row_size = picture->image.pitch;
    if (image->pitch && image->pitch < row_size && image->pitch > -row_size)
        return MT_FAIL(call, ARGUMENT, "the pitch is %td bytes, but a row takes %td", image->pitch,
                       row_size);
    if (image->pitch)
        picture->image.pitch = image->pitch;
    return true;
}

bool mt_keeps_sign(const multum_bake_options *options) {
    const mt_format *format = mt_format_of(options->format);
    return format->family == MT_FAMILY_PLAIN && mt_is_float(format->sample);
}

bool mt_decode_source(const mt_bake_request *request, const mt_source *source,
                      mt_decoding *decoding) {
    mt_call *call = decoding->call;
    if (request->is_assembly)
        call->subject = mt_source_name(source);
    decoding->keeps_sign = mt_keeps_sign(&request->options);
    if (source->decoded)
        decoding->picture = *source->decoded;
    else if (mt_source_is_borrowed(source))
        view_image(call, &source->input->image, &decoding->picture);
    else
        mt_read_picture(decoding, &source->input->source);
    if (request->is_assembly)
        call->subject = mt_source_name(source);
    return mt_ok(call);
}

/* Headers */

void mt_set_header(const mt_bake_request *request, const mt_picture *picture, mt_source *source) {
    const mt_image *stored = &picture->image;
    const bool sideways = mt_lies_sideways(picture) && !request->options.ignore_orientation;
    source->has_icc_profile = picture->profile;
    source->header = *picture;
    source->header.image =
        mt_tight_image(NULL, stored->format, sideways ? stored->height : stored->width,
                       sideways ? stored->width : stored->height);
    source->header.profile = NULL;
    source->header.orientation = 0;
}

bool mt_read_header(mt_call *call, const mt_bake_request *request, mt_source *source) {
    if (!mt_input_is_given(source->input))
        return true;
    mt_decoding decoding = {.call = call, .admit = mt_stop_at_header};
    if (!mt_decode_source(request, source, &decoding))
        return false;
    mt_set_header(request, &decoding.picture, source);
    return true;
}

typedef struct listing {
    const mt_bake_request *request;
    mt_source *sources;
} listing;

static void list_source(mt_call *call, void *argument, int index) {
    const listing *list = argument;
    list->sources[index] = mt_source_of(list->request, index);
    mt_read_header(call, list->request, &list->sources[index]);
}

mt_source *mt_list_sources(mt_call *call, const mt_bake_request *request) {
    const int count = (int)request->assembly.input_count;
    listing list = {request, mt_allocate(call, (size_t)count * sizeof(mt_source))};
    if (!list.sources)
        return NULL;
    if (!mt_run_tasks(call, (mt_tasks){.stage = "read", .count = count}, list_source, &list))
        return NULL;
    return list.sources;
}

/* Colour */

/* A material's maps are tuned in an engine that ignores profiles, as glTF tells it to. They keep
 * their values unless --transfer profile is given. */
static bool keeps_tuned_values(const mt_bake_request *request, const mt_source *source) {
    const mt_picture *header = &source->header;
    const bool has_profile =
        source->has_icc_profile || (header->color_space.name && header->space_is_profile);
    return has_profile && request->options.transfer == MULTUM_TRANSFER_AUTO && !header->cmyk &&
           !mt_is_float(mt_format_of(header->image.format)->sample) &&
           mt_read_name(source->input->source.path).ending == MT_ENDS_COLOR;
}

/* Whether a texture can record the picture's primaries, but the destination cannot. */
static bool would_lose_primaries(const mt_bake_request *request, const mt_picture *picture) {
    return request->destination.assumes_bt709 && picture->primaries != MULTUM_PRIMARIES_BT709 &&
           picture->primaries != MULTUM_PRIMARIES_NONE &&
           mt_format_of(picture->image.format)->channels >= 3;
}

/* Converts to BT.709 from the picture's colour space or, if it has none, from its primaries. */
static bool convert_to_bt709(mt_call *call, mt_picture *picture) {
    if (!picture->color_space.name)
        picture->color_space = (mt_color_space){
            .name = "its primaries",
            .transfer = mt_holds_srgb(picture) ? MT_TRANSFER_SRGB : MT_TRANSFER_LINEAR,
            .chromaticities = mt_chromaticities_of((mt_gamut)picture->primaries),
        };
    return mt_apply_color_space(call, picture);
}

bool mt_manage_source(mt_call *call, const mt_bake_request *request, mt_source *source) {
    if (keeps_tuned_values(request, source)) {
        source->profile_use = MT_NOTICE_PROFILE;
        return true;
    }
    source->profile_use = MT_APPLY_PROFILE;
    source->converts_space =
        source->header.color_space.name || would_lose_primaries(request, &source->header);
    if (!source->converts_space)
        return true;
    call->subject = mt_source_name(source);
    return convert_to_bt709(call, &source->header);
}

bool mt_convert_source_space(mt_call *call, const mt_source *source, mt_picture *picture) {
    const void *stored = picture->image.data;
    if (!source->converts_space)
        return true;
    if (!convert_to_bt709(call, picture))
        return false;
    if (!mt_source_is_borrowed(source))
        mt_release(call, stored);
    return true;
}

bool mt_finish_source(mt_call *call, const mt_bake_request *request, mt_source *source,
                      mt_picture *picture) {
    if (!mt_convert_to_rgb(call, picture, source->profile_use, &source->profile_differs))
        return false;
    source->notes = picture->notes;
    source->turned_upright = picture->orientation > 1 && !request->options.ignore_orientation;
    if (source->turned_upright && !mt_turn_upright(call, picture))
        return false;
    picture->orientation = 0;
    return true;
}

bool mt_read_source(mt_call *call, const mt_bake_request *request, mt_source *source,
                    mt_picture *picture) {
    mt_decoding decoding = {.call = call, .admit = mt_admit_if_room};
    if (!mt_decode_source(request, source, &decoding))
        return false;
    *picture = decoding.picture;
    if (!mt_convert_source_space(call, source, picture) ||
        !mt_finish_source(call, request, source, picture))
        return false;
    /* A PNG may give its orientation after its texels. */
    const mt_image *read = &picture->image;
    const mt_image *listed = &source->header.image;
    if (read->width != listed->width || read->height != listed->height ||
        read->format != listed->format)
        return MT_FAIL(call, UNSUPPORTED,
                       "is %dx%d upright, but its header says %dx%d; export it again, or use "
                       "--ignore-orientation",
                       read->width, read->height, listed->width, listed->height);
    return true;
}

mt_sample mt_wider_sample(mt_sample a, mt_sample b) {
    const mt_sample narrow = a < b ? a : b;
    const mt_sample wide = a < b ? b : a;
    return narrow == MT_U16 && wide == MT_F16 ? MT_F32 : wide;
}
