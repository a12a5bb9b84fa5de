/* The pipeline: picture -> base -> levels -> blocks. A decoded file's own memory becomes level 0
 * wherever it can, so the common bake holds nothing but its result. */
#include "bake/bake.h"

#include "bake/levels.h"
#include "base/memory.h"
#include "codec/astc/astc.h"
#include "file/container/container.h"
#include "file/read.h"
#include "file/write_ahead.h"

typedef struct bake {
    mt_call *call;
    const char *path;
    const multum_bake_options *options;
    mt_plan plan;
    bool owns_picture;
    mt_output *ktx2;
    mt_write_ahead ahead;
    bool tried_ahead;
} bake;

static bool base_needs_memory(const bake *b, const mt_picture *picture) {
    const mt_plan *plan = &b->plan;
    return mt_plan_rearranges(plan, picture) || (plan->unpremultiply && !b->owns_picture);
}

static bool base_becomes_level_0(const bake *b, const mt_picture *picture) {
    return mt_plan_keeps_base(&b->plan) &&
           (base_needs_memory(b, picture) || (b->owns_picture && !b->plan.flip));
}

static multum_texture plain_shape(const bake *b) {
    multum_texture plain = b->plan.shape;
    plain.format = b->plan.recoding.to;
    mt_layout(b->call, &plain);
    return plain;
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Refuses the job now, if its largest step would pass the memory cap. */
static bool plan_bake(bake *b, const mt_picture *picture, uint64_t decoder_memory) {
    const mt_plan *plan = &b->plan;
    if (!mt_make_plan(b->call, picture, b->path, b->options, &b->plan))
        return false;
    const multum_texture plain = plain_shape(b);
    const uint32_t width = (uint32_t)picture->image.width, height = (uint32_t)picture->image.height;
    const uint64_t source = b->owns_picture ? mt_image_bytes(&picture->image) : 0;
    const uint64_t new_base =
        base_needs_memory(b, picture) ? multum_image_size(plan->recoding.from, width, height) : 0;
    const uint64_t turned = picture->orientation > 1 ? source : 0;
    const uint64_t levels = mt_texture_bytes(&plain, 0);
    const uint64_t missing_levels = plan->recoding.weighting == MT_WEIGHT_IN_PLANES
                                        ? plain.levels[plain.level_count - 1].size / 3
                                        : 0;
    const uint64_t carried_floats = (uint64_t)width * height / 64 * sizeof(float[4]);

    const uint64_t reading = source + larger(larger(decoder_memory, turned), new_base);
    const uint64_t filtering = (base_becomes_level_0(b, picture) ? 0
                                : new_base                       ? new_base
                                                                 : source) +
                               levels + missing_levels + carried_floats;
    const uint64_t encoding =
        plain.format != plan->shape.format ? levels + mt_texture_bytes(&plan->shape, 0) : 0;
    return mt_check_room(b->call, larger(larger(reading, filtering), encoding));
}

static bool arrange_base(const bake *b, const mt_picture *picture, mt_image *base) {
    const mt_plan *plan = &b->plan;
    const mt_image source = plan->flip ? mt_flipped(picture->image) : picture->image;
    *base = source;
    if (base_needs_memory(b, picture)) {
        base->format = plan->recoding.from;
        if (!mt_allocate_image(b->call, base) ||
            !mt_rearrange(b->call, &source, base, plan->swizzle))
            return false;
        mt_release(b->call, picture->image.data);
    }
    if (!plan->unpremultiply)
        return true;
    /* Image editors multiply the stored values, so those are what is divided. */
    const mt_recoding divide = mt_plan_recoding(
        (mt_recoding_request){base->format, base->format, .weighting = MT_WEIGHT_DIVIDE});
    return mt_convert(b->call, base, base, &divide);
}

static void start_report(const mt_plan *plan, multum_bake_report *report) {
    *report = (multum_bake_report){.role = plan->options.role,
                                   .role_reason = plan->role_reason,
                                   .filter = plan->options.filter,
                                   .texture = mt_shape_of(&plan->shape)};
}

static bool bake_picture(const bake *b, const mt_picture *picture, multum_texture *texture,
                         multum_bake_report *report) {
    mt_call *call = b->call;
    const mt_plan *plan = &b->plan;
    const bool adopt = base_becomes_level_0(b, picture);
    mt_image base;
    multum_texture plain = plain_shape(b);
    if (!arrange_base(b, picture, &base) || !mt_allocate_levels(call, &plain, adopt))
        return false;
    if (adopt)
        plain.levels[0].data = base.data;
    if (!mt_build_levels(call, plan, &base, &plain, report))
        return false;
    if (plain.format == plan->shape.format) {
        *texture = plain;
        return true;
    }
    if (!adopt)
        mt_release(call, base_needs_memory(b, picture) ? base.data : picture->image.data);
    *texture = plan->shape;
    return mt_allocate_levels(call, texture, 0) &&
           mt_astc_encode(call, &plain, texture, plan->options.effort,
                          plan->options.role == MULTUM_ROLE_DATA);
}

static bool admit(mt_decoding *decoding, uint64_t working_memory) {
    return plan_bake(decoding->user, &decoding->picture, working_memory);
}

static void write_rows_ahead(mt_decoding *decoding, int rows) {
    bake *b = decoding->user;
    const mt_picture *picture = &decoding->picture;
    const bool may_be_final = base_becomes_level_0(b, picture) && !base_needs_memory(b, picture) &&
                              b->plan.shape.format == picture->image.format &&
                              !b->plan.unpremultiply && !picture->cmyk && picture->orientation <= 1;
    if (!b->tried_ahead && may_be_final)
        mt_start_write_ahead(&b->ahead, b->ktx2,
                             (mt_extent){picture->image.data,
                                         mt_ktx2_level_0_offset(&b->plan.shape),
                                         mt_image_bytes(&picture->image)});
    b->tried_ahead = true;
    mt_feed_write_ahead(&b->ahead, (size_t)(rows * picture->image.pitch));
}

bool mt_bake_source(mt_call *call, const multum_source *source, const multum_bake_options *options,
                    mt_output *ktx2, multum_texture *texture, multum_bake_report *report) {
    bake b = {.call = call,
              .path = source ? source->path : NULL,
              .options = options,
              .owns_picture = true,
              .ktx2 = ktx2};
    mt_decoding decoding = {
        .call = call, .admit = admit, .rows_ready = ktx2 ? write_rows_ahead : NULL, .user = &b};
    mt_picture *picture = &decoding.picture;
    const bool read = mt_read_picture(&decoding, source);
    mt_stop_write_ahead(&b.ahead);
    /* Planned again, because an orientation may come after the texels. */
    if (!read || !mt_make_plan(call, picture, b.path, options, &b.plan))
        return false;
    start_report(&b.plan, report);
    report->gamma_ignored = b.plan.use_profile && picture->odd_gamma;
    report->turned_upright = picture->orientation > 1 && !b.plan.options.ignore_orientation;
    const bool done =
        mt_convert_to_rgb(call, picture, b.plan.use_profile, &report->profile_converted) &&
        (!report->turned_upright || mt_turn_upright(call, picture)) &&
        bake_picture(&b, picture, texture, report);
    if (ktx2 && (report->profile_converted || report->turned_upright || report->color_spread))
        ktx2->written_ahead = (mt_extent){0};
    return done;
}

multum_status multum_bake_source(multum_context *context, const multum_source *source,
                                 const multum_bake_options *options, multum_texture *texture,
                                 multum_bake_report *report) {
    mt_call call;
    multum_texture result;
    multum_bake_report unwanted;
    const bool done =
        mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
        mt_check_bake_options(&call, options) &&
        mt_bake_source(&call, source, options, NULL, &result, report ? report : &unwanted);
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

static bool view_image(mt_call *call, const multum_image *image, mt_picture *picture) {
    if (!mt_require(call, image && image->texels, "an image with texels") ||
        !mt_check_sides(call, image->width, image->height))
        return false;
    const mt_format *format = mt_format_of(image->format);
    if (format->family != MT_FAMILY_PLAIN && format->family != MT_FAMILY_PACKED)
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

multum_status multum_bake(multum_context *context, const multum_image *image,
                          const multum_bake_options *options, multum_texture *texture,
                          multum_bake_report *report) {
    mt_call call;
    mt_picture picture;
    multum_texture result;
    multum_bake_report unwanted;
    bake b = {.call = &call, .options = options};
    bool done = mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
                mt_check_bake_options(&call, options) && view_image(&call, image, &picture) &&
                plan_bake(&b, &picture, 0);
    if (done) {
        report = report ? report : &unwanted;
        start_report(&b.plan, report);
        done = bake_picture(&b, &picture, &result, report);
    }
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

static bool generate_levels(mt_call *call, const multum_texture *texture,
                            const multum_bake_options *given, multum_bake_report *report) {
    const mt_format *format = mt_format_of(texture->format);
    if (format->family != MT_FAMILY_PLAIN || !mt_is_single_2d(texture))
        return MT_FAIL(
            call, ARGUMENT,
            "levels are generated for one 2D image in a format such as rgba8; use multum_bake");
    const mt_picture picture = {.image = mt_level_image(texture, 0),
                                .premultiplied = texture->premultiplied,
                                .says_data = !texture->srgb && !mt_is_float(format->sample),
                                .transfer =
                                    texture->srgb ? MULTUM_TRANSFER_SRGB : MULTUM_TRANSFER_LINEAR};
    if (texture->srgb && mt_is_float(format->sample))
        return MT_FAIL(call, ARGUMENT, "floats hold linear light; clear the texture's srgb");
    const multum_bake_options options = {
        .role = given->role,
        .filter = given->filter,
        .wrap_u = given->wrap_u,
        .wrap_v = given->wrap_v,
        .alpha = given->alpha == MULTUM_ALPHA_DATA ? MULTUM_ALPHA_DATA : MULTUM_ALPHA_AUTO};
    mt_plan plan;
    if (!mt_make_plan(call, &picture, NULL, &options, &plan))
        return false;
    plan.shape = *texture;
    start_report(&plan, report);
    return mt_build_levels(call, &plan, &picture.image, texture, report);
}

multum_status multum_generate_levels(multum_context *context, multum_texture *texture,
                                     const multum_bake_options *options,
                                     multum_bake_report *report) {
    mt_call call;
    multum_bake_report unwanted;
    if (mt_begin(&call, context) && mt_check_bake_options(&call, options) &&
        mt_check_texture(&call, texture))
        generate_levels(&call, texture, options ? options : &(multum_bake_options){0},
                        report ? report : &unwanted);
    return mt_end(&call);
}
