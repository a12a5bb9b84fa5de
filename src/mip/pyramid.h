/* All mip levels of one 2D image, for the steps that rewrite them after they are filtered. */
#ifndef MT_MIP_PYRAMID_H
#define MT_MIP_PYRAMID_H

#include "texture/texture.h"

/* All are uncompressed and have the same channels. Level 0 is the source, and may have another
 * sample type than the rest. */
typedef struct mt_pyramid {
    mt_image levels[MULTUM_MAX_LEVELS];
    int count;
    multum_wrap wrap_u, wrap_v;
    const struct mt_regions *regions; /* of an atlas whose gutters have been filled, or NULL */
} mt_pyramid;

#endif
