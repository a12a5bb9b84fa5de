#ifndef MT_MIP_COVERAGE_SOLVE_H
#define MT_MIP_COVERAGE_SOLVE_H

#include "mip/coverage/tile.h"

/* From the tile's finer heights and target, finds the heights of a level of `texels` texels, and
 * leaves them in `best`. */
void mt_solve_coverage(mt_coverage_tile *tile, int level, int texels);

#endif
