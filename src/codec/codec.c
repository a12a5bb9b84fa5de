/* The one table of codecs. */
#include "codec/codec.h"

#include "codec/astc/encode.h"
#include "codec/astc/library.h"
#include "codec/bc/bc.h"

static const mt_codec codecs[MT_CODEC_COUNT] = {
    [MT_CODEC_S3TC] = {.prepare = mt_bc_prepare,
                       .code = {[MT_ENCODE] = mt_s3tc_encode, [MT_DECODE] = mt_s3tc_decode},
                       .batch_blocks = 2048,
                       .worker_blocks = 1024,
                       .costs = {[MT_ENCODE] = 8, [MT_DECODE] = 1}},
    [MT_CODEC_BC6H] = {.prepare = mt_bc_prepare,
                       .code = {[MT_ENCODE] = mt_bc6h_encode, [MT_DECODE] = mt_bc6h_decode},
                       .batch_blocks = 256,
                       .worker_blocks = 1024,
                       .costs = {[MT_ENCODE] = 8, [MT_DECODE] = 1}},
    [MT_CODEC_BC7] = {.prepare = mt_bc_prepare,
                      .code = {[MT_ENCODE] = mt_bc7_encode, [MT_DECODE] = mt_bc7_decode},
                      .batch_blocks = 512,
                      .worker_blocks = 1024,
                      .costs = {[MT_ENCODE] = 8, [MT_DECODE] = 1}},
    [MT_CODEC_ASTC] = {.prepare = mt_astc_prepare,
                       .start = mt_astc_start,
                       .stop = mt_astcenc_stop,
                       .code = {[MT_ENCODE] = mt_astc_encode, [MT_DECODE] = mt_astcenc_decode},
                       .batch_blocks = 4096,
                       .worker_blocks = 256,
                       .costs = {[MT_ENCODE] = 64, [MT_DECODE] = 1},
                       .needs = "libastcenc-dev"},
    [MT_CODEC_ASTC_HDR] = {
        .prepare = mt_astcenc_prepare,
        .start = mt_astcenc_start,
        .stop = mt_astcenc_stop,
        .code = {[MT_ENCODE] = mt_astcenc_encode, [MT_DECODE] = mt_astcenc_decode},
        .batch_blocks = 128,
        .worker_blocks = 128,
        .costs = {[MT_ENCODE] = 256, [MT_DECODE] = 1},
        .needs = "libastcenc-dev"}};

const mt_codec *mt_codec_of(multum_format format) {
    return &codecs[mt_format_of(format)->codec];
}
