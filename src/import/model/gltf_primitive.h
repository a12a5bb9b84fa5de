/* One primitive of a glTF's mesh, as triangles and attributes. */
#ifndef MT_IMPORT_MODEL_GLTF_PRIMITIVE_H
#define MT_IMPORT_MODEL_GLTF_PRIMITIVE_H

#include "import/model/draco_bridge.h"
#include "import/model/gltf_accessors.h"

typedef struct mt_gltf_primitive {
    const mt_accessor_cache *cache;
    mt_gltf_object object;
    mt_gltf_object weighted; /* the node or the mesh whose `weights` blend its morph targets */
    mt_draco_mesh *draco;
    size_t stored_count; /* of vertices in its attributes */
    /* The range of those that its triangles use. Indices and attributes count from `first`. */
    size_t first, vertex_count;
    uint32_t *indices; /* anticlockwise from the front */
    size_t triangle_count;
    struct mt_scratch *scratch; /* the attributes that are its own */
} mt_gltf_primitive;

/* As its accessors claim, without decoding any. 0 for points and lines. */
uint64_t mt_claimed_triangles(mt_gltf_object primitive);

/* mt_close_primitive must follow either way. */
bool mt_open_primitive(const mt_accessor_cache *cache, mt_gltf_object object,
                       mt_gltf_object weighted, mt_gltf_primitive *primitive);
void mt_close_primitive(mt_gltf_primitive *primitive);

/* With the morph targets blended in; it lasts until the primitive is closed. The values are NULL if
 * there is no such attribute, and on failure, which one with too few or too many components is. */
mt_floats mt_read_attribute(mt_gltf_primitive *primitive, const char *name, int least, int most);

/* The same for TEXCOORD_n, JOINTS_n and WEIGHTS_n. */
mt_floats mt_read_attribute_set(mt_gltf_primitive *primitive, const char *name, uint64_t set,
                                int components);

/* The mappings of KHR_materials_variants, each with a `material` and its `variants`. */
size_t mt_variant_mapping_count(mt_gltf_object primitive);
mt_gltf_object mt_variant_mapping(mt_gltf_object primitive, size_t index);

#endif
