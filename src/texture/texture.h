/* Texture shapes and storage, and views of single images. */
#ifndef MT_TEXTURE_TEXTURE_H
#define MT_TEXTURE_TEXTURE_H

#include "base/call.h"
#include "base/maths.h"
#include "multum/texture.h"
#include "texture/format.h"

#include <string.h>

/* A view of one two-dimensional image. It does not own its data. */
typedef struct mt_image {
    uint8_t *data;
    ptrdiff_t pitch; /* bytes per row of texels or of blocks */
    int width, height;
    multum_format format;
} mt_image;

static inline uint8_t *mt_row(const mt_image *image, int y) {
    return image->data + y * image->pitch;
}

/* In a format that is not made of blocks. */
static inline uint8_t *mt_texel(const mt_image *image, int x, int y) {
    return mt_row(image, y) + (ptrdiff_t)x * mt_format_of(image->format)->block_size;
}

static inline mt_image mt_tight_image(void *data, multum_format format, int width, int height) {
    return (mt_image){.data = data,
                      .pitch = (ptrdiff_t)multum_image_size(format, (uint32_t)width, 1),
                      .width = width,
                      .height = height,
                      .format = format};
}

/* The same memory, read from the bottom row up. */
static inline mt_image mt_flipped(mt_image image) {
    image.data = mt_row(&image, image.height - 1);
    image.pitch = -image.pitch;
    return image;
}

static inline uint64_t mt_image_bytes(const mt_image *image) {
    return multum_image_size(image->format, (uint32_t)image->width, (uint32_t)image->height);
}

/* Gives an image, whose size and format are set, tightly packed memory that the call owns. */
bool mt_allocate_image(mt_call *call, mt_image *image);

static inline uint32_t mt_level_side(uint32_t side, uint32_t level) {
    return side >> level ? side >> level : 1;
}

static inline bool mt_halves_unevenly(int side) {
    return side > 1 && side % 2;
}

/* The texel that index `i` reads on an axis of `size` texels. */
static inline int mt_wrap_index(int i, int size, multum_wrap wrap) {
    if (i >= 0 && i < size)
        return i;
    if (wrap == MULTUM_WRAP_CLAMP)
        return i < 0 ? 0 : size - 1;
    const int period = mt_floor_div(i, size);
    const int within = i - period * size;
    return wrap == MULTUM_WRAP_MIRROR && period % 2 ? size - 1 - within : within;
}

uint32_t mt_full_level_count(uint32_t width, uint32_t height, uint32_t depth);

/* Refuses an empty image, or one over MULTUM_MAX_SIDE. */
bool mt_check_sides(mt_call *call, int64_t width, int64_t height);

/* As multum_texture_layout. An unknown format leaves the sizes 0. */
bool mt_layout(mt_call *call, multum_texture *texture);

/* Checks that a caller's texture is laid out rightly and has data on every level. */
bool mt_check_texture(mt_call *call, const multum_texture *texture);

/* What mt_allocate_levels needs for the levels from `first_level` on. */
uint64_t mt_texture_bytes(const multum_texture *texture, uint32_t first_level);

/* Allocates one block, which the call owns, for the levels from `first_level` on. */
bool mt_allocate_levels(mt_call *call, multum_texture *texture, uint32_t first_level);

/* mt_end for a call that makes a texture. `out`, if any, gets `result` and the call's blocks that
 * hold its levels, or is zeroed if there is no result. */
multum_status mt_end_with_texture(mt_call *call, const multum_texture *result, multum_texture *out);

/* A copy that refers to no memory. */
multum_texture mt_shape_of(const multum_texture *texture);

bool mt_check_slice(mt_call *call, const multum_texture *texture, multum_slice slice);
mt_image mt_slice_image(const multum_texture *texture, multum_slice slice);

static inline uint32_t mt_image_count(const multum_texture *texture, uint32_t level) {
    return texture->layers * texture->faces * texture->levels[level].depth;
}

/* Where image `n` of a level lies, counting in the order of memory. */
static inline multum_slice mt_nth_slice(const multum_texture *texture, uint32_t level, uint32_t n) {
    const uint32_t depth = texture->levels[level].depth;
    return (multum_slice){.level = level,
                          .layer = n / depth / texture->faces,
                          .face = n / depth % texture->faces,
                          .z = n % depth};
}

static inline mt_image mt_level_image(const multum_texture *texture, uint32_t level) {
    return mt_slice_image(texture, (multum_slice){.level = level});
}

/* The channels that a lookup sees: a swizzle makes four of any format. */
static inline int mt_visible_channels(const multum_texture *texture) {
    return texture->swizzle[0] ? 4 : mt_format_of(texture->format)->channels;
}

/* BC3 codes green and alpha best, so DXT5nm has y and x there. */
#define MT_DXT5NM_SWIZZLE "ag01"

/* Marks two signed channels as a normal's x and y, and not as any two numbers. */
#define MT_XY_SWIZZLE "rg01"

/* Whether a lookup gives two channels that nearly always are a normal's x and y. */
static inline bool mt_holds_x_and_y(const multum_texture *texture) {
    if (texture->format == MULTUM_FORMAT_BC5 || texture->format == MULTUM_FORMAT_BC5_SNORM)
        return !texture->swizzle[0];
    if (texture->format == MULTUM_FORMAT_BC3)
        return strcmp(texture->swizzle, MT_DXT5NM_SWIZZLE) == 0;
    if (mt_is_snorm(texture->format))
        return strcmp(texture->swizzle, MT_XY_SWIZZLE) == 0;
    const char *normal_swizzle = mt_format_of(texture->format)->normal_swizzle;
    return normal_swizzle && strcmp(texture->swizzle, normal_swizzle) == 0;
}

static inline bool mt_is_single_2d(const multum_texture *texture) {
    return texture->depth == 1 && texture->layers == 1 && texture->faces == 1;
}

#endif
