/* Reading any file that we know, recognised by its content. */
#ifndef MT_FILE_READ_H
#define MT_FILE_READ_H

#include "file/image/image.h"

/* Decodes a source image, or level 0 of a 2D texture file. `decoding` has its call and `admit`. */
bool mt_read_picture(mt_decoding *decoding, const multum_source *source);

/* Level 0 of an array, a cube or a volume, which the call owns. Any other file leaves `texture`
 * zeroed, and is not read. `states_transfer` says whether the lack of an sRGB tag means linear. */
bool mt_read_layers(mt_call *call, const multum_source *source, multum_texture *texture,
                    bool *states_transfer);

/* One image of any file, as a texture of one level that the call owns. */
bool mt_read_slice(mt_call *call, const multum_source *source, multum_slice slice,
                   multum_texture *texture);

#endif
