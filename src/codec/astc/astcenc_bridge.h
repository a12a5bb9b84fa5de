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

typedef struct mt_bridge_settings {
    mt_astc_profile profile;
    unsigned block_width, block_height;
    multum_effort effort;
    bool decode_only;
    bool normals; /* grey and alpha are x and y */
} mt_bridge_settings;

/* Tightly packed RGBA texels, half floats if `half` and bytes otherwise, and their blocks. */
typedef struct mt_bridge_image {
    void *texels;
    unsigned width, height;
    bool half;
    uint8_t *blocks;
    size_t blocks_size;
} mt_bridge_image;

struct astcenc_context;

/* False in a build without the library, where astcenc_absent.c stands for this bridge. */
bool mt_bridge_is_linked(void);

/* A context is for one thread at a time. One that encodes can also decode its own blocks. */
const char *mt_bridge_open(const mt_bridge_settings *settings, struct astcenc_context **context);
void mt_bridge_close(struct astcenc_context *context); /* safe on NULL */

const char *mt_bridge_encode(struct astcenc_context *context, const mt_bridge_image *image);
const char *mt_bridge_decode(struct astcenc_context *context, const mt_bridge_image *image);

#ifdef __cplusplus
}
#endif
#endif
