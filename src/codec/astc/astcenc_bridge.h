/* A C face for libastcenc, whose 4.x header is C++ only. Functions that can fail return NULL, or
 * the library's words for what went wrong. */
#ifndef MT_CODEC_ASTC_ASTCENC_BRIDGE_H
#define MT_CODEC_ASTC_ASTCENC_BRIDGE_H

#include "multum/format.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mt_astc_profile {
    MT_ASTC_SRGB,
    MT_ASTC_LINEAR,
    MT_ASTC_HDR_COLOR, /* alpha stays in 0..1 */
    MT_ASTC_HDR
} mt_astc_profile;

typedef struct mt_astcenc_settings {
    mt_astc_profile profile;
    unsigned block_width, block_height;
    multum_effort effort;
    bool decode_only;
    unsigned workers;
    bool normals; /* grey and alpha are x and y */
} mt_astcenc_settings;

/* Tightly packed RGBA texels, half floats if `half` and bytes otherwise, and their blocks. */
typedef struct mt_astcenc_image {
    void *texels;
    unsigned width, height;
    bool half;
    uint8_t *blocks;
    size_t blocks_size;
} mt_astcenc_image;

struct astcenc_context;

const char *mt_astcenc_open(const mt_astcenc_settings *settings, struct astcenc_context **context);
void mt_astcenc_close(struct astcenc_context *context);

/* Workers that call these with one image share its blocks. Reset before the next image. */
const char *mt_astcenc_encode(struct astcenc_context *context, const mt_astcenc_image *image,
                              unsigned worker);
const char *mt_astcenc_decode(struct astcenc_context *context, const mt_astcenc_image *image,
                              unsigned worker);
void mt_astcenc_reset(struct astcenc_context *context, bool decoding);

bool mt_astcenc_has_hdr_endpoints(struct astcenc_context *context, const uint8_t block[16]);

#ifdef __cplusplus
}
#endif
#endif
