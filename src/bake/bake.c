/* The pipeline: input -> base -> levels -> blocks. */
#include "bake/bake.h"

#include "bake/atlas.h"
#include "bake/compress.h"
#include "bake/mips/levels.h"
#include "base/memory.h"

static bool find_regions(mt_call *call, mt_base *base, mt_atlas **atlas,
                         multum_bake_report *report) {
    *atlas = NULL;
    if (mt_atlas_is_given(&base->plan.options.atlas) && !mt_load_atlas(call, base, atlas, report))
        return false;
    report->texture = mt_shape_of(&base->plan.shape);
    return true;
}

static bool fill_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                        const multum_texture *plain, multum_bake_report *report) {
    return atlas ? mt_build_atlas_levels(call, base, atlas, plain, report)
                 : mt_build_levels(call, base, plain, report);
}

bool mt_bake(mt_call *call, const multum_input *input, const multum_bake_options *options,
             mt_output *ktx2, multum_texture *texture, multum_bake_report *report) {
    mt_base base;
    mt_atlas *atlas;
    if (!mt_load_base(call, input, options, ktx2, &base, report) ||
        !find_regions(call, &base, &atlas, report))
        return false;
    const bool adopt = mt_base_is_level_0(&base);
    multum_texture plain = mt_plain_shape(call, &base.plan);
    if (!mt_allocate_levels(call, &plain, adopt))
        return false;
    if (adopt)
        plain.levels[0].data = base.image.data, base.memory = NULL;
    if (!fill_levels(call, &base, atlas, &plain, report))
        return false;
    if (ktx2 && report->color_spread)
        ktx2->written_ahead = (mt_extent){0};
    mt_release_base(call, &base);
    return mt_compress(call, &base.plan, &plain, texture, report);
}

static multum_status bake_to_memory(multum_context *context, const multum_input *input,
                                    const char *needs, const multum_bake_options *options,
                                    multum_texture *texture, multum_bake_report *report) {
    mt_call call;
    multum_texture result;
    multum_bake_report unwanted;
    const bool done = mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
                      mt_check_bake_options(&call, options) &&
                      mt_require(&call, mt_input_is_given(input), needs) &&
                      mt_bake(&call, input, options, NULL, &result, report ? report : &unwanted);
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

multum_status multum_bake_source(multum_context *context, const multum_source *source,
                                 const multum_bake_options *options, multum_texture *texture,
                                 multum_bake_report *report) {
    const multum_input input = {.source = source ? *source : (multum_source){0}};
    return bake_to_memory(context, &input, "a path or bytes to read", options, texture, report);
}

multum_status multum_bake(multum_context *context, const multum_image *image,
                          const multum_bake_options *options, multum_texture *texture,
                          multum_bake_report *report) {
    const multum_input input = {.image = image ? *image : (multum_image){0}};
    return bake_to_memory(context, &input, "an image with texels", options, texture, report);
}

static bool generate_levels(mt_call *call, const multum_texture *texture,
                            const multum_bake_options *options, multum_bake_report *report) {
    const mt_format *format = mt_format_of(texture->format);
    if (format->family != MT_FAMILY_PLAIN || !mt_is_single_2d(texture))
        return MT_FAIL(
            call, ARGUMENT,
            "levels are generated for one 2D image in a format such as rgba8; use multum_bake");
    if (texture->srgb && mt_is_float(format->sample))
        return MT_FAIL(call, ARGUMENT, "floats hold linear light; clear the texture's srgb");
    mt_base base;
    mt_atlas *atlas;
    return mt_view_base(call, texture, options, &base, report) &&
           find_regions(call, &base, &atlas, report) &&
           fill_levels(call, &base, atlas, texture, report);
}

multum_status multum_generate_levels(multum_context *context, multum_texture *texture,
                                     const multum_bake_options *options,
                                     multum_bake_report *report) {
    mt_call call;
    multum_bake_report unwanted;
    if (mt_begin(&call, context) && mt_check_bake_options(&call, options) &&
        mt_check_texture(&call, texture))
        generate_levels(&call, texture, options, report ? report : &unwanted);
    return mt_end(&call);
}
