#include "mip/coverage/small_level.h"

#include <math.h>

/* How far the share of texels that pass may be from the share of area that should. */
static const float COUNT_TOLERANCE = 0.012F;

/* No texel has this index, which lies in the border. */
enum { NO_TEXEL = 0 };

/* Steps `index` over the tile's texels, row by row, without the border. */
#define EACH_TEXEL(index, tile)                                                    \
    for (ptrdiff_t row_ = (tile)->stride; row_ <= (tile)->y.size * (tile)->stride; \
         row_ += (tile)->stride)                                                   \
        for (ptrdiff_t(index) = row_ + 1; (index) <= row_ + (tile)->x.size; (index)++)

static ptrdiff_t first_texel(const mt_coverage_tile *tile) {
    return tile->stride + 1;
}

static void pin(const mt_coverage_tile *tile, ptrdiff_t index, bool passes) {
    float *lower = &tile->lower_bound[index];
    float *upper = &tile->upper_bound[index];
    if (passes)
        *lower = mt_max_float(*lower, tile->cutoff.least_passing);
    else
        *upper = mt_min_float(*upper, tile->cutoff.most_failing);
    tile->alpha[index] = mt_min_float(mt_max_float(tile->alpha[index], *lower), *upper);
}

void mt_pin_extreme_texels(const mt_coverage_tile *tile) {
    ptrdiff_t least = first_texel(tile);
    ptrdiff_t greatest = least;
    EACH_TEXEL(index, tile) {
        if (tile->alpha[index] < tile->alpha[least])
            least = index;
        else if (tile->alpha[index] >= tile->alpha[greatest])
            greatest = index;
    }
    if (tile->upper_bound[greatest] > 0)
        pin(tile, greatest, true);
    if (tile->lower_bound[least] < 0)
        pin(tile, least, false);
}

/* Of the unpinned texels that pass, or of those that fail, finds the one nearest to the cutoff. */
static ptrdiff_t nearest_to_cutoff(const mt_coverage_tile *tile, bool passing) {
    ptrdiff_t nearest = NO_TEXEL;
    EACH_TEXEL(index, tile) {
        const bool is_pinned = tile->lower_bound[index] >= 0 || tile->upper_bound[index] <= 0;
        if (is_pinned || (tile->alpha[index] > 0) != passing)
            continue;
        if (nearest == NO_TEXEL || fabsf(tile->alpha[index]) < fabsf(tile->alpha[nearest]))
            nearest = index;
    }
    return nearest;
}

bool mt_pin_passing_count(const mt_coverage_tile *tile) {
    float surplus = 0; /* texels that pass, less the area that should */
    EACH_TEXEL(index, tile) {
        tile->alpha[index] = tile->best[index];
        surplus += (float)(tile->best[index] > 0) - tile->target[index];
    }
    const bool too_many_pass = surplus > 0;
    const float tolerance = fmaxf(COUNT_TOLERANCE * (float)(tile->x.size * tile->y.size), 0.5F);
    const int wanted_flips = (int)ceilf(fabsf(surplus) - tolerance);
    int flips = 0;
    for (; flips < wanted_flips; flips++) {
        const ptrdiff_t nearest = nearest_to_cutoff(tile, too_many_pass);
        if (nearest == NO_TEXEL)
            break;
        pin(tile, nearest, !too_many_pass);
    }
    if (!flips)
        return false;
    EACH_TEXEL(index, tile) {
        pin(tile, index, tile->alpha[index] > 0);
    }
    return true;
}

/* The texel only just passes or fails, so that the finer level decides most of each blend. */
void mt_solve_single_texel(const mt_coverage_tile *tile) {
    const ptrdiff_t index = first_texel(tile);
    tile->best[index] =
        tile->target[index] < 0.5F ? tile->cutoff.most_failing : tile->cutoff.least_passing;
}
