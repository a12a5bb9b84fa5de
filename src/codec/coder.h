/* Encoding and decoding whole images and textures, on all of a call's threads. */
#ifndef MT_CODEC_CODER_H
#define MT_CODEC_CODER_H

#include "codec/encoder.h"
#include "texture/texture.h"

/* An encoder that works in one direction, with a scratch for each of the call's workers. */
typedef struct mt_coder {
    mt_call *call;
    multum_encoder encoder;
    mt_direction direction;
    int worker_count;
    uint8_t *scratches; /* one after another */
    size_t scratch_size;
} mt_coder;

/* Sets a coder up to encode textures that are no larger than `largest`, in its format; only the
 * effort and the goal are read from `options`. The coder must not move. Close it even if this
 * fails. */
bool mt_open_coder(mt_call *call, const multum_texture *largest,
                   const multum_encoder_options *options, mt_coder *coder);
void mt_close_coder(mt_coder *coder);

/* Every image of `blocks`. `plain` has those levels at least, in their mt_decoded_format. */
bool mt_encode_texture(const mt_coder *coder, const multum_texture *plain,
                       const multum_texture *blocks);

/* One image. `decoded`, which is laid out like `plain`, gets what the new blocks decode to. */
bool mt_try_encoding(const mt_coder *coder, const mt_image *plain, const mt_image *blocks,
                     const mt_image *decoded);

/* `plain` has the blocks' size and their mt_decoded_format. */
bool mt_decode_image(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain);

#endif
