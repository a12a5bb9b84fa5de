/* Gives each channel of a filtered chain its meaning. */
#ifndef MT_BAKE_MIPS_CHANNELS_H
#define MT_BAKE_MIPS_CHANNELS_H

#include "bake/base.h"
#include "mip/pyramid.h"

/* Whether any channel is more than a mean. */
bool mt_refines_channels(const mt_plan *plan);

bool mt_refine_channels(mt_call *call, const mt_base *base, const mt_pyramid *pyramid);

#endif
