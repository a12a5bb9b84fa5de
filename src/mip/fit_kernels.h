/* One 2:1 step of the filter fit. */
#ifndef MT_MIP_FIT_KERNELS_H
#define MT_MIP_FIT_KERNELS_H

#include "mip/halve_kernels.h"

/* What values the planes can take. */
typedef struct mt_plane_range {
    float white, opaque; /* with premultiplied planes, white is per unit of alpha */
    bool premultiplied;  /* the first three of four planes are multiplied by the last */
    bool clear_is_black; /* and they are 0 wherever it is */
} mt_plane_range;

typedef struct mt_fit_job {
    const mt_filter_job *rows;      /* its `out` gets what the next level is made from */
    mt_planes shown[MT_BATCH_ROWS]; /* the level itself */
    mt_plane_range range;
} mt_fit_job;

/* The job's scratch, which must start zeroed. */
enum { MT_FIT_SCRATCH_FLOATS = 11008 };

struct mt_fit_kernels {
    void (*fit)(const mt_fit_job *job);
};
MT_DECLARE_KERNELS(mt_fit_kernels);

#endif
