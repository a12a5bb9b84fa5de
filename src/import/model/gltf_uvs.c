/* The UV triangles of a glTF, for atlases. What lies outside them is overwritten, so all that could
 * be shown counts: meshes that no scene has, and the materials of every variant. */
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf_primitive.h"
#include "import/model/readers.h"

#include <string.h>

typedef struct uv_set {
    uint64_t number;
    mt_uv_corners corners;
} uv_set;

typedef struct primitive_reader {
    const mt_model *model;
    const mt_uv_sink *sink;
    mt_gltf_primitive primitive;
    uv_set *sets; /* those that were read, which the slots share */
    size_t set_count;
} primitive_reader;

/* No triangles if the primitive lacks the set. */
static mt_uv_corners corners_of(primitive_reader *reader, uint64_t number) {
    mt_call *call = reader->model->call;
    const mt_gltf_primitive *primitive = &reader->primitive;
    for (size_t i = 0; i < reader->set_count; i++)
        if (reader->sets[i].number == number)
            return reader->sets[i].corners;
    const mt_floats uvs = mt_read_attribute_set(&reader->primitive, "TEXCOORD", number, 2);
    if (!uvs.values || !MT_MAKE_ROOM(call, reader->sets, reader->set_count))
        return (mt_uv_corners){0};
    const mt_uv_corners corners = {
        .uvs = mt_allocate(reader->sink->call, 3 * primitive->triangle_count * sizeof *corners.uvs),
        .triangle_count = primitive->triangle_count,
    };
    if (!corners.uvs)
        return (mt_uv_corners){0};
    for (size_t i = 0; i < 3 * primitive->triangle_count; i++)
        memcpy(corners.uvs[i], uvs.values + 2 * (size_t)primitive->indices[i],
               sizeof corners.uvs[i]);
    reader->sets[reader->set_count++] = (uv_set){.number = number, .corners = corners};
    return corners;
}

static bool add_use(primitive_reader *reader, const mt_texture_use *use, bool is_named) {
    const mt_uv_corners corners = corners_of(reader, use->mapping.set);
    return mt_ok(reader->model->call) && mt_ok(reader->sink->call) &&
           reader->sink->add(reader->sink->user, use, is_named, corners);
}

/* `owner` is the primitive, or one of its variants' mappings. */
static bool add_material(primitive_reader *reader, mt_gltf_object owner) {
    const mt_gltf_object object = mt_gltf_follow(owner, "material", "materials");
    const mt_model_material *material =
        &reader->model->materials[object.json ? object.index : reader->model->material_count - 1];
    if (!mt_ok(reader->model->call))
        return false;
    for (size_t i = 0; i < material->damage_count; i++) {
        const mt_material_damage *damage = &material->damage[i];
        const bool would_lead = damage->shows && !material->drawn[MT_COLOR_MAP];
        if (damage->is_of_slot && !reader->sink->add_damage(reader->sink->user, damage, would_lead))
            return false;
    }
    for (size_t i = 0; i < material->use_count; i++)
        if (!add_use(reader, &material->uses[i], true))
            return false;
    return add_use(reader, mt_leading_use(material), false);
}

bool mt_read_gltf_uvs(mt_model *model, const mt_uv_sink *sink) {
    mt_call *call = model->call;
    const mt_gltf_object root = mt_gltf_root(call, model->gltf);
    mt_accessor_cache cache;
    double triangles = 0;
    mt_start_accessor_cache(root, &cache);
    for (size_t m = 0; m < mt_gltf_count(root, "meshes") && mt_ok(call); m++) {
        const mt_gltf_object mesh = mt_gltf_item(root, "meshes", m);
        for (size_t i = 0; i < mt_gltf_length(mesh, "primitives") && mt_ok(call); i++) {
            const mt_gltf_object object = mt_gltf_element(mesh, "primitives", i);
            primitive_reader reader = {.model = model, .sink = sink};
            triangles += (double)mt_claimed_triangles(object);
            if (!mt_check_triangle_count(call, triangles))
                return false;
            bool done = mt_open_primitive(&cache, object, mesh, &reader.primitive) &&
                        add_material(&reader, object);
            for (size_t k = 0; done && k < mt_variant_mapping_count(object); k++)
                done = add_material(&reader, mt_variant_mapping(object, k));
            mt_close_primitive(&reader.primitive);
            if (!done)
                return false;
        }
    }
    return mt_ok(call);
}
