/* A libastcenc context works on one image at a time, and allocates when it is made. So each
 * thread's state has contexts of its own, made at set-up, and each batch is passed as a small
 * image. The library codes each block by itself, so its bytes do not depend on the batch. */
#include "codec/astc/library.h"

#include "base/maths.h"
#include "base/memory.h"
#include "codec/astc/astcenc_bridge.h"
#include "codec/astc/column.h"

bool mt_astcenc_is_linked(void) {
    return mt_bridge_is_linked();
}

static bool check(mt_call *call, const char *problem) {
    return !problem || MT_FAIL(call, UNSUPPORTED, "cannot code ASTC: %s", problem);
}

static bool is_hdr(multum_format format) {
    return mt_is_float(mt_format_of(format)->sample);
}

static mt_astc_profile profile_for(const multum_encoder *encoder, mt_direction direction) {
    if (!is_hdr(encoder->format))
        return encoder->srgb ? MT_ASTC_SRGB : MT_ASTC_LINEAR;
    const bool has_hdr_alpha = direction == MT_DECODE || encoder->goal.separate_channels;
    return has_hdr_alpha ? MT_ASTC_HDR : MT_ASTC_HDR_COLOR;
}

static bool open_context(mt_call *call, const multum_encoder *encoder, mt_direction direction,
                         mt_astcenc_state *state) {
    const mt_format *format = mt_format_of(encoder->format);
    const bool encodes = direction == MT_ENCODE;
    const mt_bridge_settings settings = {.profile = profile_for(encoder, direction),
                                         .block_width = format->block_width,
                                         .block_height = format->block_height,
                                         .effort =
                                             encodes ? encoder->goal.effort : MULTUM_EFFORT_DEFAULT,
                                         .decode_only = !encodes,
                                         .normals = encodes && encoder->goal.rebuilds_z};
    return check(call, mt_bridge_open(&settings, &state->contexts[direction]));
}

static size_t header_size(void) {
    return mt_round_up(sizeof(mt_astcenc_state), MT_CACHE_LINE);
}

size_t mt_astcenc_state_size(const multum_encoder *encoder) {
    const size_t texels = mt_column_size(encoder->format, encoder->batch_blocks);
    const size_t blocks = (size_t)encoder->batch_blocks * MT_ASTC_BLOCK_BYTES;
    return header_size() + mt_round_up(texels + blocks, MT_CACHE_LINE);
}

bool mt_astcenc_open_state(mt_call *call, const multum_encoder *encoder, bool encodes,
                           mt_astcenc_state *state) {
    uint8_t *texels = (uint8_t *)state + header_size();
    *state = (mt_astcenc_state){.texels = texels,
                                .blocks = texels +
                                          mt_column_size(encoder->format, encoder->batch_blocks)};
    if (encodes && !open_context(call, encoder, MT_ENCODE, state))
        return false;
    return !encoder->codes[MT_DECODE] || open_context(call, encoder, MT_DECODE, state);
}

bool mt_astcenc_prepare(mt_call *call, multum_encoder *encoder) {
    (void)call;
    encoder->codes[MT_ENCODE] &= mt_astcenc_is_linked();
    encoder->codes[MT_DECODE] &= mt_astcenc_is_linked();
    encoder->state_size = mt_astcenc_state_size(encoder);
    return true;
}

bool mt_astcenc_start(mt_call *call, const multum_encoder *encoder, void *state) {
    return mt_astcenc_open_state(call, encoder, encoder->codes[MT_ENCODE], state);
}

void mt_astcenc_stop(void *state) {
    const mt_astcenc_state *library = state;
    mt_bridge_close(library->contexts[MT_ENCODE]);
    mt_bridge_close(library->contexts[MT_DECODE]);
}

static mt_bridge_image image_of(const multum_encoder *encoder, void *texels, uint8_t *blocks,
                                int block_count) {
    const mt_format *format = mt_format_of(encoder->format);
    return (mt_bridge_image){.texels = texels,
                             .width = format->block_width,
                             .height = format->block_height * (unsigned)block_count,
                             .half = is_hdr(encoder->format),
                             .blocks = blocks,
                             .blocks_size = (size_t)block_count * MT_ASTC_BLOCK_BYTES};
}

bool mt_astcenc_encode_column(mt_call *call, const multum_encoder *encoder, mt_astcenc_state *state,
                              void *column, int block_count, bool decodes) {
    struct astcenc_context *context = state->contexts[MT_ENCODE];
    mt_bridge_image image = image_of(encoder, column, state->blocks, block_count);
    if (!check(call, mt_bridge_encode(context, &image)))
        return false;
    image.texels = state->texels;
    return !decodes || check(call, mt_bridge_decode(context, &image));
}

bool mt_astcenc_encode(mt_call *call, const multum_encoder *encoder, void *state,
                       const mt_batch *batch) {
    mt_astcenc_state *library = state;
    mt_read_column(encoder->format, batch, library->texels, NULL);
    if (!mt_astcenc_encode_column(call, encoder, library, library->texels, batch->block_count,
                                  mt_wants_decoded(batch)))
        return false;
    mt_write_column_blocks(batch, library->blocks);
    if (mt_wants_decoded(batch))
        mt_write_column(encoder->format, batch, MT_ENCODE, library->texels);
    return true;
}

bool mt_astcenc_decode(mt_call *call, const multum_encoder *encoder, void *state,
                       const mt_batch *batch) {
    const mt_astcenc_state *library = state;
    const mt_bridge_image image =
        image_of(encoder, library->texels, library->blocks, batch->block_count);
    mt_read_column_blocks(batch, library->blocks);
    if (!check(call, mt_bridge_decode(library->contexts[MT_DECODE], &image)))
        return false;
    mt_write_column(encoder->format, batch, MT_DECODE, library->texels);
    return true;
}
