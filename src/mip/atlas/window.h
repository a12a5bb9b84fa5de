/* A small box of one level, as one region sees it: its own texels, and its edge all around them. */
#ifndef MT_MIP_ATLAS_WINDOW_H
#define MT_MIP_ATLAS_WINDOW_H

#include "mip/atlas/regions.h"
#include "texture/texture.h"

#include <string.h>

/* Whether each axis repeats. A region then meets itself across that seam. */
typedef struct mt_wraps {
    bool x, y;
} mt_wraps;

static inline mt_wraps mt_wraps_of(multum_wrap u, multum_wrap v) {
    return (mt_wraps){u == MULTUM_WRAP_REPEAT, v == MULTUM_WRAP_REPEAT};
}

/* Rows of texels of any size. */
typedef struct mt_rows {
    uint8_t *data;
    ptrdiff_t pitch;
    size_t size;
    size_t first_texel; /* of a packed level: the one at `data` */
} mt_rows;

static inline mt_rows mt_rows_from(mt_rows rows, int x, int y) {
    rows.data += y * rows.pitch + x * (ptrdiff_t)rows.size;
    return rows;
}

static inline mt_rows mt_rows_of(const mt_image *image) {
    return (mt_rows){image->data, image->pitch, mt_format_of(image->format)->block_size};
}

/* A level's texels are one image or, with a pitch of 0, its pieces' boxes packed. */
static inline mt_rows mt_piece_rows(mt_rows level, const mt_piece *piece) {
    if (level.pitch)
        return mt_rows_from(level, piece->box.left, piece->box.top);
    return (mt_rows){level.data + (piece->first_texel - level.first_texel) * level.size,
                     mt_box_width(piece->box) * (ptrdiff_t)level.size, level.size};
}

/* What a window shows of one piece. */
typedef struct mt_sighting {
    const mt_piece *piece;
    mt_box box; /* from the window's corner */
    int x, y;   /* of that box, from the piece's corner */
} mt_sighting;

/* A level of 2x2 or 3x3 that repeats is seen most often. */
enum { MT_MAX_SIGHTINGS = (2 * MT_MAX_RADIUS + 4) * (2 * MT_MAX_RADIUS + 4) };

typedef struct mt_region_window {
    int width, height;
    mt_box bounds; /* of the sightings */
    bool is_box;   /* the region fills those */
    int count;
    mt_sighting sightings[MT_MAX_SIGHTINGS];
} mt_region_window;

__extension__ typedef unsigned __int128 mt_window_row;

/* `box` may reach outside the level. */
void mt_open_window(const mt_region_level *level, uint32_t region, mt_box box, mt_wraps wraps,
                    mt_region_window *window);

/* A bit for each of the region's texels. */
void mt_find_window_rows(const mt_region_window *window, mt_window_row *rows);

/* How a region goes on past its edge. A box may reflect; any other shape repeats its edge. */
typedef struct mt_border {
    int reach;
    bool reflects_x, reflects_y;
} mt_border;

/* Copies the region's texels and extends them. What lies out of reach is unspecified. */
void mt_read_window(const mt_region_window *window, mt_rows level, mt_border border, mt_rows to);

static inline void mt_copy_rows(mt_rows from, mt_rows to, int width, int height) {
    for (int y = 0; y < height; y++)
        memcpy(to.data + y * to.pitch, from.data + y * from.pitch, (size_t)width * to.size);
}

/* Copies a piece's own texels in `box`, but for those in `except`, which may have no words. `from`
 * and `to` start at the box's corner. */
static inline void mt_copy_piece(const mt_piece *piece, mt_box box, const mt_bitmap *except,
                                 mt_rows from, mt_rows to) {
    for (int y = box.top; y < box.bottom; y++) {
        uint64_t bits = mt_piece_row_in(piece, box, y);
        if (except->words)
            bits &= ~mt_bits_at(except, box.left, y);
        for (int x; bits;) {
            const int count = mt_take_run(&bits, &x);
            memcpy(mt_rows_from(to, x, y - box.top).data, mt_rows_from(from, x, y - box.top).data,
                   (size_t)count * to.size);
        }
    }
}

/* The same for all of a piece, into its level's image. */
static inline void mt_write_piece(const mt_piece *piece, mt_rows from, const mt_bitmap *except,
                                  mt_rows image) {
    mt_copy_piece(piece, piece->box, except, from, mt_piece_rows(image, piece));
}

/* Runs `statement` with the texel size `size` made a constant. */
#define MT_WITH_SIZE(size, statement)       \
    switch (size) {                         \
    case 1: (size) = 1, statement; break;   \
    case 2: (size) = 2, statement; break;   \
    case 4: (size) = 4, statement; break;   \
    case 8: (size) = 8, statement; break;   \
    default: (size) = 16, statement; break; \
    }

#endif
