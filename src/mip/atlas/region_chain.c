/* Every region has a chain of its own, as floats. A batch of regions at a time is taken through
 * the first levels, so that the largest floats stay in the cache. */
#include "mip/atlas/region_chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/aligned.h"
#include "mip/atlas/blend.h"
#include "mip/atlas/gutter.h"
#include "mip/atlas/patch_sheet.h"

/* A batch has this many texels on level 1 for each worker, or one region that has more. */
enum { BATCH_TEXELS = 3 << 16, BATCH_DEPTH = 3 };

typedef struct making {
    mt_call *call;
    const mt_region_chain *job;
    int count; /* of the levels that have regions, after level 0 */
    size_t batch_texels;
    mt_patch_sheets *sheets;
    struct level {
        mt_patching patching; /* from the level before */
        mt_region_texels texels;
        mt_blend shared;
    } levels[MULTUM_MAX_LEVELS];
    mt_blend means, last; /* the second is for a chain that goes on past those levels */
    unsigned findings;
} making;

/* Past the last region, these give the ends. */
static size_t first_piece(const making *m, int index, uint32_t region) {
    const mt_region_level *level = &m->job->regions->levels[index];
    return region < m->job->regions->count ? level->regions[region].first_piece
                                           : level->piece_count;
}

static size_t first_texel(const making *m, int index, uint32_t region) {
    const mt_region_level *level = &m->job->regions->levels[index];
    return region < m->job->regions->count
               ? level->pieces[level->regions[region].first_piece].first_texel
               : level->texel_count;
}

static bool needs_no_batch(const making *m, uint32_t region) {
    return m->count >= BATCH_DEPTH && mt_is_aligned_box(m->job, region, BATCH_DEPTH);
}

typedef struct batch {
    uint32_t first, end;
} batch;

/* Starts from a zeroed batch. */
static bool next_batch(const making *m, batch *b) {
    const uint32_t count = m->job->regions->count;
    for (b->first = b->end; b->first < count && needs_no_batch(m, b->first);)
        b->first++;
    for (b->end = b->first + 1;
         b->end < count && !needs_no_batch(m, b->end) &&
         first_texel(m, 1, b->end) - first_texel(m, 1, b->first) < m->batch_texels;)
        b->end++;
    return b->first < count;
}

/* A region's edge is treated as an image's would be, if that did not repeat. */
static bool reflects(const mt_chain *chain, multum_wrap wrap) {
    wrap = wrap == MULTUM_WRAP_REPEAT ? MULTUM_WRAP_CLAMP : wrap;
    return mt_plan_axis(chain->filter, 2, wrap).wrap == MULTUM_WRAP_MIRROR;
}

static bool start_level(making *m, int index) {
    const mt_chain *chain = &m->job->chain;
    const mt_region_level *regions = &m->job->regions->levels[index];
    const multum_format floats = mt_planes_format(chain->recoding.load);
    const size_t size = mt_format_of(floats)->block_size;
    size_t texels = index < BATCH_DEPTH ? 0 : regions->texel_count;
    for (batch b = {0}; index < BATCH_DEPTH && next_batch(m, &b);) {
        const size_t own = first_texel(m, index, b.end) - first_texel(m, index, b.first);
        texels = own > texels ? own : texels;
    }
    struct level *level = &m->levels[index];
    *level = (struct level){
        {m->call->cpu,
         m->job->regions->levels,
         regions - 1,
         mt_wraps_of(chain->wrap_u, chain->wrap_v),
         {chain->filter->radius, reflects(chain, chain->wrap_u), reflects(chain, chain->wrap_v)}},
        {{mt_allocate(m->call, texels * size), 0, size},
         {mt_allocate(m->call, texels * sizeof(float)), 0, sizeof(float)}}};
    return mt_ok(m->call) &&
           mt_start_patching(m->call, &level->patching, mt_filter_rings(chain->filter)) &&
           (!regions->shared.words ||
            mt_start_blend(m->call, &regions->shared, 0, floats, &level->shared));
}

/* Each sheet would report a stage of its own, from 0 to 1. */
static bool halve_quietly(making *m, mt_halving halving) {
    mt_call *call = m->call;
    const multum_context *context = call->context;
    const size_t total = call->work_total, done = call->work_done;
    multum_context quiet = *context;
    quiet.progress = (multum_progress){0};
    call->context = &quiet;
    for (int opaque = 0; opaque < 2; opaque++) {
        halving.opaque = opaque, halving.chain = opaque ? &m->job->opaque_chain : &m->job->chain;
        if (halving.chain->filter)
            mt_halve_pieces(call, m->sheets, &halving, &m->findings);
    }
    call->context = context, call->work_total = total, call->work_done = done;
    return mt_ok(call);
}

static void add_to_blends(const making *m, int index, batch b, bool to_means) {
    const mt_regions *regions = m->job->regions;
    const struct level *level = &m->levels[index];
    const mt_coding *load = &m->job->chain.recoding.load;
    for (size_t i = first_piece(m, index, b.first); i < first_piece(m, index, b.end); i++) {
        const mt_piece *piece = &regions->levels[index].pieces[i];
        const mt_blend_source source = {level->texels,
                                        regions->opaque[piece->region] ? load : NULL};
        mt_add_to_blend(&level->shared, piece, &source);
        if (to_means)
            mt_add_to_blend(&m->means, piece, &source);
        if (index == m->count)
            mt_add_to_blend(&m->last, piece, &source);
    }
}

static bool make_regions(making *m, int index, batch b) {
    const mt_regions *regions = m->job->regions;
    struct level *level = &m->levels[index];
    if (index < BATCH_DEPTH)
        level->texels.values.first_texel = level->texels.weights.first_texel =
            first_texel(m, index, b.first);
    mt_halving halving = {&level->patching,
                          .level = index,
                          first_piece(m, index, b.first),
                          first_piece(m, index, b.end),
                          .from = level[-1].texels,
                          level->texels};
    if (!halve_quietly(m, halving) ||
        !mt_advance(m->call, first_texel(m, index, b.end) - first_texel(m, index, b.first)))
        return false;
    add_to_blends(m, index, b, index == regions->last_apart + 1);
    return true;
}

static bool make_aligned_boxes(making *m) {
    const mt_regions *regions = m->job->regions;
    if (m->count < BATCH_DEPTH)
        return true;
    if (!mt_halve_aligned_boxes(m->call, m->job, BATCH_DEPTH, m->levels[BATCH_DEPTH].texels.values,
                                &m->findings))
        return false;
    for (uint32_t i = 0; i < regions->count; i++)
        if (needs_no_batch(m, i))
            add_to_blends(m, BATCH_DEPTH, (batch){i, i + 1}, regions->last_apart < BATCH_DEPTH);
    return true;
}

static void release_texels(const making *m, int index) {
    mt_release(m->call, m->levels[index].texels.weights.data);
    mt_release(m->call, m->levels[index].texels.values.data);
}

static bool end_level(const making *m, int index, const mt_recoding *from_floats) {
    mt_end_patching(m->call, &m->levels[index].patching);
    release_texels(m, index);
    return mt_end_blend(m->call, &m->levels[index].shared, from_floats,
                        &m->job->chain.targets[index - 1]);
}

static size_t work_on_sheets(const making *m) {
    size_t work = 0;
    for (batch b = {0}; next_batch(m, &b);)
        for (int i = 1; i <= mt_min(BATCH_DEPTH, m->count); i++)
            work += first_texel(m, i, b.end) - first_texel(m, i, b.first);
    for (int i = BATCH_DEPTH + 1; i <= m->count; i++)
        work += m->job->regions->levels[i].texel_count;
    return work;
}

static bool make_levels(making *m) {
    const uint32_t count = m->job->regions->count;
    const int depth = mt_min(BATCH_DEPTH, m->count);
    for (int i = 1; i <= m->count; i++)
        if (!start_level(m, i))
            return false;
    if (!make_aligned_boxes(m) || !mt_start_stage(m->call, "filter", work_on_sheets(m)))
        return false;
    for (batch b = {0}; next_batch(m, &b);)
        for (int i = 1; i <= depth; i++)
            if (!make_regions(m, i, b))
                return false;
    for (int i = depth + 1; i <= m->count; i++)
        if (!make_regions(m, i, (batch){0, count}))
            return false;
    const mt_recoding from_floats = mt_chain_from(&m->job->chain, 0, (mt_image){0}).recoding;
    for (int i = m->count; i > 0; i--)
        if (!end_level(m, i, &from_floats))
            return false;
    return mt_end_blend(m->call, &m->means, &from_floats, &m->job->means);
}

/* Once regions outnumber the texels, what is left of the chain is made from the whole picture. */
static bool finish_as_one(const making *m) {
    const mt_chain *whole = &m->job->chain;
    const mt_bitmap *covered = m->last.which;
    mt_chain rest = mt_chain_from(whole, m->count,
                                  (mt_image){.width = covered->width, .height = covered->height});
    rest.count = whole->count - m->count, rest.targets = whole->targets + m->count;
    const mt_recoding as_they_are = {rest.recoding.load, rest.recoding.load};
    unsigned findings;
    const bool done = mt_allocate_image(m->call, &rest.source) &&
                      mt_end_blend(m->call, &m->last, &as_they_are, &rest.source) &&
                      mt_fill_gutters(m->call, &rest.source, covered, NULL,
                                      mt_wraps_of(whole->wrap_u, whole->wrap_v)) &&
                      mt_make_chain(m->call, &rest, &findings);
    mt_release(m->call, rest.source.data);
    return done;
}

bool mt_make_region_chain(mt_call *call, const mt_region_chain *job, unsigned *findings) {
    const mt_regions *regions = job->regions;
    const multum_format floats = mt_planes_format(job->chain.recoding.load);
    making m = {call, job, mt_min(job->chain.count, regions->level_count - 1),
                BATCH_TEXELS * (size_t)mt_workers_for(call, regions->levels->texel_count),
                .levels[0].texels.values = mt_rows_of(&job->chain.source)};
    *findings = 0;
    if (!m.count)
        return true;
    m.sheets = mt_allocate_patch_sheets(call, regions, &job->chain);
    const bool goes_on = m.count < job->chain.count;
    if (!m.sheets ||
        (job->means.data && !mt_start_blend(call, NULL, regions->count, floats, &m.means)) ||
        (goes_on && !mt_start_blend(call, &regions->levels[m.count].covered, 0, floats, &m.last)) ||
        !make_levels(&m))
        return false;
    mt_release_patch_sheets(call, m.sheets);
    *findings = m.findings;
    return !goes_on || finish_as_one(&m);
}
