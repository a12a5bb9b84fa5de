/* The downsampling filters, and the taps with which one of them halves one axis of a level. */
#ifndef MT_MIP_FILTER_H
#define MT_MIP_FILTER_H

#include "multum/bake.h"

/* An even side uses at most 12 taps; an odd one 3 more. */
enum { MT_MAX_RADIUS = 6, MT_MAX_TAPS = 2 * MT_MAX_RADIUS + 3 };

/* The filter `fit` reads this many source texels on each side of an edge between two outputs. */
enum { MT_FIT_REACH = 4 };

/* It has separate constants for halving level 0, level 1, and all later levels. */
enum { MT_FIT_STAGES = 3 };

/* The constants of one stage of `fit`. fit_kernels.c explains the method. */
typedef struct mt_fit_constants {
    /* The flux across an edge, per unit of difference between the source texels that lie 1, 3, 5
     * and 7 apart across it. If the third is 0, only the first two are used, with no ridge term. */
    float flux_weights[MT_FIT_REACH];
    /* Added to the second weight on a ridge, and taken from it in a valley. */
    float ridge_weight;
    /* The share of its own value by which one edge may take a texel past its source texels. */
    float overshoot;
    /* The share of the sharpening that is left out of what the next level is made from. */
    float withheld;
} mt_fit_constants;

typedef struct mt_filter {
    int radius; /* in source texels */
    /* A linear filter is symmetric. These are the weights of one side, nearest first. */
    float weights[MT_MAX_RADIUS];
    /* The filter `fit` is an array of MT_FIT_STAGES of these structs, with no `weights`. */
    bool fitted;
    mt_fit_constants fit;
} mt_filter;

/* Without `may_ring`, a filter keeps only its positive main lobe, and `fit` becomes the box. */
const mt_filter *mt_filter_of(multum_filter filter, bool may_ring);

/* The stage of `filter` that halves `level`. A linear filter has only one. */
const mt_filter *mt_filter_for_level(const mt_filter *filter, int level);

/* Whether a filter is linear and has negative lobes. */
bool mt_filter_rings(const mt_filter *filter);

/* One halving of one axis. Output i reads `taps` source texels, from 2i + first on. */
typedef struct mt_axis {
    int from, to; /* the sides before and after */
    multum_wrap wrap;
    int first, taps;
    const mt_filter *filter;
    /* On an odd side, a linear filter gives tap k of output i the weight at [k * stride + i].
     * Otherwise these are NULL and 0. */
    float *odd_weights;
    size_t stride;
} mt_axis;

/* Sets all but `odd_weights`. If it sets a stride, mt_weigh_odd_axis must follow, with room for
 * taps * stride floats. */
mt_axis mt_plan_axis(const mt_filter *filter, int side, multum_wrap wrap);
void mt_weigh_odd_axis(mt_axis *axis, float *weights);

/* When `cells` + 1 texels are resampled into `cells` equal cells, gives the amounts of texels
 * cell - 1 to cell + 2 that go into one cell. Unless `cubic`, those are their overlaps with it. */
void mt_cell_shares(int cell, int cells, bool cubic, double shares[4]);

#endif
