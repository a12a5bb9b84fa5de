#include "codec/encode.h"

#include "codec/astc/encode.h"
#include "codec/astc/library.h"
#include "codec/bc/bc.h"

bool mt_open_encoder(mt_call *call, const multum_texture *largest, mt_block_goal goal,
                     mt_encoder *encoder) {
    const mt_format *format = mt_format_of(largest->format);
    *encoder = (mt_encoder){call, goal};
    return format->codec != MT_CODEC_ASTC ||
           (encoder->astc = mt_astc_open_encoder(call, largest, goal));
}

void mt_close_encoder(const mt_encoder *encoder) {
    mt_astc_close_encoder(encoder->astc);
}

bool mt_encode(const mt_encoder *encoder, const multum_texture *plain,
               const multum_texture *blocks) {
    return encoder->astc ? mt_astc_encode(encoder->astc, plain, blocks, NULL)
           : !mt_is_astc(blocks->format)
               ? mt_bc_encode(encoder->call, plain, blocks, encoder->goal)
               : mt_astc_encode_hdr(encoder->call, plain, blocks, encoder->goal.effort,
                                    encoder->goal.separate_channels);
}

static multum_texture as_texture(mt_call *call, const mt_image *image) {
    multum_texture texture = {image->format, (uint32_t)image->width, (uint32_t)image->height,
                              .level_count = 1, .levels = {{image->data}}};
    mt_layout(call, &texture);
    return texture;
}

bool mt_try_encoding(const mt_encoder *encoder, const mt_image *plain, const mt_image *blocks,
                     const mt_image *decoded) {
    mt_call *call = encoder->call;
    const multum_texture from = as_texture(call, plain), to = as_texture(call, blocks),
                         stored = as_texture(call, decoded);
    if (encoder->astc)
        return mt_astc_encode(encoder->astc, &from, &to, &stored);
    return mt_encode(encoder, &from, &to) &&
           (!mt_is_astc(blocks->format) ? mt_bc_decode(call, blocks, decoded)
                                        : mt_astc_decode(call, blocks, false, decoded));
}
