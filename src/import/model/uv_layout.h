/* Where a model's meshes lie on each of its images. */
#ifndef MT_IMPORT_MODEL_UV_LAYOUT_H
#define MT_IMPORT_MODEL_UV_LAYOUT_H

#include "mip/atlas/islands.h"

typedef struct multum_uv_layout mt_uv_layout;

/* Reads the model. The call owns the result; NULL on failure. */
const mt_uv_layout *mt_read_uv_layout(mt_call *call, const char *path);

/* The same for a layout that several bakes are to share. It never fails the call: without a layout,
 * each bake reads the model itself and reports what it meets. */
const mt_uv_layout *mt_try_uv_layout(mt_call *call, const char *path);

/* Fewer bakes than this read the model each for itself. That bounds their cost too, and a project
 * of many small models then holds no layout for longer than one bake. */
enum { MT_LEAST_LAYOUT_USERS = 8 };

/* The triangles of the meshes whose material has a map with the image's name, as each such map
 * places them; or of every mesh, if none has or `image_path` is NULL. There is at least one.
 * Several calls may use one layout at once. */
bool mt_find_uv_triangles(mt_call *call, const mt_uv_layout *layout, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count);

#endif
