/* Widening the lower levels of a roughness map by the bumps that the normal map loses there. */
#ifndef MT_MIP_HIGHLIGHT_ROUGHNESS_H
#define MT_MIP_HIGHLIGHT_ROUGHNESS_H

#include "mip/pyramid.h"
#include "texture/coding.h"

typedef struct mt_widening {
    mt_image normals; /* plain, of any size */
    mt_normal_coding coding;
    float factor; /* from 0 to 1: what the material multiplies the stored value by */
    bool gloss;   /* the channel holds 1 less the roughness */
    bool toksvig; /* use Toksvig's rule in place of the fitted one */
} mt_widening;

/* Rewrites one channel, which holds the plain mean, below level 0. */
bool mt_widen_roughness(mt_call *call, const mt_pyramid *pyramid, int channel,
                        const mt_widening *widening);

#endif
