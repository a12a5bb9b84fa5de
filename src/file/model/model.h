/* glTF, GLB and OBJ models, flattened to meshes in world space. */
#ifndef MT_FILE_MODEL_MODEL_H
#define MT_FILE_MODEL_MODEL_H

#include "base/call.h"
#include "file/folder.h"
#include "mip/atlas/islands.h"
#include "multum/file.h"
#include "multum/scene.h"

enum { MT_COLOR_MAP, MT_NORMAL_MAP, MT_ROUGHNESS_MAP, MT_MAPS };

static inline multum_map *mt_map_of(multum_material *material, int map) {
    return map == MT_COLOR_MAP    ? &material->color_map
           : map == MT_NORMAL_MAP ? &material->normal_map
                                  : &material->roughness_map;
}

typedef struct mt_model_material {
    multum_material material; /* with samplers, but no textures yet */
    multum_source
        images[MT_MAPS]; /* no path: no map. An embedded image's path is "*0", "*1", ... */
    bool used;
} mt_model_material;

typedef struct mt_model {
    multum_mesh *meshes;
    size_t mesh_count;
    mt_model_material *materials;
    size_t material_count;
    mt_paths obj_images;      /* all that an OBJ's materials name, drawn or not */
    mt_paths parts;           /* the MTL files or buffers that were read */
    const char *missing_part; /* an OBJ can be read without its MTL */
} mt_model;

bool mt_is_model(const char *path);

/* The call owns the result. */
bool mt_read_model(mt_call *call, const char *path, mt_model *model);

/* The triangles of the meshes whose material has a map with the image's name, as that map places
 * them; or of every mesh, if none has or `image_path` is NULL. There is at least one. */
bool mt_read_uv_triangles(mt_call *call, const char *path, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count);

#endif
