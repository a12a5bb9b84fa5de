/* Mip levels for channels that pick one source value instead of averaging: the minimum, the
 * maximum or the nearest. */
#ifndef MT_MIP_PICK_H
#define MT_MIP_PICK_H

#include "mip/pyramid.h"
#include "multum/bake.h"

static inline bool mt_meaning_picks(multum_meaning meaning) {
    return meaning == MULTUM_MEANING_MIN || meaning == MULTUM_MEANING_MAX ||
           meaning == MULTUM_MEANING_NEAREST;
}

/* Along an axis of `base` texels at level 0, the one under the centre of texel `i` of `side`. */
static inline int mt_nearest_texel(int i, int side, int base) {
    return (int)((2U * (unsigned)i + 1) * (unsigned)base / (2U * (unsigned)side));
}

/* Rewrites the channels with those meanings below level 0. A minimum or maximum bounds every source
 * texel that its own area touches, and is rounded outwards where the format has fewer bits. */
bool mt_pick_levels(mt_call *call, const mt_pyramid *pyramid, const multum_meaning meanings[4]);

#endif
