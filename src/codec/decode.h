/* Any format that we can read, to a plain one. */
#ifndef MT_CODEC_DECODE_H
#define MT_CODEC_DECODE_H

#include "texture/texture.h"

/* Refuses, by name, a format that mt_decode cannot read. */
bool mt_check_decodable(mt_call *call, multum_format format);

/* Gives `plain` new memory in the blocks' mt_decoded_format. */
bool mt_decode_blocks(mt_call *call, const mt_image *blocks, bool srgb, mt_image *plain);

/* As multum_texture_decode, but the call owns the result, which may be the texture's own memory. */
bool mt_decode(mt_call *call, const multum_texture *texture, multum_slice slice,
               multum_format format, multum_texture *decoded);

#endif
