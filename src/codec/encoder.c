#include "codec/encoder.h"

#include "base/maths.h"
#include "base/memory.h"

/* A batch of very narrow rectangles runs out of spans before it has all its blocks. */
enum { MOST_SPANS = 512 };

bool mt_can_rebuild_z(multum_format format) {
    const mt_format *row = mt_format_of(format);
    return row->sample == MT_U8 && (row->channels == 2 || row->normal_swizzle);
}

static bool check_options(mt_call *call, const multum_encoder_options *options) {
    const char *name = multum_format_name(options->format);
    if (!mt_has_blocks(options->format))
        return MT_FAIL(call, ARGUMENT,
                       "an encoder's format is one block format, not %s; use one such as bc7 or "
                       "astc-6x6",
                       name);
    if (!mt_has_decoder(options->format))
        return MT_FAIL(call, UNSUPPORTED,
                       "this version has no codec for %s; use a BCn or an ASTC format", name);
    if ((unsigned)options->effort > MULTUM_EFFORT_BEST)
        return MT_FAIL(call, ARGUMENT, "the effort is outside its enum; start from zeroed options");
    if (options->encode_only && options->decode_only)
        return MT_FAIL(call, ARGUMENT, "encode_only and decode_only leave nothing; set only one");
    for (int c = 0; c < 4; c++)
        if (!(options->goal.cutoffs[c] >= 0 && options->goal.cutoffs[c] <= 1))
            return MT_FAIL(call, ARGUMENT, "cutoffs[%d] is out of range; give one from 0 to 1", c);
    if (options->goal.rebuilds_z && !mt_can_rebuild_z(options->format))
        return MT_FAIL(call, ARGUMENT,
                       "%s cannot store a normal as x and y alone; use bc5 or LDR ASTC, or leave "
                       "rebuilds_z out",
                       name);
    return true;
}

static mt_block_goal block_goal_of(const multum_encoder_options *options) {
    const multum_error_goal *asked = &options->goal;
    mt_block_goal goal = {.effort = options->effort,
                          .alpha_hides = asked->alpha_hides_color,
                          .rebuilds_z = asked->rebuilds_z,
                          .unit_normals = asked->unit_normals,
                          .separate_channels = asked->separate_channels};
    for (int c = 0; c < 4; c++)
        goal.cutoffs[c] = 255 * asked->cutoffs[c];
    return goal;
}

static bool refuse_missing_library(mt_call *call, const multum_encoder *encoder, const char *verb) {
    return MT_FAIL(call, UNSUPPORTED, "this build cannot %s %s; install %s and build again", verb,
                   multum_format_name(encoder->format), encoder->codec->needs);
}

bool mt_check_direction(mt_call *call, const multum_encoder *encoder, mt_direction direction) {
    if (encoder->codes[direction])
        return true;
    const char *verb = direction == MT_ENCODE ? "encode" : "decode";
    if (direction == MT_ENCODE && !mt_has_encoder(encoder->format))
        return MT_FAIL(call, UNSUPPORTED,
                       "this version only decodes %s; encode a format such as bc7",
                       multum_format_name(encoder->format));
    if (encoder->asked[direction])
        return refuse_missing_library(call, encoder, verb);
    return MT_FAIL(call, ARGUMENT, "this encoder was not made to %s; leave %s out of its options",
                   verb, direction == MT_ENCODE ? "decode_only" : "encode_only");
}

bool mt_set_up_encoder(mt_call *call, const multum_encoder_options *options,
                       multum_encoder *encoder) {
    if (!check_options(call, options))
        return false;
    const mt_codec *codec = mt_codec_of(options->format);
    const bool encodes = !options->decode_only;
    const bool decodes = !options->encode_only;
    *encoder = (multum_encoder){
        .codec = codec,
        .format = options->format,
        .goal = block_goal_of(options),
        .srgb = options->srgb,
        .asked = {[MT_ENCODE] = encodes, [MT_DECODE] = decodes},
        .codes = {[MT_ENCODE] = encodes && mt_has_encoder(options->format), [MT_DECODE] = decodes},
        .cpu = call->cpu,
        .batch_blocks = codec->batch_blocks};
    if (options->batch_blocks && options->batch_blocks < (uint32_t)codec->batch_blocks)
        encoder->batch_blocks = (int)options->batch_blocks;
    if (!codec->prepare(call, encoder))
        return false;
    /* An encoder that can do nothing is refused at once. */
    return encoder->codes[MT_DECODE] ||
           mt_check_direction(call, encoder, encodes ? MT_ENCODE : MT_DECODE);
}

static int span_capacity(const multum_encoder *encoder) {
    return mt_min(encoder->batch_blocks, MOST_SPANS);
}

/* A scratch is its struct, its spans, and from the next cache line on the codec's state. */
static size_t state_offset(const multum_encoder *encoder) {
    return mt_round_up(sizeof(multum_scratch) + (size_t)span_capacity(encoder) * sizeof(mt_span),
                       MT_CACHE_LINE);
}

size_t multum_scratch_size(const multum_encoder *encoder) {
    const size_t room_to_align = MT_CACHE_LINE - 1;
    return encoder ? room_to_align + state_offset(encoder) + encoder->state_size : 0;
}

multum_scratch *mt_place_scratch(const multum_encoder *encoder, void *memory) {
    uint8_t *aligned = (uint8_t *)memory + -(uintptr_t)memory % MT_CACHE_LINE;
    multum_scratch *scratch = (multum_scratch *)aligned;
    *scratch = (multum_scratch){.encoder = encoder,
                                .state = aligned + state_offset(encoder),
                                .spans = (mt_span *)(scratch + 1)};
    return scratch;
}

bool mt_start_scratch(mt_call *call, multum_scratch *scratch) {
    const mt_codec *codec = scratch->encoder->codec;
    scratch->started = true;
    return !codec->start || codec->start(call, scratch->encoder, scratch->state);
}

void mt_stop_scratch(multum_scratch *scratch) {
    const mt_codec *codec = scratch->encoder->codec;
    if (scratch->started && codec->stop)
        codec->stop(scratch->state);
    scratch->started = false;
}

size_t mt_count_blocks(multum_format format, const mt_rectangle *rectangle) {
    const mt_format *row = mt_format_of(format);
    return (size_t)mt_ceil_div(rectangle->width, row->block_width) *
           (size_t)mt_ceil_div(rectangle->height, row->block_height);
}

bool mt_flush_blocks(mt_call *call, multum_scratch *scratch, mt_direction direction) {
    const multum_encoder *encoder = scratch->encoder;
    const mt_batch batch = {.spans = scratch->spans,
                            .span_count = scratch->span_count,
                            .block_count = scratch->block_count};
    scratch->span_count = 0;
    scratch->block_count = 0;
    return !batch.block_count ||
           encoder->codec->code[direction](call, encoder, scratch->state, &batch);
}

bool mt_queue_blocks(mt_call *call, multum_scratch *scratch, mt_direction direction,
                     const mt_rectangle *rectangle, size_t first, size_t end) {
    const multum_encoder *encoder = scratch->encoder;
    const mt_format *format = mt_format_of(encoder->format);
    const int texel_size = mt_format_of(mt_decoded_format(encoder->format))->block_size;
    const int columns = mt_ceil_div(rectangle->width, format->block_width);
    while (first < end) {
        const int column = (int)(first % (size_t)columns);
        const int row = (int)(first / (size_t)columns);
        const int room = mt_min(columns - column, encoder->batch_blocks - scratch->block_count);
        const int count = (int)mt_min_size(end - first, (size_t)room);
        const int left = column * format->block_width;
        const int top = row * format->block_height;
        const ptrdiff_t offset = top * rectangle->texel_pitch + left * texel_size;
        scratch->spans[scratch->span_count++] =
            (mt_span){.texels = rectangle->texels + offset,
                      .decoded = rectangle->decoded ? rectangle->decoded + offset : NULL,
                      .pitch = rectangle->texel_pitch,
                      .blocks = rectangle->blocks + row * rectangle->block_pitch +
                                column * format->block_size,
                      .block_count = count,
                      .width = mt_min(count * format->block_width, rectangle->width - left),
                      .height = mt_min(format->block_height, rectangle->height - top)};
        scratch->block_count += count;
        first += (size_t)count;
        const bool is_full = scratch->block_count == encoder->batch_blocks ||
                             scratch->span_count == span_capacity(encoder);
        if (is_full && !mt_flush_blocks(call, scratch, direction))
            return false;
    }
    return true;
}
