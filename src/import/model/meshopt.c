/* meshoptimizer decodes the streams and the filters of EXT_meshopt_compression. It asserts on sizes
 * that do not suit a mode, so those are checked first. KHR_meshopt_compression adds version 1 of
 * the attribute stream and the colour filter, which the packaged library predates: meshopt_khr.c
 * has those. */
#include "import/model/meshopt.h"

#include "base/memory.h"
#include "import/model/meshopt_khr.h"

#include <inttypes.h>
#include <meshoptimizer.h>
#include <string.h>

typedef enum mode { ATTRIBUTES, TRIANGLES, INDICES, MODES } mode;
typedef enum filter { NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL, COLOR, FILTERS } filter;

static const char *const mode_names[MODES] = {"ATTRIBUTES", "TRIANGLES", "INDICES"};
static const char *const filter_names[FILTERS] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL",
                                                  "COLOR"};

/* No stream expands further: two control bits stand for at most 256 bytes. */
enum { MOST_EXPANSION = 1024 };

typedef struct layout {
    mode mode;
    filter filter;
    uint64_t count, stride;
} layout;

static int find_name(const char *name, const char *const *names, int count) {
    int i = 0;
    while (i < count && strcmp(name, names[i]) != 0)
        i++;
    return i;
}

static bool is_sound(layout l) {
    if (l.mode != ATTRIBUTES)
        return l.filter == NONE && (l.stride == 2 || l.stride == 4) &&
               (l.mode == INDICES || l.count % 3 == 0);
    if (l.filter == OCTAHEDRAL || l.filter == COLOR)
        return l.stride == 4 || l.stride == 8;
    if (l.filter == QUATERNION)
        return l.stride == 8;
    return l.stride >= 4 && l.stride <= 256 && l.stride % 4 == 0;
}

static bool read_layout(mt_gltf_object extension, layout *l) {
    const char *mode_name = mt_gltf_text(extension, "mode", "");
    const char *filter_name = mt_gltf_text(extension, "filter", "NONE");
    *l = (layout){
        .mode = (mode)find_name(mode_name, mode_names, MODES),
        .filter = (filter)find_name(filter_name, filter_names, FILTERS),
        .count = mt_gltf_whole(extension, "count", MT_GLTF_REQUIRED),
        .stride = mt_gltf_whole(extension, "byteStride", MT_GLTF_REQUIRED),
    };
    if (l->mode == MODES || l->filter == FILTERS || !is_sound(*l))
        return mt_gltf_refuse(extension,
                              "meshopt has no mode '%.20s' with filter '%.20s' for %" PRIu64
                              " elements of %" PRIu64 " bytes",
                              mode_name, filter_name, l->count, l->stride);
    return mt_ok(extension.call);
}

static bool decode_stream(layout l, const uint8_t *stream, size_t size, uint8_t *out) {
    const size_t count = (size_t)l.count;
    const size_t stride = (size_t)l.stride;
    if (l.mode == TRIANGLES)
        return meshopt_decodeIndexBuffer(out, count, stride, stream, size) == 0;
    if (l.mode == INDICES)
        return meshopt_decodeIndexSequence(out, count, stride, stream, size) == 0;
    if (size && stream[0] == MT_MESHOPT_VERSION_1)
        return mt_decode_meshopt_attributes(stream, size, count, stride, out);
    return meshopt_decodeVertexBuffer(out, count, stride, stream, size) == 0;
}

static void apply_filter(layout l, uint8_t *data) {
    const size_t count = (size_t)l.count;
    const size_t stride = (size_t)l.stride;
    switch (l.filter) {
    case OCTAHEDRAL: meshopt_decodeFilterOct(data, count, stride); break;
    case QUATERNION: meshopt_decodeFilterQuat(data, count, stride); break;
    case EXPONENTIAL: meshopt_decodeFilterExp(data, count, stride); break;
    case COLOR: mt_decode_meshopt_colors(data, count, stride); break;
    default: break;
    }
}

bool mt_decode_meshopt(mt_gltf_object extension, mt_gltf_bytes *decoded) {
    layout l;
    mt_gltf_bytes stream;
    if (!read_layout(extension, &l) || !mt_load_gltf_range(extension, &stream))
        return false;
    const uint64_t size = l.count * l.stride;
    if (size / MOST_EXPANSION > stream.size)
        return mt_gltf_refuse(extension,
                              "%" PRIu64 " bytes of meshopt data cannot hold %" PRIu64 " elements",
                              stream.size, l.count);
    uint8_t *data = mt_allocate(extension.call, size);
    if (!data)
        return false;
    if (!decode_stream(l, stream.data, (size_t)stream.size, data))
        return mt_gltf_refuse(extension, "its meshopt data is damaged");
    apply_filter(l, data);
    *decoded = (mt_gltf_bytes){.data = data, .size = size};
    return true;
}
