/* The BC6H encoder, for the unsigned format. It takes a row of RGBA16F blocks, one to a lane.
 *
 * Lines (line_fit.h) are fitted to the halves' bits read as integers. That is how the format
 * interpolates them, and is close to their logarithm, so the error is a relative one. Each block
 * tries one subset, and then two with the partitions that rank best (partition_rank.h).
 *
 * The modes differ in how they share their bits between the first endpoint and the others' deltas
 * from it, and a mode serves a block only if those deltas fit. So the endpoints are first fitted
 * without quantising, and each lane then takes the most precise mode in which they are likely to
 * fit. The format is in the Khronos Data Format Specification, under BPTC. */
#include "codec/bc/bc6h_modes.h"
#include "codec/bc/bptc_encode.h"
#include "codec/bc/gather.h"
#include "codec/bc/index_loss.h"
#include "codec/bc/partition_rank.h"

enum { LARGEST_HALF = 0x7BFF, HALF_SIGN = 0x8000, TEXEL_SIZE = 8 };

typedef struct preset {
    int partitions; /* how many are fitted */
    int refits;
    bool every_mode; /* and not only the one that is likely to be best */
} preset;

static const preset presets[] = {
    [MULTUM_EFFORT_FAST] = {.partitions = 0},
    [MULTUM_EFFORT_DEFAULT] = {.partitions = 1},
    [MULTUM_EFFORT_BEST] = {.partitions = 4, .refits = 2, .every_mode = true}};

static const mt_fit_kind kind = {.channels = 3, .wide = true};

/* A decoder scales an interpolated value by 31/64 to get a half. This is the middle of the values
 * that give this half. Negative halves become 0, and infinities and NaNs the largest finite one. */
MT_INLINE vfloat value_for_half(vint half) {
    const vfloat value = (v_min(v_to_float(half), v_splat(LARGEST_HALF)) + 0.5F) * (64 / 31.0F);
    return v_keep((half > 0) & (half < HALF_SIGN), v_nearest(value));
}

static void gather(const mt_block_row *row, size_t first, mt_blocks *blocks) {
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        /* A record of four words is two texels, so each block's row is an even and an odd record.
         */
        const uint8_t *texels = row->texels[y] + first * MT_BLOCK_SIDE * TEXEL_SIZE;
        vfloat records[2][4];
        v_load_records(texels, 4, records[0]);
        v_load_records(texels + sizeof records[0], 4, records[1]);
        MT_UNROLL for (int k = 0; k < 3 * MT_BLOCK_SIDE; k++) {
            const int x = k / 3;
            const int c = k % 3;
            const int word = x % 2 * 2 + c / 2;
            const vuint words = (vuint)(x < 2 ? v_evens(records[0][word], records[1][word])
                                              : v_odds(records[0][word], records[1][word]));
            blocks->planes[c][MT_BLOCK_SIDE * y + x] =
                value_for_half(v_field(words, c % 2 * 16, 16));
            blocks->all_texels[MT_BLOCK_SIDE * y + x] = v_splat(1);
        }
    }
}

/* One partition's lines before their endpoints are quantised, which every mode starts from. */
typedef struct unquantised_fit {
    int subsets, index_bits, refits;
    mt_partition_layout layout;
    mt_subset texels[2];
    mt_projection projections[2];
    mt_ideal_endpoints ideals[2];
} unquantised_fit;

static void fit_subsets(const mt_blocks *blocks, unquantised_fit *fit) {
    for (int s = 0; s < fit->subsets; s++) {
        mt_projection *projection = &fit->projections[s];
        fit->texels[s] = mt_whole_block(blocks);
        fit->texels[s].members = fit->layout.members[s];
        mt_project(&fit->texels[s], kind, projection);
        mt_first_endpoints(&fit->texels[s], kind, projection, (1 << fit->index_bits) - 1,
                           projection->low, projection->high, &fit->ideals[s]);
    }
}

/* The distance between the values of two neighbouring endpoint codes. */
static float step_of(const mt_bc6h_mode *mode) {
    return (float)(1 << (16 - mode->endpoint_bits));
}

/* Each lane's most precise mode whose deltas fit, as its place in the table. */
static vint choose_modes(const unquantised_fit *fit) {
    const float rounding_margin = 0.5F; /* in steps */
    /* Deltas are from the endpoint that is nearer the first texel, which is the anchor. */
    const mt_projection *first = &fit->projections[0];
    const vint swapped = first->positions[0] * 2.0F > first->low + first->high;
    vfloat lowest[3] = {{0}};
    vfloat highest[3] = {{0}};
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat base =
            v_select(swapped, fit->ideals[0].values[1][c], fit->ideals[0].values[0][c]);
        for (int endpoint = 0; endpoint < 2 * fit->subsets; endpoint++) {
            const vfloat delta = fit->ideals[endpoint / 2].values[endpoint % 2][c] - base;
            lowest[c] = v_min(lowest[c], delta);
            highest[c] = v_max(highest[c], delta);
        }
    }
    vint modes = {0};
    vfloat finest_step = v_splat(INFINITY);
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) {
        const mt_bc6h_mode *mode = &mt_bc6h_modes[k];
        if (mode->subsets != fit->subsets)
            continue;
        const float step = step_of(mode);
        vint fits = step < finest_step;
        MT_UNROLL for (int c = 0; c < 3; c++) {
            const int bits = mode->delta_bits[c];
            const float reach = bits ? (float)(1 << bits) / 2 - rounding_margin : INFINITY;
            fits &= (lowest[c] > -reach * step) & (highest[c] < (reach - 1) * step);
        }
        modes = v_select_int(fits, v_splat_int(k), modes);
        finest_step = v_select(fits, v_splat(step), finest_step);
    }
    return modes;
}

/* Writes the mode's number and the endpoints, for `lanes` only. Returns those of them whose deltas
 * do not fit. */
MT_INLINE vint put_endpoints(const mt_bc6h_mode *mode, vint lanes, const mt_line *lines,
                             mt_block_bits *all) {
    vint values[MT_BC6H_VALUES];
    vint overflows = {0};
    MT_UNROLL for (int i = 0; i < 6 * mode->subsets; i++) {
        const int endpoint = i / 3;
        const int c = i % 3;
        values[i] = lines[endpoint / 2].codes[endpoint % 2][c];
        if (endpoint == 0 || !mode->delta_bits[0])
            continue;
        values[i] -= values[c];
        overflows |= (values[i] + (1 << mode->delta_bits[c]) / 2) >> mode->delta_bits[c];
    }
    mt_block_bits bits = {0};
    mt_put_bits(&bits, v_splat_int(mode->number), mt_bc6h_number_bits(mode));
    MT_UNROLL for (int r = 0; r < mode->run_count; r++) {
        const mt_bc6h_run run = mode->runs[r];
        const int count = run.last - run.first + 1;
        mt_put_bits(&bits, values[run.value] >> run.first & ((1 << count) - 1), count);
    }
    MT_UNROLL for (int w = 0; w < 3; w++) all->words[w] |= bits.words[w] & (vuint)lanes;
    all->used = bits.used; /* the same for all modes with this many subsets */
    return lanes & (overflows != 0);
}

/* Quantises and packs `lanes`, each in a mode of its own, and keeps the blocks that are better. */
static void try_modes(const unquantised_fit *fit, vint modes, vint lanes, mt_best_blocks *best) {
    float steps[16] = {0};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) steps[k] = step_of(&mt_bc6h_modes[k]);
    const mt_line_format format = {.top_index = (1 << fit->index_bits) - 1,
                                   .weight_one = MT_BPTC_WEIGHT_ONE,
                                   .wide_step = v_lookup16(steps, modes)};
    mt_line lines[2] = {{.error = v_splat(INFINITY)}, {.error = v_splat(INFINITY)}};
    mt_indices indices = {{{0}}};
    vfloat error = {0};
    for (int s = 0; s < fit->subsets; s++) {
        mt_refine_line(&fit->texels[s], kind, &format, &fit->projections[s], fit->ideals[s],
                       fit->refits, &lines[s]);
        error += lines[s].error;
        lanes &= error < best->error;
        if (!v_any(lanes))
            return;
        mt_fix_anchor(&lines[s], &fit->layout, s, fit->index_bits);
        for (int half = 0; half < 2; half++)
            indices.halves[half] |= lines[s].indices.halves[half];
    }
    mt_block_bits bits = {0};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) {
        if (v_any(lanes & (modes == k)))
            lanes &= ~put_endpoints(&mt_bc6h_modes[k], modes == k, lines, &bits);
    }
    mt_put_bits(&bits, fit->layout.numbers, fit->subsets == 2 ? MT_BC6H_PARTITION_BITS : 0);
    mt_put_indices(&bits, indices, fit->index_bits, &fit->layout, fit->subsets);
    mt_keep_blocks(best, &bits, error, lanes);
}

static void try_partition(const mt_blocks *blocks, unquantised_fit *fit, bool every_mode,
                          mt_best_blocks *best) {
    const vint all = v_splat_int(-1);
    fit_subsets(blocks, fit);
    if (every_mode) {
        for (int k = 0; k < MT_BC6H_MODES; k++)
            if (mt_bc6h_modes[k].subsets == fit->subsets)
                try_modes(fit, v_splat_int(k), all, best);
    } else {
        try_modes(fit, choose_modes(fit), all, best);
    }
    /* Where quantising took a delta out of range, the mode without deltas still serves. That can
     * only be needed with one subset, which is tried first. */
    const vint unencoded = best->error == INFINITY;
    if (v_any(unencoded))
        try_modes(fit, v_splat_int(MT_BC6H_PLAIN_MODE), unencoded, best);
}

static void encode(const mt_block_row *row) {
    const preset effort = presets[row->goal.effort];
    unquantised_fit whole = {.subsets = 1, .index_bits = 4, .refits = effort.refits};
    unquantised_fit split = {.subsets = 2, .index_bits = 3, .refits = effort.refits};
    mt_lay_out_partitions(1, (vint){0}, &whole.layout);
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        mt_blocks blocks;
        mt_best_blocks best = {.error = v_splat(INFINITY)};
        gather(row, first, &blocks);
        try_partition(&blocks, &whole, effort.every_mode, &best);
        if (effort.partitions) {
            mt_row_moments moments;
            vint ranked[MT_MOST_RANKED];
            mt_find_row_moments(&whole.texels[0], 3, &whole.projections[0], &moments);
            mt_rank_partitions(&moments, 2, 1 << MT_BC6H_PARTITION_BITS,
                               MT_INDEX_LOSS(bc6h_partition), effort.partitions, ranked);
            for (int i = 0; i < effort.partitions; i++) {
                mt_lay_out_partitions(2, ranked[i], &split.layout);
                try_partition(&blocks, &split, effort.every_mode, &best);
            }
        }
        v_store_records(row->blocks + MT_WIDEST_BLOCK * first, 4, best.words);
    }
}

const struct mt_bc6h_encode_kernels MT_PER_ISA(mt_bc6h_encode_kernels) = {encode};
