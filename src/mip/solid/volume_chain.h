/* Chains that halve depth too. */
#ifndef MT_MIP_SOLID_VOLUME_CHAIN_H
#define MT_MIP_SOLID_VOLUME_CHAIN_H

#include "mip/chain.h"

/* mt_make_chain where the source is a stack of `depth` slices, and each target a stack of its
 * level's. Takes no carry, and no filter whose levels differ from its carried planes. */
bool mt_make_volume_chain(mt_call *call, const mt_chain *chain, int depth, multum_wrap wrap_w,
                          unsigned *findings);

#endif
