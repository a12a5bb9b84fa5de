/* Lines are fitted to the halves' bits, which is how the format interpolates them, and is close to
 * their logarithm. A mode serves a block only if the offsets between its ends fit. */
#include "codec/bc/bc6h_modes.h"
#include "codec/bc/bptc_encode.h"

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

static void try_mode(const mt_blocks *blocks, const mt_bc6h_mode *m, const mt_partitions *p,
                     int refits, vint lanes, mt_best_blocks *best) {
    const int index_bits = m->subsets == 2 ? 3 : 4, width = m->endpoint_bits;
    const mt_line_format format = {{width, width, width},
                                   .wide = true,
                                   .top_index = (1 << index_bits) - 1,
                                   .weight_one = 64,
                                   .refits = refits};
    mt_points points = mt_points_of(blocks);
    mt_indices indices = {{{0}}};
    vint values[12];
    vfloat error = {0};
    for (int s = 0; s < m->subsets; s++) {
        points.members = p->members[s];
        mt_line line = mt_fit_line(&points, (mt_fit_kind){3}, &format, false);
        mt_turn_to_anchor(&line, p->members[s], p->anchors[s], format.top_index);
        indices.halves[0] |= line.indices.halves[0], indices.halves[1] |= line.indices.halves[1];
        error += line.error;
        lanes &= error < best->error;
        for (int k = 0, i = 6 * s; k < 6; k++, i++) {
            values[i] = line.codes[k / 3][k % 3];
            if (i < 3 || !m->delta_bits[0])
                continue;
            const int reach = 1 << (m->delta_bits[i % 3] - 1);
            values[i] -= values[i % 3];
            lanes &= (values[i] >= -reach) & (values[i] < reach);
        }
        if (!v_any(lanes))
            return;
    }
    mt_block_bits bits = {0};
    mt_put_bits(&bits, v_splat_int(m->number), mt_bc6h_number_bits(m));
    for (const mt_bc6h_run *run = m->runs; run < m->runs + m->run_count; run++) {
        const int count = run->last - run->first + 1;
        mt_put_bits(&bits, values[run->value] >> run->first & ((1 << count) - 1), count);
    }
    mt_put_bits(&bits, p->numbers, m->subsets == 2 ? 5 : 0);
    mt_put_indices(&bits, indices, index_bits, p, m->subsets);
    mt_keep_blocks(best, &bits, error, lanes);
}

static void encode(const mt_block_row *row) {
    /* The first of each always fits. Those of two subsets are in order of use. */
    static const unsigned whole_modes[] = {10, 11, 12, 13},
                          split_modes[] = {5, 1, 0, 9, 6, 7, 8, 2, 3, 4};
    static const struct {
        int refits, split_modes, partitions;
    } efforts[] = {[MULTUM_EFFORT_DEFAULT] = {0, 2, 1},
                   [MULTUM_EFFORT_FAST] = {0, 0, 0},
                   [MULTUM_EFFORT_BEST] = {2, 10, 4}};
    const int refits = efforts[row->goal.effort].refits,
              wanted = efforts[row->goal.effort].partitions;
    mt_partitions whole, split;
    mt_lay_out_partitions(1, (vint){0}, &whole);
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        mt_blocks blocks;
        mt_best_blocks best = {.error = v_splat(INFINITY)};
        gather(row, first, &blocks);
        for (int k = 0; k < 4; k++) {
            /* Finer ends help only where their rounding is much of the error. */
            const vint lanes = k == 0 ? v_splat_int(-1)
                                      : best.error < (k == 1   ? 0x1p18F
                                                      : k == 2 ? 0x1p16F
                                                               : 0x1p13F);
            if (v_any(lanes))
                try_mode(&blocks, &mt_bc6h_modes[whole_modes[k]], &whole, refits, lanes, &best);
        }
        if (wanted) {
            mt_row_moments moments;
            vint ranked[MT_MOST_PARTITIONS];
            const mt_points points = mt_points_of(&blocks);
            mt_find_row_moments(&points, 3, &moments);
            mt_rank_partitions(&moments, 2, 32, 0.015F, wanted, ranked);
            for (int i = 0; i < wanted; i++) {
                mt_lay_out_partitions(2, ranked[i], &split);
                for (int k = 0; k < efforts[row->goal.effort].split_modes; k++)
                    try_mode(&blocks, &mt_bc6h_modes[split_modes[k]], &split, refits,
                             v_splat_int(-1), &best);
            }
        }
        v_store_records(row->blocks + 16 * first, 4, best.words);
    }
}

const struct mt_bc6h_encode_kernels MT_PER_ISA(mt_bc6h_encode_kernels) = {encode};
