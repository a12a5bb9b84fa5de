/* Filters, and the weights with which one of them halves one axis. */
#ifndef MT_MIP_FILTER_H
#define MT_MIP_FILTER_H

#include "multum/bake.h"

/* An even side uses at most 12 taps; an odd one 3 more. */
enum { MT_MAX_RADIUS = 6, MT_MAX_TAPS = 2 * MT_MAX_RADIUS + 3 };

/* A symmetric 2:1 kernel: the weights of the texels on one side, nearest first. */
typedef struct mt_filter {
    int radius;
    float weights[MT_MAX_RADIUS];
    /* The filter fit has weights of another kind, for mt_fit_kernels, and differs by level. */
    bool fitted;
} mt_filter;

/* Without `may_ring`, a filter keeps only its positive main lobe. */
const mt_filter *mt_filter_of(multum_filter filter, bool may_ring);

/* The one that halves `level`. */
const mt_filter *mt_filter_for_level(const mt_filter *filter, int level);

bool mt_filter_rings(const mt_filter *filter);

/* Output i is the sum, over k below `taps`, of source texel 2i + first + k times its weight. */
typedef struct mt_axis {
    int from, to; /* sides */
    multum_wrap wrap;
    int first, taps;
    const mt_filter *filter;
    /* On an odd side each output has its own weights, at [k * stride + i]. Otherwise NULL. */
    float *odd_weights;
    size_t stride;
} mt_axis;

/* Leaves `odd_weights` for mt_weigh_odd_axis, which needs room for taps * stride floats. */
mt_axis mt_plan_axis(const mt_filter *filter, int side, multum_wrap wrap);
void mt_weigh_odd_axis(mt_axis *axis, float *weights);

/* How much of texels cell-1 to cell+2 a cell holds, when `cells` + 1 texels are cut into `cells`.
 */
void mt_cell_shares(int cell, int cells, bool cubic, double shares[4]);

#endif
