#ifndef MT_PROJECT_DEPFILE_H
#define MT_PROJECT_DEPFILE_H

#include "base/call.h"

/* As multum_write_depfile. */
bool mt_write_depfile(mt_call *call, const char *path, const char *target,
                      const char *const *dependencies, size_t count);

#endif
