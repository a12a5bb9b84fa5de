#include "bake/stack/rebuild.h"

#include "bake/bake.h"
#include "bake/plan.h"
#include "bake/stack/assemble.h"
#include "base/memory.h"
#include "import/read.h"

bool mt_bake_any_file(mt_call *call, const void *job, const multum_bake_options *options,
                      mt_output *ktx2, multum_texture *texture, multum_bake_report *report) {
    const multum_input file = {.source = *(const multum_source *)job};
    mt_layers layers;
    if (!mt_read_layers(call, &file.source, mt_keeps_sign(options), &layers))
        return false;
    if (!layers.pictures)
        return mt_bake(call, &file, options, ktx2, texture, report);
    const multum_texture *stored = &layers.shape;
    const uint32_t count = mt_image_count(stored, 0);
    multum_input *inputs = mt_allocate(call, count * sizeof *inputs);
    if (!inputs)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        mt_picture *picture = &layers.pictures[i];
        picture->bottom_up = false; /* rows stay in their order, even in a cube */
        inputs[i] = (multum_input){.image = {.texels = picture->image.data,
                                             .width = stored->width,
                                             .height = stored->height,
                                             .format = picture->image.format},
                                   .source = file.source};
    }
    const multum_assembly assembly = {.inputs = inputs,
                                      .input_count = count,
                                      .arrangement = stored->faces > 1   ? MULTUM_ARRANGE_CUBE
                                                     : stored->depth > 1 ? MULTUM_ARRANGE_VOLUME
                                                                         : MULTUM_ARRANGE_FLAT,
                                      .array = stored->layers > 1,
                                      .keep_order = true};
    multum_assembly_report whole;
    if (!mt_assemble(call, &assembly, layers.pictures, options, texture, &whole))
        return false;
    *report = whole.bake;
    texture->bottom_up = texture->bottom_up != stored->bottom_up;
    report->texture = mt_shape_of(texture);
    return true;
}
