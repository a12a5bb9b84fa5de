/* A plan is filled in from top to bottom, and each part reads only those before it: the filter, the
 * format, the channels, alpha, normals, the channels' meanings, the transfer curve, the shape and
 * the wrap. docs/baking.md gives the rules as a user sees them. */
#include "bake/plan.h"

#include "bake/base.h"
#include "base/memory.h"
#include "mip/pick.h"

#define DEFAULT_CUTOFF 0.5F

/* Direct3D wants level 0 of a block-compressed texture to be whole blocks of this side. */
enum { BC_BLOCK_SIDE = 4 };

/* The filter */

/* Fitting models a GPU's filtering of 2D images, so a volume goes without. */
static multum_filter default_filter(const mt_plan *plan, bool is_volume) {
    const multum_role role = plan->options.role;
    if (plan->is_light && role != MULTUM_ROLE_HDR)
        return is_volume ? MULTUM_FILTER_KAISER : MULTUM_FILTER_FIT;
    return role == MULTUM_ROLE_NORMAL && !is_volume ? MULTUM_FILTER_FIT : MULTUM_FILTER_BOX;
}

static void plan_filter(bool is_volume, mt_plan *plan) {
    multum_bake_options *options = &plan->options;
    if (!options->filter)
        options->filter = default_filter(plan, is_volume);
    /* Normals have a fit of their own, which starts from the box. */
    const bool fits_normals =
        options->role == MULTUM_ROLE_NORMAL && options->filter == MULTUM_FILTER_FIT;
    plan->filter = mt_filter_of(fits_normals ? MULTUM_FILTER_BOX : options->filter,
                                options->role != MULTUM_ROLE_HDR);
}

/* The format */

/* Whether blocks would spoil what the texels are for. */
static bool must_be_exact(const multum_bake_options *options, multum_format lossless) {
    return mt_picks_values(options) ||
           (options->role == MULTUM_ROLE_DATA && mt_format_of(lossless)->sample != MT_U8);
}

/* Editors often save a grey map as RGB or RGBA. */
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
    if (plan->is_light || channels == 4)
        return MULTUM_FORMAT_BC7;
    return channels == 2 ? MULTUM_FORMAT_BC5 : MULTUM_FORMAT_BC4;
}

/* Whether the first `count` channels all have the meaning srgb. */
static bool are_srgb(const multum_bake_options *options, int count) {
    for (int c = 0; c < count; c++)
        if (options->channels[c] != MULTUM_MEANING_SRGB)
            return false;
    return true;
}

/* No GPU decodes 16-bit sRGB. Half floats hold such colour as linear light; sRGB beside other data
 * needs a format with the curve, and so 8 bits. */
static mt_sample default_sample(mt_sample source, const mt_plan *plan) {
    if (source != MT_U16)
        return source;
    if (plan->is_light)
        return MT_F16;
    return are_srgb(&plan->options, 3) ? MT_U8 : MT_U16;
}

static multum_format lossless_format(const mt_picture *picture, const mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const mt_format *source = mt_format_of(picture->image.format);
    /* Grey colour in one channel would be drawn red. */
    const bool needs_four = options->swizzle[0] ||
                            (options->role == MULTUM_ROLE_NORMAL && options->store_length) ||
                            (picture->grey && (plan->is_light || source->channels == 2));
    return mt_plain_format(default_sample(source->sample, plan), needs_four ? 4 : source->channels);
}

static multum_format choose_format(const mt_analysis *analysis, const mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const bool has_alpha =
        options->swizzle[0] ? options->swizzle[3] != '1' : mt_has_alpha(&analysis->picture);
    if (options->format == MULTUM_FORMAT_BC1 && has_alpha && plan->is_light &&
        options->alpha != MULTUM_ALPHA_DATA)
        return MULTUM_FORMAT_BC1A;
    if (options->format)
        return options->format;
    const multum_format lossless = lossless_format(&analysis->picture, plan);
    if (!options->target || must_be_exact(options, lossless))
        return lossless;
    if (options->target == MULTUM_TARGET_MOBILE)
        return MULTUM_FORMAT_ANY_ASTC;
    const bool is_lone = is_lone_roughness(mt_survey_of(analysis), options);
    return desktop_format(is_lone ? 1 : mt_format_of(lossless)->channels, has_alpha, plan);
}

/* The set of block sizes from 4x4 up to that of `format`. */
static uint32_t astc_blocks_up_to(multum_format format) {
    return 2 * MULTUM_ASTC_BIT(format) - 1;
}

/* Blocks coarser than 6x6 show as facets in a highlight, and blur a cutout's edges. */
static bool plan_astc_choices(mt_call *call, mt_plan *plan) {
    const multum_role role = plan->options.role;
    uint32_t choices = plan->options.astc_blocks;
    if (!choices)
        choices = astc_blocks_up_to(MULTUM_FORMAT_ASTC_12X12);
    const uint32_t fine = choices & astc_blocks_up_to(MULTUM_FORMAT_ASTC_6X6);
    const uint32_t finest = choices & -choices;
    if (role == MULTUM_ROLE_NORMAL && !fine)
        return MT_FAIL(
            call, ARGUMENT,
            "normals get blocks of 6x6 or finer; add one to --astc-blocks, or name a --format");
    if (role == MULTUM_ROLE_NORMAL || role == MULTUM_ROLE_CUTOUT)
        choices = fine ? fine : finest;
    plan->block_choices = choices;
    plan->shape.format = MULTUM_FORMAT_ASTC_4X4 + __builtin_ctz(choices);
    return true;
}

static bool plan_format(mt_call *call, const mt_analysis *analysis, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const mt_survey *survey = mt_survey_of(analysis);
    plan->drops_z = options->role == MULTUM_ROLE_NORMAL && !options->keep_z &&
                    !options->object_space && !options->store_length && !(survey && survey->edges);
    plan->shape.format = choose_format(analysis, plan);
    if (plan->shape.format == MULTUM_FORMAT_ANY_ASTC && !plan_astc_choices(call, plan))
        return false;
    if (options->role == MULTUM_ROLE_HDR)
        plan->shape.format = mt_format_in_range(plan->shape.format, true);
    const multum_format plain = mt_decoded_format(plan->shape.format);
    const mt_sample source_sample = mt_format_of(analysis->picture.image.format)->sample;
    plan->recoding =
        (mt_recoding_request){.from = mt_plain_format(source_sample, mt_format_of(plain)->channels),
                              .to = plain,
                              .guarded = true};
    return true;
}

/* The texels */

/* Of the base and of the uncompressed levels. */
static int channel_count(const mt_plan *plan) {
    return mt_format_of(plan->recoding.to)->channels;
}

static void plan_channels(const mt_picture *picture, mt_plan *plan) {
    const int channels = channel_count(plan);
    const int source_channels = mt_format_of(mt_decoded_format(picture->image.format))->channels;
    const bool grey_and_alpha_to_rg =
        source_channels == 2 && channels == 2 && !plan->options.swizzle[0] && !plan->is_light;
    mt_swizzle source = mt_native_swizzle(source_channels);
    if (picture->grey && !grey_and_alpha_to_rg)
        source = (mt_swizzle){{0, 0, 0, source_channels == 2 ? 1 : MT_SWIZZLE_ONE}};
    mt_swizzle asked;
    mt_parse_swizzle(plan->options.swizzle, &asked);
    plan->swizzle = mt_compose_swizzles(source, asked);
    if (plan->options.role == MULTUM_ROLE_NORMAL && plan->options.store_length)
        plan->swizzle.from[3] = MT_SWIZZLE_ONE;
    const int alpha = plan->swizzle.from[3];
    plan->opaque = channels == 4 && (alpha == MT_SWIZZLE_ONE || (alpha == 3 && picture->opaque));
}

static void plan_alpha(const mt_picture *picture, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (!plan->is_light || options->alpha == MULTUM_ALPHA_DATA || channel_count(plan) < 4)
        return;
    const bool premultiplied =
        options->alpha ? options->alpha == MULTUM_ALPHA_PREMULTIPLIED : picture->premultiplied;
    /* A file that is premultiplied by nature stays so: dividing would lose its glows. */
    const bool by_nature = options->role != MULTUM_ROLE_CUTOUT && !picture->multiplied_as_stored;
    const bool stays = premultiplied && (options->alpha ? options->premultiply : by_nature);
    plan->shape.premultiplied = stays || options->premultiply;
    if (stays || plan->opaque)
        return;
    plan->unpremultiply = premultiplied;
    plan->recoding.weighting = options->premultiply ? MT_WEIGHT_MULTIPLY : MT_WEIGHT_IN_PLANES;
}

static bool plan_normals(mt_call *call, const mt_survey *survey, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    if (options->role != MULTUM_ROLE_NORMAL)
        return true;
    const int channels = channel_count(plan);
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

/* Of channel `c` of numbers, where the options give it none. A roughness map or a mask is one
 * quantity, so every channel that is a copy of the first has the first's meaning. */
static multum_meaning default_meaning(const mt_plan *plan, bool is_grey, int c) {
    const multum_role role = plan->options.role;
    const int from = plan->swizzle.from[c];
    const int first = plan->swizzle.from[0];
    const bool copies_first =
        from == first || (is_grey && from < 3 && first < 3 && channel_count(plan) == 4);
    if (role == MULTUM_ROLE_ORM && c == 1)
        return MULTUM_MEANING_ROUGHNESS;
    if (!copies_first || (role != MULTUM_ROLE_ROUGHNESS && role != MULTUM_ROLE_CUTOUT))
        return MULTUM_MEANING_MEAN;
    if (c > 0)
        return plan->options.channels[0];
    return role == MULTUM_ROLE_CUTOUT ? MULTUM_MEANING_COVERAGE : MULTUM_MEANING_ROUGHNESS;
}

static bool plan_meanings(mt_call *call, const mt_survey *survey, mt_plan *plan) {
    multum_meaning *meanings = plan->options.channels;
    const multum_role role = plan->options.role;
    if (role == MULTUM_ROLE_NORMAL || plan->is_light) {
        /* An opaque source has nothing to test. */
        if (role == MULTUM_ROLE_CUTOUT && plan->recoding.weighting == MT_WEIGHT_IN_PLANES)
            meanings[3] = MULTUM_MEANING_COVERAGE;
        return true;
    }
    const int channels = channel_count(plan);
    const bool is_grey = !survey || survey->is_grey;
    if (role == MULTUM_ROLE_ROUGHNESS && !is_grey && channels > 1 && !meanings[1] &&
        !plan->options.swizzle[0] && mt_input_is_given(&plan->options.normal))
        return MT_FAIL(call, ARGUMENT,
                       "its channels differ, so which is roughness? Use --role orm for green, or "
                       "--channels");
    for (int c = 0; c < 4; c++) {
        if (c >= channels)
            meanings[c] = MULTUM_MEANING_AUTO;
        else if (!meanings[c])
            meanings[c] = default_meaning(plan, is_grey, c);
    }
    return true;
}

static void plan_transfer(const mt_picture *picture, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    mt_recoding_request *recoding = &plan->recoding;
    const mt_sample from = mt_format_of(recoding->from)->sample;
    const mt_sample to = mt_format_of(recoding->to)->sample;
    const mt_format *stored = mt_format_of(plan->shape.format);
    const bool has_curve =
        !mt_is_float(to) && (!mt_has_blocks(plan->shape.format) || stored->vk_srgb);
    for (int c = 0; c < 4; c++)
        if (options->channels[c] == MULTUM_MEANING_SRGB)
            recoding->srgb_channels |= 1U << c;
    if (plan->is_light) {
        recoding->from_srgb = mt_follows_color_tags(options)
                                  ? mt_holds_srgb(picture)
                                  : options->transfer == MULTUM_TRANSFER_SRGB;
        /* Linear light cut down to 8 bits would band in the darks. */
        recoding->to_srgb = has_curve && (recoding->from_srgb || (to == MT_U8 && from != MT_U8));
        plan->shape.srgb = recoding->to_srgb;
    } else {
        /* A format's curve is for all of red, green and blue, or for none. */
        plan->shape.srgb = has_curve && are_srgb(options, mt_min(stored->channels, 3));
    }
    plan->shape.primaries =
        plan->is_light || plan->shape.srgb ? mt_primaries_of(picture) : MULTUM_PRIMARIES_NONE;
}

/* The shape */

static bool check_meanings_suit_shape(mt_call *call, const mt_stack *stack, const mt_plan *plan) {
    if (mt_is_volume(stack->request) && mt_plan_has(plan, MULTUM_MEANING_COVERAGE))
        return MT_FAIL(call, ARGUMENT,
                       "coverage cannot be kept in a volume; use --role color or data, with no "
                       "--cutoff or coverage channel");
    if (stack->layout.has_panoramas && mt_picks_values(&plan->options))
        return MT_FAIL(call, ARGUMENT,
                       "a panorama is averaged into faces, which min, max and nearest channels "
                       "forbid; give six faces");
    if (stack->layout.has_panoramas && mt_plan_widens(plan))
        return MT_FAIL(call, ARGUMENT,
                       "a normal map cannot widen a panorama; give six faces of each");
    return true;
}

static bool has_whole_blocks(const multum_texture *shape) {
    return shape->width % BC_BLOCK_SIDE == 0 && shape->height % BC_BLOCK_SIDE == 0;
}

static bool plan_shape(mt_call *call, const mt_stack_layout *layout, mt_plan *plan) {
    const multum_bake_options *options = &plan->options;
    const uint32_t longest = (uint32_t)mt_max(mt_max(layout->width, layout->height), layout->depth);
    uint32_t limit = options->max_size;
    /* Stretching must not take a side past the limit. */
    if (options->resize && limit >= BC_BLOCK_SIDE)
        limit -= limit % BC_BLOCK_SIDE;
    while (limit && longest >> plan->first_level > limit)
        plan->first_level++;
    multum_texture *shape = &plan->shape;
    shape->width = mt_level_side((uint32_t)layout->width, plan->first_level);
    shape->height = mt_level_side((uint32_t)layout->height, plan->first_level);
    shape->depth = mt_level_side((uint32_t)layout->depth, plan->first_level);
    shape->layers = (uint32_t)layout->layers;
    shape->faces = (uint32_t)layout->faces;
    plan->stretches = options->resize && !has_whole_blocks(shape);
    if (plan->stretches) {
        shape->width = (uint32_t)mt_round_up(shape->width, BC_BLOCK_SIDE);
        shape->height = (uint32_t)mt_round_up(shape->height, BC_BLOCK_SIDE);
    }
    if (options->levels < mt_full_level_count(shape->width, shape->height, shape->depth))
        shape->level_count = options->levels;
    return mt_layout(call, shape);
}

static bool adopt_callers_shape(mt_call *call, const multum_texture *texture, mt_plan *plan) {
    if (plan->unpremultiply)
        return MT_FAIL(call, ARGUMENT,
                       "a cutout has straight alpha; use multum_bake, which divides");
    plan->shape = *texture;
    return true;
}

bool mt_check_target_sides(mt_call *call, const mt_stack *stack, const mt_plan *plan) {
    const multum_texture *shape = &plan->shape;
    if (plan->options.target != MULTUM_TARGET_DESKTOP || !mt_has_blocks(shape->format) ||
        has_whole_blocks(shape))
        return true;
    const char *fix = "add --resize to stretch it";
    if (stack->layout.has_panoramas)
        fix = "choose another --face-size or --max-size";
    else if (stack->request->is_assembly)
        fix = "resize the inputs, or choose another --max-size";
    return MT_FAIL(call, UNSUPPORTED,
                   "Direct3D needs block-compressed sides that are multiples of 4, not %ux%u; %s",
                   shape->width, shape->height, fix);
}

/* The wrap */

/* Seams are judged as the base will have them, so that a channel that is dropped has no say. */
static bool will_tile(mt_call *call, const mt_plan *plan, const mt_seams *loaded) {
    const bool weighted = plan->recoding.weighting != MT_WEIGHT_NONE;
    if (!loaded->lines.data)
        return false;
    if (!mt_base_needs_memory(plan, loaded->lines.format, false))
        return mt_seams_tile(call, loaded, weighted);
    mt_seams arranged = *loaded;
    arranged.lines.format = plan->recoding.from;
    if (!mt_allocate_image(call, &arranged.lines))
        return false;
    const bool tiles = mt_arrange_texels(call, plan, &loaded->lines, &arranged.lines) &&
                       mt_seams_tile(call, &arranged, weighted);
    mt_release(call, arranged.lines.data);
    return tiles;
}

static bool plan_wrap(mt_call *call, const mt_stack *stack, const mt_analysis *analysis,
                      mt_plan *plan) {
    multum_wrap *wraps[MT_AXIS_COUNT] = {&plan->options.wrap_u, &plan->options.wrap_v,
                                         &plan->wrap_w};
    plan->options.detect_wrap = false;
    if (mt_is_cube(stack->request)) {
        plan->options.wrap_u = MULTUM_WRAP_CLAMP;
        plan->options.wrap_v = MULTUM_WRAP_CLAMP;
    }
    for (int axis = 0; axis < MT_AXIS_COUNT; axis++)
        if (will_tile(call, plan, &analysis->seams[axis]))
            *wraps[axis] = MULTUM_WRAP_REPEAT;
    return mt_ok(call);
}

bool mt_make_plan(mt_call *call, const mt_stack *stack, const mt_analysis *analysis,
                  mt_plan *plan) {
    const mt_bake_request *request = stack->request;
    const mt_picture *picture = &analysis->picture;
    const mt_survey *survey = mt_survey_of(analysis);
    *plan = (mt_plan){.options = analysis->options,
                      .role_reason = analysis->role_reason,
                      .is_light = analysis->is_light,
                      .wrap_w = request->assembly.wrap_w,
                      .flip = mt_stack_needs_flip(stack),
                      .shape.bottom_up = stack->result_is_bottom_up};
    if (plan->options.cutoff == 0)
        plan->options.cutoff = DEFAULT_CUTOFF;
    plan_filter(mt_is_volume(request), plan);
    if (!plan_format(call, analysis, plan))
        return false;
    plan_channels(picture, plan);
    plan_alpha(picture, plan);
    if (!plan_normals(call, survey, plan) || !plan_meanings(call, survey, plan) ||
        !check_meanings_suit_shape(call, stack, plan))
        return false;
    plan_transfer(picture, plan);
    const bool has_shape = request->in_place ? adopt_callers_shape(call, request->in_place, plan)
                                             : plan_shape(call, &stack->layout, plan);
    return has_shape && plan_wrap(call, stack, analysis, plan);
}

/* Questions about a plan */

bool mt_plan_has(const mt_plan *plan, multum_meaning meaning) {
    for (int c = 0; c < 4; c++)
        if (plan->options.channels[c] == meaning)
            return true;
    return false;
}

bool mt_picks_values(const multum_bake_options *options) {
    for (int c = 0; c < 4; c++)
        if (mt_meaning_picks(options->channels[c]))
            return true;
    return false;
}

bool mt_plan_widens(const mt_plan *plan) {
    return mt_input_is_given(&plan->options.normal) &&
           (mt_plan_has(plan, MULTUM_MEANING_ROUGHNESS) || mt_plan_has(plan, MULTUM_MEANING_GLOSS));
}

bool mt_plan_keeps_texels(const mt_plan *plan) {
    const mt_recoding_request *recoding = &plan->recoding;
    return recoding->from == recoding->to && recoding->from_srgb == recoding->to_srgb &&
           recoding->weighting != MT_WEIGHT_MULTIPLY &&
           !(recoding->normal.rebuild_z && channel_count(plan) == 4);
}

multum_texture mt_plain_shape(mt_call *call, const mt_plan *plan) {
    multum_texture plain = plan->shape;
    plain.format = plan->recoding.to;
    mt_layout(call, &plain);
    return plain;
}
