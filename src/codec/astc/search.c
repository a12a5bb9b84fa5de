/* Each block's candidates are predicted first, simplest first, and only the most promising are
 * encoded. Those are sorted by grid, so that a vector is filled from all over the tile. */
#include "codec/astc/search.h"

#include "base/maths.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Errors here are means of squares per colour channel, for a block of 6x6. */
typedef struct pattern_pass {
    int parts;
    float from; /* the predicted error from which it is worth its time */
    mt_astc_pattern_search search;
} pattern_pass;

typedef struct effort {
    int modes, dual_modes, pattern_modes; /* shortlisted from each prediction */
    float dual_from;
    pattern_pass passes[6];
    float promise; /* three parts are looked at only where two come within this of the best */
    int trials;
    float hope;   /* a candidate is tried if it is predicted under this times the best error yet */
    float enough; /* and that error is over this */
    mt_astc_care care;
} effort;

static const effort efforts[] = {[MULTUM_EFFORT_DEFAULT] = {4,
                                                            3,
                                                            3,
                                                            0.6F,
                                                            {{2, 1, {false, 6, 2}},
                                                             {3, 15, {false, 2, 1}},
                                                             {2, 15, {true, 6, 2}},
                                                             {3, 30, {true, 6, 2}},
                                                             {2, 250, {false, 8, 8}},
                                                             {3, 250, {false, 8, 8}}},
                                                            1.1F,
                                                            12,
                                                            1.05F,
                                                            0.15F,
                                                            {7, 1}},
                                 [MULTUM_EFFORT_FAST] = {2,
                                                         2,
                                                         2,
                                                         5,
                                                         {{2, 10, {false, 3, 1}},
                                                          {2, 50, {true, 1, 1}},
                                                          {3, 150, {true, 2, 1}},
                                                          {2, 400, {false, 4, 4}},
                                                          {3, 400, {false, 2, 2}}},
                                                         1,
                                                         4,
                                                         0.9F,
                                                         0.25F,
                                                         {4, 1}},
                                 [MULTUM_EFFORT_BEST] = {8,
                                                         6,
                                                         4,
                                                         0,
                                                         {{2, 0, {false, 16, 8}},
                                                          {3, 0, {false, 12, 4}},
                                                          {2, 0.3F, {true, 12, 6}},
                                                          {3, 0.5F, {true, 12, 6}}},
                                                         1.5F,
                                                         16,
                                                         1.4F,
                                                         0,
                                                         {16, 3}}};

/* Errors grow with the block, and fastest among the small ones. */
static float block_error(const mt_astc_tile *tile, float mean) {
    const float texels = (float)tile->tables->texels, size = texels / 36;
    return 3 * texels * mean * (size < 1 ? size * size * size : sqrtf(size));
}

size_t mt_astc_search_size(const mt_astc_tables *tables, size_t count) {
    return MT_ASTC_SCRATCH +
           count * ((size_t)tables->texels * 4 + sizeof(mt_astc_shortlist) + sizeof(mt_astc_block) +
                    sizeof(float) + 3 + (1 + 2 * MT_ASTC_SHORTLIST) * sizeof(mt_astc_candidate));
}

void mt_astc_place_search(multum_cpu cpu, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, void *memory, mt_astc_search *search) {
    const size_t candidates = count * MT_ASTC_SHORTLIST;
    mt_astc_tile *tile = &search->tile;
    *tile = (mt_astc_tile){tables, goal, mt_astc_model_for(tables->texels), .margin = 2.5F};
    search->cpu = cpu;
    /* In falling order of alignment. */
    tile->scratch = memory;
    memset(tile->scratch, 0, MT_ASTC_SCRATCH);
    tile->texels = (uint32_t *)tile->scratch + MT_ASTC_SCRATCH / 4;
    tile->shortlists = (mt_astc_shortlist *)(tile->texels + count * (size_t)tables->texels);
    tile->best = (mt_astc_block *)(tile->shortlists + count);
    tile->errors = (float *)(tile->best + count);
    search->blocks = (mt_astc_candidate *)(tile->errors + count);
    search->queue = search->blocks + count, search->sorted = search->queue + candidates;
    tile->extents = (uint8_t(*)[2])(search->sorted + candidates);
    search->channels = (uint8_t *)(tile->extents + count);
}

bool mt_astc_start_search(mt_call *call, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, mt_astc_search *search) {
    void *memory = mt_allocate(call, mt_astc_search_size(tables, count));
    if (memory)
        mt_astc_place_search(call->cpu, tables, goal, count, memory, search);
    return memory;
}

void mt_astc_end_search(mt_call *call, const mt_astc_search *search) {
    mt_release(call, search->tile.scratch);
}

static int count_channels(const uint32_t *texels, int count) {
    uint32_t varied = 0, tinted = 0, opaque = UINT32_MAX;
    for (int i = 0; i < count; i++)
        varied |= texels[i] ^ texels[0], tinted |= texels[i] ^ texels[i] >> 8, opaque &= texels[i];
    return varied ? (tinted & 0xFFFF ? 3 : 1) + (opaque >> 24 != 255) : 0;
}

static int queue_of(const mt_astc_tables *tables, const mt_astc_candidate *candidate) {
    return (candidate->dual ? 0 : candidate->partition_count) * MT_ASTC_GRIDS +
           mt_astc_mode_of(tables, candidate)->grid;
}

static void encode_queue(mt_astc_search *s, int count, mt_astc_care care) {
    enum { QUEUES = (MT_ASTC_PARTS + 1) * MT_ASTC_GRIDS };
    const mt_astc_tables *tables = s->tile.tables;
    int ends[QUEUES + 1] = {0};
    for (int i = 0; i < count; i++)
        ends[queue_of(tables, &s->queue[i]) + 1]++;
    for (int q = 0; q < QUEUES; q++)
        ends[q + 1] += ends[q];
    for (int i = 0; i < count; i++)
        s->sorted[ends[queue_of(tables, &s->queue[i])]++] = s->queue[i];
    for (int q = 0, start = 0; q < QUEUES; start = ends[q++])
        if (ends[q] > start)
            MT_KERNELS(mt_astc_trial_kernels, s->cpu)
                ->encode(&s->tile, (mt_astc_list){s->sorted + start, ends[q] - start}, care);
}

static bool looks_promising(const mt_astc_shortlist *list, int parts, float promise) {
    for (int k = 0; k < list->count &&
                    list->candidates[k].predicted <= list->candidates[0].predicted * promise;
         k++)
        if (list->candidates[k].partition_count >= parts - 1)
            return true;
    return false;
}

/* Queues a candidate like this for each block that is not yet predicted to do well enough. */
static mt_astc_list queue_unsettled(mt_astc_search *s, int count, mt_astc_candidate like,
                                    float from) {
    mt_astc_list list = {s->queue};
    const float enough = block_error(&s->tile, from),
                promise = efforts[s->tile.goal.effort].promise;
    for (int i = 0; i < count; i++) {
        const mt_astc_shortlist *own = &s->tile.shortlists[like.block = s->blocks[i].block];
        s->queue[list.count] = like;
        list.count +=
            own->candidates[0].predicted > enough &&
            (like.partition_count < 3 || looks_promising(own, like.partition_count, promise));
    }
    return list;
}

static void predict(mt_astc_search *s, int count, const effort *e) {
    const mt_astc_tile *tile = &s->tile;
    const struct mt_astc_predict_kernels *kernels = MT_KERNELS(mt_astc_predict_kernels, s->cpu);
    kernels->predict(tile, (mt_astc_list){s->blocks, count}, e->modes);
    if (tile->channels > 1)
        kernels->predict(tile,
                         queue_unsettled(s, count,
                                         (mt_astc_candidate){.partition_count = 1, .dual = true},
                                         e->dual_from),
                         e->dual_modes);
    for (const pattern_pass *pass = e->passes;
         pass < e->passes + MT_COUNT(e->passes) && pass->parts; pass++) {
        /* Grey texels lie on one line however they are parted. */
        if (pass->search.by_lines && tile->channels == 1)
            continue;
        const mt_astc_list list = queue_unsettled(
            s, count, (mt_astc_candidate){.partition_count = (uint8_t)pass->parts}, pass->from);
        MT_KERNELS(mt_astc_partition_kernels, s->cpu)->find(tile, list, pass->search, s->sorted);
        kernels->predict(tile, (mt_astc_list){s->sorted, list.count * pass->search.wanted},
                         e->pattern_modes);
    }
}

static void encode_shortlists(mt_astc_search *s, int count, const effort *e, int first, int end) {
    const float enough = block_error(&s->tile, e->enough);
    int queued = 0;
    for (int i = 0; i < count; i++) {
        const int block = s->blocks[i].block;
        const mt_astc_shortlist *own = &s->tile.shortlists[block];
        const float error = s->tile.errors[block],
                    limit = fminf(error * e->hope, own->candidates[0].predicted * s->tile.margin);
        for (int k = first;
             k < mt_min(end, own->count) && error > enough && own->candidates[k].predicted <= limit;
             k++)
            s->queue[queued++] = own->candidates[k];
    }
    encode_queue(s, queued, e->care);
}

void mt_astc_search_tile(mt_astc_search *s, int count, bool has_rivals) {
    mt_astc_tile *tile = &s->tile;
    for (int n = 0; n < count; n++) {
        s->channels[n] =
            (uint8_t)count_channels(tile->texels + n * tile->tables->texels, tile->tables->texels);
        tile->errors[n] = s->channels[n] ? INFINITY : 0,
        tile->best[n].candidate.partition_count = 0;
        tile->shortlists[n].count = 0;
    }
    for (tile->channels = 1; tile->channels <= 4; tile->channels++) {
        int alike = 0;
        for (int n = 0; n < count; n++)
            if (s->channels[n] == tile->channels)
                s->blocks[alike++] =
                    (mt_astc_candidate){.block = (uint16_t)n, .partition_count = 1};
        if (!alike)
            continue;
        tile->colors = tile->channels > 2 ? 3 : 1;
        if (has_rivals)
            MT_KERNELS(mt_astc_trial_kernels, s->cpu)
                ->score(tile, (mt_astc_list){s->blocks, alike});
        const effort *e = &efforts[tile->goal.effort];
        predict(s, alike, e);
        /* The first trial's error rules many of the others out. */
        encode_shortlists(s, alike, e, 0, 1);
        encode_shortlists(s, alike, e, 1, e->trials);
    }
}
