#include "assemble/rebuild.h"

#include "assemble/assemble.h"
#include "bake/bake.h"
#include "base/memory.h"
#include "codec/decode.h"
#include "file/read.h"

/* Texels in memory carry no tags, so the options are made to say what the file did. */
static multum_bake_options with_tags(multum_bake_options options, const multum_texture *stored,
                                     bool states_transfer) {
    const bool is_data = !stored->srgb && stored->primaries == MULTUM_PRIMARIES_NONE;
    if (!options.role && is_data)
        options.role = MULTUM_ROLE_DATA;
    if (!options.transfer && !is_data && (stored->srgb || states_transfer))
        options.transfer = stored->srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR;
    if (stored->premultiplied && !options.alpha && !is_data &&
        (!options.role || options.role == MULTUM_ROLE_COLOR || options.role == MULTUM_ROLE_HDR))
        options.alpha = MULTUM_ALPHA_PREMULTIPLIED, options.premultiply = true;
    return options;
}

bool mt_bake_any_file(mt_call *call, const void *job, const multum_bake_options *options,
                      mt_output *ktx2, multum_texture *texture, multum_bake_report *report) {
    const multum_input file = {.source = *(const multum_source *)job};
    multum_texture stored;
    bool states_transfer;
    if (!mt_read_layers(call, &file.source, &stored, &states_transfer))
        return false;
    if (!stored.format)
        return mt_bake(call, &file, options, ktx2, texture, report);
    const uint32_t count = mt_image_count(&stored, 0);
    multum_input *inputs = mt_allocate(call, count * sizeof *inputs);
    for (uint32_t i = 0; i < count; i++) {
        multum_texture image;
        if (!inputs ||
            !mt_decode(call, &stored, mt_nth_slice(&stored, 0, i), MULTUM_FORMAT_NONE, &image))
            return false;
        inputs[i] = (multum_input){
            {image.levels[0].data, 0, image.width, image.height, image.format}, file.source};
    }
    const multum_assembly assembly = {inputs, count,
                                      stored.faces > 1   ? MULTUM_ARRANGE_CUBE
                                      : stored.depth > 1 ? MULTUM_ARRANGE_VOLUME
                                                         : MULTUM_ARRANGE_FLAT,
                                      .array = stored.layers > 1, .keep_order = true};
    const multum_bake_options tagged = with_tags(*options, &stored, states_transfer);
    multum_assembly_report whole;
    if (!mt_assemble(call, &assembly, &tagged, texture, &whole))
        return false;
    *report = whole.bake;
    if (tagged.role != options->role)
        report->role_reason = "marked as not colour";
    texture->bottom_up = texture->bottom_up != stored.bottom_up;
    if (texture->primaries != MULTUM_PRIMARIES_NONE)
        texture->primaries = stored.primaries;
    report->texture = mt_shape_of(texture);
    return true;
}
