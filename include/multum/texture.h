/* Images and textures in memory. */
#ifndef MULTUM_TEXTURE_H
#define MULTUM_TEXTURE_H

#include "format.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MULTUM_MAX_SIDE 32768
#define MULTUM_MAX_LEVELS 16
#define MULTUM_MAX_LAYERS 2048

/* A view of the caller's texels, top row first, in any format that is not made of blocks. */
typedef struct multum_image {
    const void *texels; /* needs no alignment */
    ptrdiff_t pitch; /* bytes from a row to the next, negative for bottom-up; 0: tightly packed */
    uint32_t width, height;
    multum_format format;
} multum_image;

typedef enum multum_wrap {
    MULTUM_WRAP_CLAMP,
    MULTUM_WRAP_REPEAT,
    MULTUM_WRAP_MIRROR,
    MULTUM_WRAP_BORDER /* for sampling only */
} multum_wrap;

typedef enum multum_primaries {
    MULTUM_PRIMARIES_BT709, /* those of sRGB */
    MULTUM_PRIMARIES_NONE,  /* not colour, or not known */
    MULTUM_PRIMARIES_BT2020,
    MULTUM_PRIMARIES_DISPLAY_P3,
    MULTUM_PRIMARIES_ACES_AP0,
    MULTUM_PRIMARIES_ACES_AP1
} multum_primaries;

/* One level holds tightly packed images: for each layer, for each face, each depth slice. */
typedef struct multum_level {
    void *data;
    size_t size;
    uint32_t width, height, depth;
} multum_level;

/* To use memory of your own: set the format and sides, call multum_texture_layout, and point each
 * level's `data` at `size` bytes. */
typedef struct multum_texture {
    multum_format format;
    uint32_t width, height;
    uint32_t depth;  /* above 1: a 3D texture */
    uint32_t layers; /* above 1: an array */
    uint32_t faces;  /* 6: a cube, in the order +X -X +Y -Y +Z -Z */
    uint32_t level_count;
    bool srgb;          /* colour channels hold sRGB values; alpha never does */
    bool premultiplied; /* colour is multiplied by alpha */
    bool bottom_up;     /* the first row is the bottom of the picture */
    multum_primaries primaries;
    char swizzle[5]; /* what r, g, b, a read from, such as "rrr1"; "": unchanged */
    multum_level levels[MULTUM_MAX_LEVELS];
    struct multum_memory *memory; /* what multum_texture_free releases; NULL if all is yours */
} multum_texture;

/* Checks the shape and fills in each level's sides and size. A zero depth, layers or faces becomes
 * 1, and a zero level_count the full chain. Leaves `data` alone and allocates nothing. */
MULTUM_API multum_status multum_texture_layout(multum_context *context, multum_texture *texture);

/* multum_texture_layout, then memory for every level, not initialised. */
MULTUM_API multum_status multum_texture_allocate(multum_context *context, multum_texture *texture);

/* Releases what the library allocated for a texture and zeroes it. Safe on a zeroed texture. */
MULTUM_API void multum_texture_free(multum_texture *texture);

/* One 2D image of a texture. */
typedef struct multum_slice {
    uint32_t level, layer, face, z;
} multum_slice;

/* Decodes one image into a new one-level texture, with the swizzle applied and rows in stored
 * order. `format` is an uncompressed format that can be written, or MULTUM_FORMAT_NONE for the
 * nearest one that loses nothing. Float formats get linear values; the others keep the texture's
 * transfer function, except that float colour becomes sRGB and a signed x becomes (x + 1) / 2.
 * Missing channels read (0, 0, 0, 1). */
MULTUM_API multum_status multum_texture_decode(multum_context *context,
                                               const multum_texture *texture, multum_slice slice,
                                               multum_format format, multum_texture *decoded);

#ifdef __cplusplus
}
#endif
#endif
