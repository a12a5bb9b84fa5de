/* A stack is images of one size that follow one another in memory, as a level's layers, faces and
 * slices do. It is passed as its first image. */
#ifndef MT_TEXTURE_STACK_H
#define MT_TEXTURE_STACK_H

#include "texture/texture.h"

/* Image `index` of a stack. A stack without data gives images without data. */
static inline mt_image mt_stacked(mt_image first, int index) {
    if (first.data)
        first.data += (ptrdiff_t)index * first.height * first.pitch;
    return first;
}

/* `count` of them as one image, which may be taller than MULTUM_MAX_SIDE. */
static inline mt_image mt_whole_stack(mt_image first, int count) {
    first.height *= count;
    return first;
}

/* Row `y` of each of `count` images, as one image. */
static inline mt_image mt_cross_section(mt_image first, int count, int y) {
    return (mt_image){.data = mt_row(&first, y),
                      .pitch = first.height * first.pitch,
                      .width = first.width,
                      .height = count,
                      .format = first.format};
}

static inline mt_image mt_crop(mt_image image, int left, int top, int width, int height) {
    image.data = mt_texel(&image, left, top);
    image.width = width;
    image.height = height;
    return image;
}

static inline bool mt_allocate_stack(mt_call *call, mt_image *first, int count) {
    mt_image whole = mt_whole_stack(*first, count);
    const bool done = mt_allocate_image(call, &whole);
    first->data = whole.data;
    first->pitch = whole.pitch;
    return done;
}

#endif
