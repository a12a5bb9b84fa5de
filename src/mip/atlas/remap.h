/* A remap is a table that names, for each texel of level 0, the texel of a region to read in its
 * place. Applied to an image, it gives a copy in which chosen regions are surrounded by their own
 * texels. A pass that knows nothing of regions can then run on that copy without bleeding; see
 * bake/atlas_passes.c. */
#ifndef MT_MIP_ATLAS_REMAP_H
#define MT_MIP_ATLAS_REMAP_H

#include "mip/atlas/rows.h"

/* What every pass must keep to: to make a texel it may read level 0 under that texel, and under
 * this many more texels of the same level on each side. That part of level 0 is its support. */
enum { MT_PASS_REACH = 2 };

/* Sorts the regions into groups, numbered from 0, so that no two of a group have supports that
 * overlap on `level`. Writes each region's group, and returns their number, or 0 on failure. */
uint32_t mt_group_distant_regions(mt_call *call, const mt_regions *regions, int level,
                                  uint32_t *groups);

/* Allocates a remap in which each covered texel reads itself, and any other the nearest covered
 * one. `shapes`, those of level 0, may be NULL unless mt_claim_support is to follow. */
bool mt_make_remap(mt_call *call, const mt_bitmap *covered, const mt_region_level *shapes,
                   mt_wraps wraps, mt_image *remap);

/* Makes the whole support of `piece`, a piece of `level`, read texels of that piece's region. */
void mt_claim_support(const mt_regions *regions, int level, const mt_piece *piece,
                      const mt_image *remap);

/* Allocates `to`, a remapped copy of `from`. That may have another size than the remap, as a normal
 * map may, and is taken to cover the same UVs. */
bool mt_apply_remap(mt_call *call, const mt_image *remap, const mt_image *from, mt_image *to);

#endif
