/* The ASTC encoder's vector passes. Each takes a list of candidates, one block per lane. */
#ifndef MT_CODEC_ASTC_KERNELS_H
#define MT_CODEC_ASTC_KERNELS_H

#include "base/cpu.h"
#include "codec/astc/block.h"
#include "codec/astc/model.h"
#include "codec/goal.h"

enum { MT_ASTC_SHORTLIST = 16, MT_ASTC_SCRATCH = 400 << 10 };

/* The candidates that are predicted to do best for one block, best first. */
typedef struct mt_astc_shortlist {
    int count;
    mt_astc_candidate candidates[MT_ASTC_SHORTLIST];
} mt_astc_shortlist;

/* Blocks that are searched together, and what is known of each. */
typedef struct mt_astc_tile {
    const mt_astc_tables *tables;
    mt_block_goal goal;
    mt_astc_model model;
    int colors, channels; /* in the blocks at hand: 1 or 3, and one more with alpha */
    float margin; /* no candidate is kept that is predicted this many times worse than the best */
    uint32_t *texels;      /* block by block; three more may be read */
    uint32_t *decoded;     /* NULL, or likewise the texels of the best blocks */
    uint8_t (*extents)[2]; /* the width and height that lie inside the image */
    mt_astc_shortlist *shortlists;
    mt_astc_block *best;
    float *errors; /* of the best */
    void *scratch;
} mt_astc_tile;

/* Recipes that agree in `parts` and `dual`. */
typedef struct mt_astc_list {
    const mt_astc_candidate *candidates;
    int count;
} mt_astc_list;

/* How hard a trial works. */
typedef struct mt_astc_care {
    int starts; /* spans that the weights are first rounded in, up to 16 */
    int rounds; /* of improving ends and weights in turn */
} mt_astc_care;

typedef struct mt_astc_pattern_search {
    bool
        by_lines; /* fit lines to every pattern's parts, where otherwise their means are compared */
    int looked_at, wanted; /* up to 16 */
} mt_astc_pattern_search;

struct mt_astc_predict_kernels {
    /* Completes each candidate with its `wanted` best modes, and shortlists them. With two planes
     * it also picks the second's channel. */
    void (*predict)(const mt_astc_tile *tile, mt_astc_list list, int wanted);
};
MT_DECLARE_KERNELS(mt_astc_predict_kernels);

struct mt_astc_partition_kernels {
    /* Copies each candidate `wanted` times, with the most promising patterns. */
    void (*find)(const mt_astc_tile *tile, mt_astc_list list, mt_astc_pattern_search search,
                 mt_astc_candidate *found);
};
MT_DECLARE_KERNELS(mt_astc_partition_kernels);

struct mt_astc_trial_kernels {
    /* Encodes candidates that share a grid too, and keeps those that beat their block's best. */
    void (*encode)(const mt_astc_tile *tile, mt_astc_list list, mt_astc_care care);
    /* Sets the blocks' errors to those of the tile's decoded texels. */
    void (*score)(const mt_astc_tile *tile, mt_astc_list list);
};
MT_DECLARE_KERNELS(mt_astc_trial_kernels);

#endif
