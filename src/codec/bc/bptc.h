/* The partitions that BC6H and BC7 share, from the Khronos Data Format specification. */
#ifndef MT_CODEC_BC_BPTC_H
#define MT_CODEC_BC_BPTC_H

#include "base/vector.h"

typedef struct mt_partition {
    uint32_t subsets;    /* two bits for each texel, the first lowest */
    uint16_t anchors[2]; /* of the second and third subsets, or 0, which is the first's */
} mt_partition;

/* By the count of subsets less one, and then by number. */
extern const mt_partition mt_partition_table[3][64];

typedef struct mt_lane_partitions {
    vuint subsets;
    vint anchors[2];
} mt_lane_partitions;

MT_INLINE mt_lane_partitions mt_look_up_partitions(vint subset_counts, vint numbers) {
    mt_partition found[MT_LANES];
    for (int lane = 0; lane < MT_LANES; lane++)
        found[lane] = mt_partition_table[subset_counts[lane] - 1][numbers[lane]];
    vfloat words[2];
    v_load_records(found, 2, words);
    return (mt_lane_partitions){
        (vuint)words[0], {v_field((vuint)words[1], 0, 16), v_field((vuint)words[1], 16, 16)}};
}

#endif
