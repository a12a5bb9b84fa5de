/* Feeds a batch to a BCn encoding kernel. The batch's blocks are copied side by side into four
 * lines of texels, so that the kernel sees one long row of whole blocks however narrow the image
 * is. */
#include "base/maths.h"
#include "base/memory.h"
#include "codec/bc/bc.h"
#include "codec/bc/block.h"
#include "codec/bc/encode_kernels.h"

#include <string.h>

/* A line holds up to this many bytes of texels, so that all four stay in the first-level cache. The
 * padding keeps them from competing for the same cache sets. */
enum { LINE_CAPACITY = 8192, LINE_PADDING = MT_CACHE_LINE };

static size_t texel_size_of(const multum_encoder *encoder) {
    return mt_format_of(mt_decoded_format(encoder->format))->block_size;
}

/* Kernels work on whole vectors of blocks. */
static size_t padded(int block_count) {
    return mt_round_up((size_t)block_count, MT_MAX_LANES);
}

static size_t line_pitch(const multum_encoder *encoder) {
    return padded(encoder->batch_blocks) * MT_BLOCK_SIDE * texel_size_of(encoder) + LINE_PADDING;
}

/* A thread's state is the four lines, and then their blocks. Decoding needs none. */
bool mt_bc_prepare(mt_call *call, multum_encoder *encoder) {
    (void)call;
    if (!encoder->codes[MT_ENCODE])
        return true;
    const size_t fitting = LINE_CAPACITY / (MT_BLOCK_SIDE * texel_size_of(encoder));
    encoder->batch_blocks = mt_min(encoder->batch_blocks, (int)fitting);
    encoder->state_size = MT_BLOCK_SIDE * line_pitch(encoder) +
                          padded(encoder->batch_blocks) * mt_format_of(encoder->format)->block_size;
    return true;
}

/* The texel that stands at `i` along a side. A partial block repeats its own texels, as evenly as
 * it can, so that each counts about alike in the fit. */
static int repeat_within_block(int i, int side) {
    const int block_start = (side - 1) / MT_BLOCK_SIDE * MT_BLOCK_SIDE;
    return i < side ? i : block_start + (i - block_start) % (side - block_start);
}

static void copy_span(const mt_span *span, size_t texel_size, uint8_t *lines, size_t pitch) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const uint8_t *from = span->texels + repeat_within_block(y, span->height) * span->pitch;
        uint8_t *to = lines + y * pitch;
        memcpy(to, from, span->width * texel_size);
        for (int x = span->width; x < MT_BLOCK_SIDE * span->block_count; x++)
            memcpy(to + x * texel_size, from + repeat_within_block(x, span->width) * texel_size,
                   texel_size);
    }
}

/* Fills a span's `decoded` from its new blocks. */
static bool decode_again(mt_call *call, const multum_encoder *encoder, const mt_span *span) {
    mt_span stored = *span;
    stored.texels = span->decoded;
    const mt_batch batch = {.spans = &stored, .span_count = 1, .block_count = span->block_count};
    return encoder->codec->code[MT_DECODE](call, encoder, NULL, &batch);
}

static bool encode_batch(mt_call *call, const multum_encoder *encoder, uint8_t *lines,
                         const mt_batch *batch, mt_bc_encode_kernel *kernel) {
    const size_t texel_size = texel_size_of(encoder);
    const size_t block_size = mt_format_of(encoder->format)->block_size;
    const size_t pitch = line_pitch(encoder);
    const mt_span *end = batch->spans + batch->span_count;
    size_t filled = 0;
    for (const mt_span *span = batch->spans; span < end; span++) {
        copy_span(span, texel_size, lines + filled, pitch);
        filled += (size_t)span->block_count * MT_BLOCK_SIDE * texel_size;
    }
    mt_block_row row = {.format = encoder->format,
                        .goal = encoder->goal,
                        .count = padded(batch->block_count),
                        .blocks = lines + MT_BLOCK_SIDE * pitch};
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        row.texels[y] = lines + y * pitch;
        memset(lines + y * pitch + filled, 0, row.count * MT_BLOCK_SIDE * texel_size - filled);
    }
    kernel(&row);
    const uint8_t *blocks = row.blocks;
    for (const mt_span *span = batch->spans; span < end; span++) {
        memcpy(span->blocks, blocks, span->block_count * block_size);
        blocks += span->block_count * block_size;
        if (span->decoded && !decode_again(call, encoder, span))
            return false;
    }
    return true;
}

bool mt_s3tc_encode(mt_call *call, const multum_encoder *encoder, void *state,
                    const mt_batch *batch) {
    return encode_batch(call, encoder, state, batch,
                        MT_KERNELS(mt_s3tc_encode_kernels, encoder->cpu)->encode);
}

bool mt_bc6h_encode(mt_call *call, const multum_encoder *encoder, void *state,
                    const mt_batch *batch) {
    return encode_batch(call, encoder, state, batch,
                        MT_KERNELS(mt_bc6h_encode_kernels, encoder->cpu)->encode);
}

bool mt_bc7_encode(mt_call *call, const multum_encoder *encoder, void *state,
                   const mt_batch *batch) {
    return encode_batch(call, encoder, state, batch,
                        MT_KERNELS(mt_bc7_encode_kernels, encoder->cpu)->encode);
}
