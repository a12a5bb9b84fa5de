/* The BCn codecs, as rows of the table in codec/codec.c. S3TC here is BC1 to BC5. */
#ifndef MT_CODEC_BC_BC_H
#define MT_CODEC_BC_BC_H

#include "codec/codec.h"

bool mt_bc_prepare(mt_call *call, multum_encoder *encoder);

mt_batch_coder mt_s3tc_encode, mt_bc6h_encode, mt_bc7_encode;
mt_batch_coder mt_s3tc_decode, mt_bc6h_decode, mt_bc7_decode;

#endif
