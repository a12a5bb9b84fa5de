/* A scene's textures: each image, read or baked once for each way in which it is used. */
#ifndef MT_SCENE_TEXTURES_H
#define MT_SCENE_TEXTURES_H

#include "base/call.h"
#include "multum/bake.h"
#include "multum/scene.h"

typedef struct mt_scene_texture {
    struct mt_scene_texture *next;           /* of the scene */
    struct mt_scene_texture *next_in_bucket; /* of the table */
    multum_sampled *texture;
    /* Its paths point into the call that loads the scene, so it is valid only during that. */
    multum_bake_options bake;
    multum_role role; /* as baked; AUTO if the file was baked already */
    bool is_embedded;
    char path[];
} mt_scene_texture;

struct multum_scene_storage {
    mt_scene_texture *textures;
    struct multum_memory *memory;
    char warning[MULTUM_ERROR_SIZE];
};

typedef struct mt_texture_table {
    mt_call *call;
    struct multum_scene_storage *storage;
    bool ripmaps;
    mt_scene_texture **buckets; /* by the hash of the path and the options */
    size_t bucket_count;
} mt_texture_table;

/* For about `count` textures. */
bool mt_start_texture_table(mt_texture_table *table, size_t count);

/* NULL on failure. A grey image that is to be a normal map fails only with `must_load`; otherwise
 * its `texture` is NULL and the storage gets a warning. A roughness map with a normal map and no
 * `channels` is widened where a shader reads it. */
const mt_scene_texture *mt_load_texture(mt_texture_table *table, const multum_source *source,
                                        const multum_bake_options *bake, bool must_load);

#endif
