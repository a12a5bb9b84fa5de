/* The search for the best LDR ASTC encoding of each block. Start reading here.
 *
 * An ASTC block splits its texels into partitions, by one of 1024 patterns. Each partition has two
 * endpoint colours, and each texel a weight that mixes them. The weights are stored on a weight
 * grid, which may be coarser than the block (decimation) and is interpolated back (infill). A dual
 * plane block has a second set of weights for one channel. The block mode gives the grid and the
 * weights' quantisation range, and the endpoints get whatever bits are left of the 128.
 *
 * A candidate is one set of those choices (block.h). There are far too many to encode, so we
 * predict their errors from a few statistics of the block, and encode only the best few. Each
 * vector lane works on a different block, so every stage runs over a whole tile of blocks:
 *
 *  1. Group the blocks by their channels: luminance (L), L with alpha, RGB or RGBA. Blocks of one
 *     colour need no search.
 *  2. Predict every block mode with one partition, and put the best on the block's shortlist
 *     (predict_kernels.c, with decimation.h and predict_endpoints.h).
 *  3. Do the same with dual plane, for blocks that are not yet predicted to do well enough.
 *  4. For those that still are not, find a few good partition patterns (partition_kernels.c) and
 *     predict each as in stage 2. This runs in several passes, the dearer ones on harder blocks.
 *  5. Encode each block's best candidate, which is called a trial (trial_kernels.c, with
 *     trial_weights.h and endpoints.h). That gives its real error.
 *  6. Try the rest of the shortlist, as far as it is predicted to come near that error.
 *
 * The caller, encode.c, packs each winner (block.c, with ise.c for integer sequence encoding).
 *
 * Every kernel (kernels.h) starts alike: it loads a block into each lane (batch.h), decides how
 * much each texel's error counts (error_weights.h), and fits a line to each partition's colours
 * (line_fit.h). ranking.h picks the best few of many choices. tables.c lists the choices that a
 * block size has, with weight_grid.c, pattern_kernels.c and range.c; quantiser.h rounds to a range.
 * presets.c says how far each stage goes at each effort. error_model.h explains the fitted
 * constants, and the two *_table.h files are generated.
 *
 * Where a change goes:
 *  - Another preset: a value of multum_effort, and its entry in presets.c.
 *  - Another error weight: a field of mt_block_goal, read in error_weights.h. All stages follow it.
 *  - Another endpoint mode: a format in tables.h, its predicted error in predict_endpoints.h, and a
 *    function that quantises to it in endpoints.h. block.c packs it by its number. Mode 1, the only
 *    LDR one left out, would be luminance's base+offset variant and needs no new format.
 *  - Four partitions: raise MT_ASTC_MAX_PARTITIONS and follow the static assertions that then fail,
 *    give it a partition_bias in the error model, and add passes to presets.c.
 *
 * Sources: Khronos Data Format Specification 1.4, "ASTC Compressed Texture Image Formats"; Nystad,
 * Lassen, Pomianowski, Ellis and Olson, "Adaptive Scalable Texture Compression", High Performance
 * Graphics 2012. The terms that the specification lacks are those of Arm's astcenc. */
#include "codec/astc/search.h"

#include "base/maths.h"
#include "codec/astc/error_model_table.h"

#include <math.h>
#include <string.h>

/* Memory */

size_t mt_astc_search_size(const mt_astc_tables *tables, size_t count) {
    const size_t texels = (size_t)tables->texels * sizeof(uint32_t);
    const size_t results = sizeof(mt_astc_shortlist) + sizeof(mt_astc_block) + sizeof(float);
    const size_t group_and_queues = (1 + 2 * MT_ASTC_SHORTLIST_LENGTH) * sizeof(mt_astc_candidate);
    const size_t extents_and_channels = 2 + 1;
    return MT_ASTC_WORKSPACE_SIZE +
           count * (texels + results + group_and_queues + extents_and_channels);
}

void mt_astc_place_search(multum_cpu cpu, const mt_astc_tables *tables, mt_block_goal goal,
                          size_t count, void *memory, mt_astc_search *search) {
    *search = (mt_astc_search){
        .tile = {.tables = tables,
                 .goal = goal,
                 .model = mt_astc_error_models[mt_astc_size_class(tables->texels)],
                 .workspace = memory},
        .cpu = cpu,
        .preset = mt_astc_preset_for(goal.effort),
    };
    memset(memory, 0, MT_ASTC_WORKSPACE_SIZE);
    /* The arrays follow the workspace, in falling order of alignment. */
    const size_t queue_length = count * MT_ASTC_SHORTLIST_LENGTH;
    mt_astc_tile *tile = &search->tile;
    tile->texels = (uint32_t *)memory + MT_ASTC_WORKSPACE_SIZE / sizeof(uint32_t);
    tile->shortlists = (mt_astc_shortlist *)(tile->texels + count * (size_t)tables->texels);
    tile->best = (mt_astc_block *)(tile->shortlists + count);
    tile->errors = (float *)(tile->best + count);
    search->group = (mt_astc_candidate *)(tile->errors + count);
    search->queue = search->group + count;
    search->staged = search->queue + queue_length;
    tile->extents = (uint8_t(*)[2])(search->staged + queue_length);
    search->channels = (uint8_t *)(tile->extents + count);
}

/* Turns a preset's threshold, a mean for 6x6, into a whole block's error at this block size. Errors
 * grow with the block, and fastest among the small ones; the two exponents are empirical. The
 * threshold is for one of three colour channels. */
static float block_threshold(const mt_astc_tile *tile, float threshold) {
    const float texels = (float)tile->tables->texels;
    const float area = texels / (6 * 6);
    const float growth = area < 1 ? area * area * area : sqrtf(area);
    return 3 * texels * threshold * growth;
}

/* Stage 1: grouping */

/* 0 for a block of one colour, and else 1 to 4 for L, LA, RGB and RGBA. */
static int count_channels(const uint32_t *texels, int count) {
    uint32_t varying_bits = 0;
    uint32_t channel_differences = 0; /* red from green in the lowest byte, then green from blue */
    uint32_t common_bits = UINT32_MAX;
    for (int i = 0; i < count; i++) {
        varying_bits |= texels[i] ^ texels[0];
        channel_differences |= texels[i] ^ texels[i] >> 8;
        common_bits &= texels[i];
    }
    if (!varying_bits)
        return 0;
    const bool grey = (channel_differences & 0xFFFF) == 0;
    const bool opaque = common_bits >> 24 == 255;
    return (grey ? 1 : 3) + !opaque;
}

static void select_group(mt_astc_search *search, int count, int channels) {
    int size = 0;
    for (int block = 0; block < count; block++)
        if (search->channels[block] == channels)
            search->group[size++] =
                (mt_astc_candidate){.block = (uint16_t)block, .partition_count = 1};
    search->group_size = size;
    search->tile.channels = channels;
}

/* Stages 2 to 4: prediction */

/* Whether so many partitions, or more, are predicted within `factor` of the block's best. */
static bool partitions_do_well(const mt_astc_shortlist *shortlist, int partition_count,
                               float factor) {
    const float limit = shortlist->candidates[0].predicted_error * factor;
    for (int k = 0; k < shortlist->count && shortlist->candidates[k].predicted_error <= limit; k++)
        if (shortlist->candidates[k].partition_count >= partition_count)
            return true;
    return false;
}

/* Queues a copy of `candidate` for each block whose best prediction is worse than `threshold`. */
static mt_astc_list queue_hard_blocks(mt_astc_search *search, mt_astc_candidate candidate,
                                      float threshold) {
    const float limit = block_threshold(&search->tile, threshold);
    int count = 0;
    for (int i = 0; i < search->group_size; i++) {
        candidate.block = search->group[i].block;
        const mt_astc_shortlist *shortlist = &search->tile.shortlists[candidate.block];
        bool wanted = shortlist->candidates[0].predicted_error > limit;
        if (candidate.partition_count > 2 && wanted)
            wanted = partitions_do_well(shortlist, candidate.partition_count - 1,
                                        search->preset->more_partitions_factor);
        /* Written either way, since a branch here would be unpredictable. */
        search->queue[count] = candidate;
        count += wanted;
    }
    return (mt_astc_list){search->queue, count};
}

static void predict(mt_astc_search *search, mt_astc_list list, int mode_count) {
    MT_KERNELS(mt_astc_predict_kernels, search->cpu)->predict(&search->tile, list, mode_count);
    search->work += (size_t)list.count;
}

static void run_partition_pass(mt_astc_search *search, const mt_astc_partition_pass *pass) {
    /* Grey texels lie on one line however they are partitioned. */
    if (pass->ranking == MT_ASTC_BY_LINES && search->tile.channels == 1)
        return;
    const mt_astc_candidate partitioned = {.partition_count = (uint8_t)pass->partition_count};
    const mt_astc_list blocks = queue_hard_blocks(search, partitioned, pass->threshold);
    MT_KERNELS(mt_astc_partition_kernels, search->cpu)
        ->find_patterns(&search->tile, blocks, pass, search->staged);
    search->work += (size_t)blocks.count;
    const mt_astc_list with_patterns = {search->staged, blocks.count * pass->patterns_kept};
    predict(search, with_patterns, search->preset->partitioned_modes);
}

static void fill_shortlists(mt_astc_search *search) {
    const mt_astc_preset *preset = search->preset;
    predict(search, (mt_astc_list){search->group, search->group_size}, preset->single_plane_modes);
    if (search->tile.channels > 1) {
        const mt_astc_candidate dual = {.partition_count = 1, .dual_plane = true};
        const mt_astc_list blocks = queue_hard_blocks(search, dual, preset->dual_plane_threshold);
        predict(search, blocks, preset->dual_plane_modes);
    }
    for (int k = 0; k < MT_ASTC_MAX_PARTITION_PASSES; k++)
        if (preset->partition_passes[k].partition_count)
            run_partition_pass(search, &preset->partition_passes[k]);
}

/* Stages 5 and 6: trials */

/* The candidates in a bucket have the same weight grid, and are of one kind: all dual plane, or all
 * with the same number of partitions. */
enum { BUCKETS = (1 + MT_ASTC_MAX_PARTITIONS) * MT_ASTC_MAX_GRIDS };

static int bucket_of(const mt_astc_tables *tables, const mt_astc_candidate *candidate) {
    const int kind = candidate->dual_plane ? 0 : candidate->partition_count;
    return kind * MT_ASTC_MAX_GRIDS + mt_astc_block_mode_of(tables, candidate)->grid;
}

static void run_trials(mt_astc_search *search, int start, int end) {
    const mt_astc_list list = {search->staged + start, end - start};
    if (list.count)
        MT_KERNELS(mt_astc_trial_kernels, search->cpu)
            ->run_trials(&search->tile, list, search->preset->refinement);
}

/* A counting sort by bucket lets each vector be filled from all over the tile, and with few grids.
 * The decimated buckets of one kind can share vectors. Only the last grid can be undecimated. */
static void try_queue(mt_astc_search *search, int count) {
    const mt_astc_tables *tables = search->tile.tables;
    int next[BUCKETS + 1] = {0}; /* where each bucket's next candidate goes; at last, its end */
    for (int i = 0; i < count; i++)
        next[bucket_of(tables, &search->queue[i]) + 1]++;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        next[bucket + 1] += next[bucket];
    for (int i = 0; i < count; i++)
        search->staged[next[bucket_of(tables, &search->queue[i])]++] = search->queue[i];
    const int last_grid = tables->grid_count - 1;
    const int last_decimated =
        last_grid - (tables->grids[last_grid].weight_count == tables->texels);
    int start = 0;
    for (int first = 0; first < BUCKETS; first += MT_ASTC_MAX_GRIDS) {
        run_trials(search, start, next[first + last_decimated]);
        run_trials(search, next[first + last_decimated], next[first + last_grid]);
        start = next[first + last_grid];
    }
    search->work += (size_t)count;
}

/* Tries those of each shortlist's candidates, from `first` to before `end`, that might win. */
static void try_shortlists(mt_astc_search *search, int first, int end) {
    const mt_astc_tile *tile = &search->tile;
    const float target_error = block_threshold(tile, search->preset->target_error);
    int count = 0;
    for (int i = 0; i < search->group_size; i++) {
        const int block = search->group[i].block;
        if (tile->errors[block] <= target_error)
            continue;
        const mt_astc_candidate *candidates = tile->shortlists[block].candidates;
        const int own_end = mt_min(end, tile->shortlists[block].count);
        const float limit = fminf(tile->errors[block] * search->preset->trial_factor,
                                  candidates[0].predicted_error * MT_ASTC_SHORTLIST_FACTOR);
        for (int k = first; k < own_end && candidates[k].predicted_error <= limit; k++)
            search->queue[count++] = candidates[k];
    }
    try_queue(search, count);
}

void mt_astc_search_tile(mt_astc_search *search, int count, bool beat_decoded) {
    mt_astc_tile *tile = &search->tile;
    const int texel_count = tile->tables->texels;
    for (int block = 0; block < count; block++) {
        const int channels = count_channels(tile->texels + block * texel_count, texel_count);
        search->channels[block] = (uint8_t)channels;
        tile->errors[block] = channels ? INFINITY : 0;
        tile->best[block].candidate.partition_count = 0;
        tile->shortlists[block].count = 0;
    }
    for (int channels = 1; channels <= 4; channels++) {
        select_group(search, count, channels);
        if (!search->group_size)
            continue;
        if (beat_decoded)
            MT_KERNELS(mt_astc_trial_kernels, search->cpu)
                ->score_decoded(tile, (mt_astc_list){search->group, search->group_size});
        fill_shortlists(search);
        /* The first trial runs alone, because its error rules many of the others out. */
        try_shortlists(search, 0, 1);
        try_shortlists(search, 1, search->preset->max_trials);
    }
}
