/* The inner loops that widen roughness. */
#ifndef MT_MIP_HIGHLIGHT_ROUGHNESS_KERNELS_H
#define MT_MIP_HIGHLIGHT_ROUGHNESS_KERNELS_H

#include "mip/highlight/cascade.h"

/* A texel stands for the main lobe of the highlights under it. The first three planes hold the mean
 * of that lobe's normals. Toksvig's rule keeps only those and the roughness, as plain means. */
enum {
    MT_LOBE_ROUGHNESS = 3, /* the mean source roughness of its texels */
    MT_TOKSVIG_PLANES,
    MT_LOBE_VARIANCE = MT_TOKSVIG_PLANES, /* of its normals */
    MT_LOBE_SHARE,                        /* of the area that belongs to it */
    MT_LOBE_REACH,    /* the squared distance at which a quarter of it belongs to another lobe */
    MT_LOBE_STRENGTH, /* its weight there: tight lobes are bright */
    MT_LOBE_WIDENED,  /* the roughness that would draw it if lookups did not interpolate */
    MT_LOBE_PLANES
};

/* A stored sample is the drawn roughness times `scale` plus `offset`. */
typedef struct mt_roughness_scale {
    float scale, offset;
    float low, high; /* the roughness that samples can reach */
} mt_roughness_scale;

struct mt_roughness_kernels {
    /* Completes a row of level 0, which has unit normals. `lengths`, if given, are those of the
     * means that they came from, as 16-bit samples, and may be a plane of the row. */
    void (*start)(const float *samples, mt_roughness_scale scale, const float *lengths,
                  size_t count, bool toksvig, mt_planes row);
    /* Makes a row from the planes of the level before. */
    void (*halve)(const mt_window *window, bool toksvig);
    /* Gives the samples to store for a row. */
    void (*finish)(const mt_finished_row *row, bool toksvig, mt_roughness_scale scale,
                   float *samples);
};
MT_DECLARE_KERNELS(mt_roughness_kernels);

#endif
