/* One thread's coding of rectangles of blocks: what the public encoder and the bake share. */
#ifndef MT_CODEC_ENCODER_H
#define MT_CODEC_ENCODER_H

#include "codec/codec.h"

/* Texels in the format's mt_decoded_format, and their blocks. Pitches are never 0. */
typedef struct mt_rectangle {
    int width, height; /* in texels */
    uint8_t *texels;
    uint8_t *decoded; /* NULL, or where encoding also puts what the new blocks decode to */
    ptrdiff_t texel_pitch;
    uint8_t *blocks;
    ptrdiff_t block_pitch;
} mt_rectangle;

/* Blocks are queued as spans until they fill a batch, so that the codec's vectors fill however
 * narrow or small the rectangles are. */
struct multum_scratch {
    const multum_encoder *encoder;
    void *state; /* the codec's */
    bool started;
    mt_span *spans;
    int span_count, block_count;  /* in the queue */
    struct multum_memory *memory; /* what multum_scratch_free releases */
};

/* Whether the format has a way to store a normal as its x and y alone. */
bool mt_can_rebuild_z(multum_format format);

/* Checks the options and builds the codec's tables, which the call owns. */
bool mt_set_up_encoder(mt_call *call, const multum_encoder_options *options,
                       multum_encoder *encoder);

/* Fails, with the reason, if the encoder cannot work in this direction. */
bool mt_check_direction(mt_call *call, const multum_encoder *encoder, mt_direction direction);

/* Lays a scratch out in multum_scratch_size bytes. This is cheap; starting it may not be, and can
 * be left to the thread that will use it. Stopping is safe whether or not it started. */
multum_scratch *mt_place_scratch(const multum_encoder *encoder, void *memory);
bool mt_start_scratch(mt_call *call, multum_scratch *scratch);
void mt_stop_scratch(multum_scratch *scratch);

size_t mt_count_blocks(multum_format format, const mt_rectangle *rectangle);

/* Queues the rectangle's blocks from `first` up to `end`, counted row by row, and codes each batch
 * that they fill. mt_flush_blocks codes the rest. */
bool mt_queue_blocks(mt_call *call, multum_scratch *scratch, mt_direction direction,
                     const mt_rectangle *rectangle, size_t first, size_t end);
bool mt_flush_blocks(mt_call *call, multum_scratch *scratch, mt_direction direction);

#endif
