/* Triangles from clip space to the screen, sorted into rows of tiles. */
#ifndef MT_RENDER_SETUP_H
#define MT_RENDER_SETUP_H

#include "base/call.h"
#include "multum/raster.h"

enum {
    MT_TILE_WIDTH = 64,
    MT_TILE_HEIGHT = 16,
    MT_SUBPIXEL_BITS = 8,
    MT_SUBPIXELS = 1 << MT_SUBPIXEL_BITS
};

/* A plane equation: a value that is linear in x and y, in pixels. Doubles keep a floor's far end
 * from blurring its near one; floats are enough within one tile. */
typedef struct mt_plane {
    double at_origin, per_x, per_y;
} mt_plane;

typedef struct mt_triangle {
    int32_t x[3], y[3]; /* in subpixels, clockwise */
    /* The pixels that it may touch. `right` and `bottom` are just past them. */
    int16_t left, top, right, bottom;
    uint32_t draw;            /* its index in the pass */
    bool front;               /* whether it faces the camera */
    const float *varyings[3]; /* of the draw's own triangle, of which this may be a clipped part */
    mt_plane weights[3]; /* the barycentric coordinates in that triangle, over w unless affine */
    mt_plane depth;
} mt_triangle;

typedef struct mt_triangles {
    mt_triangle *all;
    size_t count, capacity;
    /* Row r of tiles meets all[by_row[i]] for i from row_start[r] to row_start[r + 1], in order. */
    uint32_t *by_row;
    size_t *row_start;
} mt_triangles;

bool mt_set_up_triangles(mt_call *call, const multum_pass *pass, int width, int height,
                         mt_triangles *triangles);
void mt_release_triangles(mt_call *call, const mt_triangles *triangles);

#endif
