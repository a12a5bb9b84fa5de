/* The LDR ASTC codec, as a row of the table in codec/codec.c: our own encoder, and libastcenc's
 * decoder. */
#ifndef MT_CODEC_ASTC_ENCODE_H
#define MT_CODEC_ASTC_ENCODE_H

#include "codec/codec.h"

bool mt_astc_prepare(mt_call *call, multum_encoder *encoder);
bool mt_astc_start(mt_call *call, const multum_encoder *encoder, void *state);
mt_batch_coder mt_astc_encode;

#endif
