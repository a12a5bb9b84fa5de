/* Every choice that a block of one size has: weight grids, block modes, partition patterns and sets
 * of endpoint formats. The tables are built once for an encoder, and then only read. */
#ifndef MT_CODEC_ASTC_TABLES_H
#define MT_CODEC_ASTC_TABLES_H

#include "base/cpu.h"
#include "codec/astc/range.h"
#include "codec/astc/weight_grid.h"

#include <stdbool.h>

/* Limits that the specification sets. */
enum {
    MT_ASTC_BLOCK_BITS = 128,
    MT_ASTC_MIN_WEIGHT_BITS = 24,
    MT_ASTC_MAX_WEIGHT_BITS = 96,
    MT_ASTC_MAX_PAIRS = 9, /* of endpoint values, in all partitions together */
    MT_ASTC_SEEDS = 1024   /* partition patterns, for each number of partitions */
};

/* The format allows four, but the fourth is not worth its bits. Static assertions mark the code
 * that is written out for three. */
enum { MT_ASTC_MAX_PARTITIONS = 3 };

/* Room for the longest lists that any block size has. */
enum {
    MT_ASTC_MAX_GRIDS = 88,
    MT_ASTC_MAX_BLOCK_MODES = 576,
    MT_ASTC_MAX_FORMAT_SETS = 64,
    MT_ASTC_MASK_WORDS = (MT_ASTC_TEXELS + 31) / 32
};

/* A block mode: a weight grid and a range for its weights, with one plane or two. */
typedef struct mt_astc_block_mode {
    uint16_t code;       /* the block's lowest 11 bits */
    uint8_t grid;        /* an index into the tables' grids */
    uint8_t range;       /* of the weights */
    uint8_t weight_bits; /* that they take together */
} mt_astc_block_mode;

/* A partition pattern. */
typedef struct mt_astc_pattern {
    /* A bit for each texel of partition 1, 2 and so on. Partition 0 has the rest. */
    uint32_t masks[MT_ASTC_MAX_PARTITIONS - 1][MT_ASTC_MASK_WORDS];
    float inverse_sizes[MT_ASTC_MAX_PARTITIONS]; /* 1 over each partition's number of texels */
    uint16_t seed;                               /* the block's partition index */
} mt_astc_pattern;

/* An endpoint format is a colour endpoint mode (CEM) of the specification, together with its
 * base+offset variant. Both take the same bits, so the choice between them is left to the trial. */
enum {
    MT_ASTC_LUMINANCE,
    MT_ASTC_RGB_SCALE,
    MT_ASTC_RGB,
    MT_ASTC_WITH_ALPHA, /* added to one of those above, for the format that stores alpha too */
    MT_ASTC_FORMATS = 2 * MT_ASTC_WITH_ALPHA
};

static inline int mt_astc_endpoint_mode(int format, bool base_offset) {
    /* Each base+offset variant follows its direct mode. RGB scale has none, and we leave out
     * mode 1, whose offset is unlike the others'. */
    static const uint8_t direct_modes[MT_ASTC_FORMATS] = {
        [MT_ASTC_LUMINANCE] = 0,
        [MT_ASTC_RGB_SCALE] = 6,
        [MT_ASTC_RGB] = 8,
        [MT_ASTC_LUMINANCE + MT_ASTC_WITH_ALPHA] = 4,
        [MT_ASTC_RGB_SCALE + MT_ASTC_WITH_ALPHA] = 10,
        [MT_ASTC_RGB + MT_ASTC_WITH_ALPHA] = 12,
    };
    return direct_modes[format] + base_offset;
}

/* The pairs of values that a format stores. Modes 0 to 3 have one, 4 to 7 two, and so on. */
static inline int mt_astc_format_pairs(int format) {
    return mt_astc_endpoint_mode(format, false) / 4 + 1;
}

/* An endpoint format for each partition. */
typedef struct mt_astc_format_set {
    uint8_t formats[MT_ASTC_MAX_PARTITIONS];
    uint8_t pairs; /* of values, in all of them */
    bool mixed;    /* they differ, so the header must give each partition's endpoint mode */
} mt_astc_format_set;

typedef struct mt_astc_tables {
    int width, height, texels; /* of a block */
    mt_astc_ranges ranges;
    mt_ise_codes ise_codes;

    /* By the grid's width, and by its height. */
    mt_astc_infill_qr infill_across[MT_ASTC_SIDE + 1], infill_down[MT_ASTC_SIDE + 1];
    int grid_count;
    mt_astc_grid grids[MT_ASTC_MAX_GRIDS]; /* sorted by width */

    /* With a single plane, and dual plane. */
    int block_mode_counts[2];
    mt_astc_block_mode block_modes[2][MT_ASTC_MAX_BLOCK_MODES];

    /* By the number of partitions, less 2. */
    int pattern_counts[MT_ASTC_MAX_PARTITIONS - 1];
    mt_astc_pattern patterns[MT_ASTC_MAX_PARTITIONS - 1][MT_ASTC_SEEDS];

    /* By the number of partitions, less 1. */
    int format_set_counts[MT_ASTC_MAX_PARTITIONS];
    mt_astc_format_set format_sets[MT_ASTC_MAX_PARTITIONS][MT_ASTC_MAX_FORMAT_SETS];

    /* By pairs of endpoint values: the bits that each range takes, and the finest range that fits
     * in each number of bits (0 if none does). A block does not store the endpoints' range: it is
     * the finest that fits in what the header and the weights leave. */
    uint8_t endpoint_bits[MT_ASTC_MAX_PAIRS + 1][MT_ASTC_RANGES];
    uint8_t endpoint_ranges[MT_ASTC_MAX_PAIRS + 1][MT_ASTC_BLOCK_BITS];
} mt_astc_tables;

void mt_astc_make_tables(multum_cpu cpu, int width, int height, mt_astc_tables *tables);

/* The lengths of a block's header fields. */
enum {
    MT_ASTC_BLOCK_MODE_BITS = 11,
    MT_ASTC_PARTITION_COUNT_BITS = 2,
    MT_ASTC_SEED_BITS = 10,
    MT_ASTC_SINGLE_CEM_BITS = 4, /* the endpoint mode of a block with one partition */
    MT_ASTC_MULTI_CEM_BITS = 6,  /* and with more */
    MT_ASTC_PLANE_CHANNEL_BITS = 2
};

/* What mixed endpoint modes take beyond MT_ASTC_MULTI_CEM_BITS. */
static inline int mt_astc_extra_cem_bits(int partition_count, bool mixed) {
    return mixed ? 3 * partition_count - 4 : 0;
}

/* The bits that the header leaves for weights and endpoints. */
static inline int mt_astc_payload_bits(int partition_count, bool mixed, bool dual_plane) {
    int header = MT_ASTC_BLOCK_MODE_BITS + MT_ASTC_PARTITION_COUNT_BITS;
    if (partition_count == 1)
        header += MT_ASTC_SINGLE_CEM_BITS;
    else
        header += MT_ASTC_SEED_BITS + MT_ASTC_MULTI_CEM_BITS +
                  mt_astc_extra_cem_bits(partition_count, mixed);
    return MT_ASTC_BLOCK_BITS - header - MT_ASTC_PLANE_CHANNEL_BITS * dual_plane;
}

struct mt_astc_pattern_kernels {
    /* Fills in the tables' patterns for one number of partitions. */
    void (*list)(mt_astc_tables *tables, int partition_count);
};
MT_DECLARE_KERNELS(mt_astc_pattern_kernels);

#endif
