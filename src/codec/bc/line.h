/* What every BCn format stores for a block, or for each subset of a partitioned block: two
 * quantised endpoints, and for each texel an index among evenly spaced colours between them. We
 * call those together a line. Each lane of a vector holds a block of its own. */
#ifndef MT_CODEC_BC_LINE_H
#define MT_CODEC_BC_LINE_H

#include "base/vector.h"
#include "codec/bc/block.h"

/* One value for each texel of a block. */
typedef vfloat mt_block_plane[MT_BLOCK_TEXELS];

/* In BC7, a p-bit is one more low bit that all the channels of an endpoint share. */
typedef enum mt_pbits { MT_NO_PBITS, MT_PBIT_PER_ENDPOINT, MT_PBIT_PER_SUBSET } mt_pbits;

/* How a line is stored, and how hard its fit works. */
typedef struct mt_line_format {
    int bits[4]; /* of each channel of an endpoint, without the p-bit */
    mt_pbits pbits;
    int top_index;    /* the index of the second endpoint */
    int weight_one;   /* the decoder rounds an index's weight to a multiple of one over this */
    int refits;       /* rounds of new endpoints for the indices, and new indices for those */
    int restarts;     /* further fits from other first indices; up to 8 */
    vfloat wide_step; /* in place of `bits` in a wide fit: the gap between codes, a power of two */
} mt_line_format;

/* Four bits for each texel, eight texels to a half. Texels outside the subset have 0. */
typedef struct mt_indices {
    vuint halves[2];
} mt_indices;

typedef struct mt_line {
    vint codes[2][4]; /* the quantised endpoints, by endpoint and channel */
    vint pbits[2];
    mt_indices indices;
    vfloat error; /* the sum of weighted squared errors */
} mt_line;

/* The texels that one line is fitted to, in 1 to 4 channels. */
typedef struct mt_subset {
    const vfloat *planes[4];
    const vfloat *members; /* 1 or 0 for each texel of the block */
    /* Lanes whose p-bits are not free, so that alpha stays exactly 255 or exactly 0. */
    vint needs_set_pbits, needs_clear_pbits;
    /* By channel, the weight of each texel's error. Read only if the fit is `weighted`. */
    const vfloat *importance[4];
} mt_subset;

/* Constant at each place where a fit is inlined, so that each kind compiles to code of its own. */
typedef struct mt_fit_kind {
    int channels;
    bool weighted;
    bool wide; /* BC6H: values run to 65535, not 255 */
} mt_fit_kind;

MT_INLINE vuint mt_index_of(mt_indices indices, int texel) {
    return indices.halves[texel / 8] >> texel % 8 * 4 & 15;
}

#endif
