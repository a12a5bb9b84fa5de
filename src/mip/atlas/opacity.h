/* Finds where alpha is exactly 1. The chain has a faster path for opaque texels, which filters
 * three planes and not four, and rounds a little differently. Each region chooses its path for
 * itself, so that a translucent neighbour cannot change an opaque region's bytes. */
#ifndef MT_MIP_ATLAS_OPACITY_H
#define MT_MIP_ATLAS_OPACITY_H

#include "mip/atlas/regions.h"
#include "texture/texture.h"

/* Whether a four-channel image's alpha is exactly 1 throughout. */
bool mt_alpha_is_one(const mt_call *call, const mt_image *image);

/* Sets regions->opaque, and counts the opaque regions. `base` is level 0, with four channels. */
bool mt_find_opaque_regions(mt_call *call, const mt_image *base, const mt_regions *regions,
                            uint32_t *opaque_count);

#endif
