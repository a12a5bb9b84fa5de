/* Channels from separate inputs, and constants, into one image. */
#ifndef MT_BAKE_STACK_PACK_H
#define MT_BAKE_STACK_PACK_H

#include "bake/stack/entry.h"
#include "multum/assemble.h"

/* The picture is the call's, as large and as deep as any input. Values are never colour-managed. */
bool mt_pack(mt_call *call, const multum_assembly *assembly, const multum_bake_options *options,
             mt_reading *reading, mt_picture *packed, bool *enlarged);

#endif
