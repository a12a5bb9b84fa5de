/* Encoding a mip chain so that an alpha test still passes as much of it. */
#ifndef MT_CODEC_COVERAGE_H
#define MT_CODEC_COVERAGE_H

#include "codec/coder.h"

/* As mt_encode_texture, for 2D images of bytes whose goal has a cutoff. The last channel with one
 * is measured; with `grey`, the channels before it are its copies. */
bool mt_encode_keeping_coverage(const mt_coder *coder, const multum_texture *plain,
                                const multum_texture *blocks, const multum_wrap wraps[2],
                                bool grey);

#endif
