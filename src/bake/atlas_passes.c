/* These passes make each texel from the base's texels under it. So they are given a base in which,
 * down to the last level apart, everything under a region's texels is the region's own. On odd
 * sides neighbours have some texels in common, and take turns. */
#include "bake/atlas_passes.h"

#include "bake/channels.h"
#include "base/memory.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/stand_ins.h"

typedef struct passes {
    const mt_levels *levels;
    const mt_regions *regions;
    int last_apart;   /* within the pyramid */
    uint32_t *layers; /* of each region; NULL if all are in layer 0 */
} passes;

enum { NO_LAYER = -1 };

static bool fits_normals(const mt_plan *plan) {
    return plan->options.role == MULTUM_ROLE_NORMAL && plan->options.filter == MULTUM_FILTER_FIT;
}

bool mt_needs_atlas_passes(const mt_levels *levels) {
    const mt_plan *plan = &levels->base->plan;

    return levels->pyramid.count > 1 &&
           (fits_normals(plan) || (mt_refines_channels(plan) && !mt_is_plain_color(levels)));
}

static bool is_in_layer(const passes *job, const mt_piece *piece, int layer) {
    return layer == (job->layers ? (int)job->layers[piece->region] : 0);
}

static bool run_on(const mt_levels *levels, const mt_base *base, mt_pyramid pyramid) {
    pyramid.levels[0] = base->image;
    if (!fits_normals(&base->plan))
        return mt_refine_channels(levels->call, base, &pyramid);
    mt_levels whole = {levels->call, base, pyramid, .weighting = levels->weighting};
    return mt_filter_levels(&whole, &(multum_bake_report){0});
}

static bool run_layer(const passes *job, int layer, const mt_pyramid *pyramid) {
    mt_call *call = job->levels->call;
    const mt_base *given = job->levels->base;
    const mt_region_level *apart = &job->regions->levels[job->last_apart];
    mt_base base = *given;
    mt_image map;
    if (!mt_map_stand_ins(call, job->regions, mt_wraps_of(pyramid->wrap_u, pyramid->wrap_v), &map))
        return false;
    for (size_t i = 0; job->last_apart && i < apart->piece_count; i++)
        if (is_in_layer(job, &apart->pieces[i], layer))
            mt_claim_stand_ins(job->regions, job->last_apart, &apart->pieces[i], &map);
    if (!mt_apply_stand_ins(call, &map, &given->image, &base.image) ||
        (given->normals.data && !mt_apply_stand_ins(call, &map, &given->normals, &base.normals)))
        return false;
    mt_release(call, map.data);
    const bool done = run_on(job->levels, &base, *pyramid);
    mt_release(call, base.normals.data);
    mt_release(call, base.image.data);
    return done;
}

/* Runs on a copy of the levels apart, and keeps only the layer's regions of that. */
static bool take_turn(const passes *job, int layer) {
    mt_call *call = job->levels->call;
    const mt_pyramid *pyramid = &job->levels->pyramid;
    mt_pyramid copy = *pyramid;
    copy.count = layer == NO_LAYER ? pyramid->count : job->last_apart + 1;
    for (int i = 1; i <= job->last_apart; i++)
        if (!mt_allocate_image(call, &copy.levels[i]) ||
            !mt_copy_image(call, &pyramid->levels[i], &copy.levels[i]))
            return false;
    const bool done = run_layer(job, layer, &copy);
    for (int i = job->last_apart; i > 0; i--) {
        const mt_region_level *level = &job->regions->levels[i];
        for (const mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
            if (is_in_layer(job, p, layer))
                mt_write_piece(p, mt_piece_rows(mt_rows_of(&copy.levels[i]), p), &(mt_bitmap){0},
                               mt_rows_of(&pyramid->levels[i]));
        mt_release(call, copy.levels[i].data);
    }
    return done;
}

/* Coverage weighs a texel against those around it, so it wants the gutters as they are drawn. */
static bool keep_coverage(const mt_levels *levels, const mt_regions *regions) {
    mt_base base = *levels->base;
    if (base.image.data == levels->level_0.data)
        return run_on(levels, &base, levels->pyramid);
    const bool done =
        mt_allocate_image(levels->call, &base.image) &&
        mt_copy_image(levels->call, &levels->base->image, &base.image) &&
        mt_fill_gutters(levels->call, &base.image, &regions->levels[0].covered, NULL,
                        mt_wraps_of(levels->pyramid.wrap_u, levels->pyramid.wrap_v)) &&
        run_on(levels, &base, levels->pyramid);
    mt_release(levels->call, base.image.data);
    return done;
}

bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions) {
    if (levels->base->plan.options.role == MULTUM_ROLE_CUTOUT)
        return keep_coverage(levels, regions);
    passes job = {levels, regions, mt_min(regions->last_apart, levels->pyramid.count - 1)};
    if (!mt_supports_overlap(regions, job.last_apart))
        return run_layer(&job, 0, &levels->pyramid);
    job.layers = mt_allocate(levels->call, regions->count * sizeof *job.layers);
    const int count =
        job.layers ? mt_sort_into_layers(levels->call, regions, job.last_apart, job.layers) : 0;
    /* A turn with no layer makes the mixed levels, from a base that has lost no region's texels. */
    for (int layer = NO_LAYER; layer < count && mt_ok(levels->call); layer++)
        take_turn(&job, layer);
    mt_release(levels->call, job.layers);
    return mt_ok(levels->call);
}
