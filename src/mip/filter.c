/* The weights of the downsampling filters.
 *
 * Each linear filter is its continuous kernel sampled at the source texels of a 2:1 reduction, and
 * rounded to 2^-16 so that the weights sum to exactly 1.
 *
 * An odd side of 2n+1 texels is first resampled into 2n equal cells, and the kernel is applied to
 * those; the two steps are merged into one set of weights per output. A cell's content is the rise
 * of the texels' running sum across it, so the image's mean is kept, and the box gets exactly
 * (n-i, n, i+1)/(2n+1). Sharp filters interpolate that sum with a cubic, to stay sharp. */
#include "mip/filter.h"

#include "base/cpu.h"
#include "mip/fit_table.h"
#include "texture/texture.h"

#include <string.h>

/* A weight, from its numerator over 2^16. */
#define W(numerator) ((numerator) / 65536.0F)

static const mt_filter box = {.radius = 1, .weights = {W(32768)}};
static const mt_filter tent = {.radius = 2, .weights = {W(24576), W(8192)}};

/* Mitchell and Netravali's cubic, with B = C = 1/3. */
static const mt_filter mitchell = {.radius = 4, .weights = {W(25629), W(8391), W(-768), W(-484)}};
static const mt_filter mitchell_main_lobe = {.radius = 2, .weights = {W(24686), W(8082)}};

/* A sinc in a Kaiser window of radius 3 and alpha 4. */
static const mt_filter kaiser = {
    .radius = 6, .weights = {W(29038), W(8781), W(-4305), W(-2223), W(1064), W(413)}};
static const mt_filter kaiser_main_lobe = {.radius = 2, .weights = {W(25159), W(7609)}};

/* Lanczos with three lobes. */
static const mt_filter lanczos = {
    .radius = 6, .weights = {W(29254), W(8880), W(-4367), W(-2228), W(987), W(242)}};
static const mt_filter lanczos_main_lobe = {.radius = 2, .weights = {W(25137), W(7631)}};

const mt_filter *mt_filter_of(multum_filter filter, bool may_ring) {
    switch (filter) {
    case MULTUM_FILTER_TENT: return &tent;
    case MULTUM_FILTER_MITCHELL: return may_ring ? &mitchell : &mitchell_main_lobe;
    case MULTUM_FILTER_KAISER: return may_ring ? &kaiser : &kaiser_main_lobe;
    case MULTUM_FILTER_LANCZOS: return may_ring ? &lanczos : &lanczos_main_lobe;
    case MULTUM_FILTER_FIT: return may_ring ? mt_fit_table : &box;
    default: return &box;
    }
}

const mt_filter *mt_filter_for_level(const mt_filter *filter, int level) {
    return filter->fitted ? &filter[mt_min(level, MT_FIT_STAGES - 1)] : filter;
}

bool mt_filter_rings(const mt_filter *filter) {
    for (int tap = 0; tap < filter->radius; tap++)
        if (filter->weights[tap] < 0)
            return true;
    return false;
}

/* The kernel of `fit` resamples an odd side into cells itself. That takes one more tap, and another
 * for each seam that it crosses: up to two each way, on a very short side. At a clamped edge it
 * mirrors, so that there is no flux out of the image. */
static mt_axis plan_fit_axis(const mt_filter *filter, int side, multum_wrap wrap) {
    const int seams = mt_halves_unevenly(side) ? 2 : 0;
    return (mt_axis){
        .from = side,
        .to = mt_max(side / 2, 1),
        .wrap = wrap == MULTUM_WRAP_REPEAT && side > 1 ? wrap : MULTUM_WRAP_MIRROR,
        .first = 1 - filter->radius - seams,
        .taps = 2 * filter->radius + 2 * seams + (seams > 0),
        .filter = filter,
    };
}

mt_axis mt_plan_axis(const mt_filter *filter, int side, multum_wrap wrap) {
    if (filter->fitted)
        return plan_fit_axis(filter, side, wrap);
    /* A side of 1 stays 1: it reads its texel twice through the box. */
    if (side == 1)
        return (mt_axis){.from = 1, .to = 1, .wrap = MULTUM_WRAP_CLAMP, .taps = 2, .filter = &box};
    mt_axis axis = {
        .from = side,
        .to = side / 2,
        .wrap = wrap,
        .first = 1 - filter->radius,
        .taps = 2 * filter->radius,
        .filter = filter,
    };
    if (side % 2) {
        /* Across a repeating seam a kernel meets the odd texel once more. */
        const int seam = wrap == MULTUM_WRAP_REPEAT && filter->radius > 1;
        axis.first -= seam;
        axis.taps += 1 + 2 * seam;
        axis.stride = (size_t)axis.to + MT_MAX_LANES;
    }
    return axis;
}

/* The running sum of the texels, `fraction` of the way through one of them, is the sum of all the
 * texels before it plus these weights times the previous texel, itself and the next. The cubic is
 * Catmull-Rom's. */
static void running_sum_weights(double fraction, bool cubic, double weights[3]) {
    const double curve = cubic ? fraction * (1 - fraction) / 2 : 0;
    weights[0] = curve * (1 - fraction);
    weights[2] = -curve * fraction;
    weights[1] = fraction - weights[0] - weights[2];
}

void mt_cell_shares(int cell, int cells, bool cubic, double shares[4]) {
    double start[3], end[3];
    running_sum_weights((double)cell / cells, cubic, start);
    running_sum_weights((double)(cell + 1) / cells, cubic, end);
    shares[0] = -start[0];
    shares[1] = 1 + end[0] - start[1];
    shares[2] = end[1] - start[2];
    shares[3] = end[2];
}

/* Adds the texels of one cell, which may lie past an edge, to the tap weights of one output. */
static void add_cell(const mt_axis *axis, int output, int cell, double weight, bool cubic,
                     double *tap_weights) {
    const int cells = axis->from - 1;
    const int wrapped = mt_wrap_index(cell, cells, axis->wrap);
    const int repeats = axis->wrap == MULTUM_WRAP_REPEAT ? mt_floor_div(cell, cells) : 0;
    double shares[4];
    mt_cell_shares(wrapped, cells, cubic, shares);
    for (int i = 0; i < 4; i++) {
        if (shares[i] == 0)
            continue;
        int tap = wrapped - 1 + i + repeats * axis->from - (2 * output + axis->first);
        /* Only a kernel wider than the whole repeating side gets here. */
        if (tap < 0 || tap >= axis->taps)
            tap = mt_wrap_index(tap, axis->from, MULTUM_WRAP_REPEAT);
        tap_weights[tap] += weight * shares[i];
    }
}

void mt_weigh_odd_axis(mt_axis *axis, float *weights) {
    const mt_filter *filter = axis->filter;
    const bool rings = mt_filter_rings(filter);
    const double cells_per_texel = (axis->from - 1.0) / axis->from;
    memset(weights, 0, (size_t)axis->taps * axis->stride * sizeof *weights);
    for (int output = 0; output < axis->to; output++) {
        double tap_weights[MT_MAX_TAPS] = {0};
        for (int k = 0; k < filter->radius; k++) {
            /* The faint outermost pair stays linear, which saves two taps. */
            const bool cubic = rings && k + 1 < filter->radius;
            add_cell(axis, output, 2 * output - k, filter->weights[k], cubic, tap_weights);
            add_cell(axis, output, 2 * output + 1 + k, filter->weights[k], cubic, tap_weights);
        }
        for (int tap = 0; tap < axis->taps; tap++)
            weights[(size_t)tap * axis->stride + (size_t)output] =
                (float)(tap_weights[tap] * cells_per_texel);
    }
    axis->odd_weights = weights;
}
