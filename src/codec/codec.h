/* What a block codec provides, and the table of them.
 *
 * To add a format, give it a row in texture/format.c. If no codec here can code it, add a folder
 * with the functions of an mt_codec, a value of mt_codec_id, and a row in codec.c. The codec is
 * handed batches of blocks on one thread. Images, pitches, mip levels, threads and progress are
 * dealt with in encoder.c and coder.c, for the public encoder and the bake alike. */
#ifndef MT_CODEC_CODEC_H
#define MT_CODEC_CODEC_H

#include "base/call.h"
#include "codec/goal.h"
#include "multum/encode.h"
#include "texture/format.h"

typedef enum mt_direction { MT_ENCODE, MT_DECODE } mt_direction;

/* Blocks that lie side by side in one row of blocks, and their texels in the format's
 * mt_decoded_format. The source side is only read. */
typedef struct mt_span {
    uint8_t *texels;
    uint8_t *decoded; /* NULL, or where encoding also puts what the new blocks decode to */
    ptrdiff_t pitch;  /* of both */
    uint8_t *blocks;
    int block_count;
    int width, height; /* in texels; at an image's edge, less than the blocks cover */
} mt_span;

/* Spans that hold no more than the encoder's `batch_blocks` between them. */
typedef struct mt_batch {
    const mt_span *spans;
    int span_count;
    int block_count;
} mt_batch;

/* Read-only once it is set up. */
struct multum_encoder {
    const struct mt_codec *codec;
    multum_format format;
    mt_block_goal goal;
    bool srgb;
    bool asked[2], codes[2]; /* by mt_direction: what the options allow, and what it can do */
    multum_cpu cpu;
    int batch_blocks;
    void *tables;                 /* the codec's, or NULL */
    size_t state_size;            /* of the codec's state for one thread */
    struct multum_memory *memory; /* what multum_encoder_free releases */
};

/* Codes a batch, with one thread's state and without allocating. `call` is only for errors. */
typedef bool mt_batch_coder(mt_call *call, const multum_encoder *encoder, void *state,
                            const mt_batch *batch);

typedef struct mt_codec {
    /* Sets the encoder's `tables` and `state_size`. It may lower `batch_blocks`, and turn off a
     * direction that this build lacks. */
    bool (*prepare)(mt_call *call, multum_encoder *encoder);
    /* Set up and take down one thread's state, which is aligned to a cache line. `stop` follows
     * even if `start` fails. Neither may use the call's allocator. NULL if there is nothing to do.
     */
    bool (*start)(mt_call *call, const multum_encoder *encoder, void *state);
    void (*stop)(void *state);
    mt_batch_coder *code[2]; /* by mt_direction */

    int batch_blocks;  /* the most that it takes at once */
    int worker_blocks; /* the fewest that are worth another thread's set-up and part-empty vectors
                        */
    int costs[2];      /* by mt_direction: the time for a texel, where filtering one takes 1 */
    const char *needs; /* what to install if `prepare` turns a direction off */
} mt_codec;

/* For a format that mt_has_decoder. */
const mt_codec *mt_codec_of(multum_format format);

#endif
