#ifndef MT_CODEC_BC_BC_H
#define MT_CODEC_BC_BC_H

#include "texture/texture.h"

/* `plain` has the blocks' size and their mt_decoded_format. */
bool mt_bc_decode(mt_call *call, const mt_image *blocks, const mt_image *plain);

#endif
