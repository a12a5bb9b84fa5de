/* Growing arrays and small texts that a call owns. */
#ifndef MT_BASE_LIST_H
#define MT_BASE_LIST_H

#include "base/call.h"

/* `items` is the address of an array's pointer. The array starts as NULL and only grows by this. */
bool mt_make_room(mt_call *call, void *items, size_t count, size_t item_size);
#define MT_MAKE_ROOM(call, items, count) mt_make_room(call, &(items), count, sizeof *(items))

/* NULL on failure. */
__attribute__((format(printf, 2, 3))) char *mt_text(mt_call *call, const char *format, ...);

#endif
