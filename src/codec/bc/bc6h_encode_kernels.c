/* Lines are fitted to the halves' bits, which is how the format interpolates them, and is close to
 * their logarithm. A mode serves a block only if the offsets between its ends fit, so each lane
 * takes the finest mode in which they are likely to. */
#include "codec/bc/bc6h_modes.h"
#include "codec/bc/bptc_encode.h"
#include "codec/bc/gather.h"
#include "codec/bc/partition_rank.h"

enum { LARGEST_HALF = 0x7BFF, TEXEL_SIZE = 8 };

static void gather(const mt_block_row *row, size_t first, mt_blocks *blocks) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const uint8_t *texels = row->texels[y] + first * MT_BLOCK_SIDE * TEXEL_SIZE;
        vfloat pairs[2][4];
        v_load_records(texels, 4, pairs[0]);
        v_load_records(texels + sizeof pairs[0], 4, pairs[1]);
        MT_UNROLL for (int k = 0; k < 3 * MT_BLOCK_SIDE; k++) {
            const int x = k / 3, c = k % 3, word = x % 2 * 2 + c / 2;
            const vuint words = (vuint)(x < 2 ? v_evens(pairs[0][word], pairs[1][word])
                                              : v_odds(pairs[0][word], pairs[1][word]));
            const vint half = v_field(words, c % 2 * 16, 16);
            /* The middle of the values that decode to this half; what is negative becomes 0. */
            const vfloat value =
                (v_min(v_to_float(half), v_splat(LARGEST_HALF)) + 0.5F) * (64 / 31.0F);
            blocks->planes[c][MT_BLOCK_SIDE * y + x] =
                v_keep((half > 0) & (half < 0x8000), v_nearest(value));
            blocks->everyone[MT_BLOCK_SIDE * y + x] = v_splat(1);
        }
    }
}

static const mt_fit_kind kind = {3, .wide = true};

/* A partition's lines, before their ends are rounded. */
typedef struct draft {
    int subsets, index_bits, refits;
    mt_partitions partitions;
    mt_points points[2];
    mt_spread spreads[2];
    mt_ideal_ends ideals[2];
} draft;

static void start_draft(const mt_blocks *blocks, draft *d) {
    for (int s = 0; s < d->subsets; s++) {
        mt_spread *spread = &d->spreads[s];
        d->points[s] = mt_points_of(blocks), d->points[s].members = d->partitions.members[s];
        mt_find_spread(&d->points[s], kind, spread);
        mt_guess_ends(&d->points[s], kind, spread, (1 << d->index_bits) - 1, spread->low,
                      spread->high, &d->ideals[s]);
    }
}

static float step_of(const mt_bc6h_mode *m) {
    return (float)(1 << (16 - m->endpoint_bits));
}

/* Each lane's finest mode whose offsets fit with `spare` steps left over, as its place in the
 * table. */
static vint choose_modes(const draft *d, float spare) {
    /* Offsets are from the end that is nearer the first texel. */
    const mt_spread *first = &d->spreads[0];
    const vint turned = first->along[0] * 2.0F > first->low + first->high;
    vfloat lowest[3] = {{0}}, highest[3] = {{0}}, finest = v_splat(INFINITY);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat base = v_select(turned, d->ideals[0].ends[1][c], d->ideals[0].ends[0][c]);
        for (int end = 0; end < 2 * d->subsets; end++) {
            const vfloat offset = d->ideals[end / 2].ends[end % 2][c] - base;
            lowest[c] = v_min(lowest[c], offset), highest[c] = v_max(highest[c], offset);
        }
    }
    vint modes = {0};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) {
        const mt_bc6h_mode *m = &mt_bc6h_modes[k];
        if (m->subsets != d->subsets)
            continue;
        const float step = step_of(m);
        vint fits = step < finest;
        MT_UNROLL for (int c = 0; c < 3; c++) {
            const float reach =
                m->delta_bits[c] ? (float)(1 << m->delta_bits[c]) / 2 - spare : INFINITY;
            fits &= (lowest[c] > -reach * step) & (highest[c] < (reach - 1) * step);
        }
        modes = v_select_int(fits, v_splat_int(k), modes),
        finest = v_select(fits, v_splat(step), finest);
    }
    return modes;
}

/* Writes the number and the ends of those lanes that have this mode, and returns those that it
 * cannot hold. */
MT_INLINE vint put_ends(const mt_bc6h_mode *m, vint lanes, const mt_line *lines,
                        mt_block_bits *all) {
    vint values[MT_BC6H_VALUES], misfits = {0};
    MT_UNROLL for (int i = 0; i < 6 * m->subsets; i++) {
        values[i] = lines[i / 6].codes[i / 3 % 2][i % 3];
        if (i < 3 || !m->delta_bits[0])
            continue;
        values[i] -= values[i % 3];
        misfits |= (values[i] + (1 << m->delta_bits[i % 3]) / 2) >> m->delta_bits[i % 3];
    }
    mt_block_bits bits = {0};
    mt_put_bits(&bits, v_splat_int(m->number), mt_bc6h_number_bits(m));
    MT_UNROLL for (int r = 0; r < m->run_count; r++) {
        const mt_bc6h_run run = m->runs[r];
        const int count = run.last - run.first + 1;
        mt_put_bits(&bits, values[run.value] >> run.first & ((1 << count) - 1), count);
    }
    MT_UNROLL for (int w = 0; w < 3; w++) all->words[w] |= bits.words[w] & (vuint)lanes;
    all->used = bits.used;
    return lanes & (misfits != 0);
}

static void try_modes(const draft *d, vint modes, vint lanes, mt_best_blocks *best) {
    float steps[16] = {0};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) steps[k] = step_of(&mt_bc6h_modes[k]);
    const mt_line_format format = {.top_index = (1 << d->index_bits) - 1,
                                   .weight_one = 64,
                                   .wide_step = v_lookup16(steps, modes)};
    mt_line lines[2] = {{.error = v_splat(INFINITY)}, {.error = v_splat(INFINITY)}};
    mt_indices indices = {{{0}}};
    vfloat error = {0};
    for (int s = 0; s < d->subsets; s++) {
        mt_refine_line(&d->points[s], kind, &format, &d->spreads[s], d->ideals[s], d->refits,
                       &lines[s]);
        error += lines[s].error;
        lanes &= error < best->error;
        if (!v_any(lanes))
            return;
        mt_turn_to_anchor(&lines[s], &d->partitions, s, d->index_bits);
        for (int half = 0; half < 2; half++)
            indices.halves[half] |= lines[s].indices.halves[half];
    }
    mt_block_bits bits = {0};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) {
        if (v_any(lanes & (modes == k)))
            lanes &= ~put_ends(&mt_bc6h_modes[k], modes == k, lines, &bits);
    }
    mt_put_bits(&bits, d->partitions.numbers, d->subsets == 2 ? 5 : 0);
    mt_put_indices(&bits, indices, d->index_bits, &d->partitions, d->subsets);
    mt_keep_blocks(best, &bits, error, lanes);
}

static void try_partition(const mt_blocks *blocks, draft *d, bool every_mode,
                          mt_best_blocks *best) {
    const vint all = v_splat_int(-1);
    start_draft(blocks, d);
    for (int k = 0; every_mode && k < MT_BC6H_MODES; k++)
        if (mt_bc6h_modes[k].subsets == d->subsets)
            try_modes(d, v_splat_int(k), all, best);
    if (!every_mode)
        try_modes(d, choose_modes(d, 0.5F), all, best);
    /* Where rounding took an offset out of reach, this mode, which has none, still serves. */
    const vint unserved = best->error == INFINITY;
    if (v_any(unserved))
        try_modes(d, v_splat_int(MT_BC6H_PLAIN_MODE), unserved, best);
}

static void encode(const mt_block_row *row) {
    const bool thorough = row->goal.effort == MULTUM_EFFORT_BEST;
    const int wanted = thorough ? 4 : row->goal.effort == MULTUM_EFFORT_FAST ? 0 : 1;
    draft whole = {1, 4, thorough ? 2 : 0}, split = {2, 3, whole.refits};
    mt_lay_out_partitions(1, (vint){0}, &whole.partitions);
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        mt_blocks blocks;
        mt_best_blocks best = {.error = v_splat(INFINITY)};
        gather(row, first, &blocks);
        try_partition(&blocks, &whole, thorough, &best);
        if (wanted) {
            mt_row_moments moments;
            vint ranked[MT_MOST_PARTITIONS];
            mt_find_row_moments(&whole.points[0], 3, &whole.spreads[0], &moments);
            mt_rank_partitions(&moments, 2, 32, 0.015F, wanted, ranked);
            for (int i = 0; i < wanted; i++) {
                mt_lay_out_partitions(2, ranked[i], &split.partitions);
                try_partition(&blocks, &split, thorough, &best);
            }
        }
        v_store_records(row->blocks + MT_WIDEST_BLOCK * first, 4, best.words);
    }
}

const struct mt_bc6h_encode_kernels MT_PER_ISA(mt_bc6h_encode_kernels) = {encode};
