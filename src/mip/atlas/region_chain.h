/* The mip chain of an atlas, with each region filtered as if it were an image of its own.
 * bake/atlas.c gives the overview and defines the terms. */
#ifndef MT_MIP_ATLAS_REGION_CHAIN_H
#define MT_MIP_ATLAS_REGION_CHAIN_H

#include "mip/atlas/regions.h"
#include "mip/chain.h"

typedef struct mt_region_chain {
    const mt_regions *regions;
    mt_chain chain;        /* as for a plain image, but every target must have data */
    mt_chain opaque_chain; /* the same with 3 planes, for the regions marked opaque; or zeroed */
    /* If it has data, this is one row in the targets' format. It gets each region's mean colour,
     * provided that the chain goes beyond the last level apart. */
    mt_image region_means;
} mt_region_chain;

/* mt_make_chain for an atlas. A shared texel gets the mean of its regions, weighted by area, and
 * the gutters are left as they were. `findings` gets the MT_SAW_ bits of the regions' texels, and
 * perhaps more. */
bool mt_make_region_chain(mt_call *call, const mt_region_chain *chains, unsigned *findings);

#endif
