/* The three vector kernels of the search, and the state that they share. search.c has the overview.
 *
 * Each takes a list of candidates and gives one to each lane. No lane's result depends on
 * another's, so the output is the same at every vector width. */
#ifndef MT_CODEC_ASTC_KERNELS_H
#define MT_CODEC_ASTC_KERNELS_H

#include "base/cpu.h"
#include "codec/astc/block.h"
#include "codec/astc/error_model.h"
#include "codec/astc/presets.h"
#include "codec/goal.h"

enum { MT_ASTC_SHORTLIST_LENGTH = 16, MT_ASTC_WORKSPACE_SIZE = 400 << 10 };

/* No candidate is kept or tried that is predicted this many times worse than its block's best. */
#define MT_ASTC_SHORTLIST_FACTOR 2.5F

/* The candidates that are predicted to do best for one block, best first. */
typedef struct mt_astc_shortlist {
    int count;
    mt_astc_candidate candidates[MT_ASTC_SHORTLIST_LENGTH];
} mt_astc_shortlist;

/* A tile is the blocks that are searched together. They need not be neighbours in the image. */
typedef struct mt_astc_tile {
    const mt_astc_tables *tables;
    mt_block_goal goal;
    mt_astc_error_model model;
    int channels;    /* of the blocks now being searched: 1 to 4 for L, LA, RGB and RGBA */
    void *workspace; /* MT_ASTC_WORKSPACE_SIZE bytes, for whichever kernel is running */

    /* The rest are arrays by block. */
    uint32_t *texels;      /* RGBA8, a block after another; three more may be read at the end */
    uint8_t (*extents)[2]; /* the width and height that lie inside the image */
    mt_astc_shortlist *shortlists;
    mt_astc_block *best;
    float *errors;     /* of the best: squared errors times their error weights, summed */
    uint32_t *decoded; /* NULL, or the texels that the best decode to */
} mt_astc_tile;

/* Candidates that agree in `partition_count` and `dual_plane`. */
typedef struct mt_astc_list {
    const mt_astc_candidate *candidates;
    int count;
} mt_astc_list;

struct mt_astc_partition_kernels {
    /* Copies each candidate to `found` once for each of the pass's best patterns. */
    void (*find_patterns)(const mt_astc_tile *tile, mt_astc_list list,
                          const mt_astc_partition_pass *pass, mt_astc_candidate *found);
};
MT_DECLARE_KERNELS(mt_astc_partition_kernels);

struct mt_astc_predict_kernels {
    /* Completes each candidate with its `mode_count` best block modes, each with its endpoint
     * formats and any second plane's channel, and offers them to the block's shortlist. */
    void (*predict)(const mt_astc_tile *tile, mt_astc_list list, int mode_count);
};
MT_DECLARE_KERNELS(mt_astc_predict_kernels);

struct mt_astc_trial_kernels {
    /* Encodes candidates, and keeps each that is its block's best. They are sorted by weight grid,
     * and are all decimated or all not. */
    void (*run_trials)(const mt_astc_tile *tile, mt_astc_list list, mt_astc_refinement refinement);
    /* Sets the errors of the candidates' blocks to those of the tile's decoded texels. */
    void (*score_decoded)(const mt_astc_tile *tile, mt_astc_list list);
};
MT_DECLARE_KERNELS(mt_astc_trial_kernels);

#endif
