/* multum_extract: one image of a texture file, as a PNG or an EXR. */
#include "base/disk.h"
#include "container/write.h"
#include "import/read.h"

static bool extract(mt_call *call, const char *input, multum_slice slice, const char *path) {
    if (!mt_check_distinct(call, input, path))
        return false;
    const multum_container container = mt_container_for(path);
    if (!mt_holds_an_image(container))
        return MT_FAIL(call, ARGUMENT,
                       "an extracted image is a PNG or an EXR; end the name in .png or .exr");
    multum_texture texture;
    mt_output output;
    if (!mt_read_as_shown(call, &(multum_source){.path = input}, slice, &texture))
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
