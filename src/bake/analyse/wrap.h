/* Detecting the axes along which images tile. A seam is where an image's last line would meet its
 * first if it were repeated. */
#ifndef MT_BAKE_ANALYSE_WRAP_H
#define MT_BAKE_ANALYSE_WRAP_H

#include "texture/texture.h"

typedef enum mt_seam_axis { MT_AXIS_U, MT_AXIS_V, MT_AXIS_W, MT_AXIS_COUNT } mt_seam_axis;

/* Texels from beside the seams of one axis. They are kept as an image so that they can be judged in
 * the channels that the result will have. */
typedef struct mt_seams {
    /* Four rows for each image that was sampled: its last two lines and its first two. The call
     * owns it. It has no data if the images are too small to tell. */
    mt_image lines;
} mt_seams;

/* Samples some of a stack of `count` images. For MT_AXIS_W they are the slices of a volume. */
bool mt_sample_seams(mt_call *call, mt_image first, int count, mt_seam_axis axis, mt_seams *seams);

/* Whether most of the sampled images clearly tile, since one sampler serves them all. With
 * `weighted`, colour counts only as far as its alpha lets it show. */
bool mt_seams_tile(mt_call *call, const mt_seams *seams, bool weighted);

/* Both steps for one image as it is: sets the wrap of each axis that tiles to repeat. */
bool mt_detect_wrap(mt_call *call, const mt_image *image, multum_wrap *wrap_u, multum_wrap *wrap_v);

#endif
