#include "codec/bc/bc.h"

#include "base/parallel.h"
#include "codec/bc/block.h"
#include "codec/bc/encode_kernels.h"

#include <string.h>

/* Encoding a texel costs about as much as filtering this many. */
enum { ENCODE_COST = 8 };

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

static void encode_last_group(const encoding *job, mt_block_row row, int left) {
    const size_t size = mt_format_of(job->plain.format)->block_size,
                 block_size = mt_format_of(row.format)->block_size;
    uint8_t texels[MT_BLOCK_SIDE][MT_GROUP_WIDTH * MT_WIDEST_TEXEL],
        blocks[MT_MAX_LANES * MT_WIDEST_BLOCK];
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        for (int x = 0; x < MT_GROUP_WIDTH; x++)
            memcpy(texels[y] + x * size,
                   row.texels[y] + within_block(left + x, job->plain.width) * size, size);
        row.texels[y] = texels[y];
    }
    uint8_t *target = row.blocks + left / MT_BLOCK_SIDE * block_size;
    row.blocks = blocks, row.count = MT_MAX_LANES;
    job->encode(&row);
    memcpy(target, blocks, mt_ceil_div(job->plain.width - left, MT_BLOCK_SIDE) * block_size);
}

static void encode_band(void *argument, int first_row, int end_row) {
    const encoding *job = argument;
    const int whole = job->plain.width / MT_GROUP_WIDTH * MT_GROUP_WIDTH;
    mt_block_row row = job->settings;
    for (int y = first_row; y < end_row; y++) {
        for (int k = 0; k < MT_BLOCK_SIDE; k++)
            row.texels[k] =
                mt_row(&job->plain, within_block(MT_BLOCK_SIDE * y + k, job->plain.height));
        row.blocks = mt_row(&job->blocks, y), row.count = (size_t)whole / MT_BLOCK_SIDE;
        job->encode(&row);
        if (whole < job->plain.width)
            encode_last_group(job, row, whole);
    }
    mt_advance(job->call, (size_t)(end_row - first_row) * (size_t)job->blocks.pitch);
}

bool mt_bc_can_encode(multum_format format) {
    return mt_format_of(format)->family == MT_FAMILY_BC && format != MULTUM_FORMAT_BC2 &&
           format != MULTUM_FORMAT_BC4_SNORM && format != MULTUM_FORMAT_BC5_SNORM &&
           format != MULTUM_FORMAT_BC6H_SIGNED;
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
