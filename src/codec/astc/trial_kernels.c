/* Encodes a candidate: least squares puts the ideal weights on the grid, a search finds the span
 * that they round best in, and then ends and weights are improved in turn. */
#include "codec/astc/ends.h"
#include "codec/astc/grid_fit.h"
#include "codec/astc/heats.h"
#include "codec/astc/lines.h"

typedef struct workspace {
    mt_astc_lanes lanes;
    mt_astc_lines lines;
    const mt_astc_grid *grid;
    int planes;
    mt_quantiser weight_quantiser, end_quantiser;
    vfloat top_level; /* of the weights, counted from 0 */
    vint mixed;
    mt_end_job jobs[MT_ASTC_PARTS];
    mt_ends ends[MT_ASTC_PARTS];
    vfloat weights[2][MT_ASTC_WEIGHTS]; /* from 0 to 64 */
    /* By plane and texel: the weight, the error's curvature in it, and half its downhill slope. */
    mt_texel_plane infill[2], stiffness[2], pull[2];
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_SCRATCH, "the scratch memory is too small");

static bool is_full(const workspace *w) {
    return w->grid->count == w->lanes.texel_count;
}

/* Returns the channel of the second plane. */
static vint read_recipes(workspace *w) {
    const mt_astc_lanes *b = &w->lanes;
    const mt_astc_tables *tables = b->tables;
    const mt_astc_scale *weight_scales[MT_LANES], *end_scales[MT_LANES];
    vint second = {0}, formats = {0};
    for (int lane = 0; lane < MT_LANES; lane++) {
        const mt_astc_candidate *candidate = b->candidates[lane];
        const bool mixed = mt_astc_is_mixed(tables, candidate);
        const int range = mt_astc_mode_of(tables, candidate)->range;
        weight_scales[lane] = &tables->ranges.weights[range];
        w->top_level[lane] = (float)(mt_astc_levels(range) - 1);
        end_scales[lane] = &tables->ranges.ends[mt_astc_end_range(tables, candidate, mixed)];
        w->mixed[lane] = -mixed,
        second[lane] = candidate->dual ? mt_min(candidate->second, b->channels - 1) : -1;
        const uint8_t *own = mt_astc_mixture_of(tables, candidate)->formats;
        formats[lane] = own[0] | own[1] << 8 | own[2] << 16;
    }
    mt_load_quantiser(weight_scales, &w->weight_quantiser);
    mt_load_quantiser(end_scales, &w->end_quantiser);
    for (int p = 0; p < MT_ASTC_PARTS; p++) {
        mt_end_job *job = &w->jobs[p];
        job->quantiser = &w->end_quantiser, job->colors = b->colors, job->channels = b->channels;
        const vint format = formats >> 8 * p & 255;
        job->has_alpha = format >= MT_ASTC_ALPHA,
        job->kind = format - (job->has_alpha & MT_ASTC_ALPHA);
    }
    return second;
}

static void start_weights(workspace *w) {
    const mt_astc_tables *tables = w->lanes.tables;
    mt_find_ideal_weights(&w->lanes, &w->lines, w->infill, w->stiffness);
    for (int plane = 0; plane < w->planes; plane++) {
        if (is_full(w)) {
            memcpy(w->weights[plane], w->infill[plane], (size_t)tables->texels * sizeof(vfloat));
            continue;
        }
        const int width = w->grid->width, height = w->grid->height;
        mt_turn_rows(w->infill[plane], tables->width, tables->height,
                     tables->spans[0][width].inverse, width, w->pull[0]);
        mt_turn_rows(w->pull[0], tables->height, width, tables->spans[1][height].inverse, height,
                     w->weights[plane]);
    }
}

/* Rounds the weights that have any importance, after stretching them to where they round best. */
static void snap(const workspace *w, const vfloat *importance, int starts, vfloat *weights) {
    static const float insets[][2] = {
        {0.2F, 0.2F},     {0, 0.55F},      {0.55F, 0},      {0.55F, 0.55F},
        {-0.15F, -0.15F}, {-0.25F, 0.25F}, {0.25F, -0.25F}, {0.35F, 0.95F},
        {0.95F, 0.35F},   {1, 1},          {-0.3F, 0.7F},   {0.7F, -0.3F},
        {0, 1.3F},        {1.3F, 0},       {-0.7F, 0.1F},   {0.1F, -0.7F}};
    const mt_quantiser *q = &w->weight_quantiser;
    const int count = w->grid->count;
    vfloat low = v_splat(MT_NO_COST), high = -low, total = {0}, mean = {0},
           centred[MT_ASTC_WEIGHTS];
    for (int j = 0; j < count; j++) {
        const vint counts = importance[j] > 0;
        low = v_select(counts, v_min(low, weights[j]), low),
        high = v_select(counts, v_max(high, weights[j]), high);
        total += importance[j], mean += importance[j] * weights[j];
    }
    mean /= total;
    for (int j = 0; j < count; j++)
        centred[j] = (weights[j] - mean) * importance[j];
    const vfloat top = w->top_level, span = v_max(high - low, v_splat(0x1p-4F)),
                 inverse_total = 1.0F / total;
    vfloat best = v_splat(-1), best_scale = {0}, best_shift = {0};
    for (int start = 0; start < starts; start++) {
        const vfloat scale = (top + (insets[start][0] + insets[start][1])) / span,
                     shift = -insets[start][0] - low * scale;
        vfloat sum = {0}, squares = {0}, product = {0};
        for (int j = 0; j < count && starts > 1; j++) {
            const vfloat level =
                v_nearest(v_min(v_max(weights[j] * scale + shift, v_splat(0)), top)) - top * 0.5F;
            const vfloat shared = level * importance[j];
            sum += shared, squares += shared * level, product += level * centred[j];
        }
        const vfloat explained =
            product * (product / v_max(squares - sum * sum * inverse_total, total * 0x1p-12F));
        const vint better = explained > best;
        best = v_max(best, explained), best_scale = v_select(better, scale, best_scale),
        best_shift = v_select(better, shift, best_shift);
    }
    best_scale *= 64.0F / top, best_shift *= 64.0F / top;
    for (int j = 0; j < count; j++)
        weights[j] = v_select(importance[j] > 0,
                              mt_quantise(q, weights[j] * best_scale + best_shift, 64), weights[j]);
}

/* On a full grid each part has weights of its own, and so a span of its own. */
static void snap_weights(workspace *w, int starts) {
    const mt_astc_grid *grid = w->grid;
    for (int k = 0; k < w->lines.count && is_full(w); k++) {
        const mt_astc_line *line = &w->lines.lines[k];
        snap(w, line->part->shares[0], starts, w->weights[line->plane]);
    }
    for (int plane = 0; plane < w->planes && !is_full(w); plane++) {
        vfloat importance[MT_ASTC_WEIGHTS];
        for (int j = 0; j < grid->count; j++) {
            vfloat sum = v_splat(0x1p-20F);
            for (int t = grid->reach_starts[j]; t < grid->reach_starts[j + 1]; t++)
                sum += w->stiffness[plane][grid->reach[t].index] * grid->reach[t].square;
            importance[j] = sum;
        }
        snap(w, importance, starts, w->weights[plane]);
    }
}

/* Exactly as a decoder does it, for weights that are whole numbers. */
static void fill_in(workspace *w) {
    const mt_astc_tables *tables = w->lanes.tables;
    const bool one_way = w->grid->width == tables->width || w->grid->height == tables->height;
    const int other = w->grid->width == tables->width ? 2 : 1, count = tables->texels;
    for (int plane = 0; plane < w->planes; plane++) {
        const vfloat *weights = w->weights[plane];
        vfloat *infill = w->infill[plane];
        for (int i = 0; i < count; i++) {
            const mt_astc_tap *taps = w->grid->sources[i];
            vfloat sum = weights[taps[0].index] * taps[0].share +
                         weights[taps[other].index] * taps[other].share;
            if (!one_way)
                sum +=
                    weights[taps[2].index] * taps[2].share + weights[taps[3].index] * taps[3].share;
            infill[i] = v_floor(sum + 0.5F);
        }
    }
}

MT_INLINE void shape_bowls(workspace *w, const mt_astc_line *line, bool first, mt_end_job *job,
                           int channels) {
    const mt_astc_lanes *b = &w->lanes;
    const vfloat *infill = w->infill[line->plane],
                 *shares[2] = {line->part->shares[0], line->part->shares[1]};
    vfloat sums[2] = {{0}}, squares[2] = {{0}}, moments[4] = {{0}}, alpha_sum = {0};
    for (int i = 0; i < b->texel_count; i++) {
        vfloat shared[2];
        MT_UNROLL for (int k = 0; k <= mt_has_alpha(channels); k++)
            shared[k] = shares[k][i] * infill[i],
            sums[k] += shared[k], squares[k] += shared[k] * infill[i];
        MT_UNROLL for (int c = 0; c < channels; c++) moments[c] +=
            shared[mt_is_alpha(c, channels)] * b->texels[c][i];
        if (mt_has_alpha(channels))
            alpha_sum += shares[1][i] * b->texels[channels - 1][i];
    }
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const int k = mt_is_alpha(c, channels);
        /* A faint spring between the ends settles them where all weights are alike. */
        const vfloat count = line->part->counts[k], spring = count * 0x1p-14F,
                     sum = sums[k] * (1.0F / 64), square = squares[k] * (1.0F / 4096);
        const vfloat mean = k ? alpha_sum / count : line->part->mean[c], middle = sum / count;
        const vfloat span =
            (moments[c] * (1.0F / 64) - sum * mean) / (square - sum * middle + spring);
        const vfloat start = b->centre[c] + mean - span * middle;
        const vfloat cross = sum - square - spring,
                     curvatures[2] = {count - sum - cross, square + spring};
        const vint own = first ? v_splat_int(-1) : line->active[c];
        mt_bowl *bowl = &job->bowls[c];
        bowl->cross = v_select(own, cross * b->emphasis[c], bowl->cross);
        MT_UNROLL for (int e = 0; e < 2; e++) {
            bowl->ideal[e] = v_select(own, e ? start + span : start, bowl->ideal[e]);
            bowl->curvature[e] = v_select(own, curvatures[e] * b->emphasis[c], bowl->curvature[e]);
            bowl->lean[e] = v_select(own, cross / curvatures[e], bowl->lean[e]);
        }
    }
}

static void shape_all_bowls(workspace *w) {
    for (int k = 0; k < w->lines.count; k++) {
        const mt_astc_line *line = &w->lines.lines[k];
        MT_BY_CHANNELS(w->lanes.channels, shape_bowls, w, line, !line->plane,
                       &w->jobs[k - line->plane]);
    }
}

/* With the short header, all parts have offsets or none has. */
static void choose_ends(workspace *w, bool again) {
    const int parts = w->lines.part_count;
    mt_ends offsets[MT_ASTC_PARTS];
    vfloat saving = {0};
    for (int p = 0; p < parts; p++) {
        mt_ends *direct = &w->ends[p];
        const vfloat none = v_splat(MT_NO_COST),
                     cost = again ? mt_ends_cost(&w->jobs[p], direct) : none;
        offsets[p] = *direct;
        offsets[p].cost = v_select(direct->offset, cost, none),
        direct->cost = v_select(direct->offset, none, cost);
        mt_try_ends(&w->jobs[p], direct, &offsets[p]);
        saving += direct->cost - offsets[p].cost;
    }
    for (int p = 0; p < parts; p++) {
        offsets[p].cost = v_select(w->mixed, offsets[p].cost, v_splat(-1));
        mt_keep_ends(&w->jobs[p], w->mixed | (saving > 0), &offsets[p], &w->ends[p]);
    }
}

MT_INLINE void find_slopes(workspace *w, const mt_astc_line *line, bool first, const mt_ends *ends,
                           int channels) {
    const mt_astc_lanes *b = &w->lanes;
    const vfloat *infill = w->infill[line->plane],
                 *shares[2] = {line->part->shares[0], line->part->shares[1]};
    vfloat toward[4], origins[2] = {{0}}, lengths[2] = {{0}};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        const vfloat step =
            v_keep(line->active[c], ends->decoded[c][1] - ends->decoded[c][0]) * (1.0F / 64);
        toward[c] = step * b->emphasis[c];
        origins[mt_is_alpha(c, channels)] += toward[c] * (b->centre[c] - ends->decoded[c][0]);
        lengths[mt_is_alpha(c, channels)] += toward[c] * step;
    }
    vfloat *stiffness = w->stiffness[line->plane], *pull = w->pull[line->plane];
    for (int i = 0; i < b->texel_count; i++) {
        vfloat along[2] = {origins[0], origins[1]};
        MT_UNROLL for (int c = 0; c < channels; c++) along[mt_is_alpha(c, channels)] +=
            toward[c] * b->texels[c][i];
        vfloat stiff = shares[0][i] * lengths[0], slope = shares[0][i] * along[0];
        if (mt_has_alpha(channels))
            stiff += shares[1][i] * lengths[1], slope += shares[1][i] * along[1];
        slope -= stiff * infill[i];
        stiffness[i] = first ? stiff : stiffness[i] + stiff,
        pull[i] = first ? slope : pull[i] + slope;
    }
}

/* Gauss-Seidel: each weight moves to its best value, given the others. */
static void relax(workspace *w, int plane) {
    const mt_astc_grid *grid = w->grid;
    const vfloat *stiffness = w->stiffness[plane];
    vfloat *pull = w->pull[plane], *weights = w->weights[plane];
    const mt_quantiser q = w->weight_quantiser;
    if (is_full(w)) {
        for (int j = 0; j < grid->count; j++)
            weights[j] = mt_quantise(&q, weights[j] + pull[j] / (stiffness[j] + 0x1p-20F), 64);
        return;
    }
    for (int n = 0; n < grid->count; n++) {
        const int j = grid->order[n];
        const mt_astc_tap *first = grid->reach + grid->reach_starts[j],
                          *end = grid->reach + grid->reach_starts[j + 1];
        vfloat slope = {0}, stiff = v_splat(0x1p-20F);
        for (const mt_astc_tap *tap = first; tap < end; tap++)
            slope += pull[tap->index] * tap->share, stiff += stiffness[tap->index] * tap->square;
        const vfloat moved = mt_quantise(&q, weights[j] + slope / stiff, 64);
        const vfloat change = moved - weights[j];
        weights[j] = moved;
        for (const mt_astc_tap *tap = first; tap < end; tap++)
            pull[tap->index] -= stiffness[tap->index] * tap->share * change;
    }
}

static void improve_weights(workspace *w) {
    for (int k = 0; k < w->lines.count; k++) {
        const mt_astc_line *line = &w->lines.lines[k];
        MT_BY_CHANNELS(w->lanes.channels, find_slopes, w, line, k == line->plane,
                       &w->ends[k - line->plane]);
    }
    for (int plane = 0; plane < w->planes; plane++)
        relax(w, plane);
}

/* Against the texels as they decode, rounded to bytes. The nudge sends ties upwards. */
MT_INLINE vfloat score_line(const workspace *w, const mt_astc_line *line, const mt_ends *ends,
                            int channels) {
    const mt_astc_lanes *b = &w->lanes;
    const vfloat *infill = w->infill[line->plane],
                 *shares[2] = {line->part->shares[0], line->part->shares[1]};
    vfloat starts[4], steps[4], errors[4] = {{0}}, error = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) {
        starts[c] = ends->decoded[c][0] - b->centre[c] + 0x1p-8F;
        steps[c] = (ends->decoded[c][1] - ends->decoded[c][0]) * (1.0F / 64);
    }
    for (int i = 0; i < b->texel_count; i++) {
        MT_UNROLL for (int c = 0; c < channels; c++) {
            const vfloat miss = v_nearest(starts[c] + steps[c] * infill[i]) - b->texels[c][i];
            errors[c] += miss * miss * shares[mt_is_alpha(c, channels)][i];
        }
    }
    MT_UNROLL for (int c = 0; c < channels; c++) error +=
        v_keep(line->active[c], errors[c] * b->emphasis[c]);
    return error;
}

static void decode_texels(const workspace *w, vuint *texels) {
    const mt_astc_lanes *b = &w->lanes;
    for (int i = 0; i < b->texel_count; i++)
        texels[i] = (vuint)v_splat_int(mt_has_alpha(b->channels) ? 0 : -(1 << 24));
    for (int k = 0; k < w->lines.count; k++) {
        const mt_astc_line *line = &w->lines.lines[k];
        for (int c = 0; c < b->channels; c++) {
            const vfloat *ends = w->ends[k - line->plane].decoded[c];
            const uint32_t places = mt_is_alpha(c, b->channels) ? 1 << 24
                                    : b->colors == 1            ? 0x010101
                                                                : 1 << 8 * c;
            for (int i = 0; i < b->texel_count; i++) {
                const vint value =
                    v_round(ends[0] + 0x1p-8F +
                            (ends[1] - ends[0]) * w->infill[line->plane][i] * (1.0F / 64));
                texels[i] |=
                    (vuint)(value & line->active[c] & (line->part->shares[0][i] > 0)) * places;
            }
        }
    }
}

static void keep_winners(const mt_astc_tile *tile, workspace *w) {
    const mt_astc_lanes *b = &w->lanes;
    vfloat error = {0};
    for (int k = 0; k < w->lines.count; k++) {
        const mt_astc_line *line = &w->lines.lines[k];
        error += MT_BY_CHANNELS(b->channels, score_line, w, line, &w->ends[k - line->plane]);
    }
    vuint *texels = (vuint *)w->pull[0];
    if (tile->decoded)
        decode_texels(w, texels);
    /* Four bytes at a time go from the lanes to the blocks. */
    vint weights[MT_ASTC_WEIGHTS / 4] = {{0}}, ends[MT_ASTC_PARTS][2] = {{{0}}};
    const int count = w->grid->count * w->planes, dual = w->planes - 1;
    for (int j = 0; j < count; j++)
        weights[j / 4] |= v_round(w->weights[j & dual][j >> dual]) << j % 4 * 8;
    for (int p = 0; p < w->lines.part_count; p++)
        for (int k = 0; k < 2 * b->channels; k++) {
            const int at = mt_is_alpha(k / 2, b->channels) ? 6 + k % 2 : k;
            ends[p][at / 4] |=
                (vint)((vuint)v_round(w->ends[p].stored[k / 2][k % 2]) << at % 4 * 8);
        }
    for (int lane = 0; lane < b->used; lane++) {
        const int n = b->candidates[lane]->block;
        if (!(error[lane] < tile->errors[n]))
            continue;
        mt_astc_block *block = &tile->best[n];
        tile->errors[n] = error[lane], block->candidate = *b->candidates[lane];
        for (int i = 0; i < b->texel_count && tile->decoded; i++)
            tile->decoded[n * b->texel_count + i] = texels[i][lane];
        for (int j = 0; j < count; j += 4)
            memcpy(block->weights + j, &(int32_t){weights[j / 4][lane]}, 4);
        for (int p = 0; p < w->lines.part_count; p++) {
            memcpy(block->ends[p], (int32_t[]){ends[p][0][lane], ends[p][1][lane]}, 8);
            block->offsets[p] = w->ends[p].offset[lane];
        }
    }
}

static void encode(const mt_astc_tile *tile, mt_astc_list list, mt_astc_care care) {
    workspace *w = tile->scratch;
    const mt_astc_lanes *b = &w->lanes;
    w->grid = &tile->tables->grids[mt_astc_mode_of(tile->tables, list.candidates)->grid];
    w->planes = 1 + list.candidates->dual;
    for (int first = 0; first < list.count; first += MT_LANES) {
        mt_load_lanes(tile, list, first, &w->lanes);
        mt_measure_parts(b, list.candidates->partition_count, mt_patterns_of(b), &w->lines);
        mt_aim_lines(b, list.candidates->dual, read_recipes(w), &w->lines);
        mt_project_texels(b, &w->lines);
        start_weights(w);
        snap_weights(w, care.starts);
        for (int round = 0; round < care.rounds; round++) {
            fill_in(w), shape_all_bowls(w), choose_ends(w, round > 0);
            improve_weights(w);
        }
        fill_in(w);
        keep_winners(tile, w);
    }
}

static void score(const mt_astc_tile *tile, mt_astc_list list) {
    workspace *w = tile->scratch;
    const mt_astc_lanes *b = &w->lanes;
    mt_texel_plane *planes = &w->lines.shares[0][0];
    for (int first = 0; first < list.count; first += MT_LANES) {
        mt_load_lanes(tile, list, first, &w->lanes);
        MT_BY_CHANNELS(b->channels, mt_gather_texels, b, tile->decoded, mt_block_starts(b), planes);
        vfloat error = {0};
        for (int c = 0; c < b->channels; c++) {
            for (int i = 0; i < b->texel_count; i++) {
                const vfloat miss = planes[c][i] - b->texels[c][i];
                error +=
                    miss * miss * b->importance[mt_is_alpha(c, b->channels)][i] * b->emphasis[c];
            }
        }
        for (int lane = 0; lane < b->used; lane++)
            tile->errors[b->candidates[lane]->block] = error[lane];
    }
}

const struct mt_astc_trial_kernels MT_PER_ISA(mt_astc_trial_kernels) = {encode, score};
