/* Encoding any block format. */
#ifndef MT_CODEC_ENCODE_H
#define MT_CODEC_ENCODE_H

#include "codec/goal.h"
#include "texture/texture.h"

typedef struct mt_encoder {
    mt_call *call;
    mt_block_goal goal;
    struct mt_astc_encoder *astc; /* for LDR ASTC */
} mt_encoder;

/* For textures in the format of `largest`, and no larger. Close it even if this fails. */
bool mt_open_encoder(mt_call *call, const multum_texture *largest, mt_block_goal goal,
                     mt_encoder *encoder);
void mt_close_encoder(const mt_encoder *encoder);

/* Every image of a texture in the blocks' mt_decoded_format. */
bool mt_encode(const mt_encoder *encoder, const multum_texture *plain,
               const multum_texture *blocks);

/* One tightly packed image. `decoded`, which is like `plain`, gets the texels that are stored. */
bool mt_try_encoding(const mt_encoder *encoder, const mt_image *plain, const mt_image *blocks,
                     const mt_image *decoded);

#endif
