#ifndef MT_SCENE_UPRIGHT_H
#define MT_SCENE_UPRIGHT_H

#include "multum/texture.h"

/* Replaces a texture that is stored bottom row first by one that draws the same texels, top row
 * first. Release it with multum_texture_free, after a failure too. */
multum_status mt_make_upright(multum_context *context, multum_texture *texture);

#endif
