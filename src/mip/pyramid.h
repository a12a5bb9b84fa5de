/* The levels of one 2D image, for the passes that go over a chain after its filter. */
#ifndef MT_MIP_PYRAMID_H
#define MT_MIP_PYRAMID_H

#include "texture/texture.h"

/* Level 0 is the source. The others have its channels, but perhaps another plain format's samples.
 */
typedef struct mt_pyramid {
    mt_image levels[MULTUM_MAX_LEVELS];
    int count;
    multum_wrap wrap_u, wrap_v;
    const struct mt_regions *regions; /* of an atlas whose gutters are filled, or NULL */
} mt_pyramid;

#endif
