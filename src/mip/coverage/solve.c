/* Each round draws a tile and takes two steps. One shifts every neighbourhood by its error. The
 * other moves single texels so that no blend with the finer level gains or loses area over the
 * tile: it is what keeps a wire from fading between two levels that each have it. */
#include "mip/coverage/solve.h"

#include "mip/coverage/kernels.h"

#include <math.h>

enum { BLENDS = MT_COVERAGE_BLENDS };

/* A level this small costs next to nothing, and each of its texels matters. */
enum { SMALL_LEVEL = 32 * 32 };

/* Steps without a better result, after which a tile that cannot settle gives up. */
enum { PATIENCE = 10 };

/* Drift is the share of the tile that its worst blend gains or loses. */
#define SETTLED_DRIFT 0.0015F
#define EASY_DRIFT 0.005F

/* How far the share of texels that pass may be from the share of area, on a small level. */
#define COUNT_TOLERANCE 0.012F

typedef struct effort {
    int blends, least_steps, most_steps;
    bool trusts_easy_steps; /* a step from EASY_DRIFT or less is kept without being drawn */
} effort;

/* Each level has a quarter of the texels of the one before, and thinner things to keep. */
static effort effort_for(int level, int texels) {
    static const effort by_level[] = {
        {2, 1, 4, true}, {BLENDS, 1, 12, true}, {BLENDS, 2, 24}, {BLENDS, 4, 48}, {BLENDS, 4, 96}};
    const int least_level = texels <= SMALL_LEVEL ? 5
                            : texels <= 64 * 64   ? 4
                            : texels <= 128 * 128 ? 3
                                                  : 1;
    return by_level[mt_clamp(level, least_level, (int)MT_COUNT(by_level)) - 1];
}

/* How far to go along each blend's slopes so that none lacks area: a damped Gauss-Newton step. It
 * is overdone a little, as steep slopes give less than they promise. */
static void solve_amounts(const mt_coverage_tile *tile, const mt_coverage_sums *sums,
                          float amounts[BLENDS]) {
    const int count = tile->blends;
    double rows[BLENDS][BLENDS + 1];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++)
            rows[i][j] = sums->response[i][j];
        rows[i][i] += 0.002 * rows[i][i] + 0.0002 * tile->zone->texels;
        rows[i][count] = 1.25 * sums->lacks[i];
    }
    for (int i = 0; i < count; i++) {
        for (int other = 0; other < count; other++) {
            const double factor = other == i ? 0 : rows[other][i] / rows[i][i];
            for (int j = 0; j <= count; j++)
                rows[other][j] -= factor * rows[i][j];
        }
    }
    for (int i = 0; i < count; i++)
        amounts[i] = (float)(rows[i][count] / rows[i][i]);
}

static float drift_of(const mt_coverage_tile *tile, const mt_coverage_sums *sums) {
    float worst = 0;
    for (int i = 0; i < tile->blends; i++)
        worst = mt_max_float(worst, fabsf(sums->lacks[i]));
    return worst / (float)tile->zone->texels;
}

static void keep_as_best(mt_coverage_tile *tile) {
    float *const latest = tile->rounded;
    tile->rounded = tile->best, tile->best = latest;
}

/* Keeps whatever costs less than `best_cost`, and returns the least cost. */
static float descend(mt_coverage_tile *tile, effort plan, float best_cost) {
    const struct mt_coverage_step_kernels *steps = MT_KERNELS(mt_coverage_step_kernels, tile->cpu);
    float last_cost = INFINITY, pace = 1;
    for (int step = 0, best_step = 0;; step++) {
        mt_coverage_sums sums;
        steps->round(tile);
        MT_KERNELS(mt_coverage_draw_kernels, tile->cpu)->draw(tile);
        steps->measure(tile, &sums);
        const float drift = drift_of(tile, &sums);
        const float cost = drift * drift + 0.01F * sums.squared_error / (float)tile->zone->texels;
        if (cost < best_cost)
            keep_as_best(tile), best_cost = cost, best_step = step;
        if (step == plan.most_steps || step == best_step + PATIENCE ||
            (step >= plan.least_steps && drift < SETTLED_DRIFT))
            return best_cost;
        pace = fmaxf(fminf(pace * (cost > last_cost ? 0.7F : 1.1F), 1), 0.1F);
        last_cost = cost;
        float amounts[BLENDS] = {0};
        /* A tile that needs more steps has thin things, which the other step would bunch up. */
        steps->step_locally(tile, step <= plan.least_steps ? pace : 2 * pace, &sums);
        solve_amounts(tile, &sums, amounts);
        steps->step_along_slopes(tile, pace, amounts);
        if (plan.trusts_easy_steps && drift < EASY_DRIFT) {
            steps->round(tile);
            keep_as_best(tile);
            return best_cost;
        }
    }
}

/* Small levels */

#define EACH_PLACE(at, tile)                                                       \
    for (ptrdiff_t row_ = (tile)->stride; row_ <= (tile)->y.size * (tile)->stride; \
         row_ += (tile)->stride)                                                   \
        for (ptrdiff_t(at) = row_ + 1; (at) <= row_ + (tile)->x.size; (at)++)

static ptrdiff_t first_place(const mt_coverage_tile *tile) {
    return tile->stride + 1;
}

static int texels_of(const mt_coverage_tile *tile) {
    return tile->x.size * tile->y.size;
}

static void hold_on_side(const mt_coverage_tile *tile, ptrdiff_t at, bool passes) {
    float *lowest = &tile->lowest[at], *highest = &tile->highest[at];
    if (passes)
        *lowest = mt_max_float(*lowest, tile->cutoff.least_passing);
    else
        *highest = mt_min_float(*highest, tile->cutoff.most_failing);
    tile->heights[at] = mt_min_float(mt_max_float(tile->heights[at], *lowest), *highest);
}

/* However little there is to keep, something passes and something fails. */
static void hold_extremes(const mt_coverage_tile *tile) {
    ptrdiff_t lowest = first_place(tile), highest = lowest;
    EACH_PLACE(at, tile) {
        if (tile->heights[at] < tile->heights[lowest])
            lowest = at;
        else if (tile->heights[at] >= tile->heights[highest])
            highest = at;
    }
    if (tile->highest[highest] > 0)
        hold_on_side(tile, highest, true);
    if (tile->lowest[lowest] < 0)
        hold_on_side(tile, lowest, false);
}

/* Takes the texel nearest to the cutoff across it, from the side given. */
static bool flip_nearest(const mt_coverage_tile *tile, bool passing) {
    ptrdiff_t nearest = 0;
    EACH_PLACE(at, tile) {
        if ((tile->heights[at] > 0) == passing && tile->lowest[at] < 0 && tile->highest[at] > 0 &&
            (!nearest || fabsf(tile->heights[at]) < fabsf(tile->heights[nearest])))
            nearest = at;
    }
    if (nearest)
        hold_on_side(tile, nearest, !passing);
    return nearest != 0;
}

/* A nearest-texel lookup draws the share of texels that pass, which for small shapes is more than
 * their area. Returns whether it set up heights and bounds that bring the two together. */
static bool hold_count(const mt_coverage_tile *tile) {
    float surplus = 0;
    EACH_PLACE(at, tile) {
        tile->heights[at] = tile->best[at];
        surplus += (float)(tile->best[at] > 0) - tile->target[at];
    }
    const float tolerance = fmaxf(COUNT_TOLERANCE * (float)texels_of(tile), 0.5F);
    const int wanted = (int)ceilf(fabsf(surplus) - tolerance);
    int flipped = 0;
    while (flipped < wanted && flip_nearest(tile, surplus > 0))
        flipped++;
    if (!flipped)
        return false;
    EACH_PLACE(at, tile) {
        hold_on_side(tile, at, tile->heights[at] > 0);
    }
    return true;
}

/* One texel passes or fails as a whole. Barely doing so leaves the blend to the finer level. */
static void settle_lone_texel(const mt_coverage_tile *tile) {
    const ptrdiff_t at = first_place(tile);
    tile->best[at] =
        tile->target[at] < 0.5F ? tile->cutoff.most_failing : tile->cutoff.least_passing;
}

static void copy_target(const mt_coverage_tile *tile) {
    const float cutoff = tile->cutoff.value;
    for (ptrdiff_t at = tile->stride; at < (tile->y.size + 1) * tile->stride; at++)
        tile->best[at] = tile->target[at] - cutoff;
}

void mt_solve_coverage(mt_coverage_tile *tile, int level, int texels) {
    mt_fill_margins(tile, tile->target);
    MT_KERNELS(mt_coverage_draw_kernels, tile->cpu)->list_cells(tile);
    if (!tile->cell_count) {
        copy_target(tile);
        return;
    }
    if (texels == 1) {
        settle_lone_texel(tile);
        return;
    }
    const effort plan = effort_for(level, texels);
    const bool is_small = texels <= SMALL_LEVEL && texels_of(tile) == texels;
    tile->blends = plan.blends;
    mt_mark_own_texels(tile);
    MT_KERNELS(mt_coverage_step_kernels, tile->cpu)->guess(tile);
    if (is_small)
        hold_extremes(tile);
    const float cost = descend(tile, plan, INFINITY);
    /* The count is kept only where that costs the filtered lookups about half a texel or less. */
    const float spare_drift = SETTLED_DRIFT + 0.5F / (float)texels;
    if (is_small && hold_count(tile))
        descend(tile, plan, cost + spare_drift * spare_drift);
}
