#include "import/write.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/path.h"
#include "codec/decode.h"
#include "container/container.h"
#include "import/read.h"
#include "texture/convert.h"

#include <string.h>

enum { MAX_ZSTD_LEVEL = 22 };

multum_container mt_container_for(const char *path) {
    static const char *const extensions[] = {
        [MULTUM_CONTAINER_KTX2] = ".ktx2", ".astc", ".png", ".exr", ".dds", ".ktx"};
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
    return true;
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

/* Red and green stay as they are. */
static bool rebuild_z(mt_call *call, const multum_texture *decoded, bool is_signed) {
    const mt_image image = mt_level_image(decoded, 0);
    mt_image normals = image;
    const mt_recoding recoding = mt_plan_recoding((mt_recoding_request){
        image.format, image.format,
        .normal = {.is_normal = true, .rebuild_z = true, .is_signed = is_signed}});
    return mt_allocate_image(call, &normals) && mt_convert(call, &image, &normals, &recoding) &&
           mt_move_channel(call, (mt_channel){&normals, 2}, (mt_channel){&image, 2}, 1, 0);
}

/* Floats have no mark for signed normals. They are that if all are unit vectors as they stand, or
 * are x and y alone, within the unit circle and partly negative. Black is a map's background. */
static bool are_signed_normals(const mt_image *rgba32f, bool has_z) {
    const float *end = (const float *)(rgba32f->data + mt_image_bytes(rgba32f));
    bool any_sign = false;
    for (const float *v = (const float *)rgba32f->data; v < end; v += 4) {
        const float square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        if (!(square < 1.1F) || (has_z && square > 0 && square < 0.9F))
            return false;
        any_sign |= v[0] < 0 || v[1] < 0 || (has_z && v[2] > 0.9F);
    }
    return any_sign;
}

/* Replaces float data by a copy from 0 to 1, if it holds signed normals, which a PNG would clip. */
static bool unsign_normals(mt_call *call, multum_texture *texture) {
    const int channels = mt_visible_channels(texture);
    multum_texture floats;
    if (!mt_decode(call, texture, (multum_slice){0}, MULTUM_FORMAT_RGBA32F, &floats))
        return false;
    const mt_image decoded = mt_level_image(&floats, 0);
    mt_image copy = decoded;
    if (!are_signed_normals(&decoded, channels > 2))
        return true;
    if (!mt_allocate_image(call, &copy) || !mt_copy_image(call, &decoded, &copy))
        return false;
    *texture = floats;
    texture->levels[0].data = copy.data;
    return mt_remove_sign(call, &copy, mt_min(channels, 3));
}

static bool write_image(mt_output *output, const multum_texture *given, bool exr) {
    multum_texture texture = *given;
    const mt_format *format = mt_format_of(texture.format);
    const bool is_snorm = mt_is_snorm(texture.format);
    const mt_sample stored = is_snorm ? mt_unorm_sample(texture.format) : format->sample;
    const mt_sample sample =
        exr ? (stored == MT_F16 ? MT_F16 : MT_F32) : (stored == MT_U8 ? MT_U8 : MT_U16);
    const int channels = mt_visible_channels(&texture) == 1 ? 1 : 4;
    if (!exr && mt_is_float(stored) && channels > 1 && texture.primaries == MULTUM_PRIMARIES_NONE &&
        !unsign_normals(output->call, &texture))
        return false;
    multum_texture decoded;
    return mt_decode(output->call, &texture, (multum_slice){0}, mt_plain_format(sample, channels),
                     &decoded) &&
           (!mt_holds_x_and_y(given) || rebuild_z(output->call, &decoded, is_snorm)) &&
           (exr ? mt_write_exr : mt_write_png)(output, &decoded);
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
    if (mt_holds_an_image(options->container))
        return write_image(output, texture, options->container == MULTUM_CONTAINER_EXR);
    return mt_is_single_2d(texture)
               ? mt_write_astc(output, texture)
               : MT_FAIL(output->call, ARGUMENT, "an .astc file holds one image; write a .ktx2");
}

static bool write_whole(mt_call *call, const multum_texture *texture, const char *path,
                        const multum_write_options *given, mt_output *output) {
    multum_write_options options = given ? *given : (multum_write_options){0};
    if (!mt_resolve_write_options(call, path, &options) || !mt_check_texture(call, texture) ||
        !mt_open_output(call, path, output))
        return false;
    mt_write_texture(output, texture, &options);
    return mt_close_output(output);
}

multum_status multum_write_file(multum_context *context, const multum_texture *texture,
                                const char *path, const multum_write_options *options) {
    mt_call call;
    mt_output output;
    if (mt_begin(&call, context) && mt_require(&call, path, "a path to write"))
        write_whole(&call, texture, path, options, &output);
    return mt_end(&call);
}

multum_status multum_write_memory(multum_context *context, const multum_texture *texture,
                                  const multum_write_options *options, multum_buffer *buffer) {
    mt_call call;
    mt_output output;
    if (buffer)
        *buffer = (multum_buffer){0};
    if (mt_begin(&call, context) && mt_require(&call, buffer, "a buffer to fill") &&
        write_whole(&call, texture, NULL, options, &output)) {
        buffer->data = output.memory, buffer->size = output.size;
        mt_hand_over(&call, output.memory, &buffer->memory);
    }
    return mt_end(&call);
}

void multum_buffer_free(multum_buffer *buffer) {
    if (!buffer)
        return;
    mt_release_list(buffer->memory);
    *buffer = (multum_buffer){0};
}

static bool extract(mt_call *call, const char *input, multum_slice slice, const char *path) {
    if (!mt_check_distinct(call, input, path))
        return false;
    const multum_container container = mt_container_for(path);
    if (!mt_holds_an_image(container))
        return MT_FAIL(call, ARGUMENT,
                       "an extracted image is a PNG or an EXR; end the name in .png or .exr");
    multum_texture texture;
    mt_output output;
    return mt_read_as_shown(call, &(multum_source){.path = input}, slice, &texture) &&
           write_whole(call, &texture, path, NULL, &output);
}

multum_status multum_extract(multum_context *context, const char *input, multum_slice slice,
                             const char *output) {
    mt_call call;
    if (mt_begin(&call, context) && mt_require(&call, input && output, "an input and an output"))
        extract(&call, input, slice, output);
    return mt_end(&call);
}
