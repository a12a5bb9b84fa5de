#include "bake/mips/solid.h"

#include "bake/mips/channels.h"
#include "bake/mips/levels.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/dilate.h"
#include "mip/solid/cube_chain.h"
#include "mip/solid/volume_chain.h"
#include "mip/solid/volume_pick.h"
#include "texture/stack.h"

bool mt_store_unfiltered(mt_call *call, const mt_base *given, mt_image level,
                         multum_bake_report *report) {
    mt_base base = *given;
    base.plan.first_level = 0;
    const mt_levels levels = {call,
                              &base,
                              {.levels = {base.image}, .count = 1},
                              level,
                              .weighting = base.plan.recoding.weighting};
    return mt_fill_level_0(&levels, report);
}

bool mt_load_own_normals(mt_call *call, const multum_input *normal, mt_base *base) {
    multum_bake_report unwanted;
    base->plan.options.normal = *normal;
    return mt_finish_base(call, base, &unwanted);
}

static bool hides_color(const mt_levels *levels) {
    return levels->weighting == MT_WEIGHT_IN_PLANES && levels->findings & MT_SAW_TRANSLUCENT;
}

/* Cubes */

static bool make_cube_chain(void *call, const mt_chain *chain, unsigned *findings) {
    return mt_make_cube_chain(call, chain, findings);
}

typedef struct cube {
    mt_levels first_face; /* whose images are stacks */
    const multum_input *const *normals;
    bool faces_stand_alone;
    multum_bake_report reports[6];
} cube;

static void finish_face(mt_call *call, void *argument, int face) {
    cube *job = argument;
    mt_levels levels = job->first_face;
    mt_base base = *levels.base;
    levels.call = call, levels.base = &base, levels.make_chain = NULL;
    base.image = mt_stacked(base.image, face);
    levels.level_0 = mt_stacked(levels.level_0, face);
    for (int i = 0; i < levels.pyramid.count; i++)
        levels.pyramid.levels[i] = mt_stacked(levels.pyramid.levels[i], face);
    if ((!job->normals || mt_load_own_normals(call, job->normals[face], &base)) &&
        (!job->faces_stand_alone || mt_filter_levels(&levels, &job->reports[face])))
        mt_refine_levels(&levels, &job->reports[face]);
}

bool mt_build_cube(mt_call *call, const mt_base *base, const multum_input *const *normals,
                   const multum_texture *plain, multum_bake_report *report) {
    const multum_bake_options *options = &base->plan.options;
    /* Fitting normals cannot go on from carried planes, and tangent frames end at a seam anyway. */
    cube job = {.normals = normals,
                .faces_stand_alone =
                    options->role == MULTUM_ROLE_NORMAL && options->filter == MULTUM_FILTER_FIT};
    mt_levels *levels = &job.first_face;
    if (!mt_start_levels(call, base, plain, 1, levels))
        return false;
    levels->make_chain = make_cube_chain, levels->user = call;
    if (!job.faces_stand_alone && !mt_filter_levels(levels, report))
        return false;
    const mt_tasks faces = {"filter", 6, (uint64_t)base->image.width * (uint64_t)base->image.height,
                            .bytes = 2 * mt_image_bytes(&base->image)};
    mt_run_tasks(call, faces, finish_face, &job);
    for (int face = 0; face < 6; face++)
        mt_add_findings(report, &job.reports[face]);
    for (int i = 0; i < (int)plain->level_count && hides_color(levels) && mt_ok(call); i++)
        mt_dilate_across_seams(call, mt_level_image(plain, (uint32_t)i));
    mt_end_levels(levels);
    return mt_ok(call);
}

/* Volumes */

typedef struct volume {
    mt_levels levels; /* whose images are stacks */
    int depth;
    multum_wrap wrap_w;
} volume;

static int depth_of(const volume *v, int level) {
    return (int)mt_level_side((uint32_t)v->depth, (uint32_t)level);
}

static bool make_volume_chain(void *user, const mt_chain *chain, unsigned *findings) {
    const volume *v = user;
    /* The filter treats the ends of the depth as it does any edge. */
    mt_levels sideways = v->levels;
    sideways.pyramid.wrap_u = v->wrap_w;
    return mt_make_volume_chain(v->levels.call, chain, v->depth, mt_plan_chain(&sideways).wrap_u,
                                findings);
}

/* Within each slice, and then between them. */
static bool spread_through(const volume *v, int i, mt_dilation level) {
    const mt_levels *levels = &v->levels;
    const mt_image stack = level.image, parents = level.parent;
    const int depth = depth_of(v, i);

    for (int z = 0; z < depth && mt_ok(levels->call); z++) {
        level.image = mt_stacked(stack, z);
        level.parent = mt_stacked(parents, mt_min(z / 2, depth_of(v, i + 1) - 1));
        mt_dilate(levels->call, &level);
    }
    level.parent = (mt_image){0}, level.wrap_v = v->wrap_w;
    for (int y = 0; y < stack.height && depth > 1 && mt_ok(levels->call); y++) {
        level.image = mt_cross_section(stack, depth, y);
        mt_dilate(levels->call, &level);
    }
    return mt_ok(levels->call);
}

bool mt_build_volume(mt_call *call, const mt_base *base, int depth, multum_wrap wrap_w,
                     const multum_texture *plain, multum_bake_report *report) {
    volume v = {.depth = depth, .wrap_w = wrap_w};
    const mt_levels *levels = &v.levels;
    mt_base whole = *base;
    whole.image = mt_whole_stack(base->image, depth);
    if (!mt_start_levels(call, base, plain, (uint32_t)depth, &v.levels))
        return false;
    v.levels.make_chain = make_volume_chain, v.levels.user = &v;
    if (!mt_filter_levels(&v.levels, report) ||
        (levels->level_0.data &&
         !mt_store_unfiltered(call, &whole, mt_whole_stack(levels->level_0, depth), report)))
        return false;
    report->color_spread |= hides_color(levels) && levels->findings & MT_SAW_HIDDEN;
    mt_dilation level;
    for (int i = levels->pyramid.count - 1; i >= 0 && mt_plan_dilation(levels, i, &level); i--)
        if (!spread_through(&v, i, level))
            return false;
    mt_pick_volume_levels(call, &levels->pyramid, depth, base->plan.options.channels);
    mt_end_levels(levels);
    return mt_ok(call);
}
