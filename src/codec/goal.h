/* What a block encoder is to keep. By default that is each channel's squared error, all alike. */
#ifndef MT_CODEC_GOAL_H
#define MT_CODEC_GOAL_H

#include "multum/format.h"

typedef struct mt_block_goal {
    multum_effort effort;
    float cutoffs[4];       /* by channel, in 255ths; 0 where there is no test */
    bool alpha_hides;       /* colour counts as far as it shows */
    bool rebuilds_z;        /* red and green are a unit normal's x and y */
    bool unit_normals;      /* red, green and blue are a direction, whose length means nothing */
    bool separate_channels; /* not colour: one channel's edges should not show in another */
} mt_block_goal;

#endif
