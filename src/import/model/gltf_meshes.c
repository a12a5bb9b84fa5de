/* A glTF's scene, flattened to meshes in world space.
 *
 * The triangles that the drawn nodes claim are counted first, so that a scene over the limit is
 * refused before anything is decoded. Each primitive of each node then becomes one mesh: its
 * vertices are gathered with each map's own UVs, posed by the node's skin if it has one, and copied
 * once for each instance. A primitive without normals is flat, so its triangles share no vertex.
 * Nor do those that are scattered thinly over a long list that other primitives use too. */
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf_nodes.h"
#include "import/model/gltf_primitive.h"
#include "import/model/readers.h"

#include <math.h>
#include <string.h>

#define NO_VARIANT SIZE_MAX

/* Each set has four joints a vertex. */
enum { MOST_JOINT_SETS = 16 };

typedef struct scene_reader {
    mt_model *model;
    mt_gltf_object root;
    mt_accessor_cache cache;
    mt_gltf_node *nodes;
    mt_transforms *skins; /* each is placed when it is first needed */
    size_t variant;
} scene_reader;

/* How one node shows its mesh. */
typedef struct placement {
    mt_gltf_object weighted;
    mt_transforms instances;
    const mt_transforms *joints; /* NULL without a skin */
} placement;

typedef struct attributes {
    mt_floats positions, normals, colors;
    mt_floats uvs[MT_MAPS];
    mt_uv_mapping mappings[MT_MAPS];
    mt_floats joints[MOST_JOINT_SETS], weights[MOST_JOINT_SETS];
    size_t joint_sets;
} attributes;

static bool find_variant(scene_reader *r, const char *wanted) {
    const mt_gltf_object list = mt_gltf_extension(r->root, "KHR_materials_variants");
    const char *names = "";
    r->variant = NO_VARIANT;
    if (!wanted)
        return true;
    for (size_t i = 0; i < mt_gltf_length(list, "variants") && names; i++) {
        const char *name = mt_gltf_text(mt_gltf_element(list, "variants", i), "name", "");
        if (strcmp(name, wanted) == 0) {
            r->variant = i;
            return true;
        }
        names = mt_text(r->root.call, "%.200s%s'%.50s'", names, i ? ", " : "", name);
    }
    return names && MT_FAIL(r->root.call, ARGUMENT, "it has no variant '%s'; %s%s", wanted,
                            *names ? "give one of " : "leave --variant out", names);
}

static mt_model_material *material_of(const scene_reader *r, mt_gltf_object primitive) {
    mt_gltf_object owner = primitive;
    for (size_t i = 0; r->variant != NO_VARIANT && i < mt_variant_mapping_count(primitive); i++) {
        const mt_gltf_object mapping = mt_variant_mapping(primitive, i);
        const json_t *variants = json_object_get(mapping.json, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (mt_json_number(json_array_get(variants, k)) == (double)r->variant)
                owner = mapping;
    }
    const mt_gltf_object material = mt_gltf_follow(owner, "material", "materials");
    return &r->model->materials[material.json ? material.index : r->model->material_count - 1];
}

static bool read_attributes(mt_gltf_primitive *p, const mt_model_material *material, bool skinned,
                            attributes *a) {
    *a = (attributes){0};
    a->positions = mt_read_attribute(p, "POSITION", 3, 3);
    a->normals = mt_read_attribute(p, "NORMAL", 3, 3);
    a->colors = mt_read_attribute(p, "COLOR_0", 3, 4);
    for (int map = 0; map < MT_MAPS; map++) {
        a->mappings[map] = mt_drawn_mapping(material, map);
        a->uvs[map] = map && a->mappings[map].set == a->mappings[0].set
                          ? a->uvs[0]
                          : mt_read_attribute_set(p, "TEXCOORD", a->mappings[map].set, 2);
    }
    for (size_t set = 0; skinned && set < MOST_JOINT_SETS && set == a->joint_sets; set++) {
        a->joints[set] = mt_read_attribute_set(p, "JOINTS", set, 4);
        a->weights[set] = mt_read_attribute_set(p, "WEIGHTS", set, 4);
        a->joint_sets += a->joints[set].values && a->weights[set].values;
    }
    return mt_ok(p->object.call) && a->positions.values;
}

/* A mesh that lacks a map's UV set shows one texel of it, as on a GPU. */
static void gather_uv(const attributes *a, int map, size_t index, float uv[2]) {
    static const float origin[2] = {0, 0};
    const float *values = a->uvs[map].values;
    mt_map_uv(&a->mappings[map], values ? values + 2 * index : origin, uv);
}

static multum_vertex gather_vertex(const attributes *a, size_t index) {
    multum_vertex v = {.color = {1, 1, 1, 1}};
    const size_t channels = (size_t)a->colors.components;
    memcpy(v.position, a->positions.values + 3 * index, sizeof v.position);
    if (a->normals.values)
        memcpy(v.normal, a->normals.values + 3 * index, sizeof v.normal);
    for (size_t c = 0; a->colors.values && c < channels; c++)
        v.color[c] = fmaxf(0, fminf(a->colors.values[index * channels + c], 1));
    gather_uv(a, MT_COLOR_MAP, index, v.uv);
    return v;
}

/* The weighted mean of a vertex's joints. Leaves `blend` as it is for a vertex with no weight. */
static bool blend_joints(const mt_gltf_primitive *p, const attributes *a,
                         const mt_transforms *joints, size_t index, mt_affine *blend) {
    mt_affine sum = {0};
    double total = 0;
    for (size_t k = 0; k < 4 * a->joint_sets; k++) {
        const double weight = a->weights[k / 4].values[4 * index + k % 4];
        const double joint = a->joints[k / 4].values[4 * index + k % 4];
        if (weight == 0)
            continue;
        if (!(joint >= 0 && joint < (double)joints->count))
            return mt_gltf_refuse(p->object, "a vertex has joint %.0f, but its skin has %zu", joint,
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
    multum_vertex *vertices;
    multum_map_uvs *map_uvs; /* or NULL */
    uint32_t *indices;
    size_t first_vertex, vertex_count;
    bool is_unshared; /* each corner has a vertex of its own */
} instance;

/* The joints alone place a skinned vertex. Its node's transform still says which way it faces. */
static bool fill_vertices(const mt_gltf_primitive *p, const attributes *a,
                          const mt_transforms *joints, const instance *out) {
    for (size_t i = 0; i < out->vertex_count; i++) {
        const size_t index = out->is_unshared ? p->indices[i] : i;
        multum_vertex v = gather_vertex(a, index);
        mt_affine to_world = *out->to_world;
        double normal[3];
        if (joints && !blend_joints(p, a, joints, index, &to_world))
            return false;
        mt_transform_point(&to_world, v.position);
        mt_transform_normal(&to_world, v.normal, normal);
        mt_unit_vector(normal, v.normal);
        out->vertices[i] = v;
        if (out->map_uvs) {
            gather_uv(a, MT_NORMAL_MAP, index, out->map_uvs[i].normal);
            gather_uv(a, MT_ROUGHNESS_MAP, index, out->map_uvs[i].roughness);
        }
    }
    return true;
}

static void fill_triangles(const mt_gltf_primitive *p, bool is_flat, const instance *out) {
    const size_t mirrored = mt_determinant(out->to_world) < 0;
    for (size_t i = 0; i < 3 * p->triangle_count; i += 3) {
        const size_t corners[3] = {i, i + 1 + mirrored, i + 2 - mirrored};
        for (size_t k = 0; k < 3; k++)
            out->indices[i + k] =
                (uint32_t)(out->first_vertex +
                           (out->is_unshared ? corners[k] : p->indices[corners[k]]));
        if (!is_flat)
            continue;
        float normal[3];
        mt_face_normal(out->vertices[corners[0]].position, out->vertices[corners[1]].position,
                       out->vertices[corners[2]].position, normal);
        for (size_t k = 0; k < 3; k++)
            memcpy(out->vertices[i + k].normal, normal, sizeof normal);
    }
}

static bool add_mesh(const scene_reader *r, mt_gltf_primitive *p, const placement *place) {
    mt_model *model = r->model;
    mt_call *call = model->call;
    mt_model_material *material = material_of(r, p->object);
    attributes a;
    if (!read_attributes(p, material, place->joints, &a))
        return false;
    const size_t copies = place->instances.count;
    const bool is_unshared = !a.normals.values || p->vertex_count > 3 * p->triangle_count;
    const size_t each = is_unshared ? 3 * p->triangle_count : p->vertex_count;
    const uint64_t total = (uint64_t)each * copies;
    multum_vertex *vertices = mt_allocate_for_mesh(model, total * sizeof *vertices);
    uint32_t *indices =
        mt_allocate_for_mesh(model, copies * p->triangle_count * sizeof(uint32_t[3]));
    multum_map_uvs *map_uvs =
        mt_needs_map_uvs(material) ? mt_allocate_for_mesh(model, total * sizeof *map_uvs) : NULL;
    for (size_t i = 0; i < copies && mt_ok(call); i++) {
        const instance out = {
            .to_world = &place->instances.items[i],
            .vertices = vertices + i * each,
            .map_uvs = map_uvs ? map_uvs + i * each : NULL,
            .indices = indices + 3 * i * p->triangle_count,
            .first_vertex = i * each,
            .vertex_count = each,
            .is_unshared = is_unshared,
        };
        if (fill_vertices(p, &a, place->joints, &out))
            fill_triangles(p, !a.normals.values, &out);
    }
    if (!mt_ok(call) || !MT_MAKE_ROOM(call, model->meshes, model->mesh_count))
        return false;
    material->is_drawn = true;
    model->meshes[model->mesh_count++] = (multum_mesh){
        .vertices = vertices,
        .vertex_count = (size_t)total,
        .indices = indices,
        .triangle_count = copies * p->triangle_count,
        .material = &material->material,
        .map_uvs = map_uvs,
    };
    return true;
}

/* `node` has no JSON for a mesh that stands alone. */
static bool add_meshes(const scene_reader *r, mt_gltf_object node, mt_gltf_object mesh) {
    mt_call *call = r->model->call;
    const mt_affine to_world = node.json ? r->nodes[node.index].to_world : MT_IDENTITY_AFFINE;
    const mt_gltf_object skin = mt_gltf_follow(node, "skin", "skins");
    placement place = {.weighted = mt_gltf_length(node, "weights") ? node : mesh};
    if (skin.json) {
        mt_transforms *joints = &r->skins[skin.index];
        if (!joints->items && !mt_place_joints(&r->cache, skin, r->nodes, joints))
            return false;
        place.joints = joints;
    }
    if (!mt_place_instances(&r->cache, node, &to_world, &place.instances))
        return false;
    for (size_t i = 0; i < mt_gltf_length(mesh, "primitives") && mt_ok(call); i++) {
        const mt_gltf_object object = mt_gltf_element(mesh, "primitives", i);
        mt_gltf_primitive p;
        if (mt_open_primitive(&r->cache, object, place.weighted, &p) && p.triangle_count &&
            place.instances.count)
            add_mesh(r, &p, &place);
        mt_close_primitive(&p);
    }
    mt_release(call, place.instances.items);
    return mt_advance(call, 1);
}

/* A file without nodes is a library of meshes, and each is drawn where it lies. */
static size_t count_candidates(const scene_reader *r) {
    const size_t nodes = mt_gltf_count(r->root, "nodes");
    return nodes ? nodes : mt_gltf_count(r->root, "meshes");
}

/* The mesh that a candidate draws, if any. */
static mt_gltf_object candidate_mesh(const scene_reader *r, size_t index, mt_gltf_object *node) {
    *node = mt_gltf_item(r->root, "nodes", index);
    if (!node->json)
        return mt_gltf_item(r->root, "meshes", index);
    return r->nodes[index].is_drawn ? mt_gltf_follow(*node, "mesh", "meshes") : (mt_gltf_object){0};
}

/* Each primitive counts for at least one triangle, so the limit bounds their number too. */
static bool check_size(const scene_reader *r) {
    mt_call *call = r->model->call;
    double *claims = mt_allocate_zeroed(call, mt_gltf_count(r->root, "meshes") * sizeof *claims);
    double total = 0;
    for (size_t i = 0; i < count_candidates(r) && mt_ok(call); i++) {
        mt_gltf_object node;
        const mt_gltf_object mesh = candidate_mesh(r, i, &node);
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

bool mt_read_gltf_meshes(mt_model *model, const char *variant) {
    mt_call *call = model->call;
    scene_reader r = {.model = model, .root = mt_gltf_root(call, model->gltf)};
    if (!find_variant(&r, variant) || !mt_start_accessor_cache(r.root, &r.cache))
        return false;
    r.skins = mt_allocate_zeroed(call, mt_gltf_count(r.root, "skins") * sizeof *r.skins);
    r.nodes = mt_place_nodes(r.root);
    if (!r.skins || !r.nodes || !check_size(&r) ||
        !mt_start_stage(call, "meshes", count_candidates(&r)))
        return false;
    for (size_t i = 0; i < count_candidates(&r); i++) {
        mt_gltf_object node;
        const mt_gltf_object mesh = candidate_mesh(&r, i, &node);
        if (mesh.json && !add_meshes(&r, node, mesh))
            return false;
    }
    return mt_ok(call);
}
