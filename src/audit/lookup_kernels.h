/* Lookups in an audited chain, with the sampler's footprints and addressing. */
#ifndef MT_AUDIT_LOOKUP_KERNELS_H
#define MT_AUDIT_LOOKUP_KERNELS_H

#include "audit/chain.h"

typedef enum mt_lookup_kind {
    MT_TEXELS,   /* nearest */
    MT_FILTERED, /* bilinear */

    MT_TRILINEAR_PIXELS, /* this and the next take the level from the derivatives */
    MT_ANISOTROPIC_PIXELS
} mt_lookup_kind;

/* Each array has MT_POINTS finite numbers, whatever the count. */
typedef struct mt_lookups {
    mt_lookup_kind kind;
    int count;
    const float *at[2], *ddx[2], *ddy[2];
    float lod; /* counted from the chain's first level */
    multum_wrap wrap[2];
} mt_lookups;

struct mt_lookup_kernels {
    /* Of the chain's reading, this applies only the flip. */
    void (*look_up)(const mt_audited_chain *chain, const mt_lookups *lookups, mt_values *values);
};
MT_DECLARE_KERNELS(mt_lookup_kernels);

#endif
