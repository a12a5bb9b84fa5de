/* Reads and writes KTX2 levels with zstd. */
#include "base/memory.h"
#include "base/scheduler.h"
#include "container/supercompression.h"

#include <zstd.h>
#include <zstd_errors.h>

/* Only a blank texture has a level both this large and this well compressed. */
enum { BLANK_SIZE = 64 << 20, BLANK_RATIO = 4096 };

static bool decompress(const mt_compressed_level *level, void *data) {
    return ZSTD_decompress(data, level->size, level->stored, level->stored_size) == level->size;
}

/* A blank texture and a decompression bomb are the same bytes, and the ones that we wrote must open
 * again. So a level may be blank only in the form that mt_write_zstd gives it. */
static bool check_blank(const mt_compressed_level *level) {
    enum { DESCRIPTOR = 4, HAS_CHECKSUM = 4 }; /* a byte of a frame's header, and a bit of it */
    if (level->size <= BLANK_SIZE || level->size / BLANK_RATIO <= level->stored_size)
        return true;
    if (ZSTD_getFrameContentSize(level->stored, level->stored_size) != level->size ||
        !(level->stored[DESCRIPTOR] & HAS_CHECKSUM))
        return MT_FAIL(level->call, LIMIT,
                       "level %u expands over %d times, to over %d MiB, and does not state that "
                       "size with a checksum; if it is right, give --max-memory",
                       level->index, BLANK_RATIO, BLANK_SIZE >> 20);
    return ZSTD_findFrameCompressedSize(level->stored, level->stored_size) == level->stored_size;
}

static bool verify(const mt_compressed_level *level, void *buffer) {
    if (!check_blank(level))
        return false;
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    if (!zstd)
        return MT_FAIL(level->call, MEMORY, "out of memory starting zstd");
    ZSTD_inBuffer in = {level->stored, level->stored_size, 0};
    size_t total = 0;
    size_t pending = 0;
    for (bool more = true; more && total <= level->size && mt_advance(level->call, 0);) {
        ZSTD_outBuffer out = {buffer, MT_VERIFY_BUFFER_SIZE, 0};
        pending = ZSTD_decompressStream(zstd, &out, &in);
        total += out.pos;
        more = !ZSTD_isError(pending) && (in.pos < in.size || (pending && out.pos));
    }
    ZSTD_freeDCtx(zstd);
    if (ZSTD_getErrorCode(pending) == ZSTD_error_frameParameter_windowTooLarge)
        return MT_FAIL(level->call, LIMIT,
                       "level %u has a zstd window of over 128 MiB; if that is right, give "
                       "--max-memory",
                       level->index);
    return !pending && total == level->size;
}

/* zstd cuts a frame into jobs of this size, whatever the number of its workers. Loaders that read
 * only one frame per level rule out cutting it ourselves. */
#define ZSTD_JOB_SIZE (2 * MT_MIB)

static bool compress_stream(mt_output *output, ZSTD_CCtx *zstd, ZSTD_inBuffer in,
                            ZSTD_outBuffer out) {
    for (size_t pending = 1; pending; out.pos = 0) {
        const size_t before = in.pos;
        pending = ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_end);
        if (ZSTD_isError(pending))
            return MT_FAIL(output->call, MEMORY, "zstd failed (%s); try a lower level",
                           ZSTD_getErrorName(pending));
        if (!mt_write(output, out.dst, out.pos) || !mt_advance(output->call, in.pos - before))
            return false;
    }
    return true;
}

static bool compress(mt_output *output, const void *bytes, size_t size, int level) {
    mt_call *call = output->call;
    const size_t capacity = mt_min_size(ZSTD_compressBound(size), MT_MIB);
    void *buffer = mt_allocate(call, capacity);
    if (!buffer)
        return false;
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd)
        return MT_FAIL(call, MEMORY, "out of memory starting zstd");
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    if (size > ZSTD_JOB_SIZE) {
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_nbWorkers, mt_thread_count(call));
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_jobSize, ZSTD_JOB_SIZE);
    }
    const bool done = compress_stream(output, zstd, (ZSTD_inBuffer){bytes, size, 0},
                                      (ZSTD_outBuffer){buffer, capacity, 0});
    ZSTD_freeCCtx(zstd);
    mt_release(call, buffer);
    return done;
}

const mt_compression_library mt_zstd_library = {
    .decompress = decompress,
    .verify = verify,
    .compress = compress,
};
