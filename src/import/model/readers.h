/* Between model.c and the reader of each format. */
#ifndef MT_IMPORT_MODEL_READERS_H
#define MT_IMPORT_MODEL_READERS_H

#include "import/model/model.h"

bool mt_open_gltf_model(mt_model *model, unsigned purposes);
bool mt_open_obj_model(mt_model *model);

bool mt_read_gltf_meshes(mt_model *model, const char *variant);
bool mt_read_obj_meshes(mt_model *model);

/* One UV set of one mesh, before any transform. */
typedef struct mt_uv_corners {
    float (*uvs)[2]; /* three for each triangle */
    size_t triangle_count;
} mt_uv_corners;

/* How a reader hands a mesh to an atlas: once for each use of each material that it may have, and
 * once for the leading use, as an image that no material names would lie on it. */
typedef struct mt_uv_sink {
    mt_call *call; /* is to own the corners */
    bool (*add)(void *user, const mt_texture_use *use, bool is_named, mt_uv_corners corners);
    /* For a damaged slot, in place of its use. Only a glTF has those. */
    bool (*add_damage)(void *user, const mt_material_damage *damage, bool would_lead);
    void *user;
} mt_uv_sink;

bool mt_read_gltf_uvs(mt_model *model, const mt_uv_sink *sink);
bool mt_read_obj_uvs(mt_model *model, const mt_uv_sink *sink);

/* The use that stands for a material as a whole: its first drawn map, or a plain one. */
const mt_texture_use *mt_leading_use(const mt_model_material *material);

/* A block of the list that mt_read_model_meshes was given. */
void *mt_allocate_for_mesh(const mt_model *model, uint64_t size);

bool mt_check_triangle_count(mt_call *call, double count);

/* Of a drawn map. One that the material lacks takes the mapping of the first that it has. */
mt_uv_mapping mt_drawn_mapping(const mt_model_material *material, int map);

/* Whether the drawn maps differ in their mappings. */
bool mt_needs_map_uvs(const mt_model_material *material);

/* Both give +y where there is no direction. */
void mt_face_normal(const float a[3], const float b[3], const float c[3], float normal[3]);
void mt_unit_vector(const double vector[3], float unit[3]);

#endif
