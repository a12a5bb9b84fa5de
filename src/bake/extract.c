/* multum_extract: one image of a texture file, as a PNG or an EXR. */
#include "bake/analyse/role.h"
#include "base/disk.h"
#include "codec/decode.h"
#include "container/write.h"
#include "import/read.h"

/* A PNG gets float colour with the sRGB curve, and other floats as they are stored. For a file that
 * cannot say which it holds, this decides as a bake would, by the name and the texels. */
static bool mark_if_data(mt_call *call, const char *path, multum_texture *texture) {
    if (!mt_is_float(mt_format_of(texture->format)->sample) || mt_is_snorm(texture->format) ||
        texture->primaries == MULTUM_PRIMARIES_NONE)
        return true;
    multum_texture decoded;
    if (!mt_decode(call, texture, (multum_slice){0}, MULTUM_FORMAT_NONE, &decoded))
        return false;
    const int channels = mt_visible_channels(texture);
    const mt_picture picture = {
        .image = mt_level_image(&decoded, 0), .grey = channels == 1, .opaque = channels == 3};
    const mt_survey survey = mt_survey_picture(call, &picture, true);
    multum_bake_options options = {0};
    mt_settle_role(&picture, path, &survey, &options);
    if (!mt_role_is_light(options.role))
        texture->primaries = MULTUM_PRIMARIES_NONE;
    return mt_ok(call);
}

static bool extract(mt_call *call, const char *input, multum_slice slice, const char *path) {
    if (!mt_check_distinct(call, input, path))
        return false;
    const multum_container container = mt_container_for(path);
    if (!mt_holds_an_image(container))
        return MT_FAIL(call, ARGUMENT,
                       "an extracted image is a PNG or an EXR; end the name in .png or .exr");
    multum_texture texture;
    mt_output output;
    bool states_transfer;
    if (!mt_read_as_shown(call, &(multum_source){.path = input}, slice, &texture, &states_transfer))
        return false;
    if (container == MULTUM_CONTAINER_PNG && !states_transfer &&
        !mark_if_data(call, input, &texture))
        return false;
    call->subject = path;
    if (!mt_check_texture(call, &texture) || !mt_open_output(call, path, &output))
        return false;
    mt_export_image(&output, &texture, container);
    return mt_close_output(&output);
}

multum_status multum_extract(multum_context *context, const char *input, multum_slice slice,
                             const char *output) {
    mt_call call;
    if (mt_begin(&call, context) && mt_require(&call, input && output, "an input and an output"))
        extract(&call, input, slice, output);
    return mt_end(&call);
}
