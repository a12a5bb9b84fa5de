/* Writes the first image of a texture as a PNG or an EXR for people to look at. Blocks are decoded,
 * a normal map that stores only x and y gets its z back, and signed normals move to the 0..1 range
 * that a PNG can hold. */
#include "codec/decode.h"
#include "import/image/image.h"
#include "texture/convert.h"

/* Puts the z of each unit normal in blue. Red and green stay as they are. */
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

static mt_sample exported_sample(mt_sample stored, bool is_exr) {
    if (is_exr)
        return stored == MT_F16 ? MT_F16 : MT_F32;
    return stored == MT_U8 ? MT_U8 : MT_U16;
}

bool mt_export_image(mt_output *output, const multum_texture *given, multum_container container) {
    mt_call *call = output->call;
    multum_texture texture = *given;
    const bool is_exr = container == MULTUM_CONTAINER_EXR;
    const bool is_snorm = mt_is_snorm(texture.format);
    const mt_sample stored =
        is_snorm ? mt_unorm_sample(texture.format) : mt_format_of(texture.format)->sample;
    const int channels = mt_visible_channels(&texture) == 1 ? 1 : 4;
    const bool is_float_data =
        mt_is_float(stored) && channels > 1 && texture.primaries == MULTUM_PRIMARIES_NONE;
    if (!is_exr && is_float_data && !unsign_normals(call, &texture))
        return false;
    const multum_format format = mt_plain_format(exported_sample(stored, is_exr), channels);
    multum_texture decoded;
    if (!mt_decode(call, &texture, (multum_slice){0}, format, &decoded))
        return false;
    if (mt_holds_x_and_y(given) && !rebuild_z(call, &decoded, is_snorm))
        return false;
    return is_exr ? mt_write_exr(output, &decoded) : mt_write_png(output, &decoded);
}
