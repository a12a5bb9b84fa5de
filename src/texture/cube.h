/* How the faces of a cube map meet: what lies beyond each edge of a face, and which way up. */
#ifndef MT_TEXTURE_CUBE_H
#define MT_TEXTURE_CUBE_H

#include "texture/texture.h"

/* A face's plane, continued past its edges by rolling the cube over them. Beyond a corner it
 * matters which edge comes first. */
typedef struct mt_unfolding {
    const mt_image *faces; /* +X -X +Y -Y +Z -Z */
    int face;
    bool vertical_first;
} mt_unfolding;

/* A texel, and the bytes to the next one along each axis of the plane, up to the next edge. */
typedef struct mt_unfolded {
    uint8_t *texel;
    ptrdiff_t right, down;
} mt_unfolded;

mt_unfolded mt_unfold(mt_unfolding plane, int x, int y);

/* Fills `to` from the rectangle of the plane that starts at `left`, `top`. */
void mt_copy_unfolded(mt_unfolding plane, int left, int top, const mt_image *to);

/* Copies `count` texels of `size` bytes. Each step is the bytes from one texel to the next. */
void mt_copy_texels(const uint8_t *from, ptrdiff_t from_step, uint8_t *to, ptrdiff_t to_step,
                    int count, int size);

#endif
