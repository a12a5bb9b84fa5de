/* Decodes one image of a texture in the order in which a GPU reads it: blocks to texels, then the
 * transfer function and the type of sample, then the swizzle. A step that would change nothing is
 * left out, so the result may be the texture's own memory. */
#include "codec/decode.h"

#include "base/memory.h"
#include "codec/coder.h"
#include "texture/convert.h"

bool mt_check_decodable(mt_call *call, multum_format format) {
    return !mt_has_blocks(format) || mt_has_decoder(format) ||
           MT_FAIL(call, UNSUPPORTED,
                   "this version cannot decode %s texels; use the image that they were made from",
                   multum_format_name(format));
}

bool mt_decode_blocks(mt_call *call, const mt_image *blocks, bool srgb, mt_image *plain) {
    *plain = (mt_image){.width = blocks->width,
                        .height = blocks->height,
                        .format = mt_decoded_format(blocks->format)};
    return mt_allocate_image(call, plain) && mt_decode_image(call, blocks, srgb, plain);
}

/* Points `image` at new memory in another format. `before` gets the old image, to convert from. */
static bool replace(mt_call *call, mt_image *image, multum_format format, mt_image *before) {
    *before = *image;
    image->format = format;
    return mt_allocate_image(call, image);
}

/* Maps values from -1..1 to 0..1. Signed texels are first unpacked to floats in the call's own
 * memory, which decoded blocks already are. */
static bool remove_sign(mt_call *call, mt_image *image) {
    if (mt_is_snorm(image->format)) {
        mt_image stored;
        if (!replace(call, image, mt_decoded_format(image->format), &stored) ||
            !mt_copy_image(call, &stored, image))
            return false;
    }
    return mt_remove_sign(call, image, mt_format_of(image->format)->channels);
}

static bool convert_samples(mt_call *call, mt_image *image, multum_format format, bool from_srgb,
                            bool to_srgb) {
    const mt_recoding recoding =
        mt_plan_recoding((mt_recoding_request){.from = mt_decoded_format(image->format),
                                               .to = format,
                                               .from_srgb = from_srgb && !to_srgb,
                                               .to_srgb = to_srgb && !from_srgb});
    mt_image before;
    return replace(call, image, format, &before) && mt_convert(call, &before, image, &recoding);
}

static bool apply_swizzle(mt_call *call, mt_image *image, multum_format format,
                          mt_swizzle swizzle) {
    if (image->format == format && mt_swizzle_keeps(swizzle, mt_format_of(format)->channels))
        return true;
    mt_image before;
    return replace(call, image, format, &before) && mt_rearrange(call, &before, image, swizzle);
}

bool mt_decode(mt_call *call, const multum_texture *texture, multum_slice slice,
               multum_format format, multum_texture *decoded) {
    mt_swizzle swizzle;
    if (!mt_check_slice(call, texture, slice) || !mt_check_decodable(call, texture->format) ||
        !mt_texture_swizzle(call, texture, &swizzle))
        return false;
    const mt_format *from = mt_format_of(texture->format);
    if (!format)
        format = mt_plain_format(from->sample, mt_visible_channels(texture));
    const mt_format *to = mt_format_of(format);
    if (to->family != MT_FAMILY_PLAIN)
        return MT_FAIL(call, ARGUMENT, "cannot decode to %s; choose a format such as rgba8",
                       to->name);

    const mt_image stored = mt_slice_image(texture, slice);
    mt_image image = stored;
    if (mt_has_blocks(stored.format) && !mt_decode_blocks(call, &stored, texture->srgb, &image))
        return false;
    const bool is_snorm = mt_is_snorm(texture->format);
    if (is_snorm && !mt_is_float(to->sample) && !remove_sign(call, &image))
        return false;
    const bool float_color =
        mt_is_float(from->sample) && !is_snorm && texture->primaries != MULTUM_PRIMARIES_NONE;
    const bool srgb = !mt_is_float(to->sample) && (texture->srgb || float_color);
    const bool converts = to->sample != from->sample || srgb != texture->srgb;
    if (converts && !convert_samples(call, &image, mt_plain_format(to->sample, from->channels),
                                     texture->srgb, srgb))
        return false;
    if (!apply_swizzle(call, &image, format, swizzle))
        return false;
    *decoded = (multum_texture){.format = format,
                                .width = (uint32_t)image.width,
                                .height = (uint32_t)image.height,
                                .level_count = 1,
                                .srgb = srgb,
                                .premultiplied = texture->premultiplied,
                                .bottom_up = texture->bottom_up,
                                .primaries = texture->primaries,
                                .levels = {{.data = image.data}}};
    return mt_layout(call, decoded);
}

static bool decode_to_own_memory(mt_call *call, const multum_texture *texture, multum_slice slice,
                                 multum_format format, multum_texture *decoded) {
    if (!mt_check_texture(call, texture) || !mt_decode(call, texture, slice, format, decoded))
        return false;
    const mt_image stored = mt_slice_image(texture, slice);
    if (decoded->levels[0].data != stored.data)
        return true;
    if (!mt_allocate_levels(call, decoded, 0))
        return false;
    const mt_image copy = mt_level_image(decoded, 0);
    return mt_copy_image(call, &stored, &copy);
}

multum_status multum_texture_decode(multum_context *context, const multum_texture *texture,
                                    multum_slice slice, multum_format format,
                                    multum_texture *decoded) {
    mt_call call;
    multum_texture result;
    const bool done = mt_begin(&call, context) &&
                      mt_require(&call, decoded && decoded != texture, "a new texture to fill") &&
                      decode_to_own_memory(&call, texture, slice, format, &result);
    return mt_end_with_texture(&call, done ? &result : NULL, decoded != texture ? decoded : NULL);
}
