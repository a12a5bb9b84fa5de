/* Channels from separate sources, and constants, into one image. Values are never colour-managed.
 */
#ifndef MT_BAKE_LOAD_PACK_H
#define MT_BAKE_LOAD_PACK_H

#include "bake/load/load.h"

/* Checks the picks of a stack that has its sources, and gives it the header of the packed picture,
 * which is as large and as deep as any of them. */
bool mt_describe_pack(mt_call *call, mt_stack *stack);

/* The bytes that packing holds besides its result. */
uint64_t mt_packing_memory(const mt_stack *stack);

/* Then gives the stack its texels. */
bool mt_pack(mt_call *call, mt_stack *stack);

#endif
