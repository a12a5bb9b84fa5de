/* Recognising a texture container by its content, and reading its levels into a multum_texture. */
#ifndef MT_CONTAINER_READ_H
#define MT_CONTAINER_READ_H

#include "container/container.h"

/* Fills `contents` from the header of a KTX2, KTX 1, DDS or .astc file. Any other file is no error:
 * it leaves `contents` zeroed, with a NULL `info.container`. */
bool mt_describe_container(const mt_input *input, mt_contents *contents);

/* Reads every level that `contents` counts, into memory that the call owns. */
bool mt_read_levels(const mt_input *input, const mt_contents *contents, multum_texture *texture);

/* Reads one image of one level, as a 2D texture that the call owns. Its texels stay encoded, but a
 * format that we cannot decode is refused. */
bool mt_read_container_slice(const mt_input *input, const mt_contents *contents, multum_slice slice,
                             multum_texture *texture);

#endif
