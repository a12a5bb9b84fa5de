/* What every BCn format stores: a line of evenly spaced colours between two quantised ends, and
 * each texel's index on it. One block per lane. */
#ifndef MT_CODEC_BC_LINE_H
#define MT_CODEC_BC_LINE_H

#include "base/vector.h"
#include "codec/bc/block.h"

typedef vfloat mt_block_plane[MT_BLOCK_TEXELS];

/* A bit below every channel of an end: its own, or one for both ends. */
typedef enum mt_parity { MT_NO_PARITY, MT_END_PARITY, MT_SHARED_PARITY } mt_parity;

typedef struct mt_line_format {
    int bits[4]; /* of each channel of an end, without parity */
    mt_parity parity;
    int top_index;        /* the index of the second end */
    int weight_one;       /* an index's weight is rounded to one over this */
    int refits, restarts; /* the second up to 8 */
    vfloat wide_step;     /* in place of `bits` in a wide fit: between codes, a power of two */
} mt_line_format;

/* Four bits for each texel; 0 for those that are not members. */
typedef struct mt_indices {
    vuint halves[2];
} mt_indices;

typedef struct mt_line {
    vint codes[2][4], parities[2];
    mt_indices indices;
    vfloat error; /* summed squares */
} mt_line;

/* Some texels of a block, in 1 to 4 channels. */
typedef struct mt_points {
    const vfloat *planes[4];
    const vfloat *members;    /* 1 or 0 for each texel */
    vint odd_only, even_only; /* lanes whose parity is not free, so that alpha stays exact */
    /* By channel, how much each texel's error counts. Read only if a fit is `weighted`. */
    const vfloat *importance[4];
} mt_points;

/* What is constant in one build of a fit. */
typedef struct mt_fit_kind {
    int channels;
    bool weighted;
    bool wide; /* values run to 65535, not 255 */
} mt_fit_kind;

MT_INLINE vuint mt_index_of(mt_indices indices, int texel) {
    return indices.halves[texel / 8] >> texel % 8 * 4 & 15;
}

#endif
