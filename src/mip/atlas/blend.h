/* Means of the regions' own unrounded texels, weighted by how much of each a region covers. */
#ifndef MT_MIP_ATLAS_BLEND_H
#define MT_MIP_ATLAS_BLEND_H

#include "mip/atlas/patch.h"

/* A zeroed one takes nothing and gives nothing. */
typedef struct mt_blend {
    const mt_bitmap *which;
    uint32_t *ranks; /* the number of its set bits before each word */
    mt_image means;  /* a row of floats */
    float *weights;
} mt_blend;

/* A mean for each texel in `which` or, if that is NULL, for each of the regions. */
bool mt_start_blend(mt_call *call, const mt_bitmap *which, uint32_t region_count,
                    multum_format floats, mt_blend *blend);

typedef struct mt_blend_source {
    mt_region_texels texels;
    const mt_coding *as_if; /* for opaque texels with 3 planes: the load whose planes to give */
} mt_blend_source;

void mt_add_to_blend(const mt_blend *blend, const mt_piece *piece, const mt_blend_source *source);

/* Stores the means in their texels of `image`, or along its row. `recoding` loads floats. */
bool mt_end_blend(mt_call *call, const mt_blend *blend, const mt_recoding *recoding,
                  const mt_image *image);

#endif
