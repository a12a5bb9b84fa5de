/* A decoded file's own memory becomes the base wherever it can, so the common bake holds nothing
 * but its result. */
#include "bake/base.h"

#include "bake/analyse/role.h"
#include "bake/analyse/tiling.h"
#include "bake/normal_map.h"
#include "base/memory.h"
#include "base/write_ahead.h"
#include "container/container.h"
#include "import/read.h"
#include "mip/resize.h"

#include <string.h>

typedef struct loading {
    mt_call *call;
    const multum_bake_options *options;
    mt_base *base;
    bool owns_picture;
    mt_output *ktx2;
    mt_write_ahead ahead;
    bool tried_ahead;
    mt_early_normals normals;
} loading;

static bool changes_values(const mt_plan *plan) {
    return plan->unpremultiply || plan->flip_green || plan->removes_sign;
}

static bool base_needs_memory(const loading *l, const mt_picture *picture) {
    const mt_plan *plan = &l->base->plan;
    return mt_plan_rearranges(plan, picture) || (changes_values(plan) && !l->owns_picture);
}

static bool base_becomes_level_0(const loading *l, const mt_picture *picture) {
    return mt_plan_keeps_base(&l->base->plan) &&
           (base_needs_memory(l, picture) || (l->owns_picture && !l->base->plan.flip));
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Refuses the job now, if its largest step would pass the memory cap. */
static bool check_room(const loading *l, const mt_picture *picture, uint64_t decoder_memory) {
    const mt_plan *plan = &l->base->plan;
    const multum_texture plain = mt_plain_shape(l->call, plan);
    const uint32_t width = (uint32_t)picture->image.width, height = (uint32_t)picture->image.height;
    const uint64_t source = l->owns_picture ? mt_image_bytes(&picture->image) : 0;
    const uint64_t new_base =
        base_needs_memory(l, picture) ? multum_image_size(plan->recoding.from, width, height) : 0;
    const uint64_t turned = picture->orientation > 1 ? source : 0;
    const uint64_t levels = mt_texture_bytes(&plain, 0);
    const uint64_t missing_levels = plan->recoding.weighting == MT_WEIGHT_IN_PLANES
                                        ? plain.levels[plain.level_count - 1].size / 3
                                        : 0;
    const uint64_t carried_floats = (uint64_t)width * height / 64 * sizeof(float[4]);

    const uint64_t reading = source + larger(larger(decoder_memory, turned), new_base);
    const uint64_t filtering = (base_becomes_level_0(l, picture) ? 0
                                : new_base                       ? new_base
                                                                 : source) +
                               levels + missing_levels + carried_floats;
    const uint64_t encoding =
        plain.format != plan->shape.format ? levels + mt_texture_bytes(&plan->shape, 0) : 0;
    return mt_check_room(l->call, larger(larger(reading, filtering), encoding));
}

static bool arrange(const loading *l, const mt_picture *picture) {
    mt_base *base = l->base;
    const mt_plan *plan = &base->plan;
    const mt_image source = plan->flip ? mt_flipped(picture->image) : picture->image;
    mt_image *image = &base->image;
    *image = source;
    base->memory = l->owns_picture ? picture->image.data : NULL;
    if (base_needs_memory(l, picture)) {
        image->format = plan->recoding.from;
        if (!mt_allocate_image(l->call, image) ||
            !mt_rearrange(l->call, &source, image, plan->swizzle))
            return false;
        mt_release(l->call, base->memory);
        base->memory = image->data;
    }
    if (plan->removes_sign &&
        !mt_remove_sign(l->call, image, mt_min(mt_format_of(image->format)->channels, 3)))
        return false;
    const mt_channel green = {image, 1};
    if (plan->flip_green)
        return mt_move_channel(l->call, green, green, -1, plan->recoding.normal.is_signed ? 0 : 1);
    if (!plan->unpremultiply)
        return true;
    /* Image editors multiply the stored values, so those are what is divided. */
    const mt_recoding divide = mt_plan_recoding(
        (mt_recoding_request){image->format, image->format, .weighting = MT_WEIGHT_DIVIDE});
    return mt_convert(l->call, image, image, &divide);
}

bool mt_arrange_base(mt_call *call, const mt_picture *picture, bool owns_picture, mt_base *base) {
    return arrange(&(loading){call, .base = base, .owns_picture = owns_picture}, picture);
}

static bool stretch(mt_call *call, mt_base *base) {
    const mt_plan *plan = &base->plan;
    mt_recoding_request request = plan->recoding;
    request.to = request.from, request.to_srgb = request.from_srgb;
    request.weighting = request.weighting == MT_WEIGHT_NONE ? MT_WEIGHT_NONE : MT_WEIGHT_IN_PLANES;
    mt_resizing job = {base->image, base->image, mt_plan_recoding(request), plan->options.wrap_u,
                       plan->options.wrap_v};
    job.to.width = mt_max(job.to.width, (int)(plan->shape.width << plan->first_level));
    job.to.height = mt_max(job.to.height, (int)(plan->shape.height << plan->first_level));
    const bool picks = mt_plan_has(plan, MULTUM_MEANING_NEAREST) ||
                       mt_plan_has(plan, MULTUM_MEANING_MIN) ||
                       mt_plan_has(plan, MULTUM_MEANING_MAX);
    unsigned findings = 0;
    if (!mt_allocate_image(call, &job.to) || !mt_enlarge(call, &job, picks, &findings))
        return false;
    /* An alpha that is 0 everywhere must not erase the picture. */
    request.weighting = MT_WEIGHT_NONE;
    if (job.recoding.load.weighted && !(findings & MT_SAW_VISIBLE)) {
        job.recoding = mt_plan_recoding(request);
        if (!mt_enlarge(call, &job, picks, &findings))
            return false;
    }
    mt_release(call, base->memory);
    base->image = job.to, base->memory = job.to.data;
    return true;
}

static bool admit(mt_decoding *decoding, uint64_t working_memory) {
    loading *l = decoding->user;
    if (!mt_make_plan(l->call, &decoding->picture, l->base->path, NULL, l->options,
                      &l->base->plan) ||
        !check_room(l, &decoding->picture, working_memory))
        return false;
    mt_start_early_normals(l->call, l->base, &l->normals);
    return true;
}

static bool level_0_is_as_decoded(const loading *l, const mt_picture *picture) {
    const mt_plan *plan = &l->base->plan;
    return base_becomes_level_0(l, picture) && !base_needs_memory(l, picture) &&
           plan->shape.format == picture->image.format && !changes_values(plan) &&
           !plan->stretches && !mt_atlas_is_given(&plan->options.atlas) && !picture->cmyk &&
           !picture->color_space.name && picture->orientation <= 1;
}

static void write_rows_ahead(mt_decoding *decoding, int rows) {
    loading *l = decoding->user;
    const mt_picture *picture = &decoding->picture;
    if (!l->tried_ahead && level_0_is_as_decoded(l, picture))
        mt_start_write_ahead(&l->ahead, l->ktx2,
                             (mt_extent){picture->image.data,
                                         mt_ktx2_level_0_offset(&l->base->plan.shape),
                                         mt_image_bytes(&picture->image)});
    l->tried_ahead = true;
    mt_feed_write_ahead(&l->ahead, (size_t)(rows * picture->image.pitch));
}

static bool read_picture(loading *l, const multum_source *source, mt_picture *picture) {
    mt_decoding decoding = {.call = l->call,
                            .admit = admit,
                            .rows_ready = l->ktx2 ? write_rows_ahead : NULL,
                            .user = l,
                            .keeps_sign = mt_keeps_sign(l->options)};
    const bool read = mt_read_picture(&decoding, source);
    mt_stop_write_ahead(&l->ahead);
    mt_end_early_normals(&l->normals, l->base);
    *picture = decoding.picture;
    return read;
}

bool mt_view_image(mt_call *call, const multum_image *image, mt_picture *picture) {
    if (!mt_check_sides(call, image->width, image->height))
        return false;
    const mt_format *format = mt_format_of(image->format);
    if ((format->family != MT_FAMILY_PLAIN && format->family != MT_FAMILY_PACKED) ||
        mt_is_snorm(image->format))
        return MT_FAIL(call, ARGUMENT,
                       "cannot bake from %s texels; give an uncompressed format such as rgba8",
                       format->name);
    *picture = (mt_picture){.image = mt_tight_image((void *)image->texels, image->format,
                                                    (int)image->width, (int)image->height),
                            .opaque = format->channels == 3};
    const ptrdiff_t row_size = picture->image.pitch;
    if (image->pitch && image->pitch < row_size && image->pitch > -row_size)
        return MT_FAIL(call, ARGUMENT, "the pitch is %td bytes, but a row takes %td", image->pitch,
                       row_size);
    if (image->pitch)
        picture->image.pitch = image->pitch;
    return true;
}

bool mt_finish_base(mt_call *call, mt_base *base, multum_bake_report *report) {
    multum_bake_options *options = &base->plan.options;
    if (options->detect_wrap && !mt_atlas_is_given(&options->atlas))
        mt_detect_tiling(call, &base->image, base->plan.recoding.weighting != MT_WEIGHT_NONE,
                         &options->wrap_u, &options->wrap_v);
    options->detect_wrap = false;
    report->role = options->role, report->role_reason = base->plan.role_reason;
    report->filter = options->filter;
    report->texture = mt_shape_of(&base->plan.shape);
    report->wrap_u = options->wrap_u, report->wrap_v = options->wrap_v;
    memcpy(report->channels, options->channels, sizeof report->channels);
    report->object_space = base->plan.recoding.normal.object_space;
    report->z_rebuilt = base->plan.recoding.normal.rebuild_z;
    const bool done = mt_settle_normals(call, base, report);
    report->widened = mt_plan_widens(&base->plan);
    return done;
}

/* Whether the plan would change if the picture's alpha turned out to be 1 everywhere. */
static bool idle_alpha_matters(const mt_picture *picture, const char *path, const mt_survey *survey,
                               multum_bake_options options) {
    if (options.role == MULTUM_ROLE_CUTOUT || options.cutoff > 0)
        return true;
    if (options.target != MULTUM_TARGET_DESKTOP)
        return false;
    mt_settle_role(picture, path, survey, &options);
    return options.role == MULTUM_ROLE_ROUGHNESS;
}

static bool make_plan(mt_call *call, const mt_picture *picture, const multum_bake_options *options,
                      mt_base *base) {
    const multum_role role = options ? options->role : MULTUM_ROLE_AUTO;
    const bool looks = role != MULTUM_ROLE_COLOR && role != MULTUM_ROLE_DATA &&
                       role != MULTUM_ROLE_HDR && role != MULTUM_ROLE_ORM;
    mt_survey survey = looks ? mt_survey_picture(call, picture, !role || role == MULTUM_ROLE_NORMAL)
                             : (mt_survey){0};
    if (looks && options && idle_alpha_matters(picture, base->path, &survey, *options))
        mt_rule_out_alpha(call, picture, &survey);
    return mt_make_plan(call, picture, base->path, looks ? &survey : NULL, options, &base->plan);
}

static bool plan_picture(mt_call *call, mt_picture *picture, const multum_bake_options *options,
                         mt_base *base) {
    if (mt_has_idle_hdr_alpha(call, picture, options)) {
        picture->opaque = true;
        picture->premultiplied = false;
    }
    return make_plan(call, picture, options, base);
}

/* Converts the colour that a decoded file's tags describe, and plans for what that gives. */
static bool convert_color_space(mt_call *call, mt_picture *picture,
                                const multum_bake_options *options, mt_base *base) {
    const void *stored = picture->image.data;
    if (!mt_apply_color_space(call, picture))
        return false;
    mt_release(call, stored);
    return plan_picture(call, picture, options, base);
}

bool mt_load_base(mt_call *call, const multum_input *input, const multum_bake_options *options,
                  mt_output *ktx2, mt_base *base, multum_bake_report *report) {
    *base = (mt_base){.path = input->source.path};
    *report = (multum_bake_report){0};
    loading l = {call, options, base, .owns_picture = !input->image.texels, .ktx2 = ktx2};
    const mt_plan *plan = &base->plan;
    mt_picture picture;
    /* A file is planned again, now that it has texels and any orientation that follows them. */
    if (!(l.owns_picture ? read_picture(&l, &input->source, &picture)
                         : mt_view_image(call, &input->image, &picture)))
        return false;
    if (!plan_picture(call, &picture, options, base) ||
        (!l.owns_picture && !check_room(&l, &picture, 0)))
        return false;
    const bool as_decoded = level_0_is_as_decoded(&l, &picture);
    if ((mt_plan_converts(plan, &picture) && !convert_color_space(call, &picture, options, base)) ||
        !mt_check_target_sides(call, plan, "add --resize to stretch it"))
        return false;
    bool profile_differs;
    report->source_notes = picture.notes;
    report->gamma_ignored = plan->profile_use == MT_NOTICE_PROFILE && picture.color_space.name;
    report->turned_upright = picture.orientation > 1 && !plan->options.ignore_orientation;
    if (!mt_convert_to_rgb(call, &picture, plan->profile_use, &profile_differs) ||
        (report->turned_upright && !mt_turn_upright(call, &picture)))
        return false;
    report->profile_converted = profile_differs && plan->profile_use == MT_APPLY_PROFILE;
    report->profile_set_aside = profile_differs && !report->profile_converted;
    if (ktx2 && (!as_decoded || report->profile_converted))
        ktx2->written_ahead = (mt_extent){0};
    return arrange(&l, &picture) && mt_finish_base(call, base, report) &&
           (!plan->stretches || stretch(call, base));
}

bool mt_view_base(mt_call *call, const multum_texture *texture, const multum_bake_options *given,
                  mt_base *base, multum_bake_report *report) {
    const bool floats = mt_is_float(mt_format_of(texture->format)->sample);
    const mt_picture picture = {.image = mt_level_image(texture, 0),
                                .premultiplied = texture->premultiplied,
                                .bottom_up = texture->bottom_up,
                                .says_data = !texture->srgb && !floats,
                                .transfer =
                                    texture->srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR};
    multum_bake_options options = given ? *given : (multum_bake_options){0};
    options.format = texture->format, options.max_size = 0, options.target = MULTUM_TARGET_NONE,
    options.resize = false;
    options.flip = options.premultiply = options.flip_green = options.atlas.stop_when_mixed = false;
    options.swizzle[0] = '\0', options.transfer = MULTUM_TRANSFER_AUTO;
    if (options.alpha != MULTUM_ALPHA_DATA)
        options.alpha = MULTUM_ALPHA_AUTO;
    *base = (mt_base){.image = picture.image};
    *report = (multum_bake_report){0};
    const char *reason = mt_settle_role(&picture, NULL, NULL, &options);
    if (!make_plan(call, &picture, &options, base))
        return false;
    if (base->plan.unpremultiply)
        return MT_FAIL(call, ARGUMENT,
                       "a cutout has straight alpha; use multum_bake, which divides");
    base->plan.role_reason = reason;
    base->plan.shape = *texture;
    return (!base->plan.recoding.normal.store_length ||
            mt_move_channel(call, (mt_channel){0}, (mt_channel){&base->image, 3}, 0, 1)) &&
           mt_finish_base(call, base, report);
}

void mt_release_base(mt_call *call, const mt_base *base) {
    mt_release(call, base->memory);
    mt_release(call, base->normal_memory);
}
