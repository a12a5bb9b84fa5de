/* One picture of a scene. */
#ifndef MT_RENDER_FRAME_H
#define MT_RENDER_FRAME_H

#include "render/camera.h"

typedef struct mt_frame {
    const multum_scene *scene;
    multum_render_options options; /* with the default size filled in */
    float jitter[2];               /* the sample's offset from each pixel's centre, for TAA */
    float *depth;                  /* if not NULL, gets a depth for each pixel */
    multum_render_report *report;  /* gets the probe, if the options have one */
} mt_frame;

/* Checks the arguments of a public call, and fills in the default size. */
bool mt_plan_frame(mt_call *call, const multum_scene *scene, const multum_render_options *given,
                   mt_frame *frame);

/* The same view, drawn by supersampling: the truth against which the samplers are scored. */
mt_frame mt_reference_frame(const mt_frame *frame);

/* A one-level picture that the call owns: sRGB rgba8, or linear floats. */
bool mt_allocate_picture(mt_call *call, uint32_t width, uint32_t height, multum_format format,
                         multum_texture *picture);

/* Adds the time that it took to `seconds`, if that is not NULL. */
bool mt_draw_frame(mt_call *call, const mt_frame *frame, const multum_texture *target,
                   double *seconds);

#endif
