/* Which images belong to one material, going by their names. */
#ifndef MT_PROJECT_MATERIALS_H
#define MT_PROJECT_MATERIALS_H

#include "base/folder.h"

/* The same text for every map of a material: "wall_nor_gl_2k.png" and "Wall-Rough-2K.jpg" in one
 * folder agree. NULL on failure. */
const char *mt_material_of(mt_call *call, const char *path);

/* The normal maps among some images. */
typedef struct mt_normal_maps {
    struct mt_normal_map *items;
    size_t count;
} mt_normal_maps;

bool mt_list_normal_maps(mt_call *call, const mt_paths *images, mt_normal_maps *maps);

/* The normal map of an image that is named as holding roughness or gloss; otherwise NULL. */
const char *mt_find_normal_map(mt_call *call, const mt_normal_maps *maps, const char *path);

#endif
