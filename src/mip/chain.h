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
    bool premultiplied; /* of the planes */
    multum_wrap wrap_u, wrap_v;
    int count;               /* levels to make after the source */
    const mt_image *targets; /* [i] gets level i + 1, unless its data is NULL */
    /* To go on later: `carry`, if it has data, gets the unrounded planes of the last level, as
     * floats with the source's channels. mt_continue_chain makes a chain from those. */
    mt_image carry;
    bool ignores_alpha; /* with 3 planes, go on whatever alpha is */
    int source_level;   /* a filter may differ from level to level */
} mt_chain;

/* `findings` gets the MT_SAW_ bits of the source. If the codings have 3 planes and those include
 * MT_SAW_TRANSLUCENT, the chain was given up. */
bool mt_make_chain(mt_call *call, const mt_chain *chain, unsigned *findings);

/* The chain that goes on from the planes that `chain` carried, or from an image made of those.
 * Its count, targets and carry are still to be set. */
mt_chain mt_continue_chain(const mt_chain *chain, mt_image planes);

#endif
