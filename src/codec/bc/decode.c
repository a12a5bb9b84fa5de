#include "codec/bc/bc.h"

#include "base/parallel.h"
#include "codec/bc/block.h"

#include <string.h>

/* In the order of multum_format. */
static mt_block_decoder *const decoders[] = {
    mt_decode_bc1,  mt_decode_bc1a,        mt_decode_bc2, mt_decode_bc3,
    mt_decode_bc4,  mt_decode_bc4_snorm,   mt_decode_bc5, mt_decode_bc5_snorm,
    mt_decode_bc6h, mt_decode_bc6h_signed, mt_decode_bc7};

typedef struct decoding {
    mt_call *call;
    const mt_image *blocks, *plain;
} decoding;

static void decode_band(void *argument, int first_row, int end_row) {
    const decoding *job = argument;
    const mt_image *plain = job->plain;
    mt_block_decoder *const decode = decoders[job->blocks->format - MULTUM_FORMAT_BC1];
    const size_t block_size = mt_format_of(job->blocks->format)->block_size,
                 texel_size = mt_format_of(plain->format)->block_size;
    for (int y = first_row * MT_BLOCK_SIDE; y < end_row * MT_BLOCK_SIDE; y += MT_BLOCK_SIDE) {
        const uint8_t *block = mt_row(job->blocks, y / MT_BLOCK_SIDE);
        const int rows = mt_min(MT_BLOCK_SIDE, plain->height - y);
        for (int x = 0; x < plain->width; x += MT_BLOCK_SIDE, block += block_size) {
            union {
                uint8_t bytes[MT_BLOCK_TEXELS * 8];
                uint16_t halves[MT_BLOCK_TEXELS][4];
                float floats[MT_BLOCK_TEXELS][2];
            } texels;
            decode(block, &texels);
            for (int r = 0; r < rows; r++)
                memcpy(mt_row(plain, y + r) + x * texel_size,
                       texels.bytes + texel_size * MT_BLOCK_SIDE * r,
                       mt_min(MT_BLOCK_SIDE, plain->width - x) * texel_size);
        }
    }
    mt_advance(job->call, (size_t)(end_row - first_row));
}

bool mt_bc_decode(mt_call *call, const mt_image *blocks, const mt_image *plain) {
    decoding job = {call, blocks, plain};
    const int rows = mt_ceil_div(plain->height, MT_BLOCK_SIDE);
    return mt_start_stage(call, "read", (size_t)rows) &&
           mt_for_bands(call, MT_BLOCK_SIDE * plain->width, rows, decode_band, &job);
}
