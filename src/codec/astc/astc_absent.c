/* Takes the place of astc.c in a build without libastcenc. */
#include "codec/astc/astc.h"

static bool refuse(mt_call *call) {
    return MT_FAIL(call, UNSUPPORTED,
                   "this build has no ASTC; install libastcenc-dev and build again");
}

bool mt_astc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                    multum_effort effort, bool hdr_alpha) {
    (void)plain, (void)blocks, (void)effort, (void)hdr_alpha;
    return refuse(call);
}

bool mt_astc_decode(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain) {
    (void)blocks, (void)srgb, (void)plain;
    return refuse(call);
}

bool mt_astc_find_hdr(mt_call *call, multum_format format, const uint8_t *blocks, size_t size,
                      bool *hdr) {
    (void)format, (void)blocks, (void)size;
    *hdr = false;
    return refuse(call);
}
