#include "bake/atlas.h"

#include "bake/atlas_passes.h"
#include "bake/atlas_sources.h"
#include "base/memory.h"
#include "import/model/model.h"
#include "mip/atlas/fringe.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/opacity.h"
#include "mip/atlas/region_chain.h"
#include "mip/atlas/region_dilate.h"

#include <string.h>

struct mt_atlas {
    mt_regions regions;
    mt_bitmap rim; /* of UV islands: gutter that level 0 keeps */
    mt_region_chain chain;
    uint32_t opaque_count;
    mt_levels levels;
};

bool mt_check_atlas(mt_call *call, const multum_atlas *atlas) {
    const bool file = atlas->file.path || atlas->file.data, grid = atlas->columns || atlas->rows;
    if (file + grid + (atlas->rectangle_count > 0) > 1)
        return MT_FAIL(call, ARGUMENT, "regions come from one of --atlas, --grid and rectangles");
    if (grid && (!atlas->columns || !atlas->rows))
        return MT_FAIL(call, ARGUMENT, "a grid needs both columns and rows");
    if (atlas->file.data && atlas->file.path && mt_is_model(atlas->file.path))
        return MT_FAIL(call, ARGUMENT, "a model is read from disk; give its path alone");
    if ((uint64_t)atlas->columns * atlas->rows > MT_MAX_REGIONS ||
        atlas->rectangle_count > MT_MAX_REGIONS)
        return MT_FAIL(call, LIMIT, "an atlas may have %d regions; split it", MT_MAX_REGIONS);
    return mt_require(call, atlas->rectangles || !atlas->rectangle_count, "the atlas's rectangles");
}

bool mt_load_atlas(mt_call *call, const mt_base *base, mt_atlas **loaded,
                   multum_bake_report *report) {
    mt_atlas *atlas = *loaded = mt_allocate(call, sizeof *atlas);
    mt_region_boxes parts;
    if (!atlas || !mt_find_region_boxes(call, base, &parts, &atlas->rim) ||
        !mt_make_regions(call, &parts, base->image.width, base->image.height, &atlas->regions))
        return false;
    mt_release(call, parts.boxes);
    if (atlas->rim.words)
        mt_keep_painted_fringe(&base->image, &atlas->regions.levels[0].covered, &atlas->rim);
    const mt_plan *plan = base->plan;
    report->regions = atlas->regions.count;
    report->last_level_apart = mt_clamp(atlas->regions.last_apart - (int)plan->first_level, -1,
                                        (int)plan->shape.level_count - 1);
    return true;
}

/* The chain for opaque alpha comes first, and rounds differently. So that one region cannot sway
 * another, each that is opaque gets it, and the other chain is asked for if any is not. */
static bool make_chain(void *user, const mt_chain *chain, unsigned *findings) {
    mt_atlas *atlas = user;
    mt_call *call = atlas->levels.call;
    mt_region_chain *job = &atlas->chain;
    const bool for_opaque = chain->recoding.load.planes < chain->recoding.load.channels;
    job->chain = *chain;
    if (mt_passes_make_levels(atlas->levels.base->plan)) {
        *findings = MT_SAW_OUT_OF_RANGE; /* perhaps */
        return true;
    }
    job->chain.ignores_alpha = true;
    if (for_opaque) {
        job->opaque_chain = job->chain;
        *findings = MT_SAW_TRANSLUCENT;
        if (!mt_find_opaque_regions(call, &chain->source, &atlas->regions, &atlas->opaque_count) ||
            atlas->opaque_count < atlas->regions.count)
            return mt_ok(call);
    }
    if (atlas->levels.weighting == MT_WEIGHT_IN_PLANES &&
        !mt_allocate_image(call, &job->region_means))
        return false;
    const bool done = mt_make_region_chain(call, job, findings);
    *findings = for_opaque
                    ? *findings & MT_SAW_OUT_OF_RANGE
                    : *findings | MT_SAW_TRANSLUCENT | (atlas->opaque_count ? MT_SAW_VISIBLE : 0);
    /* No filter reads the rim. */
    *findings |= atlas->rim.words ? MT_SAW_OUT_OF_RANGE : 0;
    return done;
}

static const mt_image *level_at(const mt_levels *levels, int index) {
    return index ? &levels->pyramid.levels[index] : &levels->level_0;
}

static bool fill_gutters(const mt_atlas *atlas, int index) {
    const mt_levels *levels = &atlas->levels;
    return index >= atlas->regions.level_count || !level_at(levels, index)->data ||
           mt_fill_gutters(levels->call, level_at(levels, index),
                           &atlas->regions.levels[index].covered,
                           !index && atlas->rim.words ? &atlas->rim : NULL,
                           mt_wraps_of(levels->pyramid.wrap_u, levels->pyramid.wrap_v));
}

/* Spreads hidden colour and fills the gutters, from the last level up. */
static bool finish_levels(const mt_atlas *atlas) {
    const mt_levels *levels = &atlas->levels;
    const mt_region_level *base = atlas->regions.levels;
    mt_dilation level;
    const size_t work = (size_t)base->width * (size_t)base->height +
                        (mt_plan_dilation(levels, 0, &level) ? base->texel_count : 0);
    bool done = mt_start_stage(levels->call, "gutters", work * 4 / 3);
    const int last = mt_passes_make_levels(levels->base->plan) ? 0 : levels->pyramid.count - 1;
    for (int i = last; done && i >= 0; i--) {
        if (mt_plan_dilation(levels, i, &level))
            done = i > atlas->regions.last_apart
                       ? fill_gutters(atlas, i) && mt_dilate(levels->call, &level)
                       : mt_dilate_in_regions(levels->call, &atlas->regions, i, &level,
                                              &atlas->chain.region_means);
        done = done && fill_gutters(atlas, i);
    }
    return done;
}

static bool run_passes(const mt_atlas *atlas) {
    if (!mt_needs_atlas_passes(&atlas->levels))
        return true;
    bool done = mt_run_atlas_passes(&atlas->levels, &atlas->regions);
    for (int i = 1; done && i < atlas->levels.pyramid.count; i++)
        done = fill_gutters(atlas, i);
    return done;
}

bool mt_build_atlas_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                           const multum_texture *plain, multum_bake_report *report) {
    mt_levels *levels = &atlas->levels;
    atlas->opaque_count = 0;
    atlas->chain = (mt_region_chain){
        &atlas->regions,
        .region_means = {.width = (int)atlas->regions.count, .height = 1, .format = plain->format}};
    if (!mt_start_levels(call, base, plain, 1, levels))
        return false;
    levels->make_chain = make_chain, levels->user = atlas;
    const bool done = mt_filter_levels(levels, report) && mt_fill_level_0(levels, report) &&
                      finish_levels(atlas) && run_passes(atlas);
    mt_release(call, atlas->chain.region_means.data);
    mt_end_levels(levels);
    mt_release_regions(call, &atlas->regions);
    mt_release(call, atlas->rim.words);
    mt_release(call, atlas);
    return done;
}
