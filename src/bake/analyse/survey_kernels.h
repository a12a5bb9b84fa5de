/* Counts what the patches of a survey hold. */
#ifndef MT_BAKE_ANALYSE_SURVEY_KERNELS_H
#define MT_BAKE_ANALYSE_SURVEY_KERNELS_H

#include "base/cpu.h"

/* Sums are in whole steps, so that their order does not matter. */
enum { MT_TALLY_STEPS = 1 << 10 };

/* Each field counts texels. */
typedef struct mt_color_tally {
    int texels;
    int coloured;     /* not grey */
    int filled[4];    /* by channel: not 0 */
    int extreme_blue; /* nearly 0 or 1, as metalness is */
    int translucent;
    /* Not black, which is the usual background of a baked normal map. The rest are of these. */
    int lit;
    int unit;        /* a unit vector, if 0..1 stands for -1..1 */
    int signed_unit; /* a unit vector as it is */
    int negative;    /* in red or green */
    int downward;    /* blue is under a half */
    int sums[3];     /* of red, green and blue, in steps */
} mt_color_tally;

/* A texel passes if its alpha is a half or more. */
typedef struct mt_alpha_tally {
    /* Texels. */
    int alphas; /* all that were looked at */
    int clear;
    int soft; /* neither clear nor opaque */
    int passing;
    /* Pairs of neighbours. */
    int crossings;      /* of which one passes */
    int crossing_steps; /* the sum of those pairs' differences in alpha */
    int visible_pairs;  /* of which both pass */
    int textured_pairs; /* of which both pass, and differ in colour */
    /* Runs along a row that fail, after a texel that passes. */
    int gaps;
    int narrow_gaps;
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
