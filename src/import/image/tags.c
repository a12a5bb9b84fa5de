/* What a file's colour tags say, short of an ICC profile, and acting on them. Tags that describe
 * sRGB or linear light leave every texel as it is. */
#include "import/image/image.h"

#include <math.h>

void mt_tag_integers(mt_picture *picture, mt_color_space space) {
    if (picture->grey || !mt_spans_a_gamut(&space.chromaticities))
        space.chromaticities = mt_chromaticities_of(MT_GAMUT_BT709);
    const bool is_bt709 = mt_match_primaries(&space.chromaticities) == MULTUM_PRIMARIES_BT709;
    if (space.transfer == MT_TRANSFER_LINEAR)
        picture->transfer = MULTUM_TRANSFER_LINEAR;
    if (is_bt709 && space.transfer <= MT_TRANSFER_SRGB)
        return;
    picture->color_space = space;
    picture->says_color = mt_reaches_above_white(&space);
    picture->space_is_profile = !picture->says_color;
}

void mt_tag_gamma(mt_picture *picture, const char *name, float gamma, const mt_chromaticities *xy) {
    mt_color_space space = {.name = name, .transfer = MT_TRANSFER_GAMMA, .gamma = gamma};
    if (xy)
        space.chromaticities = *xy;
    /* Writers give sRGB as a gamma of 2.2, having no better way. */
    if (fabsf(1 / gamma - 1 / 2.2F) <= 0.02F)
        space.transfer = MT_TRANSFER_SRGB;
    if (fabsf(1 / gamma - 1) < 0.02F)
        space.transfer = MT_TRANSFER_LINEAR;
    mt_tag_integers(picture, space);
}

void mt_tag_floats(mt_picture *picture, mt_color_space space) {
    if (picture->grey || !mt_spans_a_gamut(&space.chromaticities))
        space.chromaticities = mt_chromaticities_of(MT_GAMUT_BT709);
    const multum_primaries known = mt_match_primaries(&space.chromaticities);
    if (known != MULTUM_PRIMARIES_NONE && space.transfer == MT_TRANSFER_LINEAR) {
        picture->primaries = known;
        return;
    }
    picture->color_space = space;
    if (!space.name)
        picture->color_space.name = "its header's colour space";
}

bool mt_apply_color_space(mt_call *call, mt_picture *picture) {
    const mt_color_space space = picture->color_space;
    const mt_image stored = picture->image;
    if (space.transfer == MT_TRANSFER_UNSUPPORTED)
        return MT_FAIL(call, UNSUPPORTED,
                       "its colour is tagged %s, which this version cannot convert; export it as "
                       "sRGB or linear, or bake it with --transfer srgb or --transfer linear",
                       space.name);
    const multum_format format = mt_converted_format(&space, stored.format);
    picture->image = mt_tight_image(NULL, format, stored.width, stored.height);
    picture->color_space = (mt_color_space){0};
    picture->primaries = MULTUM_PRIMARIES_BT709;
    picture->transfer =
        mt_is_float(mt_format_of(format)->sample) ? MULTUM_TRANSFER_LINEAR : MULTUM_TRANSFER_SRGB;
    picture->says_color = true;
    picture->notes |= MULTUM_NOTE_COLOR_CONVERTED;
    return !stored.data ||
           (mt_allocate_image(call, &picture->image) &&
            mt_convert_color_space(call, &space, picture->grey, &stored, &picture->image));
}
