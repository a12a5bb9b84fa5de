/* The public calls that write a texture: in a container, or as an image file. */
#include "container/write.h"

#include "base/memory.h"
#include "import/image/image.h"

static bool write_whole(mt_call *call, const multum_texture *texture, const char *path,
                        const multum_write_options *given, mt_output *output) {
    multum_write_options options = given ? *given : (multum_write_options){0};
    if (!mt_resolve_write_options(call, path, &options) || !mt_check_texture(call, texture) ||
        !mt_open_output(call, path, output))
        return false;
    if (mt_holds_an_image(options.container))
        mt_export_image(output, texture, options.container);
    else
        mt_write_texture(output, texture, &options);
    return mt_close_output(output);
}

multum_status multum_write_file(multum_context *context, const multum_texture *texture,
                                const char *path, const multum_write_options *options) {
    mt_call call;
    mt_output output;
    if (mt_begin(&call, context) && mt_require(&call, path, "a path to write"))
        write_whole(&call, texture, path, options, &output);
    return mt_end(&call);
}

multum_status multum_write_memory(multum_context *context, const multum_texture *texture,
                                  const multum_write_options *options, multum_buffer *buffer) {
    mt_call call;
    mt_output output;
    if (buffer)
        *buffer = (multum_buffer){0};
    if (mt_begin(&call, context) && mt_require(&call, buffer, "a buffer to fill") &&
        write_whole(&call, texture, NULL, options, &output)) {
        buffer->data = output.memory;
        buffer->size = output.size;
        mt_hand_over(&call, output.memory, &buffer->memory);
    }
    return mt_end(&call);
}

void multum_buffer_free(multum_buffer *buffer) {
    if (!buffer)
        return;
    mt_release_list(buffer->memory);
    *buffer = (multum_buffer){0};
}
