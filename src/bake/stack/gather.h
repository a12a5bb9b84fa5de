/* Decodes inputs of any formats into stacks of one, so that a single plan serves them all. */
#ifndef MT_BAKE_STACK_GATHER_H
#define MT_BAKE_STACK_GATHER_H

#include "bake/stack/entry.h"

/* A header with the first's size, whose format and marks hold every one of the inputs. */
mt_picture mt_common_header(const mt_entry *entries, int count);

/* Whether managing colour would change some input's curve: one has a colour space yet to convert,
 * or some hold sRGB and others linear light. */
bool mt_curves_differ(const mt_entry *entries, int count);

/* Refuses colour that no one texture can describe. */
bool mt_check_same_color(mt_call *call, const mt_entry *entries, int count,
                         const multum_bake_options *options);

typedef struct mt_gathering {
    const mt_entry *entries; /* of one size */
    int count;
    const mt_picture *common;
    mt_reading *reading; /* if it is managed, curves are converted to the common one too */
    bool flip;
    mt_image stack;   /* the result; then: */
    bool is_borrowed; /* it is the caller's own texels */
} mt_gathering;

bool mt_gather(mt_call *call, mt_gathering *job);

/* After the reading has become managed, or ceased to be: decodes again what that changes. */
bool mt_gather_again(mt_call *call, mt_gathering *job);

#endif
