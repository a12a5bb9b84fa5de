/* Decoders of one 4x4 block. Each writes its texels row by row, in the format's mt_decoded_format.
 */
#ifndef MT_CODEC_BC_BLOCK_H
#define MT_CODEC_BC_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum { MT_BLOCK_SIDE = 4, MT_BLOCK_TEXELS = 16 };

typedef void mt_block_decoder(const uint8_t *block, void *texels);

mt_block_decoder mt_decode_bc1, mt_decode_bc1a, mt_decode_bc2, mt_decode_bc3;
mt_block_decoder mt_decode_bc4, mt_decode_bc4_snorm, mt_decode_bc5, mt_decode_bc5_snorm;
mt_block_decoder mt_decode_bc6h, mt_decode_bc6h_signed, mt_decode_bc7;

#endif
