/* BC7's eight modes, from the Khronos Data Format Specification. A block holds, from its lowest
 * bit: the mode as a 1 after that many 0s, the partition, the rotation, the index selection, the
 * endpoints channel by channel, the p-bits, the indices, and the secondary indices. */
#ifndef MT_CODEC_BC_BC7_MODES_H
#define MT_CODEC_BC_BC7_MODES_H

#include <stdint.h>

typedef struct mt_bc7_mode {
    uint8_t subsets;
    uint8_t partition_bits;
    uint8_t rotation_bits;  /* say which channel changes places with alpha */
    uint8_t selection_bits; /* say whether colour takes the secondary indices, in place of alpha */
    uint8_t color_bits, alpha_bits;       /* of each channel of an endpoint */
    uint8_t endpoint_pbits, subset_pbits; /* 1 if each endpoint, or each subset, has a p-bit */
    uint8_t index_bits, secondary_index_bits;
} mt_bc7_mode;

enum { MT_BC7_MODES = 8 };

/* clang-format off */
static const mt_bc7_mode mt_bc7_modes[MT_BC7_MODES] = {
    /*                                                       p-bits:  p-bits:         secondary
           subsets partition rotation selection colour alpha endpoint subset   index  index     */
    [0] = {3,      4,        0,       0,        4,     0,    1,       0,       3,     0},
    [1] = {2,      6,        0,       0,        6,     0,    0,       1,       3,     0},
    [2] = {3,      6,        0,       0,        5,     0,    0,       0,       2,     0},
    [3] = {2,      6,        0,       0,        7,     0,    1,       0,       2,     0},
    [4] = {1,      0,        2,       1,        5,     6,    0,       0,       2,     3},
    [5] = {1,      0,        2,       0,        7,     8,    0,       0,       2,     2},
    [6] = {1,      0,        0,       0,        7,     7,    1,       0,       4,     0},
    [7] = {2,      6,        0,       0,        5,     5,    1,       0,       2,     0},
};
/* clang-format on */

#endif
