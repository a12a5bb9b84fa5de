/* Only the coverage pass knows about regions. The others are kept from bleeding by the choice of
 * what they are shown.
 *
 * 1. All the passes run on the whole atlas, with its gutters filled. That is final for coverage,
 *    for shared texels, and for the smallest levels.
 * 2. The other passes run again for each region, and only its unshared texels are kept. There are
 *    two ways to hide the other regions from them:
 *
 *    Crops. Each piece is cut out of level 0 with a border, and whatever in the crop is not the
 *    region's is filled from the region. This is the usual way.
 *
 *    Remaps. A crop of an odd side does not halve as the whole does. So then the passes run on the
 *    whole atlas again, once for each group of regions that are far apart, on a copy in which those
 *    regions have been grown over their neighbours (mip/atlas/remap.h). */
#include "bake/atlas_passes.h"

#include "bake/mips/channels.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/remap.h"

/* Deeper crops have wider borders. They go past the last level apart only while their total area is
 * at most this many times the atlas's. */
enum { CROPS_PER_ATLAS = 3 };

/* About what the passes allocate for each texel of a crop. */
enum { BYTES_PER_TEXEL = 64 };

typedef struct pass_job {
    const mt_levels *levels;
    const mt_regions *regions;
    mt_base base; /* with a plan that has no coverage channel */
    int depth;    /* the last level that step 2 makes */
} pass_job;

bool mt_needs_atlas_passes(const mt_levels *levels) {
    const mt_plan *plan = levels->base->plan;
    return levels->pyramid.count > 1 &&
           (mt_passes_make_levels(plan) ||
            (mt_refines_channels(levels->base) && !mt_is_plain_color(levels)));
}

static bool apply_passes(mt_call *call, const mt_base *base, mt_pyramid pyramid) {
    pyramid.levels[0] = base->image;
    if (!mt_passes_make_levels(base->plan))
        return mt_refine_channels(call, base, &pyramid);
    mt_levels levels = {.call = call, .base = base, .pyramid = pyramid};
    return mt_filter_levels(&levels, &(multum_bake_report){0});
}

/* Releases those of a base's images that are copies, and not the original's. */
static void release_copies(mt_call *call, const mt_base *base, const mt_base *original) {
    if (base->normals.data != original->normals.data)
        mt_release(call, base->normals.data);
    if (base->image.data != original->image.data)
        mt_release(call, base->image.data);
}

/* Replaces an image, if it has data, with a copy in which everything outside `covered` is filled
 * from inside. A normal map may have another size than the bitmap. */
static bool replace_with_filled(mt_call *call, const mt_bitmap *covered, mt_wraps wraps,
                                mt_image *image) {
    const mt_image original = *image;
    if (!original.data)
        return true;
    if (original.width == covered->width && original.height == covered->height)
        return mt_allocate_image(call, image) && mt_copy_image(call, &original, image) &&
               mt_fill_gutters(call, image, covered, NULL, wraps);
    mt_image remap;
    const bool done = mt_make_remap(call, covered, NULL, wraps, &remap) &&
                      mt_apply_remap(call, &remap, &original, image);
    mt_release(call, remap.data);
    return done;
}

/* Step 1. */
static bool run_on_whole_atlas(const mt_levels *levels, const mt_regions *regions) {
    mt_call *call = levels->call;
    const mt_bitmap *covered = &regions->levels[0].covered;
    const mt_wraps wraps = mt_wraps_of(levels->pyramid.wrap_u, levels->pyramid.wrap_v);
    /* If level 0 is stored unconverted, it is the base with its gutters already filled. */
    const bool is_filled = mt_plan_keeps_base(levels->base->plan);
    mt_base original = *levels->base;
    if (is_filled)
        original.image = levels->level_0;
    mt_base base = original;
    if (!is_filled && !replace_with_filled(call, covered, wraps, &base.image))
        return false;
    if (!replace_with_filled(call, covered, wraps, &base.normals))
        return false;
    mt_pyramid pyramid = levels->pyramid;
    pyramid.regions = regions;
    const bool done = apply_passes(call, &base, pyramid);
    release_copies(call, &base, &original);
    return done;
}

/* Step 2, by crops */

/* Scales a box of level `from` to an image of another size. */
static mt_box scale_box(mt_box box, const mt_region_level *from, const mt_image *to) {
    return (mt_box){.left = box.left * to->width / from->width,
                    .top = box.top * to->height / from->height,
                    .right = box.right * to->width / from->width,
                    .bottom = box.bottom * to->height / from->height};
}

/* A piece with the border that the passes read, within its region's bounds. */
static mt_box crop_around(const mt_region_level *level, const mt_piece *piece) {
    return mt_box_overlap(mt_box_grown(piece->box, MT_PASS_REACH),
                          level->regions[piece->region].bounds);
}

/* Copies a region's unshared texels in `box`. `from` and `to` start at that box's corner. */
static void copy_region(const mt_region_level *level, uint32_t region, mt_box box, mt_rows from,
                        mt_rows to) {
    const mt_region *shape = &level->regions[region];
    const mt_box under = mt_pieces_under(shape, mt_box_overlap(box, shape->bounds));
    for (int row = under.top; row < under.bottom; row++) {
        for (int column = under.left; column < under.right; column++) {
            const mt_piece *piece = mt_piece_at(level, shape, column, row);
            const mt_box overlap = mt_box_overlap(box, piece->box);
            if (mt_box_is_empty(overlap))
                continue;
            const int x = overlap.left - box.left;
            const int y = overlap.top - box.top;
            mt_copy_piece(piece, overlap, &level->shared, mt_rows_from(from, x, y),
                          mt_rows_from(to, x, y));
        }
    }
}

/* The part of the atlas that is cut out for one piece of the job's last level. */
typedef struct piece_crop {
    const mt_piece *piece;
    mt_box box;         /* on that last level */
    mt_pyramid pyramid; /* levels 1 to that one, in memory of their own */
} piece_crop;

typedef enum copy_direction { INTO_CROP, INTO_ATLAS } copy_direction;

/* Copies the region's texels that lie under the piece, on one level. */
static void copy_under_piece(const pass_job *job, const piece_crop *crop, int level,
                             copy_direction direction) {
    const mt_region_level *last = &job->regions->levels[job->depth];
    const mt_region_level *shapes = &job->regions->levels[level];
    const mt_image *whole = &job->levels->pyramid.levels[level];
    const mt_box outer = scale_box(crop->box, last, whole);
    const mt_box inner = scale_box(crop->piece->box, last, whole);
    const mt_rows in_crop = mt_rows_from(mt_rows_of(&crop->pyramid.levels[level]),
                                         inner.left - outer.left, inner.top - outer.top);
    const mt_rows in_atlas = mt_rows_from(mt_rows_of(whole), inner.left, inner.top);
    if (direction == INTO_CROP)
        copy_region(shapes, crop->piece->region, inner, in_atlas, in_crop);
    else
        copy_region(shapes, crop->piece->region, inner, in_crop, in_atlas);
}

/* Makes the crop's pyramid. It starts with the filtered texels, so that the channels which no pass
 * changes come back as they were. */
static bool cut_out_levels(mt_call *call, const pass_job *job, piece_crop *crop) {
    const mt_region_level *last = &job->regions->levels[job->depth];
    const mt_pyramid *whole = &job->levels->pyramid;
    crop->pyramid = (mt_pyramid){
        .count = job->depth + 1,
        .wrap_u = mt_box_width(crop->box) == last->width ? whole->wrap_u : MULTUM_WRAP_CLAMP,
        .wrap_v = mt_box_height(crop->box) == last->height ? whole->wrap_v : MULTUM_WRAP_CLAMP};
    for (int level = 1; level <= job->depth; level++) {
        mt_image *image = &crop->pyramid.levels[level];
        *image =
            mt_crop_to(whole->levels[level], scale_box(crop->box, last, &whole->levels[level]));
        if (!mt_allocate_image(call, image))
            return false;
        memset(image->data, 0, mt_image_bytes(image));
        if (!mt_passes_make_levels(job->base.plan))
            copy_under_piece(job, crop, level, INTO_CROP);
    }
    return true;
}

/* Makes `base`, the crop of level 0 at `box`, show nothing but one region. */
static bool isolate_region(mt_call *call, const mt_regions *regions, uint32_t region, mt_box box,
                           mt_base *base) {
    mt_bitmap own;
    if (!mt_allocate_bitmap(call, mt_box_width(box), mt_box_height(box), &own))
        return false;
    const bool fills_crop =
        mt_mark_region(&regions->levels[0], region, box, &own) == mt_box_area(box);
    if (!fills_crop && !(replace_with_filled(call, &own, (mt_wraps){0}, &base->image) &&
                         replace_with_filled(call, &own, (mt_wraps){0}, &base->normals)))
        return false;
    mt_release(call, own.words);
    return true;
}

static void run_on_crop(mt_call *call, void *argument, int index) {
    const pass_job *job = argument;
    const mt_region_level *last = &job->regions->levels[job->depth];
    const mt_piece *piece = &last->pieces[index];
    if (mt_box_is_empty(piece->box))
        return;
    piece_crop crop = {.piece = piece, .box = crop_around(last, piece)};
    const mt_box on_level_0 = scale_box(crop.box, last, &job->base.image);
    mt_base original = job->base;
    original.image = mt_crop_to(original.image, on_level_0);
    if (original.normals.data)
        original.normals =
            mt_crop_to(original.normals, scale_box(crop.box, last, &original.normals));
    mt_base base = original;
    if (!isolate_region(call, job->regions, piece->region, on_level_0, &base) ||
        !cut_out_levels(call, job, &crop) || !apply_passes(call, &base, crop.pyramid))
        return;
    release_copies(call, &base, &original);
    for (int level = 1; level <= job->depth; level++) {
        copy_under_piece(job, &crop, level, INTO_ATLAS);
        mt_release(call, crop.pyramid.levels[level].data);
    }
}

/* Whether each texel of a level lies over whole texels of the base and of its normal map. */
static bool can_crop(const pass_job *job, int level) {
    const mt_region_level *shapes = job->regions->levels;
    const mt_image *normals = &job->base.normals;
    for (int i = 0; i < level; i++)
        if (mt_halves_unevenly(shapes[i].width) || mt_halves_unevenly(shapes[i].height))
            return false;
    return normals->width % shapes[level].width == 0 && normals->height % shapes[level].height == 0;
}

/* The texels of level 0 that the crops of a level's pieces would hold together. */
static uint64_t area_of_crops(const pass_job *job, int level) {
    const mt_region_level *shapes = &job->regions->levels[level];
    uint64_t area = 0;
    for (size_t i = 0; i < shapes->piece_count; i++) {
        const mt_piece *piece = &shapes->pieces[i];
        if (!mt_box_is_empty(piece->box))
            area += mt_box_area(scale_box(crop_around(shapes, piece), shapes, &job->base.image));
    }
    return area;
}

static bool run_on_crops(pass_job *job, int last_level) {
    const uint64_t largest_area =
        CROPS_PER_ATLAS * (uint64_t)job->base.image.width * job->base.image.height;
    while (job->depth < last_level && can_crop(job, job->depth + 1) &&
           area_of_crops(job, job->depth + 1) <= largest_area)
        job->depth++;
    if (job->depth == 0)
        return true;
    const size_t count = job->regions->levels[job->depth].piece_count;
    const uint64_t texels = area_of_crops(job, job->depth) / count + 1;
    const mt_tasks tasks = {.stage = "regions",
                            .count = (int)count,
                            .texels = texels,
                            .bytes = texels * BYTES_PER_TEXEL};
    return mt_run_tasks(job->levels->call, tasks, run_on_crop, job);
}

/* Step 2, by remaps */

/* Gives `base` copies of the job's images, in which the group's regions have been grown. */
static bool grow_group(const pass_job *job, const uint32_t *groups, uint32_t group, mt_base *base) {
    mt_call *call = job->levels->call;
    const mt_region_level *level_0 = &job->regions->levels[0];
    const mt_region_level *last = &job->regions->levels[job->depth];
    mt_image remap;
    if (!mt_make_remap(call, &level_0->covered, level_0, (mt_wraps){0}, &remap))
        return false;
    for (size_t i = 0; i < last->piece_count; i++)
        if (groups[last->pieces[i].region] == group)
            mt_claim_support(job->regions, job->depth, &last->pieces[i], &remap);
    if (!mt_apply_remap(call, &remap, &job->base.image, &base->image))
        return false;
    if (job->base.normals.data && !mt_apply_remap(call, &remap, &job->base.normals, &base->normals))
        return false;
    mt_release(call, remap.data);
    return true;
}

static bool run_on_group(const pass_job *job, const uint32_t *groups, uint32_t group) {
    mt_call *call = job->levels->call;
    const mt_pyramid *whole = &job->levels->pyramid;
    mt_base base = job->base;
    if (!grow_group(job, groups, group, &base))
        return false;
    mt_pyramid copy = {.count = job->depth + 1};
    for (int level = 1; level <= job->depth; level++) {
        copy.levels[level] = whole->levels[level];
        if (!mt_allocate_image(call, &copy.levels[level]) ||
            !mt_copy_image(call, &whole->levels[level], &copy.levels[level]))
            return false;
    }
    if (!apply_passes(call, &base, copy))
        return false;
    release_copies(call, &base, &job->base);
    for (int level = job->depth; level > 0; level--) {
        const mt_region_level *shapes = &job->regions->levels[level];
        for (size_t i = 0; i < shapes->piece_count; i++) {
            const mt_piece *piece = &shapes->pieces[i];
            if (groups[piece->region] == group)
                mt_write_piece(piece, mt_piece_rows(mt_rows_of(&copy.levels[level]), piece),
                               &shapes->shared, mt_rows_of(&whole->levels[level]));
        }
        mt_release(call, copy.levels[level].data);
    }
    return true;
}

static bool run_on_groups(const pass_job *job) {
    mt_call *call = job->levels->call;
    uint32_t *groups = mt_allocate(call, job->regions->count * sizeof *groups);
    if (!groups)
        return false;
    const uint32_t count = mt_group_distant_regions(call, job->regions, job->depth, groups);
    for (uint32_t group = 0; group < count; group++)
        if (!run_on_group(job, groups, group))
            return false;
    mt_release(call, groups);
    return mt_ok(call);
}

bool mt_run_atlas_passes(const mt_levels *levels, const mt_regions *regions) {
    if (!run_on_whole_atlas(levels, regions))
        return false;

    mt_plan without_coverage = *levels->base->plan;
    for (int c = 0; c < 4; c++)
        if (without_coverage.options.channels[c] == MULTUM_MEANING_COVERAGE)
            without_coverage.options.channels[c] = MULTUM_MEANING_MEAN;
    const int last_level = mt_min(regions->level_count, levels->pyramid.count) - 1;
    pass_job job = {.levels = levels,
                    .regions = regions,
                    .base = *levels->base,
                    .depth = mt_min(regions->last_apart, last_level)};
    job.base.plan = &without_coverage;
    if (!mt_passes_make_levels(job.base.plan) && !mt_refines_channels(&job.base))
        return true;
    if (job.depth == 0 || can_crop(&job, job.depth))
        return run_on_crops(&job, last_level);
    return run_on_groups(&job);
}
