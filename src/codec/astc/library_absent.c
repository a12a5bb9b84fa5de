/* Takes the place of library.c in a build without libastcenc. */
#include "codec/astc/library.h"

static bool refuse(mt_call *call) {
    return MT_FAIL(call, UNSUPPORTED,
                   "this build cannot decode ASTC or encode it as HDR; install libastcenc-dev and "
                   "build again");
}

bool mt_astc_encode_hdr(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                        multum_effort effort, bool hdr_alpha) {
    (void)plain, (void)blocks, (void)effort, (void)hdr_alpha;
    return refuse(call);
}

bool mt_astc_open_rival(mt_call *call, const multum_texture *blocks, mt_block_goal goal,
                        mt_astc_rival **rival) {
    (void)call, (void)blocks, (void)goal;
    *rival = NULL;
    return true;
}

void mt_astc_close_rival(mt_astc_rival *rival) {
    (void)rival;
}

bool mt_astc_run_rival(mt_call *call, mt_astc_rival *rival, uint32_t *texels, int count,
                       uint8_t *blocks, uint32_t *decoded) {
    (void)rival, (void)texels, (void)count, (void)blocks, (void)decoded;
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
