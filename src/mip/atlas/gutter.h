/* The gutter is every texel of a level that no region has. It is filled from the regions, so that
 * a lookup which reaches past a region's edge still finds that region's colour. */
#ifndef MT_MIP_ATLAS_GUTTER_H
#define MT_MIP_ATLAS_GUTTER_H

#include "mip/atlas/rows.h"

/* Gives each texel outside `covered` the value of the nearest texel inside, at any distance. Texels
 * in `kept`, which may be NULL, are left alone. At least one texel must be covered. */
bool mt_fill_gutters(mt_call *call, const mt_image *image, const mt_bitmap *covered,
                     const mt_bitmap *kept, mt_wraps wraps);

#endif
