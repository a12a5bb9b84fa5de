/* The BC7 encoder. It takes a row of RGBA8 blocks, one to a lane, through three stages, and each
 * block keeps the encoding with the least weighted squared error:
 *
 * 1. Every block gets mode 6, which is one RGBA line (line_fit.h). Blocks of one colour try mode 5.
 * 2. Those that are not yet good enough try the partitioned modes: 0 to 3 if they are opaque, and
 *    otherwise 7. Only the partitions that rank best (partition_rank.h) are fitted.
 * 3. Those for which bc7_rotation.h predicts a gain try modes 4 and 5, where one channel has
 * indices of its own.
 *
 * Most blocks stop early, so the others are queued, opaque ones apart, until they fill a vector for
 * the next stage. A lane takes only what it would have tried alone, so the bytes do not depend on
 * the vector's width. The format is in the Khronos Data Format Specification, under BPTC. */
#include "base/maths.h"
#include "codec/bc/bc7_modes.h"
#include "codec/bc/bc7_rotation.h"
#include "codec/bc/bptc_encode.h"
#include "codec/bc/gather.h"
#include "codec/bc/partition_rank.h"

typedef struct preset {
    int refits, restarts; /* as in mt_line_format */
    float good_enough;    /* a block's squared error that ends stage 1; half of it ends stage 2 */
    int ranked;           /* how many partitions are ranked; the plainest are numbered first */
    int tried[MT_BC7_MODES]; /* how many of the best are then fitted, by mode */
    /* An opaque block goes to stage 3 if its predicted error there is under this times its own. */
    float rotation_threshold;
    bool every_rotation; /* and not only the predicted one */
} preset;

static const preset presets[] = {
    [MULTUM_EFFORT_FAST] = {.good_enough = 96,
                            .ranked = 32,
                            .tried = {[1] = 1, [7] = 1},
                            .rotation_threshold = 0.45F},
    [MULTUM_EFFORT_DEFAULT] = {.good_enough = 8,
                               .ranked = 64,
                               .tried = {[1] = 1, [2] = 1, [3] = 1, [7] = 2},
                               .rotation_threshold = 0.8F},
    [MULTUM_EFFORT_BEST] = {.refits = 2,
                            .restarts = 2,
                            .good_enough = 0,
                            .ranked = 64,
                            .tried = {[0] = 6, [1] = 12, [2] = 6, [3] = 12, [7] = 12},
                            .rotation_threshold = 2,
                            .every_rotation = true}};

/* One vector of blocks, and the best encoding of each so far. */
typedef struct search {
    const mt_block_goal *goal;
    const preset *preset;
    mt_blocks blocks;
    vint opaque, clear; /* lanes whose alpha is all 255, and all 0 */
    mt_partition_layout one_subset;
    mt_best_blocks best;
} search;

/* Alpha weighs nothing in opaque blocks, so there the faster plain fit gives the same. */
static bool is_weighted(const search *s) {
    return s->goal->unit_normals ||
           ((s->goal->alpha_hides || s->goal->cutoffs[3] > 0) && !v_all(s->opaque));
}

MT_INLINE mt_line fit_channels(const search *s, const mt_subset *subset, int channels,
                               const mt_line_format *format, bool single_color) {
    const mt_fit_kind weighted = {.channels = channels, .weighted = true};
    const mt_fit_kind plain = {.channels = channels};
    return is_weighted(s) ? mt_fit_line(subset, weighted, format, single_color)
                          : mt_fit_line(subset, plain, format, single_color);
}

/* The one place where each kind of fit is compiled. */
static mt_line fit_line(const search *s, const mt_subset *subset, int channels,
                        const mt_line_format *format, bool single_color) {
    if (channels == 1)
        return fit_channels(s, subset, 1, format, false);
    if (channels == 3)
        return fit_channels(s, subset, 3, format, single_color);
    return fit_channels(s, subset, 4, format, false);
}

static mt_pbits pbits_of(const mt_bc7_mode *mode) {
    if (mode->endpoint_pbits)
        return MT_PBIT_PER_ENDPOINT;
    return mode->subset_pbits ? MT_PBIT_PER_SUBSET : MT_NO_PBITS;
}

static mt_line_format format_of(const search *s, const mt_bc7_mode *mode, int index_bits) {
    return (mt_line_format){
        .bits = {mode->color_bits, mode->color_bits, mode->color_bits, mode->alpha_bits},
        .pbits = pbits_of(mode),
        .top_index = (1 << index_bits) - 1,
        .weight_one = MT_BPTC_WEIGHT_ONE,
        .refits = s->preset->refits,
        .restarts = s->preset->restarts};
}

MT_INLINE mt_block_bits start_block(int mode_number) {
    mt_block_bits bits = {0};
    mt_put_bits(&bits, v_splat_int(1 << mode_number), mode_number + 1);
    return bits;
}

/* Packs a line for each subset, and makes that the best block of `lanes`. */
MT_INLINE void keep_lines(search *s, int mode_number, const mt_partition_layout *layout,
                          mt_line *lines, vfloat error, vint lanes) {
    const mt_bc7_mode *mode = &mt_bc7_modes[mode_number];
    mt_indices indices = {{{0}}};
    MT_UNROLL for (int subset = 0; subset < mode->subsets; subset++) {
        mt_fix_anchor(&lines[subset], layout, subset, mode->index_bits);
        for (int half = 0; half < 2; half++)
            indices.halves[half] |= lines[subset].indices.halves[half];
    }
    mt_block_bits bits = start_block(mode_number);
    mt_put_bits(&bits, layout->numbers, mode->partition_bits);
    MT_UNROLL for (int c = 0; c < 4; c++) {
        MT_UNROLL for (int endpoint = 0; endpoint < 2 * mode->subsets; endpoint++) {
            mt_put_bits(&bits, lines[endpoint / 2].codes[endpoint % 2][c],
                        c < 3 ? mode->color_bits : mode->alpha_bits);
        }
    }
    MT_UNROLL for (int endpoint = 0; endpoint < 2 * mode->subsets; endpoint++) {
        const bool is_stored = mode->endpoint_pbits || (mode->subset_pbits && endpoint % 2);
        mt_put_bits(&bits, lines[endpoint / 2].pbits[endpoint % 2], is_stored);
    }
    mt_put_indices(&bits, indices, mode->index_bits, layout, mode->subsets);
    mt_keep_blocks(&s->best, &bits, error, lanes);
}

/* Any mode but 4 and 5: all the channels share one index. */
static void try_mode(search *s, int mode_number, const mt_partition_layout *layout) {
    const mt_bc7_mode *mode = &mt_bc7_modes[mode_number];
    const mt_line_format format = format_of(s, mode, mode->index_bits);
    const int channels = mode->alpha_bits ? 4 : 3;
    mt_subset texels = mt_whole_block(&s->blocks);
    if (mode->alpha_bits) {
        texels.needs_set_pbits = s->opaque;
        texels.needs_clear_pbits = s->clear;
    }
    mt_line lines[3];
    vint better = v_splat_int(-1);
    vfloat error = {0};
    for (int subset = 0; subset < mode->subsets; subset++) {
        texels.members = layout->members[subset];
        /* Where every lane is opaque, alpha's codes are known without a fit. */
        const int fitted = v_all(s->opaque) ? 3 : channels;
        lines[subset] = fit_line(s, &texels, fitted, &format, false);
        if (fitted < channels) {
            lines[subset].codes[0][3] = v_splat_int((1 << mode->alpha_bits) - 1);
            lines[subset].codes[1][3] = lines[subset].codes[0][3];
        }
        error += lines[subset].error;
        better &= error < s->best.error;
        if (!v_any(better))
            return;
    }
    /* The commonest modes get packing code of their own, in which the fields' places are constant.
     */
    switch (mode_number) {
    case 1: keep_lines(s, 1, layout, lines, error, better); break;
    case 6: keep_lines(s, 6, layout, lines, error, better); break;
    default: keep_lines(s, mode_number, layout, lines, error, better);
    }
}

/* Blocks whose alpha has changed places with the channel that each lane's rotation names. */
typedef struct rotated_blocks {
    vint rotation;
    mt_block_plane planes[4], importance[4];
} rotated_blocks;

static void swap_with_alpha(const vfloat *const from[4], vint rotation, mt_block_plane to[4]) {
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat scalar = from[3][i];
        MT_UNROLL for (int c = 0; c < 3; c++) {
            to[c][i] = v_select(rotation == c + 1, from[3][i], from[c][i]);
            scalar = v_select(rotation == c + 1, from[c][i], scalar);
        }
        to[3][i] = scalar;
    }
}

static void rotate(const search *s, vint rotation, rotated_blocks *rotated) {
    const mt_subset texels = mt_whole_block(&s->blocks);
    rotated->rotation = rotation;
    swap_with_alpha(texels.planes, rotation, rotated->planes);
    if (is_weighted(s))
        swap_with_alpha(texels.importance, rotation, rotated->importance);
}

/* Mode 4 or 5: one line for three channels, and one for the scalar. The scalar has the secondary
 * indices, unless mode 4's index `selection` is 1. */
static void try_rotated_mode(search *s, const rotated_blocks *rotated, int mode_number,
                             int selection, vint lanes) {
    enum { COLOR, SCALAR };
    const mt_bc7_mode *mode = &mt_bc7_modes[mode_number];
    const int index_bits[2] = {mode->index_bits, mode->secondary_index_bits};
    const mt_line_format color_format = format_of(s, mode, index_bits[COLOR ^ selection]);
    mt_line_format scalar_format = format_of(s, mode, index_bits[SCALAR ^ selection]);
    scalar_format.bits[0] = mode->alpha_bits;
    const mt_subset color = {
        .planes = {rotated->planes[0], rotated->planes[1], rotated->planes[2]},
        .members = s->blocks.all_texels,
        .importance = {rotated->importance[0], rotated->importance[1], rotated->importance[2]}};
    const mt_subset scalar = {.planes = {rotated->planes[3]},
                              .members = s->blocks.all_texels,
                              .importance = {rotated->importance[3]}};
    mt_line lines[2] = {[COLOR] = fit_line(s, &color, 3, &color_format, mode_number == 5),
                        [SCALAR] = fit_line(s, &scalar, 1, &scalar_format, false)};
    const vfloat error = lines[COLOR].error + lines[SCALAR].error;
    const vint better = lanes & (error < s->best.error);
    if (!v_any(better))
        return;
    mt_block_bits bits = start_block(mode_number);
    mt_put_bits(&bits, rotated->rotation | selection << 2,
                mode->rotation_bits + mode->selection_bits);
    for (int k = COLOR; k <= SCALAR; k++)
        mt_fix_anchor(&lines[k], &s->one_subset, 0, index_bits[k ^ selection]);
    for (int c = 0; c < 3; c++)
        for (int endpoint = 0; endpoint < 2; endpoint++)
            mt_put_bits(&bits, lines[COLOR].codes[endpoint][c], mode->color_bits);
    for (int endpoint = 0; endpoint < 2; endpoint++)
        mt_put_bits(&bits, lines[SCALAR].codes[endpoint][0], mode->alpha_bits);
    for (int k = 0; k < 2; k++)
        mt_put_indices(&bits, lines[k ^ selection].indices, index_bits[k], &s->one_subset, 1);
    mt_keep_blocks(&s->best, &bits, error, better);
}

/* Stage 3. */
static void try_rotations(search *s, vint predicted) {
    const vint all = v_splat_int(-1);
    const int count = s->preset->every_rotation ? 4 : 1;
    for (int k = 0; k < count; k++) {
        rotated_blocks rotated;
        rotate(s, (predicted + k) & 3, &rotated);
        try_rotated_mode(s, &rotated, 5, 0, all);
        try_rotated_mode(s, &rotated, 4, 0, all);
        try_rotated_mode(s, &rotated, 4, 1, all);
    }
}

MT_INLINE void find_moments(const search *s, int channels, mt_row_moments *moments) {
    const mt_subset texels = mt_whole_block(&s->blocks);
    mt_projection projection;
    mt_project(&texels, (mt_fit_kind){.channels = channels}, &projection);
    mt_find_row_moments(&texels, channels, &projection, moments);
}

/* Stage 2, for blocks that are all opaque or all not. */
static void try_partitions(search *s, bool opaque) {
    static const int mode_numbers[] = {1, 3, 7, 0, 2};
    mt_row_moments moments;
    if (opaque)
        find_moments(s, 3, &moments);
    else
        find_moments(s, 4, &moments);
    vint ranked[MT_MOST_RANKED];
    for (size_t k = 0; k < MT_COUNT(mode_numbers); k++) {
        const int mode_number = mode_numbers[k];
        const mt_bc7_mode *mode = &mt_bc7_modes[mode_number];
        const int wanted = s->preset->tried[mode_number];
        const bool is_for_opaque = mode->alpha_bits == 0;
        if (!wanted || opaque != is_for_opaque)
            continue;
        /* Mode 3 follows mode 1, and for a single try that one's ranking will do. */
        if (mode_number != 3 || wanted > 1) {
            const int count = mt_min(1 << mode->partition_bits, s->preset->ranked);
            const float index_loss = mode->index_bits == 3 ? MT_INDEX_LOSS(bc7_partition_3_bits)
                                                           : MT_INDEX_LOSS(bc7_partition_2_bits);
            mt_rank_partitions(&moments, mode->subsets, count, index_loss, wanted, ranked);
        }
        for (int i = 0; i < wanted; i++) {
            mt_partition_layout layout;
            mt_lay_out_partitions(mode->subsets, ranked[i], &layout);
            try_mode(s, mode_number, &layout);
        }
    }
}

/* The bytes in one row of a block's texels, and in an encoded block. */
enum { ROW_SIZE = 16, BLOCK_SIZE = 16 };

/* Blocks that wait for a stage. Each already has its best encoding so far at its destination. */
typedef struct queue {
    uint8_t texels[MT_BLOCK_SIDE][MT_LANES * ROW_SIZE];
    uint8_t *destinations[MT_LANES];
    vfloat errors;
    vint rotations; /* predicted, for stage 3 */
    int count;
} queue;

/* Each stage has a queue for blocks with alpha, and then one for opaque blocks. */
typedef struct queues {
    const search *settings;
    queue for_partitions[2], for_rotations[2];
} queues;

/* Adds block `index` of the row. Returns whether the queue is then full. */
static bool enqueue(queue *waiting, const mt_block_row *row, size_t index, uint8_t *destination,
                    float error) {
    const int lane = waiting->count++;
    for (int y = 0; y < MT_BLOCK_SIDE; y++)
        memcpy(waiting->texels[y] + ROW_SIZE * lane, row->texels[y] + ROW_SIZE * index, ROW_SIZE);
    waiting->destinations[lane] = destination;
    waiting->errors[lane] = error;
    return lane + 1 == MT_LANES;
}

static void load_blocks(search *s, const mt_block_row *row, size_t first) {
    mt_gather_bytes(row, first, 4, &s->blocks);
    vfloat alpha = {0};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) alpha += s->blocks.planes[3][i];
    s->opaque = alpha == 255 * MT_BLOCK_TEXELS;
    s->clear = alpha == 0;
    if (is_weighted(s))
        mt_find_importance(s->goal, &s->blocks);
}

/* Those of the lanes whose texels all have one colour, whatever their alpha. Texels are compared
 * five at a time, since the first five nearly always rule every lane out. */
static vint find_solid(const mt_blocks *blocks, vint lanes) {
    enum { STEP = 5 };
    for (int last = MT_BLOCK_TEXELS - 1; last > 0 && v_any(lanes); last -= STEP) {
        MT_UNROLL for (int k = 0; k < 3 * STEP; k++) {
            const vfloat *plane = blocks->planes[k % 3];
            lanes &= plane[last - k / 3] == plane[0];
        }
    }
    return lanes;
}

static mt_block_row row_of(const queue *waiting) {
    return (mt_block_row){
        .texels = {waiting->texels[0], waiting->texels[1], waiting->texels[2], waiting->texels[3]}};
}

/* Unused lanes have an error of 0, so nothing ever improves on them. */
static void start_stage(const queue *waiting, bool opaque, const search *settings, search *s) {
    const mt_block_row row = row_of(waiting);
    s->goal = settings->goal;
    s->preset = settings->preset;
    s->one_subset = settings->one_subset;
    load_blocks(s, &row, 0);
    s->opaque = v_splat_int(-opaque);
    s->best = (mt_best_blocks){.error = waiting->errors};
}

/* Writes the blocks that the stage improved, and empties the queue. */
static void finish_stage(queue *waiting, const search *s) {
    uint8_t blocks[MT_LANES][BLOCK_SIZE];
    v_store_records(blocks, 4, s->best.words);
    for (int lane = 0; lane < waiting->count; lane++)
        if (s->best.error[lane] < waiting->errors[lane])
            memcpy(waiting->destinations[lane], blocks[lane], BLOCK_SIZE);
    waiting->count = 0;
    waiting->errors = v_splat(0);
}

static void run_rotation_stage(queues *all, bool opaque) {
    queue *waiting = &all->for_rotations[opaque];
    search s;
    start_stage(waiting, opaque, all->settings, &s);
    try_rotations(&s, waiting->rotations);
    finish_stage(waiting, &s);
}

static void run_partition_stage(queues *all, bool opaque) {
    queue *waiting = &all->for_partitions[opaque];
    queue *next = &all->for_rotations[opaque];
    search s;
    start_stage(waiting, opaque, all->settings, &s);
    try_partitions(&s, opaque);
    finish_stage(waiting, &s);
    const mt_subset texels = mt_whole_block(&s.blocks);
    const mt_rotation rotation =
        is_weighted(&s) ? mt_predict_rotation(&texels, true) : mt_predict_rotation(&texels, false);
    /* Blocks with alpha always go on: at an edge in alpha there are often just two colours, which
     * do far better than predicted. */
    const vint may_gain =
        (rotation.error < s.best.error * s.preset->rotation_threshold) | ~s.opaque;
    const vint going_on = may_gain & (s.best.error > s.preset->good_enough / 2);
    const mt_block_row row = row_of(waiting);
    for (unsigned lanes = v_mask_bits(going_on); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        next->rotations[next->count] = rotation.number[lane];
        if (enqueue(next, &row, (size_t)lane, waiting->destinations[lane], s.best.error[lane]))
            run_rotation_stage(all, opaque);
    }
}

/* Stage 1. */
static void try_one_line(search *s) {
    s->best = (mt_best_blocks){.error = v_splat(INFINITY)};
    try_mode(s, 6, &s->one_subset);
    /* Mode 5 can hit any single colour exactly, which mode 6's p-bits prevent. */
    const vint solid = find_solid(&s->blocks, s->best.error > 0);
    if (v_any(solid)) {
        rotated_blocks rotated;
        rotate(s, v_splat_int(0), &rotated);
        try_rotated_mode(s, &rotated, 5, 0, solid);
    }
}

static void encode(const mt_block_row *row) {
    search s;
    s.goal = &row->goal;
    s.preset = &presets[row->goal.effort];
    mt_lay_out_partitions(1, (vint){0}, &s.one_subset);
    queues all = {.settings = &s};
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        load_blocks(&s, row, first);
        try_one_line(&s);
        v_store_records(row->blocks + BLOCK_SIZE * first, 4, s.best.words);
        const vint going_on = s.best.error > s.preset->good_enough;
        for (unsigned lanes = v_mask_bits(going_on); lanes; lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            const size_t index = first + (size_t)lane;
            const bool opaque = s.opaque[lane];
            if (enqueue(&all.for_partitions[opaque], row, index, row->blocks + BLOCK_SIZE * index,
                        s.best.error[lane]))
                run_partition_stage(&all, opaque);
        }
    }
    for (int opaque = 0; opaque < 2; opaque++) {
        if (all.for_partitions[opaque].count)
            run_partition_stage(&all, opaque);
        if (all.for_rotations[opaque].count)
            run_rotation_stage(&all, opaque);
    }
}

const struct mt_bc7_encode_kernels MT_PER_ISA(mt_bc7_encode_kernels) = {encode};
