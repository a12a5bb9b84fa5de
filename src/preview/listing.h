/* Finds what a project's bake made of a model's images, by the manifest in its output folder. */
#ifndef MT_PREVIEW_LISTING_H
#define MT_PREVIEW_LISTING_H

#include "file/json.h"
#include "file/model/model.h"

typedef struct mt_listing {
    const char *folder;
    json_t *textures;        /* NULL if the folder has no manifest */
    multum_source *embedded; /* for each of those: its source, if that lies in the model */
} mt_listing;

/* If this succeeds, mt_close_listing must follow. */
bool mt_open_listing(mt_call *call, const char *folder, const char *model, mt_listing *listing);
void mt_close_listing(const mt_listing *listing);

/* The output that best suits one of a material's maps, within the folder; NULL if its image has
 * none. It lasts until the listing is closed. */
const char *mt_find_listed(mt_call *call, const mt_listing *listing, mt_model_material *material,
                           int map);

#endif
