/* Writing a texture in any container. */
#ifndef MT_IMPORT_WRITE_H
#define MT_IMPORT_WRITE_H

#include "base/output.h"
#include "multum/file.h"

/* Checks the options, and settles an automatic container by `path`, which may be NULL. */
bool mt_resolve_write_options(mt_call *call, const char *path, multum_write_options *options);

/* Whether resolved options can hold a format. */
bool mt_check_writable(mt_call *call, const multum_write_options *options, multum_format format);

bool mt_write_texture(mt_output *output, const multum_texture *texture,
                      const multum_write_options *options);

/* By the extension; AUTO if it is none of ours. */
multum_container mt_container_for(const char *path);

static inline bool mt_holds_an_image(multum_container container) {
    return container == MULTUM_CONTAINER_PNG || container == MULTUM_CONTAINER_EXR;
}

#endif
