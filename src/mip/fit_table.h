/* The constants of the filter `fit`. tools/fit_filter.c writes this file; do not edit it.
 * tools/README.md gives the command, the data and the scores.
 *
 * These values are from an earlier fit, and are kept so that output stays the same. The program
 * reaches their score with somewhat different digits. */
#ifndef MT_MIP_FIT_TABLE_H
#define MT_MIP_FIT_TABLE_H

#include "mip/filter.h"

/* clang-format off */
static const mt_filter mt_fit_table[MT_FIT_STAGES] = {
    {.radius = MT_FIT_REACH + 1, .fitted = true,
     .fit = {.flux_weights = {-0.1121F, 0.1136F, 0.0000F, 0.0000F},
             .ridge_weight = 0.0000F, .overshoot = 0.0400F, .withheld = 0.5000F}},
    {.radius = MT_FIT_REACH + 1, .fitted = true,
     .fit = {.flux_weights = {-0.0787F, 0.1024F, 0.0342F, -0.0308F},
             .ridge_weight = 0.1068F, .overshoot = 0.0400F, .withheld = 0.5000F}},
    {.radius = MT_FIT_REACH + 1, .fitted = true,
     .fit = {.flux_weights = {-0.0768F, 0.1059F, 0.0312F, -0.0313F},
             .ridge_weight = 0.1158F, .overshoot = 0.0400F, .withheld = 0.5000F}},
};
/* clang-format on */

#endif
