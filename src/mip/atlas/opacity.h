#ifndef MT_MIP_ATLAS_OPACITY_H
#define MT_MIP_ATLAS_OPACITY_H

#include "mip/atlas/regions.h"
#include "texture/texture.h"

/* Whether a four-channel image's alpha is exactly 1 throughout. */
bool mt_alpha_is_one(const mt_call *call, const mt_image *image);

/* Marks the regions whose alpha is 1 throughout, and counts them. `base` has four channels. */
bool mt_find_opaque_regions(mt_call *call, const mt_image *base, const mt_regions *regions,
                            uint32_t *count);

#endif
