#ifndef MT_PROJECT_QUOTE_H
#define MT_PROJECT_QUOTE_H

#include "base/call.h"

/* Text as one word of a POSIX shell, on one line. NULL on failure. */
const char *mt_shell_word(mt_call *call, const char *text);

#endif
