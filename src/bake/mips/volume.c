/* A volume is filtered along all three axes at once. Its hidden colour is dilated within each slice
 * and then between them. It keeps no coverage and widens no roughness. */
#include "bake/mips/volume.h"

#include "bake/mips/levels.h"
#include "mip/dilate.h"
#include "mip/solid/volume_chain.h"
#include "mip/solid/volume_pick.h"
#include "texture/stack.h"

typedef struct volume {
    mt_levels levels; /* each of whose images is the first slice of its level */
    int depth;
} volume;

static int depth_of(const volume *job, int level) {
    return (int)mt_level_side((uint32_t)job->depth, (uint32_t)level);
}

static bool make_volume_chain(void *user, const mt_chain *chain, unsigned *findings) {
    const volume *job = user;
    const mt_plan *plan = job->levels.base->plan;
    return mt_make_volume_chain(job->levels.call, chain, job->depth,
                                mt_filter_wrap(plan, plan->wrap_w), findings);
}

static bool dilate_level(const volume *job, int level, mt_dilation dilation) {
    mt_call *call = job->levels.call;
    const mt_image slices = dilation.image;
    const mt_image parents = dilation.parent;
    const int depth = depth_of(job, level);
    for (int z = 0; z < depth && mt_ok(call); z++) {
        dilation.image = mt_stacked(slices, z);
        dilation.parent = mt_stacked(parents, mt_min(z / 2, depth_of(job, level + 1) - 1));
        mt_dilate(call, &dilation);
    }
    dilation.parent = (mt_image){0};
    dilation.wrap_v = job->levels.base->plan->wrap_w;
    for (int y = 0; y < slices.height && depth > 1 && mt_ok(call); y++) {
        dilation.image = mt_cross_section(slices, depth, y);
        mt_dilate(call, &dilation);
    }
    return mt_ok(call);
}

bool mt_build_volume(mt_call *call, const mt_base *base, int depth, const multum_texture *plain,
                     multum_bake_report *report) {
    volume job = {.depth = depth};
    mt_levels *levels = &job.levels;
    if (!mt_start_levels(call, base, plain, (uint32_t)depth, levels))
        return false;
    levels->make_chain = make_volume_chain;
    levels->user = &job;
    if (!mt_filter_levels(levels, report))
        return false;
    if (levels->level_0.data && !mt_store_unfiltered(call, base, levels->level_0, depth, report))
        return false;
    report->color_spread |= mt_may_hide_color(levels) && levels->findings & MT_SAW_HIDDEN;
    mt_dilation dilation;
    for (int i = levels->pyramid.count - 1; i >= 0 && mt_plan_dilation(levels, i, &dilation); i--)
        if (!dilate_level(&job, i, dilation))
            return false;
    mt_pick_volume_levels(call, &levels->pyramid, depth, base->plan->options.channels);
    mt_end_levels(levels);
    return mt_ok(call);
}
