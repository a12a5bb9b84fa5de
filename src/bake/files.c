/* The output is opened before the pipeline runs, so that a bad path is found before a long bake and
 * level 0 can be written early. The request is first fitted to what the container can hold. */
#include "bake/files.h"

#include "bake/assembly.h"
#include "bake/load/source.h"
#include "bake/options.h"
#include "bake/pipeline.h"
#include "base/memory.h"
#include "container/write.h"
#include "import/read.h"

bool mt_check_not_read(mt_call *call, const multum_source *source, const char *output) {
    return !source->path || source->data || mt_check_distinct(call, source->path, output);
}

bool mt_check_side_files(mt_call *call, const multum_bake_options *options, const char *output) {
    return !options || (mt_check_not_read(call, &options->normal.source, output) &&
                        mt_check_not_read(call, &options->atlas.file, output));
}

static bool fit_options_to_container(mt_call *call, const multum_write_options *write,
                                     multum_bake_options *options) {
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

/* If this succeeds, mt_close_output must follow. */
static bool open_destination(mt_call *call, const char *path, mt_bake_request *request,
                             multum_write_options *write, mt_output *output) {
    *write = (multum_write_options){.zstd = request->options.zstd};
    if (!mt_check_side_files(call, &request->options, path) ||
        !mt_resolve_write_options(call, path, write) ||
        !fit_options_to_container(call, write, &request->options) ||
        !mt_open_output(call, path, output))
        return false;
    const bool is_ktx2 = write->container == MULTUM_CONTAINER_KTX2;
    request->destination = (mt_destination){.plain_ktx2 = is_ktx2 && !write->zstd ? output : NULL,
                                            .assumes_bt709 = !is_ktx2};
    call->subject = NULL;
    return true;
}

static void write_result(const char *path, const multum_texture *texture,
                         const multum_write_options *write, mt_output *output,
                         multum_bake_report *report) {
    output->call->subject = path;
    mt_write_texture(output, texture, write);
    report->file_size = output->size;
}

/* One file */

static multum_arrangement arrangement_of(const multum_texture *shape) {
    if (shape->faces > 1)
        return MULTUM_ARRANGE_CUBE;
    return shape->depth > 1 ? MULTUM_ARRANGE_VOLUME : MULTUM_ARRANGE_FLAT;
}

/* Bakes an array, a cube or a volume again, as an assembly of the images of its level 0. */
static bool bake_layers(mt_call *call, const mt_bake_request *of_file, const mt_layers *layers,
                        multum_texture *texture, multum_assembly_report *report) {
    const multum_texture *stored = &layers->shape;
    const uint32_t count = mt_image_count(stored, 0);
    multum_input *inputs = mt_allocate(call, count * sizeof *inputs);
    if (!inputs)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        mt_picture *picture = &layers->pictures[i];
        picture->bottom_up = false; /* rows stay in their order, even in a cube */
        inputs[i] = (multum_input){.image.texels = picture->image.data,
                                   .source = of_file->assembly.inputs->source};
    }
    const multum_assembly assembly = {.inputs = inputs,
                                      .input_count = count,
                                      .arrangement = arrangement_of(stored),
                                      .array = stored->layers > 1,
                                      .keep_order = true};
    mt_bake_request request;
    if (!mt_request_assembly(call, &assembly, &of_file->options, &request))
        return false;
    request.decoded = layers->pictures;
    request.destination = of_file->destination;
    if (!mt_bake(call, &request, texture, report))
        return false;
    texture->bottom_up = texture->bottom_up != stored->bottom_up;
    report->bake.texture = mt_shape_of(texture);
    return true;
}

static bool bake_any_shape(mt_call *call, const mt_bake_request *request, multum_texture *texture,
                           multum_assembly_report *report) {
    mt_layers layers;
    if (!mt_read_layers(call, &request->assembly.inputs->source, mt_keeps_sign(&request->options),
                        &layers))
        return false;
    if (layers.pictures)
        return bake_layers(call, request, &layers, texture, report);
    return mt_bake(call, request, texture, report);
}

bool mt_bake_to_output(mt_call *call, const multum_source *source, const char *path,
                       const multum_bake_options *options, multum_bake_report *report,
                       mt_output *output) {
    const multum_input input = {.source = *source};
    mt_bake_request request = mt_request_2d(&input, options, NULL);
    multum_write_options write;
    if (!open_destination(call, path, &request, &write, output))
        return false;
    multum_texture texture;
    multum_assembly_report whole = {0};
    if (bake_any_shape(call, &request, &texture, &whole))
        write_result(path, &texture, &write, output, &whole.bake);
    *report = whole.bake;
    return true;
}

bool mt_bake_to_file(mt_call *call, const multum_source *source, const char *path,
                     const multum_bake_options *options, multum_bake_report *report) {
    mt_output output;
    return mt_bake_to_output(call, source, path, options, report, &output) &&
           mt_close_output(&output);
}

/* An assembly */

static bool check_assembly_output(mt_call *call, const multum_assembly *assembly,
                                  const char *path) {
    for (size_t i = 0; i < assembly->input_count; i++) {
        if (!mt_check_not_read(call, &assembly->inputs[i].source, path))
            return false;
        if (assembly->normals && !mt_check_not_read(call, &assembly->normals[i].source, path))
            return false;
    }
    call->subject = path;
    const bool is_one_image = assembly->arrangement == MULTUM_ARRANGE_PACK ||
                              (assembly->arrangement == MULTUM_ARRANGE_FLAT && !assembly->array);
    const multum_container container = mt_container_for(path);
    const bool holds_several =
        container && container != MULTUM_CONTAINER_ASTC && !mt_holds_an_image(container);
    if (!is_one_image && !holds_several)
        return MT_FAIL(
            call, ARGUMENT,
            "an array, a cube or a volume is one file; end its name in .ktx2, .dds or .ktx");
    return true;
}

static void assemble_file(mt_call *call, mt_bake_request request, const char *path,
                          multum_assembly_report *report) {
    multum_write_options write;
    mt_output output;
    multum_texture texture;
    if (!check_assembly_output(call, &request.assembly, path) ||
        !open_destination(call, path, &request, &write, &output))
        return;
    if (mt_bake(call, &request, &texture, report))
        write_result(path, &texture, &write, &output, &report->bake);
    mt_close_output(&output);
}

multum_status multum_assemble_file(multum_context *context, const multum_assembly *assembly,
                                   const char *output, const multum_bake_options *options,
                                   multum_assembly_report *report) {
    mt_call call;
    mt_bake_request request;
    multum_assembly_report unwanted;
    if (mt_begin(&call, context) && mt_require(&call, output, "an output") &&
        mt_request_assembly(&call, assembly, options, &request))
        assemble_file(&call, request, output, report ? report : &unwanted);
    return mt_end(&call);
}
