/* The passes first run on the whole atlas, which settles the texels that are mixed, and coverage,
 * which heeds the regions itself. Then the others run on each piece of a region, cropped so that
 * nothing else is in sight. A crop cannot halve as an odd side does, so there the regions take
 * turns on the whole instead, those that are far enough apart together. */
#include "bake/atlas_passes.h"

#include "bake/mips/channels.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/remap.h"

/* Crops go on past the last level apart while together they are at most this many atlases. */
enum { CROPS_PER_ATLAS = 3 };

typedef struct passes {
    const mt_levels *levels;
    const mt_regions *regions;
    mt_base base; /* without coverage */
    int depth;    /* the last level that is made region by region */
} passes;

bool mt_needs_atlas_passes(const mt_levels *levels) {
    const mt_plan *plan = levels->base->plan;
    return levels->pyramid.count > 1 &&
           (mt_passes_make_levels(plan) ||
            (mt_refines_channels(levels->base) && !mt_is_plain_color(levels)));
}

/* Releases the base's images if they are copies of `given`'s. */
static bool run_on(mt_call *call, const mt_base *given, const mt_base *base, mt_pyramid pyramid) {
    pyramid.levels[0] = base->image;
    if (mt_passes_make_levels(base->plan))
        mt_filter_levels(&(mt_levels){call, base, pyramid}, &(multum_bake_report){0});
    else
        mt_refine_channels(call, base, &pyramid);
    if (base->normals.data != given->normals.data)
        mt_release(call, base->normals.data);
    if (base->image.data != given->image.data)
        mt_release(call, base->image.data);
    return mt_ok(call);
}

/* Replaces an image that lies over `covered` with a copy whose other texels come from those. */
static bool fill_copy(mt_call *call, const mt_bitmap *covered, mt_wraps wraps, mt_image *image) {
    const mt_image from = *image;
    if (!from.data)
        return true;
    if (from.width == covered->width && from.height == covered->height)
        return mt_allocate_image(call, image) && mt_copy_image(call, &from, image) &&
               mt_fill_gutters(call, image, covered, NULL, wraps);
    mt_image map;
    const bool done =
        mt_make_remap(call, covered, NULL, wraps, &map) && mt_apply_remap(call, &map, &from, image);
    mt_release(call, map.data);
    return done;
}

static bool run_on_whole(const mt_levels *levels, const mt_regions *regions) {
    const mt_bitmap *covered = &regions->levels[0].covered;
    const mt_wraps wraps = mt_wraps_of(levels->pyramid.wrap_u, levels->pyramid.wrap_v);
    mt_base given = *levels->base;
    const bool is_filled = mt_plan_keeps_base(given.plan);
    if (is_filled)
        given.image = levels->level_0;
    mt_base base = given;
    mt_pyramid pyramid = levels->pyramid;
    pyramid.regions = regions;
    return (is_filled || fill_copy(levels->call, covered, wraps, &base.image)) &&
           fill_copy(levels->call, covered, wraps, &base.normals) &&
           run_on(levels->call, &given, &base, pyramid);
}

/* A box of level `from`, in an image of another size over it. */
static mt_box scale_box(mt_box box, const mt_region_level *from, const mt_image *to) {
    return (mt_box){box.left * to->width / from->width, box.top * to->height / from->height,
                    box.right * to->width / from->width, box.bottom * to->height / from->height};
}

static mt_box crop_of(const mt_region_level *level, const mt_piece *piece) {
    return mt_box_overlap(mt_box_grown(piece->box, MT_PASS_REACH),
                          level->regions[piece->region].bounds);
}

/* Copies a region's unshared texels within a box of a level. `from` and `to` start at its corner.
 */
static void copy_region(const mt_region_level *level, uint32_t region, mt_box box, mt_rows from,
                        mt_rows to) {
    const mt_region *own = &level->regions[region];
    const mt_box under = mt_pieces_under(own, mt_box_overlap(box, own->bounds));
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, own, column, row);
            const mt_box seen = mt_box_overlap(box, piece->box);
            if (!mt_box_is_empty(seen))
                mt_copy_piece(piece, seen, &level->shared,
                              mt_rows_from(from, seen.left - box.left, seen.top - box.top),
                              mt_rows_from(to, seen.left - box.left, seen.top - box.top));
        }
    }
}

/* A pyramid for the box `crop` of the last level, with a region's texels of `own` in it; or, once
 * the passes have run on it, those texels put back. */
static bool exchange_levels(mt_call *call, const passes *job, const mt_piece *piece, mt_box crop,
                            bool back, mt_pyramid *pyramid) {
    const mt_region_level *last = &job->regions->levels[job->depth];
    for (int i = 1; i <= job->depth; i++) {
        const mt_image *whole = &job->levels->pyramid.levels[i];
        const mt_box box = scale_box(crop, last, whole), own = scale_box(piece->box, last, whole);
        mt_image *part = &pyramid->levels[i];
        if (!back) {
            *part = mt_crop_to(*whole, box);
            if (!mt_allocate_image(call, part))
                return false;
            memset(part->data, 0, mt_image_bytes(part));
        }
        const mt_rows in_part =
                          mt_rows_from(mt_rows_of(part), own.left - box.left, own.top - box.top),
                      in_whole = mt_rows_from(mt_rows_of(whole), own.left, own.top);
        if (back || !mt_passes_make_levels(job->base.plan))
            copy_region(&job->regions->levels[i], piece->region, own, back ? in_part : in_whole,
                        back ? in_whole : in_part);
        if (back)
            mt_release(call, part->data);
    }
    return true;
}

static void run_on_crop(mt_call *call, void *argument, int index) {
    const passes *job = argument;
    const mt_region_level *last = &job->regions->levels[job->depth];
    const mt_piece *piece = &last->pieces[index];
    if (mt_box_is_empty(piece->box))
        return;
    const mt_box crop = crop_of(last, piece), box = scale_box(crop, last, &job->base.image);
    const mt_pyramid *whole = &job->levels->pyramid;
    mt_pyramid pyramid = {
        .count = job->depth + 1,
        .wrap_u = mt_box_width(crop) == last->width ? whole->wrap_u : MULTUM_WRAP_CLAMP,
        .wrap_v = mt_box_height(crop) == last->height ? whole->wrap_v : MULTUM_WRAP_CLAMP};
    mt_base given = job->base;
    given.image = mt_crop_to(given.image, box);
    if (given.normals.data)
        given.normals = mt_crop_to(given.normals, scale_box(crop, last, &given.normals));
    mt_base base = given;
    mt_bitmap covered;
    if (!mt_allocate_bitmap(call, given.image.width, given.image.height, &covered))
        return;
    const bool has_gutter =
        mt_mark_region(job->regions->levels, piece->region, box, &covered) < mt_box_area(box);
    if ((!has_gutter || (fill_copy(call, &covered, (mt_wraps){0}, &base.image) &&
                         fill_copy(call, &covered, (mt_wraps){0}, &base.normals))) &&
        exchange_levels(call, job, piece, crop, false, &pyramid) &&
        run_on(call, &given, &base, pyramid))
        exchange_levels(call, job, piece, crop, true, &pyramid);
    mt_release(call, covered.words);
}

/* Whether each texel of a level lies over whole texels of the base and of its normal map. */
static bool can_crop(const passes *job, int index) {
    const mt_region_level *level = &job->regions->levels[index];
    const mt_image *normals = &job->base.normals;
    for (const mt_region_level *l = job->regions->levels; l < level; l++)
        if (mt_halves_unevenly(l->width) || mt_halves_unevenly(l->height))
            return false;
    return normals->width % level->width == 0 && normals->height % level->height == 0;
}

static uint64_t texels_of_crops(const passes *job, int index) {
    const mt_region_level *level = &job->regions->levels[index];
    uint64_t texels = 0;
    for (const mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
        if (!mt_box_is_empty(p->box))
            texels += mt_box_area(scale_box(crop_of(level, p), level, &job->base.image));
    return texels;
}

static bool run_on_crops(passes *job, int last) {
    const mt_image *base = &job->base.image;
    while (job->depth < last && can_crop(job, job->depth + 1) &&
           texels_of_crops(job, job->depth + 1) <=
               CROPS_PER_ATLAS * (uint64_t)base->width * base->height)
        job->depth++;
    const size_t count = job->regions->levels[job->depth].piece_count;
    const uint64_t texels = texels_of_crops(job, job->depth) / count + 1;
    return !job->depth ||
           mt_run_tasks(job->levels->call,
                        (mt_tasks){"regions", (int)count, texels, texels * sizeof(float[16])},
                        run_on_crop, job);
}

static bool take_turn(const passes *job, const uint32_t *layers, uint32_t layer) {
    mt_call *call = job->levels->call;
    const mt_pyramid *whole = &job->levels->pyramid;
    const mt_region_level *last = &job->regions->levels[job->depth];
    mt_base base = job->base;
    mt_image map;
    if (!mt_make_remap(call, &job->regions->levels->covered, job->regions->levels, (mt_wraps){0},
                       &map))
        return false;
    for (const mt_piece *p = last->pieces; p < last->pieces + last->piece_count; p++)
        if (layers[p->region] == layer)
            mt_claim_support(job->regions, job->depth, p, &map);
    if (!mt_apply_remap(call, &map, &job->base.image, &base.image) ||
        (base.normals.data && !mt_apply_remap(call, &map, &job->base.normals, &base.normals)))
        return false;
    mt_release(call, map.data);
    mt_pyramid copy = {.count = job->depth + 1};
    for (int i = 1; i <= job->depth; i++) {
        copy.levels[i] = whole->levels[i];
        if (!mt_allocate_image(call, &copy.levels[i]) ||
            !mt_copy_image(call, &whole->levels[i], &copy.levels[i]))
            return false;
    }
    const bool done = run_on(call, &job->base, &base, copy);
    for (int i = job->depth; i > 0; i--) {
        const mt_region_level *level = &job->regions->levels[i];
        for (const mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
            if (layers[p->region] == layer)
                mt_write_piece(p, mt_piece_rows(mt_rows_of(&copy.levels[i]), p), &level->shared,
                               mt_rows_of(&whole->levels[i]));
        mt_release(call, copy.levels[i].data);
    }
    return done;
}

static bool take_turns(const passes *job) {
    mt_call *call = job->levels->call;
    uint32_t *layers = mt_allocate(call, job->regions->count * sizeof *layers);
    const uint32_t count =
        layers ? mt_group_distant_regions(call, job->regions, job->depth, layers) : 0;
    for (uint32_t layer = 0; layer < count && mt_ok(call); layer++)
        take_turn(job, layers, layer);
    mt_release(call, layers);
    return mt_ok(call);
}

bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions) {
    const int last = mt_min(regions->level_count, levels->pyramid.count) - 1;
    passes job = {levels, regions, *levels->base, mt_min(regions->last_apart, last)};
    mt_plan without_coverage = *levels->base->plan;
    for (int c = 0; c < 4; c++)
        if (without_coverage.options.channels[c] == MULTUM_MEANING_COVERAGE)
            without_coverage.options.channels[c] = MULTUM_MEANING_MEAN;
    job.base.plan = &without_coverage;
    if (!run_on_whole(levels, regions))
        return false;
    if (!mt_passes_make_levels(job.base.plan) && !mt_refines_channels(&job.base))
        return true;
    return !job.depth || can_crop(&job, job.depth) ? run_on_crops(&job, last) : take_turns(&job);
}
