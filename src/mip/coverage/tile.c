#include "mip/coverage/kernels.h"

#include <string.h>

/* With its two margins, the widest tile is nine of the widest vectors. */
enum { TILE_WIDTH = 142, TILE_HEIGHT = 72, OVERLAP = 4 };

static int tiles_along(int side, int most) {
    return side <= most ? 1 : mt_ceil_div(side, most - 2 * OVERLAP);
}

int mt_coverage_tile_count(const mt_image *level) {
    return tiles_along(level->width, TILE_WIDTH) * tiles_along(level->height, TILE_HEIGHT);
}

static mt_coverage_span plan_span(int side, int finer_side, multum_wrap wrap, int tiles,
                                  int index) {
    const int first = side * index / tiles, end = side * (index + 1) / tiles;
    const bool repeats = tiles > 1 && wrap == MULTUM_WRAP_REPEAT;
    const int before = repeats || first > 0 ? OVERLAP : 0,
              after = repeats || end < side ? OVERLAP : 0;
    return (mt_coverage_span){.start = first - before,
                              .size = before + end - first + after,
                              .own_start = 1 + before,
                              .own_end = 1 + before + end - first,
                              .wrap = tiles > 1 ? MULTUM_WRAP_CLAMP : wrap,
                              .slip = finer_side > 2 * side ? 1 / (float)side : 0};
}

/* Two for each place and margin, and one that an odd side adds. */
static int finer_places(int size) {
    return 2 * (size + 2) + 1;
}

/* Returns the floats needed. With `memory`, also shares them out. */
static size_t lay_out(mt_coverage_tile *t, const mt_image *level, float *memory) {
    const int width = mt_min(level->width, TILE_WIDTH), height = mt_min(level->height, TILE_HEIGHT);
    const size_t stride = mt_round_up((size_t)width + 2, MT_MAX_LANES) + MT_MAX_LANES;
    const size_t plane = stride * ((size_t)height + 2);
    float **const planes[] = {&t->target, &t->heights, &t->lowest, &t->highest, &t->rounded,
                              &t->best,   &t->error,   &t->gain,   &t->spare};
    const size_t lacks = MT_COUNT(planes) * plane, slopes = lacks + MT_COVERAGE_BLENDS * plane,
                 finer = slopes + MT_COVERAGE_BLENDS * plane,
                 row = finer + 2 * stride * (size_t)finer_places(height), cells = row + 4 * stride;
    if (memory) {
        for (size_t i = 0; i < MT_COUNT(planes); i++)
            *planes[i] = memory + i * plane;
        t->lacks = memory + lacks, t->slopes = memory + slopes, t->finer = memory + finer;
        t->row = (mt_planes){memory + row, stride};
        t->cells = (mt_coverage_cell *)(memory + cells);
        t->stride = (ptrdiff_t)stride;
    }
    return cells + plane;
}

size_t mt_coverage_tile_floats(const mt_image *level) {
    mt_coverage_tile tile;
    return lay_out(&tile, level, NULL);
}

void mt_place_coverage_tile(mt_coverage_tile *tile, const mt_pyramid *pyramid, int level, int index,
                            float *memory) {
    const mt_image *image = &pyramid->levels[level], *finer = image - 1;
    const int across = tiles_along(image->width, TILE_WIDTH),
              down = tiles_along(image->height, TILE_HEIGHT);
    tile->x = plan_span(image->width, finer->width, pyramid->wrap_u, across, index % across);
    tile->y = plan_span(image->height, finer->height, pyramid->wrap_v, down, index / across);
    lay_out(tile, image, memory);
}

/* Loads the texels from `start` to `end` of a row, which may reach outside it. */
static void load_wrapped(const mt_coverage_tile *t, mt_channel from, multum_wrap wrap, int start,
                         int end, int y, float offset, float *to) {
    const struct mt_coverage_draw_kernels *kernels = MT_KERNELS(mt_coverage_draw_kernels, t->cpu);
    const int width = from.image->width, inside = mt_max(start, 0), outside = mt_min(end, width);
    kernels->load(from, inside, y, outside - inside, offset, to + inside - start);
    for (int x = start < inside ? start : outside; x < end;) {
        const int source = mt_wrap_index(x, width, wrap);
        if (source >= inside && source < outside) {
            to[x++ - start] = to[source - start];
        } else { /* the far side of a repeating image */
            const int run = mt_min(end - x, width - source);
            kernels->load(from, source, y, run, offset, t->row.data);
            memcpy(to + x - start, t->row.data, (size_t)run * sizeof *to);
            x += run;
        }
        if (x == inside)
            x = outside;
    }
}

void mt_load_finer_heights(const mt_coverage_tile *t, const mt_pyramid *pyramid, mt_channel from) {
    const int left = 2 * (t->x.start - 1), top = 2 * (t->y.start - 1);
    for (int y = 0; y < finer_places(t->y.size); y++)
        load_wrapped(t, from, pyramid->wrap_u, left, left + finer_places(t->x.size),
                     mt_wrap_index(top + y, from.image->height, pyramid->wrap_v), t->cutoff.value,
                     t->finer + 2 * t->stride * y);
}

void mt_load_coverage_target(const mt_coverage_tile *t, const mt_pyramid *pyramid,
                             const mt_image *target) {
    for (int y = 0; y < t->y.size; y++)
        load_wrapped(t, (mt_channel){target, 0}, pyramid->wrap_u, t->x.start,
                     t->x.start + t->x.size,
                     mt_wrap_index(t->y.start + y, target->height, pyramid->wrap_v), 0,
                     t->target + (y + 1) * t->stride + 1);
}

void mt_store_coverage_plane(const mt_coverage_tile *t, const float *plane, float offset,
                             mt_channel to) {
    const struct mt_texel_kernels *texels = MT_KERNELS(mt_texel_kernels, t->cpu);
    const mt_coding coding = mt_raw_coding(to.image->format);
    const size_t count = (size_t)(t->x.own_end - t->x.own_start);
    const float one = mt_sample_one(coding.sample), *planes[4];
    for (size_t c = 0; c < 4; c++)
        planes[c] = t->row.data + c * t->row.stride;
    float *values = t->row.data + (size_t)to.index * t->row.stride;
    for (int y = t->y.own_start; y < t->y.own_end; y++) {
        uint8_t *row = mt_texel(to.image, t->x.start + t->x.own_start - 1, t->y.start + y - 1);
        const float *from = plane + y * t->stride + t->x.own_start;
        if (coding.channels > 1)
            texels->load(&coding, row, count, MT_COVERAGE_ROWS_AHEAD * to.image->pitch, t->row);
        for (size_t x = 0; x < count; x++)
            values[x] = (from[x] + offset) * one;
        texels->store(&coding, planes, count, MT_COVERAGE_ROWS_AHEAD * to.image->pitch, row);
    }
}

void mt_fill_side_margins(const mt_coverage_tile *t, float *plane, int margin) {
    for (int i = 0; i < margin; i++) {
        const int left = -i, right = t->x.size + 1 + i;
        const int for_left = mt_wrapped_place(&t->x, left),
                  for_right = mt_wrapped_place(&t->x, right);
        for (int y = 1; y <= t->y.size; y++) {
            float *row = plane + y * t->stride;
            row[left] = row[for_left], row[right] = row[for_right];
        }
    }
}

void mt_fill_margins(const mt_coverage_tile *t, float *plane) {
    mt_fill_side_margins(t, plane, 1);
    for (int y = 0; y <= t->y.size + 1; y += t->y.size + 1)
        memcpy(plane + y * t->stride, plane + mt_wrapped_place(&t->y, y) * t->stride,
               (size_t)(t->x.size + 2) * sizeof *plane);
}
