/* Reads any file that holds texels, in the form that its caller wants.
 *
 * A file is a texture container (see container/) or a source image (see image/). A bake wants
 * either as an mt_picture: decoded texels, with what the file says of them. The public calls want
 * either as a multum_texture. This file makes those conversions, and holds no format's details. */
#include "import/read.h"

#include "base/memory.h"
#include "codec/decode.h"
#include "container/read.h"
#include "import/source.h"

#include <stdio.h>
#include <string.h>

typedef struct opened_file {
    mt_input input;
    mt_contents contents;     /* of a source image, only `info`'s names are set */
    mt_image_decoder decoder; /* zeroed for a container */
} opened_file;

static bool is_image(const opened_file *file) {
    return file->decoder.decode;
}

static bool recognise(opened_file *file, const char *path) {
    multum_file_info *info = &file->contents.info;
    if (!mt_describe_container(&file->input, &file->contents))
        return false;
    if (info->container)
        return true;
    if (!mt_recognise_image(&file->input, path, &file->decoder))
        return false;
    info->container = file->decoder.name;
    info->supercompression = "none";
    return true;
}

/* If this succeeds, mt_close_input must follow. */
static bool open_file(mt_call *call, const multum_source *source, opened_file *file) {
    *file = (opened_file){0};
    if (!mt_open_source(call, source, &file->input))
        return false;
    if (recognise(file, source->path))
        return true;
    mt_close_input(&file->input);
    return false;
}

static bool decode_image(const opened_file *file, mt_decoding *decoding) {
    decoding->input = &file->input;
    decoding->picture = (mt_picture){.container = file->contents.info.container};
    file->decoder.decode(decoding);
    decoding->input = NULL;
    return mt_ok(decoding->call);
}

static bool texture_from_picture(mt_call *call, const mt_picture *picture,
                                 multum_texture *texture) {
    const mt_format *format = mt_format_of(picture->image.format);
    const bool sideways = !picture->image.data && mt_lies_sideways(picture);
    *texture = (multum_texture){
        .format = picture->image.format,
        .width = (uint32_t)(sideways ? picture->image.height : picture->image.width),
        .height = (uint32_t)(sideways ? picture->image.width : picture->image.height),
        .level_count = 1,
        .srgb = !mt_is_float(format->sample) && picture->transfer != MULTUM_TRANSFER_LINEAR,
        .premultiplied = picture->premultiplied,
        .bottom_up = picture->bottom_up,
        .primaries = picture->primaries,
        .levels = {{.data = picture->image.data}}};
    if (picture->grey)
        memcpy(texture->swizzle, format->channels == 1 ? "rrr1" : "rrrg", 4);
    return mt_layout(call, texture);
}

/* Applies a picture's colour space, and releases the texels that it had. */
static bool convert_own_picture(mt_call *call, mt_picture *picture) {
    const void *stored = picture->image.data;
    if (!mt_apply_color_space(call, picture))
        return false;
    mt_release(call, stored);
    return true;
}

/* Whether its values would mean something else in a multum_texture. */
static bool must_convert(const mt_picture *picture) {
    return picture->color_space.name && !picture->space_is_profile;
}

static bool inspect_image(const opened_file *file, multum_file_info *info) {
    mt_call *call = file->input.call;
    mt_decoding decoding = {.call = call, .admit = mt_stop_at_header};
    mt_picture *picture = &decoding.picture;
    if (!decode_image(file, &decoding))
        return false;
    info->color_space = picture->color_space.name;
    info->notes = picture->notes;
    if (must_convert(picture) && picture->color_space.transfer != MT_TRANSFER_UNSUPPORTED)
        mt_apply_color_space(call, picture);
    snprintf(info->format_name, sizeof info->format_name, "%s",
             multum_format_name(picture->image.format));
    return texture_from_picture(call, picture, &info->texture);
}

static bool read_image(const opened_file *file, multum_texture *texture) {
    mt_call *call = file->input.call;
    mt_decoding decoding = {.call = call, .admit = mt_admit_if_room};
    mt_picture *picture = &decoding.picture;
    bool converted;
    if (!decode_image(file, &decoding))
        return false;
    if (must_convert(picture) && !convert_own_picture(call, picture))
        return false;
    return mt_convert_to_rgb(call, picture, MT_IGNORE_PROFILE, &converted) &&
           mt_turn_upright(call, picture) && texture_from_picture(call, picture, texture);
}

static bool read_slice(const opened_file *file, multum_slice slice, multum_texture *texture) {
    if (is_image(file))
        return read_image(file, texture) && mt_check_slice(file->input.call, texture, slice);
    return mt_read_container_slice(&file->input, &file->contents, slice, texture);
}

bool mt_read_slice(mt_call *call, const multum_source *source, multum_slice slice,
                   multum_texture *texture) {
    opened_file file;
    if (!open_file(call, source, &file))
        return false;
    const bool done = (is_image(&file) || mt_check_readable(call, &file.contents)) &&
                      read_slice(&file, slice, texture);
    mt_close_input(&file.input);
    return done;
}

/* What a container says of each of its images, which have no texels yet. */
static mt_picture describe_picture(const opened_file *file, bool keeps_sign) {
    const mt_contents *contents = &file->contents;
    const multum_texture *shape = &contents->info.texture;
    const mt_format *stored = mt_format_of(shape->format);
    const bool is_snorm = mt_is_snorm(shape->format);
    const bool has_space = contents->color_space.name;
    const mt_sample sample =
        is_snorm && !keeps_sign ? mt_unorm_sample(shape->format) : stored->sample;
    mt_picture picture = {
        .container = file->contents.info.container,
        .image = mt_tight_image(NULL, mt_plain_format(sample, mt_visible_channels(shape)),
                                (int)shape->width, (int)shape->height),
        .opaque = shape->swizzle[0] ? shape->swizzle[3] == '1' : stored->channels == 3,
        .premultiplied = shape->premultiplied,
        .alpha_is_data = contents->alpha_is_data,
        .is_signed = is_snorm && keeps_sign,
        .bottom_up = shape->bottom_up,
        .says_data = !shape->srgb && shape->primaries == MULTUM_PRIMARIES_NONE && !has_space,
        /* Unsigned BC5 is the one such format that often holds other pairs of numbers. */
        .says_normal = contents->says_normal ||
                       (mt_holds_x_and_y(shape) && shape->format != MULTUM_FORMAT_BC5),
        .says_color = has_space && contents->color_space.transfer != MT_TRANSFER_LINEAR,
        .color_space = contents->color_space,
        .primaries = shape->primaries,
        .notes = contents->info.notes};
    if (contents->states_transfer || shape->srgb)
        picture.transfer = shape->srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR;
    return picture;
}

/* Gives a described picture the texels of one image of the file's `stored` levels. */
static bool decode_picture(const opened_file *file, const multum_texture *stored,
                           multum_slice slice, mt_picture *picture) {
    multum_texture decoded;
    if (!mt_decode(file->input.call, stored, slice, picture->image.format, &decoded))
        return false;
    picture->image = mt_level_image(&decoded, 0);
    if (file->contents.right_to_left)
        mt_mirror(&picture->image);
    return true;
}

static bool read_as_shown(const opened_file *file, multum_slice slice, multum_texture *texture) {
    mt_call *call = file->input.call;
    const mt_contents *contents = &file->contents;
    if (!read_slice(file, slice, texture))
        return false;
    if (!contents->color_space.name && !contents->right_to_left)
        return true;
    mt_picture picture = describe_picture(file, false);
    const bool srgb = texture->srgb;
    if (!decode_picture(file, texture, (multum_slice){0}, &picture))
        return false;
    picture.transfer = srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR;
    return (!picture.color_space.name || convert_own_picture(call, &picture)) &&
           texture_from_picture(call, &picture, texture);
}

bool mt_read_as_shown(mt_call *call, const multum_source *source, multum_slice slice,
                      multum_texture *texture, bool *states_transfer) {
    opened_file file;
    if (!open_file(call, source, &file))
        return false;
    *states_transfer = file.contents.states_transfer;
    const bool done = read_as_shown(&file, slice, texture);
    mt_close_input(&file.input);
    return done;
}

static bool read_layers(opened_file *file, bool keeps_sign, mt_layers *layers) {
    mt_call *call = file->input.call;
    multum_texture *stored = &layers->shape;
    file->contents.info.texture.level_count = 1;
    if (!mt_check_payload(call, &file->contents) ||
        !mt_check_decodable(call, file->contents.info.texture.format) ||
        !mt_read_levels(&file->input, &file->contents, stored))
        return false;
    const uint32_t count = mt_image_count(stored, 0);
    layers->pictures = mt_allocate(call, count * sizeof *layers->pictures);
    for (uint32_t i = 0; layers->pictures && i < count; i++) {
        multum_slice slice = mt_nth_slice(stored, 0, i);
        if (file->contents.slices_reversed)
            slice.z = stored->depth - 1 - slice.z;
        layers->pictures[i] = describe_picture(file, keeps_sign);
        if (!decode_picture(file, stored, slice, &layers->pictures[i]))
            return false;
    }
    return layers->pictures != NULL;
}

bool mt_read_layers(mt_call *call, const multum_source *source, bool keeps_sign,
                    mt_layers *layers) {
    opened_file file;
    *layers = (mt_layers){0};
    if (!open_file(call, source, &file))
        return false;
    const bool done = is_image(&file) || mt_is_single_2d(&file.contents.info.texture) ||
                      read_layers(&file, keeps_sign, layers);
    mt_close_input(&file.input);
    return done;
}

static bool decode_container(const opened_file *file, mt_decoding *decoding) {
    mt_call *call = decoding->call;
    const multum_texture *shape = &file->contents.info.texture;
    if (!mt_check_payload(call, &file->contents) || !mt_check_decodable(call, shape->format))
        return false;
    if (!mt_is_single_2d(shape))
        return MT_FAIL(call, UNSUPPORTED,
                       "is an array, a cube or a 3D texture; bake it by itself, from file to file");
    mt_picture *picture = &decoding->picture;
    *picture = describe_picture(file, decoding->keeps_sign);
    multum_texture stored;
    return mt_admit(decoding, shape->width, shape->height, picture->image.format,
                    shape->levels[0].size) &&
           read_slice(file, (multum_slice){0}, &stored) &&
           decode_picture(file, &stored, (multum_slice){0}, picture);
}

bool mt_read_picture(mt_decoding *decoding, const multum_source *source) {
    opened_file file;
    if (!open_file(decoding->call, source, &file))
        return false;
    const bool done =
        is_image(&file) ? decode_image(&file, decoding) : decode_container(&file, decoding);
    mt_close_input(&file.input);
    return done;
}

multum_status multum_inspect(multum_context *context, const multum_source *source,
                             multum_file_info *info) {
    mt_call call;
    opened_file file;
    if (mt_begin(&call, context) && mt_require(&call, info, "an info to fill") &&
        open_file(&call, source, &file)) {
        *info = file.contents.info;
        if (is_image(&file))
            inspect_image(&file, info);
        if (!info->vk_format)
            info->vk_format = multum_format_vulkan(info->texture.format, info->texture.srgb);
        mt_close_input(&file.input);
    }
    return mt_end(&call);
}

multum_status multum_read(multum_context *context, const multum_source *source,
                          multum_texture *texture) {
    mt_call call;
    opened_file file;
    multum_texture result;
    bool done = mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
                open_file(&call, source, &file);
    if (done) {
        done = is_image(&file) ? read_image(&file, &result)
                               : mt_check_readable(&call, &file.contents) &&
                                     mt_read_levels(&file.input, &file.contents, &result);
        mt_close_input(&file.input);
    }
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}
