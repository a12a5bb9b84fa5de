/* Finding the few cheapest of many choices, in each lane and without branches.
 *
 * A choice's index replaces the lowest bits of its cost, so that a plain minimum keeps both. The
 * choices are dealt into 16 bins by index, each bin keeps its cheapest, and the bins are sorted at
 * the end. The very cheapest is always found; a runner-up is lost if its bin has a better. */
#ifndef MT_CODEC_ASTC_RANKING_H
#define MT_CODEC_ASTC_RANKING_H

#include "base/vector.h"

enum { MT_INDEX_MASK = 1023, MT_RANKING_BINS = 16 };

/* The cost of what cannot be done. Unlike infinity, it can be added to and can carry an index. */
#define MT_HUGE_COST 0x1p100F

/* Keep the cost at least 1 away from 0, or the index could make it a slow, subnormal number. */
MT_INLINE vfloat mt_with_index(vfloat cost, vint index) {
    return (vfloat)(((vint)cost & ~MT_INDEX_MASK) | index);
}

MT_INLINE vint mt_index_of(vfloat cost) {
    return (vint)cost & MT_INDEX_MASK;
}

MT_INLINE int mt_index_in_lane(const vfloat *cost, int lane) {
    return ((vint)*cost)[lane] & MT_INDEX_MASK;
}

typedef struct mt_ranking {
    vfloat bins[MT_RANKING_BINS];
} mt_ranking;

MT_INLINE void mt_start_ranking(mt_ranking *ranking) {
    for (int bin = 0; bin < MT_RANKING_BINS; bin++)
        ranking->bins[bin] = v_splat(MT_HUGE_COST);
}

MT_INLINE void mt_rank_choice(mt_ranking *ranking, int index, vfloat cost) {
    vfloat *bin = &ranking->bins[index % MT_RANKING_BINS];
    *bin = v_min(*bin, mt_with_index(cost, v_splat_int(index)));
}

/* Gives the `count` lowest costs, with their indices, in rising order. */
static inline void mt_finish_ranking(const mt_ranking *ranking, int count, vfloat *lowest) {
    vfloat rest[MT_RANKING_BINS];
    MT_UNROLL for (int bin = 0; bin < MT_RANKING_BINS; bin++) {
        rest[bin] = ranking->bins[bin];
    }
    for (int k = 0; k < count; k++) {
        vfloat least = v_splat(MT_HUGE_COST);
        MT_UNROLL for (int bin = 0; bin < MT_RANKING_BINS; bin++) {
            const vfloat higher = v_max(least, rest[bin]);
            least = v_min(least, rest[bin]);
            rest[bin] = higher;
        }
        lowest[k] = least;
    }
}

#endif
