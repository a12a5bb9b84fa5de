/* A tiled rasteriser with the caller's own shading. Conventions are Vulkan's: after the division by
 * w, x and y run from -1 at the top left to 1, and z from 0 at the near plane to 1 at the far one.
 * Vertices snap to 1/256 of a pixel, and the top-left rule gives a pixel on a shared edge to
 * exactly one triangle. The picture does not depend on the thread count or the instruction set. */
#ifndef MULTUM_RASTER_H
#define MULTUM_RASTER_H

#include "texture.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MULTUM_MAX_VARYINGS 16
#define MULTUM_MAX_FRAGMENTS 256
#define MULTUM_MAX_FRAME_SIDE 16384

/* Arrays of `count` values, from one draw. Each four are a 2x2 quad of pixels, ready for
 * multum_lookups.quads. A pixel of a quad that misses its triangle is there too, uncovered. Every
 * array has room up to the next multiple of 16, for shaders that work on whole vectors. */
typedef struct multum_fragments {
    size_t count;
    const float *x, *y; /* the pixel's centre, such as 0.5, 0.5 */
    const float *depth;
    const float *varyings[MULTUM_MAX_VARYINGS];
    const int32_t
        *front;       /* -1 for a front face, 0 for a back one; NULL if the draw culls one kind */
    int32_t *covered; /* -1 or 0; the shader may set 0 to discard */
    float *rgba[4];   /* the shader fills these with linear, straight colour */
} multum_fragments;

/* Called on several threads at once, but for any one pixel in drawing order. */
typedef void multum_shader(void *user, const multum_fragments *fragments);

/* A front face is anticlockwise on the screen. */
typedef enum multum_cull { MULTUM_CULL_NONE, MULTUM_CULL_BACK, MULTUM_CULL_FRONT } multum_cull;

typedef struct multum_draw {
    const float *vertices; /* each is x, y, z, w in clip space, then its varyings */
    size_t vertex_count;
    size_t stride; /* floats per vertex; 0: 4 + varying_count */
    uint32_t varying_count;
    const uint32_t *indices; /* three per triangle; NULL: the vertices in order */
    size_t triangle_count;
    multum_shader *shader; /* NULL: the first four varyings are the colour */
    void *user;
    multum_cull cull;
    bool affine;     /* interpolate on the screen, without perspective correction */
    bool blend;      /* draw over what is there, by alpha */
    bool keep_depth; /* test depth but do not write it */
} multum_draw;

/* The draws, in order, over a cleared picture. A pixel is drawn if it is nearer than what is there.
 * A triangle with a coordinate that is not finite is left out. */
typedef struct multum_pass {
    const multum_draw *draws;
    size_t draw_count;
    float clear[4];
    float jitter[2]; /* moves the sample from each pixel's centre, by up to half a pixel */
    /* Above 1, each pixel is the mean of samples all over its square, which double in number until
     * its tile stops changing or there would be more than this. */
    uint32_t max_samples;
    float *depth; /* optional: gets a float per pixel, from the last sample; 1 where nothing is
                     drawn */
} multum_pass;

/* Draws into level 0 of a 2D texture in a format such as rgba8, encoding sRGB if the texture is. */
MULTUM_API multum_status multum_rasterize(multum_context *context, const multum_pass *pass,
                                          const multum_texture *target);

#ifdef __cplusplus
}
#endif
#endif
