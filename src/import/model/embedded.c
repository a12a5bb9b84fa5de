#include "import/model/embedded.h"

#include "base/attempt.h"
#include "base/input.h"
#include "base/list.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bool mt_add_embedded_image(mt_call *call, mt_embedded_images *images, mt_embedded_image image) {
    if (!image.path || !MT_MAKE_ROOM(call, images->items, images->count))
        return false;
    images->items[images->count++] = image;
    return true;
}

bool mt_keep_embedded_image(mt_call *call, mt_embedded_images *images, const char *path,
                            const mt_gltf_bytes *bytes) {
    mt_embedded_image image = {.path = path, .size = bytes->size};
    if (bytes->file) {
        image.file = mt_text(call, "%s", bytes->file);
        image.offset = bytes->offset;
    } else {
        uint8_t *copy = mt_allocate(call, bytes->size);
        image.data = copy ? memcpy(copy, bytes->data, (size_t)bytes->size) : NULL;
    }
    return mt_ok(call) && mt_add_embedded_image(call, images, image);
}

/* `paths` all lie in one model, whose path is their first `length` bytes. */
static void locate_in_model(mt_call *call, const char *const *paths, size_t count, size_t length,
                            mt_embedded_images *images) {
    multum_context context = *call->context;
    mt_call reading;
    mt_gltf gltf;
    mt_begin(&reading, &context);
    const char *model = mt_text(&reading, "%.*s", (int)length, paths[0]);
    const bool is_open = model && mt_open_gltf(&reading, model, &gltf);
    for (size_t i = 0; is_open && i < count && mt_ok(call); i++) {
        mt_attempt attempt;
        mt_gltf_bytes bytes;
        const mt_gltf_object root = mt_gltf_root(mt_begin_attempt(&attempt, &reading), &gltf);
        const size_t index = strtoull(paths[i] + length + 1, NULL, 10);
        mt_locate_gltf_image(mt_gltf_item(root, "images", index), &bytes);
        if (mt_end_attempt(&attempt) == MULTUM_OK)
            mt_keep_embedded_image(call, images, paths[i], &bytes);
    }
    if (is_open)
        mt_close_gltf(&gltf);
    mt_end(&reading);
}

bool mt_locate_embedded_images(mt_call *call, mt_paths *paths, mt_embedded_images *images) {
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (mt_embedded_mark(paths->items[i]))
            paths->items[count++] = paths->items[i];
    paths->count = count;
    mt_sort_paths(paths);
    const char *const *items = paths->items;
    for (size_t first = 0, end = 0; first < paths->count && mt_ok(call); first = end) {
        const size_t length = (size_t)(mt_embedded_mark(items[first]) - items[first]);
        while (end < paths->count && strncmp(items[end], items[first], length + 1) == 0 &&
               mt_embedded_mark(items[end]) == items[end] + length)
            end++;
        locate_in_model(call, items + first, end - first, length, images);
    }
    mt_sort_embedded_images(images);
    return mt_ok(call);
}

static int by_path(const void *first, const void *second) {
    const mt_embedded_image *a = first;
    const mt_embedded_image *b = second;
    return strcmp(a->path, b->path);
}

void mt_sort_embedded_images(mt_embedded_images *images) {
    if (images->count)
        qsort(images->items, images->count, sizeof *images->items, by_path);
}

const mt_embedded_image *mt_find_embedded_image(const mt_embedded_images *images,
                                                const char *path) {
    const mt_embedded_image wanted = {.path = path};
    if (!images->count)
        return NULL;
    return bsearch(&wanted, images->items, images->count, sizeof wanted, by_path);
}

bool mt_resolve_source(mt_call *call, const mt_embedded_images *images, const char *path,
                       multum_source *source) {
    *source = (multum_source){.path = path};
    const mt_embedded_image *image = mt_find_embedded_image(images, path);
    if (!image)
        return true;
    source->size = (size_t)image->size;
    source->data = image->data;
    if (!image->file)
        return true;
    mt_input input;
    if (!mt_open_input(call, &(multum_source){.path = image->file}, &input))
        return false;
    source->data = mt_view(&input, image->offset, image->size);
    mt_close_input(&input);
    return source->data != NULL;
}
