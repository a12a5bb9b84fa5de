/* Choosing the container for an output, and writing a texture in it. */
#ifndef MT_CONTAINER_WRITE_H
#define MT_CONTAINER_WRITE_H

#include "base/output.h"
#include "multum/file.h"

/* The container that a path's extension names, or MULTUM_CONTAINER_AUTO if it names none. */
multum_container mt_container_for(const char *path);

/* Whether it is an image file, which holds one decoded image, and not a texture container. */
static inline bool mt_holds_an_image(multum_container container) {
    return container == MULTUM_CONTAINER_PNG || container == MULTUM_CONTAINER_EXR;
}

/* Checks the options, and replaces an automatic container by that of `path`, which may be NULL. */
bool mt_resolve_write_options(mt_call *call, const char *path, multum_write_options *options);

/* Fails the call if the container of resolved options cannot hold `format`. */
bool mt_check_writable(mt_call *call, const multum_write_options *options, multum_format format);

/* Writes a KTX2, KTX 1, DDS or .astc file, as resolved options say. */
bool mt_write_texture(mt_output *output, const multum_texture *texture,
                      const multum_write_options *options);

#endif
