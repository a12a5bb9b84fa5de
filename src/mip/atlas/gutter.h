/* The texels of an atlas that no region covers. */
#ifndef MT_MIP_ATLAS_GUTTER_H
#define MT_MIP_ATLAS_GUTTER_H

#include "mip/atlas/window.h"

/* Gives each texel outside `covered` the value of the nearest inside, unless it is in `kept`, which
 * may be NULL. Something must be covered. */
bool mt_fill_gutters(mt_call *call, const mt_image *image, const mt_bitmap *covered,
                     const mt_bitmap *kept, mt_wraps wraps);

/* Clears the bits of `rim` that are covered, or whose texels have the background's colour: the one
 * that most of the gutter has, if any. */
void mt_drop_background(const mt_image *image, const mt_bitmap *covered, const mt_bitmap *rim);

#endif
