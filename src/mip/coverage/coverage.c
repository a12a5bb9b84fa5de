/* Keeps the area that passes an alpha test, as bilinear and trilinear filtering draw it.
 *
 * The target is what level 0 draws, box-filtered to each level. Levels are solved from fine to
 * coarse, each against its blends with the one before, in overlapping tiles that fit the cache. */
#include "mip/coverage/coverage.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter.h"
#include "mip/chain.h"
#include "mip/coverage/kernels.h"
#include "mip/coverage/solve.h"

#include <math.h>
#include <string.h>

typedef struct solving {
    mt_call *call;
    const mt_pyramid *pyramid;
    int channel;
    mt_cutoff cutoff;
    mt_image targets[MULTUM_MAX_LEVELS];
    int level, workers;
    mt_zones zones;
    float *scratch;
    mt_coverage_cell *cells;
    size_t scratch_floats, cell_count; /* for each worker */
} solving;

/* Levels hold 8-bit values in every format, so that converting them changes nothing. They keep
 * clear of the cutoff, where the GPU's rounding would decide. */
static mt_cutoff plan_cutoff(float cutoff) {
    const float value = fmaxf(cutoff, 0x1p-20F) * (1 - 0x1p-20F); /* the cutoff itself passes */
    const float clearance = 0.1F;
    const float passing = fminf(ceilf(value * 255 + clearance), 255),
                failing = fmaxf(floorf(value * 255 - clearance), 0);
    return (mt_cutoff){value, passing / 255 - value, failing / 255 - value};
}

static int texels_of(const mt_image *image) {
    return image->width * image->height;
}

static void solve_tile(void *argument, int index, int worker) {
    const solving *job = argument;
    const mt_image *image = &job->pyramid->levels[job->level], *target = &job->targets[job->level];
    mt_coverage_tile tile = {job->call->cpu, &job->zones.list[index], .cutoff = job->cutoff,
                             .cells = job->cells + (size_t)worker * job->cell_count};
    mt_place_coverage_tile(&tile, job->pyramid, job->level,
                           job->scratch + (size_t)worker * job->scratch_floats);
    mt_load_finer_heights(&tile, (mt_channel){image - 1, job->channel});
    if (job->level == 1) {
        MT_KERNELS(mt_coverage_draw_kernels, tile.cpu)->draw_target(&tile);
        mt_store_coverage_plane(&tile, tile.target, 0, (mt_channel){target, 0});
    } else {
        mt_load_coverage_target(&tile, target);
    }
    mt_solve_coverage(&tile, job->level, texels_of(image));
    mt_store_coverage_plane(&tile, tile.best, job->cutoff.value, (mt_channel){image, job->channel});
    mt_advance(job->call, (size_t)tile.zone->texels);
}

/* The next level reads this one's gutters. */
static bool fill_gutters(const solving *job, const mt_image *image) {
    const mt_pyramid *pyramid = job->pyramid;
    return !pyramid->regions || job->level >= pyramid->regions->level_count ||
           mt_fill_gutters(job->call, image, &pyramid->regions->levels[job->level].covered, NULL,
                           mt_wraps_of(pyramid->wrap_u, pyramid->wrap_v));
}

static bool solve_level(solving *job) {
    const bool done = mt_find_zones(job->call, job->pyramid, job->level, &job->zones) &&
                      mt_parallel_for(job->call, job->workers, job->zones.count, solve_tile, job);
    mt_release_zones(job->call, &job->zones);
    return done && fill_gutters(job, &job->pyramid->levels[job->level]) &&
           (job->level > 1 || fill_gutters(job, &job->targets[1]));
}

static bool solve_levels(solving *job, int first, int end) {
    const mt_image *levels = job->pyramid->levels;
    size_t work = 0;
    for (int i = first; i < end; i++)
        work += (size_t)texels_of(&levels[i]);
    bool going = mt_start_stage(job->call, "coverage", work);
    for (job->level = first; going && job->level < end; job->level++)
        going = solve_level(job);
    return going;
}

static bool halve_targets(const solving *job) {
    const mt_coding coding = mt_raw_coding(job->targets[1].format);
    const mt_chain chain = {.source = job->targets[1],
                            .recoding = {coding, coding},
                            .filter = mt_filter_of(MULTUM_FILTER_BOX, false),
                            .count = job->pyramid->count - 2,
                            .targets = &job->targets[2]};
    unsigned findings;
    return mt_make_chain(job->call, &chain, &findings);
}

bool mt_keep_coverage(mt_call *call, const mt_pyramid *pyramid, int channel, float cutoff) {
    const mt_image *levels = pyramid->levels;
    const int count = pyramid->count;
    if (count < 2)
        return true;
    solving job = {call, pyramid, channel, plan_cutoff(cutoff)};
    for (int i = 1; i < count; i++) {
        job.targets[i] = (mt_image){
            .width = levels[i].width, .height = levels[i].height, .format = MULTUM_FORMAT_R16};
        if (!mt_allocate_image(call, &job.targets[i]))
            return false;
    }
    /* A texel costs many of plain filtering, but a worker needs a tile. */
    job.workers =
        mt_min(mt_workers_for(call, 16 * (uint64_t)texels_of(&levels[1])),
               mt_ceil_div(texels_of(&levels[1]), MT_COVERAGE_WIDTH * MT_COVERAGE_HEIGHT));
    job.scratch_floats = mt_coverage_tile_floats(&levels[1]);
    job.cell_count = mt_coverage_tile_cells(&levels[1]);
    const size_t size = (size_t)job.workers * job.scratch_floats * sizeof(float);
    job.scratch = mt_allocate(call, size);
    job.cells = mt_allocate(call, (size_t)job.workers * job.cell_count * sizeof *job.cells);
    if (!job.scratch || !job.cells)
        return false;
    memset(job.scratch, 0, size);
    const bool done = solve_levels(&job, 1, 2) &&
                      (count == 2 || (halve_targets(&job) && solve_levels(&job, 2, count)));
    mt_release(call, job.cells);
    mt_release(call, job.scratch);
    for (int i = count; i-- > 1;)
        mt_release(call, job.targets[i].data);
    return done;
}
