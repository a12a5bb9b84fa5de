/* The meshes of the built-in scenes. */
#ifndef MT_SCENE_SHAPES_H
#define MT_SCENE_SHAPES_H

#include "base/call.h"
#include "multum/scene.h"

/* `aspect` is the texture's width over its height, which keeps its texels square. The call owns the
 * vertices and the indices; the mesh has no material yet. */
bool mt_make_shape(mt_call *call, multum_scene_kind kind, float tiling, float aspect,
                   multum_mesh *mesh);

#endif
