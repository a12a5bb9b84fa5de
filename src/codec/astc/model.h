/* The constants of the error model, fitted by the quality that its choices reach. */
#ifndef MT_CODEC_ASTC_MODEL_H
#define MT_CODEC_ASTC_MODEL_H

/* Those that differ with the size of the block. */
typedef struct mt_astc_model {
    float
        weight_noise; /* as a share of what even steps from the lowest texel to the highest give */
    float measured;   /* what refitting leaves of a rounding error that was measured */
    float remixing;   /* how fast that measure fails as a grid drops detail */
    float stretching; /* how much the noise follows the square of the span that a grid needs */
    float shared;     /* and the span itself, where parts share the grid */
    float clipping;   /* the cost of a span that runs past black or white */
    float dual, thirds; /* the predictions' biases for two planes and for three parts */
    float along;        /* how much a pattern gains by parting texels along the line, not across */
    float coarseness;   /* the share of a part's energy along its line that becomes error */
} mt_astc_model;

static inline mt_astc_model mt_astc_model_for(int texels) {
    static const mt_astc_model models[] = {
        {0.64F, 0.89F, 1.3F, 0.34F, 0.3F, 1, 1.02F, 0.98F, 0.3F, 0.02F},
        {0.65F, 0.55F, 1.3F, 0.25F, 0.4F, 0.35F, 0.91F, 0.9F, 0.46F, 0.07F},
        {0.48F, 0.4F, 0.35F, 0.6F, 0.7F, 0.4F, 0.9F, 0.87F, 0.7F, 0.12F}};
    return models[(texels > 20) + (texels > 48)];
}

#endif
