/* Each filter is its continuous kernel sampled at the source texels of a 2:1 reduction, rounded to
 * 2^-16 so that the weights sum to exactly 1.
 *
 * An odd side of 2n+1 texels is first cut into 2n equal cells, and the kernel applied to those;
 * the two steps are merged into one set of weights per output. A cell's content is the rise of the
 * texels' running sum across it, so no light is made or lost, and the box gets exactly
 * (n-i, n, i+1)/(2n+1). Sharp filters interpolate that sum with a cubic, to stay sharp. */
#include "mip/filter.h"

#include "base/cpu.h"
#include "texture/texture.h"

#include <string.h>

#define W(numerator) ((numerator) / 65536.0F)

static const mt_filter box = {1, {W(32768)}};
static const mt_filter tent = {2, {W(24576), W(8192)}};
/* Mitchell and Netravali's cubic, B = C = 1/3 */
static const mt_filter mitchell = {4, {W(25629), W(8391), W(-768), W(-484)}};
static const mt_filter mitchell_lobe = {2, {W(24686), W(8082)}};
/* sinc in a Kaiser window of radius 3 and alpha 4 */
static const mt_filter kaiser = {6, {W(29038), W(8781), W(-4305), W(-2223), W(1064), W(413)}};
static const mt_filter kaiser_lobe = {2, {W(25159), W(7609)}};
/* three lobes */
static const mt_filter lanczos = {6, {W(29254), W(8880), W(-4367), W(-2228), W(987), W(242)}};
static const mt_filter lanczos_lobe = {2, {W(25137), W(7631)}};

/* The flow across the edge between two outputs, per difference between source texels that lie
 * 1, 3, 5 and 7 apart across it, and then how far the second weight leans. These minimise the
 * error, in sRGB, of trilinear lookups against the area integral on generated noise and overlapping
 * shapes. Level 1 is most of the work and little of the error, so its kernel is short; from level 3
 * on each level is like the last. */
static const mt_filter fit[] = {{5, {-0.1121F, 0.1136F}, true},
                                {5, {-0.0787F, 0.1024F, 0.0342F, -0.0308F, 0.1068F}, true},
                                {5, {-0.0768F, 0.1059F, 0.0312F, -0.0313F, 0.1158F}, true}};

const mt_filter *mt_filter_of(multum_filter filter, bool may_ring) {
    switch (filter) {
    case MULTUM_FILTER_TENT: return &tent;
    case MULTUM_FILTER_MITCHELL: return may_ring ? &mitchell : &mitchell_lobe;
    case MULTUM_FILTER_KAISER: return may_ring ? &kaiser : &kaiser_lobe;
    case MULTUM_FILTER_LANCZOS: return may_ring ? &lanczos : &lanczos_lobe;
    case MULTUM_FILTER_FIT: return may_ring ? fit : &box;
    default: return &box;
    }
}

const mt_filter *mt_filter_for_level(const mt_filter *filter, int level) {
    return filter->fitted ? &fit[mt_min(level, (int)MT_COUNT(fit) - 1)] : filter;
}

bool mt_filter_rings(const mt_filter *filter) {
    for (int k = 0; k < filter->radius && !filter->fitted; k++)
        if (filter->weights[k] < 0)
            return true;
    return false;
}

mt_axis mt_plan_axis(const mt_filter *filter, int side, multum_wrap wrap) {
    if (filter->fitted) {
        /* It cuts an odd side into cells itself, meeting the odd texel at up to two seams each way.
         * At a clamped edge it reflects, so that no light flows out. */
        const int seams = mt_halves_unevenly(side) ? 2 : 0;
        return (mt_axis){.from = side,
                         .to = mt_max(side / 2, 1),
                         .wrap = wrap == MULTUM_WRAP_REPEAT && side > 1 ? wrap : MULTUM_WRAP_MIRROR,
                         .first = 1 - filter->radius - seams,
                         .taps = 2 * filter->radius + 2 * seams + (seams > 0),
                         .filter = filter};
    }
    /* A side of 1 stays 1: it reads its texel twice through the box. */
    if (side == 1)
        return (mt_axis){.from = 1, .to = 1, .wrap = MULTUM_WRAP_CLAMP, .taps = 2, .filter = &box};
    mt_axis axis = {.from = side,
                    .to = side / 2,
                    .wrap = wrap,
                    .first = 1 - filter->radius,
                    .taps = 2 * filter->radius,
                    .filter = filter};
    if (side % 2) {
        /* Across a repeating seam a kernel meets the odd texel once more. */
        const int seam = wrap == MULTUM_WRAP_REPEAT && filter->radius > 1;
        axis.first -= seam;
        axis.taps += 1 + 2 * seam;
        axis.stride = (size_t)axis.to + MT_MAX_LANES;
    }
    return axis;
}

/* How much of texels edge-1, edge and edge+1 lies before a cell's edge, which falls `t` of the way
 * through texel `edge`, beyond the whole texels before it. The cubic is Catmull-Rom's. */
static void partial_sum(double t, bool cubic, double parts[3]) {
    const double bow = cubic ? t * (1 - t) / 2 : 0;
    parts[0] = bow * (1 - t);
    parts[2] = -bow * t;
    parts[1] = t - parts[0] - parts[2];
}

void mt_cell_shares(int cell, int cells, bool cubic, double shares[4]) {
    double start[3], end[3];
    partial_sum((double)cell / cells, cubic, start);
    partial_sum((double)(cell + 1) / cells, cubic, end);
    shares[0] = -start[0], shares[1] = 1 + end[0] - start[1];
    shares[2] = end[1] - start[2], shares[3] = end[2];
}

/* Adds one cell's texels to the taps of output i. */
static void add_cell(const mt_axis *axis, int i, int cell, double weight, bool cubic,
                     double *taps) {
    const int cells = axis->from - 1, real = mt_wrap_index(cell, cells, axis->wrap);
    const int turns = axis->wrap == MULTUM_WRAP_REPEAT ? mt_floor_div(cell, cells) : 0;
    double shares[4];
    mt_cell_shares(real, cells, cubic, shares);
    for (int j = 0; j < 4; j++) {
        if (shares[j] == 0)
            continue;
        int tap = real - 1 + j + turns * axis->from - (2 * i + axis->first);
        /* Only a kernel wider than the whole repeating side gets here. */
        if (tap < 0 || tap >= axis->taps)
            tap = mt_wrap_index(tap, axis->from, MULTUM_WRAP_REPEAT);
        taps[tap] += weight * shares[j];
    }
}

void mt_weigh_odd_axis(mt_axis *axis, float *weights) {
    const mt_filter *filter = axis->filter;
    const bool rings = mt_filter_rings(filter);
    const double cells_per_texel = (axis->from - 1.0) / axis->from;
    memset(weights, 0, (size_t)axis->taps * axis->stride * sizeof *weights);
    for (int i = 0; i < axis->to; i++) {
        double taps[MT_MAX_TAPS] = {0};
        for (int k = 0; k < filter->radius; k++) {
            /* The faint outermost pair stays linear, which saves two taps. */
            const bool cubic = rings && k + 1 < filter->radius;
            add_cell(axis, i, 2 * i - k, filter->weights[k], cubic, taps);
            add_cell(axis, i, 2 * i + 1 + k, filter->weights[k], cubic, taps);
        }
        for (int k = 0; k < axis->taps; k++)
            weights[(size_t)k * axis->stride + (size_t)i] = (float)(taps[k] * cells_per_texel);
    }
    axis->odd_weights = weights;
}
