#ifndef MT_RENDER_LABEL_H
#define MT_RENDER_LABEL_H

#include "texture/texture.h"

/* Writes one short line of ASCII, white on black, in the top left corner of an rgba8 image. */
void mt_label(const mt_image *image, const char *text);

#endif
