/* The parts of a path. */
#ifndef MT_BASE_PATH_H
#define MT_BASE_PATH_H

#include "base/ascii.h"

#include <stdbool.h>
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

/* `list` has a space after each extension. */
static inline bool mt_has_extension(const char *path, const char *list) {
    const char *extension = mt_extension(path);
    const size_t length = strlen(extension);
    for (; *list; list = strchr(list, ' ') + 1)
        if (strcspn(list, " ") == length && mt_compare_folded(list, extension, length) == 0)
            return true;
    return false;
}

/* Of the source images that a folder's walk takes. */
static inline bool mt_is_image_name(const char *path) {
    return mt_has_extension(path, ".png .jpg .jpeg .webp .tga .bmp .psd .tif .tiff .hdr .exr ");
}

/* The file's name in a path that may be from Windows. */
static inline const char *mt_file_name_anywhere(const char *path) {
    const char *name = mt_file_name(path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

/* Whether two such paths name one file but for folder, case and extension. */
static inline bool mt_have_same_stem(const char *a, const char *b) {
    a = mt_file_name_anywhere(a);
    b = mt_file_name_anywhere(b);
    return mt_extension(a) - a == mt_extension(b) - b &&
           mt_compare_folded(a, b, (size_t)(mt_extension(a) - a)) == 0;
}

#endif
