#ifndef MT_AUDIT_FIX_H
#define MT_AUDIT_FIX_H

#include "audit/pairs.h"

/* The command that bakes a texture again without its findings. It keeps the format, size, row order
 * and alpha that an engine may rely on, unless they are at fault. NULL on failure. */
const char *mt_fix_command(mt_call *call, const mt_pair *pair);

#endif
