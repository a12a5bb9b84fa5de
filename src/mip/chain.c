/* A pass cuts a level into tiles and takes each through several halvings. Its last level, at most
 * 1/64 of the texels, is kept as floats and is the source of the next pass. */
#include "mip/chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/tile.h"

#include <string.h>

/* A wide filter's margin doubles with each level of a pass; a box has none. */
enum { WIDE_DEPTH = 3, BOX_DEPTH = 5 };

/* Source samples across a tile: long runs for the memory, and rings that fit a second-level cache.
 */
enum { TILE_SAMPLES = 8192 };

/* Enough that workers finish together, and few enough that margins stay a small share. */
enum { TILES_PER_WORKER = 4, MIN_TILE_ROWS = 128, MAX_TILE_ROWS = 2048 };

typedef struct tiling {
    mt_call *call;
    mt_pass pass;
    int across;
    float *scratch;
    size_t scratch_floats;
    atomic_uint findings;
} tiling;

static void run_tile(void *argument, int index, int worker) {
    tiling *job = argument;
    const mt_pass *pass = &job->pass;
    if (mt_pass_is_void(pass, job->findings))
        return;
    job->findings |= mt_run_tile(pass, index % job->across * pass->tile_width,
                                 index / job->across * pass->tile_height,
                                 job->scratch + (size_t)worker * job->scratch_floats);
    mt_advance(job->call, (size_t)pass->tile_width * (size_t)pass->tile_height << 2 * pass->depth);
}

/* Chooses the depth and the tile. Returns the number of tiles. */
static int plan_tiles(tiling *job, const mt_filter *filter, int levels_left, int workers) {
    mt_pass *pass = &job->pass;
    const int width = pass->source.width, height = pass->source.height;
    int across = mt_ceil_div(width * pass->load.planes, TILE_SAMPLES);
    const int wanted = workers > 1 ? mt_ceil_div(workers * TILES_PER_WORKER, across) : 1;
    int down = mt_max(mt_min(wanted, height / MIN_TILE_ROWS), mt_ceil_div(height, MAX_TILE_ROWS));
    const bool has_margins = across * down > 1 || pass->y->wrap == MULTUM_WRAP_REPEAT;
    pass->depth = mt_min(levels_left, filter->radius > 1  ? (has_margins ? WIDE_DEPTH : levels_left)
                                      : across * down > 1 ? BOX_DEPTH
                                                          : levels_left);
    const int last_width = pass->x[pass->depth - 1].to, last_height = pass->y[pass->depth - 1].to;
    pass->tile_width = mt_ceil_div(last_width, across);
    pass->tile_height = mt_ceil_div(last_height, down);
    job->across = mt_ceil_div(last_width, pass->tile_width);
    return job->across * mt_ceil_div(last_height, pass->tile_height);
}

static bool run_pass(tiling *job, const mt_chain *chain, int levels_left) {
    mt_call *call = job->call;
    mt_pass *pass = &job->pass;
    int workers =
        mt_workers_for(call, (uint64_t)pass->source.width * (uint64_t)pass->source.height);
    const int tiles = plan_tiles(job, chain->filter, levels_left, workers);
    workers = mt_min(workers, tiles);
    pass->carry = (mt_image){.width = pass->x[pass->depth - 1].to,
                             .height = pass->y[pass->depth - 1].to,
                             .format = mt_planes_format(pass->load)};
    if (pass->depth == levels_left)
        pass->carry = chain->carry;
    else if (!mt_allocate_image(call, &pass->carry))
        return false;
    job->scratch_floats = mt_tile_scratch_floats(pass);
    const size_t size = (size_t)workers * job->scratch_floats * sizeof(float);
    job->scratch = mt_allocate(call, size);
    if (!job->scratch)
        return false;
    /* Spare lanes are computed and dropped; stray denormals in them would be slow. */
    memset(job->scratch, 0, size);
    const bool done = mt_parallel_for(call, workers, tiles, run_tile, job);
    mt_release(call, job->scratch);
    return done;
}

/* Plans `count` halvings of each side, u then v. `weights` gets the block behind the odd ones. */
static bool plan_axes(mt_call *call, const mt_chain *chain, mt_axis axes[2][MULTUM_MAX_LEVELS],
                      float **weights) {
    size_t floats = 0;
    for (int a = 0; a < 2; a++) {
        int side = a ? chain->source.height : chain->source.width;
        for (int i = 0; i < chain->count; side = axes[a][i++].to) {
            axes[a][i] = mt_plan_axis(mt_filter_for_level(chain->filter, chain->source_level + i),
                                      side, a ? chain->wrap_v : chain->wrap_u);
            floats += (size_t)axes[a][i].taps * axes[a][i].stride;
        }
    }
    if (!floats)
        return true;
    float *next = *weights = mt_allocate(call, floats * sizeof(float));
    for (int i = 0; next && i < 2 * chain->count; i++) {
        mt_axis *axis = &axes[i % 2][i / 2];
        if (axis->stride)
            mt_weigh_odd_axis(axis, next);
        next += (size_t)axis->taps * axis->stride;
    }
    return next != NULL;
}

static mt_coding carried_coding(const mt_chain *chain) {
    mt_coding coding = mt_raw_coding(mt_planes_format(chain->recoding.load));
    coding.planes = chain->recoding.load.planes;
    return coding;
}

mt_chain mt_continue_chain(const mt_chain *chain, mt_image planes) {
    mt_chain next = *chain;
    next.source = planes;
    next.source_level += chain->count;
    next.recoding.load = carried_coding(chain);
    return next;
}

static mt_plane_range range_of(const mt_chain *chain) {
    const mt_coding *load = &chain->recoding.load, *store = &chain->recoding.store;
    if (mt_is_float(store->sample))
        return (mt_plane_range){MT_FLOAT_MAX, MT_FLOAT_MAX, chain->premultiplied};
    const float one = mt_sample_one(store->sample), opaque = one / store->alpha_scale,
                white = (store->curve ? 1 : one) / store->color_scale;
    const bool per_alpha = chain->premultiplied && store->planes == 4 && !store->weighted;
    return (mt_plane_range){per_alpha ? white / opaque : white, opaque, chain->premultiplied,
                            load->weighted && !mt_is_float(load->sample)};
}

bool mt_make_chain(mt_call *call, const mt_chain *chain, unsigned *findings) {
    mt_axis axes[2][MULTUM_MAX_LEVELS];
    float *weights = NULL;
    if (!plan_axes(call, chain, axes, &weights) ||
        !mt_start_stage(call, "filter", (size_t)chain->source.width * (size_t)chain->source.height))
        return false;
    tiling job = {.call = call,
                  .pass = {.cpu = call->cpu,
                           .source = chain->source,
                           .load = chain->recoding.load,
                           .store = chain->recoding.store,
                           .range = range_of(chain),
                           .ignores_alpha = chain->ignores_alpha}};
    mt_pass *pass = &job.pass;
    for (int made = 0; made < chain->count; made += pass->depth) {
        pass->x = &axes[0][made], pass->y = &axes[1][made], pass->targets = &chain->targets[made];
        if (!run_pass(&job, chain, chain->count - made))
            return false;
        if (made)
            mt_release(call, pass->source.data);
        if (mt_pass_is_void(pass, job.findings)) {
            if (pass->carry.data != chain->carry.data)
                mt_release(call, pass->carry.data);
            break;
        }
        pass->source = pass->carry;
        pass->load = carried_coding(chain);
    }
    mt_release(call, weights);
    *findings = job.findings;
    return true;
}
