/* From an equirectangular panorama to the faces of a cube. */
#ifndef MT_MIP_SOLID_PANORAMA_H
#define MT_MIP_SOLID_PANORAMA_H

#include "texture/coding.h"
#include "texture/texture.h"

/* Each texel of a stack of six faces gets the panorama's mean over its solid angle. The middle of
 * the panorama is +Z, with +X to its right and +Y above. `recoding` is from the panorama's plain
 * format to itself. `findings` gets the panorama's MT_SAW_ bits. */
bool mt_project_panorama(mt_call *call, mt_image panorama, const mt_recoding *recoding,
                         mt_image faces, unsigned *findings);

#endif
