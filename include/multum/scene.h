/* Scenes to render: meshes with materials. Load one, or fill in the structs yourself. */
#ifndef MULTUM_SCENE_H
#define MULTUM_SCENE_H

#include "sample.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct multum_vertex {
    float uv[2];       /* (0, 0) is the top left of a picture */
    float color[4];    /* linear */
    float position[3]; /* y is up */
    float normal[3];
} multum_vertex;

typedef struct multum_map {
    const multum_sampled *texture; /* NULL: no map */
    multum_sampler sampler;
} multum_map;

typedef enum multum_opacity {
    MULTUM_OPACITY_AUTO, /* in a material, opaque */
    MULTUM_OPACITY_OPAQUE,
    MULTUM_OPACITY_TEST, /* drawn where alpha reaches the cutoff */
    MULTUM_OPACITY_BLEND
} multum_opacity;

/* As in glTF: maps and vertex colours multiply the factors. */
typedef struct multum_material {
    float color[4];
    float roughness, metalness;
    multum_map color_map;
    multum_map normal_map;    /* tangent space, green up; z is rebuilt if it has two channels */
    multum_map roughness_map; /* green, with metalness in blue; red if it has one channel */
    multum_opacity opacity;
    float cutoff;
    bool double_sided;
    bool lit;           /* GGX under one sun; otherwise the colour as it is */
    float normal_scale; /* multiplies the normal map's x and y; 0: 1. For 0, leave the map out. */
    /* As in KHR_materials_pbrSpecularGlossiness: `color` is diffuse, gloss is 1 - `roughness`, and
     * the roughness map multiplies `specular` by its colour and the gloss by its alpha. */
    bool specular_glossiness;
    float specular[3];
} multum_material;

/* Where a vertex lies on the other two maps, if that is not where it lies on the colour map. */
typedef struct multum_map_uvs {
    float normal[2], roughness[2];
} multum_map_uvs;

typedef struct multum_mesh {
    const multum_vertex *vertices;
    size_t vertex_count;
    const uint32_t *indices; /* anticlockwise from the front */
    size_t triangle_count;
    const multum_material *material;
    const multum_map_uvs *map_uvs; /* one for each vertex; NULL: its `uv` serves all the maps */
} multum_mesh;

typedef enum multum_scene_kind {
    MULTUM_SCENE_AUTO,  /* in options: a model for a model file, otherwise the floor */
    MULTUM_SCENE_FLOOR, /* the plane y = 0, with the camera above it */
    MULTUM_SCENE_SPHERE,
    MULTUM_SCENE_MODEL /* this and the sphere are framed by a camera that circles them */
} multum_scene_kind;

typedef struct multum_scene {
    multum_scene_kind kind;
    const multum_mesh *meshes;
    size_t mesh_count;
    struct multum_scene_storage *storage; /* what multum_scene_free releases */
    const char *warning; /* from multum_scene_load: why a map was left out; otherwise NULL */
} multum_scene;

/* Puts another file in the place of a model's image. */
typedef struct multum_swap {
    /* The image's file name, with or without its extension; "*3" for a glTF's embedded image 3. */
    const char *name;
    const char *path;
} multum_swap;

typedef struct multum_scene_options {
    multum_scene_kind kind;
    bool ripmaps; /* build them, for MULTUM_RENDER_RIPMAP */
    /* These two override a model's materials. A cutoff alone means an alpha test; 0 is 0.5. */
    multum_opacity opacity;
    float cutoff;

    /* The floor and the sphere. */
    float tiling;  /* how often the texture repeats, relative to the default; 0: 1 */
    bool has_wrap; /* otherwise repeat */
    multum_wrap wrap_u, wrap_v;
    const char *normal_map, *roughness_map; /* files; either makes the material lit */

    /* Models. */
    /* Replaces each image by what the manifest of a project in it lists, or else by NAME.ktx2. */
    const char *texture_folder;
    const multum_swap *swaps;
    size_t swap_count;
    const char *variant; /* a name of KHR_materials_variants; NULL: the default materials */
} multum_scene_options;

/* Loads a glTF, GLB or OBJ model, or puts an image or a baked texture on the floor or the sphere.
 * A source image is baked with the defaults for its role; a baked file is drawn as it is, and
 * upright if it records a flip. */
MULTUM_API multum_status multum_scene_load(multum_context *context, const char *path,
                                           const multum_scene_options *options,
                                           multum_scene *scene);

/* Safe on a zeroed scene. */
MULTUM_API void multum_scene_free(multum_scene *scene);

#ifdef __cplusplus
}
#endif
#endif
