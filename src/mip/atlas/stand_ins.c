#include "mip/atlas/stand_ins.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "mip/atlas/gutter.h"

typedef struct stand_in {
    uint16_t x, y;
    uint32_t region;
} stand_in;

static stand_in *map_row(const mt_image *map, int y) {
    return (stand_in *)mt_row(map, y);
}

bool mt_supports_overlap(const mt_regions *regions, int level) {
    bool odd = false;
    for (const mt_region_level *l = regions->levels; l < regions->levels + level; l++)
        odd |= mt_halves_unevenly(l->width) || mt_halves_unevenly(l->height);
    return odd;
}

/* The texels of level 0 that a box filter takes into `box`. */
static mt_box support_of(const mt_regions *regions, int level, mt_box box) {
    while (level-- > 0) {
        const mt_region_level *l = &regions->levels[level];
        box = (mt_box){2 * box.left, 2 * box.top,
                       mt_min(2 * box.right + mt_halves_unevenly(l->width), l->width),
                       mt_min(2 * box.bottom + mt_halves_unevenly(l->height), l->height)};
    }
    return box;
}

/* Supports overlap only between neighbours. Either tests the texels around a piece, or takes its
 * own. */
static bool meets_or_takes(const mt_bitmap *taken, const mt_piece *piece, bool takes) {
    const mt_box box = piece->box;
    uint64_t met = 0;
    for (int y = box.top; y < box.bottom; y++) {
        const uint64_t own = mt_piece_row(piece, y);
        if (takes)
            mt_set_bits(taken, box.left + 1, y + 1, own);
        for (int row = y; !takes && row < y + 3; row++)
            met |= mt_bits_at(taken, box.left, row) & (own | own << 1 | own << 2);
    }
    return met;
}

int mt_sort_into_layers(mt_call *call, const mt_regions *regions, int level, uint32_t *layers) {
    const mt_region_level *l = &regions->levels[level];
    mt_bitmap taken; /* with a border of one texel */
    if (!mt_allocate_bitmap(call, l->width + 2, l->height + 2, &taken))
        return 0;
    memset(layers, 0, regions->count * sizeof *layers);
    uint32_t layer = 0;
    for (bool more = true; more; layer++) {
        more = false;
        mt_clear_bitmap(&taken);
        for (uint32_t i = 0; i < regions->count; i++) {
            if (layers[i] != layer)
                continue;
            const mt_region *region = &l->regions[i];
            const mt_piece *first = &l->pieces[region->first_piece],
                           *end = first + mt_box_area(mt_pieces_under(region, region->bounds));
            bool meets = false;
            for (const mt_piece *piece = first; !meets && piece < end; piece++)
                meets = meets_or_takes(&taken, piece, false);
            for (const mt_piece *piece = first; !meets && piece < end; piece++)
                meets_or_takes(&taken, piece, true);
            layers[i] += meets, more |= meets;
        }
    }
    mt_release(call, taken.words);
    return (int)layer;
}

typedef struct mapping {
    const mt_region_level *level;
    const mt_image *map, *from, *to;
} mapping;

static void map_piece(void *argument, int index, int worker) {
    (void)worker;
    const mapping *job = argument;
    const mt_piece piece = job->level->pieces[index];
    for (int y = piece.box.top; y < piece.box.bottom; y++) {
        stand_in *row = map_row(job->map, y);
        for (uint64_t bits = mt_piece_row(&piece, y); bits;) {
            int start;
            const int count = mt_take_run(&bits, &start), left = piece.box.left + start;
            for (int x = left; x < left + count; x++)
                row[x] = (stand_in){(uint16_t)x, (uint16_t)y, piece.region};
        }
    }
}

bool mt_map_stand_ins(mt_call *call, const mt_regions *regions, mt_wraps wraps, mt_image *map) {
    const mt_region_level *base = regions->levels;
    *map = (mt_image){.width = base->width, .height = base->height, .format = MULTUM_FORMAT_RGBA16};
    return mt_allocate_image(call, map) &&
           mt_parallel_for(call, mt_workers_for(call, base->texel_count), (int)base->piece_count,
                           map_piece, &(mapping){base, map}) &&
           mt_fill_gutters(call, map, &base->covered, NULL, wraps);
}

static stand_in first_own(const mt_image *map, mt_box box, uint32_t region) {
    for (int y = box.top; y < box.bottom; y++)
        for (const stand_in *s = map_row(map, y) + box.left; s < map_row(map, y) + box.right; s++)
            if (s->region == region)
                return *s;
    return map_row(map, box.top)[box.left]; /* never: a region covers part of each of its texels */
}

void mt_claim_stand_ins(const mt_regions *regions, int level, const mt_piece *piece,
                        const mt_image *map) {
    for (int y = piece->box.top; y < piece->box.bottom; y++) {
        for (uint64_t bits = mt_piece_row(piece, y); bits; bits &= bits - 1) {
            const int x = piece->box.left + __builtin_ctzll(bits);
            const mt_box box = support_of(regions, level, (mt_box){x, y, x + 1, y + 1});
            stand_in own = first_own(map, box, piece->region);
            for (int row = box.top; row < box.bottom; row++)
                for (stand_in *s = map_row(map, row) + box.left; s < map_row(map, row) + box.right;
                     s++)
                    if (s->region == piece->region)
                        own = *s;
                    else
                        *s = own;
        }
    }
}

/* Of the texels along an axis whose centres lie over texel `at` of the map, the nearest to `i`. */
static int nearest_over(int at, int map_side, int side, int i) {
    const int64_t first = (2LL * at * side + map_side - 1) / (2 * map_side),
                  last = (2LL * (at + 1) * side + map_side - 1) / (2 * map_side) - 1;
    return last < first ? (int)((2LL * at + 1) * side / (2 * map_side))
                        : mt_clamp(i, (int)first, (int)last);
}

MT_INLINE void apply_row(const mapping *job, mt_rows from, int y) {
    const mt_image map = *job->map;
    const int width = job->to->width, height = job->to->height;
    const bool same = width == map.width && height == map.height;
    const int map_y = (int)((2LL * y + 1) * map.height / (2 * height));
    const stand_in *row = map_row(&map, map_y);
    uint8_t *to = mt_row(job->to, y);
    for (int x = 0; same && x < width; x++)
        memcpy(to + x * from.size, mt_rows_from(from, row[x].x, row[x].y).data, from.size);
    for (int x = 0; !same && x < width; x++) {
        const int map_x =
            (int)((2U * (unsigned)x + 1) * (unsigned)map.width / (2U * (unsigned)width));
        const stand_in s = row[map_x];
        memcpy(to + x * from.size,
               mt_rows_from(from, s.x == map_x ? x : nearest_over(s.x, map.width, width, x),
                            s.y == map_y ? y : nearest_over(s.y, map.height, height, y))
                   .data,
               from.size);
    }
}

static void apply_rows(void *argument, int first_row, int end_row) {
    const mapping *job = argument;
    mt_rows from = mt_rows_of(job->from);
    for (int y = first_row; y < end_row; y++)
        MT_WITH_SIZE(from.size, apply_row(job, from, y))
}

bool mt_apply_stand_ins(mt_call *call, const mt_image *map, const mt_image *from, mt_image *to) {
    *to = *from;
    return mt_allocate_image(call, to) &&
           mt_for_bands(call, to->width, to->height, apply_rows, &(mapping){NULL, map, from, to});
}
