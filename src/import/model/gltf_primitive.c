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

static bool open_draco(mt_gltf_primitive *p, mt_gltf_object extension) {
    const mt_gltf_object view = mt_gltf_require(extension, "bufferView", "bufferViews");
    mt_gltf_bytes bytes;
    char error[128];
    if (!view.json || !mt_load_gltf_range(view, &bytes))
        return false;
    p->draco = mt_decode_draco(bytes.data, (size_t)bytes.size, error, sizeof error);
    if (!p->draco)
        return mt_gltf_refuse(extension, "its Draco data cannot be decoded (%s)", error);
    p->stored_count = mt_draco_vertex_count(p->draco);
    p->triangle_count = mt_draco_triangle_count(p->draco);
    p->indices = mt_allocate(extension.call, p->triangle_count * sizeof(uint32_t[3]));
    if (p->indices)
        mt_draco_indices(p->draco, p->indices);
    return p->indices;
}

/* `listed` is NULL for the vertices in order. An index of `restart` begins a new strip or fan. */
static void assemble_triangles(mt_gltf_primitive *p, uint64_t mode, const uint32_t *listed,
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
        uint32_t *out = p->indices + 3 * p->triangle_count++;
        for (int k = 0; k < 3; k++)
            out[k] = listed ? listed[corners[k]] : (uint32_t)corners[k];
    }
}

static bool open_plain(mt_gltf_primitive *p) {
    mt_call *call = p->object.call;
    const uint64_t mode = mt_gltf_whole(p->object, "mode", TRIANGLES);
    const mt_gltf_object indices = mt_gltf_follow(p->object, "indices", "accessors");
    p->stored_count = mt_read_accessor(p->cache, accessor_of(p->object, "POSITION")).count;
    size_t count = p->stored_count;
    uint32_t largest = 0;
    uint32_t *listed = indices.json ? mt_read_indices(p->cache, indices, &count, &largest) : NULL;
    if (mt_ok(call))
        p->indices = mt_allocate(call, mt_claimed_triangles(p->object) * sizeof(uint32_t[3]));
    if (!mt_ok(call))
        return false;
    const bool restarts =
        mode != TRIANGLES &&
        mt_uses_gltf_extension(mt_gltf_root(call, p->object.gltf), "EXT_mesh_primitive_restart");
    assemble_triangles(p, mode, listed, count, restarts ? largest : UINT64_MAX);
    if (listed)
        mt_release(call, listed);
    return true;
}

static bool find_range(mt_gltf_primitive *p) {
    const size_t count = 3 * p->triangle_count;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    if (!count)
        return true;
    for (size_t i = 0; i < count; i++) {
        low = p->indices[i] < low ? p->indices[i] : low;
        high = p->indices[i] > high ? p->indices[i] : high;
    }
    if (high >= p->stored_count)
        return mt_gltf_refuse(p->object, "an index is %" PRIu32 ", but there are %zu vertices",
                              high, p->stored_count);
    for (size_t i = 0; i < count; i++)
        p->indices[i] -= low;
    p->first = low;
    p->vertex_count = (size_t)(high - low) + 1;
    return true;
}

bool mt_open_primitive(const mt_accessor_cache *cache, mt_gltf_object object,
                       mt_gltf_object weighted, mt_gltf_primitive *p) {
    *p = (mt_gltf_primitive){.cache = cache, .object = object, .weighted = weighted};
    if (!mt_claimed_triangles(object))
        return mt_ok(object.call);
    const mt_gltf_object draco = mt_gltf_extension(object, DRACO);
    return (draco.json ? open_draco(p, draco) : open_plain(p)) && find_range(p);
}

void mt_close_primitive(mt_gltf_primitive *p) {
    while (p->scratch) {
        const mt_scratch *done = p->scratch;
        p->scratch = done->next;
        mt_release(p->object.call, done);
    }
    if (p->indices)
        mt_release(p->object.call, p->indices);
    mt_free_draco(p->draco);
}

static float *allocate_scratch(mt_gltf_primitive *p, size_t floats) {
    mt_scratch *scratch = mt_allocate(p->object.call, sizeof *scratch + floats * sizeof(float));
    if (!scratch)
        return NULL;
    scratch->next = p->scratch;
    p->scratch = scratch;
    return scratch->values;
}

static mt_floats read_from_draco(mt_gltf_primitive *p, mt_gltf_object accessor, uint64_t id) {
    mt_accessor_form form;
    if (!mt_read_accessor_form(accessor, &form))
        return (mt_floats){0};
    const int components = form.rows * form.columns;
    const size_t size = p->stored_count * (size_t)components;
    float *values = allocate_scratch(p, size);
    if (!values)
        return (mt_floats){0};
    if (id > UINT32_MAX ||
        !mt_draco_attribute(p->draco, (uint32_t)id, components, form.one, values)) {
        mt_gltf_refuse(p->object, "its Draco data has no attribute %" PRIu64 " of %d components",
                       id, components);
        return (mt_floats){0};
    }
    for (size_t i = 0; form.one > 1 && i < size; i++)
        values[i] = values[i] < -1 ? -1 : values[i];
    return (mt_floats){.values = values, .count = p->stored_count, .components = components};
}

/* The part of an attribute or a morph target that the triangles use. */
static mt_floats used_part(const mt_gltf_primitive *p, mt_floats all, const char *name, int least,
                           int most) {
    if (!all.values)
        return (mt_floats){0};
    if (all.components < least || all.components > most) {
        mt_gltf_refuse(p->object, "its %s has %d components", name, all.components);
        return (mt_floats){0};
    }
    if (all.count < p->first + p->vertex_count) {
        mt_gltf_refuse(p->object, "its %s has %zu elements for %zu vertices", name, all.count,
                       p->stored_count);
        return (mt_floats){0};
    }
    all.values += p->first * (size_t)all.components;
    all.count = p->vertex_count;
    return all;
}

static mt_floats add_morph_targets(mt_gltf_primitive *p, const char *name, mt_floats base) {
    const json_t *weights = json_object_get(p->weighted.json, "weights");
    const size_t width = (size_t)base.components;
    float *sum = NULL;
    for (size_t t = 0; t < mt_gltf_length(p->object, "targets"); t++) {
        const float weight = (float)mt_json_number(json_array_get(weights, t));
        if (weight == 0 || isnan(weight))
            continue;
        const mt_gltf_object accessor =
            mt_gltf_follow(mt_gltf_element(p->object, "targets", t), name, "accessors");
        /* A target's colour may lack the alpha that the base has, or the other way round. */
        const mt_floats shift = used_part(p, mt_read_accessor(p->cache, accessor), name, 2, 4);
        if (!shift.values)
            continue;
        if (!sum) {
            sum = allocate_scratch(p, base.count * width);
            if (!sum)
                break;
            base.values = memcpy(sum, base.values, base.count * width * sizeof *sum);
        }
        for (size_t i = 0; i < base.count; i++)
            for (size_t c = 0; c < width && c < (size_t)shift.components; c++)
                sum[i * width + c] += weight * shift.values[i * (size_t)shift.components + c];
    }
    return mt_ok(p->object.call) ? base : (mt_floats){0};
}

mt_floats mt_read_attribute(mt_gltf_primitive *p, const char *name, int least, int most) {
    const mt_gltf_object accessor = accessor_of(p->object, name);
    const mt_gltf_object ids = mt_gltf_child(mt_gltf_extension(p->object, DRACO), "attributes");
    if (!accessor.json || !p->vertex_count)
        return (mt_floats){0};
    const mt_floats all =
        json_object_get(ids.json, name)
            ? read_from_draco(p, accessor, mt_gltf_whole(ids, name, MT_GLTF_REQUIRED))
            : mt_read_accessor(p->cache, accessor);
    const mt_floats base = used_part(p, all, name, least, most);
    return base.values ? add_morph_targets(p, name, base) : base;
}

mt_floats mt_read_attribute_set(mt_gltf_primitive *p, const char *name, uint64_t set,
                                int components) {
    char numbered[64];
    snprintf(numbered, sizeof numbered, "%s_%" PRIu64, name, set);
    return mt_read_attribute(p, numbered, components, components);
}

size_t mt_variant_mapping_count(mt_gltf_object primitive) {
    return mt_gltf_length(mt_gltf_extension(primitive, "KHR_materials_variants"), "mappings");
}

mt_gltf_object mt_variant_mapping(mt_gltf_object primitive, size_t index) {
    return mt_gltf_element(mt_gltf_extension(primitive, "KHR_materials_variants"), "mappings",
                           index);
}
