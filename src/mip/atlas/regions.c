#include "mip/atlas/regions.h"

#include "base/memory.h"
#include "mip/atlas/window.h"

#include <string.h>

/* All the room that a piece has. */
static mt_box cell_of(const mt_region *region, int column, int row) {
    const mt_box cell = {column * MT_PIECE_SIDE, row * MT_PIECE_SIDE, (column + 1) * MT_PIECE_SIDE,
                         (row + 1) * MT_PIECE_SIDE};
    return mt_box_overlap(region->bounds,
                          mt_box_moved(cell, region->bounds.left, region->bounds.top));
}

/* The pieces of a box are complete; the others start empty. */
static bool cut_into_pieces(mt_call *call, uint32_t count, mt_region_level *level) {
    for (mt_region *region = level->regions; region < level->regions + count; region++) {
        region->first_piece = level->piece_count;
        level->piece_count += mt_box_area(mt_pieces_under(region, region->bounds));
    }
    mt_piece *piece = level->pieces = mt_allocate(call, level->piece_count * sizeof *piece);
    for (uint32_t i = 0; piece && i < count; i++) {
        const mt_region *region = &level->regions[i];
        const mt_box all = mt_pieces_under(region, region->bounds);
        for (int row = 0; row < all.bottom; row++)
            for (int column = 0; column < all.right; column++)
                *piece++ =
                    (mt_piece){region->is_box ? cell_of(region, column, row) : (mt_box){0}, i};
    }
    return level->pieces;
}

static bool allocate_rows(mt_call *call, mt_region_level *level) {
    size_t count = 0;
    for (const mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
        count += level->regions[p->region].is_box ? 0 : (size_t)mt_box_height(p->box);
    uint64_t *next = level->rows = mt_allocate(call, count * sizeof *next);
    if (!next)
        return false;
    memset(next, 0, count * sizeof *next);
    for (mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
        if (!level->regions[p->region].is_box)
            p->rows = next, next += mt_box_height(p->box);
    return true;
}

/* Grows the pieces' boxes until they have rows, and then fills those. */
static void add_part(const mt_region_level *level, const mt_region_box *part) {
    const mt_region *region = &level->regions[part->region];
    const mt_box under = region->is_box ? (mt_box){0} : mt_pieces_under(region, part->box);
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            mt_piece *piece = mt_piece_at(level, region, column, row);
            const mt_box box = mt_box_overlap(part->box, cell_of(region, column, row));
            piece->box = mt_box_around(piece->box, box);
            for (int y = box.top; piece->rows && y < box.bottom; y++)
                piece->rows[y - piece->box.top] |= mt_low_bits(mt_box_width(box))
                                                   << (box.left - piece->box.left);
        }
    }
}

static bool make_level_0(mt_call *call, const mt_region_boxes *parts, mt_region_level *level) {
    const mt_region_box *end = parts->boxes + parts->count;
    memset(level->regions, 0, parts->region_count * sizeof *level->regions);
    for (const mt_region_box *part = parts->boxes; part < end; part++) {
        mt_region *region = &level->regions[part->region];
        region->is_box = mt_box_is_empty(region->bounds);
        region->bounds = mt_box_around(region->bounds, part->box);
    }
    if (!cut_into_pieces(call, parts->region_count, level))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        if (pass && !allocate_rows(call, level))
            return false;
        for (const mt_region_box *part = parts->boxes; part < end; part++)
            add_part(level, part);
    }
    return true;
}

static uint64_t even_bits(uint64_t bits) {
    static const uint64_t masks[] = {0x3333333333333333, 0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF,
                                     0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};
    bits &= 0x5555555555555555;
    for (int i = 0; i < 5; i++)
        bits = (bits | bits >> (1 << i)) & masks[i];
    return bits;
}

/* A texel is the region's if a child is. Sets the piece's box or, once it has them, its rows. */
static void halve_piece(const mt_region_level *from, mt_box cell, mt_piece *piece) {
    const int odd_x = mt_halves_unevenly(from->width), odd_y = mt_halves_unevenly(from->height);
    if (piece->rows)
        cell = piece->box;
    mt_region_window window;
    mt_open_window(
        from, piece->region,
        (mt_box){2 * cell.left, 2 * cell.top, 2 * cell.right + odd_x, 2 * cell.bottom + odd_y},
        (mt_wraps){0}, &window);
    if (!window.count)
        return;
    mt_window_row children[MT_WINDOW_SIDE];
    mt_find_window_rows(&window, children);
    for (int y = 0; y < mt_box_height(cell); y++) {
        mt_window_row any = children[2 * y] | children[2 * y + 1] | children[2 * y + 2 * odd_y];
        any |= any >> 1 | any >> 2 * odd_x;
        const uint64_t bits = (even_bits((uint64_t)any) | even_bits((uint64_t)(any >> 64)) << 32) &
                              mt_low_bits(mt_box_width(cell));
        if (piece->rows)
            piece->rows[y] = bits;
        else if (bits)
            piece->box = mt_box_around(
                piece->box, (mt_box){cell.left + __builtin_ctzll(bits), cell.top + y,
                                     cell.left + 64 - __builtin_clzll(bits), cell.top + y + 1});
    }
}

/* Bounds are scaled from level 0 each time: halving odd sides again and again would swell them. */
static bool make_next_level(mt_call *call, const mt_regions *regions, mt_region_level *level) {
    const mt_region_level *base = regions->levels;
    for (uint32_t i = 0; i < regions->count; i++) {
        const mt_box box = base->regions[i].bounds;
        level->regions[i] = (mt_region){{box.left * level->width / base->width,
                                         box.top * level->height / base->height,
                                         mt_ceil_div(box.right * level->width, base->width),
                                         mt_ceil_div(box.bottom * level->height, base->height)},
                                        .is_box = base->regions[i].is_box};
    }
    if (!cut_into_pieces(call, regions->count, level))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        if (pass && !allocate_rows(call, level))
            return false;
        for (const mt_region *r = level->regions; r < level->regions + regions->count; r++) {
            const mt_box all = r->is_box ? (mt_box){0} : mt_pieces_under(r, r->bounds);
            for (int row = 0; row < all.bottom; row++)
                for (int column = 0; column < all.right; column++)
                    halve_piece(level - 1, cell_of(r, column, row),
                                mt_piece_at(level, r, column, row));
        }
    }
    return true;
}

/* Marks a piece's texels, and drops its rows if they are full. */
static bool cover(mt_call *call, const mt_region_level *base, mt_region_level *level,
                  mt_piece *piece) {
    const mt_box box = piece->box;
    bool full = true;
    for (int y = box.top; y < box.bottom; y++) {
        const uint64_t bits = mt_piece_row(piece, y),
                       again = bits & mt_bits_at(&level->covered, box.left, y);
        full &= bits == mt_low_bits(mt_box_width(box));
        mt_set_bits(&level->covered, box.left, y, bits);
        if (!again)
            continue;
        if (!level->shared.words &&
            !mt_allocate_bitmap(call, level->width, level->height, &level->shared))
            return false;
        mt_set_bits(&level->shared, box.left, y, again);
    }
    if (full)
        piece->rows = NULL;
    const mt_box exact = base->regions[piece->region].bounds;
    piece->is_whole = level->regions[piece->region].is_box &&
                      box.left * base->width >= exact.left * level->width &&
                      box.right * base->width <= exact.right * level->width &&
                      box.top * base->height >= exact.top * level->height &&
                      box.bottom * base->height <= exact.bottom * level->height;
    piece->first_texel = level->texel_count;
    level->texel_count += mt_box_area(box);
    return true;
}

bool mt_make_regions(mt_call *call, const mt_region_boxes *parts, int width, int height,
                     mt_regions *regions) {
    *regions = (mt_regions){parts->region_count, mt_allocate(call, parts->region_count)};
    if (!regions->opaque)
        return false;
    memset(regions->opaque, false, regions->count);
    for (int i = 0;; i++, width = mt_max(width / 2, 1), height = mt_max(height / 2, 1)) {
        mt_region_level *level = &regions->levels[regions->level_count++];
        *level = (mt_region_level){width, height,
                                   mt_allocate(call, regions->count * sizeof *level->regions)};
        if (!level->regions || !mt_allocate_bitmap(call, width, height, &level->covered) ||
            !(i ? make_next_level(call, regions, level) : make_level_0(call, parts, level)))
            return false;
        for (size_t p = 0; p < level->piece_count; p++)
            if (!cover(call, regions->levels, level, &level->pieces[p]))
                return false;
        if (regions->last_apart == i - 1 && !level->shared.words)
            regions->last_apart = i;
        if (width * height == 1 || (uint32_t)(width * height) < regions->count)
            return true;
    }
}

void mt_release_regions(mt_call *call, const mt_regions *regions) {
    for (int i = regions->level_count; i-- > 0;) {
        const mt_region_level *level = &regions->levels[i];
        const void *blocks[] = {level->shared.words, level->rows, level->pieces,
                                level->covered.words, level->regions};
        for (size_t b = 0; b < MT_COUNT(blocks); b++)
            mt_release(call, blocks[b]);
    }
    mt_release(call, regions->opaque);
}

size_t mt_mark_region(const mt_region_level *level, uint32_t region, mt_box box,
                      const mt_bitmap *bitmap) {
    const mt_region *own = &level->regions[region];
    const mt_box under = mt_pieces_under(own, mt_box_overlap(box, own->bounds));
    size_t count = 0;
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, own, column, row);
            const mt_box seen = mt_box_overlap(box, piece->box);
            for (int y = seen.top; seen.left < seen.right && y < seen.bottom; y++) {
                const uint64_t bits = mt_piece_row_in(piece, seen, y);
                mt_set_bits(bitmap, seen.left - box.left, y - box.top, bits);
                count += (size_t)(piece->rows ? __builtin_popcountll(bits) : mt_box_width(seen));
            }
        }
    }
    return count;
}
