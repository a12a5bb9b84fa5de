#ifndef MT_MIP_ATLAS_REGION_CHAIN_H
#define MT_MIP_ATLAS_REGION_CHAIN_H

#include "mip/atlas/regions.h"
#include "mip/chain.h"

typedef struct mt_region_chain {
    const mt_regions *regions;
    mt_chain chain;        /* every target needs data */
    mt_chain opaque_chain; /* the same with 3 planes, for regions marked opaque; or zeroed */
    /* If it has data, a row in the targets' format. It gets each region's mean, provided that the
     * chain passes the last level apart. */
    mt_image means;
} mt_region_chain;

/* mt_make_chain with each region filtered alone. A texel that several cover gets their mean, and
 * gutters are left as they were. `findings` may hold more MT_SAW_ bits than the regions do. */
bool mt_make_region_chain(mt_call *call, const mt_region_chain *job, unsigned *findings);

#endif
