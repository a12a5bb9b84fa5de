#ifndef MT_CODEC_BC_BC_H
#define MT_CODEC_BC_BC_H

#include "codec/goal.h"
#include "texture/texture.h"

/* `plain` has the blocks' size and their mt_decoded_format. */
bool mt_bc_decode(mt_call *call, const mt_image *blocks, const mt_image *plain);

/* Every image of a texture. */
bool mt_bc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                  mt_block_goal goal);

#endif
