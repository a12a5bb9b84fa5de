/* What BC6H and BC7 share, from the Khronos Data Format specification. */
#ifndef MT_CODEC_BC_BPTC_H
#define MT_CODEC_BC_BPTC_H

#include "codec/bc/block.h"

#include <string.h>

typedef struct mt_partition {
    uint32_t subsets;   /* two bits for each texel, the first lowest */
    uint8_t anchors[2]; /* of the second and third subsets, or 0, which is the first's */
} mt_partition;

mt_partition mt_partition_of(int subset_count, unsigned number);

static inline unsigned mt_subset_of(mt_partition partition, int texel) {
    return partition.subsets >> 2 * texel & 3;
}

/* A block, read from its lowest bit on. */
typedef struct mt_bits {
    uint64_t low, high;
} mt_bits;

static inline mt_bits mt_bits_of(const uint8_t block[16]) {
    mt_bits bits;
    memcpy(&bits, block, sizeof bits);
    return bits;
}

/* 0 to 16 of them. */
static inline unsigned mt_take_bits(mt_bits *bits, int count) {
    const unsigned value = (unsigned)bits->low & ((1U << count) - 1);
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high >>= count;
    return value;
}

/* Each texel's share of the second endpoint, in 64ths. An anchor's top bit is 0 and is not stored.
 */
static inline void mt_take_weights(mt_bits *bits, int index_bits, mt_partition partition,
                                   int weights[MT_BLOCK_TEXELS]) {
    static const uint8_t by_index[3][16] = {
        {0, 21, 43, 64},
        {0, 9, 18, 27, 37, 46, 55, 64},
        {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};
    const unsigned anchors = 1U | 1U << partition.anchors[0] | 1U << partition.anchors[1];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        weights[i] =
            by_index[index_bits - 2][mt_take_bits(bits, index_bits - (int)(anchors >> i & 1))];
}

static inline int mt_interpolate(int first, int second, int weight) {
    return ((64 - weight) * first + weight * second + 32) >> 6;
}

#endif
