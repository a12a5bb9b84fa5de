/* The corpus's textures, at any size. */
#ifndef MULTUM_BENCH_TILED_H
#define MULTUM_BENCH_TILED_H

#include "bench.h"

/* A file repeated or cut to fill `shape`, whose zero sides become the file's. Exits if it is
 * absent. */
static inline multum_texture load_tiled(multum_context *context, const char *file,
                                        multum_texture shape) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", setting("MULTUM_CORPUS", "../shared/corpus"), file);
    const multum_bake_options as_it_is = {MULTUM_ROLE_DATA, shape.format, .levels = 1};
    multum_texture source;
    if (multum_bake_source(context, &(multum_source){path}, &as_it_is, &source, NULL)) {
        printf("skipped: %s\n", context->error);
        exit(0);
    }
    shape.width = shape.width ? shape.width : source.width;
    shape.height = shape.height ? shape.height : source.height;
    must(multum_texture_allocate(context, &shape), context);
    /* A small cut is from the middle, since a corner is often empty. */
    const size_t size = multum_image_size(shape.format, 1, 1),
                 shift = shape.width == 64 ? source.height / 2 : 0;
    uint8_t *to = shape.levels[0].data;
    for (size_t y = 0; y < shape.height; y++) {
        const uint8_t *row =
            (uint8_t *)source.levels[0].data + (y + shift) % source.height * source.width * size;
        for (size_t x = 0, run; x < shape.width; x += run, to += run * size) {
            const size_t from = (x + shift) % source.width;
            run = source.width - from < shape.width - x ? source.width - from : shape.width - x;
            memcpy(to, row + from * size, run * size);
        }
    }
    multum_texture_free(&source);
    return shape;
}

#endif
