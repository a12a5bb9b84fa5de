/* Finds what a project's bake made of a model's images, by the manifest in its output folder. */
#ifndef MT_PREVIEW_LISTING_H
#define MT_PREVIEW_LISTING_H

#include "file/json.h"
#include "file/model/model.h"

/* Both are JSON objects that serve as hash tables. They are NULL if the folder has no manifest. */
typedef struct mt_listing {
    const char *folder;
    json_t *sources; /* for each source: an array of its textures */
    json_t *roots;   /* for each root that was tried: how many of the sources lie under it */
} mt_listing;

/* If this succeeds, mt_close_listing must follow. */
bool mt_open_listing(mt_call *call, const char *folder, mt_listing *listing);
void mt_close_listing(const mt_listing *listing);

/* The output that best suits one of a material's drawn maps, within the folder; NULL if its image
 * has none. It lasts until the listing is closed. */
const char *mt_find_listed(const mt_listing *listing, const mt_model *model,
                           const mt_model_material *material, int map);

#endif
