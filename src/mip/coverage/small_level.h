/* Rules for the last levels of a chain, where every texel matters and work costs next to nothing.
 * Each takes a tile that holds its whole level. To pin a texel is to narrow its bounds to one side
 * of the cutoff. */
#ifndef MT_MIP_COVERAGE_SMALL_LEVEL_H
#define MT_MIP_COVERAGE_SMALL_LEVEL_H

#include "mip/coverage/tile.h"

enum { MT_SMALL_LEVEL_TEXELS = 32 * 32 };

/* Pins the texel of greatest `alpha` to pass and that of least to fail, where their bounds allow.
 * So a shape or a hole never vanishes, however small its area. */
void mt_pin_extreme_texels(const mt_coverage_tile *tile);

/* A nearest-texel lookup draws the share of texels that pass, which for small shapes is more than
 * their area. This restarts `alpha` from `best`, and takes texels across the cutoff until the two
 * shares agree. If it moved any, it pins every texel and returns true. */
bool mt_pin_passing_count(const mt_coverage_tile *tile);

/* Sets `best` for a 1x1 level, which passes as a whole if half or more of it should. */
void mt_solve_single_texel(const mt_coverage_tile *tile);

#endif
