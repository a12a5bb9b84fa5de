/* The alpha coverage solver.
 *
 * The problem. An alpha test draws a pixel where the filtered alpha is at least a cutoff, and
 * coverage is the share of an area that passes. Averaging alpha into mip levels changes it: wires
 * vanish and gaps close. The usual fix scales each level's alpha by one factor (Ignacio Castano,
 * "Computing Alpha Mipmaps", 2010). No one factor suits both the sparse and the dense parts of an
 * image, and it ignores the trilinear blends between levels. So here every texel's alpha is an
 * unknown, chosen so that bilinear and trilinear lookups pass the right area. Lookups are taken to
 * be isotropic: a single probe, then the test.
 *
 * The steps.
 *  1. The target of a texel is the share of its area that passes on level 0, bilinearly filtered.
 *     Level 1's targets are measured, and a box filter gives those of the later levels.
 *  2. Levels are solved from fine to coarse, because each is blended with the finished one before.
 *  3. A level is cut into zones, which are solved independently and in parallel. Each is loaded
 *     into a tile of floats that fits the cache, with some of the texels around it.
 *  4. A tile's alpha starts from a guess. Each iteration rounds it to 8 bits, measures the area
 *     that passes and its gradient, and takes two steps downhill. The best iterate is stored, but
 *     that the largest levels take their last, nearly converged step without measuring it.
 *
 * The files, in reading order:
 *   coverage.c        steps 1 to 3: the loop over levels and zones
 *   tile.h            the solver's terms, and the planes of floats that it works on
 *   solve.c           step 4: the cost, the iteration, its limits, and the Gauss-Newton system
 *   guess_kernels.c   the first guess, and the bounds on each texel's alpha
 *   draw_kernels.c    the model of the GPU's lookups: areas that pass, and their gradients
 *   step_kernels.c    rounding, the sums behind the cost, and the two steps
 *   small_level.c     further rules for levels of up to 32x32 texels
 *   zones.c           how a level, or an atlas, is cut into zones
 *   tile.c, load_kernels.c   copying between images and tiles
 * A *_kernels.c file is vector code, compiled once for each instruction set. kernels.h declares
 * their functions. The constants in these files were chosen by comparing results, not fitted. */
#include "mip/coverage/coverage.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter.h"
#include "mip/chain.h"
#include "mip/coverage/kernels.h"
#include "mip/coverage/solve.h"

#include <math.h>
#include <string.h>

/* Solving a texel takes about this many times as long as filtering one. */
enum { COST_OF_A_TEXEL = 16 };

/* Stored alpha stays this many 8-bit steps from the cutoff, or a GPU's rounding would decide. */
static const float CUTOFF_CLEARANCE = 0.1F;

typedef struct coverage_job {
    mt_call *call;
    const mt_pyramid *pyramid;
    int channel;
    mt_cutoff cutoff;
    mt_image targets[MULTUM_MAX_LEVELS]; /* of each level from 1 on, as 16-bit shares */
    int level;                           /* the one being solved */
    mt_zones zones;                      /* of that level */
    /* Each worker has the memory for one tile. */
    int workers;
    float *floats;
    mt_coverage_cell *cells;
    size_t floats_per_worker, cells_per_worker;
} coverage_job;

/* Solved alpha is a multiple of 1/255 in every format, so that converting it changes nothing. */
static mt_cutoff plan_cutoff(float cutoff) {
    /* The solver tests with > and the shader with >=, so the solver's cutoff is a little lower. */
    const float value = fmaxf(cutoff, 0x1p-20F) * (1 - 0x1p-20F);
    const float passing = fminf(ceilf(value * 255 + CUTOFF_CLEARANCE), 255);
    const float failing = fmaxf(floorf(value * 255 - CUTOFF_CLEARANCE), 0);
    return (mt_cutoff){
        .value = value,
        .least_passing = passing / 255 - value,
        .most_failing = failing / 255 - value,
    };
}

static int texel_count(const mt_image *image) {
    return image->width * image->height;
}

static void solve_zone(void *argument, int zone, int worker) {
    const coverage_job *job = argument;
    const mt_channel alpha = {&job->pyramid->levels[job->level], job->channel};
    const mt_channel finer_alpha = {&job->pyramid->levels[job->level - 1], job->channel};
    const mt_channel target = {&job->targets[job->level], 0};
    mt_coverage_tile tile = {
        .cpu = job->call->cpu,
        .zone = &job->zones.list[zone],
        .cutoff = job->cutoff,
        .cells = job->cells + (size_t)worker * job->cells_per_worker,
    };
    mt_init_coverage_tile(&tile, job->pyramid, job->level,
                          job->floats + (size_t)worker * job->floats_per_worker);
    mt_load_finer_alpha(&tile, finer_alpha);
    if (job->level == 1) {
        MT_KERNELS(mt_coverage_draw_kernels, tile.cpu)->draw_target(&tile);
        mt_store_coverage_plane(&tile, tile.target, 0, target);
    } else {
        mt_load_coverage_target(&tile, target.image);
    }
    mt_solve_coverage(&tile, job->level, texel_count(alpha.image));
    mt_store_coverage_plane(&tile, tile.best, job->cutoff.value, alpha);
    mt_advance(job->call, (size_t)tile.zone->texels);
}

/* The gutters of an atlas, the texels between its regions, belong to no zone. The next level reads
 * them, so they get copies of the nearest solved texels. */
static bool fill_gutters(const coverage_job *job, const mt_image *image) {
    const mt_pyramid *pyramid = job->pyramid;
    if (!pyramid->regions || job->level >= pyramid->regions->level_count)
        return true;
    return mt_fill_gutters(job->call, image, &pyramid->regions->levels[job->level].covered, NULL,
                           mt_wraps_of(pyramid->wrap_u, pyramid->wrap_v));
}

static bool solve_level(coverage_job *job) {
    if (!mt_find_zones(job->call, job->pyramid, job->level, &job->zones))
        return false;
    const bool solved = mt_parallel_for(job->call, job->workers, job->zones.count, solve_zone, job);
    mt_release_zones(job->call, &job->zones);
    return solved && fill_gutters(job, &job->pyramid->levels[job->level]);
}

/* Solves the levels from `first` to `end` - 1, as one stage of the progress report. */
static bool solve_levels(coverage_job *job, int first, int end) {
    size_t texels = 0;
    for (int level = first; level < end; level++)
        texels += (size_t)texel_count(&job->pyramid->levels[level]);
    if (!mt_start_stage(job->call, "coverage", texels))
        return false;
    for (int level = first; level < end; level++) {
        job->level = level;
        if (!solve_level(job))
            return false;
    }
    return true;
}

/* Makes the targets of levels 2 and later from level 1's. */
static bool downsample_targets(const coverage_job *job) {
    const mt_coding coding = mt_raw_coding(job->targets[1].format);
    const mt_chain chain = {
        .source = job->targets[1],
        .recoding = {coding, coding},
        .filter = mt_filter_of(MULTUM_FILTER_BOX, false),
        .count = job->pyramid->count - 2,
        .targets = &job->targets[2],
    };
    unsigned findings;
    return mt_make_chain(job->call, &chain, &findings);
}

/* Level 1 goes first and alone, because its tiles measure the targets that the others need. */
static bool solve_chain(coverage_job *job) {
    if (!solve_levels(job, 1, 2) || !fill_gutters(job, &job->targets[1]))
        return false;
    if (job->pyramid->count == 2)
        return true;
    return downsample_targets(job) && solve_levels(job, 2, job->pyramid->count);
}

static bool allocate_targets(coverage_job *job) {
    for (int level = 1; level < job->pyramid->count; level++) {
        const mt_image *image = &job->pyramid->levels[level];
        job->targets[level] =
            (mt_image){.width = image->width, .height = image->height, .format = MULTUM_FORMAT_R16};
        if (!mt_allocate_image(job->call, &job->targets[level]))
            return false;
    }
    return true;
}

/* Chooses the number of workers, and gives each enough memory for the largest tile. */
static bool allocate_tiles(coverage_job *job) {
    const mt_image *largest = &job->pyramid->levels[1];
    const int texels = texel_count(largest);
    const int tiles = mt_ceil_div(texels, MT_COVERAGE_TILE_WIDTH * MT_COVERAGE_TILE_HEIGHT);
    job->workers = mt_min(mt_workers_for(job->call, COST_OF_A_TEXEL * (uint64_t)texels), tiles);
    job->floats_per_worker = mt_coverage_tile_floats(largest);
    job->cells_per_worker = mt_coverage_tile_cells(largest);
    const size_t floats = (size_t)job->workers * job->floats_per_worker;
    const size_t cells = (size_t)job->workers * job->cells_per_worker;
    job->floats = mt_allocate(job->call, floats * sizeof *job->floats);
    job->cells = mt_allocate(job->call, cells * sizeof *job->cells);
    if (!job->floats || !job->cells)
        return false;
    memset(job->floats, 0, floats * sizeof *job->floats);
    return true;
}

bool mt_keep_coverage(mt_call *call, const mt_pyramid *pyramid, int channel, float cutoff) {
    if (pyramid->count < 2)
        return true;
    coverage_job job = {
        .call = call,
        .pyramid = pyramid,
        .channel = channel,
        .cutoff = plan_cutoff(cutoff),
    };
    if (!allocate_targets(&job) || !allocate_tiles(&job))
        return false;
    const bool solved = solve_chain(&job);
    mt_release(call, job.cells);
    mt_release(call, job.floats);
    for (int level = pyramid->count - 1; level >= 1; level--)
        mt_release(call, job.targets[level].data);
    return solved;
}
