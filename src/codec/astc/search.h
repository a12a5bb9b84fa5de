/* The search for the best ASTC encoding of each block in a tile. search.c says how it works. */
#ifndef MT_CODEC_ASTC_SEARCH_H
#define MT_CODEC_ASTC_SEARCH_H

#include "codec/astc/kernels.h"

#include <stddef.h>

/* One thread's state. Fill in the tile's texels and extents before each search. */
typedef struct mt_astc_search {
    mt_astc_tile tile;
    multum_cpu cpu;
    const mt_astc_preset *preset;
    uint8_t *channels; /* by block, as in the tile; 0 for a block of one colour */
    /* The group is the blocks now being searched, each as a candidate with one partition. */
    mt_astc_candidate *group;
    int group_size;
    mt_astc_candidate *queue, *staged; /* candidates on their way to a kernel */
    size_t work; /* the candidates that kernels have been given, which the fitting tool keeps low */
} mt_astc_search;

/* The bytes that a search of up to `count` blocks at a time needs. */
size_t mt_astc_search_size(const mt_astc_tables *tables, size_t count);

/* Sets a search up in that many bytes of `memory`, aligned for the widest vector. */
void mt_astc_place_search(multum_cpu cpu, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, void *memory, mt_astc_search *search);

/* Sets the best encoding and its error for each of the tile's first `count` blocks. With
 * `beat_decoded`, the tile's decoded texels start as another encoder's result. A best block has a
 * partition count of 0 where that was not beaten, and where the block is of one colour. */
void mt_astc_search_tile(mt_astc_search *search, int count, bool beat_decoded);

#endif
