/* Generated: tools/fit_astc_ranges.py fits these and writes this file. Do not edit it.
 * range.h explains the formula. */
#ifndef MT_CODEC_ASTC_RANGE_TABLE_H
#define MT_CODEC_ASTC_RANGE_TABLE_H

#include "codec/astc/range.h"

static const mt_astc_range mt_astc_weight_formulas[] = {
    [0] = {.step = 64.0F, .start = 0.5F, .exception = -1},
    [1] = {.step = 32.0F, .start = 0.5F, .exception = -1},
    [2] = {.step = 21.0F, .start = 0.5F, .exception = -1},
    [3] = {.step = 16.0F, .start = 0.5F, .exception = -1},
    [4] = {.step = 12.5F, .start = 0.25F, .exception = -1},
    [5] = {.step = 9.0F, .start = 0.5F, .exception = -1},
    [6] = {.step = 7.0F, .start = 0.5F, .exception = -1},
    [7] = {.step = 5.75F, .start = 0.125F, .exception = -1},
    [8] = {.step = 4.25F, .start = 0.125F, .exception = -1},
    [9] = {.step = 3.2857F, .start = 0.071F, .exception = -1},
    [10] = {.step = 2.75F, .start = 0.125F, .exception = -1},
    [11] = {.step = 2.0F, .start = 0.5F, .exception = -1},
};

static const mt_astc_range mt_astc_endpoint_formulas[] = {
    [4] = {.step = 51.0F, .start = 0.5F, .exception = -1},
    [5] = {.step = 36.5F, .start = 0.25F, .exception = -1},
    [6] = {.step = 28.25F, .start = 0.125F, .exception = -1},
    [7] = {.step = 23.2F, .start = 0.1F, .exception = -1},
    [8] = {.step = 17.0F, .start = 0.5F, .exception = -1},
    [9] = {.step = 13.4F, .start = 0.5F, .exception = -1},
    [10] = {.step = 11.0F, .start = 0.5F, .exception = -1},
    [11] = {.step = 8.25F, .start = 0.125F, .exception = -1},
    [12] = {.step = 6.5F, .start = 0.25F, .exception = -1},
    [13] = {.step = 5.4167F, .start = 0.208F, .exception = -1},
    [14] = {.step = 4.0625F, .start = 0.031F, .exception = -1},
    [15] = {.step = 3.2222F, .start = 0.167F, .exception = -1},
    [16] = {.step = 2.68565F, .start = 0.13F, .exception = 69},
    [17] = {.step = 2.0F, .start = 0.5F, .exception = -1},
    [18] = {.step = 1.6F, .start = 0.1F, .exception = -1},
    [19] = {.step = 1.33333F, .start = 0.167F, .exception = -1},
    [20] = {.step = 1.0F, .start = 0.5F, .exception = -1},
};

#endif
