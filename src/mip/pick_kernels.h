/* The inner loop of a minimum or maximum mip level. */
#ifndef MT_MIP_PICK_KERNELS_H
#define MT_MIP_PICK_KERNELS_H

#include "base/cpu.h"
#include "texture/format.h"

#include <stddef.h>

/* One channel of one output row. Each array has 2 * MT_MAX_LANES spare floats. */
typedef struct mt_extreme_row {
    const float *sources[3];
    int rows, columns; /* of source texels that each output covers: 1 to 3 */
    bool is_maximum;
    mt_sample from, to; /* the sample types of the two levels */
    size_t count;
    float *out; /* gets values that the type `to` holds exactly */
} mt_extreme_row;

struct mt_pick_kernels {
    void (*extreme)(const mt_extreme_row *row);
};
MT_DECLARE_KERNELS(mt_pick_kernels);

#endif
