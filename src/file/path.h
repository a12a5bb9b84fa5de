/* The parts of a path. */
#ifndef MT_FILE_PATH_H
#define MT_FILE_PATH_H

#include <string.h>

static inline const char *mt_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* With its dot; the end of the path if there is none. */
static inline const char *mt_extension(const char *path) {
    const char *name = mt_file_name(path), *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

#endif
