/* The cascade makes a chain without holding its large levels as floats. A pass cuts the image into
 * bands of rows and takes each band through a few levels. Only the pass's last level is kept whole,
 * as the source of the next pass.
 *
 * Within a band, each level has a small cache of its most recently used rows. A row that is not
 * there is made on demand from the level before, recursively. That one rule also supplies the rows
 * beyond a band's ends and those across a wrapped edge. A row gets the same arithmetic whichever
 * band makes it, so the result does not depend on the number of threads. */
#include "mip/highlight/cascade.h"

#include "base/memory.h"
#include "base/scheduler.h"

#include <string.h>

/* The rows that neighbouring bands both make double with each level of a pass, so a pass with
 * several bands takes fewer levels. */
enum { MAX_DEPTH = 4, SHARED_DEPTH = 3, BANDS_PER_WORKER = 2, MIN_BAND_ROWS = 128 };
enum { CACHED_ROWS = MT_WINDOW_TAPS, SCRATCH_PLANES = 4, WRAPPED_AFTER = 3 };

typedef struct level_shape {
    int width, height;
    size_t stride;     /* floats in a padded plane */
    size_t row_floats; /* in all the planes of a row */
} level_shape;

/* Levels within a pass count from its source, which is level `first_level` of the chain. */
typedef struct cascade_pass {
    mt_call *call;
    mt_cascade *cascade;
    int first_level, depth, bands;
    level_shape shapes[MAX_DEPTH + 1];
    float *source; /* the whole of its level 0; NULL in the first pass, which loads rows */
    float *carry;  /* gets the whole of its last level; NULL in the last pass */
    float *memory; /* of all workers */
    size_t worker_floats;
} cascade_pass;

typedef struct cached_row {
    int row;
    unsigned last_use;
    float *data;
} cached_row;

typedef struct cascade_band {
    const cascade_pass *pass;
    mt_planes scratch;
    cached_row cache[MAX_DEPTH + 1][CACHED_ROWS];
    unsigned uses;
    /* On each level, the band stores the rows from `first` up to `end`, and has reached `next`. */
    int first[MAX_DEPTH + 1], next[MAX_DEPTH + 1], end[MAX_DEPTH + 1];
} cascade_band;

static level_shape shape_of(const mt_cascade *cascade, int level) {
    const int width = (int)mt_level_side((uint32_t)cascade->width, (uint32_t)level);
    const size_t stride = mt_plane_stride(MT_CASCADE_LEFT + width + MT_CASCADE_RIGHT);
    return (level_shape){.width = width,
                         .height = (int)mt_level_side((uint32_t)cascade->height, (uint32_t)level),
                         .stride = stride,
                         .row_floats = stride * (size_t)cascade->planes};
}

/* Places a band's scratch and cache in `memory`, which may be NULL. Returns the floats needed. */
static size_t lay_out(cascade_band *band, float *memory) {
    const cascade_pass *pass = band->pass;
    const int first_cached = pass->source ? 1 : pass->cascade->loaded_level;
    band->scratch = (mt_planes){memory, pass->shapes[0].stride};
    size_t used = SCRATCH_PLANES * band->scratch.stride;
    for (int level = first_cached; level <= pass->depth; level++) {
        for (int k = 0; k < CACHED_ROWS; k++) {
            band->cache[level][k] =
                (cached_row){.row = -1, .data = memory ? memory + used + MT_CASCADE_LEFT : NULL};
            used += pass->shapes[level].row_floats;
        }
    }
    return used;
}

/* Fills the texels just before and after each plane of a row, by the wrap mode. */
static void wrap_row(mt_planes row, const level_shape *shape, multum_wrap wrap) {
    const int width = shape->width;
    const int before = mt_wrap_index(-1, width, wrap);
    int after[WRAPPED_AFTER];
    for (int k = 0; k < WRAPPED_AFTER; k++)
        after[k] = mt_wrap_index(width + k, width, wrap);
    for (float *plane = row.data; plane < row.data + shape->row_floats; plane += row.stride) {
        plane[-1] = plane[before];
        for (int k = 0; k < WRAPPED_AFTER; k++)
            plane[width + k] = plane[after[k]];
    }
}

static const float *get_row(cascade_band *band, int level, int row);

/* Not inlined, so that finding a cached row stays cheap. */
__attribute__((noinline)) static void make_row(cascade_band *band, int level, int row,
                                               mt_planes out) {
    const cascade_pass *pass = band->pass;
    mt_cascade *cascade = pass->cascade;
    if (pass->first_level + level == cascade->loaded_level) {
        const mt_loading loading = {.row = row,
                                    .is_own = row >= band->first[level] && row < band->end[level],
                                    .scratch = band->scratch,
                                    .out = out};
        cascade->load(cascade, &loading);
    } else {
        const level_shape *from = &pass->shapes[level - 1];
        mt_window window = {.stride = from->stride,
                            .width = from->width,
                            .height = from->height,
                            .level = pass->first_level + level,
                            .row = row,
                            .count = (size_t)pass->shapes[level].width,
                            .out = out};
        const int taps = 4 + mt_halves_unevenly(from->height);
        for (int k = 0; k < MT_WINDOW_TAPS; k++)
            window.rows[k] = get_row(band, level - 1, 2 * row - 1 + mt_min(k, taps - 1));
        cascade->halve(cascade, &window);
    }
    wrap_row(out, &pass->shapes[level], cascade->wrap_u);
}

/* The row stays in place until CACHED_ROWS others of its level have been asked for. */
static const float *get_row(cascade_band *band, int level, int row) {
    const cascade_pass *pass = band->pass;
    row = mt_wrap_index(row, pass->shapes[level].height, pass->cascade->wrap_v);
    if (level == 0 && pass->source)
        return pass->source + (size_t)row * pass->shapes[0].row_floats + MT_CASCADE_LEFT;
    cached_row *oldest = band->cache[level];
    for (cached_row *cached = oldest; cached < band->cache[level] + CACHED_ROWS; cached++) {
        if (cached->row == row) {
            cached->last_use = ++band->uses;
            return cached->data;
        }
        if (cached->last_use < oldest->last_use)
            oldest = cached;
    }
    oldest->row = row;
    oldest->last_use = ++band->uses;
    make_row(band, level, row, (mt_planes){oldest->data, pass->shapes[level].stride});
    return oldest->data;
}

/* Stores a level's next row. The rows that it reads on the level before are stored first, while
 * they are in the cache. */
static void store_next_row(cascade_band *band, int level) {
    const cascade_pass *pass = band->pass;
    const level_shape *shape = &pass->shapes[level];
    const int row = band->next[level]++;
    const int taps = 4 + mt_halves_unevenly(pass->shapes[level - 1].height);
    while (level > 1 && band->next[level - 1] < mt_min(2 * row + taps, band->end[level - 1]))
        store_next_row(band, level - 1);
    mt_finished_row finished = {.stride = shape->stride,
                                .count = (size_t)shape->width,
                                .level = pass->first_level + level,
                                .row = row};
    finished.above = get_row(band, level, row - 1);
    finished.middle = get_row(band, level, row);
    finished.below = get_row(band, level, row + 1);
    pass->cascade->store(pass->cascade, &finished, band->scratch);
    if (level == pass->depth && pass->carry)
        memcpy(pass->carry + (size_t)row * shape->row_floats, finished.middle - MT_CASCADE_LEFT,
               shape->row_floats * sizeof(float));
}

static void run_band(void *argument, int index, int worker) {
    const cascade_pass *pass = argument;
    const int depth = pass->depth;
    cascade_band band = {.pass = pass};
    lay_out(&band, pass->memory + (size_t)worker * pass->worker_floats);
    /* Bands divide the last level's rows. The last band also takes what odd heights leave over. */
    const int first = pass->shapes[depth].height * index / pass->bands;
    const int end = pass->shapes[depth].height * (index + 1) / pass->bands;
    for (int level = 1; level <= depth; level++) {
        band.first[level] = band.next[level] = first << (depth - level);
        band.end[level] =
            index + 1 < pass->bands ? end << (depth - level) : pass->shapes[level].height;
    }
    const size_t work = pass->source ? 0 : (size_t)pass->shapes[0].width << depth;
    while (band.next[depth] < band.end[depth] && !pass->cascade->given_up) {
        store_next_row(&band, depth);
        if (work && !mt_advance(pass->call, work))
            return;
    }
}

static bool run_pass(cascade_pass *pass) {
    mt_call *call = pass->call;
    const level_shape source = shape_of(pass->cascade, pass->first_level);
    const int levels_left = pass->cascade->count - pass->first_level;
    int workers = mt_workers_for(call, (uint64_t)source.width * (uint64_t)source.height);
    pass->bands =
        workers > 1 ? mt_clamp(source.height / MIN_BAND_ROWS, 1, workers * BANDS_PER_WORKER) : 1;
    workers = mt_min(workers, pass->bands);
    pass->depth = mt_min(levels_left, pass->bands > 1 ? SHARED_DEPTH : MAX_DEPTH);
    for (int level = 0; level <= pass->depth; level++)
        pass->shapes[level] = shape_of(pass->cascade, pass->first_level + level);

    pass->carry = NULL;
    if (pass->depth < levels_left) {
        const level_shape *last = &pass->shapes[pass->depth];
        pass->carry = mt_allocate(call, (uint64_t)last->height * last->row_floats * sizeof(float));
    }
    if (!mt_ok(call))
        return false;
    pass->worker_floats = lay_out(&(cascade_band){.pass = pass}, NULL);
    const size_t size = (size_t)workers * pass->worker_floats * sizeof(float);
    pass->memory = mt_allocate(call, size);
    if (!pass->memory)
        return false;
    /* Spare lanes are computed and dropped; stray denormals in them would be slow. */
    memset(pass->memory, 0, size);
    const bool done = mt_parallel_for(call, workers, pass->bands, run_band, pass);
    mt_release(call, pass->memory);
    return done;
}

bool mt_run_cascade(mt_call *call, mt_cascade *cascade) {
    if (!mt_start_stage(call, cascade->stage, (size_t)cascade->width * (size_t)cascade->height))
        return false;
    cascade_pass pass = {.call = call, .cascade = cascade};
    while (pass.first_level < cascade->count && !cascade->given_up) {
        if (!run_pass(&pass))
            return false;
        mt_release(call, pass.source);
        pass.source = pass.carry;
        pass.first_level += pass.depth;
    }
    mt_release(call, pass.source);
    return true;
}
