/* Feeds a batch to a BCn decoding kernel. Kernels decode a group of MT_MAX_LANES blocks at a time,
 * straight into the image. A group that the span does not fill goes through buffers. */
#include "base/maths.h"
#include "codec/bc/bc.h"
#include "codec/bc/decode_kernels.h"

#include <string.h>

/* The group that starts `left` texels into the span. */
static void decode_partial_group(multum_format format, const mt_span *span, int left,
                                 mt_bc_decode_kernel *kernel) {
    const size_t texel_size = mt_format_of(mt_decoded_format(format))->block_size;
    const size_t block_size = mt_format_of(format)->block_size;
    const int width = mt_min(MT_GROUP_WIDTH, span->width - left);
    uint8_t blocks[MT_MAX_LANES * MT_WIDEST_BLOCK] = {0};
    uint8_t texels[MT_BLOCK_SIDE][MT_GROUP_WIDTH * MT_WIDEST_TEXEL];
    memcpy(blocks, span->blocks + left / MT_BLOCK_SIDE * block_size,
           mt_ceil_div(width, MT_BLOCK_SIDE) * block_size);
    kernel(&(mt_coded_row){.format = format,
                           .blocks = blocks,
                           .count = MT_MAX_LANES,
                           .texels = {texels[0], texels[1], texels[2], texels[3]}});
    for (int y = 0; y < span->height; y++)
        memcpy(span->texels + y * span->pitch + left * texel_size, texels[y], width * texel_size);
}

static bool decode_batch(multum_format format, const mt_batch *batch, mt_bc_decode_kernel *kernel) {
    for (const mt_span *span = batch->spans; span < batch->spans + batch->span_count; span++) {
        const int whole_groups = span->height == MT_BLOCK_SIDE ? span->width / MT_GROUP_WIDTH : 0;
        if (whole_groups) {
            mt_coded_row row = {.format = format,
                                .blocks = span->blocks,
                                .count = (size_t)whole_groups * MT_MAX_LANES};
            for (int y = 0; y < MT_BLOCK_SIDE; y++)
                row.texels[y] = span->texels + y * span->pitch;
            kernel(&row);
        }
        for (int left = whole_groups * MT_GROUP_WIDTH; left < span->width; left += MT_GROUP_WIDTH)
            decode_partial_group(format, span, left, kernel);
    }
    return true;
}

bool mt_s3tc_decode(mt_call *call, const multum_encoder *encoder, void *state,
                    const mt_batch *batch) {
    (void)call;
    (void)state;
    return decode_batch(encoder->format, batch,
                        MT_KERNELS(mt_s3tc_decode_kernels, encoder->cpu)->decode);
}

bool mt_bc6h_decode(mt_call *call, const multum_encoder *encoder, void *state,
                    const mt_batch *batch) {
    (void)call;
    (void)state;
    return decode_batch(encoder->format, batch,
                        MT_KERNELS(mt_bc6h_decode_kernels, encoder->cpu)->decode);
}

bool mt_bc7_decode(mt_call *call, const multum_encoder *encoder, void *state,
                   const mt_batch *batch) {
    (void)call;
    (void)state;
    return decode_batch(encoder->format, batch,
                        MT_KERNELS(mt_bc7_decode_kernels, encoder->cpu)->decode);
}
