/* The parts of a command for a POSIX shell. Each function returns NULL on failure. */
#ifndef MT_PROJECT_QUOTE_H
#define MT_PROJECT_QUOTE_H

#include "bake/settings.h"
#include "base/call.h"

/* Text as one word, on one line. */
const char *mt_shell_word(mt_call *call, const char *text);

/* The same for a path, which the command must not take for an option. */
const char *mt_shell_path(mt_call *call, const char *path);

/* The given options as `multum bake` takes them, each after a space. A file that is only in memory
 * is left out. */
const char *mt_shell_options(mt_call *call, const mt_settings *settings);

#endif
