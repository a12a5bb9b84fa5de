/* A shell lists files in the order of their text, which is seldom the order that their names mean.
 * Both functions set `reordered` if they move anything. */
#ifndef MT_BAKE_LOAD_ORDER_H
#define MT_BAKE_LOAD_ORDER_H

#include "bake/load/source.h"

/* If the names are in text order, as in 1, 10, 2, sorts them by the values of their numbers. */
bool mt_order_numbers(mt_call *call, mt_source *sources, int count, bool *reordered);

/* If every name says which face it is, makes cubes of them. `count` is a multiple of 6. */
bool mt_order_faces(mt_call *call, mt_source *sources, int count, bool *reordered);

#endif
