/* The chain driver: every level from one source image, each filtered from the unrounded one before.
 */
#ifndef MT_MIP_CHAIN_H
#define MT_MIP_CHAIN_H

#include "mip/filter.h"
#include "texture/coding.h"
#include "texture/texture.h"

typedef struct mt_chain {
    mt_image source; /* in a plain format */
    mt_recoding recoding;
    const mt_filter *filter;
    multum_wrap wrap_u, wrap_v;
    int count;               /* levels to make after the source */
    const mt_image *targets; /* [i] gets level i + 1, unless its data is NULL */
} mt_chain;

/* `findings` gets the MT_SAW_ bits of the source. If the codings have 3 planes and those include
 * MT_SAW_TRANSLUCENT, the chain was given up. */
bool mt_make_chain(mt_call *call, const mt_chain *chain, unsigned *findings);

#endif
