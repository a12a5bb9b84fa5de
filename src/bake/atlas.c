/* Mipmaps an atlas without bleeding. Start here: this comment covers bake/atlas*.c and mip/atlas/.
 *
 * An ordinary chain filters across the whole image, so from level 1 on each sprite or UV island
 * takes colour from its neighbours and from the empty space between them. Here each is filtered
 * from its own texels alone, as if it were an image by itself, and the space between is refilled
 * on every level.
 *
 * Terms
 *
 *   region   one sprite, grid cell or UV island. On a smaller level it has every texel of which it
 *            covers any part.
 *   gutter   all the texels of a level that no region has. It has no width of its own.
 *   shared   a texel of a smaller level that several regions have. It gets their mean, by area.
 *   apart    a level with no shared texel. Down to the last such level no texel mixes regions,
 *            though a bilinear lookup at a region's edge may still reach its neighbour.
 *   fringe   gutter texels that a UV island touches. Level 0 keeps them if they were painted.
 *   piece    a part of a region, at most MT_PIECE_SIDE texels a side: the unit of work.
 *   window   a box of a level as one region sees it: its own texels, padded outwards.
 *   patch    the window from which one piece of the next level is filtered.
 *   pass     a step that needs the whole pyramid, such as widening roughness or keeping coverage.
 *   role     what the texels mean, such as colour or normals. It decides which passes run.
 *   findings the MT_SAW_ bits (texture/coding.h) that say what kinds of texel a filter met.
 *
 * Stages. The first two are mt_load_atlas, and the rest mt_build_atlas_levels. Files with no folder
 * are in mip/atlas/.
 *
 *   1. Sources  bake/atlas_sources.c turns a grid, rectangles, a sprite sheet or a model into boxes
 *               of level 0. islands.c rasterises triangles, merge.c unites shapes that overlap, and
 *               fringe.c sorts out the fringe.
 *   2. Shapes   regions.c finds each region's pieces on every level, and the shared texels.
 *   3. Filter   region_chain.c gives each region a chain of its own. For each piece, patch.c builds
 *               a patch through window.c, and patch_sheet.c runs the ordinary filter over many
 *               patches at once. means.c mixes the shared texels. aligned.c and opacity.c are short
 *               cuts for large aligned rectangles and for opaque regions.
 *   4. Dilate   region_dilate.c gives a region's transparent texels the colour of its visible ones.
 *   5. Gutters  gutter.c copies the nearest region texel into each gutter texel. Stages 4 and 5 go
 *               together, from the smallest level up to level 0.
 *   6. Passes   bake/atlas_passes.c runs the passes on copies that show one region's texels only,
 *               made by cropping or by remap.c. The gutters are then filled again.
 *
 * bitmap.h and rows.h are helpers, and each *_kernels.c holds the vector code of its namesake.
 *
 * Where a change goes
 *
 *   - Another source of regions is a branch of find_upright_boxes in bake/atlas_sources.c. Its
 *     option also belongs in mt_check_atlas, below, and in mt_atlas_is_given.
 *   - A wider gutter. The fill has no limit, so only more space in the source's layout keeps
 *     regions apart for longer. To keep some of the source's texels around each region, grow its
 *     shapes in stage 1, before merge.c. To change what is written between regions, add a step
 *     after stage 6: dilation, the passes and remap.c all rely on gutter.c's nearest texels.
 *   - Another role's pass goes in mt_refine_channels and mt_refines_channels (bake/mips/). Stage 6
 *     then runs it region by region, provided that it keeps to MT_PASS_REACH (remap.h).
 *   - Another filter needs no change here, up to a radius of MT_MAX_RADIUS. */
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

struct mt_atlas {
    mt_regions regions;
    mt_bitmap fringe; /* absent unless the regions came from triangles */
    mt_region_chain chains;
    uint32_t opaque_count; /* of regions */
    mt_levels levels;
};

bool mt_check_atlas(mt_call *call, const multum_atlas *atlas) {
    const bool file = atlas->file.path || atlas->file.data;
    const bool grid = atlas->columns || atlas->rows;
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
    mt_atlas *atlas = mt_allocate_zeroed(call, sizeof *atlas);
    *loaded = atlas;
    mt_region_boxes boxes;
    if (!atlas || !mt_find_region_boxes(call, base, &boxes, &atlas->fringe) ||
        !mt_make_regions(call, &boxes, base->image.width, base->image.height, &atlas->regions))
        return false;
    mt_release(call, boxes.boxes);
    if (atlas->fringe.words)
        mt_keep_painted_fringe(&base->image, &atlas->regions.levels[0].covered, &atlas->fringe);
    const mt_plan *plan = base->plan;
    report->regions = atlas->regions.count;
    report->last_level_apart = mt_clamp(atlas->regions.last_apart - (int)plan->first_level, -1,
                                        (int)plan->shape.level_count - 1);
    return true;
}

/* Stage 3, which mt_filter_levels calls in place of mt_make_chain.
 *
 * For four channels it is first called with a chain that takes alpha for opaque, and is called
 * again with the full chain if it reports MT_SAW_TRANSLUCENT. An atlas needs both, since each
 * region chooses for itself (opacity.h). So unless every region is opaque, the first call only
 * keeps its chain and asks for the second. */
static bool filter_regions(void *user, const mt_chain *chain, unsigned *findings) {
    mt_atlas *atlas = user;
    mt_call *call = atlas->levels.call;
    mt_region_chain *chains = &atlas->chains;
    if (mt_passes_make_levels(atlas->levels.base->plan)) {
        *findings = MT_SAW_OUT_OF_RANGE; /* nothing was read, so floats must still be checked */
        return true;
    }
    chains->chain = *chain;
    /* The space between patches is not opaque, and must not stop a chain that assumes so. */
    chains->chain.ignores_alpha = true;
    const bool assumes_opaque = chain->recoding.load.planes < chain->recoding.load.channels;
    if (assumes_opaque) {
        chains->opaque_chain = chains->chain;
        if (!mt_find_opaque_regions(call, &chain->source, &atlas->regions, &atlas->opaque_count))
            return false;
        if (atlas->opaque_count < atlas->regions.count) {
            *findings = MT_SAW_TRANSLUCENT;
            return true;
        }
    }
    const bool will_dilate = atlas->levels.weighting == MT_WEIGHT_IN_PLANES;
    if (will_dilate && !mt_allocate_image(call, &chains->region_means))
        return false;
    if (!mt_make_region_chain(call, chains, findings))
        return false;

    /* The filter also saw what lay between the patches, so what is known of alpha overrides it. */
    if (assumes_opaque)
        *findings &= MT_SAW_OUT_OF_RANGE;
    else
        *findings |= MT_SAW_TRANSLUCENT | (atlas->opaque_count ? MT_SAW_VISIBLE : 0);
    if (atlas->fringe.words)
        *findings |= MT_SAW_OUT_OF_RANGE; /* no filter has read the fringe */
    return true;
}

/* Stage 5, for one level. */
static bool fill_gutters(const mt_atlas *atlas, int level) {
    const mt_levels *levels = &atlas->levels;
    const mt_image *image = level > 0 ? &levels->pyramid.levels[level] : &levels->level_0;
    if (level >= atlas->regions.level_count || !image->data)
        return true;
    const mt_bitmap *kept = level == 0 && atlas->fringe.words ? &atlas->fringe : NULL;
    return mt_fill_gutters(levels->call, image, &atlas->regions.levels[level].covered, kept,
                           mt_wraps_of(levels->pyramid.wrap_u, levels->pyramid.wrap_v));
}

/* Stage 4, for one level. Once regions share texels, the level is dilated as one picture. */
static bool dilate_level(const mt_atlas *atlas, int level) {
    mt_call *call = atlas->levels.call;
    mt_dilation dilation;
    if (!mt_plan_dilation(&atlas->levels, level, &dilation))
        return true;
    if (level > atlas->regions.last_apart)
        return fill_gutters(atlas, level) && mt_dilate(call, &dilation);
    return mt_dilate_in_regions(call, &atlas->regions, level, &dilation,
                                &atlas->chains.region_means);
}

static bool dilate_and_fill_gutters(const mt_atlas *atlas) {
    const mt_levels *levels = &atlas->levels;
    const mt_region_level *base = &atlas->regions.levels[0];
    size_t work = (size_t)base->width * (size_t)base->height;
    if (mt_plan_dilation(levels, 0, &(mt_dilation){0}))
        work += base->texel_count;
    if (!mt_start_stage(levels->call, "gutters", work * 4 / 3))
        return false;
    /* If the passes are to make the smaller levels, those hold nothing yet. */
    const int last = mt_passes_make_levels(levels->base->plan) ? 0 : levels->pyramid.count - 1;
    for (int level = last; level >= 0; level--)
        if (!dilate_level(atlas, level) || !fill_gutters(atlas, level))
            return false;
    return true;
}

/* Stage 6. */
static bool run_passes(const mt_atlas *atlas) {
    if (!mt_needs_atlas_passes(&atlas->levels))
        return true;
    if (!mt_run_atlas_passes(&atlas->levels, &atlas->regions))
        return false;
    for (int level = 1; level < atlas->levels.pyramid.count; level++)
        if (!fill_gutters(atlas, level))
            return false;
    return true;
}

bool mt_build_atlas_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                           const multum_texture *plain, multum_bake_report *report) {
    mt_levels *levels = &atlas->levels;
    atlas->chains.regions = &atlas->regions;
    atlas->chains.region_means =
        (mt_image){.width = (int)atlas->regions.count, .height = 1, .format = plain->format};
    if (!mt_start_levels(call, base, plain, 1, levels))
        return false;
    levels->make_chain = filter_regions;
    levels->user = atlas;
    const bool done = mt_filter_levels(levels, report) && mt_fill_level_0(levels, report) &&
                      dilate_and_fill_gutters(atlas) && run_passes(atlas);
    mt_release(call, atlas->chains.region_means.data);
    mt_end_levels(levels);
    mt_release_regions(call, &atlas->regions);
    mt_release(call, atlas->fringe.words);
    mt_release(call, atlas);
    return done;
}
