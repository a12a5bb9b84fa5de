/* For the kernels: a sum over a tile's own texels. It has a partial sum for each lane of the widest
 * vector, so the order of its additions, and its result, are the same on every instruction set. */
#ifndef MT_MIP_COVERAGE_OWN_SUM_H
#define MT_MIP_COVERAGE_OWN_SUM_H

#include "base/vector.h"
#include "mip/coverage/tile.h"

typedef struct mt_own_sum {
    float lanes[MT_MAX_LANES];
} mt_own_sum;

/* Zeroes those of the values, for the texels from x, y on, that are not the tile's own. */
MT_INLINE vfloat mt_keep_own(const mt_coverage_tile *tile, int x, int y, vfloat values) {
    return v_keep(v_load(tile->own + y * tile->stride + x) > 0, values);
}

/* Adds values for the texels from column x on, which have been through mt_keep_own. */
MT_INLINE void mt_add_to_sum(mt_own_sum *sum, int x, vfloat values) {
    float *lanes = sum->lanes + (unsigned)x % MT_MAX_LANES;
    v_store(lanes, v_load(lanes) + values);
}

static inline float mt_sum_total(const mt_own_sum *sum) {
    float total = 0;
    for (int i = 0; i < MT_MAX_LANES; i++)
        total += sum->lanes[i];
    return total;
}

#endif
