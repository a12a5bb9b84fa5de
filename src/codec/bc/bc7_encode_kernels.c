/* Each lane encodes one block. All get mode 6; those that it serves badly are queued, opaque ones
 * apart, until they fill a vector that tries partitions, ranked by the block's moments. Those that
 * a channel with indices of its own may serve better are then queued for that. A lane takes only
 * what it would have tried alone, so the bytes do not depend on the vector's width. */
#include "codec/bc/bc7_modes.h"
#include "codec/bc/bc7_rotation.h"
#include "codec/bc/bptc_encode.h"
#include "codec/bc/gather.h"
#include "codec/bc/partition_rank.h"

typedef struct effort {
    int refits, restarts;
    float good_enough; /* a block's summed squares */
    int ranked;        /* how many of the partitions are considered; the plainest come first */
    int partitions[8]; /* how many are tried, by mode */
    float hope; /* modes 4 and 5 are tried if they are predicted under this times the error */
    bool every_rotation;
} effort;

static const effort efforts[] = {
    [MULTUM_EFFORT_FAST] = {0, 0, 96, 32, {0, 1, [7] = 1}, 0.45F},
    [MULTUM_EFFORT_DEFAULT] = {0, 0, 8, 64, {0, 1, 1, 1, [7] = 2}, 0.8F},
    [MULTUM_EFFORT_BEST] = {2, 2, 0, 64, {6, 12, 6, 12, [7] = 12}, 2, true}};

typedef struct encoding {
    const mt_block_goal *goal;
    const effort *effort;
    mt_blocks blocks;
    vint opaque, clear;
    mt_partitions whole;
    mt_best_blocks best;
} encoding;

/* Alpha weighs nothing in opaque blocks, so there the plain fit gives the same. */
static bool is_weighted(const encoding *e) {
    return e->goal->unit_normals ||
           ((e->goal->alpha_hides || e->goal->cutoffs[3] > 0) && !v_all(e->opaque));
}

static mt_line fit_line(const encoding *e, const mt_points *points, int channels,
                        const mt_line_format *format, bool mixtures) {
#define FIT(count, mixtures)                                                           \
    is_weighted(e) ? mt_fit_line(points, (mt_fit_kind){count, true}, format, mixtures) \
                   : mt_fit_line(points, (mt_fit_kind){count}, format, mixtures)
    if (channels == 1)
        return FIT(1, false);
    if (channels == 3)
        return FIT(3, mixtures);
    return FIT(4, false);
}

static mt_line_format format_of(const encoding *e, const mt_bc7_mode *m, int index_bits) {
    return (mt_line_format){{m->color, m->color, m->color, m->alpha},
                            m->endpoint_parity ? MT_END_PARITY
                            : m->subset_parity ? MT_SHARED_PARITY
                                               : MT_NO_PARITY,
                            .top_index = (1 << index_bits) - 1,
                            .weight_one = 64,
                            .refits = e->effort->refits,
                            .restarts = e->effort->restarts};
}

MT_INLINE mt_block_bits start_block(int number) {
    mt_block_bits bits = {0};
    mt_put_bits(&bits, v_splat_int(1 << number), number + 1);
    return bits;
}

MT_INLINE void keep_lines(encoding *e, int number, const mt_partitions *p, mt_line *lines,
                          vfloat error, vint lanes) {
    const mt_bc7_mode *m = &mt_bc7_modes[number];
    mt_indices indices = {{{0}}};
    MT_UNROLL for (int s = 0; s < m->subsets; s++) {
        mt_turn_to_anchor(&lines[s], p, s, m->index);
        for (int half = 0; half < 2; half++)
            indices.halves[half] |= lines[s].indices.halves[half];
    }
    mt_block_bits bits = start_block(number);
    mt_put_bits(&bits, p->numbers, m->partition);
    MT_UNROLL for (int c = 0; c < 4; c++) {
        MT_UNROLL for (int end = 0; end < 2 * m->subsets; end++) {
            mt_put_bits(&bits, lines[end / 2].codes[end % 2][c], c < 3 ? m->color : m->alpha);
        }
    }
    MT_UNROLL for (int end = 0; end < 2 * m->subsets; end++) {
        mt_put_bits(&bits, lines[end / 2].parities[end % 2],
                    m->endpoint_parity || (m->subset_parity && end % 2));
    }
    mt_put_indices(&bits, indices, m->index, p, m->subsets);
    mt_keep_blocks(&e->best, &bits, error, lanes);
}

/* Modes with one index for all the channels. */
static void try_lines(encoding *e, int number, const mt_partitions *p) {
    const mt_bc7_mode *m = &mt_bc7_modes[number];
    const mt_line_format format = format_of(e, m, m->index);
    const int channels = m->alpha ? 4 : 3;
    mt_points points = mt_points_of(&e->blocks);
    if (m->alpha)
        points.odd_only = e->opaque, points.even_only = e->clear;
    mt_line lines[3];
    vint lanes = v_splat_int(-1);
    vfloat error = {0};
    for (int s = 0; s < m->subsets; s++) {
        points.members = p->members[s];
        const int fitted = v_all(e->opaque) ? 3 : channels;
        lines[s] = fit_line(e, &points, fitted, &format, false);
        if (fitted < channels) /* as the fourth channel would come out */
            lines[s].codes[0][3] = lines[s].codes[1][3] = v_splat_int((1 << m->alpha) - 1);
        error += lines[s].error;
        lanes &= error < e->best.error;
        if (!v_any(lanes))
            return;
    }
    switch (number) { /* those that most blocks take have their fields' places built in */
    case 1: keep_lines(e, 1, p, lines, error, lanes); break;
    case 6: keep_lines(e, 6, p, lines, error, lanes); break;
    default: keep_lines(e, number, p, lines, error, lanes);
    }
}

/* A block's channels with one of them, by lane, in the place of alpha. */
typedef struct rotated {
    vint rotation;
    mt_block_plane planes[4], importance[4];
} rotated;

static void swap_with_alpha(const vfloat *const from[4], vint rotation, mt_block_plane to[4]) {
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat lone = from[3][i];
        MT_UNROLL for (int c = 0; c < 3; c++) {
            to[c][i] = v_select(rotation == c + 1, from[3][i], from[c][i]);
            lone = v_select(rotation == c + 1, from[c][i], lone);
        }
        to[3][i] = lone;
    }
}

static void rotate(const encoding *e, vint rotation, rotated *r) {
    const mt_points points = mt_points_of(&e->blocks);
    r->rotation = rotation;
    swap_with_alpha(points.planes, rotation, r->planes);
    if (is_weighted(e))
        swap_with_alpha(points.importance, rotation, r->importance);
}

/* Modes 4 and 5. In mode 4 the lone channel has the finer indices, unless they are `swapped`. */
static void try_apart(encoding *e, const rotated *r, int number, int swapped, vint lanes) {
    const mt_bc7_mode *m = &mt_bc7_modes[number];
    const int index_bits[2] = {m->index, m->second_index};
    mt_line_format formats[2] = {format_of(e, m, index_bits[swapped]),
                                 format_of(e, m, index_bits[!swapped])};
    formats[1].bits[0] = m->alpha;
    const mt_points three = {{r->planes[0], r->planes[1], r->planes[2]},
                             e->blocks.everyone,
                             .importance = {r->importance[0], r->importance[1], r->importance[2]}},
                    one = {{r->planes[3]}, e->blocks.everyone, .importance = {r->importance[3]}};
    mt_line lines[2] = {fit_line(e, &three, 3, &formats[0], number == 5),
                        fit_line(e, &one, 1, &formats[1], false)};
    const vfloat error = lines[0].error + lines[1].error;
    lanes &= error < e->best.error;
    if (!v_any(lanes))
        return;
    mt_block_bits bits = start_block(number);
    mt_put_bits(&bits, r->rotation | swapped << 2, m->rotation + m->index_choice);
    for (int k = 0; k < 2; k++)
        mt_turn_to_anchor(&lines[k], &e->whole, 0, index_bits[k ^ swapped]);
    for (int k = 0; k < 8; k++)
        mt_put_bits(&bits, lines[k / 6].codes[k % 2][k % 6 / 2], k < 6 ? m->color : m->alpha);
    for (int k = 0; k < 2; k++)
        mt_put_indices(&bits, lines[k ^ swapped].indices, index_bits[k], &e->whole, 1);
    mt_keep_blocks(&e->best, &bits, error, lanes);
}

static void try_channels_apart(encoding *e, vint predicted) {
    for (int turn = 0; turn < (e->effort->every_rotation ? 4 : 1); turn++) {
        rotated r;
        rotate(e, (predicted + turn) & 3, &r);
        for (int way = 0; way < 3; way++)
            try_apart(e, &r, way ? 4 : 5, way / 2, v_splat_int(-1));
    }
}

static void try_partitions(encoding *e, bool opaque) {
    static const int numbers[] = {1, 3, 7, 0, 2};
    const effort *plan = e->effort;
    mt_row_moments moments;
    const mt_points points = mt_points_of(&e->blocks);
    mt_spread spread;
    if (opaque) {
        mt_find_spread(&points, (mt_fit_kind){3}, &spread);
        mt_find_row_moments(&points, 3, &spread, &moments);
    } else {
        mt_find_spread(&points, (mt_fit_kind){4}, &spread);
        mt_find_row_moments(&points, 4, &spread, &moments);
    }
    vint ranked[MT_MOST_PARTITIONS];
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) {
        const mt_bc7_mode *m = &mt_bc7_modes[numbers[k]];
        const int wanted = plan->partitions[numbers[k]], count = 1 << m->partition;
        if (!wanted || opaque != !m->alpha)
            continue;
        if (numbers[k] != 3 || wanted > 1) /* for one try, mode 1's ranking will do */
            mt_rank_partitions(&moments, m->subsets, count < plan->ranked ? count : plan->ranked,
                               m->index == 3 ? 0.025F : 0.07F, wanted, ranked);
        for (int i = 0; i < wanted; i++) {
            mt_partitions p;
            mt_lay_out_partitions(m->subsets, ranked[i], &p);
            try_lines(e, numbers[k], &p);
        }
    }
}

enum { ROW_SIZE = 16, BLOCK_SIZE = 16 };

typedef struct queue {
    uint8_t texels[MT_BLOCK_SIDE][MT_LANES * ROW_SIZE];
    uint8_t *targets[MT_LANES];
    vfloat errors;
    vint rotations;
    int count;
} queue;

/* Each has one for blocks with alpha, and one for opaque ones. */
typedef struct queues {
    const encoding *settings;
    queue partitions[2], apart[2];
} queues;

/* Returns whether the queue is full. */
static bool enqueue(queue *q, const mt_block_row *row, size_t index, uint8_t *target, float error) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++)
        memcpy(q->texels[y] + ROW_SIZE * q->count, row->texels[y] + ROW_SIZE * index, ROW_SIZE);
    q->targets[q->count] = target;
    q->errors[q->count++] = error;
    return q->count == MT_LANES;
}

static void load_blocks(encoding *e, const mt_block_row *row, size_t first) {
    mt_gather_bytes(row, first, 4, &e->blocks);
    vfloat alpha = {0};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) alpha += e->blocks.planes[3][i];
    e->opaque = alpha == 255 * MT_BLOCK_TEXELS, e->clear = alpha == 0;
    if (is_weighted(e))
        mt_find_importance(e->goal, &e->blocks);
}

/* Those of the lanes whose texels have one colour. */
static vint find_solid(const mt_blocks *blocks, vint lanes) {
    for (int i = MT_BLOCK_TEXELS - 1; i > 0 && v_any(lanes); i -= 5)
        MT_UNROLL for (int k = 0; k < 3 * 5; k++) {
            lanes &= blocks->planes[k % 3][i - k / 3] == blocks->planes[k % 3][0];
        }
    return lanes;
}

static mt_block_row row_of(const queue *q) {
    return (mt_block_row){.texels = {q->texels[0], q->texels[1], q->texels[2], q->texels[3]}};
}

static void start_queue(const queue *q, bool opaque, const encoding *settings, encoding *e) {
    const mt_block_row row = row_of(q);
    e->goal = settings->goal, e->effort = settings->effort, e->whole = settings->whole;
    load_blocks(e, &row, 0);
    e->opaque = v_splat_int(-opaque), e->best = (mt_best_blocks){.error = q->errors};
}

static void finish_queue(queue *q, const encoding *e) {
    uint8_t blocks[MT_LANES][BLOCK_SIZE];
    v_store_records(blocks, 4, e->best.words);
    for (int lane = 0; lane < q->count; lane++)
        if (e->best.error[lane] < q->errors[lane])
            memcpy(q->targets[lane], blocks[lane], BLOCK_SIZE);
    q->count = 0, q->errors = v_splat(0);
}

static void drain_apart(queues *all, bool opaque) {
    queue *q = &all->apart[opaque];
    encoding e;
    start_queue(q, opaque, all->settings, &e);
    try_channels_apart(&e, q->rotations);
    finish_queue(q, &e);
}

static void drain_partitions(queues *all, bool opaque) {
    queue *q = &all->partitions[opaque], *next = &all->apart[opaque];
    encoding e;
    start_queue(q, opaque, all->settings, &e);
    try_partitions(&e, opaque);
    finish_queue(q, &e);
    const mt_points points = mt_points_of(&e.blocks);
    const mt_rotation rotation =
        is_weighted(&e) ? mt_predict_rotation(&points, true) : mt_predict_rotation(&points, false);
    const mt_block_row row = row_of(q);
    /* At an edge in alpha, the colours are often just two, which does far better than predicted. */
    const vint hopeful = (rotation.error < e.best.error * e.effort->hope) | ~e.opaque;
    for (unsigned lanes = v_mask_bits(hopeful & (e.best.error > e.effort->good_enough / 2)); lanes;
         lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        next->rotations[next->count] = rotation.number[lane];
        if (enqueue(next, &row, (size_t)lane, q->targets[lane], e.best.error[lane]))
            drain_apart(all, opaque);
    }
}

static void encode(const mt_block_row *row) {
    encoding e;
    queues all = {&e};
    e.goal = &row->goal, e.effort = &efforts[row->goal.effort];
    mt_lay_out_partitions(1, (vint){0}, &e.whole);
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        load_blocks(&e, row, first);
        e.best = (mt_best_blocks){.error = v_splat(INFINITY)};
        try_lines(&e, 6, &e.whole);
        const vint solid = find_solid(&e.blocks, e.best.error > 0);
        if (v_any(solid)) { /* mode 5 can hit any colour */
            rotated r;
            rotate(&e, v_splat_int(0), &r);
            try_apart(&e, &r, 5, 0, solid);
        }
        v_store_records(row->blocks + BLOCK_SIZE * first, 4, e.best.words);
        for (unsigned lanes = v_mask_bits(e.best.error > e.effort->good_enough); lanes;
             lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            const size_t index = first + (size_t)lane;
            const bool opaque = e.opaque[lane];
            if (enqueue(&all.partitions[opaque], row, index, row->blocks + BLOCK_SIZE * index,
                        e.best.error[lane]))
                drain_partitions(&all, opaque);
        }
    }
    for (int opaque = 0; opaque < 2; opaque++) {
        if (all.partitions[opaque].count)
            drain_partitions(&all, opaque);
        if (all.apart[opaque].count)
            drain_apart(&all, opaque);
    }
}

const struct mt_bc7_encode_kernels MT_PER_ISA(mt_bc7_encode_kernels) = {encode};
