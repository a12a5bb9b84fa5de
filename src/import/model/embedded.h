/* Where the images that are embedded in models lie, so that reading one of them does not parse its
 * model again. */
#ifndef MT_IMPORT_MODEL_EMBEDDED_H
#define MT_IMPORT_MODEL_EMBEDDED_H

#include "import/model/gltf.h"

typedef struct mt_embedded_image {
    const char *path;    /* "MODEL#INDEX" */
    const char *file;    /* holds the image from `offset` on; NULL if `data` does */
    const uint8_t *data; /* decoded from base64 */
    uint64_t offset, size;
} mt_embedded_image;

/* Starts zeroed. The call that adds an image must own its strings and data. */
typedef struct mt_embedded_images {
    mt_embedded_image *items;
    size_t count;
} mt_embedded_images;

bool mt_add_embedded_image(mt_call *call, mt_embedded_images *images, mt_embedded_image image);

/* Adds bytes that mt_locate_gltf_image gave, with copies of what they point to, so that the model's
 * memory may be released. */
bool mt_keep_embedded_image(mt_call *call, mt_embedded_images *images, const char *path,
                            const mt_gltf_bytes *bytes);

/* Adds those of `paths` that are embedded and can be found, with one parse of each model. Leaves
 * only the embedded ones in `paths`, and sorts the table. */
bool mt_locate_embedded_images(mt_call *call, mt_paths *paths, mt_embedded_images *images);

/* Needed once, after the last is added. The table is then safe to read on any thread. */
void mt_sort_embedded_images(mt_embedded_images *images);

/* NULL if the path is not in the table. */
const mt_embedded_image *mt_find_embedded_image(const mt_embedded_images *images, const char *path);

/* A source for any path: with its bytes if the table has it, and otherwise with the path alone. */
bool mt_resolve_source(mt_call *call, const mt_embedded_images *images, const char *path,
                       multum_source *source);

#endif
