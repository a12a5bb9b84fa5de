/* Finds what a project's bake made of a model's images, by the manifest in its output folder. */
#ifndef MT_SCENE_LISTING_H
#define MT_SCENE_LISTING_H

#include "import/model/model.h"
#include "project/manifest.h"

typedef struct mt_listing {
    const char *folder;
    mt_manifest manifest;           /* with its textures alone, by file name, source and output */
    mt_paths outputs;               /* all that it lists */
    struct mt_listed_image *images; /* one for each of the model's */
    struct mt_bake_set **bakes;     /* for the first entry of each source, once it is needed */
    const char *compared[2];        /* the last two files whose bytes were compared */
    bool compared_alike;
} mt_listing;

/* mt_close_listing must follow either way. */
bool mt_open_listing(const mt_model *model, const char *folder, mt_listing *listing);
void mt_close_listing(mt_listing *listing);

/* The output that best suits one of a material's drawn maps, within the folder; NULL if its image
 * has none. */
const char *mt_find_listed(mt_listing *listing, const mt_model *model,
                           const mt_model_material *material, int map);

#endif
