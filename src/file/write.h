/* Writing a texture in any container. */
#ifndef MT_FILE_WRITE_H
#define MT_FILE_WRITE_H

#include "file/output.h"
#include "multum/file.h"

/* Checks the options, and settles an automatic container by `path`, which may be NULL. */
bool mt_resolve_write_options(mt_call *call, const char *path, multum_write_options *options);

/* Whether resolved options can hold a format. */
bool mt_check_writable(mt_call *call, const multum_write_options *options, multum_format format);

bool mt_write_texture(mt_output *output, const multum_texture *texture,
                      const multum_write_options *options);

#endif
