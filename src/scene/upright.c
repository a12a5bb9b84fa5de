/* The renderer wants the top row first. The texels are flipped, and not the UVs, since the maps of
 * one material share those. Blocks are decoded, since most formats' blocks cannot be flipped. */
#include "scene/upright.h"

#include "texture/texture.h"

static multum_status flip_image(multum_context *context, const multum_texture *from,
                                multum_slice slice, const multum_texture *to) {
    multum_texture decoded;
    const multum_status status = multum_texture_decode(context, from, slice, to->format, &decoded);
    if (status)
        return status;
    const mt_image rows = mt_flipped(mt_level_image(&decoded, 0));
    const mt_image image = mt_slice_image(to, slice);
    for (int y = 0; y < image.height; y++)
        memcpy(mt_row(&image, y), mt_row(&rows, y), (size_t)image.pitch);
    multum_texture_free(&decoded);
    return MULTUM_OK;
}

multum_status mt_make_upright(multum_context *context, multum_texture *texture) {
    if (!texture->bottom_up)
        return MULTUM_OK;
    multum_texture upright = mt_shape_of(texture);
    upright.format = mt_plain_format(mt_format_of(texture->format)->sample,
                                     mt_holds_x_and_y(texture) ? 2 : mt_visible_channels(texture));
    upright.bottom_up = false;
    upright.swizzle[0] = '\0';
    multum_status status = multum_texture_allocate(context, &upright);
    for (uint32_t level = 0; level < texture->level_count; level++)
        for (uint32_t i = 0; !status && i < mt_image_count(texture, level); i++)
            status = flip_image(context, texture, mt_nth_slice(texture, level, i), &upright);
    multum_texture_free(texture);
    *texture = upright;
    return status;
}
