/* KTX2 levels under zstd or zlib. */
#ifndef MT_CONTAINER_SUPERCOMPRESSION_H
#define MT_CONTAINER_SUPERCOMPRESSION_H

#include "container/container.h"

/* Call this before taking memory for `count` levels. A small file that is to become a large texture
 * must first show that it holds one, unless the caller has said what may be spent. */
bool mt_check_expansion(const mt_input *input, const mt_contents *contents, uint32_t first_level,
                        uint32_t count);

/* As mt_read_level. */
bool mt_expand_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                     void *data);

/* Appends one zstd frame, with its size and a checksum. */
bool mt_write_zstd(mt_output *output, const void *bytes, size_t size, int level);

#endif
