/* A weight grid, and the infill that interpolates it to the texels of a block.
 *
 * A grid may have fewer weights than the block has texels, which is called decimation. Each texel
 * then mixes the four grid weights around it. Khronos Data Format Specification 1.4, "Weight
 * Infill". */
#ifndef MT_CODEC_ASTC_WEIGHT_GRID_H
#define MT_CODEC_ASTC_WEIGHT_GRID_H

#include <stdint.h>

enum {
    MT_ASTC_SIDE = 12,                            /* of the largest block */
    MT_ASTC_TEXELS = MT_ASTC_SIDE * MT_ASTC_SIDE, /* in it */
    MT_ASTC_MAX_WEIGHTS = 64                      /* in a block, in both planes together */
};

/* Where a texel lies along a side that has `weight_count` weights, in sixteenths of a grid cell. */
static inline int mt_astc_grid_position(int texel, int side, int weight_count) {
    return ((1024 + side / 2) / (side - 1) * texel * (weight_count - 1) + 32) >> 6;
}

/* One grid weight's contribution to one texel. */
typedef struct mt_astc_tap {
    int index; /* of the weight in a texel's taps, and of the texel in a weight's */
    float factor, factor_squared;
} mt_astc_tap;

typedef struct mt_astc_grid {
    int width, height, weight_count;
    float noise_gain; /* the share of the weights' quantisation noise that reaches a texel */
    /* By texel: the weights at its top left, top right, bottom left and bottom right. */
    mt_astc_tap texel_taps[MT_ASTC_TEXELS][4];
    /* The same by weight: those of weight j run from weight_tap_starts[j] to the next start. */
    mt_astc_tap weight_taps[4 * MT_ASTC_TEXELS];
    uint16_t weight_tap_starts[MT_ASTC_MAX_WEIGHTS + 1];
    /* An order in which successive weights seldom share a texel, so that their updates overlap. */
    uint8_t update_order[MT_ASTC_MAX_WEIGHTS];
} mt_astc_grid;

void mt_astc_make_grid(int block_width, int block_height, int width, int height,
                       mt_astc_grid *grid);

/* Along one side, infill is a matrix A from grid weights to texel weights. This is A = QR, for
 * least squares. A texel lies between two weights, so R has only two diagonals. */
typedef struct mt_astc_infill_qr {
    float basis[MT_ASTC_SIDE][MT_ASTC_SIDE];         /* Q, by weight and then texel */
    float pseudoinverse[MT_ASTC_SIDE][MT_ASTC_SIDE]; /* of A, likewise */
    float inverse_diagonal[MT_ASTC_SIDE];            /* 1 / R[k][k] */
    float inverse_diagonal_squared[MT_ASTC_SIDE];
    float carry[MT_ASTC_SIDE]; /* -R[k][k + 1] / R[k][k]; 0 for the last weight */
} mt_astc_infill_qr;

void mt_astc_factor_infill(int side, int weight_count, mt_astc_infill_qr *factors);

#endif
