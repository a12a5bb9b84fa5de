#include "bake/plan.h"

#include "bake/analyse/name.h"
#include "bake/analyse/role.h"
#include "mip/pick.h"

/* Whether blocks would spoil what the texels are for. */
static bool must_be_exact(const multum_bake_options *options, multum_format lossless) {
    for (int c = 0; c < 4; c++)
        if (mt_meaning_picks(options->channels[c]))
            return true;
    return options->role == MULTUM_ROLE_DATA && mt_format_of(lossless)->sample != MT_U8;
}

/* Editors often save a grey map as RGB. */
static bool is_lone_roughness(const mt_survey *survey, const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_ROUGHNESS && survey && survey->is_grey &&
           !survey->has_alpha && !options->swizzle[0] && !options->channels[1] &&
           !options->channels[2] && !options->channels[3];
}

static multum_format desktop_format(int channels, bool has_alpha, const mt_plan *plan) {
    if (plan->options.role == MULTUM_ROLE_HDR)
        return has_alpha ? MULTUM_FORMAT_RGBA16F : MULTUM_FORMAT_BC6H;
    if (plan->options.role == MULTUM_ROLE_NORMAL)
        return plan->drops_z ? MULTUM_FORMAT_BC5 : MULTUM_FORMAT_BC7;
    return plan->is_light || channels == 4 ? MULTUM_FORMAT_BC7
           : channels == 2                 ? MULTUM_FORMAT_BC5
                                           : MULTUM_FORMAT_BC4;
}

static bool has_srgb_channels(const multum_bake_options *options) {
    return options->channels[0] == MULTUM_MEANING_SRGB &&
           options->channels[1] == MULTUM_MEANING_SRGB &&
           options->channels[2] == MULTUM_MEANING_SRGB;
}

/* No GPU decodes 16-bit sRGB. Half floats hold such colour as linear light; sRGB beside other data
 * needs a format with the curve, and so 8 bits. */
static mt_sample default_sample(mt_sample source, const mt_plan *plan) {
    if (source != MT_U16)
        return source;
    return plan->is_light ? MT_F16 : has_srgb_channels(&plan->options) ? MT_U8 : MT_U16;
}

static multum_format choose_format(const mt_picture *picture, const mt_survey *survey,
                                   const mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const mt_format *source = mt_format_of(picture->image.format);
    const bool has_alpha = options->swizzle[0]
                               ? options->swizzle[3] != '1'
                               : source->channels == (picture->grey ? 2 : 4) && !picture->opaque;
    if (options->format == MULTUM_FORMAT_BC1 && has_alpha && plan->is_light &&
        options->alpha != MULTUM_ALPHA_DATA)
        return MULTUM_FORMAT_BC1A;
    if (options->format)
        return options->format;
    /* Grey colour in one channel would be drawn red. */
    const bool widen = options->swizzle[0] ||
                       (options->role == MULTUM_ROLE_NORMAL && options->store_length) ||
                       (picture->grey && (plan->is_light || source->channels == 2));
    const multum_format lossless =
        mt_plain_format(default_sample(source->sample, plan), widen ? 4 : source->channels);
    const int channels = is_lone_roughness(survey, options) ? 1 : mt_format_of(lossless)->channels;
    return !options->target || must_be_exact(options, lossless) ? lossless
           : options->target == MULTUM_TARGET_MOBILE            ? MULTUM_FORMAT_ANY_ASTC
                                                     : desktop_format(channels, has_alpha, plan);
}

static bool plan_astc(mt_call *call, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (plan->shape.format == MULTUM_FORMAT_ANY_ASTC) {
        /* Coarser blocks show as facets in a highlight, and blur a cutout's edges. */
        const uint32_t all = 2 * MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_12X12) - 1,
                       allowed = options->astc_blocks ? options->astc_blocks : all;
        const uint32_t fine = allowed & (2 * MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_6X6) - 1);
        if (options->role == MULTUM_ROLE_NORMAL && !fine)
            return MT_FAIL(
                call, ARGUMENT,
                "normals get blocks of 6x6 or finer; add one to --astc-blocks, or name a --format");
        plan->block_choices =
            options->role != MULTUM_ROLE_NORMAL && options->role != MULTUM_ROLE_CUTOUT ? allowed
            : fine                                                                     ? fine
                   : allowed & -allowed;
        plan->shape.format = MULTUM_FORMAT_ASTC_4X4 + __builtin_ctz(plan->block_choices);
    }
    if (options->role == MULTUM_ROLE_HDR)
        plan->shape.format = mt_format_in_range(plan->shape.format, true);
    return true;
}

static void plan_channels(const mt_picture *picture, int channels, mt_plan *plan) {
    const int source_channels = mt_format_of(mt_decoded_format(picture->image.format))->channels;
    mt_swizzle source = mt_native_swizzle(source_channels), asked;
    const bool grey_and_alpha_to_rg =
        source_channels == 2 && channels == 2 && !plan->options.swizzle[0] && !plan->is_light;
    if (picture->grey && !grey_and_alpha_to_rg)
        source = (mt_swizzle){{0, 0, 0, source_channels == 2 ? 1 : MT_SWIZZLE_ONE}};
    mt_parse_swizzle(plan->options.swizzle, &asked);
    plan->swizzle = mt_compose_swizzles(source, asked);
    if (plan->options.role == MULTUM_ROLE_NORMAL && plan->options.store_length)
        plan->swizzle.from[3] = MT_SWIZZLE_ONE;
    const int alpha = plan->swizzle.from[3];
    plan->opaque = channels == 4 && (alpha == MT_SWIZZLE_ONE || (alpha == 3 && picture->opaque));
}

static void plan_alpha(const mt_picture *picture, int channels, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (!plan->is_light || options->alpha == MULTUM_ALPHA_DATA || channels < 4)
        return;
    /* A file that is premultiplied by nature stays so: dividing would lose its glows. */
    const bool premultiplied =
        options->alpha ? options->alpha == MULTUM_ALPHA_PREMULTIPLIED : picture->premultiplied;
    const bool by_nature = options->role != MULTUM_ROLE_CUTOUT && !picture->multiplied_as_stored;
    const bool stays = premultiplied && (options->alpha ? options->premultiply : by_nature);
    plan->shape.premultiplied = stays || options->premultiply;
    if (stays || plan->opaque)
        return;
    plan->unpremultiply = premultiplied;
    plan->recoding.weighting = options->premultiply ? MT_WEIGHT_MULTIPLY : MT_WEIGHT_IN_PLANES;
}

static void plan_transfer(const mt_picture *picture, const char *path, mt_sample from, mt_sample to,
                          mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    plan->shape.primaries = MULTUM_PRIMARIES_NONE;
    for (int c = 0; c < 4; c++)
        plan->recoding.srgb_channels |= (unsigned)(options->channels[c] == MULTUM_MEANING_SRGB)
                                        << c;
    /* A format's curve is for all of red, green and blue, or for none. */
    const mt_format *stored = mt_format_of(plan->shape.format);
    const bool has_curve =
        !mt_is_float(to) && (stored->family != MT_FAMILY_BLOCKS || stored->vk_srgb);
    plan->shape.srgb = !plan->is_light && has_curve;
    for (int c = 0; c < mt_min(mt_format_of(plan->shape.format)->channels, 3); c++)
        plan->shape.srgb &= options->channels[c] == MULTUM_MEANING_SRGB;
    const multum_primaries primaries =
        picture->primaries == MULTUM_PRIMARIES_NONE ? MULTUM_PRIMARIES_BT709 : picture->primaries;
    if (plan->is_light || plan->shape.srgb)
        plan->shape.primaries = primaries;
    if (!plan->is_light)
        return;
    const bool as_file_says = !options->transfer || options->transfer == MULTUM_TRANSFER_PROFILE;
    const multum_transfer transfer = as_file_says ? picture->transfer : options->transfer;
    /* A material's maps are tuned in an engine that ignores profiles, as glTF tells it to. */
    const bool has_profile =
        picture->profile || (picture->color_space.name && picture->space_is_profile);
    const bool of_material = !options->transfer && !picture->cmyk && has_profile &&
                             !mt_is_float(from) && mt_read_name(path).ending == MT_ENDS_COLOR;
    plan->profile_use = !as_file_says ? MT_IGNORE_PROFILE
                        : of_material ? MT_NOTICE_PROFILE
                                      : MT_APPLY_PROFILE;
    plan->recoding.from_srgb = transfer ? transfer == MULTUM_TRANSFER_SRGB : !mt_is_float(from);
    /* Linear light cut down to 8 bits would band in the darks. */
    plan->recoding.to_srgb =
        has_curve && (plan->recoding.from_srgb || (to == MT_U8 && from != MT_U8));
    plan->shape.srgb = plan->recoding.to_srgb;
}

static bool plan_levels(mt_call *call, const mt_picture *picture, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const bool sideways = mt_lies_sideways(picture) && !options->ignore_orientation;
    const uint32_t width = (uint32_t)(sideways ? picture->image.height : picture->image.width);
    const uint32_t height = (uint32_t)(sideways ? picture->image.width : picture->image.height);
    const uint32_t longest = width > height ? width : height;
    /* Stretching must not take a side past the limit. */
    const uint32_t limit =
        options->resize && options->max_size >= 4 ? options->max_size / 4 * 4 : options->max_size;
    while (limit && longest >> plan->first_level > limit)
        plan->first_level++;
    multum_texture *shape = &plan->shape;
    shape->width = mt_level_side(width, plan->first_level);
    shape->height = mt_level_side(height, plan->first_level);
    plan->stretches = options->resize && (shape->width % 4 || shape->height % 4);
    if (plan->stretches) {
        shape->width = (uint32_t)mt_round_up(shape->width, 4);
        shape->height = (uint32_t)mt_round_up(shape->height, 4);
    }
    if (options->levels < mt_full_level_count(shape->width, shape->height, 1))
        shape->level_count = options->levels;
    return mt_layout(call, shape);
}

bool mt_check_target_sides(mt_call *call, const mt_plan *plan, const char *fix) {
    const multum_texture *shape = &plan->shape;
    if (plan->options.target != MULTUM_TARGET_DESKTOP || !mt_has_blocks(shape->format) ||
        (shape->width % 4 == 0 && shape->height % 4 == 0))
        return true;
    return MT_FAIL(call, UNSUPPORTED,
                   "Direct3D needs block-compressed sides that are multiples of 4, not %ux%u; %s",
                   shape->width, shape->height, fix);
}

static bool plan_normals(mt_call *call, const mt_survey *survey, int channels, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (options->role != MULTUM_ROLE_NORMAL)
        return true;
    const int z = plan->swizzle.from[2];
    const bool has_z =
        channels == 4 && z < 4 && (options->object_space || !survey || !survey->is_empty[z]);
    if (survey && survey->is_grey && !options->swizzle[0])
        return MT_FAIL(call, ARGUMENT,
                       "is grey, not a normal map; a height or bump map is --role data");
    if (channels == 1 || (channels == 2 && options->store_length))
        return MT_FAIL(call, ARGUMENT, "the format has too few channels for %s; use one like rgba8",
                       channels == 1 ? "normals" : "--store-length");
    if (options->object_space && !has_z)
        return MT_FAIL(call, ARGUMENT,
                       "object-space normals need x, y and z; use a format such as rgba8");
    plan->flip_green = options->flip_green;
    /* Level 0 of two channels is converted as plain numbers, and BC6H is written unsigned. */
    const bool is_signed = survey && survey->is_signed;
    const bool to_floats = mt_is_float(mt_format_of(plan->shape.format)->sample);
    plan->removes_sign =
        is_signed && (to_floats ? mt_has_blocks(plan->shape.format) : channels == 2);
    plan->recoding.normal = (mt_normal_coding){.is_normal = true,
                                               .rebuild_z = !has_z,
                                               .object_space = options->object_space,
                                               .store_length = options->store_length,
                                               .is_signed = is_signed && !plan->removes_sign};
    return true;
}

static bool plan_meanings(mt_call *call, const mt_survey *survey, int channels, mt_plan *plan) {
    multum_meaning *meanings = plan->options.channels;
    const multum_role role = plan->options.role;
    if (role == MULTUM_ROLE_NORMAL || plan->is_light) {
        /* An opaque source has nothing to test. */
        if (role == MULTUM_ROLE_CUTOUT && plan->recoding.weighting == MT_WEIGHT_IN_PLANES)
            meanings[3] = MULTUM_MEANING_COVERAGE;
        return true;
    }
    const multum_meaning lone = meanings[0]                  ? meanings[0]
                                : role == MULTUM_ROLE_CUTOUT ? MULTUM_MEANING_COVERAGE
                                                             : MULTUM_MEANING_ROUGHNESS;
    const bool is_lone = role == MULTUM_ROLE_ROUGHNESS || role == MULTUM_ROLE_CUTOUT;
    const bool is_grey = !survey || survey->is_grey;
    if (role == MULTUM_ROLE_ROUGHNESS && !is_grey && channels > 1 && !meanings[1] &&
        !plan->options.swizzle[0] && mt_input_is_given(&plan->options.normal))
        return MT_FAIL(call, ARGUMENT,
                       "its channels differ, so which is roughness? Use --role orm for green, or "
                       "--channels");
    for (int c = 0; c < 4; c++) {
        const int from = plan->swizzle.from[c], first = plan->swizzle.from[0];
        const bool as_first = from == first || (is_grey && from < 3 && first < 3 && channels == 4);
        if (c >= channels)
            meanings[c] = MULTUM_MEANING_AUTO;
        else if (!meanings[c])
            meanings[c] = is_lone && as_first                 ? lone
                          : role == MULTUM_ROLE_ORM && c == 1 ? MULTUM_MEANING_ROUGHNESS
                                                              : MULTUM_MEANING_MEAN;
    }
    return true;
}

bool mt_make_plan(mt_call *call, const mt_picture *picture, const char *path,
                  const mt_survey *survey, const multum_bake_options *options, mt_plan *plan) {
    *plan = (mt_plan){.options = options ? *options : (multum_bake_options){0}};
    multum_bake_options *settled = &plan->options;
    const bool asks_for_opacity =
        settled->premultiply || settled->cutoff > 0 || settled->role == MULTUM_ROLE_CUTOUT;
    if (picture->alpha_is_data && !settled->alpha && !asks_for_opacity)
        settled->alpha = MULTUM_ALPHA_DATA;
    plan->role_reason = mt_settle_role(picture, path, survey, settled);
    const multum_role role = settled->role;
    const bool is_mask = role == MULTUM_ROLE_CUTOUT && survey && survey->is_grey &&
                         !survey->has_alpha && !settled->swizzle[0] &&
                         picture->transfer != MULTUM_TRANSFER_SRGB;
    plan->is_light = mt_role_is_light(role) && !is_mask;
    if (!settled->filter)
        settled->filter = role == MULTUM_ROLE_NORMAL || (plan->is_light && role != MULTUM_ROLE_HDR)
                              ? MULTUM_FILTER_FIT
                              : MULTUM_FILTER_BOX;
    if (settled->cutoff == 0)
        settled->cutoff = 0.5F;
    plan->filter = mt_filter_of(role == MULTUM_ROLE_NORMAL && settled->filter == MULTUM_FILTER_FIT
                                    ? MULTUM_FILTER_BOX
                                    : settled->filter,
                                role != MULTUM_ROLE_HDR);
    plan->flip = settled->flip;
    plan->shape.bottom_up = settled->flip != picture->bottom_up;
    plan->drops_z = role == MULTUM_ROLE_NORMAL && !settled->keep_z && !settled->object_space &&
                    !settled->store_length && !(survey && survey->edges);
    plan->shape.format = choose_format(picture, survey, plan);
    if (!plan_astc(call, plan))
        return false;

    const mt_format *from = mt_format_of(picture->image.format),
                    *to = mt_format_of(mt_decoded_format(plan->shape.format));
    plan->recoding = (mt_recoding_request){.from = mt_plain_format(from->sample, to->channels),
                                           .to = mt_decoded_format(plan->shape.format),
                                           .guarded = true};
    plan_channels(picture, to->channels, plan);
    plan_alpha(picture, to->channels, plan);
    if (!plan_normals(call, survey, to->channels, plan) ||
        !plan_meanings(call, survey, to->channels, plan))
        return false;
    plan_transfer(picture, path, from->sample, to->sample, plan);
    return plan_levels(call, picture, plan);
}

bool mt_plan_has(const mt_plan *plan, multum_meaning meaning) {
    const multum_meaning *meanings = plan->options.channels;
    return meanings[0] == meaning || meanings[1] == meaning || meanings[2] == meaning ||
           meanings[3] == meaning;
}

bool mt_plan_widens(const mt_plan *plan) {
    return mt_input_is_given(&plan->options.normal) &&
           (mt_plan_has(plan, MULTUM_MEANING_ROUGHNESS) || mt_plan_has(plan, MULTUM_MEANING_GLOSS));
}

multum_texture mt_plain_shape(mt_call *call, const mt_plan *plan) {
    multum_texture plain = plan->shape;
    plain.format = plan->recoding.to;
    mt_layout(call, &plain);
    return plain;
}

bool mt_plan_rearranges(const mt_plan *plan, const mt_picture *picture) {
    return picture->image.format != plan->recoding.from ||
           !mt_swizzle_keeps(plan->swizzle, mt_format_of(plan->recoding.from)->channels);
}

bool mt_plan_keeps_base(const mt_plan *plan) {
    const mt_recoding_request *recoding = &plan->recoding;
    return plan->first_level == 0 && recoding->from == recoding->to &&
           recoding->from_srgb == recoding->to_srgb && recoding->weighting != MT_WEIGHT_MULTIPLY &&
           !(recoding->normal.rebuild_z && mt_format_of(recoding->to)->channels == 4);
}
