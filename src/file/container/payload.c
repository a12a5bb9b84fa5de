/* Level data, raw or supercompressed. */
#include "base/memory.h"
#include "base/parallel.h"
#include "file/container/container.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

void mt_describe_untagged(multum_file_info *info) {
    multum_texture *texture = &info->texture;
    if (mt_format_of(texture->format)->channels < 3 && !texture->srgb && !texture->swizzle[0])
        texture->primaries = MULTUM_PRIMARIES_NONE;
    if (texture->format)
        snprintf(info->format_name, sizeof info->format_name, "%s",
                 multum_format_name(texture->format));
}

bool mt_check_readable(mt_call *call, const mt_contents *contents) {
    const multum_file_info *info = &contents->info;
    if (contents->supercompression == MT_SUPER_UNKNOWN)
        return MT_FAIL(
            call, UNSUPPORTED,
            "its supercompression is not zstd or zlib; write it again with one of those");
    /* What we wrote always opens again, and a caller who names a cap has said what may be spent. */
    if (contents->expands_hugely && !call->context->memory_limit &&
        strncmp(info->writer, "Multum ", 7) != 0)
        return MT_FAIL(
            call, LIMIT,
            "a level expands over 4096 times, to over 64 MiB; if that is right, give --max-memory");
    if (info->texture.format && contents->supercompression != MT_SUPER_BASISLZ)
        return true;
    if (!contents->states_transfer)
        return MT_FAIL(call, UNSUPPORTED,
                       "its format, %s, is not supported; save it as RGBA or BCn",
                       info->format_name);
    if (info->vk_format)
        return MT_FAIL(call, UNSUPPORTED,
                       "its format, %s, is not supported; convert it with `ktx extract`",
                       info->format_name);
    return MT_FAIL(
        call, UNSUPPORTED,
        "holds a Basis Universal or other custom payload (%s); run `ktx transcode` on it first",
        info->format_name);
}

static bool read_padded_rows(const mt_input *input, const mt_contents *contents, uint32_t level,
                             uint8_t *data) {
    const multum_texture *texture = &contents->info.texture;
    const size_t row_size = multum_image_size(texture->format, texture->levels[level].width, 1);
    const uint8_t *stored =
        mt_view(input, contents->offsets[level], contents->info.stored_sizes[level]);
    for (size_t row = 0; stored && row < texture->levels[level].size / row_size; row++)
        memcpy(data + row * row_size, stored + row * mt_round_up(row_size, 4), row_size);
    mt_release(input->call, stored);
    return stored != NULL;
}

static bool read_raw_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                           uint8_t *data) {
    const multum_texture *texture = &contents->info.texture;
    if (contents->pads_rows && contents->info.stored_sizes[level] != texture->levels[level].size)
        return read_padded_rows(input, contents, level, data);
    const size_t pieces = contents->layer_stride ? (size_t)texture->layers * texture->faces : 1,
                 size = texture->levels[level].size / pieces;
    for (size_t i = 0; i < pieces; i++)
        if (!mt_read(input, contents->offsets[level] + i * contents->layer_stride, data + i * size,
                     size))
            return false;
    return true;
}

bool mt_read_level(const mt_input *input, const mt_contents *contents, uint32_t level, void *data) {
    const size_t size = contents->info.texture.levels[level].size,
                 stored_size = contents->info.stored_sizes[level];
    if (contents->supercompression == MT_SUPER_NONE)
        return read_raw_level(input, contents, level, data);
    const uint8_t *stored = mt_view(input, contents->offsets[level], stored_size);
    if (!stored)
        return false;
    uLongf inflated = size;
    const bool whole =
        contents->supercompression == MT_SUPER_ZSTD
            ? ZSTD_decompress(data, size, stored, stored_size) == size
            : uncompress(data, &inflated, stored, stored_size) == Z_OK && inflated == size;
    mt_release(input->call, stored);
    return whole || MT_FAIL(input->call, CORRUPT,
                            "level %u is not %s data for %zu bytes; write the file again", level,
                            contents->supercompression == MT_SUPER_ZSTD ? "zstd" : "zlib", size);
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
