/* The iteration that solves one tile. tile.h defines the terms.
 *
 * It looks for the 8-bit alpha of least cost (cost_of), which has two terms:
 *   drift        the share of the zone's area that its worst blend gains or loses;
 *   local error  the mean square of the local residual, which is large if the right area passes
 *                in the wrong places.
 *
 * Each iteration (minimize) draws the tile, keeps it if it is the best so far, and takes one step
 * for each term:
 *   the local step   raises or lowers each neighbourhood smoothly, by its local residual;
 *   the global step  moves single texels so that no blend gains or loses area over the zone. It
 *                    keeps a wire from fading between two levels that each have it, but in
 *                    different places.
 *
 * The steps are derived from the residuals, not from the cost. The cost only picks the iterate to
 * keep, sets the step size and ends the search. So a further term in cost_of (with its sum from
 * `measure` in step_kernels.c) changes which iterate wins, and needs a step of its own to be pushed
 * down. Rounding and bounds make the cost rough, which is why the best is kept and not the last. */
#include "mip/coverage/solve.h"

#include "mip/coverage/kernels.h"
#include "mip/coverage/small_level.h"

#include <limits.h>
#include <math.h>

/* The weight of the local error in the cost, where the squared drift has 1. */
static const float LOCAL_ERROR_WEIGHT = 0.01F;

/* The search ends at this drift, after this many steps without a lower cost, or at `max_steps`. An
 * effort with `skips_last_draw` also ends one step after NEARLY_CONVERGED_DRIFT. */
static const float CONVERGED_DRIFT = 0.0015F;
enum { MAX_STALLED_STEPS = 10 };

/* From this drift or less, one step is all but sure to converge. */
static const float NEARLY_CONVERGED_DRIFT = 0.005F;

/* The step size starts at 1. It shrinks after a step that raised the cost, and else grows back. */
static const float STEP_SHRINK = 0.7F;
static const float STEP_GROWTH = 1.1F;
static const float MIN_STEP_SIZE = 0.1F;

/* The global step's equations get this much more on their diagonal: a share of it, and an amount
 * for each texel. The blends' gradients are nearly parallel, so the matrix is nearly singular. */
static const double RELATIVE_DAMPING = 0.002;
static const double DAMPING_PER_TEXEL = 0.0002;

/* The global step aims past its goal, because a patch stops gaining area once all of it passes. */
static const double OVER_RELAXATION = 1.25;

typedef struct solver_effort {
    int from_level, or_up_to_texels; /* which levels get it */
    int blend_count;
    int min_steps, max_steps;
    bool skips_last_draw; /* a step from NEARLY_CONVERGED_DRIFT or less is kept unchecked */
} solver_effort;

/* Each level has a quarter of the texels of the one before, and thinner things to keep, so it gets
 * more steps. A level takes the first row that its number or its size qualifies it for. */
static const solver_effort EFFORTS[] = {
    /* clang-format off */
    /* from level, or up to texels,       blends, min steps, max steps, skips last draw */
    {5,            MT_SMALL_LEVEL_TEXELS, 4,      4,         96,        false},
    {4,            64 * 64,               4,      4,         48,        false},
    {3,            128 * 128,             4,      2,         24,        false},
    {2,            0,                     4,      1,         12,        true},
    {1,            INT_MAX,               2,      1,         4,         true},
    /* clang-format on */
};

static const solver_effort *effort_for(int level, int level_texels) {
    const solver_effort *effort = EFFORTS;
    while (level < effort->from_level && level_texels > effort->or_up_to_texels)
        effort++;
    return effort;
}

static float drift_of(const mt_coverage_tile *tile, const mt_coverage_sums *sums) {
    float worst = 0;
    for (int blend = 0; blend < tile->blend_count; blend++)
        worst = mt_max_float(worst, fabsf(sums->residuals[blend]));
    return worst / (float)tile->zone->texels;
}

static float cost_of(const mt_coverage_tile *tile, const mt_coverage_sums *sums) {
    const float drift = drift_of(tile, sums);
    return drift * drift +
           LOCAL_ERROR_WEIGHT * sums->squared_local_residual / (float)tile->zone->texels;
}

/* The global step is a damped Gauss-Newton step, with one equation for each blend (its residuals
 * sum to 0) and one unknown for each texel. The shortest step that satisfies them is a combination
 * of the blends' gradients. This finds its multipliers, by Gauss-Jordan elimination. */
static void solve_multipliers(const mt_coverage_tile *tile, const mt_coverage_sums *sums,
                              float multipliers[MT_MAX_BLENDS]) {
    const int count = tile->blend_count;
    double rows[MT_MAX_BLENDS][MT_MAX_BLENDS + 1]; /* the matrix, then the right-hand side */
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++)
            rows[i][j] = sums->normal_matrix[i][j];
        rows[i][i] += RELATIVE_DAMPING * rows[i][i] + DAMPING_PER_TEXEL * tile->zone->texels;
        rows[i][count] = OVER_RELAXATION * sums->residuals[i];
    }
    for (int pivot = 0; pivot < count; pivot++) {
        for (int i = 0; i < count; i++) {
            const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (int j = 0; j <= count; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    }
    for (int i = 0; i < count; i++)
        multipliers[i] = (float)(rows[i][count] / rows[i][i]);
}

/* Swaps the planes, so `quantized` is stale until it is next set. */
static void keep_as_best(mt_coverage_tile *tile) {
    float *const latest = tile->quantized;
    tile->quantized = tile->best;
    tile->best = latest;
}

/* Iterates from the tile's `alpha`. An iterate replaces `best` if it costs less than `best_cost`
 * and all before it. Returns the least of those costs. */
static float minimize(mt_coverage_tile *tile, const solver_effort *effort, float best_cost) {
    const struct mt_coverage_step_kernels *kernels =
        MT_KERNELS(mt_coverage_step_kernels, tile->cpu);
    float previous_cost = INFINITY;
    float step_size = 1;
    int best_step = 0;
    for (int step = 0;; step++) {
        mt_coverage_sums sums;
        kernels->quantize(tile);
        MT_KERNELS(mt_coverage_draw_kernels, tile->cpu)->draw(tile);
        kernels->measure(tile, &sums);
        const float drift = drift_of(tile, &sums);
        const float cost = cost_of(tile, &sums);
        if (cost < best_cost) {
            keep_as_best(tile);
            best_cost = cost;
            best_step = step;
        }

        const bool converged = step >= effort->min_steps && drift < CONVERGED_DRIFT;
        const bool stalled = step == best_step + MAX_STALLED_STEPS;
        if (converged || stalled || step == effort->max_steps)
            return best_cost;

        step_size *= cost > previous_cost ? STEP_SHRINK : STEP_GROWTH;
        step_size = fmaxf(fminf(step_size, 1), MIN_STEP_SIZE);
        previous_cost = cost;

        /* A tile that needs more than the fewest steps has thin shapes. The global step would bunch
         * those up, so the local step doubles to keep them even. */
        kernels->local_step(tile, step <= effort->min_steps ? step_size : 2 * step_size, &sums);
        float multipliers[MT_MAX_BLENDS] = {0};
        solve_multipliers(tile, &sums, multipliers);
        kernels->global_step(tile, step_size, multipliers);

        if (effort->skips_last_draw && drift < NEARLY_CONVERGED_DRIFT) {
            kernels->quantize(tile);
            keep_as_best(tile);
            return best_cost;
        }
    }
}

/* Solves a small level twice: as any other, and then with the count of passing texels fixed. The
 * second result is kept only if it costs the filtered lookups about half a texel or less. */
static void solve_small_level(mt_coverage_tile *tile, const solver_effort *effort,
                              int level_texels) {
    mt_pin_extreme_texels(tile);
    const float cost = minimize(tile, effort, INFINITY);
    if (!mt_pin_passing_count(tile))
        return;
    const float allowed_drift = CONVERGED_DRIFT + 0.5F / (float)level_texels;
    minimize(tile, effort, cost + allowed_drift * allowed_drift);
}

/* A tile with no outline is all empty or all solid, so its alpha is its target. */
static void solve_uniform_tile(const mt_coverage_tile *tile) {
    const float cutoff = tile->cutoff.value;
    for (ptrdiff_t index = tile->stride; index < (tile->y.size + 1) * tile->stride; index++)
        tile->best[index] = tile->target[index] - cutoff;
}

void mt_solve_coverage(mt_coverage_tile *tile, int level, int level_texels) {
    mt_fill_tile_border(tile, tile->target);
    MT_KERNELS(mt_coverage_draw_kernels, tile->cpu)->list_cells(tile);
    if (!tile->cell_count) {
        solve_uniform_tile(tile);
        return;
    }
    if (level_texels == 1) {
        mt_solve_single_texel(tile);
        return;
    }
    const solver_effort *effort = effort_for(level, level_texels);
    tile->blend_count = effort->blend_count;
    mt_mark_own_texels(tile);
    MT_KERNELS(mt_coverage_guess_kernels, tile->cpu)->guess(tile);
    const bool is_whole_level = tile->x.size * tile->y.size == level_texels;
    if (is_whole_level && level_texels <= MT_SMALL_LEVEL_TEXELS)
        solve_small_level(tile, effort, level_texels);
    else
        minimize(tile, effort, INFINITY);
}
