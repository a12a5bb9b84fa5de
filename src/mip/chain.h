/* Makes the mip levels of one image, each filtered from the unrounded floats of the one before. */
#ifndef MT_MIP_CHAIN_H
#define MT_MIP_CHAIN_H

#include "mip/filter.h"
#include "texture/coding.h"
#include "texture/texture.h"

typedef struct mt_chain {
    mt_image source;      /* in an uncompressed format */
    mt_recoding recoding; /* from its texels to planes of floats, and from those to the targets */
    const mt_filter *filter;
    bool premultiplied; /* the planes hold colour times alpha */
    multum_wrap wrap_u, wrap_v;
    int count;               /* levels to make after the source */
    const mt_image *targets; /* [i] gets level i + 1, unless its data is NULL */
    /* If this has data, it gets the unrounded planes of the last level, as floats with the source's
     * channels. mt_continue_chain makes further levels from those. */
    mt_image carry;
    bool ignores_alpha; /* with 3 planes, do not stop at a texel that is not opaque */
    int source_level;   /* the source's level in the whole chain, which picks the filter's stage */
} mt_chain;

/* `findings` gets the MT_SAW_ bits of the source. A recoding with 3 planes assumes that the source
 * is opaque: if MT_SAW_TRANSLUCENT is then among the bits, the levels are unfinished, and the
 * caller must make them again with 4. */
bool mt_make_chain(mt_call *call, const mt_chain *chain, unsigned *findings);

/* The chain that goes on from the `carry` of `chain`, or from an image made of such planes.
 * Its count, targets and carry are still to be set. */
mt_chain mt_continue_chain(const mt_chain *chain, mt_image planes);

#endif
