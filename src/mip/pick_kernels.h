#ifndef MT_MIP_PICK_KERNELS_H
#define MT_MIP_PICK_KERNELS_H

#include "base/cpu.h"
#include "texture/format.h"

#include <stddef.h>

/* One plane of one row. Each has 2 * MT_MAX_LANES spare floats. */
typedef struct mt_extreme_row {
    const float *sources[3];
    int rows, columns; /* that each output covers: 1 to 3 */
    bool greatest;
    mt_sample from, to;
    size_t count;
    float *out; /* stored values that `to` holds exactly */
} mt_extreme_row;

struct mt_pick_kernels {
    void (*extreme)(const mt_extreme_row *row);
};
MT_DECLARE_KERNELS(mt_pick_kernels);

#endif
