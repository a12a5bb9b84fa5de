/* Rows of texels to planes of floats and back. */
#ifndef MT_TEXTURE_TEXEL_KERNELS_H
#define MT_TEXTURE_TEXEL_KERNELS_H

#include "base/cpu.h"
#include "texture/coding.h"

/* A row in planes. Each plane has MT_MAX_LANES spare floats after the row, which kernels may read
 * and overwrite. */
typedef struct mt_planes {
    float *data;
    size_t stride; /* floats from one plane to the next */
} mt_planes;

/* The stride for planes of at least `floats`: an odd number of cache lines, so that planes and rows
 * do not compete for one cache set. */
static inline size_t mt_plane_stride(int floats) {
    return ((size_t)(floats + MT_MAX_LANES - 1) / MT_MAX_LANES | 1) * MT_MAX_LANES;
}

typedef struct mt_float_counts {
    uint64_t not_finite, out_of_range;
} mt_float_counts;

/* `ahead` is the distance in bytes to the texels that the next call will want, for prefetching. */
struct mt_texel_kernels {
    /* Returns the findings, as MT_SAW_ bits. */
    unsigned (*load)(const mt_coding *coding, const uint8_t *texels, size_t count, ptrdiff_t ahead,
                     mt_planes planes);
    void (*store)(const mt_coding *coding, const float *const planes[4], size_t count,
                  ptrdiff_t ahead, uint8_t *texels);
    /* From a packed format to its mt_decoded_format. `plain` has room for a whole last vector. */
    void (*unpack)(multum_format format, const uint8_t *texels, size_t count, uint8_t *plain);
    /* Counts the float samples that a guarded load would report; `fix` also makes them finite. */
    void (*check_floats)(const mt_coding *coding, uint8_t *samples, size_t count, bool fix,
                         mt_float_counts *counts);
};
MT_DECLARE_KERNELS(mt_texel_kernels);

#endif
