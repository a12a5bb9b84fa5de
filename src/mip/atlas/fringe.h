/* The fringe is the texels that a UV island touches without covering their centres. They belong to
 * no region, so they never feed a smaller level. But a lookup on level 0 reads them, and the artist
 * may have painted them, so there they are kept unless they are plain background. */
#ifndef MT_MIP_ATLAS_FRINGE_H
#define MT_MIP_ATLAS_FRINGE_H

#include "mip/atlas/rows.h"

/* Reduces `touched`, from mt_find_islands, to the fringe that is worth keeping: it clears the
 * texels that are covered, and those that have the colour of most of the gutter. */
void mt_keep_painted_fringe(const mt_image *image, const mt_bitmap *covered,
                            const mt_bitmap *touched);

#endif
