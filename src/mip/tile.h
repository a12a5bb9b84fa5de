/* Takes one tile of a level through the halvings of one pass of chain.c. */
#ifndef MT_MIP_TILE_H
#define MT_MIP_TILE_H

#include "mip/fit_kernels.h"
#include "texture/texture.h"

/* A pass reads one image and makes the next `depth` levels. Its levels count from 0, its source. */
typedef struct mt_pass {
    multum_cpu cpu;
    mt_image source;
    mt_coding load, store;
    mt_plane_range range;
    bool ignores_alpha; /* as in mt_chain */
    int depth;
    const mt_axis *x, *y;    /* [i] halves level i */
    const mt_image *targets; /* [i] gets level i + 1, unless its data is NULL */
    mt_image carry;          /* if it has data, gets the last level's planes for the next pass */
    int tile_width, tile_height; /* in texels of the last level */
} mt_pass;

/* A pass that took its source for opaque stops once the MT_SAW_ bits show that it is not. */
static inline bool mt_pass_is_abandoned(const mt_pass *pass, unsigned findings) {
    return !pass->ignores_alpha && mt_mistook_alpha(&pass->load, findings);
}

/* The scratch that any tile of the pass needs. */
size_t mt_tile_scratch_floats(const mt_pass *pass);

/* Makes the tile whose corner is at `left`, `top` in the last level. Returns MT_SAW_ bits. */
unsigned mt_run_tile(const mt_pass *pass, int left, int top, float *scratch);

#endif
