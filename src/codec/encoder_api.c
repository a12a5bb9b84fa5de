/* The functions of multum/encode.h: they check what the caller gave, and pass it to encoder.c. */
#include "base/memory.h"
#include "codec/encoder.h"
#include "multum/texture.h"

static multum_encoder *create_encoder(mt_call *call, const multum_encoder_options *options) {
    multum_encoder *encoder = mt_allocate(call, sizeof *encoder);
    if (!encoder || !mt_set_up_encoder(call, options, encoder))
        return NULL;
    mt_hand_over(call, encoder->tables, &encoder->memory);
    mt_hand_over(call, encoder, &encoder->memory);
    return encoder;
}

multum_status multum_encoder_create(multum_context *context, const multum_encoder_options *options,
                                    multum_encoder **encoder) {
    mt_call call;
    if (encoder)
        *encoder = NULL;
    if (mt_begin(&call, context) && mt_require(&call, options, "options with a format") &&
        mt_require(&call, encoder, "a place for the encoder"))
        *encoder = create_encoder(&call, options);
    return mt_end(&call);
}

void multum_encoder_free(multum_encoder *encoder) {
    if (encoder)
        mt_release_list(encoder->memory);
}

multum_format multum_encoder_texel_format(const multum_encoder *encoder) {
    return encoder ? mt_decoded_format(encoder->format) : MULTUM_FORMAT_NONE;
}

multum_block_shape multum_encoder_block_shape(const multum_encoder *encoder) {
    if (!encoder)
        return (multum_block_shape){0};
    const mt_format *format = mt_format_of(encoder->format);
    return (multum_block_shape){
        .width = format->block_width, .height = format->block_height, .size = format->block_size};
}

static multum_scratch *create_scratch(mt_call *call, const multum_encoder *encoder, void *memory) {
    void *allocated = memory ? NULL : mt_allocate(call, multum_scratch_size(encoder));
    if (!memory && !allocated)
        return NULL;
    multum_scratch *scratch = mt_place_scratch(encoder, memory ? memory : allocated);
    if (!mt_start_scratch(call, scratch)) {
        mt_stop_scratch(scratch);
        return NULL;
    }
    mt_hand_over(call, allocated, &scratch->memory);
    return scratch;
}

multum_status multum_scratch_create(multum_context *context, const multum_encoder *encoder,
                                    void *memory, multum_scratch **scratch) {
    mt_call call;
    if (scratch)
        *scratch = NULL;
    if (mt_begin(&call, context) && mt_require(&call, encoder, "an encoder") &&
        mt_require(&call, scratch, "a place for the scratch"))
        *scratch = create_scratch(&call, encoder, memory);
    return mt_end(&call);
}

void multum_scratch_free(multum_scratch *scratch) {
    if (!scratch)
        return;
    mt_stop_scratch(scratch);
    mt_release_list(scratch->memory);
}

/* The bytes in one row of a rectangle's source, and in one row of its destination. */
typedef struct row_sizes {
    ptrdiff_t source, destination;
} row_sizes;

static row_sizes row_sizes_of(multum_format format, mt_direction direction, uint32_t width) {
    const ptrdiff_t texels = (ptrdiff_t)multum_image_size(mt_decoded_format(format), width, 1);
    const ptrdiff_t blocks = (ptrdiff_t)multum_image_size(format, width, 1);
    return direction == MT_ENCODE ? (row_sizes){texels, blocks} : (row_sizes){blocks, texels};
}

static bool check_pitch(mt_call *call, size_t index, const char *name, ptrdiff_t pitch,
                        ptrdiff_t row_size) {
    return pitch == 0 || pitch >= row_size || pitch <= -row_size ||
           MT_FAIL(
               call, ARGUMENT,
               "rectangle %zu has a %s of %td bytes, but its rows have %td; give at least that, "
               "or 0",
               index, name, pitch, row_size);
}

static bool check_rectangle(mt_call *call, multum_format format, mt_direction direction,
                            const multum_block_rectangle *given, size_t index) {
    if (!given->width || !given->height)
        return true;
    if (given->width > MULTUM_MAX_SIDE || given->height > MULTUM_MAX_SIDE)
        return MT_FAIL(call, ARGUMENT, "rectangle %zu has a side over %d texels; cut it in pieces",
                       index, MULTUM_MAX_SIDE);
    const row_sizes rows = row_sizes_of(format, direction, given->width);
    return mt_require(call, given->source && given->destination,
                      "a source and a destination in each rectangle") &&
           check_pitch(call, index, "source_pitch", given->source_pitch, rows.source) &&
           check_pitch(call, index, "destination_pitch", given->destination_pitch,
                       rows.destination);
}

static mt_rectangle rectangle_of(multum_format format, mt_direction direction,
                                 const multum_block_rectangle *given) {
    const row_sizes rows = row_sizes_of(format, direction, given->width);
    uint8_t *source = (uint8_t *)given->source; /* codecs only read it */
    uint8_t *destination = given->destination;
    const ptrdiff_t source_pitch = given->source_pitch ? given->source_pitch : rows.source;
    const ptrdiff_t destination_pitch =
        given->destination_pitch ? given->destination_pitch : rows.destination;
    const bool encodes = direction == MT_ENCODE;
    return (mt_rectangle){.width = (int)given->width,
                          .height = (int)given->height,
                          .texels = encodes ? source : destination,
                          .texel_pitch = encodes ? source_pitch : destination_pitch,
                          .blocks = encodes ? destination : source,
                          .block_pitch = encodes ? destination_pitch : source_pitch};
}

static bool code_rectangles(mt_call *call, const multum_encoder *encoder, multum_scratch *scratch,
                            mt_direction direction, const multum_block_rectangle *rectangles,
                            size_t count) {
    if (!mt_require(call, encoder, "an encoder") ||
        !mt_require(call, scratch && scratch->encoder == encoder,
                    "a scratch that was made for its encoder") ||
        !mt_require(call, rectangles || !count, "the rectangles that it counts") ||
        !mt_check_direction(call, encoder, direction))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_rectangle(call, encoder->format, direction, &rectangles[i], i))
            return false;
    for (size_t i = 0; i < count; i++) {
        if (!rectangles[i].width || !rectangles[i].height)
            continue;
        const mt_rectangle rectangle = rectangle_of(encoder->format, direction, &rectangles[i]);
        if (!mt_queue_blocks(call, scratch, direction, &rectangle, 0,
                             mt_count_blocks(encoder->format, &rectangle)))
            return false;
    }
    return mt_flush_blocks(call, scratch, direction);
}

multum_status multum_encode(multum_context *context, const multum_encoder *encoder,
                            multum_scratch *scratch, const multum_block_rectangle *rectangles,
                            size_t count) {
    mt_call call;
    if (mt_begin(&call, context))
        code_rectangles(&call, encoder, scratch, MT_ENCODE, rectangles, count);
    return mt_end(&call);
}

multum_status multum_decode(multum_context *context, const multum_encoder *encoder,
                            multum_scratch *scratch, const multum_block_rectangle *rectangles,
                            size_t count) {
    mt_call call;
    if (mt_begin(&call, context))
        code_rectangles(&call, encoder, scratch, MT_DECODE, rectangles, count);
    return mt_end(&call);
}
