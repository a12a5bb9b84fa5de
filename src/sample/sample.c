/* The public lookups, which call the kernels of sample_kernels.c. */
#include "sample/sample_kernels.h"

static const multum_sampler default_sampler;

/* One lookup is quickest as one whole vector of the narrowest kind. */
enum { LANES = 4 };

/* A batch with the same lookup in every lane. */
typedef struct single_lookup {
    float at[4][LANES], ddx[3][LANES], ddy[3][LANES], lod[LANES];
    multum_lookups lookups;
} single_lookup;

static const float *repeat(float value, float lanes[LANES]) {
    for (int i = 0; i < LANES; i++)
        lanes[i] = value;
    return lanes;
}

static const multum_lookups *batch_of_one(const multum_lookup *lookup, single_lookup *one) {
    one->lookups = (multum_lookups){.count = LANES, .lod = repeat(lookup->lod, one->lod)};
    for (int i = 0; i < 4; i++)
        one->lookups.at[i] = repeat(lookup->at[i], one->at[i]);
    for (int i = 0; i < 3 && lookup->has_derivatives; i++) {
        one->lookups.ddx[i] = repeat(lookup->ddx[i], one->ddx[i]);
        one->lookups.ddy[i] = repeat(lookup->ddy[i], one->ddy[i]);
    }
    return &one->lookups;
}

void multum_sample(const multum_sampled *texture, const multum_sampler *sampler,
                   const multum_lookup *lookup, float rgba[4]) {
    single_lookup one;
    float out[4][LANES];
    mt_sample_kernels_baseline.sample(texture, sampler ? sampler : &default_sampler,
                                      batch_of_one(lookup, &one),
                                      (float *[]){out[0], out[1], out[2], out[3]});
    for (int c = 0; c < 4; c++)
        rgba[c] = out[c][0];
}

void multum_sample_batch(const multum_sampled *texture, const multum_sampler *sampler,
                         const multum_lookups *lookups, float *const rgba[4]) {
    MT_KERNELS(mt_sample_kernels, texture->cpu)
        ->sample(texture, sampler ? sampler : &default_sampler, lookups, rgba);
}

multum_footprint multum_query(const multum_sampled *texture, const multum_sampler *sampler,
                              const multum_lookup *lookup) {
    single_lookup one;
    float fields[MT_FOOTPRINT_FIELDS][LANES];
    float *planes[MT_FOOTPRINT_FIELDS];
    for (int i = 0; i < MT_FOOTPRINT_FIELDS; i++)
        planes[i] = fields[i];
    mt_sample_kernels_baseline.query(texture, sampler ? sampler : &default_sampler,
                                     batch_of_one(lookup, &one), planes);
    return (multum_footprint){.lod = fields[MT_LOD][0],
                              .long_axis = fields[MT_LONG_AXIS][0],
                              .short_axis = fields[MT_SHORT_AXIS][0],
                              .direction = {fields[MT_DIRECTION_U][0], fields[MT_DIRECTION_V][0]},
                              .ratio = fields[MT_RATIO][0],
                              .probes = (uint32_t)fields[MT_PROBES][0]};
}
