/* Pictures of scenes, and their error against the true area integral. docs/rendering.md has more.
 */
#ifndef MULTUM_RENDER_H
#define MULTUM_RENDER_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum multum_render_sampler {
    MULTUM_RENDER_OWN,     /* each map's own sampler */
    MULTUM_RENDER_NEAREST, /* this and the next read level 0 only */
    MULTUM_RENDER_BILINEAR,
    MULTUM_RENDER_TRILINEAR,
    MULTUM_RENDER_RIPMAP,
    MULTUM_RENDER_ANISO,
    MULTUM_RENDER_EWA,
    MULTUM_RENDER_REFERENCE /* level 0, supersampled until it converges and averaged after shading
                             */
} multum_render_sampler;

/* "nearest", "aniso" and so on; NULL past the last. */
MULTUM_API const char *multum_render_sampler_name(multum_render_sampler sampler);

typedef enum multum_view {
    MULTUM_VIEW_SHADED,
    MULTUM_VIEW_LOD,        /* tinted by level */
    MULTUM_VIEW_ANISOTROPY, /* tinted by the footprint's ratio */
    MULTUM_VIEW_ERROR,      /* the difference from the reference */
    MULTUM_VIEW_SHEET       /* every sampler, labelled; each panel has the size asked for */
} multum_view;

typedef enum multum_shading {
    MULTUM_SHADING_OWN,
    MULTUM_SHADING_UNLIT,
    MULTUM_SHADING_GGX
} multum_shading;

/* Angles are in degrees. Over the floor, lengths are in half repeats of an untiled texture; around
 * a model they are in radii of the model. */
typedef struct multum_camera {
    float height;   /* above the floor (0: 1), or of the point looked at above a model's centre */
    float distance; /* to the floor's far edge (0: 100 heights), or to the model (0: it fills the
                       view) */
    bool has_pitch; /* otherwise 15 */
    float pitch;    /* downwards */
    float yaw;      /* to the left from the default view */
    float fov;      /* vertical; 0: 50 */
    float travel;   /* forwards over the floor, or degrees around a model */
} multum_camera;

typedef struct multum_render_options {
    uint32_t width, height; /* 0: 1280x720, or 480x270 for a sheet */
    multum_render_sampler sampler;
    uint32_t max_anisotropy; /* 0: the sampler's most */
    float lod_bias;
    multum_shading shading;
    multum_camera camera;
    multum_view view;
    float strength; /* of a view's tint, up to 1; 0: a half */
    bool affine;    /* without perspective correction; the reference keeps it */
    bool measure;   /* also render the reference, for the PSNR */
    bool probe;
    uint32_t probe_x, probe_y;
} multum_render_options;

typedef struct multum_render_score {
    double psnr; /* dB of the 8-bit sRGB picture against the reference; 0 if not measured, at most
                    99 */
    double seconds;
} multum_render_score;

typedef struct multum_render_report {
    uint32_t width, height; /* of the picture */
    multum_render_score score;
    multum_render_score sheet[MULTUM_RENDER_REFERENCE + 1]; /* by sampler, for MULTUM_VIEW_SHEET */
    /* Of several frames: the RMS change from one to the next that the reference does not have, in
     * 8-bit steps. */
    double flicker;
    bool probe_hit; /* the probed pixel shows a surface with a map; then: */
    float probe_uv[2];
    multum_footprint probe;
    char warning[MULTUM_ERROR_SIZE]; /* from multum_render_file: the scene's, or "" */
} multum_render_report;

/* Makes an sRGB rgba8 texture, which you release with multum_texture_free. `report` may be NULL. */
MULTUM_API multum_status multum_render(multum_context *context, const multum_scene *scene,
                                       const multum_render_options *options,
                                       multum_texture *picture, multum_render_report *report);

/* The view that multum_render takes, for drawing the same picture elsewhere: the rows of the matrix
 * from world to clip space (see raster.h), and the camera's position. */
MULTUM_API multum_status multum_camera_matrix(multum_context *context, const multum_scene *scene,
                                              const multum_render_options *options,
                                              float matrix[4][4], float eye[3]);

#define MULTUM_MAX_FRAMES 10000

typedef struct multum_motion {
    uint32_t frames;
    float speed; /* travel per frame; 0: 0.01 over the floor, 0.5 around a model */
    bool taa;    /* temporal antialiasing: jitter, reprojection and history rejection */
    /* Optional. The picture lasts for the call. Return false to cancel. */
    bool (*frame)(void *user, uint32_t index, const multum_texture *picture);
    void *user;
} multum_motion;

/* Renders a moving camera's frames and their references. The report has the flicker, and the PSNR
 * over all frames. With TAA, the camera starts 16 frames earlier so that the history is full. */
MULTUM_API multum_status multum_render_motion(multum_context *context, const multum_scene *scene,
                                              const multum_render_options *options,
                                              const multum_motion *motion,
                                              multum_render_report *report);

typedef struct multum_render_job {
    const char *input, *output; /* the output is a .png; frames get NAME_0000.png and so on */
    multum_scene_options scene;
    multum_render_options options;
    multum_motion motion; /* with no frames and no TAA, a still; `frame` is not used */
} multum_render_job;

/* Loads, renders and writes. Refuses to write over any file that the scene was read from. */
MULTUM_API multum_status multum_render_file(multum_context *context, const multum_render_job *job,
                                            multum_render_report *report);

#ifdef __cplusplus
}
#endif
#endif
