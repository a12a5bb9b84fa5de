/* Predicts the error of every mode and endpoint format without encoding any. The error is the sum
 * of what lies off the lines, what the grid cannot hold, and the noise of the two quantisers. */
#include "codec/astc/grid_fit.h"
#include "codec/astc/heats.h"
#include "codec/astc/lines.h"

typedef struct workspace {
    mt_astc_lanes lanes;
    mt_astc_lines lines;
    mt_astc_model model;
    mt_texel_plane across, weights[2], stiffness[2];
    vfloat spans, roundings[MT_ASTC_WEIGHT_RANGES];
    vfloat dropped[MT_ASTC_GRIDS], noise[MT_ASTC_GRIDS];
    vfloat ends[MT_ASTC_MOST_WEIGHT_BITS + 1]; /* by the weights' bits, tagged with the mixture */
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_SCRATCH, "the scratch memory is too small");

/* The ends' rounding, as shares of a step's square over 12: the weights make up for much of it. */
#define END_NOISE 0.33F
#define ALPHA_NOISE 0.6F
/* What blue contraction and offsets leave of that, and what whole bytes leave per texel. */
#define CONTRACTED_NOISE 0.63F
#define OFFSET_NOISE 0.28F
#define LEAST_NOISE 0.14F

/* A format's error is `misfit`, plus `noise` times the square of its quantiser's step. */
typedef struct format_costs {
    vfloat misfit[MT_ASTC_FORMATS], noise[MT_ASTC_FORMATS];
} format_costs;

/* The channel whose own plane leaves the least off the first plane's line. */
static vint choose_second(const mt_astc_lanes *b, mt_astc_lines *l) {
    if (b->channels == 2)
        return v_splat_int(1);
    vfloat least = v_splat(MT_NO_COST);
    for (int c = 0; c < b->channels; c++) {
        mt_aim_lines(b, false, v_splat_int(c), l);
        least = v_min(least, mt_tagged(l->lines[0].residue + 1.0F, v_splat_int(c)));
    }
    return (vint)least & MT_TAG_MASK;
}

/* How far the plane's longest line can run before it leaves the colours that ends can hold. */
static void find_room(const mt_astc_lanes *b, const mt_astc_lines *l, int plane, vfloat room[2],
                      vfloat *span) {
    *span = v_splat(0x1p-10F), room[0] = room[1] = v_splat(0);
    for (const mt_astc_line *line = l->lines; line < l->lines + l->count; line++) {
        if (line->plane != plane)
            continue;
        vfloat low = v_splat(-0x1p20F), high = -low;
        for (int c = 0; c < b->channels; c++) {
            const vint matters = v_abs(line->axis[c]) > 0.3F;
            const vfloat pace =
                             line->part->scales[c] / v_select(matters, line->axis[c], v_splat(1)),
                         mean = line->part->mean[c] + b->centre[c];
            const vfloat black = -mean * pace, white = (255.0F - mean) * pace;
            low = v_select(matters, v_max(low, v_min(black, white)), low),
            high = v_select(matters, v_min(high, v_max(black, white)), high);
        }
        const vint longer = line->high - line->low > *span;
        *span = v_max(*span, line->high - line->low);
        room[0] = v_select(longer, v_min(low, line->low), room[0]),
        room[1] = v_select(longer, v_max(high, line->high), room[1]);
    }
}

/* Adds the error of one plane on each grid, and the noise of its weights at a step of 1. */
static void weigh_grids(workspace *w, int plane) {
    const mt_astc_tables *tables = w->lanes.tables;
    const mt_astc_lines *l = &w->lines;
    const vfloat *along = l->along[plane];
    const int planes = l->count - l->part_count + 1;
    vfloat total = v_splat(0x1p-10F), energy = {0}, spans = {0}, room[2], span;
    for (int i = 0; i < tables->texels; i++)
        total += along[i] * along[i];
    for (const mt_astc_line *line = l->lines; line < l->lines + l->count; line++)
        if (line->plane == plane)
            energy += line->energy, spans += line->part->counts[0] * (line->high - line->low) *
                                             (line->high - line->low);
    find_room(&w->lanes, l, plane, room, &span);
    const vfloat inverse = 1.0F / total, inverse_span = 1.0F / span;
    spans *= w->model.weight_noise / 12, w->spans += spans;
    for (int g = 0, width = 0; g < tables->grid_count; g++) {
        const mt_astc_grid *grid = &tables->grids[g];
        if (grid->count * planes > MT_ASTC_WEIGHTS)
            continue;
        if (grid->count == tables->texels) {
            w->noise[g] += spans;
            continue;
        }
        if (width != grid->width) {
            width = grid->width;
            mt_turn_rows(along, tables->width, tables->height, tables->spans[0][width].basis, width,
                         w->across);
        }
        const mt_grid_fit fit = mt_fit_grid(tables, grid, w->across);
        const vfloat low = v_max(fit.low, room[0]), high = v_min(fit.high, room[1]);
        const vfloat stretch = (high - low) * inverse_span,
                     cut = (fit.high - fit.low) * inverse_span - stretch;
        const vfloat lost = energy * v_max(1.0F - fit.kept * inverse, v_splat(0));
        const mt_astc_model *m = &w->model;
        const bool parted = l->part_count > 1;
        w->dropped[g] +=
            lost * (parted ? 1.1F : 1) + spans * cut * v_min(cut, v_splat(0.42F)) * m->clipping;
        const vfloat longer = stretch - 1.0F;
        w->noise[g] += spans * grid->gain *
                       (1.0F + longer * (parted ? v_splat(m->shared)
                                                : 0.3F + (stretch + 1.0F) * m->stretching));
    }
}

static float step_squared(int range) {
    const float steps = (float)mt_astc_levels(range) - 1 + 0.5F;
    return 1 / (steps * steps);
}

/* Drawn shapes have a few distinct weights, which coarse ranges may hit far better than noise
 * would. Finds the error of rounding the ideal weights, over that which was assumed. */
static void measure_roundings(workspace *w, int planes) {
    enum { TOGETHER = 4 };
    const int count = w->lanes.texel_count, measured = count * planes <= 20   ? 12
                                                       : count * planes <= 30 ? 8
                                                                              : 4;
    vfloat errors[MT_ASTC_WEIGHT_RANGES];
    mt_find_ideal_weights(&w->lanes, &w->lines, w->weights, w->stiffness);
    for (int first = 0; first < measured; first += TOGETHER) {
        vfloat sums[TOGETHER] = {{0}};
        float steps[TOGETHER];
        MT_UNROLL for (int k = 0; k < TOGETHER; k++) steps[k] =
            (float)(mt_astc_levels(first + k) - 1);
        for (int plane = 0; plane < planes; plane++) {
            for (int i = 0; i < count; i++) {
                MT_UNROLL for (int k = 0; k < TOGETHER; k++) {
                    const vfloat level = w->weights[plane][i] * (steps[k] / 64),
                                 miss = level - v_nearest(level);
                    sums[k] += miss * miss * w->stiffness[plane][i];
                }
            }
        }
        MT_UNROLL for (int k = 0; k < TOGETHER; k++) errors[first + k] =
            sums[k] * (1 / (steps[k] * steps[k]));
    }
    const vfloat inverse = 1.0F / w->spans;
    for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++) {
        const int own = mt_min(range, measured - 1);
        const vfloat ratio = errors[own] * inverse *
                             ((range < measured ? w->model.measured : 1.3F) / step_squared(own));
        w->roundings[range] = v_min(ratio, v_splat(1.2F)) * step_squared(range);
    }
}

/* What the colours of a part lose by being grey, or by lying on a line through black. */
static void cost_colors(const mt_astc_part *part, vfloat energy, const vfloat mean[4],
                        const vfloat axis[4], vfloat misfits[2]) {
    vfloat tint = {0}, drift = {0}, crossed = {0}, size = v_splat(1);
    const vfloat count = part->counts[0];
    for (int c = 0; c < 3; c++) {
        const int d = (c + 1) % 3;
        const vfloat cross = mean[c] * axis[d] - mean[d] * axis[c];
        tint += (mean[c] - mean[d]) * (mean[c] - mean[d]),
            drift += (axis[c] - axis[d]) * (axis[c] - axis[d]);
        crossed += cross * cross, size += count * mean[c] * mean[c] + energy * axis[c] * axis[c];
    }
    misfits[MT_ASTC_GREY] = (count * tint + energy * drift) * (1.0F / 3);
    misfits[MT_ASTC_SCALED] = count * energy * crossed / size;
}

static void cost_formats(const mt_astc_lanes *b, const mt_astc_lines *l, int p,
                         format_costs *costs) {
    const mt_astc_part *part = &l->parts[p];
    const mt_astc_line *line = &l->lines[p], *other = l->count > l->part_count ? line + 1 : NULL;
    const int last = b->channels - 1;
    vfloat mean[4], axis[4], ends[2][4], misfits[3] = {{0}}, weight = {0};
    for (int c = 0; c < b->channels; c++) {
        mean[c] = part->mean[c] + b->centre[c], axis[c] = line->axis[c] / part->scales[c];
        ends[0][c] = mean[c] + axis[c] * line->low, ends[1][c] = mean[c] + axis[c] * line->high;
        if (other)
            ends[0][c] += other->axis[c] / part->scales[c] * other->low,
                ends[1][c] += other->axis[c] / part->scales[c] * other->high;
        if (c < b->colors)
            weight += b->emphasis[c] * part->counts[0] * (END_NOISE / 12);
    }
    vint near = v_splat_int(-1), pale = near;
    for (int c = 0; c < b->channels; c++)
        near &= mt_is_alpha(c, b->channels) | (v_abs(ends[1][c] - ends[0][c]) < 31.0F);
    for (int k = 0; k < 4 && b->colors == 3; k++)
        pale &= v_abs(2.0F * ends[k / 2][k % 2] - ends[k / 2][2] - 127.5F) < 130.0F;
    misfits[MT_ASTC_SCALED] = misfits[MT_ASTC_RGB] = v_splat(MT_NO_COST);
    if (b->colors == 3) {
        cost_colors(part, line->energy, mean, axis, misfits);
        misfits[MT_ASTC_RGB] = v_splat(0);
        for (int k = 0; k < 2 && other; k++)
            misfits[k] +=
                v_keep(other->active[0] | other->active[1] | other->active[2], v_splat(MT_NO_COST));
    }
    const vfloat contraction = v_select(pale, v_splat(CONTRACTED_NOISE), v_splat(1));
    const vfloat noises[3] = {weight * 0.6F, weight * 1.3F, weight * contraction};
    vfloat opacity = {0}, alpha_noise = v_splat(MT_NO_COST);
    vint alpha_near = {0};
    if (mt_has_alpha(b->channels)) {
        const vfloat count = b->emphasis[last] * part->counts[1];
        opacity = count * (255.0F - mean[last]) * (255.0F - mean[last]) +
                  v_max(part->products[last][last], v_splat(0));
        alpha_noise = count * (ALPHA_NOISE / 12),
        alpha_near = v_abs(ends[1][last] - ends[0][last]) < 31.0F;
    }
    for (int kind = 0; kind < MT_ASTC_ALPHA; kind++) {
        const vfloat finer = v_splat(OFFSET_NOISE), same = v_splat(1);
        costs->misfit[kind] = misfits[kind] + opacity;
        costs->misfit[kind + MT_ASTC_ALPHA] = misfits[kind];
        costs->noise[kind] = noises[kind] * v_select(near & -(kind == MT_ASTC_RGB), finer, same);
        costs->noise[kind + MT_ASTC_ALPHA] =
            (noises[kind] + alpha_noise) *
            v_select(near & alpha_near & -(kind != MT_ASTC_SCALED), finer, same);
    }
}

static bool suits(const mt_astc_lanes *b, const mt_astc_mixture *mixture, int parts) {
    for (int p = 0; p < parts; p++)
        if ((mixture->formats[p] >= MT_ASTC_ALPHA && !mt_has_alpha(b->channels)) ||
            (mixture->formats[p] % MT_ASTC_ALPHA != MT_ASTC_GREY && b->colors == 1))
            return false;
    return true;
}

/* The least error of the ends, for each number of bits that the weights may take. */
static void weigh_ends(workspace *w, bool dual) {
    const mt_astc_tables *tables = w->lanes.tables;
    const int parts = w->lines.part_count;
    format_costs costs[MT_ASTC_PARTS];
    vfloat residue = v_splat(1), count = {0};
    for (int p = 0; p < parts; p++)
        cost_formats(&w->lanes, &w->lines, p, &costs[p]), count += w->lines.parts[p].counts[0];
    for (int k = 0; k < w->lines.count; k++)
        residue += w->lines.lines[k].residue;
    for (int bits = 0; bits <= MT_ASTC_MOST_WEIGHT_BITS; bits++)
        w->ends[bits] = v_splat(MT_NO_COST);
    const vfloat finest = count * LEAST_NOISE;
    for (int m = 0; m < tables->mixture_counts[parts - 1]; m++) {
        const mt_astc_mixture *mixture = &tables->mixtures[parts - 1][m];
        if (!suits(&w->lanes, mixture, parts))
            continue;
        vfloat misfit = residue, noise = {0};
        for (int p = 0; p < parts; p++)
            misfit += costs[p].misfit[mixture->formats[p]],
                noise += costs[p].noise[mixture->formats[p]];
        const int payload = mt_astc_payload_bits(parts, mixture->mixed, dual);
        for (int range = MT_ASTC_FIRST_END_RANGE; range < MT_ASTC_RANGES; range++) {
            const int bits =
                mt_min(payload - tables->end_bits[mixture->pairs][range], MT_ASTC_MOST_WEIGHT_BITS);
            const float step = tables->ranges.ends[range].step;
            if (bits < 0)
                break;
            w->ends[bits] =
                v_min(w->ends[bits],
                      mt_tagged(misfit + v_max(noise * (step * step), finest), v_splat_int(m)));
        }
    }
    for (int bits = MT_ASTC_MOST_WEIGHT_BITS; bits > 0; bits--)
        w->ends[bits - 1] = v_min(w->ends[bits - 1], w->ends[bits]);
}

static bool shortlist(mt_astc_shortlist *list, float margin, mt_astc_candidate candidate) {
    if (list->count && candidate.predicted > list->candidates[0].predicted * margin)
        return false;
    for (int k = 0; k < list->count; k++)
        if (list->candidates[k].predicted == candidate.predicted &&
            list->candidates[k].pattern == candidate.pattern &&
            list->candidates[k].mode == candidate.mode)
            return false;
    int at = list->count;
    for (; at > 0 && candidate.predicted < list->candidates[at - 1].predicted; at--)
        if (at < MT_ASTC_SHORTLIST)
            list->candidates[at] = list->candidates[at - 1];
    if (at < MT_ASTC_SHORTLIST)
        list->candidates[at] = candidate;
    list->count = mt_min(list->count + 1, MT_ASTC_SHORTLIST);
    return true;
}

static void rank_modes(const mt_astc_tile *tile, const workspace *w, bool dual, vint second,
                       int wanted) {
    const mt_astc_tables *tables = tile->tables;
    const mt_astc_lanes *b = &w->lanes;
    float squares[MT_ASTC_WEIGHT_RANGES];
    for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++)
        squares[range] = step_squared(range);
    const vfloat overshoot = 1.0F + 0.12F * v_max(1.0F - w->roundings[2] / squares[2], v_splat(0));
    vfloat winners[MT_HEATS], lowest[MT_HEATS];
    mt_start_heats(winners);
    const mt_astc_mode *modes = tables->modes[dual];
    for (int m = 0; m < tables->mode_counts[dual]; m++) {
        const vfloat dropped = w->dropped[modes[m].grid], noise = w->noise[modes[m].grid];
        /* A grid that drops much no longer has the weights that were measured. */
        const vfloat rounding =
            v_min(noise * (squares[modes[m].range] * 1.15F),
                  noise * w->roundings[modes[m].range] + dropped * w->model.remixing);
        const vfloat cost = dropped * overshoot + rounding + w->ends[modes[m].bits];
        winners[m % MT_HEATS] = v_min(winners[m % MT_HEATS], mt_tagged(cost, v_splat_int(m)));
    }
    mt_rank_winners(winners, wanted, lowest);
    const float biases[] = {w->model.dual, 1, 0.85F, w->model.thirds};
    for (int lane = 0; lane < b->used; lane++) {
        mt_astc_candidate candidate = *b->candidates[lane];
        candidate.second = (uint8_t)(!dual                                    ? 0
                                     : mt_is_alpha(second[lane], b->channels) ? 3
                                                                              : second[lane]);
        for (int k = 0; k < wanted && lowest[k][lane] < MT_NO_COST; k++) {
            candidate.predicted = lowest[k][lane] * biases[dual ? 0 : candidate.partition_count];
            candidate.mode = ((vint)lowest[k])[lane] & MT_TAG_MASK;
            candidate.mixture = ((vint)w->ends[modes[candidate.mode].bits])[lane] & 255;
            if (!shortlist(&tile->shortlists[candidate.block], tile->margin, candidate))
                break;
        }
    }
}

static void predict(const mt_astc_tile *tile, mt_astc_list list, int wanted) {
    workspace *w = tile->scratch;
    const mt_astc_lanes *b = &w->lanes;
    w->model = tile->model;
    for (int first = 0; first < list.count; first += MT_LANES) {
        const bool dual = list.candidates->dual;
        mt_load_lanes(tile, list, first, &w->lanes);
        mt_measure_parts(b, list.candidates->partition_count, mt_patterns_of(b), &w->lines);
        const vint second = dual ? choose_second(b, &w->lines) : v_splat_int(-1);
        mt_aim_lines(b, dual, second, &w->lines);
        mt_project_texels(b, &w->lines);
        for (int g = 0; g < tile->tables->grid_count; g++)
            w->dropped[g] = w->noise[g] = v_splat(0);
        w->spans = v_splat(0x1p-10F);
        for (int plane = 0; plane <= dual; plane++)
            weigh_grids(w, plane);
        measure_roundings(w, 1 + dual);
        weigh_ends(w, dual);
        rank_modes(tile, w, dual, second, wanted);
    }
}

const struct mt_astc_predict_kernels MT_PER_ISA(mt_astc_predict_kernels) = {predict};
