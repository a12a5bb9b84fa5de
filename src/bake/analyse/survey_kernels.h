/* Counts what the patches of a survey hold. */
#ifndef MT_BAKE_ANALYSE_SURVEY_KERNELS_H
#define MT_BAKE_ANALYSE_SURVEY_KERNELS_H

#include "base/cpu.h"

/* Sums are in whole steps, so that their order does not matter. */
enum { MT_TALLY_STEPS = 1 << 10 };

typedef struct mt_color_tally {
    int texels, coloured, filled[4], extreme_blue, translucent;
    /* Of the texels that are not black, which is the usual background of a baked normal map. */
    int lit, unit, signed_unit, negative, downward, sums[3];
} mt_color_tally;

/* Of alpha, and of pairs of neighbours. */
typedef struct mt_alpha_tally {
    int alphas, clear, soft, passing, crossings, crossing_steps, visible_pairs, textured_pairs;
    int gaps, narrow_gaps; /* along rows, after a texel that passes */
} mt_alpha_tally;

/* Patches of RGBA floats, one after another, and then MT_MAX_LANES + 1 texels to spare. */
typedef struct mt_patches {
    float (*texels)[4];
    int count, width, height; /* the width is at most 32, and the height 1 or 2 */
    int alpha;                /* the channel */
    int narrow_gap;           /* the widest that counts as narrow, in texels */
} mt_patches;

struct mt_survey_kernels {
    /* One texel of each column, from the two rows in turn. */
    void (*count_colors)(const mt_patches *patches, mt_color_tally *tally);
    void (*count_alpha)(const mt_patches *patches, mt_alpha_tally *tally);
};
MT_DECLARE_KERNELS(mt_survey_kernels);

#endif
