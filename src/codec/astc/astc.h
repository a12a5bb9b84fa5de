/* ASTC through libastcenc. Plain images here are tightly packed, in the mt_decoded_format of the
 * blocks. In a build without the library these fail with a message that says so. */
#ifndef MT_CODEC_ASTC_ASTC_H
#define MT_CODEC_ASTC_ASTC_H

#include "multum/bake.h"
#include "texture/texture.h"

/* Every image of a texture. `hdr_alpha` lets an HDR format's alpha leave 0..1. */
bool mt_astc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                    multum_effort effort, bool hdr_alpha);

bool mt_astc_decode(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain);

/* Whether any block needs an HDR decoder. */
bool mt_astc_find_hdr(mt_call *call, multum_format format, const uint8_t *blocks, size_t size,
                      bool *hdr);

#endif
