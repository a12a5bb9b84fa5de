/* Reads KTX2 levels that zlib compressed. */
#include "container/supercompression.h"

#define ZLIB_CONST
#include <zlib.h>

static bool decompress(const mt_compressed_level *level, void *data) {
    uLongf size = level->size;
    return uncompress(data, &size, level->stored, level->stored_size) == Z_OK &&
           size == level->size;
}

static bool verify(const mt_compressed_level *level, void *buffer) {
    z_stream zlib = {.next_in = level->stored};
    if (inflateInit(&zlib) != Z_OK)
        return MT_FAIL(level->call, MEMORY, "out of memory starting zlib");
    int status = Z_OK;
    while (status == Z_OK && zlib.total_out <= level->size && mt_advance(level->call, 0)) {
        zlib.avail_in =
            (uInt)mt_min_size(level->stored_size - zlib.total_in, MT_VERIFY_BUFFER_SIZE);
        zlib.next_out = buffer;
        zlib.avail_out = MT_VERIFY_BUFFER_SIZE;
        status = inflate(&zlib, Z_NO_FLUSH);
    }
    const bool is_whole = status == Z_STREAM_END && zlib.total_out == level->size;
    inflateEnd(&zlib);
    return is_whole;
}

const mt_compression_library mt_zlib_library = {.decompress = decompress, .verify = verify};
