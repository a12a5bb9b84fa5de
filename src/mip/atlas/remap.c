#include "mip/atlas/remap.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "base/vector.h"
#include "mip/atlas/gutter.h"

/* A remap is held as an RGBA16 image of these, so that mt_fill_gutters can extend it. */
typedef struct remap_entry {
    uint16_t x, y;   /* the texel to read */
    uint32_t region; /* the one that has that texel */
} remap_entry;

static remap_entry *remap_row(const mt_image *remap, int y) {
    return (remap_entry *)mt_row(remap, y);
}

/* Grouping */

/* The border that a region reserves around its texels. It is one wider than a pass's reach because,
 * along an odd side, neighbouring texels have texels of level 0 in common. */
enum { BORDER = MT_PASS_REACH + 1 };
_Static_assert(MT_PIECE_SIDE + 2 * BORDER <= 64, "a row and its border must fit a word");

/* A row of a piece's mask, widened by the border. Bit 0 is BORDER texels left of the piece. */
static uint64_t bordered_mask(const mt_piece *piece, int y) {
    uint64_t bits = mt_piece_mask(piece, y);
    for (int i = 0; i < 2 * BORDER; i++)
        bits |= bits << 1;
    return bits;
}

/* The origin of `reserved` is BORDER texels above and to the left of the level's. */
static bool is_free(const mt_bitmap *reserved, const mt_piece *piece) {
    for (int y = piece->box.top; y < piece->box.bottom; y++) {
        const uint64_t bits = bordered_mask(piece, y);
        for (int row = y; row <= y + 2 * BORDER; row++)
            if (mt_bits_at(reserved, piece->box.left, row) & bits)
                return false;
    }
    return true;
}

static void reserve(const mt_bitmap *reserved, const mt_piece *piece) {
    for (int y = piece->box.top; y < piece->box.bottom; y++) {
        const uint64_t bits = bordered_mask(piece, y);
        for (int row = y; row <= y + 2 * BORDER; row++)
            mt_set_bits(reserved, piece->box.left, row, bits);
    }
}

/* Reserves a region's texels and their border, unless any of them is reserved already. */
static bool try_to_reserve(const mt_bitmap *reserved, const mt_region_level *shapes,
                           const mt_region *region) {
    const mt_piece *pieces = &shapes->pieces[region->first_piece];
    const size_t count = mt_piece_count(region);
    for (size_t i = 0; i < count; i++)
        if (!is_free(reserved, &pieces[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        reserve(reserved, &pieces[i]);
    return true;
}

/* A greedy colouring: each group takes every region that still fits, and passes on the rest. */
uint32_t mt_group_distant_regions(mt_call *call, const mt_regions *regions, int level,
                                  uint32_t *groups) {
    const mt_region_level *shapes = &regions->levels[level];
    mt_bitmap reserved;
    if (!mt_allocate_bitmap(call, shapes->width + 2 * BORDER, shapes->height + 2 * BORDER,
                            &reserved))
        return 0;
    memset(groups, 0, regions->count * sizeof *groups);
    uint32_t group = 0;
    for (bool any_left = true; any_left; group++) {
        any_left = false;
        mt_clear_bitmap(&reserved);
        for (uint32_t i = 0; i < regions->count; i++) {
            if (groups[i] == group && !try_to_reserve(&reserved, shapes, &shapes->regions[i])) {
                groups[i]++;
                any_left = true;
            }
        }
    }
    mt_release(call, reserved.words);
    return group;
}

/* Making a remap */

static void write_identity(void *remap, int first_row, int end_row) {
    const int width = ((const mt_image *)remap)->width;
    for (int y = first_row; y < end_row; y++) {
        remap_entry *row = remap_row(remap, y);
        for (int x = 0; x < width; x++)
            row[x] = (remap_entry){.x = (uint16_t)x, .y = (uint16_t)y};
    }
}

static void label_piece(const mt_image *remap, const mt_piece *piece) {
    for (int y = piece->box.top; y < piece->box.bottom; y++)
        for (uint64_t bits = mt_piece_mask(piece, y); bits; bits &= bits - 1)
            remap_row(remap, y)[piece->box.left + __builtin_ctzll(bits)].region = piece->region;
}

bool mt_make_remap(mt_call *call, const mt_bitmap *covered, const mt_region_level *shapes,
                   mt_wraps wraps, mt_image *remap) {
    *remap = (mt_image){
        .width = covered->width, .height = covered->height, .format = MULTUM_FORMAT_RGBA16};
    if (!mt_allocate_image(call, remap) ||
        !mt_for_bands(call, remap->width, remap->height, write_identity, remap))
        return false;
    for (size_t i = 0; shapes && i < shapes->piece_count; i++)
        label_piece(remap, &shapes->pieces[i]);
    return mt_fill_gutters(call, remap, covered, NULL, wraps);
}

/* The texels of level 0 from which a box filter makes a box of `level`. */
static mt_box box_on_level_0(const mt_regions *regions, int level, mt_box box) {
    while (level-- > 0) {
        const int width = regions->levels[level].width;
        const int height = regions->levels[level].height;
        box = (mt_box){.left = 2 * box.left,
                       .top = 2 * box.top,
                       .right = mt_min(2 * box.right + mt_halves_unevenly(width), width),
                       .bottom = mt_min(2 * box.bottom + mt_halves_unevenly(height), height)};
    }
    return box;
}

/* The first entry in `box` that reads from `region`. The callers' boxes always have one. */
static remap_entry first_entry_of(const mt_image *remap, mt_box box, uint32_t region) {
    for (int y = box.top; y < box.bottom; y++) {
        const remap_entry *row = remap_row(remap, y);
        for (int x = box.left; x < box.right; x++)
            if (row[x].region == region)
                return row[x];
    }
    return remap_row(remap, box.top)[box.left];
}

/* Replaces each entry of another region with the last one met of `own`'s region. */
static void claim_box(const mt_image *remap, mt_box box, remap_entry own) {
    for (int y = box.top; y < box.bottom; y++) {
        remap_entry *row = remap_row(remap, y);
        for (int x = box.left; x < box.right; x++) {
            if (row[x].region == own.region)
                own = row[x];
            else
                row[x] = own;
        }
    }
}

void mt_claim_support(const mt_regions *regions, int level, const mt_piece *piece,
                      const mt_image *remap) {
    const mt_box all = {0, 0, regions->levels[level].width, regions->levels[level].height};
    for (int y = piece->box.top; y < piece->box.bottom; y++) {
        for (uint64_t bits = mt_piece_mask(piece, y); bits;) {
            int x;
            const int count = mt_take_run(&bits, &x);
            const mt_box run = mt_box_moved((mt_box){0, 0, count, 1}, piece->box.left + x, y);
            const mt_box reached = mt_box_overlap(all, mt_box_grown(run, MT_PASS_REACH));
            const remap_entry own =
                first_entry_of(remap, box_on_level_0(regions, level, run), piece->region);
            claim_box(remap, box_on_level_0(regions, level, reached), own);
        }
    }
}

/* Applying one */

typedef struct remap_job {
    const mt_image *remap, *from, *to;
} remap_job;

/* Along one axis, finds the image's texels whose centres lie in texel `target` of the remap, and
 * returns the nearest of them to `index`. If there is none, returns the one under its centre. */
static int nearest_within(int target, int remap_side, int side, int index) {
    const int64_t first = (2LL * target * side + remap_side - 1) / (2 * remap_side);
    const int64_t last = (2LL * (target + 1) * side + remap_side - 1) / (2 * remap_side) - 1;
    if (last < first)
        return (int)((2LL * target + 1) * side / (2 * remap_side));
    return mt_clamp(index, (int)first, (int)last);
}

MT_INLINE void remap_one_row(const remap_job *job, mt_rows from, int y) {
    const mt_image remap = *job->remap;
    const int width = job->to->width;
    const int height = job->to->height;
    const int remap_y = (int)((2LL * y + 1) * remap.height / (2 * height));
    const remap_entry *row = remap_row(&remap, remap_y);
    uint8_t *to = mt_row(job->to, y);
    if (width == remap.width && height == remap.height) {
        for (int x = 0; x < width; x++)
            memcpy(to + x * from.size, mt_rows_texel(from, row[x].x, row[x].y), from.size);
        return;
    }
    for (int x = 0; x < width; x++) {
        const int remap_x =
            (int)((2U * (unsigned)x + 1) * (unsigned)remap.width / (2U * (unsigned)width));
        const remap_entry entry = row[remap_x];
        const int from_x = entry.x == remap_x ? x : nearest_within(entry.x, remap.width, width, x);
        const int from_y =
            entry.y == remap_y ? y : nearest_within(entry.y, remap.height, height, y);
        memcpy(to + x * from.size, mt_rows_texel(from, from_x, from_y), from.size);
    }
}

static void remap_rows(void *argument, int first_row, int end_row) {
    const remap_job *job = argument;
    mt_rows from = mt_rows_of(job->from);
    for (int y = first_row; y < end_row; y++)
        MT_WITH_SIZE(from.size, remap_one_row(job, from, y));
}

bool mt_apply_remap(mt_call *call, const mt_image *remap, const mt_image *from, mt_image *to) {
    *to = *from;
    remap_job job = {.remap = remap, .from = from, .to = to};
    return mt_allocate_image(call, to) &&
           mt_for_bands(call, to->width, to->height, remap_rows, &job);
}
