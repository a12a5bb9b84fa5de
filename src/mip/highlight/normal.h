/* The mip chain of a normal map, weighted towards the normals that agree. */
#ifndef MT_MIP_HIGHLIGHT_NORMAL_H
#define MT_MIP_HIGHLIGHT_NORMAL_H

#include "mip/chain.h"

/* mt_make_chain for a normal coding and the filter fit. */
bool mt_fit_normals(mt_call *call, const mt_chain *chain, unsigned *findings);

#endif
