/* Lays out a tile's planes, and copies texels between them and the images. */
#include "mip/coverage/tile.h"

#include "mip/coverage/kernels.h"

#include <string.h>

/* The texels from `start` to `end` - 1 along one axis of a level. */
typedef struct interval {
    int start, end;
} interval;

/* The tile is its zone's box, and an overlap at each end where there are readable texels. */
static mt_coverage_axis plan_axis(interval box, interval readable, int side, int finer_side,
                                  multum_wrap wrap) {
    const int box_size = box.end - box.start;
    const int readable_size = readable.end - readable.start;
    const multum_wrap load_wrap = readable_size == side ? wrap : MULTUM_WRAP_CLAMP;
    const bool holds_all = box_size == readable_size;
    const bool crosses_seams = !holds_all && load_wrap == MULTUM_WRAP_REPEAT;
    const int before = crosses_seams || box.start > readable.start ? MT_COVERAGE_OVERLAP : 0;
    const int after = crosses_seams || box.end < readable.end ? MT_COVERAGE_OVERLAP : 0;
    return (mt_coverage_axis){
        .start = box.start - before,
        .size = before + box_size + after,
        .own_start = 1 + before,
        .own_end = 1 + before + box_size,
        .wrap = holds_all ? load_wrap : MULTUM_WRAP_CLAMP,
        .load_wrap = load_wrap,
        .stretch = finer_side > 2 * side ? 1 / (float)side : 0,
    };
}

/* The finer texels under a tile and its border: two for each, and one that an odd side adds. */
static int finer_size(int size) {
    return 2 * (size + 2) + 1;
}

/* Returns the floats that the planes need. With `memory`, also points the planes into it. */
static size_t lay_out_planes(mt_coverage_tile *tile, float *memory) {
    const size_t stride = mt_round_up((size_t)tile->x.size + 2, MT_MAX_LANES) + MT_MAX_LANES;
    const size_t area = stride * ((size_t)tile->y.size + 2);
    const struct {
        float **plane;
        size_t floats;
    } layout[] = {
        {&tile->target, area},
        {&tile->own, area},
        {&tile->alpha, area},
        {&tile->lower_bound, area},
        {&tile->upper_bound, area},
        {&tile->quantized, area},
        {&tile->best, area},
        {&tile->local_residual, area},
        {&tile->local_gradient, area},
        {&tile->scratch, area},
        {&tile->residuals, MT_MAX_BLENDS * area},
        {&tile->gradients, MT_MAX_BLENDS * area},
        {&tile->finer, 2 * stride * (size_t)finer_size(tile->y.size)},
        {&tile->image_row.data, 4 * stride},
    };
    size_t used = 0;
    for (size_t i = 0; i < MT_COUNT(layout); i++) {
        *layout[i].plane = memory ? memory + used : NULL;
        used += layout[i].floats;
    }
    tile->stride = (ptrdiff_t)stride;
    tile->image_row.stride = stride;
    return used;
}

static mt_coverage_tile largest_tile(const mt_image *level) {
    return (mt_coverage_tile){.x.size = mt_min(level->width, MT_COVERAGE_TILE_WIDTH),
                              .y.size = mt_min(level->height, MT_COVERAGE_TILE_HEIGHT)};
}

size_t mt_coverage_tile_floats(const mt_image *level) {
    mt_coverage_tile tile = largest_tile(level);
    return lay_out_planes(&tile, NULL);
}

size_t mt_coverage_tile_cells(const mt_image *level) {
    const mt_coverage_tile tile = largest_tile(level);
    return (size_t)(tile.x.size + 1) * (size_t)(tile.y.size + 1) + MT_MAX_LANES;
}

void mt_init_coverage_tile(mt_coverage_tile *tile, const mt_pyramid *pyramid, int level,
                           float *memory) {
    const mt_image *image = &pyramid->levels[level];
    const mt_image *finer = &pyramid->levels[level - 1];
    const mt_box box = tile->zone->box;
    const mt_box readable = tile->zone->readable;
    tile->x = plan_axis((interval){box.left, box.right}, (interval){readable.left, readable.right},
                        image->width, finer->width, pyramid->wrap_u);
    tile->y = plan_axis((interval){box.top, box.bottom}, (interval){readable.top, readable.bottom},
                        image->height, finer->height, pyramid->wrap_v);
    lay_out_planes(tile, memory);
}

/* Loads some columns of row `y`, less `offset`. Both may lie outside the image, and then wrap. */
static void load_row(const mt_coverage_tile *tile, mt_channel from, interval columns, int y,
                     float offset, float *to) {
    const struct mt_coverage_load_kernels *kernels =
        MT_KERNELS(mt_coverage_load_kernels, tile->cpu);
    const int width = from.image->width;
    const int row = mt_wrap_index(y, from.image->height, tile->y.load_wrap);
    const interval inside = {mt_max(columns.start, 0), mt_min(columns.end, width)};
    kernels->load(from, inside.start, row, inside.end - inside.start, offset,
                  to + inside.start - columns.start);

    int x = columns.start < inside.start ? columns.start : inside.end;
    while (x < columns.end) {
        const int source = mt_wrap_index(x, width, tile->x.load_wrap);
        if (source >= inside.start && source < inside.end) {
            to[x - columns.start] = to[source - columns.start];
            x++;
        } else { /* from the far side of a repeating image */
            const int count = mt_min(columns.end - x, width - source);
            kernels->load(from, source, row, count, offset, tile->image_row.data);
            memcpy(to + x - columns.start, tile->image_row.data, (size_t)count * sizeof *to);
            x += count;
        }
        if (x == inside.start)
            x = inside.end;
    }
}

void mt_load_finer_alpha(const mt_coverage_tile *tile, mt_channel from) {
    const mt_box readable = tile->zone->finer_readable;
    const mt_image cropped = mt_crop_to(*from.image, readable);
    const int left = 2 * (tile->x.start - 1) - readable.left;
    const int top = 2 * (tile->y.start - 1) - readable.top;
    const interval columns = {left, left + finer_size(tile->x.size)};
    for (int y = 0; y < finer_size(tile->y.size); y++)
        load_row(tile, (mt_channel){&cropped, from.index}, columns, top + y, tile->cutoff.value,
                 tile->finer + 2 * tile->stride * y);
}

void mt_load_coverage_target(const mt_coverage_tile *tile, const mt_image *target) {
    const mt_box readable = tile->zone->readable;
    const mt_image cropped = mt_crop_to(*target, readable);
    const int left = tile->x.start - readable.left;
    const int top = tile->y.start - readable.top;
    const interval columns = {left, left + tile->x.size};
    for (int y = 0; y < tile->y.size; y++)
        load_row(tile, (mt_channel){&cropped, 0}, columns, top + y, 0,
                 tile->target + (y + 1) * tile->stride + 1);
}

/* Consecutive own texels in one row. The position is from the corner of the zone's box. */
typedef struct texel_run {
    int x, y, count;
} texel_run;

/* Moves `run`, which starts zeroed, to the zone's next run. Returns false after the last. */
static bool next_run(const mt_zone *zone, texel_run *run) {
    const int width = mt_box_width(zone->box);
    run->x += run->count;
    for (; run->y < mt_box_height(zone->box); run->y++) {
        int end = width;
        if (zone->mask.words) {
            run->x = mt_find_bit(&zone->mask, run->x, width, run->y, true);
            end = mt_find_bit(&zone->mask, run->x, width, run->y, false);
        }
        run->count = end - run->x;
        if (run->count)
            return true;
        run->x = 0;
    }
    return false;
}

static ptrdiff_t index_of(const mt_coverage_tile *tile, texel_run run) {
    return (tile->y.own_start + run.y) * tile->stride + tile->x.own_start + run.x;
}

void mt_mark_own_texels(const mt_coverage_tile *tile) {
    memset(tile->own, 0, (size_t)((tile->y.size + 2) * tile->stride) * sizeof *tile->own);
    for (texel_run run = {0}; next_run(tile->zone, &run);) {
        float *own = tile->own + index_of(tile, run);
        for (int x = 0; x < run.count; x++)
            own[x] = 1;
    }
}

void mt_store_coverage_plane(const mt_coverage_tile *tile, const float *plane, float offset,
                             mt_channel to) {
    const struct mt_texel_kernels *kernels = MT_KERNELS(mt_texel_kernels, tile->cpu);
    const mt_coding coding = mt_raw_coding(to.image->format);
    const ptrdiff_t prefetch = MT_COVERAGE_PREFETCH_ROWS * to.image->pitch;
    const float stored_one = mt_sample_one(coding.sample);
    const mt_box box = tile->zone->box;
    const float *channels[4];
    for (size_t channel = 0; channel < 4; channel++)
        channels[channel] = tile->image_row.data + channel * tile->image_row.stride;
    float *values = tile->image_row.data + (size_t)to.index * tile->image_row.stride;
    for (texel_run run = {0}; next_run(tile->zone, &run);) {
        uint8_t *texels = mt_texel(to.image, box.left + run.x, box.top + run.y);
        const float *from = plane + index_of(tile, run);
        if (coding.channels > 1) /* to keep the other channels */
            kernels->load(&coding, texels, (size_t)run.count, prefetch, tile->image_row);
        for (int x = 0; x < run.count; x++)
            values[x] = (from[x] + offset) * stored_one;
        kernels->store(&coding, channels, (size_t)run.count, prefetch, texels);
    }
}

void mt_fill_tile_sides(const mt_coverage_tile *tile, float *plane, int width) {
    for (int i = 0; i < width; i++) {
        const int left = -i;
        const int right = tile->x.size + 1 + i;
        const int left_source = mt_wrap_in_tile(&tile->x, left);
        const int right_source = mt_wrap_in_tile(&tile->x, right);
        for (int y = 1; y <= tile->y.size; y++) {
            float *row = plane + y * tile->stride;
            row[left] = row[left_source];
            row[right] = row[right_source];
        }
    }
}

static void fill_border_row(const mt_coverage_tile *tile, float *plane, int y) {
    memcpy(plane + y * tile->stride, plane + mt_wrap_in_tile(&tile->y, y) * tile->stride,
           (size_t)(tile->x.size + 2) * sizeof *plane);
}

void mt_fill_tile_border(const mt_coverage_tile *tile, float *plane) {
    mt_fill_tile_sides(tile, plane, 1);
    fill_border_row(tile, plane, 0);
    fill_border_row(tile, plane, tile->y.size + 1);
}
