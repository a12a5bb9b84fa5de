/* The fitted constants of the BC6H and BC7 encoders' predictions. Each is the share of the variance
 * along a line that is lost when positions on it are rounded to indices. */
#ifndef MT_CODEC_BC_INDEX_LOSS_H
#define MT_CODEC_BC_INDEX_LOSS_H

typedef struct mt_index_loss {
    /* For ranking partitions (partition_rank.h), by the bits of the mode's indices. */
    float bc7_partition_2_bits, bc7_partition_3_bits, bc6h_partition;
    /* For predicting the error of BC7's modes 4 and 5 (bc7_rotation.h). */
    float rotation_2_bits, rotation_3_bits;
} mt_index_loss;

/* The tool builds the kernels once more, with values that it can change. */
#ifdef MT_FITTING
extern mt_index_loss mt_fitted_losses;
#define MT_INDEX_LOSS(field) mt_fitted_losses.field
#else
#define MT_INDEX_LOSS(field) mt_index_losses.field
#endif

#include "codec/bc/index_loss_table.h"

#endif
