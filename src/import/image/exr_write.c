/* ZIP-compressed scan-line OpenEXR, through its C core. */
#include "import/image/exr.h"

#include <string.h>

static int64_t write_bytes(exr_const_context_t exr, void *output, const void *bytes, uint64_t size,
                           uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)exr;
    (void)report;
    return mt_write_at(output, offset, bytes, size) ? (int64_t)size : -1;
}

static bool check(mt_call *call, exr_result_t result) {
    return result == EXR_ERR_SUCCESS ||
           MT_FAIL(call, IO, "cannot write the EXR: %s", exr_get_default_error_message(result));
}

static bool write_header(mt_call *call, exr_context_t exr, const mt_image *image, const char *names,
                         multum_primaries primaries) {
    const exr_pixel_type_t type =
        mt_format_of(image->format)->sample == MT_F16 ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
    int part;
    bool done = check(call, exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part)) &&
                check(call, exr_initialize_required_attr_simple(
                                exr, part, image->width, image->height, EXR_COMPRESSION_ZIP)) &&
                check(call, exr_set_zip_compression_level(exr, part, 1));
    for (const char *name = names; done && *name; name++)
        done = check(call, exr_add_channel(exr, part, (char[]){*name, '\0'}, type,
                                           EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    if (done && primaries > MULTUM_PRIMARIES_NONE && primaries <= MULTUM_PRIMARIES_ACES_AP1) {
        const mt_chromaticities xy = mt_chromaticities_of((mt_gamut)primaries);
        const exr_attr_chromaticities_t attribute = {.red_x = xy.red[0],
                                                     .red_y = xy.red[1],
                                                     .green_x = xy.green[0],
                                                     .green_y = xy.green[1],
                                                     .blue_x = xy.blue[0],
                                                     .blue_y = xy.blue[1],
                                                     .white_x = xy.white[0],
                                                     .white_y = xy.white[1]};
        done = check(call, exr_attr_set_chromaticities(exr, part, "chromaticities", &attribute));
    }
    return done && check(call, exr_write_header(exr));
}

static bool write_chunk(mt_call *call, exr_context_t exr, const mt_image *image, const char *names,
                        int top, exr_encode_pipeline_t *pipeline) {
    const mt_format *format = mt_format_of(image->format);
    exr_chunk_info_t chunk;
    if (!check(call, exr_write_scanline_chunk_info(exr, 0, top, &chunk)) ||
        !check(call,
               (top ? exr_encoding_update : exr_encoding_initialize)(exr, 0, &chunk, pipeline)))
        return false;
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        const ptrdiff_t index = strchr(names, channel->channel_name[0]) - names;
        channel->encode_from_ptr = mt_row(image, top) + index * mt_sample_size(format->sample);
        channel->user_pixel_stride = format->block_size;
        channel->user_line_stride = (int32_t)image->pitch;
    }
    return check(call, exr_encoding_choose_default_routines(exr, 0, pipeline)) &&
           check(call, exr_encoding_run(exr, 0, pipeline)) &&
           mt_advance(call, (size_t)chunk.height);
}

bool mt_write_exr(mt_output *output, const multum_texture *texture) {
    mt_call *call = output->call;
    const mt_image image = mt_top_first(texture);
    const char *names = mt_format_of(image.format)->channels == 1 ? "Y" : "RGBA";
    exr_context_initializer_t settings = mt_exr_settings(output);
    settings.write_fn = write_bytes;
    exr_context_t exr;
    if (!mt_start_stage(call, "write", texture->height) ||
        !check(call, exr_start_write(&exr, "output", EXR_WRITE_FILE_DIRECTLY, &settings)))
        return false;
    exr_encode_pipeline_t pipeline = EXR_ENCODE_PIPELINE_INITIALIZER;
    bool done = write_header(call, exr, &image, names, texture->primaries);
    for (int top = 0; done && top < image.height; top += pipeline.chunk.height)
        done = write_chunk(call, exr, &image, names, top, &pipeline);
    exr_encoding_destroy(exr, &pipeline);
    return check(call, exr_finish(&exr)) && done;
}
