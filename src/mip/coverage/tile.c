#include "mip/coverage/kernels.h"

#include <string.h>

/* The zone's box runs from `first` to `end` of its view, which runs from `low` to `high`. */
static mt_coverage_span plan_span(int first, int end, int low, int high, int side, int finer_side,
                                  multum_wrap wrap) {
    const multum_wrap view_wrap = high - low == side ? wrap : MULTUM_WRAP_CLAMP;
    const bool fills_view = end - first == high - low,
               repeats = !fills_view && view_wrap == MULTUM_WRAP_REPEAT;
    const int before = repeats || first > low ? MT_COVERAGE_OVERLAP : 0,
              after = repeats || end < high ? MT_COVERAGE_OVERLAP : 0;
    return (mt_coverage_span){.start = first - before,
                              .size = before + end - first + after,
                              .own_start = 1 + before,
                              .own_end = 1 + before + end - first,
                              .wrap = fills_view ? view_wrap : MULTUM_WRAP_CLAMP,
                              .view_wrap = view_wrap,
                              .slip = finer_side > 2 * side ? 1 / (float)side : 0};
}

/* Two for each place and margin, and one that an odd side adds. */
static int finer_places(int size) {
    return 2 * (size + 2) + 1;
}

/* Returns the floats needed. With `memory`, also shares them out. */
static size_t lay_out(mt_coverage_tile *t, float *memory) {
    const size_t stride = mt_round_up((size_t)t->x.size + 2, MT_MAX_LANES) + MT_MAX_LANES;
    const size_t plane = stride * ((size_t)t->y.size + 2);
    float **const planes[] = {&t->target,  &t->own,  &t->heights, &t->lowest, &t->highest,
                              &t->rounded, &t->best, &t->error,   &t->gain,   &t->spare};
    const size_t lacks = MT_COUNT(planes) * plane, slopes = lacks + MT_COVERAGE_BLENDS * plane,
                 finer = slopes + MT_COVERAGE_BLENDS * plane,
                 row = finer + 2 * stride * (size_t)finer_places(t->y.size);
    if (memory) {
        for (size_t i = 0; i < MT_COUNT(planes); i++)
            *planes[i] = memory + i * plane;
        t->lacks = memory + lacks, t->slopes = memory + slopes, t->finer = memory + finer;
        t->row = (mt_planes){memory + row, stride};
        t->stride = (ptrdiff_t)stride;
    }
    return row + 4 * stride;
}

static mt_coverage_tile largest_tile(const mt_image *level) {
    return (mt_coverage_tile){.x.size = mt_min(level->width, MT_COVERAGE_WIDTH),
                              .y.size = mt_min(level->height, MT_COVERAGE_HEIGHT)};
}

size_t mt_coverage_tile_floats(const mt_image *level) {
    mt_coverage_tile tile = largest_tile(level);
    return lay_out(&tile, NULL);
}

size_t mt_coverage_tile_cells(const mt_image *level) {
    const mt_coverage_tile tile = largest_tile(level);
    return (size_t)(tile.x.size + 1) * (size_t)(tile.y.size + 1) + MT_MAX_LANES;
}

void mt_place_coverage_tile(mt_coverage_tile *tile, const mt_pyramid *pyramid, int level,
                            float *memory) {
    const mt_image *image = &pyramid->levels[level], *finer = image - 1;
    const mt_box box = tile->zone->box, view = tile->zone->view;
    tile->x = plan_span(box.left, box.right, view.left, view.right, image->width, finer->width,
                        pyramid->wrap_u);
    tile->y = plan_span(box.top, box.bottom, view.top, view.bottom, image->height, finer->height,
                        pyramid->wrap_v);
    lay_out(tile, memory);
}

/* Loads the texels from `start` to `end` of a row, which may reach outside it. */
static void load_wrapped(const mt_coverage_tile *t, mt_channel from, int start, int end, int y,
                         float offset, float *to) {
    const struct mt_coverage_draw_kernels *kernels = MT_KERNELS(mt_coverage_draw_kernels, t->cpu);
    const int width = from.image->width, inside = mt_max(start, 0), outside = mt_min(end, width);
    y = mt_wrap_index(y, from.image->height, t->y.view_wrap);
    kernels->load(from, inside, y, outside - inside, offset, to + inside - start);
    for (int x = start < inside ? start : outside; x < end;) {
        const int source = mt_wrap_index(x, width, t->x.view_wrap);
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

void mt_load_finer_heights(const mt_coverage_tile *t, mt_channel from) {
    const mt_box view = t->zone->finer_view;
    const mt_image seen = mt_crop_to(*from.image, view);
    const int left = 2 * (t->x.start - 1) - view.left, top = 2 * (t->y.start - 1) - view.top;
    for (int y = 0; y < finer_places(t->y.size); y++)
        load_wrapped(t, (mt_channel){&seen, from.index}, left, left + finer_places(t->x.size),
                     top + y, t->cutoff.value, t->finer + 2 * t->stride * y);
}

void mt_load_coverage_target(const mt_coverage_tile *t, const mt_image *target) {
    const mt_box view = t->zone->view;
    const mt_image seen = mt_crop_to(*target, view);
    const int left = t->x.start - view.left, top = t->y.start - view.top;
    for (int y = 0; y < t->y.size; y++)
        load_wrapped(t, (mt_channel){&seen, 0}, left, left + t->x.size, top + y, 0,
                     t->target + (y + 1) * t->stride + 1);
}

/* A run of a zone's texels, from its box's corner. */
typedef struct run {
    int x, y, count;
} run;

/* Starts from a zeroed run. */
static bool next_run(const mt_zone *zone, run *r) {
    const int width = mt_box_width(zone->box);
    const mt_bitmap *mask = zone->mask.words ? &zone->mask : NULL;
    for (r->x += r->count; r->y < mt_box_height(zone->box); r->x = 0, r->y++) {
        r->x = mask ? mt_find_bit(mask, r->x, width, r->y, true) : r->x;
        r->count = (mask ? mt_find_bit(mask, r->x, width, r->y, false) : width) - r->x;
        if (r->count)
            return true;
    }
    return false;
}

static ptrdiff_t place_of(const mt_coverage_tile *t, run r) {
    return (t->y.own_start + r.y) * t->stride + t->x.own_start + r.x;
}

void mt_mark_own_texels(const mt_coverage_tile *t) {
    memset(t->own, 0, (size_t)((t->y.size + 2) * t->stride) * sizeof *t->own);
    for (run r = {0}; next_run(t->zone, &r);) {
        float *own = t->own + place_of(t, r);
        for (int x = 0; x < r.count; x++)
            own[x] = 1;
    }
}

void mt_store_coverage_plane(const mt_coverage_tile *t, const float *plane, float offset,
                             mt_channel to) {
    const struct mt_texel_kernels *texels = MT_KERNELS(mt_texel_kernels, t->cpu);
    const mt_coding coding = mt_raw_coding(to.image->format);
    const ptrdiff_t ahead = MT_COVERAGE_ROWS_AHEAD * to.image->pitch;
    const float one = mt_sample_one(coding.sample), *planes[4];
    for (size_t c = 0; c < 4; c++)
        planes[c] = t->row.data + c * t->row.stride;
    float *values = t->row.data + (size_t)to.index * t->row.stride;
    for (run r = {0}; next_run(t->zone, &r);) {
        uint8_t *row = mt_texel(to.image, t->zone->box.left + r.x, t->zone->box.top + r.y);
        const float *from = plane + place_of(t, r);
        if (coding.channels > 1)
            texels->load(&coding, row, (size_t)r.count, ahead, t->row);
        for (int x = 0; x < r.count; x++)
            values[x] = (from[x] + offset) * one;
        texels->store(&coding, planes, (size_t)r.count, ahead, row);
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
