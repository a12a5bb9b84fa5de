/* ASTC through libastcenc. Plain images here are tightly packed, in the mt_decoded_format of the
 * blocks. In a build without the library these fail with a message that says so. */
#ifndef MT_CODEC_ASTC_LIBRARY_H
#define MT_CODEC_ASTC_LIBRARY_H

#include "codec/goal.h"
#include "texture/texture.h"

/* Every image of an HDR texture. `hdr_alpha` lets alpha leave 0..1. */
bool mt_astc_encode_hdr(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                        multum_effort effort, bool hdr_alpha);

/* A second opinion on LDR blocks, for one thread. Without the library there is none: NULL. */
typedef struct mt_astc_rival mt_astc_rival;
bool mt_astc_open_rival(mt_call *call, const multum_texture *blocks, mt_block_goal goal,
                        mt_astc_rival **rival);
void mt_astc_close_rival(mt_astc_rival *rival);

/* Encodes `count` blocks of texels that follow one another, and decodes them again. */
bool mt_astc_run_rival(mt_call *call, mt_astc_rival *rival, uint32_t *texels, int count,
                       uint8_t *blocks, uint32_t *decoded);

bool mt_astc_decode(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain);

/* Whether any block needs an HDR decoder. */
bool mt_astc_find_hdr(mt_call *call, multum_format format, const uint8_t *blocks, size_t size,
                      bool *hdr);

#endif
