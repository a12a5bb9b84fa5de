/* Where a glTF's nodes, instances and joints lie in the world. */
#ifndef MT_IMPORT_MODEL_GLTF_NODES_H
#define MT_IMPORT_MODEL_GLTF_NODES_H

#include "import/model/affine.h"
#include "import/model/gltf_accessors.h"

typedef struct mt_gltf_node {
    mt_affine to_world;
    bool is_drawn; /* it is in the scene, and neither it nor an ancestor is hidden */
} mt_gltf_node;

/* One for each node, which the call owns; NULL on failure. The scene is the default one, or else
 * the first, or else every node. */
mt_gltf_node *mt_place_nodes(mt_gltf_object root);

typedef struct mt_transforms {
    mt_affine *items; /* a block of the call */
    size_t count;
} mt_transforms;

/* As the accessors of EXT_mesh_gpu_instancing claim; 1 for a node without it. */
uint64_t mt_claimed_instances(mt_gltf_object node);

/* From the mesh to the world, for each of those instances. */
bool mt_place_instances(const mt_accessor_cache *cache, mt_gltf_object node,
                        const mt_affine *to_world, mt_transforms *instances);

/* From the mesh to the world, for each joint of a skin, in the pose that the nodes have. */
bool mt_place_joints(const mt_accessor_cache *cache, mt_gltf_object skin, const mt_gltf_node *nodes,
                     mt_transforms *joints);

#endif
