/* Chooses the file that each of a model's maps is drawn from: a swap by name, what a folder of
 * baked textures has for it, or else its own image. */
#ifndef MT_SCENE_SWAP_H
#define MT_SCENE_SWAP_H

#include "import/model/model.h"

typedef struct mt_map_sources {
    multum_source of[MT_MAPS]; /* no path: no map */
} mt_map_sources;

/* One for each material, which the call owns; NULL on failure. Refuses a swap, or a folder, that
 * replaces nothing. */
mt_map_sources *mt_choose_sources(mt_model *model, const multum_scene_options *options);

#endif
