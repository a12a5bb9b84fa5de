/* Each given level becomes a base (base.c). If there are several, they are stored as they are. The
 * other levels are filtered from the last of them, with each layer as a task of its own: a 2D image
 * by levels.c, an atlas by ../atlas.c, a cube by cube.c and a volume by volume.c. */
#include "bake/mips/mips.h"

#include "bake/atlas.h"
#include "bake/load/normal_map.h"
#include "bake/mips/cube.h"
#include "bake/mips/levels.h"
#include "bake/mips/volume.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/stack.h"

#include <string.h>

typedef struct layer_job {
    const mt_stack *stack;
    mt_base base;         /* the last given level */
    multum_texture plain; /* the levels that are made from it */
    mt_atlas *atlas;      /* already loaded, if there is only one layer */
    multum_bake_report *report;
    mt_mutex report_lock;
} layer_job;

static multum_texture layer_of(const multum_texture *texture, int layer) {
    multum_texture one = *texture;
    for (uint32_t i = 0; i < one.level_count && texture->layers > 1; i++) {
        one.levels[i].size /= texture->layers;
        one.levels[i].data = (uint8_t *)one.levels[i].data + (size_t)layer * one.levels[i].size;
    }
    one.layers = 1;
    return one;
}

/* Gives the normal map of each of a layer's faces. False if the layer has none of its own. */
static bool find_own_normals(const layer_job *job, int layer, const multum_input *normals[6]) {
    const mt_stack *stack = job->stack;
    const mt_stack_layout *layout = &stack->layout;
    if (!mt_has_own_normals(stack->request) || !mt_plan_widens(job->base.plan))
        return false;
    const mt_source *faces =
        &stack->sources[layout->starts[layout->level_count - 1] + layer * layout->faces];
    for (int face = 0; face < layout->faces; face++)
        normals[face] = &stack->request->assembly.normals[faces[face].index];
    return true;
}

static bool build_2d(mt_call *call, const mt_base *base, mt_atlas *atlas,
                     const multum_texture *plain, multum_bake_report *report) {
    if (!mt_atlas_is_given(&base->plan->options.atlas))
        return mt_build_levels(call, base, plain, report);
    if (!atlas && !mt_load_atlas(call, base, &atlas, report))
        return false;
    return mt_build_atlas_levels(call, base, atlas, plain, report);
}

static void build_layer(mt_call *call, void *argument, int layer) {
    layer_job *job = argument;
    const mt_stack_layout *layout = &job->stack->layout;
    const multum_texture plain = layer_of(&job->plain, layer);
    const multum_input *normals[6] = {0};
    const bool has_own_normals = find_own_normals(job, layer, normals);
    mt_base base = job->base;
    base.image = mt_stacked(base.image, layer * layout->faces);
    multum_bake_report report = {0};
    if (layout->faces > 1) {
        mt_build_cube(call, &base, has_own_normals ? normals : NULL, &plain, &report);
    } else if (layout->depth > 1) {
        const int depth = mt_images_on_level(layout, layout->level_count - 1);
        mt_build_volume(call, &base, depth, &plain, &report);
    } else if (!has_own_normals || mt_attach_own_normals(call, normals[0], &base)) {
        build_2d(call, &base, job->atlas, &plain, &report);
    }
    mt_lock(&job->report_lock);
    mt_add_findings(job->report, &report);
    mt_unlock(&job->report_lock);
}

/* Makes the levels that were not given, from the last that was. A lone base also gives level 0. */
static bool build_layers(mt_call *call, const mt_stack *stack, const mt_base *last_base,
                         mt_atlas *atlas, const multum_texture *plain, multum_bake_report *report) {
    const mt_stack_layout *layout = &stack->layout;
    const int last_given = layout->level_count - 1;
    const int first_kept = (int)last_base->plan->first_level;
    const int first_made = last_given ? mt_max(first_kept, last_given + 1) : first_kept;
    const int stored = first_made - first_kept;
    if (stored >= (int)plain->level_count)
        return true;
    /* What the last given level holds was counted when it was stored. */
    multum_bake_report counted_already = {0};
    layer_job job = {.stack = stack,
                     .base = *last_base,
                     .plain = *plain,
                     .atlas = layout->layers == 1 ? atlas : NULL,
                     .report = last_given ? &counted_already : report,
                     .report_lock = MT_UNLOCKED};
    job.base.first_level = (uint32_t)(first_made - last_given);
    job.plain.level_count -= (uint32_t)stored;
    memcpy(job.plain.levels, plain->levels + stored, job.plain.level_count * sizeof(multum_level));
    const mt_image *image = &last_base->image;
    const uint64_t faces = (uint64_t)layout->faces;
    const mt_tasks layers = {.stage = "filter",
                             .count = layout->layers,
                             .texels = faces * (uint64_t)image->width * (uint64_t)image->height,
                             .bytes = 2 * faces * mt_image_bytes(image)};
    return mt_run_tasks(call, layers, build_layer, &job);
}

static bool store_given_levels(mt_call *call, const mt_stack_layout *layout, const mt_base *bases,
                               const multum_texture *plain, multum_bake_report *report) {
    const int first = (int)bases->plan->first_level;
    const int end = mt_min(layout->level_count, first + (int)plain->level_count);
    for (int i = first; i < end; i++)
        if (!mt_store_unfiltered(call, &bases[i], mt_level_image(plain, (uint32_t)(i - first)),
                                 mt_images_on_level(layout, i), report))
            return false;
    return true;
}

/* Gives `plain` its shape and memory. The base's own memory becomes level 0 where it can. */
static bool allocate_plain(mt_call *call, mt_base *base, multum_texture *plain,
                           multum_bake_report *report) {
    const mt_plan *plan = base->plan;
    multum_texture shape = plan->shape;
    if (plan->options.atlas.stop_when_mixed) {
        memset(shape.levels, 0, sizeof shape.levels);
        shape.level_count = (uint32_t)mt_max(report->last_level_apart + 1, 1);
        if (!mt_layout(call, &shape))
            return false;
        report->texture = shape;
    }
    *plain = shape;
    plain->format = plan->recoding.to;
    const bool adopts = mt_base_is_stored(base) && base->memory && base->image.pitch > 0;
    if (!mt_layout(call, plain) || !mt_allocate_levels(call, plain, adopts ? 1 : 0))
        return false;
    if (adopts) {
        plain->levels[0].data = base->image.data;
        base->memory = NULL;
    }
    return true;
}

bool mt_make_mips(mt_call *call, const mt_stack *stack, const mt_plan *plan, multum_texture *plain,
                  multum_bake_report *report) {
    const int given = stack->layout.level_count;
    mt_base bases[MULTUM_MAX_LEVELS];
    for (int i = 0; i < given; i++)
        if (!mt_make_base(call, stack, plan, i, &bases[i], report))
            return false;
    mt_base *last = &bases[given - 1];
    if (!mt_attach_shared_normals(call, stack, last, report))
        return false;
    mt_atlas *atlas = NULL;
    if (mt_atlas_is_given(&plan->options.atlas) && !mt_load_atlas(call, last, &atlas, report))
        return false;

    if (stack->request->in_place)
        *plain = *stack->request->in_place;
    else if (!allocate_plain(call, &bases[0], plain, report))
        return false;
    if (given > 1 && !store_given_levels(call, &stack->layout, bases, plain, report))
        return false;
    if (!build_layers(call, stack, last, atlas, plain, report))
        return false;
    for (int i = 0; i < given; i++)
        mt_release_base(call, &bases[i]);
    return true;
}
