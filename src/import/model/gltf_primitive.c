/* A primitive's indices, or Draco's, become a plain list of triangles. Its attributes come from
 * their accessors or from Draco, with any morph targets added at their default weights. Primitives
 * may share one long list of vertices, so each keeps only the range that it uses. */
#include "import/model/gltf_primitive.h"

#include "base/memory.h"
#include "import/model/gltf_extensions.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DRACO "KHR_draco_mesh_compression"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

typedef struct mt_scratch {
    struct mt_scratch *next;
    float values[];
} mt_scratch;

static mt_gltf_object accessor_of(mt_gltf_object primitive, const char *attribute) {
    return mt_gltf_follow(mt_gltf_child(primitive, "attributes"), attribute, "accessors");
}

uint64_t mt_claimed_triangles(mt_gltf_object primitive) {
    const uint64_t mode = mt_gltf_whole(primitive, "mode", TRIANGLES);
    const mt_gltf_object positions = accessor_of(primitive, "POSITION");
    const mt_gltf_object indices = mt_gltf_follow(primitive, "indices", "accessors");
    if (mode > TRIANGLE_FAN)
        mt_gltf_refuse(primitive, "glTF has no mode %" PRIu64, mode);
    if (mode < TRIANGLES || mode > TRIANGLE_FAN || !positions.json)
        return 0;
    const uint64_t count =
        mt_gltf_whole(indices.json ? indices : positions, "count", MT_GLTF_REQUIRED);
    if (count < 3)
        return 0;
    return mode == TRIANGLES ? count / 3 : count - 2;
}

static bool open_draco(mt_gltf_primitive *primitive, mt_gltf_object extension) {
    const mt_gltf_object view = mt_gltf_require(extension, "bufferView", "bufferViews");
    mt_gltf_bytes bytes;
    char error[128];
    if (!view.json || !mt_load_gltf_range(view, &bytes))
        return false;
    primitive->draco = mt_decode_draco(bytes.data, (size_t)bytes.size, error, sizeof error);
    if (!primitive->draco)
        return mt_gltf_refuse(extension, "its Draco data cannot be decoded (%s)", error);
    primitive->stored_count = mt_draco_vertex_count(primitive->draco);
    primitive->triangle_count = mt_draco_triangle_count(primitive->draco);
    primitive->indices =
        mt_allocate(extension.call, primitive->triangle_count * sizeof(uint32_t[3]));
    if (primitive->indices)
        mt_draco_indices(primitive->draco, primitive->indices);
    return primitive->indices;
}

/* `listed` is NULL for the vertices in order. An index of `restart` begins a new strip or fan. */
static void assemble_triangles(mt_gltf_primitive *primitive, uint64_t mode, const uint32_t *listed,
                               size_t count, uint64_t restart) {
    for (size_t start = 0, i = 0; i < count; i++) {
        if (listed && listed[i] == restart) {
            start = i + 1;
            continue;
        }
        if (i - start < 2 || (mode == TRIANGLES && i % 3 != 2))
            continue;
        size_t corners[3] = {mode == TRIANGLE_FAN ? start : i - 2, i - 1, i};
        if (mode == TRIANGLE_STRIP && (i - start) % 2) {
            corners[1] = i;
            corners[2] = i - 1;
        }
        uint32_t *out = primitive->indices + 3 * primitive->triangle_count++;
        for (int k = 0; k < 3; k++)
            out[k] = listed ? listed[corners[k]] : (uint32_t)corners[k];
    }
}

static bool open_plain(mt_gltf_primitive *primitive) {
    mt_call *call = primitive->object.call;
    const uint64_t mode = mt_gltf_whole(primitive->object, "mode", TRIANGLES);
    const mt_gltf_object indices = mt_gltf_follow(primitive->object, "indices", "accessors");
    primitive->stored_count =
        mt_read_accessor(primitive->cache, accessor_of(primitive->object, "POSITION")).count;
    size_t count = primitive->stored_count;
    uint32_t largest = 0;
    uint32_t *listed =
        indices.json ? mt_read_indices(primitive->cache, indices, &count, &largest) : NULL;
    if (mt_ok(call))
        primitive->indices =
            mt_allocate(call, mt_claimed_triangles(primitive->object) * sizeof(uint32_t[3]));
    if (!mt_ok(call))
        return false;
    const bool restarts =
        mode != TRIANGLES && mt_uses_gltf_extension(mt_gltf_root(call, primitive->object.gltf),
                                                    "EXT_mesh_primitive_restart");
    assemble_triangles(primitive, mode, listed, count, restarts ? largest : UINT64_MAX);
    if (listed)
        mt_release(call, listed);
    return true;
}

static bool find_range(mt_gltf_primitive *primitive) {
    const size_t count = 3 * primitive->triangle_count;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    if (!count)
        return true;
    for (size_t i = 0; i < count; i++) {
        low = primitive->indices[i] < low ? primitive->indices[i] : low;
        high = primitive->indices[i] > high ? primitive->indices[i] : high;
    }
    if (high >= primitive->stored_count)
        return mt_gltf_refuse(primitive->object,
                              "an index is %" PRIu32 ", but there are %zu vertices", high,
                              primitive->stored_count);
    for (size_t i = 0; i < count; i++)
        primitive->indices[i] -= low;
    primitive->first = low;
    primitive->vertex_count = (size_t)(high - low) + 1;
    return true;
}

bool mt_open_primitive(const mt_accessor_cache *cache, mt_gltf_object object,
                       mt_gltf_object weighted, mt_gltf_primitive *primitive) {
    *primitive = (mt_gltf_primitive){.cache = cache, .object = object, .weighted = weighted};
    if (!mt_claimed_triangles(object))
        return mt_ok(object.call);
    const mt_gltf_object draco = mt_gltf_extension(object, DRACO);
    return (draco.json ? open_draco(primitive, draco) : open_plain(primitive)) &&
           find_range(primitive);
}

void mt_close_primitive(mt_gltf_primitive *primitive) {
    while (primitive->scratch) {
        const mt_scratch *done = primitive->scratch;
        primitive->scratch = done->next;
        mt_release(primitive->object.call, done);
    }
    if (primitive->indices)
        mt_release(primitive->object.call, primitive->indices);
    mt_free_draco(primitive->draco);
}

static float *allocate_scratch(mt_gltf_primitive *primitive, size_t floats) {
    mt_scratch *scratch =
        mt_allocate(primitive->object.call, sizeof *scratch + floats * sizeof(float));
    if (!scratch)
        return NULL;
    scratch->next = primitive->scratch;
    primitive->scratch = scratch;
    return scratch->values;
}

static mt_floats read_from_draco(mt_gltf_primitive *primitive, mt_gltf_object accessor,
                                 uint64_t id) {
    mt_accessor_form form;
    if (!mt_read_accessor_form(accessor, &form))
        return (mt_floats){0};
    const int components = form.rows * form.columns;
    const size_t size = primitive->stored_count * (size_t)components;
    float *values = allocate_scratch(primitive, size);
    if (!values)
        return (mt_floats){0};
    if (id > UINT32_MAX ||
        !mt_draco_attribute(primitive->draco, (uint32_t)id, components, form.one, values)) {
        mt_gltf_refuse(primitive->object,
                       "its Draco data has no attribute %" PRIu64 " of %d components", id,
                       components);
        return (mt_floats){0};
    }
    for (size_t i = 0; form.one > 1 && i < size; i++)
        values[i] = values[i] < -1 ? -1 : values[i];
    return (mt_floats){
        .values = values, .count = primitive->stored_count, .components = components};
}

/* The part of an attribute or a morph target that the triangles use. */
static mt_floats used_part(const mt_gltf_primitive *primitive, mt_floats all, const char *name,
                           int least, int most) {
    if (!all.values)
        return (mt_floats){0};
    if (all.components < least || all.components > most) {
        mt_gltf_refuse(primitive->object, "its %s has %d components", name, all.components);
        return (mt_floats){0};
    }
    if (all.count < primitive->first + primitive->vertex_count) {
        mt_gltf_refuse(primitive->object, "its %s has %zu elements for %zu vertices", name,
                       all.count, primitive->stored_count);
        return (mt_floats){0};
    }
    all.values += primitive->first * (size_t)all.components;
    all.count = primitive->vertex_count;
    return all;
}

static mt_floats add_morph_targets(mt_gltf_primitive *primitive, const char *name, mt_floats base) {
    const json_t *weights = json_object_get(primitive->weighted.json, "weights");
    const size_t width = (size_t)base.components;
    float *sum = NULL;
    for (size_t t = 0; t < mt_gltf_length(primitive->object, "targets"); t++) {
        const float weight = (float)mt_json_number(json_array_get(weights, t));
        if (weight == 0 || isnan(weight))
            continue;
        const mt_gltf_object accessor =
            mt_gltf_follow(mt_gltf_element(primitive->object, "targets", t), name, "accessors");
        /* A target's colour may lack the alpha that the base has, or the other way round. */
        const mt_floats shift =
            used_part(primitive, mt_read_accessor(primitive->cache, accessor), name, 2, 4);
        if (!shift.values)
            continue;
        if (!sum) {
            sum = allocate_scratch(primitive, base.count * width);
            if (!sum)
                break;
            base.values = memcpy(sum, base.values, base.count * width * sizeof *sum);
        }
        for (size_t i = 0; i < base.count; i++)
            for (size_t c = 0; c < width && c < (size_t)shift.components; c++)
                sum[i * width + c] += weight * shift.values[i * (size_t)shift.components + c];
    }
    return mt_ok(primitive->object.call) ? base : (mt_floats){0};
}

mt_floats mt_read_attribute(mt_gltf_primitive *primitive, const char *name, int least, int most) {
    const mt_gltf_object accessor = accessor_of(primitive->object, name);
    const mt_gltf_object ids =
        mt_gltf_child(mt_gltf_extension(primitive->object, DRACO), "attributes");
    if (!accessor.json || !primitive->vertex_count)
        return (mt_floats){0};
    const mt_floats all =
        json_object_get(ids.json, name)
            ? read_from_draco(primitive, accessor, mt_gltf_whole(ids, name, MT_GLTF_REQUIRED))
            : mt_read_accessor(primitive->cache, accessor);
    const mt_floats base = used_part(primitive, all, name, least, most);
    return base.values ? add_morph_targets(primitive, name, base) : base;
}

mt_floats mt_read_attribute_set(mt_gltf_primitive *primitive, const char *name, uint64_t set,
                                int components) {
    char numbered[64];
    snprintf(numbered, sizeof numbered, "%s_%" PRIu64, name, set);
    return mt_read_attribute(primitive, numbered, components, components);
}

size_t mt_variant_mapping_count(mt_gltf_object primitive) {
    return mt_gltf_length(mt_gltf_extension(primitive, "KHR_materials_variants"), "mappings");
}

mt_gltf_object mt_variant_mapping(mt_gltf_object primitive, size_t index) {
    return mt_gltf_element(mt_gltf_extension(primitive, "KHR_materials_variants"), "mappings",
                           index);
}
