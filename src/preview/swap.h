/* Puts other files in the place of a model's images: swaps by name, and a folder of baked ones. */
#ifndef MT_PREVIEW_SWAP_H
#define MT_PREVIEW_SWAP_H

#include "file/model/model.h"

/* Refuses a swap, or a folder, that replaces nothing. The call owns the new paths. */
bool mt_swap_images(mt_call *call, const char *path, const multum_scene_options *options,
                    mt_model *model);

#endif
