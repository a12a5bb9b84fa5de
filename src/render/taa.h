/* Temporal antialiasing (TAA): jittered frames are averaged over time. */
#ifndef MT_RENDER_TAA_H
#define MT_RENDER_TAA_H

#include "render/camera.h"

/* One frame: linear RGBA floats, depths, and where they were seen from. */
typedef struct mt_taa_frame {
    float *color, *depth;
    mt_camera camera;
} mt_taa_frame;

/* The sub-pixel offset for a frame. */
void mt_taa_jitter(uint32_t frame, float jitter[2]);

/* Blends the current frame into `history`, the result of the `frames_seen` frames before it, and
 * writes the colours to `result`. */
bool mt_taa_resolve(mt_call *call, int width, int height, const mt_taa_frame *current,
                    const mt_taa_frame *history, uint32_t frames_seen, float *result);

#endif
