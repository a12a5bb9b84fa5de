/* Everything that a block of one size can be: weight grids, modes, partition patterns and
 * combinations of endpoint formats. Built once per texture. */
#ifndef MT_CODEC_ASTC_TABLES_H
#define MT_CODEC_ASTC_TABLES_H

#include "base/cpu.h"
#include "codec/astc/range.h"

#include <stdbool.h>

enum {
    MT_ASTC_SIDE = 12,
    MT_ASTC_TEXELS = MT_ASTC_SIDE * MT_ASTC_SIDE,
    MT_ASTC_WEIGHTS = 64, /* in both planes together */
    MT_ASTC_MOST_WEIGHT_BITS = 96,
    MT_ASTC_PARTS = 3, /* the format's fourth is never worth its bits */
    MT_ASTC_GRIDS = 88,
    MT_ASTC_MODES = 576,
    MT_ASTC_SEEDS = 1024,
    MT_ASTC_MIXTURES = 64,
    MT_ASTC_MASK_WORDS = 5
};

/* Where a texel lies among the weights, in sixteenths. */
static inline int mt_astc_grid_position(int texel, int side, int weights) {
    return ((1024 + side / 2) / (side - 1) * texel * (weights - 1) + 32) >> 6;
}

/* Along one side, the texel weights that some number of grid weights can make. */
typedef struct mt_astc_span {
    float basis[MT_ASTC_SIDE][MT_ASTC_SIDE];   /* orthonormal: by weight, then texel */
    float inverse[MT_ASTC_SIDE][MT_ASTC_SIDE]; /* least squares, likewise */
    /* From the basis to weights: each is its own share, and a share of the next weight. */
    float own[MT_ASTC_SIDE], own_squared[MT_ASTC_SIDE], next[MT_ASTC_SIDE];
} mt_astc_span;

typedef struct mt_astc_tap {
    int index;
    float share, square;
} mt_astc_tap;

typedef struct mt_astc_grid {
    int width, height, count;
    float gain; /* how much of the weights' rounding noise reaches a texel */
    /* The weights that each texel mixes, and the texels that each weight reaches. */
    mt_astc_tap sources[MT_ASTC_TEXELS][4], reach[4 * MT_ASTC_TEXELS];
    uint16_t reach_starts[MT_ASTC_WEIGHTS + 1];
    uint8_t order[MT_ASTC_WEIGHTS]; /* neighbours in it share no texel */
} mt_astc_grid;

typedef struct mt_astc_mode {
    uint16_t code;
    uint8_t grid, range, bits;
} mt_astc_mode;

typedef struct mt_astc_pattern {
    uint32_t masks[MT_ASTC_PARTS - 1][MT_ASTC_MASK_WORDS]; /* of the parts after the first */
    float inverse_sizes[MT_ASTC_PARTS];
    uint16_t seed;
} mt_astc_pattern;

/* An endpoint format is one of these, plus MT_ASTC_ALPHA if it stores alpha. */
enum { MT_ASTC_GREY, MT_ASTC_SCALED, MT_ASTC_RGB, MT_ASTC_ALPHA, MT_ASTC_FORMATS = 6 };

static inline int mt_astc_pairs_in(int format) {
    return format % MT_ASTC_ALPHA + 1 + format / MT_ASTC_ALPHA;
}

/* A format for each part. */
typedef struct mt_astc_mixture {
    uint8_t formats[MT_ASTC_PARTS], pairs;
    bool mixed; /* the header names each part's format, which takes more bits */
} mt_astc_mixture;

typedef struct mt_astc_tables {
    int width, height, texels, grid_count;
    mt_astc_ranges ranges;
    mt_astc_span spans[2][MT_ASTC_SIDE + 1]; /* across and down, by the number of weights */
    mt_astc_grid grids[MT_ASTC_GRIDS];
    int mode_counts[2], pattern_counts[MT_ASTC_PARTS - 1], mixture_counts[MT_ASTC_PARTS];
    mt_astc_mode modes[2][MT_ASTC_MODES]; /* with one plane and with two */
    mt_astc_pattern patterns[MT_ASTC_PARTS - 1][MT_ASTC_SEEDS];
    mt_astc_mixture mixtures[MT_ASTC_PARTS][MT_ASTC_MIXTURES];
    uint8_t end_bits[10][MT_ASTC_RANGES]; /* by pairs of values */
    uint8_t end_ranges[10][128];          /* by pairs and the bits that they have; 0: too few */
} mt_astc_tables;

void mt_astc_make_tables(multum_cpu cpu, int width, int height, mt_astc_tables *tables);

struct mt_astc_pattern_kernels {
    void (*list)(mt_astc_tables *tables, int parts);
};
MT_DECLARE_KERNELS(mt_astc_pattern_kernels);

/* What the header leaves for weights and ends. */
static inline int mt_astc_payload_bits(int parts, bool mixed, bool dual) {
    return 128 - (parts == 1 ? 17 : mixed ? 25 + 3 * parts : 29) - 2 * dual;
}

#endif
