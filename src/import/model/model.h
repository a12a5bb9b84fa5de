/* glTF, GLB and OBJ models. Opening one reads its materials, which is all that a bake needs. Its
 * meshes are decoded only for a picture or an atlas. */
#ifndef MT_IMPORT_MODEL_MODEL_H
#define MT_IMPORT_MODEL_MODEL_H

#include "base/call.h"
#include "base/folder.h"
#include "multum/file.h"
#include "multum/scene.h"

#define MT_MAX_MODEL_TRIANGLES ((uint64_t)1 << 27)

/* The maps that are drawn. */
enum { MT_COLOR_MAP, MT_NORMAL_MAP, MT_ROUGHNESS_MAP, MT_MAPS };

static inline multum_map *mt_map_of(multum_material *material, int map) {
    if (map == MT_COLOR_MAP)
        return &material->color_map;
    return map == MT_NORMAL_MAP ? &material->normal_map : &material->roughness_map;
}

/* What a material's slot reads from its image. */
typedef enum mt_slot_kind {
    MT_SLOT_BASE_COLOR, /* sRGB, with opacity in alpha unless the material is opaque */
    MT_SLOT_COLOR,      /* sRGB; alpha is data */
    MT_SLOT_NORMAL,
    MT_SLOT_DATA,
    MT_SLOT_OCCLUSION,           /* data in red alone */
    MT_SLOT_METALLIC_ROUGHNESS,  /* roughness in green, metalness in blue */
    MT_SLOT_GREEN_ROUGHNESS,     /* roughness in green, among other data */
    MT_SLOT_SPECULAR_GLOSSINESS, /* sRGB, with gloss in alpha */
    MT_SLOT_GREY_ROUGHNESS,      /* an OBJ's */
    MT_SLOT_UNSAID               /* an OBJ's key that exporters disagree on, such as map_Bump */
} mt_slot_kind;

/* From one of a mesh's UV sets to an image, whose top left is (0, 0). */
typedef struct mt_uv_mapping {
    uint64_t set;
    float matrix[2][3];
} mt_uv_mapping;

void mt_map_uv(const mt_uv_mapping *mapping, const float from[2], float to[2]);
bool mt_same_mapping(const mt_uv_mapping *a, const mt_uv_mapping *b);

typedef struct mt_model_image {
    const char *path; /* its file, or "MODEL#N"; NULL if no material names it */
    const char *name; /* of an embedded one, if the model gives it a name */
    bool is_embedded;
    bool is_used;         /* by a slot; otherwise it is only a texture's fallback */
    multum_source source; /* once mt_load_model_image has given it */
} mt_model_image;

/* One slot of one material. */
typedef struct mt_texture_use {
    const char *slot; /* as the file spells it */
    mt_slot_kind kind;
    size_t image;
    size_t fallback; /* the image for readers that lack an extension; otherwise `image` */
    multum_sampler sampler;
    mt_uv_mapping mapping;
    double factor; /* a normal map's scale, or what multiplies roughness or gloss */
    const struct mt_texture_use *normal; /* the normal map that lies on the surface as this does */
    bool is_packed; /* another slot of the material has its channels in the same texture */
} mt_texture_use;

#define MT_NO_IMAGE SIZE_MAX

/* An error in a material's own members, or in one slot, which its `uses` then lack. */
typedef struct mt_material_damage {
    const char *error;
    multum_status status;
    bool is_of_slot;
    bool shows;             /* a picture of the material needs what is damaged */
    size_t image, fallback; /* as in a use, or MT_NO_IMAGE if the slot leads to none */
} mt_material_damage;

typedef struct mt_model_material {
    multum_material material; /* with no maps yet */
    mt_texture_use *uses;
    size_t use_count;
    const mt_texture_use *drawn[MT_MAPS]; /* NULL: no such map */
    mt_material_damage *damage;
    size_t damage_count;
    bool is_drawn; /* by a mesh that mt_read_model_meshes gave */
} mt_model_material;

typedef struct mt_model {
    mt_call *call;
    const char *path;
    struct mt_gltf *gltf; /* the document, of a glTF or GLB */
    struct mt_obj *obj;   /* or of an OBJ */
    mt_model_image *images;
    size_t image_count;
    mt_model_material *materials; /* the last one is for meshes that name none */
    size_t material_count;
    mt_paths parts;           /* its MTL files or buffers */
    const char *missing_part; /* an MTL that is not there */
    multum_mesh *meshes;
    size_t mesh_count;
    struct multum_memory **mesh_memory;
} mt_model;

/* What a model is opened for, which decides the extensions that it may require. */
enum { MT_FOR_IMAGES = 1, MT_FOR_MESHES = 2 };

bool mt_is_model(const char *path);

/* The call owns all that the model points to. If this succeeds, mt_close_model must follow. */
bool mt_open_model(mt_call *call, const char *path, unsigned purposes, mt_model *model);
void mt_close_model(mt_model *model);

/* Adds a model's MTL files and those of its buffers that are there; none for another kind of file.
 */
bool mt_add_model_parts(mt_call *call, const char *path, mt_paths *files);

/* Fills in `meshes`, at least one, in world space, but centred on the origin if they lie far from
 * it. `variant` is a name of KHR_materials_variants, or NULL. The meshes' vertices and indices go
 * to the list `memory`, after a failure too. */
bool mt_read_model_meshes(mt_model *model, const char *variant, struct multum_memory **memory);

/* With its bytes if it is embedded. NULL on failure. */
const multum_source *mt_load_model_image(mt_model *model, size_t index);

/* Fails the call if the material has damage that a picture would show. */
bool mt_check_drawn_material(const mt_model *model, const mt_model_material *material);

/* Fails the call with that error, and returns false. */
bool mt_report_damage(mt_call *call, const mt_material_damage *damage);

/* The alpha that a texel of the colour map needs to pass the material's test; 0 if all pass. */
float mt_texel_cutoff(const multum_material *material);

#endif
