/* The bytes of a glTF's buffers and embedded images. A buffer is found at most once and loaded at
 * most once, however many views it has. */
#include "import/model/gltf.h"

#include "base/attempt.h"
#include "base/list.h"
#include "base/path.h"
#include "import/model/uri.h"

#include <inttypes.h>
#include <stdlib.h>

static bool find_buffer(mt_gltf_object buffer, mt_gltf_bytes *bytes) {
    mt_call *call = buffer.call;
    const uint64_t claimed = mt_gltf_whole(buffer, "byteLength", MT_GLTF_REQUIRED);
    const char *uri = mt_gltf_text(buffer, "uri", NULL);
    mt_gltf_bytes found = {.size = claimed};
    if (mt_is_data_uri(uri))
        found.data = mt_decode_data_uri(call, uri, &found.size);
    else if (uri)
        found.file = mt_resolve_uri(call, buffer.gltf->folders, buffer.gltf->path, uri);
    else if (buffer.index == 0 && buffer.gltf->chunk.file)
        found = buffer.gltf->chunk;
    else
        mt_gltf_refuse(buffer, "it has no uri, and is not the binary chunk of a GLB");
    if (found.size > claimed)
        found.size = claimed;
    if (mt_ok(call))
        *bytes = found;
    return mt_ok(call);
}

/* A failure is remembered, since every image of a damaged buffer asks for it. */
static mt_gltf_bytes *buffer_of(mt_gltf_object view) {
    mt_call *call = view.call;
    mt_gltf_object buffer = mt_gltf_require(view, "buffer", "buffers");
    if (!buffer.json)
        return NULL;
    mt_gltf_bytes *bytes = &view.gltf->buffers[buffer.index];
    const char **damage = &view.gltf->damage[buffer.index];
    if (!bytes->file && !bytes->data && !*damage) {
        mt_attempt attempt;
        buffer.call = mt_begin_attempt(&attempt, call);
        buffer.call->subject = view.gltf->path;
        find_buffer(buffer, bytes);
        if (mt_end_attempt(&attempt))
            *damage = mt_text(call, "%s", attempt.context.error);
    }
    if (*damage) {
        call->subject = NULL; /* the message already names its file */
        mt_record_error(call, MULTUM_ERROR_CORRUPT, "%s", *damage);
    }
    return mt_ok(call) ? bytes : NULL;
}

/* Reads bytes that are so far only a range of a file. */
static bool load(mt_call *call, mt_gltf_bytes *bytes) {
    const char *subject = call->subject;
    mt_input input;
    if (bytes->data)
        return true;
    if (!mt_open_input(call, &(multum_source){.path = bytes->file}, &input))
        return false;
    if (mt_check_not_lfs_pointer(&input))
        bytes->data = mt_view(&input, bytes->offset, bytes->size);
    mt_close_input(&input);
    call->subject = subject;
    return bytes->data;
}

bool mt_locate_gltf_range(mt_gltf_object view, mt_gltf_bytes *range) {
    const uint64_t offset = mt_gltf_whole(view, "byteOffset", 0);
    const uint64_t size = mt_gltf_whole(view, "byteLength", MT_GLTF_REQUIRED);
    const mt_gltf_bytes *buffer = buffer_of(view);
    *range = (mt_gltf_bytes){0};
    if (!buffer)
        return false;
    if (offset + size > buffer->size)
        return mt_gltf_refuse(view, "it ends at byte %" PRIu64 " of a buffer of %" PRIu64,
                              offset + size, buffer->size);
    *range = (mt_gltf_bytes){
        .file = buffer->file,
        .offset = buffer->offset + offset,
        .size = size,
        .data = buffer->data ? buffer->data + offset : NULL,
    };
    return true;
}

bool mt_load_gltf_range(mt_gltf_object view, mt_gltf_bytes *range) {
    mt_gltf_bytes *buffer = buffer_of(view);
    return buffer && load(view.call, buffer) && mt_locate_gltf_range(view, range);
}

const char *mt_gltf_image_path(mt_gltf_object image) {
    const char *uri = mt_gltf_text(image, "uri", NULL);
    if (uri && !mt_is_data_uri(uri))
        return mt_resolve_uri(image.call, image.gltf->folders, image.gltf->path, uri);
    return mt_text(image.call, "%s#%zu", image.gltf->path, image.index);
}

const char *mt_embedded_mark(const char *path) {
    const char *extension = mt_extension(path);
    const char *mark = strchr(extension, '#');
    const bool of_model = mt_compare_folded(extension, ".gltf#", 6) == 0 ||
                          mt_compare_folded(extension, ".glb#", 5) == 0;
    return of_model && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] ? mark : NULL;
}

static bool find_image(mt_gltf_object image, bool loads, mt_gltf_bytes *bytes) {
    const char *uri = mt_gltf_text(image, "uri", NULL);
    *bytes = (mt_gltf_bytes){0};
    if (mt_is_data_uri(uri)) {
        bytes->data = mt_decode_data_uri(image.call, uri, &bytes->size);
        return bytes->data;
    }
    if (!image.json || uri)
        return MT_FAIL(image.call, CORRUPT,
                       "the model has no such image; `multum bake MODEL --dry-run` lists them");
    const mt_gltf_object view = mt_gltf_require(image, "bufferView", "bufferViews");
    if (!view.json)
        return false;
    return loads ? mt_load_gltf_range(view, bytes) : mt_locate_gltf_range(view, bytes);
}

bool mt_locate_gltf_image(mt_gltf_object image, mt_gltf_bytes *bytes) {
    return find_image(image, false, bytes);
}

bool mt_load_gltf_image(mt_gltf_object image, mt_gltf_bytes *bytes) {
    return find_image(image, true, bytes);
}

bool mt_read_embedded_image(mt_call *call, const char *path, multum_source *image) {
    const char *mark = mt_embedded_mark(path);
    const char *model = mt_text(call, "%.*s", (int)(mark - path), path);
    mt_gltf gltf;
    if (!model || !mt_open_gltf(call, model, &gltf))
        return false;
    call->subject = path;
    const mt_gltf_object item =
        mt_gltf_item(mt_gltf_root(call, &gltf), "images", strtoull(mark + 1, NULL, 10));
    mt_gltf_bytes bytes;
    const bool done = mt_locate_gltf_image(item, &bytes) && load(call, &bytes);
    *image = (multum_source){.path = path, .data = bytes.data, .size = (size_t)bytes.size};
    mt_close_gltf(&gltf);
    return done;
}

bool mt_add_gltf_buffers(mt_gltf_object root, mt_paths *files) {
    const json_t *buffers = json_object_get(root.json, "buffers");
    for (size_t i = 0; i < json_array_size(buffers) && mt_ok(root.call); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(buffers, i), "uri"));
        if (!uri || mt_is_data_uri(uri))
            continue;
        /* A URI that is no file is refused only where its bytes are needed. */
        mt_attempt attempt;
        const char *path = mt_resolve_uri(mt_begin_attempt(&attempt, root.call), root.gltf->folders,
                                          root.gltf->path, uri);
        if (mt_end_attempt(&attempt) == MULTUM_OK)
            mt_add_path(root.call, files, path);
    }
    return mt_ok(root.call);
}
