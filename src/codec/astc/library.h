/* ASTC through libastcenc: the HDR codec, the LDR decoder, and a second encoder for LDR blocks. */
#ifndef MT_CODEC_ASTC_LIBRARY_H
#define MT_CODEC_ASTC_LIBRARY_H

#include "codec/codec.h"

/* One thread's libastcenc contexts, and a column (see column.h) to pass batches through. */
typedef struct mt_astcenc_state {
    struct astcenc_context *contexts[2]; /* by mt_direction; NULL where there is none */
    void *texels;
    uint8_t *blocks;
} mt_astcenc_state;

/* The HDR codec's row of the table. Its state starts with an mt_astcenc_state. */
bool mt_astcenc_prepare(mt_call *call, multum_encoder *encoder);
bool mt_astcenc_start(mt_call *call, const multum_encoder *encoder, void *state);
void mt_astcenc_stop(void *state);
mt_batch_coder mt_astcenc_encode, mt_astcenc_decode;

/* The rest is for the LDR codec, whose state holds one of these too. */

/* Whether this build has the library. */
bool mt_astcenc_is_linked(void);

/* The bytes of an mt_astcenc_state with its column, rounded up to a cache line. */
size_t mt_astcenc_state_size(const multum_encoder *encoder);

/* As mt_astcenc_start, but the state can encode only if `encodes`. */
bool mt_astcenc_open_state(mt_call *call, const multum_encoder *encoder, bool encodes,
                           mt_astcenc_state *state);

/* Encodes a column of texels into the state's `blocks`. With `decodes`, the state's `texels` then
 * get what those decode to. */
bool mt_astcenc_encode_column(mt_call *call, const multum_encoder *encoder, mt_astcenc_state *state,
                              void *column, int block_count, bool decodes);

#endif
