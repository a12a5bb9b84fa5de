/* Alpha coverage: mip levels on which an alpha test passes the same area as on level 0.
 * coverage.c explains the method and lists the files of this folder. */
#ifndef MT_MIP_COVERAGE_COVERAGE_H
#define MT_MIP_COVERAGE_COVERAGE_H

#include "mip/pyramid.h"

/* Rewrites one channel of every level after level 0, so that the area where its filtered value is
 * at least `cutoff` is the same at every LOD. It reads that channel of level 0 only. */
bool mt_keep_coverage(mt_call *call, const mt_pyramid *pyramid, int channel, float cutoff);

#endif
