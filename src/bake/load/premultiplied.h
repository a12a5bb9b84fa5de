/* Undoing the multiplication by alpha that image editors apply to stored values. */
#ifndef MT_BAKE_LOAD_PREMULTIPLIED_H
#define MT_BAKE_LOAD_PREMULTIPLIED_H

#include "texture/texture.h"

/* In place. The image has four channels, or grey and alpha. */
bool mt_divide_by_alpha(mt_call *call, const mt_image *image);

#endif
