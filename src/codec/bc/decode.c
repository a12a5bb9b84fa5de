#include "codec/bc/bc.h"

#include "base/scheduler.h"
#include "codec/bc/decode_kernels.h"

#include <string.h>

typedef struct decoding {
    mt_call *call;
    void (*decode)(const mt_coded_row *row);
    const mt_image *blocks, *plain;
} decoding;

/* A group of blocks that reaches past the image's edge goes through buffers. */
static void decode_cut_group(const decoding *job, int left, int top) {
    const size_t size = mt_format_of(job->plain->format)->block_size,
                 block_size = mt_format_of(job->blocks->format)->block_size;
    const int width = mt_min(MT_GROUP_WIDTH, job->plain->width - left),
              height = mt_min(MT_BLOCK_SIDE, job->plain->height - top);
    uint8_t blocks[MT_MAX_LANES * MT_WIDEST_BLOCK] = {0},
                                  texels[MT_BLOCK_SIDE][MT_GROUP_WIDTH * MT_WIDEST_TEXEL];
    memcpy(blocks, mt_row(job->blocks, top / MT_BLOCK_SIDE) + left / MT_BLOCK_SIDE * block_size,
           mt_ceil_div(width, MT_BLOCK_SIDE) * block_size);
    job->decode(&(mt_coded_row){
        job->blocks->format, blocks, MT_MAX_LANES, {texels[0], texels[1], texels[2], texels[3]}});
    for (int y = 0; y < height; y++)
        memcpy(mt_row(job->plain, top + y) + left * size, texels[y], width * size);
}

static void decode_band(void *argument, int first_row, int end_row) {
    const decoding *job = argument;
    const mt_image *plain = job->plain;
    for (int y = first_row, top = y * MT_BLOCK_SIDE; y < end_row; y++, top += MT_BLOCK_SIDE) {
        const int whole = top + MT_BLOCK_SIDE <= plain->height
                              ? plain->width / MT_GROUP_WIDTH * MT_GROUP_WIDTH
                              : 0;
        mt_coded_row row = {job->blocks->format, mt_row(job->blocks, y),
                            (size_t)whole / MT_BLOCK_SIDE};
        for (int k = 0; whole && k < MT_BLOCK_SIDE; k++)
            row.texels[k] = mt_row(plain, top + k);
        job->decode(&row);
        for (int left = whole; left < plain->width; left += MT_GROUP_WIDTH)
            decode_cut_group(job, left, top);
    }
    mt_advance(job->call, (size_t)(end_row - first_row));
}

bool mt_bc_decode(mt_call *call, const mt_image *blocks, const mt_image *plain) {
    decoding job = {call,
                    blocks->format == MULTUM_FORMAT_BC7
                        ? MT_KERNELS(mt_bc7_decode_kernels, call->cpu)->decode
                    : plain->format == MULTUM_FORMAT_RGBA16F
                        ? MT_KERNELS(mt_bc6h_decode_kernels, call->cpu)->decode
                        : MT_KERNELS(mt_s3tc_decode_kernels, call->cpu)->decode,
                    blocks, plain};
    const int rows = mt_ceil_div(plain->height, MT_BLOCK_SIDE);
    return mt_start_stage(call, "read", (size_t)rows) &&
           mt_for_bands(call, MT_BLOCK_SIDE * plain->width, rows, decode_band, &job);
}
