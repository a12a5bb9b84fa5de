/* Means of the regions' own unrounded texels, weighted by the area that each covers. They are
 * gathered either for chosen texels of a level, over all the regions that have each one, or for
 * each region, over its texels. */
#ifndef MT_MIP_ATLAS_MEANS_H
#define MT_MIP_ATLAS_MEANS_H

#include "mip/atlas/patch.h"

/* If it is zeroed, adding to it and storing it do nothing. */
typedef struct mt_means {
    const mt_bitmap *texels; /* those that have a mean; NULL if there is one for each region */
    uint32_t *ranks;         /* for each word of that bitmap, the number of set bits before it */
    mt_image values;         /* the running means, as one row of floats */
    float *total_areas;      /* the area that has gone into each so far */
} mt_means;

bool mt_start_texel_means(mt_call *call, const mt_bitmap *texels, multum_format floats,
                          mt_means *means);
bool mt_start_region_means(mt_call *call, uint32_t region_count, multum_format floats,
                           mt_means *means);

/* `four_plane_load` is NULL, unless the piece was filtered as three opaque planes. Then it is the
 * coding of the other regions, to whose units the piece's values are scaled. */
void mt_add_to_means(const mt_means *means, const mt_piece *piece, const mt_region_texels *texels,
                     const mt_coding *four_plane_load);

/* Converts the means by `recoding`, which loads floats, and releases them. Means of texels go to
 * their places in `image`, and means of regions along its one row. */
bool mt_store_means(mt_call *call, const mt_means *means, const mt_recoding *recoding,
                    const mt_image *image);

#endif
