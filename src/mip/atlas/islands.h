/* UV islands: the regions that a mesh's triangles make in a texture. */
#ifndef MT_MIP_ATLAS_ISLANDS_H
#define MT_MIP_ATLAS_ISLANDS_H

#include "mip/atlas/regions.h"

typedef struct mt_uv_triangle {
    float uv[3][2];      /* finite; (0, 0) is the top left of the picture */
    multum_wrap wrap[2]; /* of u and of v */
} mt_uv_triangle;

/* Triangles that share a UV position or a texel are one island. An island has the texels whose
 * centres it covers and, where it is too thin to cover any, those that it touches. `touched` gets
 * a new bitmap of every texel that a triangle touches, unless one triangle covers the whole image.
 * Rows count from the top. */
bool mt_find_islands(mt_call *call, const mt_uv_triangle *triangles, size_t count, int width,
                     int height, mt_region_boxes *islands, mt_bitmap *touched);

#endif
