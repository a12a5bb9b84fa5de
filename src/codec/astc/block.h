/* A block in symbolic form, as the search handles it, and its packing into 128 bits. */
#ifndef MT_CODEC_ASTC_BLOCK_H
#define MT_CODEC_ASTC_BLOCK_H

#include "codec/astc/tables.h"

enum { MT_ASTC_BLOCK_BYTES = MT_ASTC_BLOCK_BITS / 8 };

/* One way to code a block: every choice but the values of its endpoints and weights. */
typedef struct mt_astc_candidate {
    float predicted_error;
    uint16_t block;      /* its number in the tile */
    uint16_t block_mode; /* this and the next two are indices into the tables */
    uint16_t pattern;
    uint8_t format_set;
    uint8_t partition_count;
    bool dual_plane;        /* only with one partition */
    uint8_t plane2_channel; /* the one that the second plane's weights serve: 0 to 3 for RGBA */
} mt_astc_candidate;

/* Where alpha's pair starts among a partition's endpoint values. */
enum { MT_ASTC_ALPHA_VALUES = 6 };

/* A candidate with its values, which are unquantised: endpoints to 255 and weights to 64. */
typedef struct mt_astc_block {
    mt_astc_candidate candidate;
    /* The specification's v0, v1 and so on, except that alpha's pair is always the last two. */
    uint8_t endpoint_values[MT_ASTC_MAX_PARTITIONS][MT_ASTC_ALPHA_VALUES + 2];
    bool base_offset[MT_ASTC_MAX_PARTITIONS]; /* the format's base+offset variant is used */
    uint8_t weights[MT_ASTC_MAX_WEIGHTS];     /* two planes are interleaved */
} mt_astc_block;

static inline const mt_astc_block_mode *mt_astc_block_mode_of(const mt_astc_tables *tables,
                                                              const mt_astc_candidate *candidate) {
    return &tables->block_modes[candidate->dual_plane][candidate->block_mode];
}

static inline const mt_astc_format_set *mt_astc_format_set_of(const mt_astc_tables *tables,
                                                              const mt_astc_candidate *candidate) {
    return &tables->format_sets[candidate->partition_count - 1][candidate->format_set];
}

/* The range of a candidate's endpoints, with or without the header for mixed endpoint modes. */
static inline int mt_astc_endpoint_range(const mt_astc_tables *tables,
                                         const mt_astc_candidate *candidate, bool mixed) {
    const int bits =
        mt_astc_payload_bits(candidate->partition_count, mixed, candidate->dual_plane) -
        mt_astc_block_mode_of(tables, candidate)->weight_bits;
    return tables->endpoint_ranges[mt_astc_format_set_of(tables, candidate)->pairs][bits];
}

/* Whether the header gives each partition an endpoint mode of its own. That longer header is also
 * taken wherever it is free, since each partition can then choose base+offset for itself. */
static inline bool mt_astc_has_mixed_modes(const mt_astc_tables *tables,
                                           const mt_astc_candidate *candidate) {
    if (candidate->partition_count == 1)
        return false;
    return mt_astc_format_set_of(tables, candidate)->mixed ||
           mt_astc_endpoint_range(tables, candidate, true) ==
               mt_astc_endpoint_range(tables, candidate, false);
}

void mt_astc_pack(const mt_astc_tables *tables, const mt_astc_block *block, uint8_t *bytes);

/* A block of one colour, whose red is the lowest byte. */
void mt_astc_pack_solid(uint32_t rgba, uint8_t *bytes);

#endif
