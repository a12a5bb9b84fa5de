/* The regions that a mesh's triangles make in a texture. */
#ifndef MT_MIP_ATLAS_ISLANDS_H
#define MT_MIP_ATLAS_ISLANDS_H

#include "mip/atlas/regions.h"

typedef struct mt_uv_triangle {
    float uv[3][2]; /* finite; (0, 0) is the top left of the picture */
    multum_wrap wrap[2];
} mt_uv_triangle;

/* Triangles that share a corner or a texel are one island. It has the texels whose centres it
 * covers and, where it is too thin for that, those that it touches. `rim` gets every texel touched.
 * Rows count from the top. */
bool mt_find_islands(mt_call *call, const mt_uv_triangle *triangles, size_t count, int width,
                     int height, mt_region_boxes *parts, mt_bitmap *rim);

#endif
