#include "container/write.h"

#include "base/ascii.h"
#include "base/path.h"
#include "container/container.h"
#include "container/supercompression.h"

enum { MAX_ZSTD_LEVEL = 22 };

multum_container mt_container_for(const char *path) {
    static const char *const extensions[] = {
        [MULTUM_CONTAINER_KTX2] = ".ktx2", [MULTUM_CONTAINER_ASTC] = ".astc",
        [MULTUM_CONTAINER_PNG] = ".png",   [MULTUM_CONTAINER_EXR] = ".exr",
        [MULTUM_CONTAINER_DDS] = ".dds",   [MULTUM_CONTAINER_KTX1] = ".ktx",
    };
    for (size_t i = MULTUM_CONTAINER_KTX2; i < MT_COUNT(extensions); i++)
        if (mt_same_folded(mt_extension(path), extensions[i]))
            return (multum_container)i;
    return MULTUM_CONTAINER_AUTO;
}

bool mt_resolve_write_options(mt_call *call, const char *path, multum_write_options *options) {
    call->subject = path;
    if (!options->container)
        options->container = path ? mt_container_for(path) : MULTUM_CONTAINER_KTX2;
    if (!options->container || (unsigned)options->container > MULTUM_CONTAINER_KTX1)
        return MT_FAIL(
            call, ARGUMENT,
            "cannot write this kind of file; end a texture's name in .ktx2, .dds, .ktx or .astc, "
            "a folder's in /, and an extracted image's in .png or .exr");
    if (options->zstd < 0 || options->zstd > MAX_ZSTD_LEVEL)
        return MT_FAIL(call, ARGUMENT, "the zstd level is %d; use 1 to %d, or 0 for none",
                       options->zstd, MAX_ZSTD_LEVEL);
    if (options->zstd && options->container != MULTUM_CONTAINER_KTX2)
        return MT_FAIL(call, ARGUMENT, "only KTX2 has zstd; write a .ktx2 or leave --zstd out");
    return !options->zstd || mt_check_scheme_is_built(call, MT_SUPER_ZSTD);
}

bool mt_check_writable(mt_call *call, const multum_write_options *options, multum_format format) {
    const mt_family family = mt_format_of(format)->family;
    if (options->container == MULTUM_CONTAINER_ASTC && !mt_is_astc(format))
        return MT_FAIL(
            call, ARGUMENT,
            "an .astc file holds ASTC blocks only; add a format such as --format astc-6x6");
    if (!mt_holds_an_image(options->container) &&
        (family == MT_FAMILY_PACKED || (mt_has_blocks(format) && !mt_has_decoder(format))))
        return MT_FAIL(call, UNSUPPORTED,
                       "this version cannot write %s; use a format such as rgba8",
                       multum_format_name(format));
    return true;
}

bool mt_write_texture(mt_output *output, const multum_texture *texture,
                      const multum_write_options *options) {
    if (!mt_check_writable(output->call, options, texture->format))
        return false;
    if (options->container == MULTUM_CONTAINER_KTX2)
        return mt_write_ktx2(output, texture, options->zstd);
    if (options->container == MULTUM_CONTAINER_DDS)
        return mt_write_dds(output, texture);
    if (options->container == MULTUM_CONTAINER_KTX1)
        return mt_write_ktx1(output, texture);
    if (!mt_is_single_2d(texture))
        return MT_FAIL(output->call, ARGUMENT, "an .astc file holds one image; write a .ktx2");
    return mt_write_astc(output, texture);
}
