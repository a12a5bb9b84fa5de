/* The public lookups. */
#include "sample/sample_kernels.h"

static const multum_sampler default_sampler;

static multum_lookups batch_of_one(const multum_lookup *lookup) {
    multum_lookups one = {.count = 1, .lod = &lookup->lod};
    for (int i = 0; i < 4; i++)
        one.at[i] = &lookup->at[i];
    for (int i = 0; i < 3 && lookup->has_derivatives; i++)
        one.ddx[i] = &lookup->ddx[i], one.ddy[i] = &lookup->ddy[i];
    return one;
}

/* One lookup is quickest on the narrowest vectors. */
void multum_sample(const multum_sampled *texture, const multum_sampler *sampler,
                   const multum_lookup *lookup, float rgba[4]) {
    const multum_lookups one = batch_of_one(lookup);
    mt_sample_kernels_baseline.sample(texture, sampler ? sampler : &default_sampler, &one,
                                      (float *[]){rgba, rgba + 1, rgba + 2, rgba + 3});
}

void multum_sample_batch(const multum_sampled *texture, const multum_sampler *sampler,
                         const multum_lookups *lookups, float *const rgba[4]) {
    MT_KERNELS(mt_sample_kernels, texture->cpu)
        ->sample(texture, sampler ? sampler : &default_sampler, lookups, rgba);
}

multum_footprint multum_query(const multum_sampled *texture, const multum_sampler *sampler,
                              const multum_lookup *lookup) {
    const multum_lookups one = batch_of_one(lookup);
    multum_footprint f;
    float probes;
    mt_sample_kernels_baseline.query(texture, sampler ? sampler : &default_sampler, &one,
                                     (float *[]){&f.lod, &f.long_axis, &f.short_axis, f.direction,
                                                 f.direction + 1, &f.ratio, &probes});
    f.probes = (uint32_t)probes;
    return f;
}
