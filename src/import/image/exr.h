/* What reading and writing OpenEXR share. */
#ifndef MT_IMPORT_IMAGE_EXR_H
#define MT_IMPORT_IMAGE_EXR_H

#include "import/image/image.h"

#include <openexr.h>

static inline void mt_ignore_exr_message(exr_const_context_t exr, exr_result_t code,
                                         const char *message) {
    (void)exr;
    (void)code;
    (void)message;
}

/* Without a handler the library prints its errors. */
static inline exr_context_initializer_t mt_exr_settings(const void *stream) {
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = (void *)stream;
    settings.error_handler_fn = mt_ignore_exr_message;
    return settings;
}

#endif
