/* The public functions that bake to memory. Each checks its arguments and runs the pipeline. */
#include "bake/assembly.h"
#include "bake/options.h"
#include "bake/pipeline.h"
#include "texture/texture.h"

/* `report` may be NULL. */
static bool bake_2d(mt_call *call, const mt_bake_request *request, multum_texture *texture,
                    multum_bake_report *report) {
    multum_assembly_report whole;
    const bool done = mt_bake(call, request, texture, &whole);
    if (report)
        *report = whole.bake;
    return done;
}

/* `needs` says what an empty input lacks. */
static multum_status bake_to_memory(multum_context *context, const multum_input *input,
                                    const char *needs, const multum_bake_options *options,
                                    multum_texture *texture, multum_bake_report *report) {
    const mt_bake_request request = mt_request_2d(input, options, NULL);
    mt_call call;
    multum_texture result;
    const bool done = mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
                      mt_check_bake_options(&call, options) &&
                      mt_require(&call, mt_input_is_given(input), needs) &&
                      bake_2d(&call, &request, &result, report);
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

multum_status multum_bake_source(multum_context *context, const multum_source *source,
                                 const multum_bake_options *options, multum_texture *texture,
                                 multum_bake_report *report) {
    const multum_input input = {.source = source ? *source : (multum_source){0}};
    return bake_to_memory(context, &input, "a path or bytes to read", options, texture, report);
}

multum_status multum_bake(multum_context *context, const multum_image *image,
                          const multum_bake_options *options, multum_texture *texture,
                          multum_bake_report *report) {
    const multum_input input = {.image = image ? *image : (multum_image){0}};
    return bake_to_memory(context, &input, "an image with texels", options, texture, report);
}

multum_status multum_assemble(multum_context *context, const multum_assembly *assembly,
                              const multum_bake_options *options, multum_texture *texture,
                              multum_assembly_report *report) {
    mt_call call;
    mt_bake_request request;
    multum_texture result;
    multum_assembly_report unwanted;
    const bool done = mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
                      mt_request_assembly(&call, assembly, options, &request) &&
                      mt_bake(&call, &request, &result, report ? report : &unwanted);
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

/* Clears the options that would change the shape, the format or level 0 of a texture. */
static void keep_texture_as_it_is(const multum_texture *texture, multum_bake_options *options) {
    options->format = texture->format;
    options->target = MULTUM_TARGET_NONE;
    options->max_size = 0;
    options->resize = false;
    options->flip = false;
    options->premultiply = false;
    options->flip_green = false;
    options->atlas.stop_when_mixed = false;
    options->swizzle[0] = '\0';
    options->transfer = MULTUM_TRANSFER_AUTO;
    if (options->alpha != MULTUM_ALPHA_DATA)
        options->alpha = MULTUM_ALPHA_AUTO;
}

static bool generate_levels(mt_call *call, const multum_texture *texture,
                            const multum_bake_options *options, multum_bake_report *report) {
    const mt_format *format = mt_format_of(texture->format);
    if (format->family != MT_FAMILY_PLAIN || !mt_is_single_2d(texture))
        return MT_FAIL(
            call, ARGUMENT,
            "levels are generated for one 2D image in a format such as rgba8; use multum_bake");
    const bool has_floats = mt_is_float(format->sample);
    if (texture->srgb && has_floats)
        return MT_FAIL(call, ARGUMENT, "floats hold linear light; clear the texture's srgb");
    const mt_picture picture = {
        .image = mt_level_image(texture, 0),
        .premultiplied = texture->premultiplied,
        .bottom_up = texture->bottom_up,
        .says_data = !texture->srgb && !has_floats,
        .transfer = texture->srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR,
    };
    const multum_input input = {.image.texels = picture.image.data};
    mt_bake_request request = mt_request_2d(&input, options, NULL);
    request.decoded = &picture;
    request.in_place = texture;
    keep_texture_as_it_is(texture, &request.options);
    multum_texture same;
    return bake_2d(call, &request, &same, report);
}

multum_status multum_generate_levels(multum_context *context, multum_texture *texture,
                                     const multum_bake_options *options,
                                     multum_bake_report *report) {
    mt_call call;
    if (mt_begin(&call, context) && mt_check_bake_options(&call, options) &&
        mt_check_texture(&call, texture))
        generate_levels(&call, texture, options, report);
    return mt_end(&call);
}
