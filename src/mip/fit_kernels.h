/* One halving by the filter `fit`, for a batch of rows. fit_kernels.c explains the method. */
#ifndef MT_MIP_FIT_KERNELS_H
#define MT_MIP_FIT_KERNELS_H

#include "mip/halve_kernels.h"

/* The values that the planes can take, from 0 up. */
typedef struct mt_plane_range {
    float white;         /* the greatest colour; with premultiplied planes, per unit of alpha */
    float opaque;        /* the greatest value of the fourth plane */
    bool premultiplied;  /* the first three of four planes are multiplied by the last */
    bool clear_is_black; /* and they are 0 wherever it is */
} mt_plane_range;

/* The filter has two outputs: the level, and a less sharp copy to make the next level from. */
typedef struct mt_fit_job {
    const mt_filter_job *rows; /* its `out` gets the less sharp copy */
    mt_planes sharpened[MT_BATCH_ROWS];
    mt_plane_range range;
} mt_fit_job;

/* The size of the job's scratch, which must start zeroed. */
enum { MT_FIT_SCRATCH_FLOATS = 11008 };

struct mt_fit_kernels {
    void (*fit)(const mt_fit_job *job);
};
MT_DECLARE_KERNELS(mt_fit_kernels);

#endif
