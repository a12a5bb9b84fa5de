#include "base/list.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* An array is full when its count is a power of two. Outgrown ones stay until the call ends, which
 * at most doubles the memory. */
bool mt_make_room(mt_call *call, void *items, size_t count, size_t item_size) {
    enum { FEWEST = 8 };
    if (count && (count < FEWEST || count & (count - 1)))
        return true;
    void *before, *larger = mt_allocate(call, (count ? 2 * count : FEWEST) * item_size);
    if (!larger)
        return false;
    memcpy(&before, items, sizeof before);
    if (count)
        memcpy(larger, before, count * item_size);
    memcpy(items, &larger, sizeof larger);
    return true;
}

char *mt_text(mt_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = mt_allocate(call, size);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
