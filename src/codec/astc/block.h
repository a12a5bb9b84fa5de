/* One way to code a block, and its 128 bits. */
#ifndef MT_CODEC_ASTC_BLOCK_H
#define MT_CODEC_ASTC_BLOCK_H

#include "codec/astc/tables.h"

enum { MT_ASTC_BLOCK_BYTES = 16 };

/* All but the values: what the encoder predicts, and then tries. */
typedef struct mt_astc_candidate {
    float predicted; /* error */
    uint16_t block, mode, pattern;
    uint8_t partition_count, mixture;
    bool dual;
    uint8_t second; /* the channel that has the second plane, of r g b a */
} mt_astc_candidate;

/* Values are as they decode. */
typedef struct mt_astc_block {
    mt_astc_candidate candidate;
    uint8_t ends[MT_ASTC_PARTS][8]; /* pairs for red, green, blue and alpha */
    bool offsets[MT_ASTC_PARTS];    /* a pair is a base and an offset */
    uint8_t weights[MT_ASTC_WEIGHTS];
} mt_astc_block;

static inline const mt_astc_mode *mt_astc_mode_of(const mt_astc_tables *tables,
                                                  const mt_astc_candidate *candidate) {
    return &tables->modes[candidate->dual][candidate->mode];
}

static inline const mt_astc_mixture *mt_astc_mixture_of(const mt_astc_tables *tables,
                                                        const mt_astc_candidate *candidate) {
    return &tables->mixtures[candidate->partition_count - 1][candidate->mixture];
}

static inline int mt_astc_end_range(const mt_astc_tables *tables,
                                    const mt_astc_candidate *candidate, bool mixed) {
    return tables
        ->end_ranges[mt_astc_mixture_of(tables, candidate)->pairs]
                    [mt_astc_payload_bits(candidate->partition_count, mixed, candidate->dual) -
                     mt_astc_mode_of(tables, candidate)->bits];
}

/* The longer header is also taken where it costs the ends nothing. */
static inline bool mt_astc_is_mixed(const mt_astc_tables *tables,
                                    const mt_astc_candidate *candidate) {
    return candidate->partition_count > 1 && (mt_astc_mixture_of(tables, candidate)->mixed ||
                                              mt_astc_end_range(tables, candidate, true) ==
                                                  mt_astc_end_range(tables, candidate, false));
}

void mt_astc_pack(const mt_astc_tables *tables, const mt_astc_block *block, uint8_t *bytes);
void mt_astc_pack_solid(uint32_t rgba, uint8_t *bytes);

#endif
