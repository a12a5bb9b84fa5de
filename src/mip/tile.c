/* Each level keeps a ring of its latest rows, as planes. A row is made when the level below asks
 * for it, and is stored at once, so the floats stay in cache and each level is quantised once.
 *
 * A tile also makes the margin that its filter reaches, which its neighbours make again. Beyond the
 * image's edge the margin is copied from inside the tile, except across a repeating seam: those
 * texels lie at the far side, so they are made here under indices below 0 or past the side. A texel
 * gets the same arithmetic in whichever tile makes it, so the tiling never shows in the result. */
#include "mip/tile.h"

#include <string.h>

typedef struct span {
    int start, end;
} span;

/* One axis of one level of a tile. */
typedef struct extent {
    int side;
    multum_wrap wrap;
    span own;  /* what this tile stores */
    span read; /* what the next level reads */
    span made; /* the part of `read` that is computed; the rest is found by wrapping into it */
} extent;

typedef struct level {
    extent x, y;
    float *ring;
    float *shown; /* with the filter fit, the latest batch of rows as they are stored */
    size_t stride;
    int ring_rows, next_row;
    struct {
        int to, from;
    } margin[2 * MT_MAX_TAPS]; /* columns of the ring that are copies */
    int margin_count;
} level;

typedef struct tile {
    const mt_pass *pass;
    const struct mt_texel_kernels *texels;
    const struct mt_halve_kernels *halve;
    level levels[MULTUM_MAX_LEVELS];
    mt_planes scratch;
    unsigned findings;
} tile;

static bool halves_by_box(const mt_pass *pass, int i) {
    return pass->x[i].taps == 2 && pass->y[i].taps == 2 && pass->x[i].from > 1 &&
           pass->y[i].from > 1;
}

/* Sizes the rings for the widest tile, and places them if there is memory. Returns the floats used.
 */
static size_t lay_out_rings(tile *t, float *memory) {
    const mt_pass *pass = t->pass;
    const bool fitted = pass->x->filter->fitted;
    size_t used = 0;
    int width = pass->tile_width;
    t->scratch.stride = 0;
    for (int i = pass->depth; i >= 0; i--) {
        level *current = &t->levels[i];
        const int rows_read = i == pass->depth         ? 1
                              : halves_by_box(pass, i) ? 2
                                                       : pass->y[i].taps + MT_BATCH_EXTRA_ROWS;
        const int made_ahead = i > 0 && !halves_by_box(pass, i - 1) ? MT_BATCH_ROWS - 1 : 0;
        current->ring_rows = i == 0 && halves_by_box(pass, 0) ? 0 : rows_read + made_ahead;
        current->stride = mt_plane_stride(width + MT_HALVE_PADDING);
        if (i > 0 && current->stride > t->scratch.stride)
            t->scratch.stride = current->stride;
        current->ring = memory ? memory + used : NULL;
        used += (size_t)current->ring_rows * (size_t)pass->load.planes * current->stride;
        current->shown = memory && fitted ? memory + used : NULL;
        if (i > 0) {
            used += fitted ? MT_BATCH_ROWS * (size_t)pass->load.planes * current->stride : 0;
            const mt_axis *x = &pass->x[i - 1];
            /* Margins are made only across a seam that another tile borders. */
            if (x->wrap != MULTUM_WRAP_REPEAT || pass->tile_width == pass->x[pass->depth - 1].to)
                width = mt_min(width, x->to);
            const int seams = x->from % 2 && x->wrap == MULTUM_WRAP_REPEAT ? width / x->to + 1 : 0;
            width = 2 * (width - 1) + x->taps + seams;
        }
    }
    t->scratch.data = memory ? memory + used : NULL;
    return used + (fitted ? MT_FIT_SCRATCH_FLOATS : 2 * MT_BATCH_ROWS * t->scratch.stride);
}

size_t mt_tile_scratch_floats(const mt_pass *pass) {
    tile t;
    t.pass = pass;
    return lay_out_rings(&t, NULL);
}

/* The first source texel that output `i` reads. */
static int first_tap(const mt_axis *axis, int i) {
    const int turns = i >= 0 && i < axis->to ? 0 : mt_floor_div(i, axis->to);
    return 2 * (i - turns * axis->to) + turns * axis->from + axis->first;
}

static extent last_extent(const mt_axis *axis, int start, int size) {
    const span own = {start, mt_min(start + size, axis->to)};
    return (extent){axis->to, axis->wrap, own, own, own};
}

/* What `next` needs of the level before it, of which at most `held` indices are kept at a time. */
static extent extent_before(const extent *next, const mt_axis *axis, int held) {
    extent before = {.side = axis->from, .wrap = axis->wrap};
    before.own =
        (span){2 * next->own.start, next->own.end == axis->to ? axis->from : 2 * next->own.end};
    before.read =
        (span){first_tap(axis, next->made.start), first_tap(axis, next->made.end - 1) + axis->taps};
    const bool holds_all =
        before.read.start <= 0 && before.read.end >= axis->from && axis->from <= held;
    before.made = axis->wrap == MULTUM_WRAP_REPEAT && !holds_all
                      ? before.read
                      : (span){mt_max(before.read.start, 0), mt_min(before.read.end, axis->from)};
    return before;
}

static int locate(const extent *e, int i) {
    return i >= e->made.start && i < e->made.end ? i : mt_wrap_index(i, e->side, e->wrap);
}

static int real_index(const extent *e, int i) {
    return mt_wrap_index(i, e->side, MULTUM_WRAP_REPEAT);
}

/* How many made indices from `i` on come before the next seam. */
static int run_length(const extent *e, int i) {
    return mt_min(e->made.end - i, e->side - real_index(e, i));
}

static mt_planes ring_at(const tile *t, const level *l, int column, int row) {
    const size_t slot = (unsigned)(row - l->y.made.start) % (unsigned)l->ring_rows;
    return (mt_planes){l->ring + slot * (size_t)t->pass->load.planes * l->stride +
                           (column - l->x.read.start),
                       l->stride};
}

/* Where a row of the latest batch, which began at `first_row`, waits to be stored. */
static mt_planes shown_at(const tile *t, const level *l, int column, int row, int first_row) {
    if (!l->shown)
        return ring_at(t, l, column, row);
    return (mt_planes){l->shown +
                           (size_t)(row - first_row) * (size_t)t->pass->load.planes * l->stride +
                           (column - l->x.read.start),
                       l->stride};
}

static const uint8_t *source_at(const tile *t, int column, int row) {
    const mt_coding *load = &t->pass->load;
    const level *source = &t->levels[0];
    return mt_row(&t->pass->source, real_index(&source->y, row)) +
           (ptrdiff_t)real_index(&source->x, column) * mt_sample_size(load->sample) *
               load->channels;
}

static void plan_margins(level *l) {
    const extent *x = &l->x;
    const span sides[2] = {{x->read.start, x->made.start}, {x->made.end, x->read.end}};
    l->margin_count = 0;
    for (int side = 0; side < 2; side++) {
        for (int column = sides[side].start; column < sides[side].end;
             column++, l->margin_count++) {
            l->margin[l->margin_count].to = column - x->read.start;
            l->margin[l->margin_count].from = locate(x, column) - x->read.start;
        }
    }
}

static void fill_margins(const tile *t, const level *l, int row) {
    float *plane = ring_at(t, l, l->x.read.start, row).data;
    for (int c = 0; c < t->pass->load.planes; c++, plane += l->stride)
        for (int i = 0; i < l->margin_count; i++)
            plane[l->margin[i].to] = plane[l->margin[i].from];
}

static void store_row(const tile *t, const level *l, int row, mt_planes from, mt_coding coding,
                      const mt_image *image) {
    if (!image->data || row < l->y.own.start || row >= l->y.own.end)
        return;
    const float *planes[4];
    for (int c = 0; c < 4; c++)
        planes[c] = from.data + (c < coding.planes ? c * from.stride : 0);
    const ptrdiff_t offset =
        (ptrdiff_t)l->x.own.start * mt_sample_size(coding.sample) * coding.channels;
    coding.streams = (uint64_t)image->pitch * (uint64_t)image->height >= 16 * MT_MIB;
    t->texels->store(&coding, planes, (size_t)(l->x.own.end - l->x.own.start), 2 * image->pitch,
                     mt_row(image, row) + offset);
}

static void make_rows_through(tile *t, int i, int last_row);

static void load_run(tile *t, int column, int row, size_t count) {
    t->findings |=
        t->texels->load(&t->pass->load, source_at(t, column, row), count, 2 * t->pass->source.pitch,
                        ring_at(t, &t->levels[0], column, row));
}

static void box_run(tile *t, int i, int column, int row, size_t count) {
    const mt_pass *pass = t->pass;
    const level *source = &t->levels[i - 1];
    const mt_planes out = ring_at(t, &t->levels[i], column, row);
    if (i == 1) {
        t->findings |= t->halve->box_texels(&pass->load, source_at(t, 2 * column, 2 * row),
                                            pass->source.pitch, count, out);
        return;
    }
    make_rows_through(t, i - 1, 2 * row + 1);
    t->halve->box_planes(ring_at(t, source, 2 * column, 2 * row).data,
                         ring_at(t, source, 2 * column, 2 * row + 1).data, source->stride,
                         pass->load.planes, count, out);
}

static void filter_run(tile *t, int i, int column, int row, size_t count, int row_count) {
    const level *source = &t->levels[i - 1], *target = &t->levels[i];
    mt_filter_job job;
    job.x = &t->pass->x[i - 1], job.y = &t->pass->y[i - 1];
    job.column = real_index(&target->x, column), job.row = real_index(&target->y, row);
    job.count = count, job.row_count = row_count, job.planes = t->pass->load.planes;
    job.source_stride = source->stride, job.scratch = t->scratch;

    const int left = first_tap(job.x, column), top = first_tap(job.y, row);
    const int rows_read = job.y->taps + 2 * (row_count - 1);
    int last_row = source->y.made.start;
    for (int k = 0; k < job.y->taps + MT_BATCH_EXTRA_ROWS; k++) {
        const int source_row = locate(&source->y, top + mt_min(k, rows_read - 1));
        job.source[k] = ring_at(t, source, left, source_row).data;
        last_row = mt_max(last_row, source_row);
    }
    make_rows_through(t, i - 1, last_row);
    mt_fit_job fit = {&job, .range = t->pass->range};
    for (int r = 0; r < row_count; r++) {
        job.out[r] = ring_at(t, target, column, row + r);
        fit.shown[r] = shown_at(t, target, column, row + r, row);
    }
    if (target->shown)
        MT_KERNELS(mt_fit_kernels, t->pass->cpu)->fit(&fit);
    else
        t->halve->filter(&job);
}

static void make_rows_through(tile *t, int i, int last_row) {
    const mt_pass *pass = t->pass;
    level *l = &t->levels[i];
    const bool filtered = i > 0 && !halves_by_box(pass, i - 1);
    while (l->next_row <= last_row && !mt_pass_is_void(pass, t->findings)) {
        const int row = l->next_row,
                  row_count = filtered ? mt_min(MT_BATCH_ROWS, run_length(&l->y, row)) : 1;
        /* Left to right, because a run may overwrite the start of the next. */
        for (int column = l->x.made.start, count; column < l->x.made.end; column += count) {
            count = run_length(&l->x, column);
            if (filtered)
                filter_run(t, i, column, row, (size_t)count, row_count);
            else if (i > 0)
                box_run(t, i, column, row, (size_t)count);
            else
                load_run(t, column, row, (size_t)count);
        }
        for (; l->next_row < row + row_count; l->next_row++) {
            fill_margins(t, l, l->next_row);
            if (i > 0)
                store_row(t, l, l->next_row, shown_at(t, l, l->x.own.start, l->next_row, row),
                          pass->store, &pass->targets[i - 1]);
            if (i == pass->depth && pass->carry.data) {
                mt_coding raw = mt_raw_coding(pass->carry.format);
                raw.planes = pass->load.planes;
                store_row(t, l, l->next_row, ring_at(t, l, l->x.own.start, l->next_row), raw,
                          &pass->carry);
            }
        }
    }
}

unsigned mt_run_tile(const mt_pass *pass, int left, int top, float *scratch) {
    tile t;
    t.pass = pass, t.findings = 0;
    t.texels = MT_KERNELS(mt_texel_kernels, pass->cpu);
    t.halve = MT_KERNELS(mt_halve_kernels, pass->cpu);
    lay_out_rings(&t, scratch);
    level *last = &t.levels[pass->depth];
    last->x = last_extent(&pass->x[pass->depth - 1], left, pass->tile_width);
    last->y = last_extent(&pass->y[pass->depth - 1], top, pass->tile_height);
    last->next_row = top;
    last->margin_count = 0;
    for (int i = pass->depth - 1; i >= 0; i--) {
        level *l = &t.levels[i];
        l->x = extent_before(&l[1].x, &pass->x[i], MULTUM_MAX_SIDE);
        l->y = extent_before(&l[1].y, &pass->y[i], l->ring_rows);
        l->next_row = l->y.made.start;
        plan_margins(l);
    }
    make_rows_through(&t, pass->depth, last->y.own.end - 1);
    return t.findings;
}
