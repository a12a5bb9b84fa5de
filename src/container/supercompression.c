#include "container/supercompression.h"

#include "base/memory.h"
#include "base/parallel.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Levels that come to this size and expansion are decoded once into nothing, as a trial. Data that
 * shrinks so well decodes quickly. */
enum { TRIAL_SIZE = 32 << 20, TRIAL_RATIO = 32, TRIAL_PIECE = 1 << 17 };

/* Only a blank texture has a level both this large and this empty. */
enum { BLANK_SIZE = 64 << 20, BLANK_RATIO = 4096 };

typedef struct packed_level {
    mt_call *call;
    uint32_t index;
    bool is_zstd;
    const uint8_t *stored;
    size_t stored_size, size;
} packed_level;

/* Release its `stored`, which is NULL on failure. */
static packed_level view_level(const mt_input *input, const mt_contents *contents, uint32_t index) {
    const uint64_t stored_size = contents->info.stored_sizes[index];
    return (packed_level){input->call,
                          index,
                          contents->supercompression == MT_SUPER_ZSTD,
                          mt_view(input, contents->offsets[index], stored_size),
                          stored_size,
                          contents->info.texture.levels[index].size};
}

static bool fail_damaged(const packed_level *level) {
    return MT_FAIL(level->call, CORRUPT,
                   "level %u is not %s data for %zu bytes; write the file again", level->index,
                   level->is_zstd ? "zstd" : "zlib", level->size);
}

bool mt_expand_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                     void *data) {
    const packed_level packed = view_level(input, contents, level);
    if (!packed.stored)
        return false;
    uLongf inflated = packed.size;
    const bool whole =
        packed.is_zstd
            ? ZSTD_decompress(data, packed.size, packed.stored, packed.stored_size) == packed.size
            : uncompress(data, &inflated, packed.stored, packed.stored_size) == Z_OK &&
                  inflated == packed.size;
    mt_release(input->call, packed.stored);
    return whole || fail_damaged(&packed);
}

/* A blank texture and a bomb are the same bytes, and the ones that we wrote must open again. So a
 * level may be blank only in the form that mt_write_zstd gives it. */
static bool check_blank(const packed_level *level) {
    enum { DESCRIPTOR = 4, HAS_CHECKSUM = 4 }; /* a byte of a frame's header, and a bit of it */
    if (level->size <= BLANK_SIZE || level->size / BLANK_RATIO <= level->stored_size)
        return true;
    if (ZSTD_getFrameContentSize(level->stored, level->stored_size) != level->size ||
        !(level->stored[DESCRIPTOR] & HAS_CHECKSUM))
        return MT_FAIL(level->call, LIMIT,
                       "level %u expands over %d times, to over %d MiB, and does not state that "
                       "size with a checksum; if it is right, give --max-memory",
                       level->index, BLANK_RATIO, BLANK_SIZE >> 20);
    return ZSTD_findFrameCompressedSize(level->stored, level->stored_size) == level->stored_size ||
           fail_damaged(level);
}

static bool try_zstd(const packed_level *level, void *piece) {
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    if (!zstd)
        return MT_FAIL(level->call, MEMORY, "out of memory starting zstd");
    ZSTD_inBuffer in = {level->stored, level->stored_size, 0};
    size_t total = 0, pending = 0;
    for (bool more = true; more && total <= level->size && mt_advance(level->call, 0);) {
        ZSTD_outBuffer out = {piece, TRIAL_PIECE, 0};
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
    return (!pending && total == level->size) || fail_damaged(level);
}

static bool try_zlib(const packed_level *level, void *piece) {
    z_stream zlib = {.next_in = level->stored};
    if (inflateInit(&zlib) != Z_OK)
        return MT_FAIL(level->call, MEMORY, "out of memory starting zlib");
    int status = Z_OK;
    while (status == Z_OK && zlib.total_out <= level->size && mt_advance(level->call, 0)) {
        zlib.avail_in = (uInt)mt_min_size(level->stored_size - zlib.total_in, TRIAL_PIECE);
        zlib.next_out = piece, zlib.avail_out = TRIAL_PIECE;
        status = inflate(&zlib, Z_NO_FLUSH);
    }
    const bool whole = status == Z_STREAM_END && zlib.total_out == level->size;
    inflateEnd(&zlib);
    return whole || fail_damaged(level);
}

bool mt_check_expansion(const mt_input *input, const mt_contents *contents, uint32_t first_level,
                        uint32_t count) {
    mt_call *call = input->call;
    uint64_t size = 0;
    for (uint32_t i = first_level; i < first_level + count; i++)
        size += contents->info.texture.levels[i].size;
    if (contents->supercompression == MT_SUPER_NONE || call->context->memory_limit ||
        size <= TRIAL_SIZE || size / TRIAL_RATIO <= input->size)
        return true;
    void *piece = mt_check_room(call, size) ? mt_allocate(call, TRIAL_PIECE) : NULL;
    for (uint32_t i = first_level; i < first_level + count && mt_ok(call); i++) {
        const packed_level level = view_level(input, contents, i);
        if (level.stored && check_blank(&level))
            (level.is_zstd ? try_zstd : try_zlib)(&level, piece);
        mt_release(call, level.stored);
    }
    mt_release(call, piece);
    return mt_ok(call);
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

bool mt_write_zstd(mt_output *output, const void *bytes, size_t size, int level) {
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
