/* Builds the regions' shapes on every level from the boxes of level 0.
 *
 * On each level, every region's bounds are cut into pieces. A rectangle's pieces are then complete.
 * Any other shape takes two passes: the first finds each piece's tight box, which says how much
 * memory its mask needs, and the second fills the mask. Level 0's masks come from the boxes, and a
 * smaller level's are the OR of each texel's children. Last, the pieces are drawn into the level's
 * `covered` bitmap, and a texel that is drawn twice is `shared`. */
#include "mip/atlas/regions.h"

#include "base/memory.h"
#include "mip/atlas/window.h"

/* The square of a region's grid that a piece lies in, clipped to the region's bounds. */
static mt_box grid_square(const mt_region *region, int column, int row) {
    const int left = region->bounds.left + column * MT_PIECE_SIDE;
    const int top = region->bounds.top + row * MT_PIECE_SIDE;
    return mt_box_overlap(region->bounds,
                          (mt_box){left, top, left + MT_PIECE_SIDE, top + MT_PIECE_SIDE});
}

/* Allocates the level's pieces. A rectangle's fill their squares, and all others start empty. */
static bool cut_into_pieces(mt_call *call, uint32_t region_count, mt_region_level *level) {
    for (uint32_t i = 0; i < region_count; i++) {
        level->regions[i].first_piece = level->piece_count;
        level->piece_count += mt_piece_count(&level->regions[i]);
    }
    level->pieces = mt_allocate(call, level->piece_count * sizeof *level->pieces);
    if (!level->pieces)
        return false;
    mt_piece *piece = level->pieces;
    for (uint32_t i = 0; i < region_count; i++) {
        const mt_region *region = &level->regions[i];
        const mt_box grid = mt_pieces_under(region, region->bounds);
        for (int row = 0; row < grid.bottom; row++) {
            for (int column = 0; column < grid.right; column++, piece++) {
                *piece = (mt_piece){.region = i};
                if (region->is_box)
                    piece->box = grid_square(region, column, row);
            }
        }
    }
    return true;
}

/* Gives an empty mask to each piece whose region is not a rectangle. */
static bool allocate_masks(mt_call *call, mt_region_level *level) {
    const mt_piece *end = level->pieces + level->piece_count;
    size_t rows = 0;
    for (const mt_piece *piece = level->pieces; piece < end; piece++)
        if (!level->regions[piece->region].is_box)
            rows += (size_t)mt_box_height(piece->box);
    level->masks = mt_allocate_zeroed(call, rows * sizeof *level->masks);
    if (!level->masks)
        return false;
    uint64_t *next = level->masks;
    for (mt_piece *piece = level->pieces; piece < end; piece++) {
        if (!level->regions[piece->region].is_box) {
            piece->mask = next;
            next += mt_box_height(piece->box);
        }
    }
    return true;
}

/* Grows the pieces under a box to hold it and, if they have masks yet, sets its bits in those. */
static void add_box(const mt_region_level *level, const mt_region_box *given) {
    const mt_region *region = &level->regions[given->region];
    if (region->is_box)
        return;
    const mt_box under = mt_pieces_under(region, given->box);
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            mt_piece *piece = mt_piece_at(level, region, column, row);
            const mt_box box = mt_box_overlap(given->box, grid_square(region, column, row));
            piece->box = mt_box_around(piece->box, box);
            if (!piece->mask)
                continue;
            const uint64_t bits = mt_low_bits(mt_box_width(box)) << (box.left - piece->box.left);
            for (int y = box.top; y < box.bottom; y++)
                piece->mask[y - piece->box.top] |= bits;
        }
    }
}

static void add_boxes(const mt_region_level *level, const mt_region_boxes *boxes) {
    for (size_t i = 0; i < boxes->count; i++)
        add_box(level, &boxes->boxes[i]);
}

static bool shape_level_0(mt_call *call, const mt_region_boxes *boxes, mt_region_level *level) {
    memset(level->regions, 0, boxes->region_count * sizeof *level->regions);
    for (size_t i = 0; i < boxes->count; i++) {
        mt_region *region = &level->regions[boxes->boxes[i].region];
        region->is_box = mt_box_is_empty(region->bounds); /* only until a second box comes */
        region->bounds = mt_box_around(region->bounds, boxes->boxes[i].box);
    }
    if (!cut_into_pieces(call, boxes->region_count, level))
        return false;
    add_boxes(level, boxes); /* finds the pieces' boxes */
    if (!allocate_masks(call, level))
        return false;
    add_boxes(level, boxes); /* fills their masks */
    return true;
}

/* Gathers bits 0, 2, 4 ... 62 into the low 32 bits, as when decoding a Morton code. */
static uint64_t even_bits(uint64_t bits) {
    static const uint64_t masks[] = {0x3333333333333333, 0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF,
                                     0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};
    bits &= 0x5555555555555555;
    for (size_t i = 0; i < MT_COUNT(masks); i++)
        bits = (bits | bits >> (1 << i)) & masks[i];
    return bits;
}

/* Finds the texels of `square` that have a child of the piece's region on the `finer` level. Grows
 * the piece's box to hold them or, if it has a mask yet, fills that. */
static void shape_piece(const mt_region_level *finer, mt_box square, mt_piece *piece) {
    /* Along an odd side a texel has three children, not two. */
    const int odd_x = mt_halves_unevenly(finer->width);
    const int odd_y = mt_halves_unevenly(finer->height);
    const mt_box box = piece->mask ? piece->box : square;
    const mt_box under = {2 * box.left, 2 * box.top, 2 * box.right + odd_x, 2 * box.bottom + odd_y};
    mt_region_window window;
    mt_open_window(finer, piece->region, under, (mt_wraps){0}, &window);
    if (!window.slice_count)
        return;
    mt_window_mask children[MT_WINDOW_SIDE];
    mt_find_window_mask(&window, children);
    for (int y = 0; y < mt_box_height(box); y++) {
        mt_window_mask any = children[2 * y] | children[2 * y + 1] | children[2 * y + 2 * odd_y];
        any |= any >> 1 | any >> 2 * odd_x;
        const uint64_t bits = (even_bits((uint64_t)any) | even_bits((uint64_t)(any >> 64)) << 32) &
                              mt_low_bits(mt_box_width(box));
        if (piece->mask) {
            piece->mask[y] = bits;
        } else if (bits) {
            const mt_box row = {__builtin_ctzll(bits), y, 64 - __builtin_clzll(bits), y + 1};
            piece->box = mt_box_around(piece->box, mt_box_moved(row, box.left, box.top));
        }
    }
}

static void shape_pieces(const mt_region_level *level, uint32_t region_count) {
    for (uint32_t i = 0; i < region_count; i++) {
        const mt_region *region = &level->regions[i];
        if (region->is_box)
            continue;
        const mt_box grid = mt_pieces_under(region, region->bounds);
        for (int row = 0; row < grid.bottom; row++)
            for (int column = 0; column < grid.right; column++)
                shape_piece(level - 1, grid_square(region, column, row),
                            mt_piece_at(level, region, column, row));
    }
}

static bool shape_smaller_level(mt_call *call, const mt_regions *regions, mt_region_level *level) {
    /* Bounds are scaled from level 0, because rounding them outwards at each level would add up. */
    const mt_region_level *base = &regions->levels[0];
    for (uint32_t i = 0; i < regions->count; i++) {
        const mt_box exact = base->regions[i].bounds;
        const mt_box bounds = {.left = exact.left * level->width / base->width,
                               .top = exact.top * level->height / base->height,
                               .right = mt_ceil_div(exact.right * level->width, base->width),
                               .bottom = mt_ceil_div(exact.bottom * level->height, base->height)};
        level->regions[i] = (mt_region){.bounds = bounds, .is_box = base->regions[i].is_box};
    }
    if (!cut_into_pieces(call, regions->count, level))
        return false;
    shape_pieces(level, regions->count); /* finds the pieces' boxes */
    if (!allocate_masks(call, level))
        return false;
    shape_pieces(level, regions->count); /* fills their masks */
    return true;
}

/* Whether the piece lies wholly inside a rectangular region's exact edges, those of level 0. */
static bool is_fully_covered(const mt_region_level *base, const mt_region_level *level,
                             const mt_piece *piece) {
    const mt_box box = piece->box;
    const mt_box exact = base->regions[piece->region].bounds;
    return base->regions[piece->region].is_box &&
           box.left * base->width >= exact.left * level->width &&
           box.right * base->width <= exact.right * level->width &&
           box.top * base->height >= exact.top * level->height &&
           box.bottom * base->height <= exact.bottom * level->height;
}

/* Adds a piece to the level's `covered` and `shared` bitmaps, and drops its mask if it is full. */
static bool draw_piece(mt_call *call, mt_region_level *level, mt_piece *piece) {
    const mt_box box = piece->box;
    bool fills_box = true;
    for (int y = box.top; y < box.bottom; y++) {
        const uint64_t bits = mt_piece_mask(piece, y);
        const uint64_t shared = bits & mt_bits_at(&level->covered, box.left, y);
        fills_box &= bits == mt_low_bits(mt_box_width(box));
        mt_set_bits(&level->covered, box.left, y, bits);
        if (!shared)
            continue;
        if (!level->shared.words &&
            !mt_allocate_bitmap(call, level->width, level->height, &level->shared))
            return false;
        mt_set_bits(&level->shared, box.left, y, shared);
    }
    if (fills_box)
        piece->mask = NULL;
    return true;
}

static bool add_level(mt_call *call, const mt_region_boxes *boxes, int width, int height,
                      mt_regions *regions) {
    const int index = regions->level_count++;
    mt_region_level *level = &regions->levels[index];
    *level = (mt_region_level){.width = width, .height = height};
    level->regions = mt_allocate(call, regions->count * sizeof *level->regions);
    if (!level->regions || !mt_allocate_bitmap(call, width, height, &level->covered))
        return false;
    const bool shaped =
        index == 0 ? shape_level_0(call, boxes, level) : shape_smaller_level(call, regions, level);
    if (!shaped)
        return false;
    for (size_t i = 0; i < level->piece_count; i++) {
        mt_piece *piece = &level->pieces[i];
        if (!draw_piece(call, level, piece))
            return false;
        piece->is_fully_covered = is_fully_covered(&regions->levels[0], level, piece);
        piece->first_texel = level->texel_count;
        level->texel_count += mt_box_area(piece->box);
    }
    if (regions->last_apart == index - 1 && !level->shared.words)
        regions->last_apart = index;
    return true;
}

bool mt_make_regions(mt_call *call, const mt_region_boxes *boxes, int width, int height,
                     mt_regions *regions) {
    *regions = (mt_regions){.count = boxes->region_count};
    regions->opaque = mt_allocate_zeroed(call, regions->count * sizeof *regions->opaque);
    if (!regions->opaque)
        return false;
    while (add_level(call, boxes, width, height, regions)) {
        if (width * height == 1 || (uint32_t)(width * height) < regions->count)
            return true;
        width = mt_max(width / 2, 1);
        height = mt_max(height / 2, 1);
    }
    return false;
}

void mt_release_regions(mt_call *call, const mt_regions *regions) {
    for (int i = regions->level_count; i-- > 0;) {
        const mt_region_level *level = &regions->levels[i];
        mt_release(call, level->shared.words);
        mt_release(call, level->masks);
        mt_release(call, level->pieces);
        mt_release(call, level->covered.words);
        mt_release(call, level->regions);
    }
    mt_release(call, regions->opaque);
}

size_t mt_mark_region(const mt_region_level *level, uint32_t region, mt_box box,
                      const mt_bitmap *bitmap) {
    const mt_region *shape = &level->regions[region];
    const mt_box under = mt_pieces_under(shape, mt_box_overlap(box, shape->bounds));
    size_t count = 0;
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, shape, column, row);
            const mt_box overlap = mt_box_overlap(box, piece->box);
            if (mt_box_is_empty(overlap))
                continue;
            for (int y = overlap.top; y < overlap.bottom; y++) {
                const uint64_t bits = mt_piece_mask_in(piece, overlap, y);
                mt_set_bits(bitmap, overlap.left - box.left, y - box.top, bits);
                count += (size_t)(piece->mask ? __builtin_popcountll(bits) : mt_box_width(overlap));
            }
        }
    }
    return count;
}
