#ifndef MT_AUDIT_MEND_H
#define MT_AUDIT_MEND_H

#include "audit/pairs.h"

/* The command that bakes a texture again without its findings. It keeps the format, size, row order
 * and alpha that an engine may rely on, unless they are at fault. NULL on failure. */
const char *mt_mend_command(mt_call *call, const mt_pair *pair);

#endif
