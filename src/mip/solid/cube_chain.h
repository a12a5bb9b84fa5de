/* Chains whose filter reaches across the seams of a cube. */
#ifndef MT_MIP_SOLID_CUBE_CHAIN_H
#define MT_MIP_SOLID_CUBE_CHAIN_H

#include "mip/chain.h"

/* mt_make_chain where the source and each target are stacks of six faces. Takes no carry. */
bool mt_make_cube_chain(mt_call *call, const mt_chain *chain, unsigned *findings);

/* Gives the hidden texels on the edges of a stack of six faces the colour of any visible neighbour,
 * on their own face or across the seam. */
bool mt_dilate_across_seams(mt_call *call, mt_image faces);

#endif
