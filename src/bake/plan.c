#include "bake/plan.h"

#include "bake/role.h"

bool mt_check_bake_options(mt_call *call, const multum_bake_options *options) {
    if (!options)
        return true;
    if ((unsigned)options->role > MULTUM_ROLE_HDR ||
        (unsigned)options->filter > MULTUM_FILTER_LANCZOS ||
        (unsigned)options->wrap_u > MULTUM_WRAP_MIRROR ||
        (unsigned)options->wrap_v > MULTUM_WRAP_MIRROR ||
        (unsigned)options->alpha > MULTUM_ALPHA_DATA ||
        (unsigned)options->transfer > MULTUM_TRANSFER_LINEAR ||
        (unsigned)options->effort > MULTUM_EFFORT_BEST)
        return MT_FAIL(call, ARGUMENT, "an option is outside its enum; start from zeroed options");
    const mt_family family = mt_format_of(options->format)->family;
    if (options->format && family != MT_FAMILY_PLAIN && family != MT_FAMILY_ASTC)
        return MT_FAIL(call, ARGUMENT,
                       "this version cannot bake to %s; use a format such as rgba8 or astc-6x6",
                       multum_format_name(options->format));
    mt_swizzle swizzle;
    if (!mt_parse_swizzle(options->swizzle, &swizzle))
        return MT_FAIL(call, ARGUMENT, "a swizzle is four of r g b a 0 1, such as bgr1");
    if (options->premultiply &&
        (options->alpha == MULTUM_ALPHA_DATA || options->role == MULTUM_ROLE_DATA))
        return MT_FAIL(call, ARGUMENT, "data cannot be premultiplied; leave --premultiply out");
    return true;
}

static multum_format choose_format(const mt_picture *picture, const multum_bake_options *options) {
    const mt_format *source = mt_format_of(picture->image.format),
                    *asked = mt_format_of(options->format);
    if (asked->family == MT_FAMILY_ASTC && options->role == MULTUM_ROLE_HDR)
        return mt_astc_format(asked->block_width, asked->block_height, true);
    if (options->format)
        return options->format;
    /* Grey colour in one channel would be drawn red. */
    const bool widen =
        options->swizzle[0] ||
        (picture->grey && (options->role != MULTUM_ROLE_DATA || source->channels == 2));
    return mt_plain_format(source->sample, widen ? 4 : source->channels);
}

static void plan_channels(const mt_picture *picture, int channels, mt_plan *plan) {
    const int source_channels = mt_format_of(mt_decoded_format(picture->image.format))->channels;
    mt_swizzle source = mt_native_swizzle(source_channels), asked;
    const bool grey_and_alpha_to_rg = source_channels == 2 && channels == 2 &&
                                      !plan->options.swizzle[0] &&
                                      plan->options.role == MULTUM_ROLE_DATA;
    if (picture->grey && !grey_and_alpha_to_rg)
        source = (mt_swizzle){{0, 0, 0, source_channels == 2 ? 1 : MT_SWIZZLE_ONE}};
    mt_parse_swizzle(plan->options.swizzle, &asked);
    plan->swizzle = mt_compose_swizzles(source, asked);
    const int alpha = plan->swizzle.from[3];
    plan->opaque = channels == 4 && (alpha == MT_SWIZZLE_ONE || (alpha == 3 && picture->opaque));
}

static void plan_alpha(const mt_picture *picture, int channels, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (options->role == MULTUM_ROLE_DATA || options->alpha == MULTUM_ALPHA_DATA || channels < 4)
        return;
    /* A file that is premultiplied by nature stays so: dividing would lose its glows. */
    const bool stays = options->alpha == MULTUM_ALPHA_AUTO
                           ? picture->premultiplied
                           : options->alpha == MULTUM_ALPHA_PREMULTIPLIED && options->premultiply;
    plan->shape.premultiplied = stays || options->premultiply;
    if (stays || plan->opaque)
        return;
    plan->unpremultiply = options->alpha == MULTUM_ALPHA_PREMULTIPLIED;
    plan->recoding.weighting = options->premultiply ? MT_WEIGHT_MULTIPLY : MT_WEIGHT_IN_PLANES;
}

static void plan_transfer(const mt_picture *picture, mt_sample from, mt_sample to, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    plan->shape.primaries = MULTUM_PRIMARIES_NONE;
    if (options->role == MULTUM_ROLE_DATA)
        return;
    const multum_transfer transfer = options->transfer ? options->transfer : picture->transfer;
    plan->use_profile = !options->transfer;
    plan->recoding.from_srgb = transfer ? transfer == MULTUM_TRANSFER_SRGB : !mt_is_float(from);
    /* Linear light cut down to 8 bits would band in the darks. */
    plan->recoding.to_srgb =
        !mt_is_float(to) && (plan->recoding.from_srgb || (to == MT_U8 && from != MT_U8));
    plan->shape.srgb = plan->recoding.to_srgb;
    plan->shape.primaries = picture->primaries;
}

static bool plan_levels(mt_call *call, const mt_picture *picture, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const bool sideways = mt_lies_sideways(picture) && !options->ignore_orientation;
    const uint32_t width = (uint32_t)(sideways ? picture->image.height : picture->image.width);
    const uint32_t height = (uint32_t)(sideways ? picture->image.width : picture->image.height);
    while (options->max_size &&
           (width > height ? width : height) >> plan->first_level > options->max_size)
        plan->first_level++;
    multum_texture *shape = &plan->shape;
    shape->width = mt_level_side(width, plan->first_level);
    shape->height = mt_level_side(height, plan->first_level);
    if (options->levels < mt_full_level_count(shape->width, shape->height, 1))
        shape->level_count = options->levels;
    return mt_layout(call, shape);
}

bool mt_make_plan(mt_call *call, const mt_picture *picture, const char *path,
                  const multum_bake_options *options, mt_plan *plan) {
    *plan = (mt_plan){.options = options ? *options : (multum_bake_options){0}};
    multum_bake_options *settled = &plan->options;
    if (!settled->role) {
        settled->role = mt_choose_role(picture, path, &plan->role_reason);
        const bool color_options =
            settled->premultiply || settled->transfer == MULTUM_TRANSFER_SRGB;
        if (settled->role == MULTUM_ROLE_DATA && color_options)
            settled->role = MULTUM_ROLE_COLOR, plan->role_reason = "by the other options";
    }
    if (!settled->filter)
        settled->filter =
            settled->role == MULTUM_ROLE_COLOR ? MULTUM_FILTER_KAISER : MULTUM_FILTER_BOX;
    plan->filter = mt_filter_of(settled->filter, settled->role != MULTUM_ROLE_HDR);
    plan->flip = settled->flip;
    plan->shape.bottom_up = settled->flip != picture->bottom_up;
    plan->shape.format = choose_format(picture, settled);

    const mt_format *from = mt_format_of(picture->image.format),
                    *to = mt_format_of(plan->shape.format);
    plan->recoding = (mt_recoding_request){.from = mt_plain_format(from->sample, to->channels),
                                           .to = mt_decoded_format(plan->shape.format),
                                           .guarded = true};
    plan_channels(picture, to->channels, plan);
    plan_alpha(picture, to->channels, plan);
    plan_transfer(picture, from->sample, to->sample, plan);
    return plan_levels(call, picture, plan);
}

bool mt_plan_rearranges(const mt_plan *plan, const mt_picture *picture) {
    return picture->image.format != plan->recoding.from ||
           !mt_swizzle_keeps(plan->swizzle, mt_format_of(plan->recoding.from)->channels);
}

bool mt_plan_keeps_base(const mt_plan *plan) {
    const mt_recoding_request *recoding = &plan->recoding;
    return plan->first_level == 0 && recoding->from == recoding->to &&
           recoding->from_srgb == recoding->to_srgb && recoding->weighting != MT_WEIGHT_MULTIPLY;
}
