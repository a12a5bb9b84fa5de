/* The partitions that BC6H and BC7, together called BPTC, share. A partition divides a block's
 * texels into two or three subsets, each with endpoints of its own. One texel of each subset is its
 * anchor, whose index is stored without its top bit. From the Khronos Data Format Specification. */
#ifndef MT_CODEC_BC_BPTC_H
#define MT_CODEC_BC_BPTC_H

#include "base/vector.h"

enum {
    MT_PARTITIONS = 64,     /* for each count of subsets; BC6H uses the first 32 */
    MT_BPTC_WEIGHT_ONE = 64 /* interpolation weights are 64ths */
};

typedef struct mt_partition {
    uint32_t pattern;    /* each texel's subset in two bits, the first texel's lowest */
    uint16_t anchors[2]; /* of the second and third subsets, or 0, which is the first's */
} mt_partition;

/* By the count of subsets less one, and then by number. */
extern const mt_partition mt_partition_table[3][MT_PARTITIONS];

/* An mt_partition in each lane. */
typedef struct mt_lane_partitions {
    vuint pattern;
    vint anchors[2];
} mt_lane_partitions;

MT_INLINE mt_lane_partitions mt_look_up_partitions(vint subset_counts, vint numbers) {
    mt_partition found[MT_LANES];
    for (int lane = 0; lane < MT_LANES; lane++)
        found[lane] = mt_partition_table[subset_counts[lane] - 1][numbers[lane]];
    vfloat words[2];
    v_load_records(found, 2, words);
    return (mt_lane_partitions){
        .pattern = (vuint)words[0],
        .anchors = {v_field((vuint)words[1], 0, 16), v_field((vuint)words[1], 16, 16)}};
}

#endif
