/* A step that may fail without failing its call, as one bad map of a model does. */
#ifndef MT_BASE_ATTEMPT_H
#define MT_BASE_ATTEMPT_H

#include "base/call.h"

/* It points into itself, so it must not be moved. */
typedef struct mt_attempt {
    mt_call *parent;
    multum_context context; /* has the error, also after the attempt has ended */
    mt_call call;
} mt_attempt;

/* Returns the call to take the step in. It has the parent's subject and shares its memory cap. */
mt_call *mt_begin_attempt(mt_attempt *attempt, mt_call *parent);

/* Gives the parent all that the step allocated, and returns the step's status. A cancel, a lack of
 * memory or a limit fails the parent too, so that no result depends on the memory at hand. */
multum_status mt_end_attempt(mt_attempt *attempt);

#endif
