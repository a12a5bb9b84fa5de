/* Decodes sources of any formats into a stack of one format, so that one plan serves them all. */
#ifndef MT_BAKE_LOAD_GATHER_H
#define MT_BAKE_LOAD_GATHER_H

#include "bake/load/load.h"

/* A header with the first source's size, whose format and tags hold for every one of them. */
mt_picture mt_common_header(const mt_source *sources, int count);

/* Refuses sources whose primaries differ, or of which only some are premultiplied. */
bool mt_check_same_color(mt_call *call, const mt_stack *stack);

/* Fills every given level of a stack that has its picture and layout. If the stack is managed, each
 * source is also converted to the picture's curve. */
bool mt_gather(mt_call *call, mt_stack *stack);

/* After the stack has become managed: decodes again the sources whose values that changes. */
bool mt_gather_again(mt_call *call, mt_stack *stack);

#endif
