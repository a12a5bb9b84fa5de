/* Text as editors save it. */
#ifndef MT_BASE_TEXT_H
#define MT_BASE_TEXT_H

#include <string.h>

enum { MT_MARK_SIZE = 3 };

/* Of the byte order mark that Windows editors put before UTF-8; 0 if there is none. */
static inline size_t mt_mark_size(const char *text, size_t size) {
    return size >= MT_MARK_SIZE && memcmp(text, "\xEF\xBB\xBF", MT_MARK_SIZE) == 0 ? MT_MARK_SIZE
                                                                                   : 0;
}

#endif
