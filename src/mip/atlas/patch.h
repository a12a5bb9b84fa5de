/* A patch is what one piece is filtered from: its region on the level before, extended past its
 * edge as far as the filter reaches. Odd sides are first cut into an even number of cells, so a
 * patch halves alike wherever it is put. */
#ifndef MT_MIP_ATLAS_PATCH_H
#define MT_MIP_ATLAS_PATCH_H

#include "mip/atlas/patch_kernels.h"
#include "texture/coding.h"

/* Each region's own unrounded texels on one level, and the share of each that it covers. */
typedef struct mt_region_texels {
    mt_rows values;
    mt_rows weights; /* packed floats, unset in whole pieces; no data on level 0 */
} mt_region_texels;

/* How the patches of one level are made. */
typedef struct mt_patching {
    multum_cpu cpu;
    const mt_region_level *base, *from;
    mt_wraps wraps;
    mt_border border; /* its reach is the filter's radius */
    /* On an odd side, four for each cell: for values, and then for weights. */
    float *shares[2];
} mt_patching;

bool mt_start_patching(mt_call *call, mt_patching *job, bool cubic);
void mt_end_patching(mt_call *call, const mt_patching *job);

static inline bool mt_patches_have_cells(const mt_patching *job) {
    return job->shares[0] || job->shares[1];
}

/* A patch is twice its piece, and this much more on every side. */
static inline int mt_patch_margin(const mt_patching *job) {
    return job->border.reach - 1;
}

/* One worker's; it starts as zeros. */
typedef struct mt_patch_scratch {
    float weights[2][MT_WINDOW_SIDE][MT_WINDOW_SIDE + MT_PATCH_PADDING];
    float values[MT_WINDOW_SIDE][4 * MT_WINDOW_SIDE + MT_PATCH_PADDING];
    uint8_t texels[MT_WINDOW_SIDE * MT_WINDOW_SIDE * 16];
} mt_patch_scratch;

typedef struct mt_patch_source {
    mt_region_texels texels;
    const mt_coding *load; /* of level 0's values, which are not floats yet; otherwise NULL */
} mt_patch_source;

/* Fills `patch` with floats, or with texels if level 0 has no cells, and `weights` with those of
 * the piece. Returns the MT_SAW_ bits of any texels that it loaded. */
unsigned mt_make_patch(const mt_patching *job, const mt_patch_source *source, const mt_piece *piece,
                       mt_patch_scratch *scratch, mt_rows patch, float *weights);

#endif
