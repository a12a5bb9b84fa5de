/* Reading any file that we know, recognised by its content. */
#ifndef MT_FILE_READ_H
#define MT_FILE_READ_H

#include "file/image/image.h"

/* Decodes a source image, or level 0 of a 2D texture file. `decoding` has its call and `admit`. */
bool mt_read_picture(mt_decoding *decoding, const multum_source *source);

/* One image of any file, as a texture of one level that the call owns. */
bool mt_read_slice(mt_call *call, const multum_source *source, multum_slice slice,
                   multum_texture *texture);

#endif
