#include "file/embedded.h"

#include "base/list.h"
#include "file/input.h"

#include <stdlib.h>
#include <string.h>

bool mt_add_embedded_image(mt_call *call, mt_embedded_images *images, mt_embedded_image image) {
    if (!image.path || !MT_MAKE_ROOM(call, images->items, images->count))
        return false;
    images->items[images->count++] = image;
    return true;
}

static int by_path(const void *first, const void *second) {
    const mt_embedded_image *a = first, *b = second;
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
