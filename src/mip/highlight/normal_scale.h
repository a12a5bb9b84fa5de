/* Applying a material's normal scale to a normal map, before it widens roughness. */
#ifndef MT_MIP_HIGHLIGHT_NORMAL_SCALE_H
#define MT_MIP_HIGHLIGHT_NORMAL_SCALE_H

#include "texture/coding.h"
#include "texture/texture.h"

/* The normals as a shader with glTF's normalTexture.scale sees them: x and y times `scale`, then
 * renormalised. `scaled` becomes a new RGBA16 image of the call, with x, y and z. */
bool mt_scale_normals(mt_call *call, const mt_image *normals, mt_normal_coding coding, float scale,
                      mt_image *scaled);

#endif
