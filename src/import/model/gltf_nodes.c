/* The nodes must form trees. Each one's parent is found first, which shows a node with two. They
 * are then placed from the roots down, with a queue rather than recursion, so any depth is safe,
 * and a node that is never reached lies on a cycle or under one. */
#include "import/model/gltf_nodes.h"

#include "base/memory.h"

#define NO_PARENT SIZE_MAX

typedef struct link {
    size_t parent;
    bool is_placed;
    bool is_in_scene;
    bool is_hidden;
} link;

static mt_affine local_transform(mt_gltf_object node) {
    double matrix[16];
    double translation[3] = {0, 0, 0};
    double rotation[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    if (mt_gltf_numbers(node, "matrix", 16, matrix))
        return mt_affine_from_columns(matrix);
    mt_gltf_numbers(node, "translation", 3, translation);
    mt_gltf_numbers(node, "rotation", 4, rotation);
    mt_gltf_numbers(node, "scale", 3, scale);
    return mt_affine_from_parts(translation, rotation, scale);
}

static bool link_nodes(mt_gltf_object root, link *links, size_t count) {
    mt_gltf_object scene = mt_gltf_follow(root, "scene", "scenes");
    if (!scene.json)
        scene = mt_gltf_item(root, "scenes", 0);
    for (size_t i = 0; i < count; i++)
        links[i] = (link){.parent = NO_PARENT, .is_in_scene = !scene.json};
    for (size_t i = 0; i < mt_gltf_length(scene, "nodes"); i++) {
        const mt_gltf_object node = mt_gltf_follow_element(scene, "nodes", i, "nodes");
        if (!node.json)
            return false;
        links[node.index].is_in_scene = true;
    }
    for (size_t i = 0; i < count; i++) {
        const mt_gltf_object node = mt_gltf_item(root, "nodes", i);
        for (size_t k = 0; k < mt_gltf_length(node, "children"); k++) {
            const mt_gltf_object child = mt_gltf_follow_element(node, "children", k, "nodes");
            if (!child.json)
                return false;
            if (links[child.index].parent != NO_PARENT)
                return mt_gltf_refuse(child, "it is a child of both node %zu and node %zu",
                                      links[child.index].parent, i);
            links[child.index].parent = i;
        }
    }
    return mt_ok(root.call);
}

static void place_node(mt_gltf_object node, link *links, mt_gltf_node *nodes) {
    link *own = &links[node.index];
    mt_affine to_world = local_transform(node);
    own->is_placed = true;
    own->is_hidden = !mt_gltf_flag(mt_gltf_extension(node, "KHR_node_visibility"), "visible", true);
    if (own->parent != NO_PARENT) {
        to_world = mt_compose(&nodes[own->parent].to_world, &to_world);
        own->is_in_scene |= links[own->parent].is_in_scene;
        own->is_hidden |= links[own->parent].is_hidden;
    }
    nodes[node.index] =
        (mt_gltf_node){.to_world = to_world, .is_drawn = own->is_in_scene && !own->is_hidden};
}

mt_gltf_node *mt_place_nodes(mt_gltf_object root) {
    mt_call *call = root.call;
    const size_t count = mt_gltf_count(root, "nodes");
    mt_gltf_node *nodes = mt_allocate(call, count * sizeof *nodes);
    link *links = mt_allocate(call, count * sizeof *links);
    size_t *queue = mt_allocate(call, count * sizeof *queue);
    if (!nodes || !links || !queue || !link_nodes(root, links, count))
        return NULL;
    size_t queued = 0;
    for (size_t i = 0; i < count; i++)
        if (links[i].parent == NO_PARENT)
            queue[queued++] = i;
    for (size_t i = 0; i < queued; i++) {
        const mt_gltf_object node = mt_gltf_item(root, "nodes", queue[i]);
        place_node(node, links, nodes);
        for (size_t k = 0; k < mt_gltf_length(node, "children"); k++)
            queue[queued++] = mt_gltf_follow_element(node, "children", k, "nodes").index;
    }
    for (size_t i = 0; i < count && mt_ok(call); i++)
        if (!links[i].is_placed)
            mt_gltf_refuse(mt_gltf_item(root, "nodes", i), "its ancestors form a cycle");
    mt_release(call, queue);
    mt_release(call, links);
    return mt_ok(call) ? nodes : NULL;
}

static mt_gltf_object instance_attributes(mt_gltf_object node) {
    return mt_gltf_child(mt_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
}

uint64_t mt_claimed_instances(mt_gltf_object node) {
    const mt_gltf_object attributes = instance_attributes(node);
    /* All the attributes have one count, so any of them gives it. */
    const char *name = json_object_iter_key(json_object_iter((json_t *)attributes.json));
    if (!name)
        return 1;
    return mt_gltf_whole(mt_gltf_require(attributes, name, "accessors"), "count", MT_GLTF_REQUIRED);
}

/* The values are NULL also if the owner has no such member. */
static mt_floats read_elements(const mt_accessor_cache *cache, mt_gltf_object owner,
                               const char *key, int components, size_t count) {
    const mt_floats floats = mt_read_accessor(cache, mt_gltf_follow(owner, key, "accessors"));
    if (!floats.values || (floats.components == components && floats.count >= count))
        return floats;
    mt_gltf_refuse(owner, "its %s does not have %zu elements of %d components", key, count,
                   components);
    return (mt_floats){0};
}

/* Leaves `element` as it is if there are no values. */
static void get_element(mt_floats floats, size_t index, double *element) {
    for (int c = 0; floats.values && c < floats.components; c++)
        element[c] = floats.values[index * (size_t)floats.components + (size_t)c];
}

static bool allocate_transforms(mt_call *call, size_t count, mt_transforms *transforms) {
    *transforms = (mt_transforms){.count = count};
    if (mt_ok(call))
        transforms->items = mt_allocate(call, count * sizeof *transforms->items);
    return transforms->items;
}

bool mt_place_instances(const mt_accessor_cache *cache, mt_gltf_object node,
                        const mt_affine *to_world, mt_transforms *instances) {
    const mt_gltf_object attributes = instance_attributes(node);
    const size_t count = (size_t)mt_claimed_instances(node);
    const mt_floats translations = read_elements(cache, attributes, "TRANSLATION", 3, count);
    const mt_floats rotations = read_elements(cache, attributes, "ROTATION", 4, count);
    const mt_floats scales = read_elements(cache, attributes, "SCALE", 3, count);
    if (!allocate_transforms(node.call, count, instances))
        return false;
    for (size_t i = 0; i < count; i++) {
        double translation[3] = {0, 0, 0};
        double rotation[4] = {0, 0, 0, 1};
        double scale[3] = {1, 1, 1};
        get_element(translations, i, translation);
        get_element(rotations, i, rotation);
        get_element(scales, i, scale);
        const mt_affine own = mt_affine_from_parts(translation, rotation, scale);
        instances->items[i] = mt_compose(to_world, &own);
    }
    return true;
}

bool mt_place_joints(const mt_accessor_cache *cache, mt_gltf_object skin, const mt_gltf_node *nodes,
                     mt_transforms *joints) {
    const size_t count = mt_gltf_length(skin, "joints");
    const mt_floats matrices = read_elements(cache, skin, "inverseBindMatrices", 16, count);
    if (!allocate_transforms(skin.call, count, joints))
        return false;
    for (size_t i = 0; i < count; i++) {
        const mt_gltf_object joint = mt_gltf_follow_element(skin, "joints", i, "nodes");
        double columns[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        if (!joint.json)
            return false;
        get_element(matrices, i, columns);
        const mt_affine to_joint = mt_affine_from_columns(columns);
        joints->items[i] = mt_compose(&nodes[joint.index].to_world, &to_joint);
    }
    return true;
}
