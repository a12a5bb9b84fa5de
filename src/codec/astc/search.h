/* The search for a tile's best blocks. */
#ifndef MT_CODEC_ASTC_SEARCH_H
#define MT_CODEC_ASTC_SEARCH_H

#include "base/call.h"
#include "codec/astc/kernels.h"

/* One worker's memory. Fill in the tile's texels and extents before each search. */
typedef struct mt_astc_search {
    mt_astc_tile tile;
    multum_cpu cpu;
    uint8_t *channels; /* by block; 0 if it is solid */
    mt_astc_candidate *blocks, *queue, *sorted;
} mt_astc_search;

/* The bytes that a search of up to `count` blocks at a time needs. */
size_t mt_astc_search_size(const mt_astc_tables *tables, size_t count);

/* Sets a search up in that many bytes of `memory`, aligned for the widest vector. */
void mt_astc_place_search(multum_cpu cpu, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, void *memory, mt_astc_search *search);

/* The same in memory of the call's. */
bool mt_astc_start_search(mt_call *call, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, mt_astc_search *search);
void mt_astc_end_search(mt_call *call, const mt_astc_search *search);

/* Sets the tile's best blocks, where they are not solid. With rivals, its decoded texels start as
 * those of another encoder's blocks, and a best block has no parts where it did not beat them. */
void mt_astc_search_tile(mt_astc_search *search, int count, bool has_rivals);

#endif
