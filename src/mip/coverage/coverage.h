#ifndef MT_MIP_COVERAGE_COVERAGE_H
#define MT_MIP_COVERAGE_COVERAGE_H

#include "mip/pyramid.h"

/* Rewrites one channel below level 0, so that the same area is at least `cutoff` at every LOD. */
bool mt_keep_coverage(mt_call *call, const mt_pyramid *pyramid, int channel, float cutoff);

#endif
