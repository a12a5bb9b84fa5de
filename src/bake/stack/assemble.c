/* The pipeline for several inputs: sources -> given levels -> the rest, layer by layer -> blocks.
 */
#include "bake/stack/assemble.h"

#include "bake/atlas.h"
#include "bake/compress.h"
#include "bake/files.h"
#include "bake/mips/levels.h"
#include "bake/mips/solid.h"
#include "bake/stack/sources.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "container/write.h"
#include "texture/stack.h"

#include <string.h>

typedef struct generation {
    const mt_sources *sources;
    mt_base base;         /* the last given level */
    multum_texture plain; /* the levels that are made from it */
    mt_atlas *atlas;      /* already loaded for a lone layer */
    multum_bake_report *report;
    mt_mutex lock;
} generation;

static multum_texture layer_of(const multum_texture *texture, int layer) {
    multum_texture one = *texture;
    for (uint32_t i = 0; i < one.level_count; i++) {
        one.levels[i].size /= texture->layers;
        one.levels[i].data = (uint8_t *)one.levels[i].data + (size_t)layer * one.levels[i].size;
    }
    one.layers = 1;
    return one;
}

static bool build_flat(mt_call *call, mt_base *base, mt_atlas *atlas, const multum_texture *plain,
                       multum_bake_report *report) {
    if (!mt_atlas_is_given(&base->plan.options.atlas))
        return mt_build_levels(call, base, plain, report);
    return (atlas || mt_load_atlas(call, base, &atlas, report)) &&
           mt_build_atlas_levels(call, base, atlas, plain, report);
}

static void generate_layer(mt_call *call, void *argument, int layer) {
    generation *job = argument;
    const mt_roster *roster = &job->sources->roster;
    const int last = roster->level_count - 1;
    const multum_texture plain = layer_of(&job->plain, layer);
    const multum_input *given =
        mt_plan_widens(&job->base.plan) ? job->sources->assembly->normals : NULL;
    const multum_input *normals[6] = {0};
    for (int face = 0; given && face < roster->faces; face++)
        normals[face] =
            &given[roster->entries[roster->starts[last] + layer * roster->faces + face].index];
    mt_base base = job->base;
    base.image = mt_stacked(base.image, layer * roster->faces);
    multum_bake_report report = {0};
    if (roster->faces > 1)
        mt_build_cube(call, &base, given ? normals : NULL, &plain, &report);
    else if (roster->depth > 1)
        mt_build_volume(call, &base, mt_images_on_level(roster, last), job->sources->wrap_w, &plain,
                        &report);
    else if (!given || mt_load_own_normals(call, normals[0], &base))
        build_flat(call, &base, job->atlas, &plain, &report);
    mt_lock(&job->lock);
    mt_add_findings(job->report, &report);
    mt_unlock(&job->lock);
}

static bool generate_levels(mt_call *call, const mt_sources *sources, mt_atlas *atlas,
                            const multum_texture *plain, multum_bake_report *report) {
    const int last = sources->roster.level_count - 1, first = (int)sources->base.plan.first_level;
    const int first_made = last ? mt_max(first, last + 1) : first, skipped = first_made - first;
    if (skipped >= (int)plain->level_count)
        return true;
    multum_bake_report counted_already = {0};
    generation job = {sources,    sources->base, *plain, atlas, last ? &counted_already : report,
                      MT_UNLOCKED};
    job.base.image = sources->stacks[last];
    job.base.plan.first_level = (uint32_t)(first_made - last);
    job.plain.level_count -= (uint32_t)skipped;
    memcpy(job.plain.levels, plain->levels + skipped, job.plain.level_count * sizeof(multum_level));
    const mt_image *image = &job.base.image;
    const mt_tasks layers = {"filter", sources->roster.layers,
                             (uint64_t)image->width * (uint64_t)image->height *
                                 (uint64_t)sources->roster.faces,
                             .bytes = 2 * mt_image_bytes(image) * (uint64_t)sources->roster.faces};
    return mt_run_tasks(call, layers, generate_layer, &job);
}

static bool store_given_levels(mt_call *call, const mt_sources *sources,
                               const multum_texture *plain, multum_bake_report *report) {
    const mt_roster *roster = &sources->roster;
    const int first = (int)sources->base.plan.first_level;
    const int end = mt_min(roster->level_count, first + (int)plain->level_count);
    for (int i = first; i < end && roster->level_count > 1; i++) {
        mt_base base = sources->base;
        const int images = mt_images_on_level(roster, i);
        base.image = mt_whole_stack(sources->stacks[i], images);
        if (!mt_store_unfiltered(
                call, &base, mt_whole_stack(mt_level_image(plain, (uint32_t)(i - first)), images),
                report))
            return false;
    }
    return true;
}

static bool assemble(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                     const multum_bake_options *options, multum_texture *texture,
                     multum_assembly_report *whole_report) {
    mt_sources sources;
    mt_base *base = &sources.base;
    multum_bake_report *report = &whole_report->bake;
    mt_atlas *atlas = NULL;
    if (!mt_load_sources(call, assembly, decoded, options, &sources, whole_report) ||
        (mt_atlas_is_given(&options->atlas) && !mt_load_atlas(call, base, &atlas, report)))
        return false;
    report->texture = mt_shape_of(&base->plan.shape);
    base->memory = sources.memory[0];
    const bool adopt = mt_base_is_level_0(base);
    multum_texture plain = mt_plain_shape(call, &base->plan);
    if (!mt_allocate_levels(call, &plain, adopt))
        return false;
    if (adopt)
        plain.levels[0].data = base->image.data, base->memory = NULL;
    if (!store_given_levels(call, &sources, &plain, report) ||
        !generate_levels(call, &sources, plain.layers == 1 ? atlas : NULL, &plain, report))
        return false;
    mt_release_base(call, base);
    for (int i = 1; i < sources.roster.level_count; i++)
        mt_release(call, sources.memory[i]);
    return mt_compress(call, &base->plan, &plain, texture, report);
}

static bool check_inputs(mt_call *call, const multum_assembly *assembly) {
    const bool is_pack = assembly->arrangement == MULTUM_ARRANGE_PACK;
    const size_t images = assembly->arrangement == MULTUM_ARRANGE_VOLUME ? MULTUM_MAX_SIDE
                          : assembly->arrangement == MULTUM_ARRANGE_CUBE ? 6 * MULTUM_MAX_LAYERS
                                                                         : MULTUM_MAX_LAYERS;
    if (assembly->given_levels > MULTUM_MAX_LEVELS || assembly->face_size > MULTUM_MAX_SIDE)
        return MT_FAIL(call, LIMIT, "the limits are %d levels and %d texels a side",
                       MULTUM_MAX_LEVELS, MULTUM_MAX_SIDE);
    if (is_pack && assembly->input_count > 4)
        return MT_FAIL(call, ARGUMENT, "a pack has at most 4 channels, not %zu",
                       assembly->input_count);
    if (assembly->input_count > images * (size_t)mt_max((int)assembly->given_levels, 1))
        return MT_FAIL(call, LIMIT, "%zu inputs are over the limit of %zu images; split them",
                       assembly->input_count, images);
    for (size_t i = 0; i < assembly->input_count && !is_pack; i++)
        if (!mt_input_is_given(&assembly->inputs[i]) ||
            (assembly->normals && !mt_input_is_given(&assembly->normals[i])))
            return MT_FAIL(call, ARGUMENT, "input %zu%s has no texels, path or bytes", i,
                           assembly->normals ? " or its normal map" : "");
    return true;
}

/* What is wrong with the combination, or NULL. */
static const char *find_conflict(const multum_assembly *assembly,
                                 const multum_bake_options *options) {
    const bool is_cube = assembly->arrangement == MULTUM_ARRANGE_CUBE,
               is_volume = assembly->arrangement == MULTUM_ARRANGE_VOLUME,
               is_pack = assembly->arrangement == MULTUM_ARRANGE_PACK;
    if ((unsigned)assembly->arrangement > MULTUM_ARRANGE_PACK ||
        (unsigned)assembly->wrap_w > MULTUM_WRAP_MIRROR)
        return "a field is outside its enum; start from a zeroed assembly";
    if (assembly->face_size && !is_cube)
        return "--face-size needs --cube";
    if (is_pack && (assembly->array || assembly->given_levels > 1 || assembly->normals))
        return "a pack is one image; leave out --array, --given-levels and any second --normal";
    if (mt_atlas_is_given(&options->atlas) && (is_cube || is_volume || assembly->given_levels > 1))
        return "an atlas cannot be a cube or a volume, or have given levels; leave --atlas or "
               "--grid out";
    if (is_cube && options->flip)
        return "a cube's faces are always stored top row first; leave --flip out";
    if (is_volume && assembly->array)
        return "no graphics API has arrays of volumes; leave --array out";
    if (is_volume && mt_input_is_given(&options->normal))
        return "roughness cannot be widened in a volume; leave --normal out";
    if (is_volume && options->filter == MULTUM_FILTER_FIT)
        return "the filter fit is for 2D images, not a volume; use kaiser or box";
    return NULL;
}

/* Checks the arguments, and gives the options that they come to. */
static bool prepare(mt_call *call, const multum_assembly *assembly,
                    const multum_bake_options *given, multum_bake_options *options) {
    *options = given ? *given : (multum_bake_options){0};
    if (!assembly || !assembly->inputs || !assembly->input_count)
        return mt_require(call, false, "an assembly with inputs");
    if (assembly->normals)
        options->normal = assembly->normals[0];
    if (assembly->arrangement == MULTUM_ARRANGE_PACK && !options->role)
        options->role = MULTUM_ROLE_DATA;
    const char *conflict = find_conflict(assembly, options);
    if (options->resize)
        conflict = "--resize is for a single image; make the inputs multiples of 4";
    return conflict ? MT_FAIL(call, ARGUMENT, "%s", conflict)
                    : mt_check_bake_options(call, options) && check_inputs(call, assembly);
}

bool mt_assemble(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                 const multum_bake_options *options, multum_texture *texture,
                 multum_assembly_report *report) {
    multum_bake_options settled;
    return prepare(call, assembly, options, &settled) &&
           assemble(call, assembly, decoded, &settled, texture, report);
}

multum_status multum_assemble(multum_context *context, const multum_assembly *assembly,
                              const multum_bake_options *options, multum_texture *texture,
                              multum_assembly_report *report) {
    mt_call call;
    multum_texture result;
    multum_assembly_report unwanted;
    const bool done =
        mt_begin(&call, context) && mt_require(&call, texture, "a texture to fill") &&
        mt_assemble(&call, assembly, NULL, options, &result, report ? report : &unwanted);
    return mt_end_with_texture(&call, done ? &result : NULL, texture);
}

typedef struct file_job {
    const multum_assembly *assembly;
    multum_assembly_report *report;
} file_job;

static bool assemble_for_file(mt_call *call, const void *argument,
                              const multum_bake_options *options, mt_output *ktx2,
                              multum_texture *texture, multum_bake_report *report) {
    (void)ktx2, (void)report;
    const file_job *job = argument;
    return assemble(call, job->assembly, NULL, options, texture, job->report);
}

static bool check_output(mt_call *call, const multum_assembly *assembly, const char *output) {
    for (size_t i = 0; i < assembly->input_count; i++)
        if (!mt_check_not_read(call, &assembly->inputs[i].source, output) ||
            (assembly->normals && !mt_check_not_read(call, &assembly->normals[i].source, output)))
            return false;
    call->subject = output;
    const bool is_one_image = assembly->arrangement == MULTUM_ARRANGE_PACK ||
                              (assembly->arrangement == MULTUM_ARRANGE_FLAT && !assembly->array);
    const multum_container container = mt_container_for(output);
    return is_one_image ||
           (container && container != MULTUM_CONTAINER_ASTC && !mt_holds_an_image(container)) ||
           MT_FAIL(call, ARGUMENT,
                   "an array, a cube or a volume is one file; end its name in .ktx2, .dds or .ktx");
}

multum_status multum_assemble_file(multum_context *context, const multum_assembly *assembly,
                                   const char *output, const multum_bake_options *options,
                                   multum_assembly_report *report) {
    mt_call call;
    multum_bake_options settled;
    multum_assembly_report unwanted;
    const file_job job = {assembly, report ? report : &unwanted};
    if (mt_begin(&call, context) && mt_require(&call, output, "an output") &&
        prepare(&call, assembly, options, &settled) && check_output(&call, assembly, output))
        mt_bake_to_file(&call, output, &settled, assemble_for_file, &job, &job.report->bake);
    return mt_end(&call);
}
