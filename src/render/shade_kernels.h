/* The built-in materials, as a multum_shader. */
#ifndef MT_RENDER_SHADE_KERNELS_H
#define MT_RENDER_SHADE_KERNELS_H

#include "base/cpu.h"
#include "multum/raster.h"
#include "multum/render.h"

/* The varyings are a multum_vertex, then any multum_map_uvs. A draw that needs only the first ones
 * has only those. */
enum { MT_UV = 0, MT_COLOR = 2, MT_POSITION = 6, MT_NORMAL = 9, MT_VARYINGS = 12 };
enum { MT_NORMAL_UV = 12, MT_ROUGHNESS_UV = 14, MT_ALL_VARYINGS = 16 };

/* The pixel that --probe reports on, and the nearest depth met there so far. Only that pixel's
 * worker writes it. */
typedef struct mt_probed_pixel {
    float x, y, depth;
    multum_render_report *report;
} mt_probed_pixel;

typedef struct mt_shading {
    multum_material material; /* with the samplers that this picture uses */
    bool has_vertex_colors, has_map_uvs;
    float eye[3], sun[3];
    multum_view view;
    float strength;         /* of that view's tint */
    mt_probed_pixel *probe; /* or NULL */
} mt_shading;

struct mt_shade_kernels {
    multum_shader *shade; /* its user is an mt_shading */
};
MT_DECLARE_KERNELS(mt_shade_kernels);

#endif
