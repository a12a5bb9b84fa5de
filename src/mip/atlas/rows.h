/* Addressing and copying texels whose format does not matter, only their size. */
#ifndef MT_MIP_ATLAS_ROWS_H
#define MT_MIP_ATLAS_ROWS_H

#include "mip/atlas/regions.h"
#include "texture/texture.h"

#include <string.h>

/* Whether each axis of the image repeats. A region can then meet itself across that seam. */
typedef struct mt_wraps {
    bool x, y;
} mt_wraps;

static inline mt_wraps mt_wraps_of(multum_wrap u, multum_wrap v) {
    return (mt_wraps){u == MULTUM_WRAP_REPEAT, v == MULTUM_WRAP_REPEAT};
}

/* A pointer into a 2D array of texels, which does not know the array's sides. */
typedef struct mt_rows {
    uint8_t *data;
    ptrdiff_t pitch;    /* bytes from one row to the next; 0 for a packed level */
    size_t size;        /* bytes per texel */
    size_t first_texel; /* where only a range of a packed level is held, the offset of `data` */
} mt_rows;

static inline mt_rows mt_rows_of(const mt_image *image) {
    return (mt_rows){.data = image->data,
                     .pitch = image->pitch,
                     .size = mt_format_of(image->format)->block_size};
}

static inline uint8_t *mt_rows_texel(mt_rows rows, int x, int y) {
    return rows.data + (y * rows.pitch + x * (ptrdiff_t)rows.size);
}

static inline float *mt_rows_floats(mt_rows rows, int x, int y) {
    return (float *)mt_rows_texel(rows, x, y);
}

/* The same array with its origin moved to (x, y). */
static inline mt_rows mt_rows_from(mt_rows rows, int x, int y) {
    rows.data = mt_rows_texel(rows, x, y);
    return rows;
}

/* A piece's texels within a level, which is either an ordinary image or packed. A packed level
 * holds its pieces' boxes one after another, so each region has its own copy of a shared texel. */
static inline mt_rows mt_piece_rows(mt_rows level, const mt_piece *piece) {
    if (level.pitch)
        return mt_rows_from(level, piece->box.left, piece->box.top);
    return (mt_rows){.data = level.data + (piece->first_texel - level.first_texel) * level.size,
                     .pitch = mt_box_width(piece->box) * (ptrdiff_t)level.size,
                     .size = level.size};
}

static inline void mt_copy_rows(mt_rows from, mt_rows to, int width, int height) {
    for (int y = 0; y < height; y++)
        memcpy(to.data + y * to.pitch, from.data + y * from.pitch, (size_t)width * to.size);
}

/* Copies the region's texels in `box`, which lies inside the piece, but for those in `except`,
 * which may be absent. `from` and `to` start at the box's corner. */
static inline void mt_copy_piece(const mt_piece *piece, mt_box box, const mt_bitmap *except,
                                 mt_rows from, mt_rows to) {
    for (int y = box.top; y < box.bottom; y++) {
        uint64_t bits = mt_piece_mask_in(piece, box, y);
        if (except->words)
            bits &= ~mt_bits_at(except, box.left, y);
        while (bits) {
            int x;
            const int count = mt_take_run(&bits, &x);
            memcpy(mt_rows_texel(to, x, y - box.top), mt_rows_texel(from, x, y - box.top),
                   (size_t)count * to.size);
        }
    }
}

/* mt_copy_piece for a whole piece, into its place in the level's image. */
static inline void mt_write_piece(const mt_piece *piece, mt_rows from, const mt_bitmap *except,
                                  mt_rows image) {
    mt_copy_piece(piece, piece->box, except, from, mt_piece_rows(image, piece));
}

/* Compiles `statement` once for each texel size, with the variable `size` a constant, so that the
 * inlined memcpy of a texel becomes one move. */
#define MT_WITH_SIZE(size, statement) \
    do {                              \
        switch (size) {               \
        case 1:                       \
            (size) = 1;               \
            statement;                \
            break;                    \
        case 2:                       \
            (size) = 2;               \
            statement;                \
            break;                    \
        case 4:                       \
            (size) = 4;               \
            statement;                \
            break;                    \
        case 8:                       \
            (size) = 8;               \
            statement;                \
            break;                    \
        default:                      \
            (size) = 16;              \
            statement;                \
            break;                    \
        }                             \
    } while (0)

#endif
