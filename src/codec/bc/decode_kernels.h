/* The BCn decoding kernels, each of which is compiled once per instruction set. */
#ifndef MT_CODEC_BC_DECODE_KERNELS_H
#define MT_CODEC_BC_DECODE_KERNELS_H

#include "codec/bc/block.h"
#include "multum/format.h"

/* One row of `count` blocks, a multiple of MT_MAX_LANES, and room for its four rows of texels in
 * the format's mt_decoded_format. */
typedef struct mt_coded_row {
    multum_format format;
    const uint8_t *blocks;
    size_t count;
    uint8_t *texels[MT_BLOCK_SIDE];
} mt_coded_row;

typedef void mt_bc_decode_kernel(const mt_coded_row *row);

struct mt_s3tc_decode_kernels {
    mt_bc_decode_kernel *decode;
};
MT_DECLARE_KERNELS(mt_s3tc_decode_kernels);

struct mt_bc6h_decode_kernels {
    mt_bc_decode_kernel *decode;
};
MT_DECLARE_KERNELS(mt_bc6h_decode_kernels);

struct mt_bc7_decode_kernels {
    mt_bc_decode_kernel *decode;
};
MT_DECLARE_KERNELS(mt_bc7_decode_kernels);

#endif
