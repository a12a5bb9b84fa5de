/* BC1, BC3, BC4 and BC5. A line's indices count from one end to the other, and are renumbered when
 * they are stored. */
#include "codec/bc/gather.h"

typedef struct half_block {
    vint words[2];
    vfloat error;
} half_block;

static void keep_better(half_block *best, half_block other, vint allowed) {
    const vint better = allowed & (other.error < best->error);
    for (int w = 0; w < 2; w++)
        best->words[w] = v_select_int(better, other.words[w], best->words[w]);
    best->error = v_select(better, other.error, best->error);
}

static int refits_for(multum_effort effort) {
    return effort == MULTUM_EFFORT_FAST ? 0 : effort == MULTUM_EFFORT_BEST ? 5 : 2;
}

static vint color_word(const mt_line *line, int end) {
    return line->codes[end][0] << 11 | line->codes[end][1] << 5 | line->codes[end][2];
}

/* The order of the ends says whether there are four colours, or three and clear. */
static half_block encode_color(const mt_points *points, int colors, bool weighted,
                               multum_effort effort) {
    const mt_line_format format = {{5, 6, 5},
                                   .top_index = colors - 1,
                                   .weight_one = colors - 1,
                                   .refits = refits_for(effort),
                                   .restarts = effort == MULTUM_EFFORT_FAST   ? 0
                                               : effort == MULTUM_EFFORT_BEST ? 8
                                               : colors == 4                  ? 5
                                                                              : 3};
    mt_line line = weighted ? mt_fit_line(points, (mt_fit_kind){3, true}, &format, true)
                            : mt_fit_line(points, (mt_fit_kind){3}, &format, true);
    const vint first = color_word(&line, 0), second = color_word(&line, 1);
    const vint reversed = colors == 4 ? first < second : first > second;
    vuint indices = {0};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vint index = (vint)mt_index_of(line.indices, i) & (first != second);
        index = v_select_int(reversed, colors - 1 - index, index);
        index = v_select_int(index == colors - 1, v_splat_int(1), index - (index > 0));
        indices |= (vuint)(index | ((points->members[i] == 0) & 3)) << 2 * i;
    }
    const vuint ends = (vuint)v_select_int(reversed, second, first) |
                       (vuint)v_select_int(reversed, first, second) << 16;
    return (half_block){{(vint)ends, (vint)indices}, line.error};
}

static half_block encode_bc1(const mt_blocks *blocks, const mt_block_row *row) {
    mt_points points = mt_points_of(blocks);
    mt_block_plane shown;
    vint has_holes = {0};
    half_block best = encode_color(&points, 4, false, row->goal.effort);
    const float cutoff = row->format != MULTUM_FORMAT_BC1A ? 0
                         : row->goal.cutoffs[3] > 0        ? row->goal.cutoffs[3]
                                                           : 127.5F;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        shown[i] = v_keep(blocks->planes[3][i] >= cutoff, v_splat(1));
        has_holes |= shown[i] == 0;
    }
    const vint allowed = has_holes | -(row->goal.effort != MULTUM_EFFORT_FAST);
    points.members = shown, best.error = v_select(has_holes, v_splat(INFINITY), best.error);
    if (v_any(allowed))
        keep_better(&best, encode_color(&points, 3, false, row->goal.effort), allowed);
    return best;
}

typedef struct ramp {
    vfloat low, high;
    int steps; /* 7, or 5 beside 0 and 255 */
} ramp;

/* A value keeps its side of the cutoff, if the ramp has both. `refit` gets the ends that suit these
 * indices best. */
MT_INLINE half_block encode_ramp(const vfloat *values, const vfloat *importance, ramp r,
                                 float cutoff, ramp *refit) {
    const float steps = (float)r.steps;
    const vfloat step = (r.high - r.low) / steps, per_value = 1.0F / v_max(step, v_splat(0x1p-10F));
    const vfloat first_passing = -v_floor((r.low - (ceilf(cutoff) - 0.5F)) * per_value);
    vfloat error = {0}, count = {0}, sum = {0}, indices = {0}, squares = {0}, moments = {0};
    vuint halves[2] = {{0}};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        vfloat index = v_nearest(v_clamp((values[i] - r.low) * per_value, 0, steps));
        if (cutoff > 0)
            index = v_clamp(v_select(values[i] >= cutoff, v_max(index, first_passing),
                                     v_min(index, first_passing - 1.0F)),
                            0, steps);
        vfloat miss = v_nearest(r.low + index * step) - values[i];
        /* Seven steps are stored from the high end, and five from the low. */
        const vint place = v_round(r.steps == 7 ? steps - index : index);
        vint code = v_select_int(place == r.steps, v_splat_int(1), place - (place > 0));
        if (r.steps == 5) {
            const vint extreme = (values[i] == 0) | (values[i] == 255);
            code = v_select_int(extreme, 6 - (values[i] > 0), code), miss = v_keep(~extreme, miss);
        }
        const vfloat weight = importance ? importance[i] : v_splat(1), share = index * weight;
        error += miss * miss * weight, count += weight, sum += values[i] * weight;
        indices += share, squares += share * index, moments += share * values[i];
        halves[i / 8] |= (vuint)code << i % 8 * 3;
    }
    if (refit) {
        const vfloat slope = (moments * count - indices * sum) /
                             v_max(squares * count - indices * indices, v_splat(1));
        const vfloat start = (sum - slope * indices) / count;
        *refit = (ramp){v_nearest(v_clamp(start, 0, 255)),
                        v_nearest(v_clamp(start + slope * steps, 0, 255)), 7};
    }
    const vuint first = (vuint)v_round(r.steps == 7 ? r.high : r.low),
                second = (vuint)v_round(r.steps == 7 ? r.low : r.high);
    /* Equal ends mean five steps, where only the first index is safe. */
    const vuint keep = r.steps == 7 ? (vuint)(first != second) : (vuint)v_splat_int(-1);
    return (half_block){{(vint)(first | second << 8 | (halves[0] & keep) << 16),
                         (vint)((halves[0] >> 16 | halves[1] << 8) & keep)},
                        error};
}

MT_INLINE half_block encode_weighted(const vfloat *values, const vfloat *importance, float cutoff,
                                     multum_effort effort) {
    ramp whole = {v_splat(255), v_splat(0), 7}, inner = {v_splat(255), v_splat(0), 5}, next;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        whole.low = v_min(whole.low, values[i]), whole.high = v_max(whole.high, values[i]);
    half_block best = encode_ramp(values, importance, whole, cutoff, &next);
    for (int round = 0; round < (refits_for(effort) + 1) / 2; round++) {
        /* Clear and opaque stay exact, and so do the ends around a cutoff. */
        const vint tested = (whole.low < cutoff + 8) & (whole.high > cutoff - 8) & -(cutoff > 0);
        const ramp r = {v_select(tested | (whole.low == 0), whole.low, next.low),
                        v_select(tested | (whole.high == 255), whole.high, next.high), 7};
        keep_better(&best, encode_ramp(values, importance, (ramp){r.low, r.high, 7}, cutoff, &next),
                    r.high > r.low);
    }
    const vint has_extremes = ((whole.low == 0) | (whole.high == 255)) & (best.error > 0);
    if (effort == MULTUM_EFFORT_FAST || !v_any(has_extremes))
        return best;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        inner.low = v_min(inner.low, v_select(values[i] == 0, v_splat(255), values[i]));
        inner.high = v_max(inner.high, v_keep(values[i] < 255, values[i]));
    }
    keep_better(&best,
                encode_ramp(values, importance, (ramp){inner.low, inner.high, 5}, cutoff, NULL),
                has_extremes & (inner.low <= inner.high));
    return best;
}

static half_block encode_channel(const vfloat *values, float cutoff, multum_effort effort) {
    return encode_weighted(values, NULL, cutoff, effort);
}

/* An error in x also moves the z that is rebuilt from it, by x / z as much. */
static half_block encode_component(const mt_blocks *blocks, int c, multum_effort effort) {
    mt_block_plane importance;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat own = blocks->planes[c][i] - 127.5F, other = blocks->planes[1 - c][i] - 127.5F;
        importance[i] =
            1.0F + own * own / v_max(127.5F * 127.5F - own * own - other * other, v_splat(1000));
    }
    return encode_weighted(blocks->planes[c], importance, 0, effort);
}

static void encode(const mt_block_row *row) {
    const int halves = row->format == MULTUM_FORMAT_BC3 || row->format == MULTUM_FORMAT_BC5 ? 2 : 1;
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        mt_blocks blocks;
        half_block parts[2];
        if (row->format == MULTUM_FORMAT_BC4 || row->format == MULTUM_FORMAT_BC5) {
            if (halves == 1)
                mt_gather_bytes(row, first, 1, &blocks);
            else
                mt_gather_bytes(row, first, 2, &blocks);
            for (int c = 0; c < halves; c++)
                parts[c] =
                    halves == 2 && row->goal.rebuilds_z
                        ? encode_component(&blocks, c, row->goal.effort)
                        : encode_channel(blocks.planes[c], row->goal.cutoffs[c], row->goal.effort);
        } else {
            mt_gather_bytes(row, first, 4, &blocks);
            const mt_points points = mt_points_of(&blocks);
            parts[0] = halves == 1 ? encode_bc1(&blocks, row)
                                   : encode_channel(blocks.planes[3], row->goal.cutoffs[3],
                                                    row->goal.effort);
            if (halves == 2) {
                mt_find_importance(&row->goal, &blocks);
                parts[1] = encode_color(&points, 4, row->goal.alpha_hides, row->goal.effort);
            }
        }
        vfloat words[4];
        for (int w = 0; w < 2 * halves; w++)
            words[w] = (vfloat)parts[w / 2].words[w % 2];
        if (halves == 1)
            v_store_records(row->blocks + 8 * first, 2, words);
        else
            v_store_records(row->blocks + 16 * first, 4, words);
    }
}

const struct mt_s3tc_encode_kernels MT_PER_ISA(mt_s3tc_encode_kernels) = {encode};
