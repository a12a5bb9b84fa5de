#include "mip/atlas/window.h"

#include "base/vector.h"

/* Adds a slice for each of the region's pieces that meets `box`. That is the window's box, moved
 * by whole periods of the level if it repeats. */
static void add_slices(const mt_region_level *level, const mt_region *region, mt_box box,
                       mt_region_window *window) {
    const mt_box within = mt_box_overlap(box, region->bounds);
    if (mt_box_is_empty(within))
        return;
    const mt_box under = mt_pieces_under(region, within);
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, region, column, row);
            const mt_box overlap = mt_box_overlap(box, piece->box);
            if (mt_box_is_empty(overlap))
                continue;
            window->slices[window->slice_count++] =
                (mt_piece_slice){.piece = piece,
                                 .box = mt_box_moved(overlap, -box.left, -box.top),
                                 .piece_x = overlap.left - piece->box.left,
                                 .piece_y = overlap.top - piece->box.top};
        }
    }
}

void mt_open_window(const mt_region_level *level, uint32_t region, mt_box box, mt_wraps wraps,
                    mt_region_window *window) {
    const int width = level->width;
    const int height = level->height;
    window->width = mt_box_width(box);
    window->height = mt_box_height(box);
    window->slice_count = 0;

    mt_box periods = {0, 0, 1, 1}; /* the copies of a repeating level that the box meets */
    if (wraps.x && width > 1) {
        periods.left = mt_floor_div(box.left, width);
        periods.right = mt_ceil_div(box.right, width);
    }
    if (wraps.y && height > 1) {
        periods.top = mt_floor_div(box.top, height);
        periods.bottom = mt_ceil_div(box.bottom, height);
    }
    for (int y = periods.top; y < periods.bottom; y++)
        for (int x = periods.left; x < periods.right; x++)
            add_slices(level, &level->regions[region], mt_box_moved(box, -x * width, -y * height),
                       window);

    size_t solid_area = 0;
    window->bounds = (mt_box){0};
    for (int i = 0; i < window->slice_count; i++) {
        const mt_piece_slice *slice = &window->slices[i];
        window->bounds = mt_box_around(window->bounds, slice->box);
        if (!slice->piece->mask)
            solid_area += mt_box_area(slice->box);
    }
    window->is_box = solid_area && solid_area == mt_box_area(window->bounds);
}

void mt_find_window_mask(const mt_region_window *window, mt_window_mask *rows) {
    memset(rows, 0, (size_t)window->height * sizeof *rows);
    for (int i = 0; i < window->slice_count; i++) {
        const mt_piece_slice *slice = &window->slices[i];
        const uint64_t columns = mt_low_bits(mt_box_width(slice->box));
        const int to_level_y = slice->piece->box.top + slice->piece_y - slice->box.top;
        for (int y = slice->box.top; y < slice->box.bottom; y++) {
            const uint64_t bits = mt_piece_mask(slice->piece, y + to_level_y) >> slice->piece_x;
            rows[y] |= (mt_window_mask)(bits & columns) << slice->box.left;
        }
    }
}

/* Mirrors or clamps `index` into the range from `start` to `end`. */
static int index_inside(int index, int start, int end, bool mirrors) {
    const multum_wrap wrap = mirrors ? MULTUM_WRAP_MIRROR : MULTUM_WRAP_CLAMP;
    return start + mt_wrap_index(index - start, end - start, wrap);
}

MT_INLINE void pad_columns(mt_rows rows, mt_box region, int left, int right, bool mirrors) {
    for (int x = left; x < right; x++) {
        const int source = index_inside(x, region.left, region.right, mirrors);
        for (int y = region.top; y < region.bottom; y++)
            memcpy(mt_rows_texel(rows, x, y), mt_rows_texel(rows, source, y), rows.size);
    }
}

MT_INLINE void pad_rows(mt_rows rows, mt_box region, mt_box band, bool mirrors) {
    for (int y = band.top; y < band.bottom; y++) {
        const int source = index_inside(y, region.top, region.bottom, mirrors);
        memcpy(mt_rows_texel(rows, band.left, y), mt_rows_texel(rows, band.left, source),
               (size_t)mt_box_width(band) * rows.size);
    }
}

/* Pads a rectangle: first its sides, and then whole rows, which fills the corners too. */
MT_INLINE void pad_box(const mt_region_window *window, mt_padding padding, mt_rows rows) {
    const mt_box region = window->bounds;
    const mt_box padded = mt_box_overlap((mt_box){0, 0, window->width, window->height},
                                         mt_box_grown(region, padding.reach));
    const mt_box above = {padded.left, padded.top, padded.right, region.top};
    const mt_box below = {padded.left, region.bottom, padded.right, padded.bottom};
    pad_columns(rows, region, padded.left, region.left, padding.mirrors_x);
    pad_columns(rows, region, region.right, padded.right, padding.mirrors_x);
    pad_rows(rows, region, above, padding.mirrors_y);
    pad_rows(rows, region, below, padding.mirrors_y);
}

/* Replaces each texel of `row` that is in `bits` with the one `offset` bytes from it. */
MT_INLINE void copy_neighbours(uint8_t *row, mt_window_mask bits, ptrdiff_t offset, size_t size) {
    MT_UNROLL for (int half = 0; half < 2; half++) {
        for (uint64_t word = (uint64_t)(bits >> 64 * half); word; word &= word - 1) {
            uint8_t *texel = row + (size_t)(64 * half + __builtin_ctzll(word)) * size;
            memcpy(texel, texel + offset, size);
        }
    }
}

/* Pads any shape by dilating it a texel at a time, sideways and then vertically. For a rectangle
 * that would give the same as clamping. */
MT_INLINE void pad_shape(const mt_region_window *window, int reach, mt_rows rows) {
    const mt_window_mask inside = ~(mt_window_mask)0 >> (MT_WINDOW_SIDE - window->width);
    const ptrdiff_t size = (ptrdiff_t)rows.size;
    mt_window_mask filled[MT_WINDOW_SIDE + 1];
    mt_find_window_mask(window, filled);
    filled[window->height] = 0;
    for (int step = 0; step < reach; step++) {
        for (int y = 0; y < window->height; y++) {
            const mt_window_mask from_left = filled[y] << 1 & ~filled[y] & inside;
            const mt_window_mask from_right = filled[y] >> 1 & ~filled[y];
            copy_neighbours(mt_rows_texel(rows, 0, y), from_left, -size, rows.size);
            copy_neighbours(mt_rows_texel(rows, 0, y), from_right, size, rows.size);
            filled[y] |= from_left | from_right;
        }
        mt_window_mask above = 0;
        for (int y = 0; y < window->height; y++) {
            const mt_window_mask here = filled[y];
            const mt_window_mask below = filled[y + 1];
            copy_neighbours(mt_rows_texel(rows, 0, y), above & ~here, -rows.pitch, rows.size);
            copy_neighbours(mt_rows_texel(rows, 0, y), below & ~here, rows.pitch, rows.size);
            filled[y] |= above | below;
            above = here;
        }
    }
}

void mt_read_window(const mt_region_window *window, mt_rows level, mt_padding padding, mt_rows to) {
    for (int i = 0; i < window->slice_count; i++) {
        const mt_piece_slice *slice = &window->slices[i];
        const mt_rows piece = mt_piece_rows(level, slice->piece);
        mt_copy_rows(mt_rows_from(piece, slice->piece_x, slice->piece_y),
                     mt_rows_from(to, slice->box.left, slice->box.top), mt_box_width(slice->box),
                     mt_box_height(slice->box));
    }
    if (window->is_box)
        MT_WITH_SIZE(to.size, pad_box(window, padding, to));
    else
        MT_WITH_SIZE(to.size, pad_shape(window, padding.reach, to));
}
