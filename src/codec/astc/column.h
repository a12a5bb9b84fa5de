/* Copying a batch to and from a column: whole blocks of texels, each tightly packed and directly
 * after the one before. That is how the search wants them, and to libastcenc it is an image that is
 * one block wide. */
#ifndef MT_CODEC_ASTC_COLUMN_H
#define MT_CODEC_ASTC_COLUMN_H

#include "codec/astc/block.h"
#include "codec/codec.h"

/* The bytes of texels in a column of `block_count` blocks. */
size_t mt_column_size(multum_format format, int block_count);

/* A partial block repeats its last column and row. `extents`, unless it is NULL, gets the width and
 * the height of each block that lie inside the image. */
void mt_read_column(multum_format format, const mt_batch *batch, void *column,
                    uint8_t (*extents)[2]);

/* To the spans' `texels` when decoding, and when encoding to their `decoded`. */
void mt_write_column(multum_format format, const mt_batch *batch, mt_direction direction,
                     const void *column);

/* The same for the encoded blocks. */
void mt_read_column_blocks(const mt_batch *batch, uint8_t *blocks);
void mt_write_column_blocks(const mt_batch *batch, const uint8_t *blocks);

/* Whether encoding the batch must also give what it decodes to. Its spans agree in that. */
static inline bool mt_wants_decoded(const mt_batch *batch) {
    return batch->spans[0].decoded != NULL;
}

#endif
