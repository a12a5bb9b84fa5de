/* An accessor's elements are read from its buffer view, or start as zeros if it has none, and its
 * sparse elements are then written over them. Every range is checked against its view before any
 * memory is taken. Components become floats, or for indices 32-bit integers. */
#include "import/model/gltf_accessors.h"

#include "base/maths.h"
#include "base/memory.h"
#include "import/model/meshopt.h"

#include <inttypes.h>
#include <string.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* No bytes back an accessor that has no view, so a limit bounds what it may claim. */
enum { MAX_ZEROS = 1 << 24, MAX_STRIDE = 252 };

static const struct {
    const char *name;
    int rows, columns;
} types[] = {
    {"SCALAR", 1, 1}, {"VEC2", 2, 1}, {"VEC3", 3, 1}, {"VEC4", 4, 1},
    {"MAT2", 2, 2},   {"MAT3", 3, 3}, {"MAT4", 4, 4},
};

/* Elements in a view. */
typedef struct strided {
    const uint8_t *data;
    size_t stride;
} strided;

/* 0 for what is no component type. */
static size_t size_of(uint64_t component_type) {
    switch (component_type) {
    case BYTE:
    case UNSIGNED_BYTE: return 1;
    case SHORT:
    case UNSIGNED_SHORT: return 2;
    case UNSIGNED_INT:
    case FLOAT: return 4;
    default: return 0;
    }
}

static bool is_unsigned(uint64_t type) {
    return type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT;
}

/* Of an integer type. */
static uint32_t largest_of(uint64_t type) {
    switch (type) {
    case BYTE: return INT8_MAX;
    case UNSIGNED_BYTE: return UINT8_MAX;
    case SHORT: return INT16_MAX;
    case UNSIGNED_SHORT: return UINT16_MAX;
    default: return UINT32_MAX;
    }
}

/* A matrix's columns start on multiples of four bytes. */
static size_t column_size(const mt_accessor_form *form) {
    const size_t size = (size_t)form->rows * size_of(form->component_type);
    return form->columns > 1 ? mt_round_up(size, 4) : size;
}

bool mt_start_accessor_cache(mt_gltf_object root, mt_accessor_cache *cache) {
    cache->views =
        mt_allocate_zeroed(root.call, mt_gltf_count(root, "bufferViews") * sizeof *cache->views);
    cache->accessors =
        mt_allocate_zeroed(root.call, mt_gltf_count(root, "accessors") * sizeof *cache->accessors);
    return mt_ok(root.call);
}

bool mt_read_accessor_form(mt_gltf_object accessor, mt_accessor_form *form) {
    const char *type = mt_gltf_text(accessor, "type", "");
    *form = (mt_accessor_form){
        .count = mt_gltf_whole(accessor, "count", MT_GLTF_REQUIRED),
        .component_type = mt_gltf_whole(accessor, "componentType", MT_GLTF_REQUIRED),
        .one = 1,
    };
    for (size_t i = 0; i < MT_COUNT(types); i++) {
        if (strcmp(type, types[i].name) == 0) {
            form->rows = types[i].rows;
            form->columns = types[i].columns;
        }
    }
    if (!form->rows || !size_of(form->component_type))
        return mt_gltf_refuse(accessor, "glTF has no type '%.20s' of componentType %" PRIu64, type,
                              form->component_type);
    if (mt_gltf_flag(accessor, "normalized", false) && form->component_type != FLOAT)
        form->one = (float)largest_of(form->component_type);
    return mt_ok(accessor.call);
}

/* A compressed view's own buffer is only a fallback, and need not exist. */
static const mt_gltf_bytes *load_view(const mt_accessor_cache *cache, mt_gltf_object view) {
    mt_gltf_bytes *bytes = &cache->views[view.index];
    if (bytes->data)
        return bytes;
    mt_gltf_object meshopt = mt_gltf_extension(view, "KHR_meshopt_compression");
    if (!meshopt.json)
        meshopt = mt_gltf_extension(view, "EXT_meshopt_compression");
    const bool done =
        meshopt.json ? mt_decode_meshopt(meshopt, bytes) : mt_load_gltf_range(view, bytes);
    return done ? bytes : NULL;
}

/* `owner` has a bufferView and a byteOffset: it is an accessor, or a part of its `sparse`. */
static bool find_elements(const mt_accessor_cache *cache, mt_gltf_object owner,
                          const mt_accessor_form *form, strided *elements) {
    const mt_gltf_object view = mt_gltf_require(owner, "bufferView", "bufferViews");
    const uint64_t offset = mt_gltf_whole(owner, "byteOffset", 0);
    const uint64_t size = column_size(form) * (size_t)form->columns;
    const uint64_t given = mt_gltf_whole(view, "byteStride", 0);
    const uint64_t stride = given ? given : size;
    const mt_gltf_bytes *bytes = mt_ok(owner.call) ? load_view(cache, view) : NULL;
    if (!bytes)
        return false;
    if (stride < size || stride > MAX_STRIDE) {
        mt_gltf_refuse(owner,
                       "a byteStride of %" PRIu64 " does not suit elements of %" PRIu64 " bytes",
                       stride, size);
        return false;
    }
    /* The last column's padding need not be there. */
    const uint64_t padding = column_size(form) - (size_t)form->rows * size_of(form->component_type);
    const uint64_t end = offset + (form->count ? (form->count - 1) * stride + size - padding : 0);
    if (end > bytes->size) {
        mt_gltf_refuse(owner,
                       "its %" PRIu64 " elements end at byte %" PRIu64 " of a view of %" PRIu64,
                       form->count, end, bytes->size);
        return false;
    }
    *elements = (strided){.data = bytes->data + offset, .stride = (size_t)stride};
    return true;
}

static uint32_t read_bits(const uint8_t *at, size_t size) {
    uint32_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint32_t)at[i] << 8 * i;
    return bits;
}

static float as_float(uint32_t bits, const mt_accessor_form *form) {
    float value = (float)bits;
    if (form->component_type == FLOAT) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const uint32_t largest = largest_of(form->component_type);
    if (bits > largest)
        value -= 2 * ((float)largest + 1);
    /* The lowest signed integer stands for -1, as the next one does. */
    return form->one > 1 ? mt_max_float(value / form->one, -1) : value;
}

/* Where the elements go: one of the two is not NULL. */
typedef struct target {
    float *floats;
    uint32_t *integers;
} target;

static void convert_element(const mt_accessor_form *form, const uint8_t *element, target to,
                            size_t index) {
    const size_t size = size_of(form->component_type);
    if (to.integers) {
        to.integers[index] = read_bits(element, size);
        return;
    }
    float *out = to.floats + index * (size_t)(form->rows * form->columns);
    for (int column = 0; column < form->columns; column++) {
        const uint8_t *start = element + (size_t)column * column_size(form);
        for (int row = 0; row < form->rows; row++)
            *out++ = as_float(read_bits(start + (size_t)row * size, size), form);
    }
}

static bool apply_sparse(const mt_accessor_cache *cache, mt_gltf_object sparse,
                         const mt_accessor_form *form, target to) {
    const mt_gltf_object places = mt_gltf_child(sparse, "indices");
    mt_accessor_form value_form = *form;
    value_form.count = mt_gltf_whole(sparse, "count", MT_GLTF_REQUIRED);
    const mt_accessor_form index_form = {
        .count = value_form.count,
        .component_type = mt_gltf_whole(places, "componentType", MT_GLTF_REQUIRED),
        .rows = 1,
        .columns = 1,
    };
    if (!is_unsigned(index_form.component_type))
        return mt_gltf_refuse(sparse, "its sparse indices are not unsigned integers");
    strided indices;
    strided values;
    if (!find_elements(cache, places, &index_form, &indices) ||
        !find_elements(cache, mt_gltf_child(sparse, "values"), &value_form, &values))
        return false;
    for (size_t i = 0; i < value_form.count; i++) {
        const uint32_t index =
            read_bits(indices.data + i * indices.stride, size_of(index_form.component_type));
        if (index >= form->count)
            return mt_gltf_refuse(sparse,
                                  "a sparse index is %" PRIu32 ", but it has %" PRIu64 " elements",
                                  index, form->count);
        convert_element(form, values.data + i * values.stride, to, index);
    }
    return true;
}

static void *decode(const mt_accessor_cache *cache, mt_gltf_object accessor,
                    const mt_accessor_form *form, bool as_integers) {
    mt_call *call = accessor.call;
    strided elements = {0};
    if (mt_gltf_follow(accessor, "bufferView", "bufferViews").json)
        find_elements(cache, accessor, form, &elements);
    else if (form->count > MAX_ZEROS)
        mt_record_error(call, MULTUM_ERROR_LIMIT,
                        "accessors[%zu] has %" PRIu64 " elements and no bufferView, over the "
                        "limit of 2^24; export it with its data",
                        accessor.index, form->count);
    const uint64_t size = form->count * (uint64_t)(form->rows * form->columns) * sizeof(float);
    void *out = mt_ok(call) ? mt_allocate_zeroed(call, size) : NULL;
    if (!out)
        return NULL;
    const target to = as_integers ? (target){.integers = out} : (target){.floats = out};
    for (size_t i = 0; elements.data && i < form->count; i++)
        convert_element(form, elements.data + i * elements.stride, to, i);
    const mt_gltf_object sparse = mt_gltf_child(accessor, "sparse");
    if (sparse.json)
        apply_sparse(cache, sparse, form, to);
    return mt_ok(call) ? out : NULL;
}

mt_floats mt_read_accessor(const mt_accessor_cache *cache, mt_gltf_object accessor) {
    mt_accessor_form form;
    if (!accessor.json)
        return (mt_floats){0};
    mt_floats *kept = &cache->accessors[accessor.index];
    if (!kept->values && mt_read_accessor_form(accessor, &form))
        *kept = (mt_floats){
            .values = decode(cache, accessor, &form, false),
            .count = (size_t)form.count,
            .components = form.rows * form.columns,
        };
    return *kept;
}

uint32_t *mt_read_indices(const mt_accessor_cache *cache, mt_gltf_object accessor, size_t *count,
                          uint32_t *largest) {
    mt_accessor_form form;
    if (!mt_read_accessor_form(accessor, &form))
        return NULL;
    if (form.rows != 1 || !is_unsigned(form.component_type)) {
        mt_gltf_refuse(accessor, "it is used as indices, but is not of unsigned scalars");
        return NULL;
    }
    *count = (size_t)form.count;
    *largest = largest_of(form.component_type);
    return decode(cache, accessor, &form, true);
}
