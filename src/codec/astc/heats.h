/* Finding the cheapest few of many choices, in each lane. */
#ifndef MT_CODEC_ASTC_HEATS_H
#define MT_CODEC_ASTC_HEATS_H

#include "base/vector.h"

/* A choice's number rides in the lowest bits of its cost. */
enum { MT_TAG_MASK = 1023 };
#define MT_NO_COST 0x1p100F

MT_INLINE vfloat mt_tagged(vfloat cost, vint tag) {
    return (vfloat)(((vint)cost & ~MT_TAG_MASK) | tag);
}

/* Many choices run in heats, and each heat's winner goes on: nearly the best few, at little cost.
 */
enum { MT_HEATS = 16 };

MT_INLINE void mt_start_heats(vfloat winners[MT_HEATS]) {
    for (int heat = 0; heat < MT_HEATS; heat++)
        winners[heat] = v_splat(MT_NO_COST);
}

static inline void mt_rank_winners(const vfloat winners[MT_HEATS], int wanted, vfloat *lowest) {
    vfloat rest[MT_HEATS];
    MT_UNROLL for (int heat = 0; heat < MT_HEATS; heat++) rest[heat] = winners[heat];
    for (int k = 0; k < wanted; k++) {
        vfloat least = v_splat(MT_NO_COST);
        MT_UNROLL for (int heat = 0; heat < MT_HEATS; heat++) {
            const vfloat higher = v_max(least, rest[heat]);
            least = v_min(least, rest[heat]), rest[heat] = higher;
        }
        lowest[k] = least;
    }
}

#endif
