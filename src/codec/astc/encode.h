/* Multum's own encoder of LDR ASTC. */
#ifndef MT_CODEC_ASTC_ENCODE_H
#define MT_CODEC_ASTC_ENCODE_H

#include "codec/goal.h"
#include "texture/texture.h"

typedef struct mt_astc_encoder mt_astc_encoder;

/* For textures in the format of `largest`, with no more blocks than it has. If the goal rebuilds z,
 * red is stored as grey and green as alpha. NULL on failure. */
mt_astc_encoder *mt_astc_open_encoder(mt_call *call, const multum_texture *largest,
                                      mt_block_goal goal);
void mt_astc_close_encoder(mt_astc_encoder *encoder);

/* Every image of an RGBA8 texture. `decoded` is NULL, or has its shape and gets the stored texels.
 */
bool mt_astc_encode(mt_astc_encoder *encoder, const multum_texture *plain,
                    const multum_texture *blocks, const multum_texture *decoded);

#endif
