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
enum { MAX_EXPANSION = 1024 };

typedef struct stream_layout {
    mode mode;
    filter filter;
    uint64_t count, stride;
} stream_layout;

static int find_name(const char *name, const char *const *names, int count) {
    int i = 0;
    while (i < count && strcmp(name, names[i]) != 0)
        i++;
    return i;
}

static bool is_valid(stream_layout layout) {
    if (layout.mode != ATTRIBUTES)
        return layout.filter == NONE && (layout.stride == 2 || layout.stride == 4) &&
               (layout.mode == INDICES || layout.count % 3 == 0);
    if (layout.filter == OCTAHEDRAL || layout.filter == COLOR)
        return layout.stride == 4 || layout.stride == 8;
    if (layout.filter == QUATERNION)
        return layout.stride == 8;
    return layout.stride >= 4 && layout.stride <= 256 && layout.stride % 4 == 0;
}

static bool read_layout(mt_gltf_object extension, stream_layout *layout) {
    const char *mode_name = mt_gltf_text(extension, "mode", "");
    const char *filter_name = mt_gltf_text(extension, "filter", "NONE");
    *layout = (stream_layout){
        .mode = (mode)find_name(mode_name, mode_names, MODES),
        .filter = (filter)find_name(filter_name, filter_names, FILTERS),
        .count = mt_gltf_whole(extension, "count", MT_GLTF_REQUIRED),
        .stride = mt_gltf_whole(extension, "byteStride", MT_GLTF_REQUIRED),
    };
    if (layout->mode == MODES || layout->filter == FILTERS || !is_valid(*layout))
        return mt_gltf_refuse(extension,
                              "meshopt has no mode '%.20s' with filter '%.20s' for %" PRIu64
                              " elements of %" PRIu64 " bytes",
                              mode_name, filter_name, layout->count, layout->stride);
    return mt_ok(extension.call);
}

static bool decode_stream(stream_layout layout, const uint8_t *stream, size_t size, uint8_t *out) {
    const size_t count = (size_t)layout.count;
    const size_t stride = (size_t)layout.stride;
    if (layout.mode == TRIANGLES)
        return meshopt_decodeIndexBuffer(out, count, stride, stream, size) == 0;
    if (layout.mode == INDICES)
        return meshopt_decodeIndexSequence(out, count, stride, stream, size) == 0;
    if (size && stream[0] == MT_MESHOPT_VERSION_1)
        return mt_decode_meshopt_attributes(stream, size, count, stride, out);
    return meshopt_decodeVertexBuffer(out, count, stride, stream, size) == 0;
}

static void apply_filter(stream_layout layout, uint8_t *data) {
    const size_t count = (size_t)layout.count;
    const size_t stride = (size_t)layout.stride;
    switch (layout.filter) {
    case OCTAHEDRAL: meshopt_decodeFilterOct(data, count, stride); break;
    case QUATERNION: meshopt_decodeFilterQuat(data, count, stride); break;
    case EXPONENTIAL: meshopt_decodeFilterExp(data, count, stride); break;
    case COLOR: mt_decode_meshopt_colors(data, count, stride); break;
    default: break;
    }
}

bool mt_decode_meshopt(mt_gltf_object extension, mt_gltf_bytes *decoded) {
    stream_layout layout;
    mt_gltf_bytes stream;
    if (!read_layout(extension, &layout) || !mt_load_gltf_range(extension, &stream))
        return false;
    const uint64_t size = layout.count * layout.stride;
    if (size / MAX_EXPANSION > stream.size)
        return mt_gltf_refuse(extension,
                              "%" PRIu64 " bytes of meshopt data cannot hold %" PRIu64 " elements",
                              stream.size, layout.count);
    uint8_t *data = mt_allocate(extension.call, size);
    if (!data)
        return false;
    if (!decode_stream(layout, stream.data, (size_t)stream.size, data))
        return mt_gltf_refuse(extension, "its meshopt data is damaged");
    apply_filter(layout, data);
    *decoded = (mt_gltf_bytes){.data = data, .size = size};
    return true;
}
