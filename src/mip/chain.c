/* The mip chain's driver.
 *
 * Making one whole level after another would send every level's floats through main memory. Instead
 * the work is done in passes. A pass cuts its source into tiles, and takes each tile through
 * several halvings while it is in the cache (tile.c). Tiles run in parallel. The last level of a
 * pass, at most 1/64 of its texels, is kept as floats and is the source of the next pass. */
#include "mip/chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/tile.h"

#include <string.h>

/* Halvings in a pass. A tile must also make the margin that its filter reads, which doubles with
 * each halving. A box has no margin, so it can go deeper. */
enum { WIDE_FILTER_DEPTH = 3, BOX_DEPTH = 5 };

/* Source samples across a tile: long runs for main memory, and rows that fit a second-level cache.
 */
enum { TILE_SAMPLES = 8192 };

/* Enough tiles that workers finish together, and few enough that margins stay a small share. */
enum { TILES_PER_WORKER = 4, MIN_TILE_ROWS = 128, MAX_TILE_ROWS = 2048 };

/* [i] halves the level that is i after the chain's source. */
typedef struct chain_axes {
    mt_axis x[MULTUM_MAX_LEVELS], y[MULTUM_MAX_LEVELS];
    float *odd_weights; /* the memory behind those of all the axes, or NULL */
} chain_axes;

typedef struct chain_job {
    mt_call *call;
    mt_pass pass;
    int tile_columns;
    float *scratch;
    size_t scratch_per_worker;
    atomic_uint findings;
} chain_job;

static void run_tile(void *argument, int index, int worker) {
    chain_job *job = argument;
    const mt_pass *pass = &job->pass;
    if (mt_pass_is_abandoned(pass, job->findings))
        return;
    const int left = index % job->tile_columns * pass->tile_width;
    const int top = index / job->tile_columns * pass->tile_height;
    job->findings |=
        mt_run_tile(pass, left, top, job->scratch + (size_t)worker * job->scratch_per_worker);
    mt_advance(job->call, (size_t)pass->tile_width * (size_t)pass->tile_height << 2 * pass->depth);
}

static int choose_depth(const mt_pass *pass, const mt_filter *filter, int tiles, int levels_left) {
    /* Rows are streamed, so even a single tile has a margin across a repeating top edge. */
    if (filter->radius > 1 && (tiles > 1 || pass->y->wrap == MULTUM_WRAP_REPEAT))
        return mt_min(levels_left, WIDE_FILTER_DEPTH);
    return tiles > 1 ? mt_min(levels_left, BOX_DEPTH) : levels_left;
}

/* Chooses the pass's depth and the size of its tiles. Returns the number of tiles. */
static int plan_tiles(chain_job *job, const mt_filter *filter, int levels_left, int workers) {
    mt_pass *pass = &job->pass;
    const int height = pass->source.height;
    const int columns = mt_ceil_div(pass->source.width * pass->load.planes, TILE_SAMPLES);
    const int wanted_rows = workers > 1 ? mt_ceil_div(workers * TILES_PER_WORKER, columns) : 1;
    const int rows =
        mt_max(mt_min(wanted_rows, height / MIN_TILE_ROWS), mt_ceil_div(height, MAX_TILE_ROWS));
    pass->depth = choose_depth(pass, filter, columns * rows, levels_left);

    const int last_width = pass->x[pass->depth - 1].to;
    const int last_height = pass->y[pass->depth - 1].to;
    pass->tile_width = mt_ceil_div(last_width, columns);
    pass->tile_height = mt_ceil_div(last_height, rows);
    job->tile_columns = mt_ceil_div(last_width, pass->tile_width);
    return job->tile_columns * mt_ceil_div(last_height, pass->tile_height);
}

static bool run_pass(chain_job *job, const mt_chain *chain, int levels_left) {
    mt_call *call = job->call;
    mt_pass *pass = &job->pass;
    int workers =
        mt_workers_for(call, (uint64_t)pass->source.width * (uint64_t)pass->source.height);
    const int tiles = plan_tiles(job, chain->filter, levels_left, workers);
    workers = mt_min(workers, tiles);
    if (pass->depth == levels_left) {
        pass->carry = chain->carry;
    } else {
        pass->carry = (mt_image){.width = pass->x[pass->depth - 1].to,
                                 .height = pass->y[pass->depth - 1].to,
                                 .format = mt_planes_format(pass->load)};
        if (!mt_allocate_image(call, &pass->carry))
            return false;
    }
    job->scratch_per_worker = mt_tile_scratch_floats(pass);
    const size_t size = (size_t)workers * job->scratch_per_worker * sizeof(float);
    job->scratch = mt_allocate(call, size);
    if (!job->scratch)
        return false;
    /* Spare lanes are computed and dropped; stray denormals in them would be slow. */
    memset(job->scratch, 0, size);
    const bool done = mt_parallel_for(call, workers, tiles, run_tile, job);
    mt_release(call, job->scratch);
    return done;
}

static size_t odd_weight_count(const mt_axis *axis) {
    return (size_t)axis->taps * axis->stride;
}

/* Computes an axis's odd weights, if it has any, at `memory`. Returns the memory after them. */
static float *place_odd_weights(mt_axis *axis, float *memory) {
    if (axis->stride)
        mt_weigh_odd_axis(axis, memory);
    return memory + odd_weight_count(axis);
}

static bool plan_axes(mt_call *call, const mt_chain *chain, chain_axes *axes) {
    int width = chain->source.width;
    int height = chain->source.height;
    size_t weight_count = 0;
    for (int i = 0; i < chain->count; i++) {
        const mt_filter *filter = mt_filter_for_level(chain->filter, chain->source_level + i);
        axes->x[i] = mt_plan_axis(filter, width, chain->wrap_u);
        axes->y[i] = mt_plan_axis(filter, height, chain->wrap_v);
        weight_count += odd_weight_count(&axes->x[i]) + odd_weight_count(&axes->y[i]);
        width = axes->x[i].to;
        height = axes->y[i].to;
    }
    axes->odd_weights = NULL;
    if (!weight_count)
        return true;
    axes->odd_weights = mt_allocate(call, weight_count * sizeof(float));
    if (!axes->odd_weights)
        return false;
    float *next = axes->odd_weights;
    for (int i = 0; i < chain->count; i++) {
        next = place_odd_weights(&axes->x[i], next);
        next = place_odd_weights(&axes->y[i], next);
    }
    return true;
}

/* Loads the floats that a pass left in its `carry`, as they are. */
static mt_coding carry_coding(const mt_chain *chain) {
    mt_coding coding = mt_raw_coding(mt_planes_format(chain->recoding.load));
    coding.planes = chain->recoding.load.planes;
    return coding;
}

mt_chain mt_continue_chain(const mt_chain *chain, mt_image planes) {
    mt_chain next = *chain;
    next.source = planes;
    next.source_level += chain->count;
    next.recoding.load = carry_coding(chain);
    return next;
}

/* The plane values that the targets' format can hold. */
static mt_plane_range plane_range(const mt_chain *chain) {
    const mt_coding *load = &chain->recoding.load;
    const mt_coding *store = &chain->recoding.store;
    if (mt_is_float(store->sample))
        return (mt_plane_range){
            .white = MT_FLOAT_MAX, .opaque = MT_FLOAT_MAX, .premultiplied = chain->premultiplied};
    const float stored_one = mt_sample_one(store->sample);
    const float opaque = stored_one / store->alpha_scale;
    const float white = (store->curve ? 1 : stored_one) / store->color_scale;
    const bool stores_premultiplied =
        chain->premultiplied && store->planes == 4 && !store->weighted;
    return (mt_plane_range){
        .white = stores_premultiplied ? white / opaque : white,
        .opaque = opaque,
        .premultiplied = chain->premultiplied,
        .clear_is_black = load->weighted && !mt_is_float(load->sample),
    };
}

bool mt_make_chain(mt_call *call, const mt_chain *chain, unsigned *findings) {
    chain_axes axes;
    if (!plan_axes(call, chain, &axes) ||
        !mt_start_stage(call, "filter", (size_t)chain->source.width * (size_t)chain->source.height))
        return false;
    chain_job job = {.call = call,
                     .pass = {.cpu = call->cpu,
                              .source = chain->source,
                              .load = chain->recoding.load,
                              .store = chain->recoding.store,
                              .range = plane_range(chain),
                              .ignores_alpha = chain->ignores_alpha}};
    mt_pass *pass = &job.pass;
    for (int made = 0; made < chain->count; made += pass->depth) {
        pass->x = &axes.x[made];
        pass->y = &axes.y[made];
        pass->targets = &chain->targets[made];
        if (!run_pass(&job, chain, chain->count - made))
            return false;
        if (made)
            mt_release(call, pass->source.data);
        if (mt_pass_is_abandoned(pass, job.findings)) {
            if (pass->carry.data != chain->carry.data)
                mt_release(call, pass->carry.data);
            break;
        }
        pass->source = pass->carry;
        pass->load = carry_coding(chain);
    }
    mt_release(call, axes.odd_weights);
    *findings = job.findings;
    return true;
}
