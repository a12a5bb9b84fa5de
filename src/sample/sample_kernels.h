/* multum_sample_batch and multum_query, compiled for each instruction set. */
#ifndef MT_SAMPLE_SAMPLE_KERNELS_H
#define MT_SAMPLE_SAMPLE_KERNELS_H

#include "base/cpu.h"
#include "sample/sampled.h"

/* multum_footprint's fields, as the indices of planes. */
enum {
    MT_LOD,
    MT_LONG_AXIS,
    MT_SHORT_AXIS,
    MT_DIRECTION_U,
    MT_DIRECTION_V,
    MT_RATIO,
    MT_PROBES,
    MT_FOOTPRINT_FIELDS
};

/* Both skip a NULL plane of their result. */
struct mt_sample_kernels {
    void (*sample)(const multum_sampled *texture, const multum_sampler *sampler,
                   const multum_lookups *lookups, float *const rgba[4]);
    void (*query)(const multum_sampled *texture, const multum_sampler *sampler,
                  const multum_lookups *lookups, float *const fields[MT_FOOTPRINT_FIELDS]);
};
MT_DECLARE_KERNELS(mt_sample_kernels);

#endif
