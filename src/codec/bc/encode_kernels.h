/* The BCn encoding kernels, each of which is compiled once per instruction set. */
#ifndef MT_CODEC_BC_ENCODE_KERNELS_H
#define MT_CODEC_BC_ENCODE_KERNELS_H

#include "base/cpu.h"
#include "codec/goal.h"

/* One row of blocks. Each of its four rows of texels holds `count` whole blocks, a multiple of
 * MT_MAX_LANES, in the format's mt_decoded_format. */
typedef struct mt_block_row {
    multum_format format;
    mt_block_goal goal;
    const uint8_t *texels[4];
    size_t count;
    uint8_t *blocks;
} mt_block_row;

typedef void mt_bc_encode_kernel(const mt_block_row *row);

struct mt_s3tc_encode_kernels {
    mt_bc_encode_kernel *encode;
};
MT_DECLARE_KERNELS(mt_s3tc_encode_kernels);

struct mt_bc6h_encode_kernels {
    mt_bc_encode_kernel *encode;
};
MT_DECLARE_KERNELS(mt_bc6h_encode_kernels);

struct mt_bc7_encode_kernels {
    mt_bc_encode_kernel *encode;
};
MT_DECLARE_KERNELS(mt_bc7_encode_kernels);

#endif
