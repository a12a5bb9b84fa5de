/* Solves one tile. */
#ifndef MT_MIP_COVERAGE_SOLVE_H
#define MT_MIP_COVERAGE_SOLVE_H

#include "mip/coverage/tile.h"

/* Takes a tile with `finer` and `target` filled, and leaves its alpha in `best`. The level's number
 * and its count of texels decide how much work goes into it. */
void mt_solve_coverage(mt_coverage_tile *tile, int level, int level_texels);

#endif
