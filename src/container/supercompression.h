/* KTX2's supercompression: each level is one zstd frame or one zlib stream. Either library may be
 * left out of a core build, and its scheme is then refused with a message. */
#ifndef MT_CONTAINER_SUPERCOMPRESSION_H
#define MT_CONTAINER_SUPERCOMPRESSION_H

#include "container/container.h"

/* As multum_file_info's `supercompression`. */
const char *mt_supercompression_name(mt_supercompression scheme);

/* Fails the call if this build lacks the library for MT_SUPER_ZSTD or MT_SUPER_ZLIB. */
bool mt_check_scheme_is_built(mt_call *call, mt_supercompression scheme);

/* Guards against decompression bombs: call it before taking memory for `count` levels. A small file
 * that is to become a large texture must first show that it holds one, unless the caller has set a
 * memory limit. */
bool mt_check_expansion(const mt_input *input, const mt_contents *contents, uint32_t first_level,
                        uint32_t count);

/* Fills the level's `size` bytes at `data`. */
bool mt_decompress_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                         void *data);

/* Appends one zstd frame, with its size and a checksum. */
bool mt_write_zstd(mt_output *output, const void *bytes, size_t size, int level);

/* The rest is what zstd.c and zlib.c provide. */

typedef struct mt_compressed_level {
    mt_call *call;
    uint32_t index;
    const uint8_t *stored;
    size_t stored_size;
    size_t size; /* once decompressed */
} mt_compressed_level;

enum { MT_VERIFY_BUFFER_SIZE = 1 << 17 };

typedef struct mt_compression_library {
    /* These two return false if the data does not come to exactly `size` bytes, and record an error
     * only for another cause. `verify` keeps nothing, and reuses MT_VERIFY_BUFFER_SIZE bytes. */
    bool (*decompress)(const mt_compressed_level *level, void *data);
    bool (*verify)(const mt_compressed_level *level, void *buffer);
    /* NULL for a scheme that we only read. */
    bool (*compress)(mt_output *output, const void *bytes, size_t size, int level);
} mt_compression_library;

extern const mt_compression_library mt_zstd_library, mt_zlib_library;

#endif
