/* Every region has a private chain of unrounded floats, kept in packed levels (rows.h). Each level
 * of a region is filtered from its own level before, never from the atlas's. So even after regions
 * begin to share texels, the mixing stays in those texels and is not carried down the chain.
 *
 * 1. Large aligned rectangles are taken down BATCH_DEPTH levels by the ordinary chain (aligned.c).
 * 2. The other regions are taken down as far on patch sheets (patch_sheet.c), a batch of regions at
 *    a time, so that the floats of the largest levels stay in the cache and are never all stored.
 * 3. The remaining levels are made on patch sheets for all regions at once.
 * 4. Each shared texel gets the mean of its regions' values (means.c).
 * 5. If the regions come to outnumber the texels, the rest is filtered as one picture. */
#include "mip/atlas/region_chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/aligned.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/means.h"
#include "mip/atlas/patch_sheet.h"

enum {
    BATCH_TEXELS = 3 << 16, /* a batch ends once it has this many texels of level 1 per worker */
    BATCH_DEPTH = 3
};

typedef struct level_state {
    mt_patch_plan plan;      /* for patches from the level before */
    mt_region_texels texels; /* the current batch's on levels before BATCH_DEPTH; then all */
    mt_means shared_means;
} level_state;

typedef struct chain_job {
    mt_call *call;
    const mt_region_chain *chains;
    const mt_regions *regions;
    int last_level; /* the last that is made region by region */
    size_t batch_texels;
    mt_patch_sheets *sheets;
    level_state levels[MULTUM_MAX_LEVELS];
    mt_means region_means;
    mt_means last_level_means; /* of all that level's covered texels, for step 5 */
    unsigned findings;
} chain_job;

/* Consecutive regions. Their pieces, and their packed texels, are consecutive too. */
typedef struct batch {
    uint32_t first, end;
} batch;

/* The index of a region's first piece or, past the last region, the number of pieces. */
static size_t first_piece(const chain_job *job, int level, uint32_t region) {
    const mt_region_level *shapes = &job->regions->levels[level];
    return region < job->regions->count ? shapes->regions[region].first_piece : shapes->piece_count;
}

/* The same for the texels of a packed level. */
static size_t first_texel(const chain_job *job, int level, uint32_t region) {
    const mt_region_level *shapes = &job->regions->levels[level];
    if (region == job->regions->count)
        return shapes->texel_count;
    return shapes->pieces[shapes->regions[region].first_piece].first_texel;
}

static size_t texel_count(const chain_job *job, int level, batch range) {
    return first_texel(job, level, range.end) - first_texel(job, level, range.first);
}

static bool is_aligned(const chain_job *job, uint32_t region) {
    return job->last_level >= BATCH_DEPTH && mt_is_aligned_box(job->regions, region, BATCH_DEPTH);
}

/* Moves on to the next batch, which has no aligned rectangle in it. Start from a zeroed batch.
 * Returns false when there are no more. */
static bool next_batch(const chain_job *job, batch *range) {
    const uint32_t count = job->regions->count;
    range->first = range->end;
    while (range->first < count && is_aligned(job, range->first))
        range->first++;
    range->end = range->first + 1;
    while (range->end < count && !is_aligned(job, range->end) &&
           texel_count(job, 1, *range) < job->batch_texels)
        range->end++;
    return range->first < count;
}

/* The most texels of a level that are held at once. */
static size_t texels_held(const chain_job *job, int level) {
    if (level >= BATCH_DEPTH)
        return job->regions->levels[level].texel_count;
    size_t most = 0;
    for (batch range = {0}; next_batch(job, &range);)
        if (texel_count(job, level, range) > most)
            most = texel_count(job, level, range);
    return most;
}

/* A region's edge is padded as the chain pads the edge of an image that does not repeat. */
static bool mirrors_edges(const mt_chain *chain, multum_wrap wrap) {
    if (wrap == MULTUM_WRAP_REPEAT)
        wrap = MULTUM_WRAP_CLAMP;
    return mt_plan_axis(chain->filter, 2, wrap).wrap == MULTUM_WRAP_MIRROR;
}

static mt_rows allocate_packed(mt_call *call, size_t texels, size_t size) {
    return (mt_rows){.data = mt_allocate(call, texels * size), .size = size};
}

static bool start_level(chain_job *job, int level) {
    mt_call *call = job->call;
    const mt_chain *chain = &job->chains->chain;
    const mt_bitmap *shared = &job->regions->levels[level].shared;
    const multum_format floats = mt_planes_format(chain->recoding.load);
    const size_t texels = texels_held(job, level);
    level_state *state = &job->levels[level];
    state->plan = (mt_patch_plan){.cpu = call->cpu,
                                  .base = &job->regions->levels[0],
                                  .finer = &job->regions->levels[level - 1],
                                  .wraps = mt_wraps_of(chain->wrap_u, chain->wrap_v),
                                  .padding = {.reach = chain->filter->radius,
                                              .mirrors_x = mirrors_edges(chain, chain->wrap_u),
                                              .mirrors_y = mirrors_edges(chain, chain->wrap_v)}};
    state->texels.values = allocate_packed(call, texels, mt_format_of(floats)->block_size);
    state->texels.areas = allocate_packed(call, texels, sizeof(float));
    if (!mt_ok(call) || !mt_make_cell_weights(call, &state->plan, mt_filter_rings(chain->filter)))
        return false;
    return !shared->words || mt_start_texel_means(call, shared, floats, &state->shared_means);
}

/* Makes the translucent regions' pieces and then the opaque ones', each with their own chain. Each
 * call of the filter would report a stage of its own, so they run as one trial. */
static bool downsample_quietly(chain_job *job, mt_piece_request request) {
    mt_call *call = job->call;
    mt_begin_trial(call);
    for (int opaque = 0; opaque < 2; opaque++) {
        request.opaque = opaque;
        request.chain = opaque ? &job->chains->opaque_chain : &job->chains->chain;
        if (request.chain->filter)
            mt_downsample_pieces(call, job->sheets, &request, &job->findings);
    }
    return mt_end_trial(call, 0);
}

/* Adds a batch's new texels to each of the means that wants them. */
static void add_to_means(const chain_job *job, int level, batch range, bool to_region_means) {
    const level_state *state = &job->levels[level];
    const size_t end = first_piece(job, level, range.end);
    for (size_t i = first_piece(job, level, range.first); i < end; i++) {
        const mt_piece *piece = &job->regions->levels[level].pieces[i];
        const mt_coding *load =
            job->regions->opaque[piece->region] ? &job->chains->chain.recoding.load : NULL;
        mt_add_to_means(&state->shared_means, piece, &state->texels, load);
        if (to_region_means)
            mt_add_to_means(&job->region_means, piece, &state->texels, load);
        if (level == job->last_level)
            mt_add_to_means(&job->last_level_means, piece, &state->texels, load);
    }
}

static bool downsample_batch(chain_job *job, int level, batch range) {
    level_state *state = &job->levels[level];
    if (level < BATCH_DEPTH) {
        state->texels.values.first_texel = first_texel(job, level, range.first);
        state->texels.areas.first_texel = state->texels.values.first_texel;
    }
    const mt_piece_request request = {.plan = &state->plan,
                                      .level = level,
                                      .first_piece = first_piece(job, level, range.first),
                                      .end_piece = first_piece(job, level, range.end),
                                      .from = job->levels[level - 1].texels,
                                      .to = state->texels};
    if (!downsample_quietly(job, request) || !mt_advance(job->call, texel_count(job, level, range)))
        return false;
    add_to_means(job, level, range, level == job->regions->last_apart + 1);
    return true;
}

/* Step 1. */
static bool downsample_aligned(chain_job *job) {
    if (job->last_level < BATCH_DEPTH)
        return true;
    if (!mt_downsample_aligned_boxes(job->call, job->chains, BATCH_DEPTH,
                                     job->levels[BATCH_DEPTH].texels.values, &job->findings))
        return false;
    /* These have no floats on the levels above, so any mean that was due there is taken here. */
    const bool to_region_means = job->regions->last_apart < BATCH_DEPTH;
    for (uint32_t i = 0; i < job->regions->count; i++)
        if (is_aligned(job, i))
            add_to_means(job, BATCH_DEPTH, (batch){i, i + 1}, to_region_means);
    return true;
}

/* Steps 2 and 3. */
static bool downsample_on_sheets(chain_job *job) {
    const int depth = mt_min(BATCH_DEPTH, job->last_level);
    const batch all = {0, job->regions->count};
    size_t work = 0;
    for (batch range = {0}; next_batch(job, &range);)
        for (int level = 1; level <= depth; level++)
            work += texel_count(job, level, range);
    for (int level = depth + 1; level <= job->last_level; level++)
        work += texel_count(job, level, all);
    if (!mt_start_stage(job->call, "filter", work))
        return false;

    for (batch range = {0}; next_batch(job, &range);)
        for (int level = 1; level <= depth; level++)
            if (!downsample_batch(job, level, range))
                return false;
    for (int level = depth + 1; level <= job->last_level; level++)
        if (!downsample_batch(job, level, all))
            return false;
    return true;
}

/* Step 4. Also releases the levels' floats. */
static bool store_means(const chain_job *job) {
    const mt_chain *chain = &job->chains->chain;
    const mt_recoding from_floats = mt_chain_from(chain, 0, (mt_image){0}).recoding;
    for (int level = job->last_level; level > 0; level--) {
        const level_state *state = &job->levels[level];
        mt_release_cell_weights(job->call, &state->plan);
        mt_release(job->call, state->texels.areas.data);
        mt_release(job->call, state->texels.values.data);
        if (!mt_store_means(job->call, &state->shared_means, &from_floats,
                            &chain->targets[level - 1]))
            return false;
    }
    return mt_store_means(job->call, &job->region_means, &from_floats, &job->chains->region_means);
}

/* Step 5. */
static bool finish_as_one_picture(const chain_job *job) {
    mt_call *call = job->call;
    const mt_chain *whole = &job->chains->chain;
    const mt_bitmap *covered = &job->regions->levels[job->last_level].covered;
    mt_chain rest = mt_chain_from(whole, job->last_level,
                                  (mt_image){.width = covered->width, .height = covered->height});
    rest.count = whole->count - job->last_level;
    rest.targets = whole->targets + job->last_level;
    const mt_recoding unchanged = {.load = rest.recoding.load, .store = rest.recoding.load};
    const mt_wraps wraps = mt_wraps_of(whole->wrap_u, whole->wrap_v);
    unsigned findings;
    const bool done = mt_allocate_image(call, &rest.source) &&
                      mt_store_means(call, &job->last_level_means, &unchanged, &rest.source) &&
                      mt_fill_gutters(call, &rest.source, covered, NULL, wraps) &&
                      mt_make_chain(call, &rest, &findings);
    mt_release(call, rest.source.data);
    return done;
}

static bool has_levels_beyond_regions(const chain_job *job) {
    return job->last_level < job->chains->chain.count;
}

static bool allocate_job(chain_job *job) {
    const mt_regions *regions = job->regions;
    const multum_format floats = mt_planes_format(job->chains->chain.recoding.load);
    job->sheets = mt_allocate_patch_sheets(job->call, regions, &job->chains->chain);
    if (!job->sheets)
        return false;
    if (job->chains->region_means.data &&
        !mt_start_region_means(job->call, regions->count, floats, &job->region_means))
        return false;
    if (has_levels_beyond_regions(job) &&
        !mt_start_texel_means(job->call, &regions->levels[job->last_level].covered, floats,
                              &job->last_level_means))
        return false;
    for (int level = 1; level <= job->last_level; level++)
        if (!start_level(job, level))
            return false;
    return true;
}

bool mt_make_region_chain(mt_call *call, const mt_region_chain *chains, unsigned *findings) {
    const mt_regions *regions = chains->regions;
    const int workers = mt_workers_for(call, regions->levels[0].texel_count);
    chain_job job = {.call = call,
                     .chains = chains,
                     .regions = regions,
                     .last_level = mt_min(chains->chain.count, regions->level_count - 1),
                     .batch_texels = BATCH_TEXELS * (size_t)workers,
                     .levels[0].texels.values = mt_rows_of(&chains->chain.source)};
    *findings = 0;
    if (job.last_level == 0)
        return true;
    if (!allocate_job(&job) || !downsample_aligned(&job) || !downsample_on_sheets(&job) ||
        !store_means(&job))
        return false;
    mt_release_patch_sheets(call, job.sheets);
    *findings = job.findings;
    return !has_levels_beyond_regions(&job) || finish_as_one_picture(&job);
}
