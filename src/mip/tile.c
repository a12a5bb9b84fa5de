/* Streams one tile through several halvings, row by row.
 *
 * Each level keeps a ring buffer of its latest rows, as planes of floats. A row is made when the
 * next level asks for it (make_rows_through), and is stored at once. So the floats stay in the
 * cache, and each level is quantised only once.
 *
 * A tile also makes the margin that its filter reads, which its neighbours make again. Beyond the
 * image's edge the margin is copied from inside the tile, except across a repeating seam: those
 * texels lie at the far side, so they are made here under indices below 0 or past the side. A texel
 * gets the same arithmetic in whichever tile makes it, so the tiling never shows in the result. */
#include "mip/tile.h"

#include <string.h>

/* Levels of this size or more are stored past the cache. */
#define STREAMING_SIZE (16 * MT_MIB)

/* The indices from `start` to `end` - 1. */
typedef struct interval {
    int start, end;
} interval;

/* One axis of one level of a tile. */
typedef struct tile_extent {
    int side; /* of the whole level */
    multum_wrap wrap;
    interval own;  /* what this tile stores */
    interval read; /* what the next level reads */
    interval made; /* the part of `read` that is computed; the rest is found by wrapping into it */
} tile_extent;

typedef struct tile_level {
    tile_extent x, y;
    float *ring;
    float *sharpened; /* with the filter `fit`, the latest batch of rows as they are to be stored */
    size_t stride;    /* between planes, in both */
    int ring_rows;
    int next_row; /* to be made */
    struct {
        int to, from;
    } copies[2 * MT_MAX_TAPS]; /* the columns of the ring that are read but not made */
    int copy_count;
} tile_level;

typedef struct tile_job {
    const mt_pass *pass;
    const struct mt_texel_kernels *texels;
    const struct mt_halve_kernels *halve;
    tile_level levels[MULTUM_MAX_LEVELS];
    mt_planes scratch; /* for the filter's kernel */
    unsigned findings;
} tile_job;

/* Planning */

/* Whether level `index` is halved by a plain 2x2 mean, which has faster kernels. */
static bool halves_by_box(const mt_pass *pass, int index) {
    const mt_axis *x = &pass->x[index];
    const mt_axis *y = &pass->y[index];
    return x->taps == 2 && y->taps == 2 && x->from > 1 && y->from > 1;
}

static bool is_made_in_batches(const mt_pass *pass, int index) {
    return index > 0 && !halves_by_box(pass, index - 1);
}

/* A ring holds what the next level reads at once, and the rest of a batch that is made ahead. */
static int ring_rows_for(const mt_pass *pass, int index) {
    const int made_ahead = is_made_in_batches(pass, index) ? MT_BATCH_ROWS - 1 : 0;
    if (index == pass->depth)
        return 1 + made_ahead;
    if (!halves_by_box(pass, index))
        return pass->y[index].taps + MT_BATCH_EXTRA_ROWS + made_ahead;
    /* The box reads the pass's source straight from its texels. */
    return index == 0 ? 0 : 2 + made_ahead;
}

/* The most source columns that a tile reads to make `width` outputs. */
static int columns_read(const mt_pass *pass, const mt_axis *axis, int width) {
    const bool repeats = axis->wrap == MULTUM_WRAP_REPEAT;
    /* Margins are made only across a seam that another tile borders. */
    if (!repeats || pass->tile_width == pass->x[pass->depth - 1].to)
        width = mt_min(width, axis->to);
    const int odd_texels = axis->from % 2 && repeats ? width / axis->to + 1 : 0;
    return 2 * (width - 1) + axis->taps + odd_texels;
}

/* Sizes the buffers for the widest tile, and returns the floats that they need. With `memory`, also
 * points them into it. */
static size_t lay_out_buffers(tile_job *tile, float *memory) {
    const mt_pass *pass = tile->pass;
    const bool fitted = pass->x->filter->fitted;
    size_t used = 0;
    int width = pass->tile_width;
    tile->scratch.stride = 0;
    for (int index = pass->depth; index >= 0; index--) {
        tile_level *level = &tile->levels[index];
        level->ring_rows = ring_rows_for(pass, index);
        level->stride = mt_plane_stride(width + MT_HALVE_PADDING);
        const size_t row_floats = (size_t)pass->load.planes * level->stride;
        level->ring = memory ? memory + used : NULL;
        used += (size_t)level->ring_rows * row_floats;
        level->sharpened = memory && fitted ? memory + used : NULL;
        if (index == 0)
            break;
        if (fitted)
            used += MT_BATCH_ROWS * row_floats;
        if (level->stride > tile->scratch.stride)
            tile->scratch.stride = level->stride;
        width = columns_read(pass, &pass->x[index - 1], width);
    }
    tile->scratch.data = memory ? memory + used : NULL;
    return used + (fitted ? MT_FIT_SCRATCH_FLOATS : 2 * MT_BATCH_ROWS * tile->scratch.stride);
}

size_t mt_tile_scratch_floats(const mt_pass *pass) {
    tile_job tile;
    tile.pass = pass;
    return lay_out_buffers(&tile, NULL);
}

/* The first source texel that an output reads. Both may lie across a repeating seam. */
static int first_tap(const mt_axis *axis, int output) {
    const int repeats = output >= 0 && output < axis->to ? 0 : mt_floor_div(output, axis->to);
    return 2 * (output - repeats * axis->to) + repeats * axis->from + axis->first;
}

static tile_extent last_extent(const mt_axis *axis, int start, int size) {
    const interval own = {start, mt_min(start + size, axis->to)};
    return (tile_extent){
        .side = axis->to, .wrap = axis->wrap, .own = own, .read = own, .made = own};
}

/* What `next` needs of the level before it, whose buffer holds `capacity` indices at a time. */
static tile_extent extent_before(const tile_extent *next, const mt_axis *axis, int capacity) {
    tile_extent extent = {.side = axis->from, .wrap = axis->wrap};
    extent.own.start = 2 * next->own.start;
    extent.own.end = next->own.end == axis->to ? axis->from : 2 * next->own.end;
    extent.read.start = first_tap(axis, next->made.start);
    extent.read.end = first_tap(axis, next->made.end - 1) + axis->taps;
    const bool holds_whole_side =
        extent.read.start <= 0 && extent.read.end >= axis->from && axis->from <= capacity;
    if (axis->wrap == MULTUM_WRAP_REPEAT && !holds_whole_side)
        extent.made = extent.read;
    else
        extent.made = (interval){mt_max(extent.read.start, 0), mt_min(extent.read.end, axis->from)};
    return extent;
}

/* The index in `made` that has the texel for one in `read`. */
static int made_index(const tile_extent *extent, int index) {
    if (index >= extent->made.start && index < extent->made.end)
        return index;
    return mt_wrap_index(index, extent->side, extent->wrap);
}

/* The index in the image of one in `made`. */
static int image_index(const tile_extent *extent, int index) {
    return mt_wrap_index(index, extent->side, MULTUM_WRAP_REPEAT);
}

/* How many made indices from `index` on come before the next seam. */
static int run_length(const tile_extent *extent, int index) {
    return mt_min(extent->made.end - index, extent->side - image_index(extent, index));
}

static void plan_copies(tile_level *level) {
    const tile_extent *x = &level->x;
    const interval sides[2] = {{x->read.start, x->made.start}, {x->made.end, x->read.end}};
    level->copy_count = 0;
    for (int side = 0; side < 2; side++) {
        for (int column = sides[side].start; column < sides[side].end; column++) {
            level->copies[level->copy_count].to = column - x->read.start;
            level->copies[level->copy_count].from = made_index(x, column) - x->read.start;
            level->copy_count++;
        }
    }
}

/* Addressing */

static mt_planes buffer_at(const tile_job *tile, const tile_level *level, float *buffer, int column,
                           size_t slot) {
    float *row = buffer + slot * (size_t)tile->pass->load.planes * level->stride;
    return (mt_planes){row + (column - level->x.read.start), level->stride};
}

static mt_planes ring_at(const tile_job *tile, const tile_level *level, int column, int row) {
    const size_t slot = (unsigned)(row - level->y.made.start) % (unsigned)level->ring_rows;
    return buffer_at(tile, level, level->ring, column, slot);
}

/* Where a row of the latest batch, which began at `first_row`, waits to be stored. */
static mt_planes finished_at(const tile_job *tile, const tile_level *level, int column, int row,
                             int first_row) {
    if (!level->sharpened)
        return ring_at(tile, level, column, row);
    return buffer_at(tile, level, level->sharpened, column, (size_t)(row - first_row));
}

static const uint8_t *source_at(const tile_job *tile, int column, int row) {
    const mt_coding *load = &tile->pass->load;
    const tile_level *source = &tile->levels[0];
    const ptrdiff_t texel_size = (ptrdiff_t)mt_sample_size(load->sample) * load->channels;
    return mt_row(&tile->pass->source, image_index(&source->y, row)) +
           image_index(&source->x, column) * texel_size;
}

/* Making rows. A run is `count` consecutive texels of a row that cross no seam. */

static void make_rows_through(tile_job *tile, int index, int last_row);

static void load_run(tile_job *tile, int column, int row, size_t count) {
    const mt_pass *pass = tile->pass;
    tile->findings |=
        tile->texels->load(&pass->load, source_at(tile, column, row), count, 2 * pass->source.pitch,
                           ring_at(tile, &tile->levels[0], column, row));
}

static void box_run(tile_job *tile, int index, int column, int row, size_t count) {
    const mt_pass *pass = tile->pass;
    const tile_level *source = &tile->levels[index - 1];
    const mt_planes out = ring_at(tile, &tile->levels[index], column, row);
    if (index == 1) {
        tile->findings |= tile->halve->box_texels(&pass->load, source_at(tile, 2 * column, 2 * row),
                                                  pass->source.pitch, count, out);
        return;
    }
    make_rows_through(tile, index - 1, 2 * row + 1);
    tile->halve->box_planes(ring_at(tile, source, 2 * column, 2 * row).data,
                            ring_at(tile, source, 2 * column, 2 * row + 1).data, source->stride,
                            pass->load.planes, count, out);
}

static void filter_run(tile_job *tile, int index, int column, int row, size_t count,
                       int row_count) {
    const mt_pass *pass = tile->pass;
    const tile_level *source = &tile->levels[index - 1];
    const tile_level *level = &tile->levels[index];
    mt_filter_job job; /* field by field, to spare clearing its arrays */
    job.x = &pass->x[index - 1];
    job.y = &pass->y[index - 1];
    job.column = image_index(&level->x, column);
    job.row = image_index(&level->y, row);
    job.count = count;
    job.row_count = row_count;
    job.planes = pass->load.planes;
    job.source_stride = source->stride;
    job.scratch = tile->scratch;

    /* The kernels read the rows for a whole batch, so a short one repeats its last row. */
    const int left = first_tap(job.x, column);
    const int top = first_tap(job.y, row);
    const int rows_read = job.y->taps + 2 * (row_count - 1);
    int last_row = source->y.made.start;
    for (int k = 0; k < job.y->taps + MT_BATCH_EXTRA_ROWS; k++) {
        const int source_row = made_index(&source->y, top + mt_min(k, rows_read - 1));
        job.source[k] = ring_at(tile, source, left, source_row).data;
        last_row = mt_max(last_row, source_row);
    }
    make_rows_through(tile, index - 1, last_row);

    mt_fit_job fit = {.rows = &job, .range = pass->range};
    for (int i = 0; i < row_count; i++) {
        job.out[i] = ring_at(tile, level, column, row + i);
        fit.sharpened[i] = finished_at(tile, level, column, row + i, row);
    }
    if (level->sharpened)
        MT_KERNELS(mt_fit_kernels, pass->cpu)->fit(&fit);
    else
        tile->halve->filter(&job);
}

/* Writes the tile's own part of a row, which starts at `from`, to an image that may be absent. */
static void store_row(const tile_job *tile, const tile_level *level, int row, mt_planes from,
                      mt_coding coding, const mt_image *image) {
    if (!image->data || row < level->y.own.start || row >= level->y.own.end)
        return;
    const float *planes[4];
    for (int plane = 0; plane < 4; plane++)
        planes[plane] = from.data + (plane < coding.planes ? plane * from.stride : 0);
    const interval columns = level->x.own;
    const ptrdiff_t texel_size = (ptrdiff_t)mt_sample_size(coding.sample) * coding.channels;
    coding.streams = (uint64_t)image->pitch * (uint64_t)image->height >= STREAMING_SIZE;
    tile->texels->store(&coding, planes, (size_t)(columns.end - columns.start), 2 * image->pitch,
                        mt_row(image, row) + columns.start * texel_size);
}

/* Fills the margins of a row of the batch that began at `first_row`, and stores it. */
static void finish_row(const tile_job *tile, int index, int row, int first_row) {
    const mt_pass *pass = tile->pass;
    const tile_level *level = &tile->levels[index];
    float *values = ring_at(tile, level, level->x.read.start, row).data;
    for (int plane = 0; plane < pass->load.planes; plane++, values += level->stride)
        for (int i = 0; i < level->copy_count; i++)
            values[level->copies[i].to] = values[level->copies[i].from];

    const int column = level->x.own.start;
    if (index > 0)
        store_row(tile, level, row, finished_at(tile, level, column, row, first_row), pass->store,
                  &pass->targets[index - 1]);
    if (index == pass->depth && pass->carry.data) {
        mt_coding raw = mt_raw_coding(pass->carry.format);
        raw.planes = pass->load.planes;
        store_row(tile, level, row, ring_at(tile, level, column, row), raw, &pass->carry);
    }
}

/* Makes the rows of level `index` up to `last_row`, and those of earlier levels that they need. */
static void make_rows_through(tile_job *tile, int index, int last_row) {
    tile_level *level = &tile->levels[index];
    const bool in_batches = is_made_in_batches(tile->pass, index);
    while (level->next_row <= last_row && !mt_pass_is_abandoned(tile->pass, tile->findings)) {
        const int row = level->next_row;
        const int row_count = in_batches ? mt_min(MT_BATCH_ROWS, run_length(&level->y, row)) : 1;
        /* Left to right, because a run may overwrite the start of the next. */
        for (int column = level->x.made.start; column < level->x.made.end;) {
            const int count = run_length(&level->x, column);
            if (in_batches)
                filter_run(tile, index, column, row, (size_t)count, row_count);
            else if (index > 0)
                box_run(tile, index, column, row, (size_t)count);
            else
                load_run(tile, column, row, (size_t)count);
            column += count;
        }
        for (int i = 0; i < row_count; i++)
            finish_row(tile, index, row + i, row);
        level->next_row += row_count;
    }
}

unsigned mt_run_tile(const mt_pass *pass, int left, int top, float *scratch) {
    tile_job tile; /* field by field, to spare clearing the levels that are not used */
    tile.pass = pass;
    tile.texels = MT_KERNELS(mt_texel_kernels, pass->cpu);
    tile.halve = MT_KERNELS(mt_halve_kernels, pass->cpu);
    tile.findings = 0;
    lay_out_buffers(&tile, scratch);

    tile_level *last = &tile.levels[pass->depth];
    last->x = last_extent(&pass->x[pass->depth - 1], left, pass->tile_width);
    last->y = last_extent(&pass->y[pass->depth - 1], top, pass->tile_height);
    last->next_row = top;
    last->copy_count = 0;
    for (int index = pass->depth - 1; index >= 0; index--) {
        tile_level *level = &tile.levels[index];
        const tile_level *next = &tile.levels[index + 1];
        level->x = extent_before(&next->x, &pass->x[index], MULTUM_MAX_SIDE);
        level->y = extent_before(&next->y, &pass->y[index], level->ring_rows);
        level->next_row = level->y.made.start;
        plan_copies(level);
    }
    make_rows_through(&tile, pass->depth, last->y.own.end - 1);
    return tile.findings;
}
