/* Reading any file that we know, recognised by its content. */
#ifndef MT_IMPORT_READ_H
#define MT_IMPORT_READ_H

#include "import/image/image.h"

/* Decodes a source image, or level 0 of a 2D texture file. `decoding` has its call and `admit`. */
bool mt_read_picture(mt_decoding *decoding, const multum_source *source);

/* Level 0 of an array, a cube or a volume. */
typedef struct mt_layers {
    multum_texture shape;
    mt_picture *pictures; /* the call's; one for each image, in the texture's order */
} mt_layers;

/* Any other file leaves `pictures` NULL, and is not read. `keeps_sign` is as in mt_decoding. */
bool mt_read_layers(mt_call *call, const multum_source *source, bool keeps_sign, mt_layers *layers);

/* One image of any file, as a texture of one level that the call owns. */
bool mt_read_slice(mt_call *call, const multum_source *source, multum_slice slice,
                   multum_texture *texture);

/* The same, but what a multum_texture cannot describe is converted and not refused.
 * `states_transfer` says whether the file has a field that tells colour from other numbers. */
bool mt_read_as_shown(mt_call *call, const multum_source *source, multum_slice slice,
                      multum_texture *texture, bool *states_transfer);

#endif
