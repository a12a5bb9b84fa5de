#include "bake/files.h"

#include "bake/options.h"
#include "container/write.h"
#include "texture/format.h"

static bool plan_output(mt_call *call, const char *path, multum_bake_options *options,
                        multum_write_options *write) {
    *write = (multum_write_options){.zstd = options->zstd};
    if (!mt_resolve_write_options(call, path, write))
        return false;
    if (mt_holds_an_image(write->container))
        return MT_FAIL(
            call, ARGUMENT,
            "a bake is a .ktx2, .dds, .ktx or .astc file; use `multum extract` on it for an image");
    /* Only KTX2 can record the swizzle that ASTC's two-channel normals need. */
    const bool any_astc = mt_wants_any_astc(options);
    if (any_astc || mt_format_of(options->format)->normal_swizzle)
        options->keep_z |= write->container != MULTUM_CONTAINER_KTX2;
    if (write->container != MULTUM_CONTAINER_ASTC)
        return true;
    if (options->levels > 1)
        return MT_FAIL(call, ARGUMENT, "an .astc file holds one level; write a .ktx2 for more");
    options->levels = 1;
    return any_astc || mt_check_writable(call, write, options->format);
}

bool mt_check_not_read(mt_call *call, const multum_source *source, const char *output) {
    return !source->path || source->data || mt_check_distinct(call, source->path, output);
}

bool mt_check_side_files(mt_call *call, const multum_bake_options *options, const char *output) {
    return !options || (mt_check_not_read(call, &options->normal.source, output) &&
                        mt_check_not_read(call, &options->atlas.file, output));
}

bool mt_bake_to_output(mt_call *call, const char *path, const multum_bake_options *given,
                       mt_baker *bake, const void *job, multum_bake_report *report,
                       mt_output *output) {
    multum_bake_options options = given ? *given : (multum_bake_options){0};
    multum_write_options write;
    multum_texture texture;
    /* The output is opened first, so that a bad path is found before a long bake. */
    if (!mt_check_side_files(call, &options, path) || !plan_output(call, path, &options, &write) ||
        !mt_open_output(call, path, output))
        return false;
    mt_output *plain_ktx2 = write.container == MULTUM_CONTAINER_KTX2 && !write.zstd ? output : NULL;
    call->subject = NULL;
    if (bake(call, job, &options, plain_ktx2, &texture, report)) {
        call->subject = path;
        mt_write_texture(output, &texture, &write);
        report->file_size = output->size;
    }
    return true;
}

bool mt_bake_to_file(mt_call *call, const char *path, const multum_bake_options *options,
                     mt_baker *bake, const void *job, multum_bake_report *report) {
    mt_output output;
    return mt_bake_to_output(call, path, options, bake, job, report, &output) &&
           mt_close_output(&output);
}
