#include "mip/atlas/window.h"

#include "base/vector.h"

/* `box` is the window's, moved by whole turns of the level. */
static void sight_pieces(const mt_region_level *level, const mt_region *region, mt_box box,
                         mt_region_window *window) {
    const mt_box within = mt_box_overlap(box, region->bounds);
    if (mt_box_is_empty(within))
        return;
    const mt_box under = mt_pieces_under(region, within);
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, region, column, row);
            const mt_box seen = mt_box_overlap(box, piece->box);
            if (!mt_box_is_empty(seen))
                window->sightings[window->count++] =
                    (mt_sighting){piece, mt_box_moved(seen, -box.left, -box.top),
                                  seen.left - piece->box.left, seen.top - piece->box.top};
        }
    }
}

void mt_open_window(const mt_region_level *level, uint32_t region, mt_box box, mt_wraps wraps,
                    mt_region_window *window) {
    const int width = level->width, height = level->height;
    window->width = mt_box_width(box), window->height = mt_box_height(box);
    window->count = 0;
    mt_box turns = {0, 0, 1, 1};
    if (wraps.x && width > 1)
        turns.left = mt_floor_div(box.left, width), turns.right = mt_ceil_div(box.right, width);
    if (wraps.y && height > 1)
        turns.top = mt_floor_div(box.top, height), turns.bottom = mt_ceil_div(box.bottom, height);
    for (int y = turns.top; y < turns.bottom; y++)
        for (int x = turns.left; x < turns.right; x++)
            sight_pieces(level, &level->regions[region], mt_box_moved(box, -x * width, -y * height),
                         window);
    size_t filled = 0;
    window->bounds = (mt_box){0};
    for (const mt_sighting *s = window->sightings; s < window->sightings + window->count; s++) {
        window->bounds = mt_box_around(window->bounds, s->box);
        filled += s->piece->rows ? 0 : mt_box_area(s->box);
    }
    window->is_box = filled && filled == mt_box_area(window->bounds);
}

void mt_find_window_rows(const mt_region_window *window, mt_window_row *rows) {
    memset(rows, 0, (size_t)window->height * sizeof *rows);
    for (const mt_sighting *s = window->sightings; s < window->sightings + window->count; s++) {
        const uint64_t seen = mt_low_bits(mt_box_width(s->box));
        const int to_level = s->piece->box.top + s->y - s->box.top;
        for (int y = s->box.top; y < s->box.bottom; y++)
            rows[y] |= (mt_window_row)(mt_piece_row(s->piece, y + to_level) >> s->x & seen)
                       << s->box.left;
    }
}

/* The index from `start` to `end` that stands for `i`. */
static int index_inside(int i, int start, int end, bool reflects) {
    return start +
           mt_wrap_index(i - start, end - start, reflects ? MULTUM_WRAP_MIRROR : MULTUM_WRAP_CLAMP);
}

MT_INLINE void extend_box(const mt_region_window *window, mt_border border, mt_rows rows) {
    const mt_box own = window->bounds,
                 all = mt_box_overlap((mt_box){0, 0, window->width, window->height},
                                      mt_box_grown(own, border.reach));
    for (int x = all.left; x < all.right; x++) {
        if (x == own.left && (x = own.right) == all.right)
            break;
        const uint8_t *from =
            mt_rows_from(rows, index_inside(x, own.left, own.right, border.reflects_x), 0).data;
        uint8_t *to = mt_rows_from(rows, x, 0).data;
        for (int y = own.top; y < own.bottom; y++)
            memcpy(to + y * rows.pitch, from + y * rows.pitch, rows.size);
    }
    for (int y = all.top; y < all.bottom; y++) {
        if (y == own.top && (y = own.bottom) == all.bottom)
            break;
        memcpy(mt_rows_from(rows, all.left, y).data,
               mt_rows_from(rows, all.left, index_inside(y, own.top, own.bottom, border.reflects_y))
                   .data,
               (size_t)mt_box_width(all) * rows.size);
    }
}

/* Each texel in `bits` gets the one `offset` bytes on. */
MT_INLINE void copy_across(uint8_t *row, mt_window_row bits, ptrdiff_t offset, size_t size) {
    MT_UNROLL for (int half = 0; half < 2; half++) {
        for (uint64_t word = (uint64_t)(bits >> 64 * half); word; word &= word - 1) {
            uint8_t *texel = row + (size_t)(64 * half + __builtin_ctzll(word)) * size;
            memcpy(texel, texel + offset, size);
        }
    }
}

/* Grows the shape by a texel at a time, sideways and then up and down, as a clamp does a box. */
MT_INLINE void extend_shape(const mt_region_window *window, int reach, mt_rows rows) {
    const mt_window_row inside = ~(mt_window_row)0 >> (MT_WINDOW_SIDE - window->width);
    mt_window_row known[MT_WINDOW_SIDE + 1];
    mt_find_window_rows(window, known);
    known[window->height] = 0;
    for (int step = 0; step < reach; step++) {
        for (int y = 0; y < window->height; y++) {
            const mt_window_row here = known[y], rightwards = here << 1 & ~here & inside,
                                leftwards = here >> 1 & ~here;
            copy_across(rows.data + y * rows.pitch, rightwards, -(ptrdiff_t)rows.size, rows.size);
            copy_across(rows.data + y * rows.pitch, leftwards, (ptrdiff_t)rows.size, rows.size);
            known[y] |= rightwards | leftwards;
        }
        mt_window_row above = 0;
        for (int y = 0; y < window->height; y++) {
            const mt_window_row here = known[y], below = known[y + 1];
            copy_across(rows.data + y * rows.pitch, above & ~here, -rows.pitch, rows.size);
            copy_across(rows.data + y * rows.pitch, below & ~here, rows.pitch, rows.size);
            known[y] |= above | below;
            above = here;
        }
    }
}

void mt_read_window(const mt_region_window *window, mt_rows level, mt_border border, mt_rows to) {
    for (const mt_sighting *s = window->sightings; s < window->sightings + window->count; s++)
        mt_copy_rows(mt_rows_from(mt_piece_rows(level, s->piece), s->x, s->y),
                     mt_rows_from(to, s->box.left, s->box.top), mt_box_width(s->box),
                     mt_box_height(s->box));
    MT_WITH_SIZE(to.size, window->is_box ? extend_box(window, border, to)
                                         : extend_shape(window, border.reach, to))
}
