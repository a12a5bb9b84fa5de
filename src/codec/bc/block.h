/* The size of a BCn block, and of the groups in which kernels take them. */
#ifndef MT_CODEC_BC_BLOCK_H
#define MT_CODEC_BC_BLOCK_H

#include "base/cpu.h"

enum {
    MT_BLOCK_SIDE = 4,
    MT_BLOCK_TEXELS = 16,
    MT_GROUP_WIDTH = MT_MAX_LANES * MT_BLOCK_SIDE, /* in texels */
    MT_WIDEST_TEXEL = 8,                           /* in bytes */
    MT_WIDEST_BLOCK = 16
};

#endif
