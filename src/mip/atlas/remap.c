#include "mip/atlas/remap.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "base/vector.h"
#include "mip/atlas/gutter.h"

typedef struct stand_in {
    uint16_t x, y;
    uint32_t region;
} stand_in;

static stand_in *map_row(const mt_image *map, int y) {
    return (stand_in *)mt_row(map, y);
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

/* On an odd side, neighbours have texels in common. */
enum { BORDER = MT_PASS_REACH + 1 };
_Static_assert(MT_PIECE_SIDE + 2 * BORDER <= 64, "a row and its border must fit a word");

/* Either tests what lies around a piece's texels, or takes it. */
static bool meets_or_takes(const mt_bitmap *taken, const mt_piece *piece, bool takes) {
    const mt_box box = piece->box;
    uint64_t met = 0;
    for (int y = box.top; y < box.bottom; y++) {
        uint64_t around = mt_piece_row(piece, y);
        for (int i = 0; i < 2 * BORDER; i++)
            around |= around << 1;
        for (int row = y; row <= y + 2 * BORDER; row++) {
            met |= mt_bits_at(taken, box.left, row) & around;
            mt_set_bits(taken, box.left, row, takes ? around : 0);
        }
    }
    return met;
}

uint32_t mt_sort_into_layers(mt_call *call, const mt_regions *regions, int level,
                             uint32_t *layers) {
    const mt_region_level *l = &regions->levels[level];
    mt_bitmap taken;
    if (!mt_allocate_bitmap(call, l->width + 2 * BORDER, l->height + 2 * BORDER, &taken))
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
    return layer;
}

static void map_rows(void *map, int first_row, int end_row) {
    const int width = ((const mt_image *)map)->width;
    for (int y = first_row; y < end_row; y++) {
        stand_in *row = map_row(map, y);
        for (int x = 0; x < width; x++)
            row[x] = (stand_in){(uint16_t)x, (uint16_t)y, 0};
    }
}

static void label_piece(const mt_image *map, const mt_piece *piece) {
    for (int y = piece->box.top; y < piece->box.bottom; y++)
        for (uint64_t bits = mt_piece_row(piece, y); bits; bits &= bits - 1)
            map_row(map, y)[piece->box.left + __builtin_ctzll(bits)].region = piece->region;
}

bool mt_map_stand_ins(mt_call *call, const mt_bitmap *covered, const mt_region_level *regions,
                      mt_wraps wraps, mt_image *map) {
    *map = (mt_image){
        .width = covered->width, .height = covered->height, .format = MULTUM_FORMAT_RGBA16};
    if (!mt_allocate_image(call, map) ||
        !mt_for_bands(call, map->width, map->height, map_rows, map))
        return false;
    for (size_t i = 0; regions && i < regions->piece_count; i++)
        label_piece(map, &regions->pieces[i]);
    return mt_fill_gutters(call, map, covered, NULL, wraps);
}

static stand_in first_own(const mt_image *map, mt_box box, uint32_t region) {
    for (int y = box.top; y < box.bottom; y++)
        for (const stand_in *s = map_row(map, y) + box.left; s < map_row(map, y) + box.right; s++)
            if (s->region == region)
                return *s;
    return map_row(map, box.top)[box.left]; /* never: a region covers part of each of its texels */
}

static void claim_box(const mt_image *map, mt_box box, stand_in own) {
    for (int y = box.top; y < box.bottom; y++) {
        stand_in *row = map_row(map, y);
        for (int x = box.left; x < box.right; x++)
            if (row[x].region == own.region)
                own = row[x];
            else
                row[x] = own;
    }
}

void mt_claim_stand_ins(const mt_regions *regions, int level, const mt_piece *piece,
                        const mt_image *map) {
    const mt_box all = {0, 0, regions->levels[level].width, regions->levels[level].height};
    for (int y = piece->box.top; y < piece->box.bottom; y++) {
        for (uint64_t bits = mt_piece_row(piece, y); bits;) {
            int x;
            const int count = mt_take_run(&bits, &x);
            const mt_box run = mt_box_moved((mt_box){0, 0, count, 1}, piece->box.left + x, y);
            claim_box(
                map,
                support_of(regions, level, mt_box_overlap(all, mt_box_grown(run, MT_PASS_REACH))),
                first_own(map, support_of(regions, level, run), piece->region));
        }
    }
}

typedef struct mapping {
    const mt_image *map, *from, *to;
} mapping;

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
           mt_for_bands(call, to->width, to->height, apply_rows, &(mapping){map, from, to});
}
