/* tools/fit_highlight.py fits these values, and writes them here when given --write. New values
 * change the bytes of outputs. constants.h describes them. */
#ifndef MT_MIP_HIGHLIGHT_CONSTANTS_TABLE_H
#define MT_MIP_HIGHLIGHT_CONSTANTS_TABLE_H

#include "mip/highlight/constants.h"

#ifdef MT_FITTING /* The tool compiles the kernels again, with constants that it can change. */
extern mt_highlight_constants mt_highlight;
#else
static const mt_highlight_constants mt_highlight = {
    .normal_skirt = 0.208F,
    .normal_sharpening = 0.214F,
    .normal_tolerance_level1 = 0.131F,
    .normal_tolerance = 0.0614F,
    .lobe_skirt_level1 = 0.253F,
    .lobe_skirt = 0.123F,
    .guess_variance_floor = 0.000281F,
    .reach_base = 0.249F,
    .reach_per_alpha_squared = 382.0F,
    .reach_per_variance = 4.75F,
    .dimming_per_roughness = 4.08F,
    .dimming_per_variance = 81.6F,
    .widening_gain_level1 = 0.334F,
    .widening_gain_level2 = 0.449F,
    .widening_gain = 0.564F,
    .widening_alpha_offset = 0.0889F,
    .widening_per_deviation = 0.249F,
    .stray_constant = 0.142F,
    .stray_linear = -5.48F,
    .stray_quadratic = 10.2F,
    .turn_knee = 0.0115F,
    .gloss_knee = 0.0053F,
    .source_knee = 0.144F,
    .step_knee = 0.19F,
    .source_step = 0.812F,
    .source_step_by_gloss = 0.331F,
    .source_size = -0.446F,
    .source_size_by_gloss = 3.53F,
    .added_step = 1.4F,
    .added_step_by_gloss = -1.16F,
    .added_step_by_turn = -0.738F,
    .size_by_turn = 1.1F,
    .size_by_gloss = -2.67F,
    .turn = 0.0838F,
    .turn_by_gloss = -0.098F,
    .turn_by_roughness = -0.101F,
};
#endif

#endif
