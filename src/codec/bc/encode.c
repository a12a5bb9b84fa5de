#include "codec/bc/bc.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "codec/bc/block.h"
#include "codec/bc/encode_kernels.h"

#include <string.h>

/* Encoding a texel costs about as much as filtering this many. */
enum { ENCODE_COST = 8 };

/* Bytes of texels. The little more keeps the lines from competing for the same cache sets. */
enum { LINE_SIZE = 8192 + MT_CACHE_LINE };

typedef struct encoding {
    mt_call *call;
    void (*encode)(const mt_block_row *row);
    mt_block_row settings;
    mt_image plain, blocks;
} encoding;

/* A block that the image does not fill repeats its own texels, as evenly as it can. */
static int within_block(int i, int side) {
    const int start = (side - 1) / MT_BLOCK_SIDE * MT_BLOCK_SIDE;
    return i < side ? i : start + (i - start) % (side - start);
}

/* Copies `count` blocks, from one of a row of them on, to the same place in four lines. */
static void copy_blocks(const mt_image *plain, int column, int row, int count, uint8_t *lines) {
    const size_t size = mt_format_of(plain->format)->block_size;
    const int left = MT_BLOCK_SIDE * column, width = MT_BLOCK_SIDE * count,
              inside = mt_min(width, plain->width - left);
    for (int k = 0; k < MT_BLOCK_SIDE; k++, lines += LINE_SIZE) {
        const uint8_t *from = mt_row(plain, within_block(MT_BLOCK_SIDE * row + k, plain->height));
        memcpy(lines, from + (size_t)left * size, (size_t)inside * size);
        for (int x = inside; x < width; x++)
            memcpy(lines + x * size, from + within_block(left + x, plain->width) * size, size);
    }
}

/* Rows of blocks are laid end to end, so that vectors and the encoders' queues fill however narrow
 * the image is. */
static void encode_band(void *argument, int first_row, int end_row) {
    const encoding *job = argument;
    const int columns = mt_ceil_div(job->plain.width, MT_BLOCK_SIDE),
              size = MT_BLOCK_SIDE * mt_format_of(job->plain.format)->block_size,
              block_size = mt_format_of(job->blocks.format)->block_size;
    _Alignas(64) uint8_t lines[MT_BLOCK_SIDE * LINE_SIZE], blocks[2 * LINE_SIZE];
    mt_block_row row = job->settings;
    for (int k = 0; k < MT_BLOCK_SIDE; k++)
        row.texels[k] = lines + k * LINE_SIZE;
    row.blocks = blocks;
    for (int first = first_row * columns, end = end_row * columns, count; first < end;
         first += count) {
        count = mt_min(end - first, (LINE_SIZE - MT_CACHE_LINE) / size);
        for (int at = first, run; at < first + count; at += run) {
            run = mt_min(first + count - at, columns - at % columns);
            copy_blocks(&job->plain, at % columns, at / columns, run, lines + (at - first) * size);
        }
        row.count = mt_round_up((size_t)count, MT_MAX_LANES);
        for (int k = 0; k < MT_BLOCK_SIDE; k++)
            memset(lines + k * LINE_SIZE + count * size, 0, (row.count - count) * size);
        job->encode(&row);
        memcpy(job->blocks.data + (size_t)first * block_size, blocks, (size_t)count * block_size);
    }
    mt_advance(job->call, (size_t)(end_row - first_row) * (size_t)job->blocks.pitch);
}

bool mt_bc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                  mt_block_goal goal) {
    encoding job = {call,
                    blocks->format == MULTUM_FORMAT_BC7
                        ? MT_KERNELS(mt_bc7_encode_kernels, call->cpu)->encode
                    : blocks->format == MULTUM_FORMAT_BC6H
                        ? MT_KERNELS(mt_bc6h_encode_kernels, call->cpu)->encode
                        : MT_KERNELS(mt_s3tc_encode_kernels, call->cpu)->encode,
                    {blocks->format, goal}};
    bool done = mt_start_stage(call, "encode", mt_texture_bytes(blocks, 0));
    for (uint32_t i = 0; i < plain->level_count; i++) {
        for (uint32_t n = 0; done && n < mt_image_count(plain, i); n++) {
            job.plain = mt_slice_image(plain, mt_nth_slice(plain, i, n));
            job.blocks = mt_slice_image(blocks, mt_nth_slice(plain, i, n));
            done = mt_for_bands(call, ENCODE_COST * MT_BLOCK_SIDE * job.plain.width,
                                mt_ceil_div(job.plain.height, MT_BLOCK_SIDE), encode_band, &job);
        }
    }
    return done;
}
