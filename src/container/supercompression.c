#include "container/supercompression.h"

#include "base/memory.h"

/* Levels that come to this size, and to this many times their file's, are verified before memory is
 * taken for them. Data that shrinks so well decodes quickly. */
enum { VERIFIED_SIZE = 32 << 20, VERIFIED_RATIO = 32 };

const char *mt_supercompression_name(mt_supercompression scheme) {
    static const char *const names[] = {
        [MT_SUPER_NONE] = "none", [MT_SUPER_BASISLZ] = "basislz", [MT_SUPER_ZSTD] = "zstd",
        [MT_SUPER_ZLIB] = "zlib", [MT_SUPER_UNKNOWN] = "unknown",
    };
    return names[scheme];
}

/* NULL, after failing the call, if this build lacks it. */
static const mt_compression_library *library_for(mt_call *call, mt_supercompression scheme) {
#ifdef MT_WITH_ZSTD
    if (scheme == MT_SUPER_ZSTD)
        return &mt_zstd_library;
#endif
#ifdef MT_WITH_ZLIB
    if (scheme == MT_SUPER_ZLIB)
        return &mt_zlib_library;
#endif
    mt_record_error(call, MULTUM_ERROR_UNSUPPORTED,
                    "this build has no %s; use a KTX2 without supercompression, or build with "
                    "MULTUM_%s=ON",
                    mt_supercompression_name(scheme), scheme == MT_SUPER_ZSTD ? "ZSTD" : "ZLIB");
    return NULL;
}

bool mt_check_scheme_is_built(mt_call *call, mt_supercompression scheme) {
    return library_for(call, scheme) != NULL;
}

/* Decompresses a level into `data` or, if `only_verify`, through it. */
static bool run_library(const mt_input *input, const mt_contents *contents, uint32_t index,
                        bool only_verify, void *data) {
    mt_call *call = input->call;
    const mt_compression_library *library = library_for(call, contents->supercompression);
    if (!library)
        return false;
    const uint64_t stored_size = contents->info.stored_sizes[index];
    const mt_compressed_level level = {
        .call = call,
        .index = index,
        .stored = mt_view(input, contents->offsets[index], stored_size),
        .stored_size = stored_size,
        .size = contents->info.texture.levels[index].size,
    };
    if (!level.stored)
        return false;
    const bool is_whole = (only_verify ? library->verify : library->decompress)(&level, data);
    mt_release(call, level.stored);
    return is_whole ||
           MT_FAIL(call, CORRUPT, "level %u is not %s data for %zu bytes; write the file again",
                   index, mt_supercompression_name(contents->supercompression), level.size);
}

bool mt_decompress_level(const mt_input *input, const mt_contents *contents, uint32_t level,
                         void *data) {
    return run_library(input, contents, level, false, data);
}

bool mt_check_expansion(const mt_input *input, const mt_contents *contents, uint32_t first_level,
                        uint32_t count) {
    mt_call *call = input->call;
    uint64_t size = 0;
    for (uint32_t i = first_level; i < first_level + count; i++)
        size += contents->info.texture.levels[i].size;
    if (contents->supercompression == MT_SUPER_NONE || call->context->memory_limit ||
        size <= VERIFIED_SIZE || size / VERIFIED_RATIO <= input->size)
        return true;
    if (!mt_check_room(call, size))
        return false;
    void *buffer = mt_allocate(call, MT_VERIFY_BUFFER_SIZE);
    for (uint32_t i = first_level; i < first_level + count && mt_ok(call); i++)
        run_library(input, contents, i, true, buffer);
    mt_release(call, buffer);
    return mt_ok(call);
}

bool mt_write_zstd(mt_output *output, const void *bytes, size_t size, int level) {
    const mt_compression_library *library = library_for(output->call, MT_SUPER_ZSTD);
    return library && library->compress(output, bytes, size, level);
}
