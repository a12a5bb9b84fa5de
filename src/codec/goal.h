/* What the encoders' kernels are asked for: the effort and the multum_error_goal, whose fields
 * multum/encode.h explains, in the units of an 8-bit texel. */
#ifndef MT_CODEC_GOAL_H
#define MT_CODEC_GOAL_H

#include "multum/format.h"

typedef struct mt_block_goal {
    multum_effort effort;
    float cutoffs[4];       /* by channel, from 0 to 255; 0 where there is no test */
    bool alpha_hides;       /* colour counts as far as it shows */
    bool rebuilds_z;        /* red and green are a unit normal's x and y */
    bool unit_normals;      /* red, green and blue are a direction, whose length means nothing */
    bool separate_channels; /* not colour: one channel's edges should not show in another */
} mt_block_goal;

#endif
