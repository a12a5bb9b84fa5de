/* Sampling as a GPU does. Texel centres, addressing and the choice of level follow Vulkan.
 * Lookups allocate nothing, cannot fail, and may run on any number of threads at once. Any
 * coordinate or derivative, NaN included, gives a finite result in bounded time. */
#ifndef MULTUM_SAMPLE_H
#define MULTUM_SAMPLE_H

#include "texture.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A texture decoded and laid out for lookups. It does not refer to the texture it came from. */
typedef struct multum_sampled multum_sampled;

typedef struct multum_sampled_options {
    bool ripmap; /* also build one from level 0, about four times its size; 2D textures only */
} multum_sampled_options;

/* Takes any format that can be decoded, and any shape but an array of 3D textures. Lookups use the
 * context's instruction set. */
MULTUM_API multum_status multum_sampled_create(multum_context *context,
                                               const multum_texture *texture,
                                               const multum_sampled_options *options,
                                               multum_sampled **sampled);

MULTUM_API void multum_sampled_free(multum_sampled *sampled);

/* The shape of the texture that it came from. Every `data` is NULL. */
MULTUM_API const multum_texture *multum_sampled_shape(const multum_sampled *sampled);

/* The bytes of its resident levels and ripmap. */
MULTUM_API size_t multum_sampled_size(const multum_sampled *sampled);

/* What is done with a footprint. A lookup with an explicit LOD is always isotropic. */
typedef enum multum_method {
    MULTUM_METHOD_ISOTROPIC,   /* one probe, at the level of the longer derivative */
    MULTUM_METHOD_ANISOTROPIC, /* probes along the ellipse's long axis, at the level of the short
                                  one */
    MULTUM_METHOD_EWA,         /* a weighted average over the whole ellipse, on a finer level */
    MULTUM_METHOD_RIPMAP       /* a level per axis; without a ripmap, ISOTROPIC */
} multum_method;

typedef enum multum_texel_filter { MULTUM_TEXEL_LINEAR, MULTUM_TEXEL_NEAREST } multum_texel_filter;

typedef enum multum_level_filter {
    MULTUM_LEVEL_LINEAR,
    MULTUM_LEVEL_NEAREST,
    MULTUM_LEVEL_NONE /* level 0 only */
} multum_level_filter;

/* Zeroed, it is trilinear with clamping. */
typedef struct multum_sampler {
    multum_method method;
    multum_texel_filter mag, min; /* mag applies where the LOD is 0 or less */
    multum_level_filter mip;
    uint32_t max_anisotropy; /* up to 16, or 64 for EWA; 0: the most */
    multum_wrap wrap[3];     /* u, v, w; cubes are seamless instead */
    float border[4];         /* linear RGBA, for MULTUM_WRAP_BORDER */
    float lod_bias, min_lod;
    float max_lod; /* 0: no limit */
} multum_sampler;

/* Coordinates, by the texture's shape:
 *   2D     u, v, layer      (0, 0) is the corner of the first texel, (1, 1) that of the last
 *   3D     u, v, w
 *   cube   x, y, z, layer   a direction of any length
 * Results are linear RGBA: sRGB is decoded before filtering. */
typedef struct multum_lookup {
    float at[4];
    bool has_derivatives; /* use ddx and ddy instead of lod */
    float lod;
    float ddx[3], ddy[3]; /* the change of the coordinates per pixel */
} multum_lookup;

MULTUM_API void multum_sample(const multum_sampled *texture, const multum_sampler *sampler,
                              const multum_lookup *lookup, float rgba[4]);

/* Many lookups, as arrays of `count` floats that need no alignment. A NULL array reads as zeros.
 * The level comes from `quads` if set, else from the derivatives if any is given, else from `lod`.
 */
typedef struct multum_lookups {
    size_t count;
    const float *at[4];
    const float *lod;
    const float *ddx[3], *ddy[3];
    /* Each four lookups are a 2x2 quad of pixels (top left, top right, bottom left, bottom right)
     * whose differences are the derivatives. `count` is then a multiple of 4. */
    bool quads;
} multum_lookups;

/* Several times faster per lookup than multum_sample, with the same results. A NULL channel of
 * `rgba` is not written. */
MULTUM_API void multum_sample_batch(const multum_sampled *texture, const multum_sampler *sampler,
                                    const multum_lookups *lookups, float *const rgba[4]);

typedef struct multum_footprint {
    float lod; /* after the bias and the sampler's clamps, but not the texture's */
    float long_axis, short_axis; /* of the ellipse, in texels of level 0 */
    float direction[2];          /* of the long axis in the texture or cube face, of length 1 */
    float ratio;                 /* long over short */
    uint32_t probes;             /* along the long axis: 1 for an isotropic or ripmap lookup */
} multum_footprint;

/* What multum_sample would cover. It reads no texels and asks for no level. */
MULTUM_API multum_footprint multum_query(const multum_sampled *texture,
                                         const multum_sampler *sampler,
                                         const multum_lookup *lookup);

#ifdef __cplusplus
}
#endif
#endif
