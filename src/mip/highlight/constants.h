/* The fitted constants of the normal and roughness chains. The kernels that use each one give its
 * formula. They were fitted together, to minimise the error of a tone-mapped GGX highlight drawn
 * with trilinear lookups: tools/fit_highlight.py does that, and reads the names from this file. */
#ifndef MT_MIP_HIGHLIGHT_CONSTANTS_H
#define MT_MIP_HIGHLIGHT_CONSTANTS_H

typedef struct mt_highlight_constants {
    /* Normals. A tolerance is the variance that cuts a texel's confidence to a quarter. */
    float normal_skirt;      /* the weight of the texels beside the box */
    float normal_sharpening; /* of the difference from each neighbour */
    float normal_tolerance_level1;
    float normal_tolerance;

    /* Merging lobes. */
    float lobe_skirt_level1;
    float lobe_skirt;
    float guess_variance_floor;
    float reach_base;
    float reach_per_alpha_squared;
    float reach_per_variance;
    float dimming_per_roughness;
    float dimming_per_variance;

    /* Widening a lobe by the variance of its normals, and by the area that strays from it. */
    float widening_gain_level1;
    float widening_gain_level2;
    float widening_gain;
    float widening_alpha_offset;
    float widening_per_deviation;
    float stray_constant;
    float stray_linear;
    float stray_quadratic;

    /* Compensating for interpolation. A knee is where a saturating curve reaches half. */
    float turn_knee;
    float gloss_knee;
    float source_knee;
    float step_knee;
    float source_step;
    float source_step_by_gloss;
    float source_size;
    float source_size_by_gloss;
    float added_step;
    float added_step_by_gloss;
    float added_step_by_turn;
    float size_by_turn;
    float size_by_gloss;
    float turn;
    float turn_by_gloss;
    float turn_by_roughness;
} mt_highlight_constants;

#endif
