/* Gives each channel of a filtered chain its meaning: coverage is kept, roughness is widened, and
 * min, max and nearest are picked. Any other channel stays the mean that the filter made. */
#ifndef MT_BAKE_MIPS_CHANNELS_H
#define MT_BAKE_MIPS_CHANNELS_H

#include "bake/base.h"
#include "mip/pyramid.h"

/* Whether any channel is more than a mean. */
bool mt_refines_channels(const mt_base *base);

bool mt_refine_channels(mt_call *call, const mt_base *base, const mt_pyramid *pyramid);

#endif
