/* Finds what a project's bake made of a model's images, by the manifest in its output folder. */
#ifndef MT_SCENE_LISTING_H
#define MT_SCENE_LISTING_H

#include "import/model/model.h"
#include "project/manifest.h"

typedef struct mt_listing {
    const char *folder;
    mt_manifest manifest; /* with its textures alone, by their sources' file names */
    mt_paths outputs;     /* all that it lists */
} mt_listing;

/* mt_close_listing must follow either way. */
bool mt_open_listing(mt_call *call, const char *folder, const char *model, mt_listing *listing);
void mt_close_listing(mt_listing *listing);

/* The output that best suits one of a material's drawn maps, within the folder; NULL if its image
 * has none. */
const char *mt_find_listed(const mt_listing *listing, const mt_model *model,
                           const mt_model_material *material, int map);

#endif
