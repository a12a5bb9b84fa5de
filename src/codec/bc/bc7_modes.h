/* BC7's eight layouts, from the Khronos Data Format specification. */
#ifndef MT_CODEC_BC_BC7_MODES_H
#define MT_CODEC_BC_BC7_MODES_H

#include <stdint.h>

/* Counts of bits, but for the subsets. A parity bit lies below every channel of its endpoint. */
typedef struct mt_bc7_mode {
    uint8_t subsets, partition, rotation, index_choice, color, alpha;
    uint8_t endpoint_parity, subset_parity, index, second_index;
} mt_bc7_mode;

static const mt_bc7_mode mt_bc7_modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0}};

#endif
