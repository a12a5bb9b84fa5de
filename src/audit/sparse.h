/* A large level of blocks, of which only those that lookups want are decoded. A lookup that finds
 * its block missing asks for it and gets black, so its work must be done again. */
#ifndef MT_AUDIT_SPARSE_H
#define MT_AUDIT_SPARSE_H

#include "texture/texture.h"

typedef struct mt_sparse_level {
    mt_image blocks; /* tightly packed */
    bool srgb;
    int block_width, block_height, columns, rows;
    size_t texel_size;
    atomic_uint *slots; /* each block's place in `decoded`, from 1; 0 if it is not wanted */
    atomic_bool lacks_blocks;
    mt_image decoded; /* one block wide */
} mt_sparse_level;

/* The call owns the result, which refers to the blocks. */
mt_sparse_level *mt_make_sparse(mt_call *call, const mt_image *blocks, bool srgb);

/* One texel, in the blocks' mt_decoded_format. Safe on any thread. */
const uint8_t *mt_sparse_texel(mt_sparse_level *level, int x, int y);

/* Decodes every block that has been asked for so far. */
bool mt_decode_wanted(mt_call *call, mt_sparse_level *level);

#endif
