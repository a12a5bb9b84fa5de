/* Multum's own encoder of LDR ASTC. */
#ifndef MT_CODEC_ASTC_ENCODE_H
#define MT_CODEC_ASTC_ENCODE_H

#include "codec/goal.h"
#include "texture/texture.h"

/* Every image of an RGBA8 texture. If the goal rebuilds z, red is stored as grey and green as
 * alpha. `error` may be NULL, or gets the sum of squares that the goal asks to be least. */
bool mt_astc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                    mt_block_goal goal, uint64_t *error);

#endif
