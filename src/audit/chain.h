/* The mip chains that an audit looks into: the baked one, and box-filtered ones of the source.
 *
 * They are read in place. An audit makes a few million lookups however large the texture is, so
 * laying out its texels for the sampler would cost far more than it saves. */
#ifndef MT_AUDIT_CHAIN_H
#define MT_AUDIT_CHAIN_H

#include "audit/sparse.h"
#include "audit/value_kernels.h"
#include "texture/convert.h"

typedef struct mt_audited_level {
    mt_image image;          /* never blocks */
    mt_coding coding;        /* loads it; its scales then make white 1 */
    bool halves;             /* `image` is the level above, and is box-filtered at each lookup */
    mt_sparse_level *sparse; /* if set, it has the texels, and the image only their shape */
} mt_audited_level;

typedef struct mt_audited_chain {
    mt_audited_level levels[MULTUM_MAX_LEVELS];
    int count;       /* 0 if the chain is not there */
    int first_level; /* the source's mip level that has the size of levels[0] */
    mt_swizzle swizzle;
    mt_reading reading;
} mt_audited_chain;

/* Refers to the texture's levels; blocks are decoded into memory that the call owns. */
bool mt_view_chain(mt_call *call, const multum_texture *texture, mt_audited_chain *chain);

/* How many levels, from the first, decode their blocks only when asked. */
int mt_sparse_level_count(const mt_audited_chain *chain);

/* Decodes the blocks that lookups have missed. Returns true if there were any, so that those
 * lookups must be made again, and false if there were none or the call has failed. */
bool mt_supply_missed_blocks(mt_call *call, const mt_audited_chain *chain);

/* How an image is box-filtered. */
typedef struct mt_averaging {
    bool srgb;              /* decode the curve first */
    unsigned srgb_channels; /* or that of these channels alone */
    bool weighted;          /* lookups give colour times alpha */
    bool opaque;            /* give up, with MT_SAW_TRANSLUCENT, unless alpha is 1 everywhere */
} mt_averaging;

/* Makes a chain that refers to the image and has its exact means on each level. `seen` gets the
 * image's MT_SAW_ bits, unless it is 1x1. `chain` is zeroed, or an earlier result to replace. */
bool mt_make_box_chain(mt_call *call, const mt_image *image, mt_averaging how,
                       mt_audited_chain *chain, unsigned *seen);

#endif
