/* Takes the place of astcenc_bridge.cpp in a build without libastcenc. */
#include "codec/astc/astcenc_bridge.h"

static const char absent[] = "this build has no libastcenc";

bool mt_bridge_is_linked(void) {
    return false;
}

const char *mt_bridge_open(const mt_bridge_settings *settings, struct astcenc_context **context) {
    (void)settings;
    *context = NULL;
    return absent;
}

void mt_bridge_close(struct astcenc_context *context) {
    (void)context;
}

const char *mt_bridge_encode(struct astcenc_context *context, const mt_bridge_image *image) {
    (void)context;
    (void)image;
    return absent;
}

const char *mt_bridge_decode(struct astcenc_context *context, const mt_bridge_image *image) {
    (void)context;
    (void)image;
    return absent;
}
