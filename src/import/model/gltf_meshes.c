/* A glTF's scene, flattened to meshes in world space.
 *
 * The triangles that the drawn nodes claim are counted first, so that a scene over the limit is
 * refused before anything is decoded. Each primitive of each node then becomes one mesh: its
 * vertices are gathered with each map's own UVs, posed by the node's skin if it has one, and copied
 * once for each instance. A primitive without normals is flat, so its triangles share no vertex.
 * Nor do those that are scattered thinly over a long list that other primitives use too.
 *
 * A scene that turns out to lie far from the origin is filled in once more, about its centre. */
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf_nodes.h"
#include "import/model/gltf_primitive.h"
#include "import/model/readers.h"

#include <math.h>
#include <string.h>

#define NO_VARIANT SIZE_MAX

/* Each set has four joints a vertex. */
enum { MAX_JOINT_SETS = 16 };

typedef struct scene_reader {
    mt_model *model;
    mt_gltf_object root;
    mt_accessor_cache cache;
    mt_gltf_node *nodes;
    mt_transforms *skins; /* each is placed when it is first needed */
    size_t variant;
    mt_scene_frame frame;
    bool is_second_pass;
    size_t next_mesh; /* to fill again */
} scene_reader;

/* How one node shows its mesh. */
typedef struct placement {
    mt_gltf_object weighted;
    mt_transforms instances;
    const mt_transforms *joints; /* NULL without a skin */
} placement;

typedef struct vertex_attributes {
    mt_floats positions, normals, colors;
    mt_floats uvs[MT_MAPS];
    mt_uv_mapping mappings[MT_MAPS];
    mt_floats joints[MAX_JOINT_SETS], weights[MAX_JOINT_SETS];
    size_t joint_sets;
} vertex_attributes;

static bool find_variant(scene_reader *reader, const char *wanted) {
    const mt_gltf_object list = mt_gltf_extension(reader->root, "KHR_materials_variants");
    const char *names = "";
    reader->variant = NO_VARIANT;
    if (!wanted)
        return true;
    for (size_t i = 0; i < mt_gltf_length(list, "variants") && names; i++) {
        const char *name = mt_gltf_text(mt_gltf_element(list, "variants", i), "name", "");
        if (strcmp(name, wanted) == 0) {
            reader->variant = i;
            return true;
        }
        names = mt_text(reader->root.call, "%.200s%s'%.50s'", names, i ? ", " : "", name);
    }
    return names && MT_FAIL(reader->root.call, ARGUMENT, "it has no variant '%s'; %s%s", wanted,
                            *names ? "give one of " : "leave --variant out", names);
}

static mt_model_material *material_of(const scene_reader *reader, mt_gltf_object primitive) {
    mt_gltf_object owner = primitive;
    for (size_t i = 0; reader->variant != NO_VARIANT && i < mt_variant_mapping_count(primitive);
         i++) {
        const mt_gltf_object mapping = mt_variant_mapping(primitive, i);
        const json_t *variants = json_object_get(mapping.json, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (mt_json_number(json_array_get(variants, k)) == (double)reader->variant)
                owner = mapping;
    }
    const mt_gltf_object material = mt_gltf_follow(owner, "material", "materials");
    return &reader->model
                ->materials[material.json ? material.index : reader->model->material_count - 1];
}

static bool read_attributes(mt_gltf_primitive *primitive, const mt_model_material *material,
                            bool skinned, vertex_attributes *attributes) {
    *attributes = (vertex_attributes){0};
    attributes->positions = mt_read_attribute(primitive, "POSITION", 3, 3);
    attributes->normals = mt_read_attribute(primitive, "NORMAL", 3, 3);
    attributes->colors = mt_read_attribute(primitive, "COLOR_0", 3, 4);
    for (int map = 0; map < MT_MAPS; map++) {
        attributes->mappings[map] = mt_drawn_mapping(material, map);
        attributes->uvs[map] =
            map && attributes->mappings[map].set == attributes->mappings[0].set
                ? attributes->uvs[0]
                : mt_read_attribute_set(primitive, "TEXCOORD", attributes->mappings[map].set, 2);
    }
    for (size_t set = 0; skinned && set < MAX_JOINT_SETS && set == attributes->joint_sets; set++) {
        attributes->joints[set] = mt_read_attribute_set(primitive, "JOINTS", set, 4);
        attributes->weights[set] = mt_read_attribute_set(primitive, "WEIGHTS", set, 4);
        attributes->joint_sets += attributes->joints[set].values && attributes->weights[set].values;
    }
    return mt_ok(primitive->object.call) && attributes->positions.values;
}

/* A mesh that lacks a map's UV set shows one texel of it, as on a GPU. */
static void gather_uv(const vertex_attributes *attributes, int map, size_t index, float uv[2]) {
    static const float origin[2] = {0, 0};
    const float *values = attributes->uvs[map].values;
    mt_map_uv(&attributes->mappings[map], values ? values + 2 * index : origin, uv);
}

static multum_vertex gather_vertex(const vertex_attributes *attributes, size_t index) {
    multum_vertex vertex = {.color = {1, 1, 1, 1}};
    const size_t channels = (size_t)attributes->colors.components;
    memcpy(vertex.position, attributes->positions.values + 3 * index, sizeof vertex.position);
    if (attributes->normals.values)
        memcpy(vertex.normal, attributes->normals.values + 3 * index, sizeof vertex.normal);
    for (size_t c = 0; attributes->colors.values && c < channels; c++)
        vertex.color[c] = fmaxf(0, fminf(attributes->colors.values[index * channels + c], 1));
    gather_uv(attributes, MT_COLOR_MAP, index, vertex.uv);
    return vertex;
}

/* The weighted mean of a vertex's joints. Leaves `blend` as it is for a vertex with no weight. */
static bool blend_joints(const mt_gltf_primitive *primitive, const vertex_attributes *attributes,
                         const mt_transforms *joints, size_t index, mt_affine *blend) {
    mt_affine sum = {0};
    double total = 0;
    for (size_t k = 0; k < 4 * attributes->joint_sets; k++) {
        const double weight = attributes->weights[k / 4].values[4 * index + k % 4];
        const double joint = attributes->joints[k / 4].values[4 * index + k % 4];
        if (weight == 0)
            continue;
        if (!(joint >= 0 && joint < (double)joints->count))
            return mt_gltf_refuse(primitive->object,
                                  "a vertex has joint %.0f, but its skin has %zu", joint,
                                  joints->count);
        for (int i = 0; i < 12; i++)
            sum.rows[i / 4][i % 4] += weight * joints->items[(size_t)joint].rows[i / 4][i % 4];
        total += weight;
    }
    for (int i = 0; total > 0 && i < 12; i++)
        blend->rows[i / 4][i % 4] = sum.rows[i / 4][i % 4] / total;
    return true;
}

/* One instance's part of a mesh's arrays. */
typedef struct instance {
    const mt_affine *to_world;
    mt_scene_frame *frame;
    multum_vertex *vertices;
    multum_map_uvs *map_uvs; /* or NULL */
    uint32_t *indices;
    size_t first_vertex, vertex_count;
    bool is_unshared; /* each corner has a vertex of its own */
} instance;

/* The joints alone place a skinned vertex. Its node's transform still says which way it faces. */
static bool fill_vertices(const mt_gltf_primitive *primitive, const vertex_attributes *attributes,
                          const mt_transforms *joints, const instance *out) {
    for (size_t i = 0; i < out->vertex_count; i++) {
        const size_t index = out->is_unshared ? primitive->indices[i] : i;
        multum_vertex vertex = gather_vertex(attributes, index);
        mt_affine to_world = *out->to_world;
        double position[3];
        double normal[3];
        if (joints && !blend_joints(primitive, attributes, joints, index, &to_world))
            return false;
        mt_transform_point(&to_world, vertex.position, position);
        mt_round_point(out->frame, position, vertex.position);
        mt_transform_normal(&to_world, vertex.normal, normal);
        mt_unit_vector(normal, vertex.normal);
        out->vertices[i] = vertex;
        if (out->map_uvs) {
            gather_uv(attributes, MT_NORMAL_MAP, index, out->map_uvs[i].normal);
            gather_uv(attributes, MT_ROUGHNESS_MAP, index, out->map_uvs[i].roughness);
        }
    }
    return true;
}

static void fill_triangles(const mt_gltf_primitive *primitive, bool is_flat, const instance *out) {
    const size_t mirrored = mt_determinant(out->to_world) < 0;
    for (size_t i = 0; i < 3 * primitive->triangle_count; i += 3) {
        const size_t corners[3] = {i, i + 1 + mirrored, i + 2 - mirrored};
        for (size_t k = 0; k < 3; k++)
            out->indices[i + k] =
                (uint32_t)(out->first_vertex +
                           (out->is_unshared ? corners[k] : primitive->indices[corners[k]]));
        if (!is_flat)
            continue;
        float normal[3];
        mt_face_normal(out->vertices[corners[0]].position, out->vertices[corners[1]].position,
                       out->vertices[corners[2]].position, normal);
        for (size_t k = 0; k < 3; k++)
            memcpy(out->vertices[i + k].normal, normal, sizeof normal);
    }
}

/* Adds a mesh with room for its vertices and indices. NULL on failure. */
static const multum_mesh *new_mesh(mt_model *model, mt_model_material *material,
                                   uint64_t vertex_count, size_t triangle_count) {
    multum_mesh mesh = {
        .vertex_count = (size_t)vertex_count,
        .triangle_count = triangle_count,
        .material = &material->material,
    };
    mesh.vertices = mt_allocate_for_mesh(model, vertex_count * sizeof *mesh.vertices);
    mesh.indices = mt_allocate_for_mesh(model, triangle_count * sizeof(uint32_t[3]));
    if (mt_needs_map_uvs(material))
        mesh.map_uvs = mt_allocate_for_mesh(model, vertex_count * sizeof *mesh.map_uvs);
    if (!mt_ok(model->call) || !MT_MAKE_ROOM(model->call, model->meshes, model->mesh_count))
        return NULL;
    material->is_drawn = true;
    model->meshes[model->mesh_count] = mesh;
    return &model->meshes[model->mesh_count++];
}

static bool add_mesh(scene_reader *reader, mt_gltf_primitive *primitive, const placement *place) {
    mt_model *model = reader->model;
    mt_call *call = model->call;
    mt_model_material *material = material_of(reader, primitive->object);
    vertex_attributes attributes;
    if (!read_attributes(primitive, material, place->joints, &attributes))
        return false;
    const size_t copies = place->instances.count;
    const bool is_unshared =
        !attributes.normals.values || primitive->vertex_count > 3 * primitive->triangle_count;
    const size_t each = is_unshared ? 3 * primitive->triangle_count : primitive->vertex_count;
    const multum_mesh *mesh = reader->is_second_pass
                                  ? &model->meshes[reader->next_mesh++]
                                  : new_mesh(model, material, (uint64_t)each * copies,
                                             copies * primitive->triangle_count);
    if (!mesh)
        return false;
    for (size_t i = 0; i < copies && mt_ok(call); i++) {
        const instance out = {
            .to_world = &place->instances.items[i],
            .frame = &reader->frame,
            .vertices = (multum_vertex *)mesh->vertices + i * each,
            .map_uvs = mesh->map_uvs ? (multum_map_uvs *)mesh->map_uvs + i * each : NULL,
            .indices = (uint32_t *)mesh->indices + 3 * i * primitive->triangle_count,
            .first_vertex = i * each,
            .vertex_count = each,
            .is_unshared = is_unshared,
        };
        if (fill_vertices(primitive, &attributes, place->joints, &out))
            fill_triangles(primitive, !attributes.normals.values, &out);
    }
    return mt_ok(call);
}

/* `node` has no JSON for a mesh that stands alone. */
static bool add_meshes(scene_reader *reader, mt_gltf_object node, mt_gltf_object mesh) {
    mt_call *call = reader->model->call;
    const mt_affine to_world = node.json ? reader->nodes[node.index].to_world : MT_IDENTITY_AFFINE;
    const mt_gltf_object skin = mt_gltf_follow(node, "skin", "skins");
    placement place = {.weighted = mt_gltf_length(node, "weights") ? node : mesh};
    if (skin.json) {
        mt_transforms *joints = &reader->skins[skin.index];
        if (!joints->items && !mt_place_joints(&reader->cache, skin, reader->nodes, joints))
            return false;
        place.joints = joints;
    }
    if (!mt_place_instances(&reader->cache, node, &to_world, &place.instances))
        return false;
    for (size_t i = 0; i < mt_gltf_length(mesh, "primitives") && mt_ok(call); i++) {
        const mt_gltf_object object = mt_gltf_element(mesh, "primitives", i);
        mt_gltf_primitive primitive;
        if (mt_open_primitive(&reader->cache, object, place.weighted, &primitive) &&
            primitive.triangle_count && place.instances.count)
            add_mesh(reader, &primitive, &place);
        mt_close_primitive(&primitive);
    }
    mt_release(call, place.instances.items);
    return mt_advance(call, reader->is_second_pass ? 0 : 1);
}

/* A file without nodes is a library of meshes, and each is drawn where it lies. */
static size_t count_candidates(const scene_reader *reader) {
    const size_t nodes = mt_gltf_count(reader->root, "nodes");
    return nodes ? nodes : mt_gltf_count(reader->root, "meshes");
}

/* The mesh that a candidate draws, if any. */
static mt_gltf_object candidate_mesh(const scene_reader *reader, size_t index,
                                     mt_gltf_object *node) {
    *node = mt_gltf_item(reader->root, "nodes", index);
    if (!node->json)
        return mt_gltf_item(reader->root, "meshes", index);
    return reader->nodes[index].is_drawn ? mt_gltf_follow(*node, "mesh", "meshes")
                                         : (mt_gltf_object){0};
}

/* Each primitive counts for at least one triangle, so the limit bounds their number too. */
static bool check_size(const scene_reader *reader) {
    mt_call *call = reader->model->call;
    double *claims =
        mt_allocate_zeroed(call, mt_gltf_count(reader->root, "meshes") * sizeof *claims);
    double total = 0;
    for (size_t i = 0; i < count_candidates(reader) && mt_ok(call); i++) {
        mt_gltf_object node;
        const mt_gltf_object mesh = candidate_mesh(reader, i, &node);
        if (!mesh.json)
            continue;
        const size_t uncounted = claims[mesh.index] > 0 ? 0 : mt_gltf_length(mesh, "primitives");
        for (size_t k = 0; k < uncounted; k++)
            claims[mesh.index] +=
                fmax(1, (double)mt_claimed_triangles(mt_gltf_element(mesh, "primitives", k)));
        total += fmax(1, claims[mesh.index]) * fmax(1, (double)mt_claimed_instances(node));
    }
    return mt_ok(call) && mt_check_triangle_count(call, total);
}

static bool add_candidates(scene_reader *reader) {
    for (size_t i = 0; i < count_candidates(reader); i++) {
        mt_gltf_object node;
        const mt_gltf_object mesh = candidate_mesh(reader, i, &node);
        if (mesh.json && !add_meshes(reader, node, mesh))
            return false;
    }
    return mt_ok(reader->model->call);
}

bool mt_read_gltf_meshes(mt_model *model, const char *variant) {
    mt_call *call = model->call;
    scene_reader reader = {.model = model, .root = mt_gltf_root(call, model->gltf)};
    if (!find_variant(&reader, variant) || !mt_start_accessor_cache(reader.root, &reader.cache))
        return false;
    reader.skins =
        mt_allocate_zeroed(call, mt_gltf_count(reader.root, "skins") * sizeof *reader.skins);
    reader.nodes = mt_place_nodes(reader.root);
    if (!reader.skins || !reader.nodes || !check_size(&reader) ||
        !mt_start_stage(call, "meshes", count_candidates(&reader)))
        return false;
    if (!add_candidates(&reader))
        return false;
    reader.is_second_pass = mt_recentre(&reader.frame);
    return !reader.is_second_pass || add_candidates(&reader);
}
