/* A pass takes bands of rows through a few levels, and keeps its last level for the next pass.
 *
 * Each worker keeps the rows that it used last on each level, and makes any other on demand. That
 * alone gives the margins of a band and the rows across a seam. A row gets the same arithmetic
 * whoever makes it, so the bands never show in the result. */
#include "mip/highlight/cascade.h"

#include "base/memory.h"
#include "base/scheduler.h"

#include <string.h>

/* A band's margin doubles with each level of a pass, so many bands take fewer levels. */
enum { MAX_DEPTH = 4, SHARED_DEPTH = 3, BANDS_PER_WORKER = 2, MIN_BAND_ROWS = 128 };
enum { KEPT_ROWS = MT_WINDOW_TAPS, SCRATCH_PLANES = 4 };

typedef struct shape {
    int width, height;
    size_t stride, row_floats;
} shape;

/* Its levels count from 0, its source. */
typedef struct pass {
    mt_call *call;
    mt_cascade *cascade;
    int first_level, depth, bands;
    shape shapes[MAX_DEPTH + 1];
    float *source, *carry; /* NULL in the first and in the last pass */
    float *memory;
    size_t worker_floats;
} pass;

typedef struct kept_row {
    int row;
    unsigned last_use;
    float *data;
} kept_row;

typedef struct band {
    const pass *pass;
    mt_planes scratch;
    kept_row kept[MAX_DEPTH + 1][KEPT_ROWS];
    unsigned uses;
    int first[MAX_DEPTH + 1], next[MAX_DEPTH + 1], end[MAX_DEPTH + 1]; /* of the rows to store */
} band;

static shape shape_of(const mt_cascade *cascade, int level) {
    const int width = (int)mt_level_side((uint32_t)cascade->width, (uint32_t)level);
    const size_t stride = mt_plane_stride(MT_CASCADE_LEFT + width + MT_CASCADE_RIGHT);
    return (shape){width, (int)mt_level_side((uint32_t)cascade->height, (uint32_t)level), stride,
                   stride * (size_t)cascade->planes};
}

static int first_made_level(const pass *p) {
    return p->source ? 1 : p->cascade->loaded_level;
}

/* Places a worker's rows if there is memory. Returns the floats used. */
static size_t lay_out(band *b, float *memory) {
    const pass *p = b->pass;
    b->scratch = (mt_planes){memory, p->shapes[0].stride};
    size_t used = SCRATCH_PLANES * b->scratch.stride;
    for (int i = first_made_level(p); i <= p->depth; i++)
        for (int k = 0; k < KEPT_ROWS; k++, used += p->shapes[i].row_floats)
            b->kept[i][k] = (kept_row){-1, 0, memory ? memory + used + MT_CASCADE_LEFT : NULL};
    return used;
}

static const float *row_of(band *b, int i, int row);

/* Apart, so that finding a kept row stays cheap. */
__attribute__((noinline)) static void make_row(band *b, int i, int row, mt_planes out) {
    const pass *p = b->pass;
    mt_cascade *cascade = p->cascade;
    const int width = p->shapes[i].width;
    if (p->first_level + i == cascade->loaded_level) {
        const bool is_own = row >= b->first[i] && row < b->end[i];
        cascade->load(cascade, &(mt_loading){row, is_own, b->scratch, out});
    } else {
        const shape *from = &p->shapes[i - 1];
        mt_window window = {{0}, from->stride,  from->width, from->height, p->first_level + i,
                            row, (size_t)width, out};
        const int taps = 4 + mt_halves_unevenly(from->height);
        for (int k = 0; k < MT_WINDOW_TAPS; k++)
            window.rows[k] = row_of(b, i - 1, 2 * row - 1 + mt_min(k, taps - 1));
        cascade->halve(cascade, &window);
    }
    const multum_wrap wrap = cascade->wrap_u;
    const int before = mt_wrap_index(-1, width, wrap),
              after[] = {mt_wrap_index(width, width, wrap), mt_wrap_index(width + 1, width, wrap),
                         mt_wrap_index(width + 2, width, wrap)};
    for (float *plane = out.data; plane < out.data + p->shapes[i].row_floats; plane += out.stride) {
        plane[-1] = plane[before];
        for (int k = 0; k < 3; k++)
            plane[width + k] = plane[after[k]];
    }
}

/* The row stays in place until KEPT_ROWS others of its level have been asked for. */
static const float *row_of(band *b, int i, int row) {
    const pass *p = b->pass;
    row = mt_wrap_index(row, p->shapes[i].height, p->cascade->wrap_v);
    if (i == 0 && p->source)
        return p->source + (size_t)row * p->shapes[0].row_floats + MT_CASCADE_LEFT;
    kept_row *stalest = b->kept[i];
    for (kept_row *kept = stalest; kept < b->kept[i] + KEPT_ROWS; kept++) {
        if (kept->row == row) {
            kept->last_use = ++b->uses;
            return kept->data;
        }
        stalest = kept->last_use < stalest->last_use ? kept : stalest;
    }
    stalest->row = row, stalest->last_use = ++b->uses;
    make_row(b, i, row, (mt_planes){stalest->data, p->shapes[i].stride});
    return stalest->data;
}

/* Stores a level's next row, after those of the level before that it is about to read. */
static void store_next_row(band *b, int i) {
    const pass *p = b->pass;
    const shape *own = &p->shapes[i];
    const int row = b->next[i]++, lead = 4 + mt_halves_unevenly(p->shapes[i - 1].height);
    while (i > 1 && b->next[i - 1] < mt_min(2 * row + lead, b->end[i - 1]))
        store_next_row(b, i - 1);
    mt_finished_row finished = {.stride = own->stride,
                                .count = (size_t)own->width,
                                .level = p->first_level + i,
                                .row = row};
    finished.above = row_of(b, i, row - 1);
    finished.middle = row_of(b, i, row);
    finished.below = row_of(b, i, row + 1);
    p->cascade->store(p->cascade, &finished, b->scratch);
    if (i == p->depth && p->carry)
        memcpy(p->carry + (size_t)row * own->row_floats, finished.middle - MT_CASCADE_LEFT,
               own->row_floats * sizeof(float));
}

static void run_band(void *argument, int index, int worker) {
    const pass *p = argument;
    band b = {.pass = p};
    lay_out(&b, p->memory + (size_t)worker * p->worker_floats);
    const int rows = p->shapes[p->depth].height;
    for (int i = 1; i <= p->depth; i++) {
        b.first[i] = b.next[i] = rows * index / p->bands << (p->depth - i);
        b.end[i] = index + 1 < p->bands ? rows * (index + 1) / p->bands << (p->depth - i)
                                        : p->shapes[i].height;
    }
    const size_t work = p->source ? 0 : (size_t)p->shapes[0].width << p->depth;
    while (b.next[p->depth] < b.end[p->depth] && !p->cascade->given_up) {
        store_next_row(&b, p->depth);
        if (work && !mt_advance(p->call, work))
            return;
    }
}

static bool run_pass(pass *p) {
    const shape source = shape_of(p->cascade, p->first_level);
    const int levels_left = p->cascade->count - p->first_level;
    int workers = mt_workers_for(p->call, (uint64_t)source.width * (uint64_t)source.height);
    p->bands =
        workers > 1 ? mt_clamp(source.height / MIN_BAND_ROWS, 1, workers * BANDS_PER_WORKER) : 1;
    workers = mt_min(workers, p->bands);
    p->depth = mt_min(levels_left, p->bands > 1 ? SHARED_DEPTH : MAX_DEPTH);
    for (int i = 0; i <= p->depth; i++)
        p->shapes[i] = shape_of(p->cascade, p->first_level + i);

    const shape *last = &p->shapes[p->depth];
    p->carry = p->depth < levels_left
                   ? mt_allocate(p->call, (uint64_t)last->height * last->row_floats * sizeof(float))
                   : NULL;
    p->worker_floats = lay_out(&(band){.pass = p}, NULL);
    const size_t size = (size_t)workers * p->worker_floats * sizeof(float);
    p->memory = mt_ok(p->call) ? mt_allocate(p->call, size) : NULL;
    if (!p->memory)
        return false;
    /* Spare lanes are computed and dropped; stray denormals in them would be slow. */
    memset(p->memory, 0, size);
    const bool done = mt_parallel_for(p->call, workers, p->bands, run_band, p);
    mt_release(p->call, p->memory);
    return done;
}

bool mt_run_cascade(mt_call *call, mt_cascade *cascade) {
    if (!mt_start_stage(call, cascade->stage, (size_t)cascade->width * (size_t)cascade->height))
        return false;
    pass p = {.call = call, .cascade = cascade};
    for (; p.first_level < cascade->count && !cascade->given_up; p.first_level += p.depth) {
        if (!run_pass(&p))
            return false;
        mt_release(call, p.source);
        p.source = p.carry;
    }
    mt_release(call, p.source);
    return true;
}
