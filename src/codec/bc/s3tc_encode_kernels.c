/* BC1, BC3, BC4 and BC5. A line's indices count from one end to the other, and are renumbered when
 * they are stored. */
#include "codec/bc/gather.h"
#include "codec/bc/line_fit.h"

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

/* One channel between two ends. */
typedef struct ramp {
    vfloat low, high;
    vfloat indices[2]; /* eight digits of three bits in each, which a float holds exactly */
    vfloat error;
} ramp;

typedef struct channel {
    const vfloat *values, *importance; /* the second may be NULL */
    float cutoff;                      /* or 0 */
} channel;

/* Fills in a ramp of 7 steps, or of 5 beside 0 and 255, which are indices 6 and 7. A value keeps
 * its side of the cutoff, if the ramp has both. Returns the ends that suit these indices best. */
MT_INLINE ramp assign_ramp(channel ch, float steps, ramp *r) {
    const vfloat low = r->low, step = (r->high - low) * (1 / steps),
                 per_value = 1.0F / v_max(step, v_splat(0x1p-10F));
    const vfloat first_passing = -v_floor((low - (ceilf(ch.cutoff) - 0.5F)) * per_value);
    vfloat error = {0}, count = {0}, sum = {0}, indices = {0}, squares = {0}, moments = {0};
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vfloat digits = {0};
        for (int i = 8 * half + 7; i >= 8 * half; i--) {
            const vfloat value = ch.values[i], offset = value - low;
            vfloat index = v_nearest(offset * per_value);
            if (ch.cutoff > 0)
                index = v_select(value >= ch.cutoff, v_max(index, first_passing),
                                 v_min(index, first_passing - 1.0F));
            index = v_clamp(index, 0, steps);
            vfloat miss = v_nearest(index * step) - offset;
            if (steps == 5) {
                const vint extreme = (value == 0) | (value == 255);
                index = v_select(extreme, 6.0F + v_min(value, v_splat(1)), index);
                miss = v_keep(~extreme, miss);
            }
            const vfloat weight = ch.importance ? ch.importance[i] : v_splat(1),
                         share = index * weight;
            error += miss * miss * weight, count += weight, sum += offset * weight;
            indices += share, squares += share * index, moments += share * offset;
            digits = digits * 8.0F + index;
        }
        r->indices[half] = digits;
    }
    r->error = error;
    const vfloat slope =
        (moments * count - indices * sum) / v_max(squares * count - indices * indices, v_splat(1));
    const vfloat start = low + (sum - slope * indices) / count;
    return (ramp){v_nearest(v_clamp(start, 0, 255)),
                  v_nearest(v_clamp(start + slope * steps, 0, 255))};
}

enum { EACH_DIGIT = 011111111 };

/* 1 in each digit that is `value`. */
MT_INLINE vint digits_equal(vint digits, int value) {
    digits ^= value * EACH_DIGIT;
    return ~(digits | digits >> 1 | digits >> 2) & EACH_DIGIT;
}

/* Seven steps are stored from the high end, and five from the low. The ends are codes 0 and 1. */
MT_INLINE half_block store_ramp(const ramp *r, int steps) {
    const vuint first = (vuint)v_round(steps == 7 ? r->high : r->low),
                second = (vuint)v_round(steps == 7 ? r->low : r->high);
    vuint codes[2];
    MT_UNROLL for (int half = 0; half < 2; half++) {
        const vint places = v_round(r->indices[half]) ^ (steps == 7 ? 7 * EACH_DIGIT : 0);
        const vint last = digits_equal(places, steps),
                   extremes = places >> 1 & places >> 2 & -(steps == 5);
        const vint inner = ~(digits_equal(places, 0) | last | extremes) & EACH_DIGIT;
        /* Equal ends mean five steps, where only the first index is safe. */
        codes[half] =
            (vuint)((places + inner - last * (steps - 1)) & ((first != second) | -(steps == 5)));
    }
    return (half_block){
        {(vint)(first | second << 8 | codes[0] << 16), (vint)(codes[0] >> 16 | codes[1] << 8)},
        r->error};
}

MT_INLINE ramp fit_seven_steps(channel ch, vfloat low, vfloat high, int refits) {
    /* Clear and opaque stay exact, and so do the ends around a cutoff. */
    const vint tested = (low < ch.cutoff + 8) & (high > ch.cutoff - 8) & -(ch.cutoff > 0);
    ramp best = {low, high}, next = assign_ramp(ch, 7, &best);
    for (int round = 1; round <= refits; round++) {
        ramp r = {v_select(tested | (low == 0), low, next.low),
                  v_select(tested | (high == 255), high, next.high)};
        if (round < refits)
            next = assign_ramp(ch, 7, &r);
        else /* a build of its own, which makes no sums */
            assign_ramp(ch, 7, &r);
        const vint better = (r.high > r.low) & (r.error < best.error);
        best = (ramp){v_select(better, r.low, best.low),
                      v_select(better, r.high, best.high),
                      {v_select(better, r.indices[0], best.indices[0]),
                       v_select(better, r.indices[1], best.indices[1])},
                      v_select(better, r.error, best.error)};
    }
    return best;
}

MT_INLINE half_block encode_ramps(channel ch, multum_effort effort) {
    vfloat low = ch.values[0], high = low;
    for (int i = 1; i < MT_BLOCK_TEXELS; i++)
        low = v_min(low, ch.values[i]), high = v_max(high, ch.values[i]);
    const ramp whole = fit_seven_steps(ch, low, high, (refits_for(effort) + 1) / 2);
    half_block best = store_ramp(&whole, 7);
    const vint has_extremes = ((low == 0) | (high == 255)) & (best.error > 0);
    if (effort == MULTUM_EFFORT_FAST || !v_any(has_extremes))
        return best;
    ramp inner = {v_splat(255), v_splat(0)};
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        inner.low = v_min(inner.low, v_select(ch.values[i] == 0, v_splat(255), ch.values[i]));
        inner.high = v_max(inner.high, v_keep(ch.values[i] < 255, ch.values[i]));
    }
    assign_ramp(ch, 5, &inner);
    keep_better(&best, store_ramp(&inner, 5), has_extremes & (inner.low <= inner.high));
    return best;
}

static half_block encode_channel(const vfloat *values, float cutoff, multum_effort effort) {
    return cutoff > 0 ? encode_ramps((channel){values, NULL, cutoff}, effort)
                      : encode_ramps((channel){values}, effort);
}

/* An error in x also moves the z that is rebuilt from it, by x / z as much. */
static half_block encode_component(const mt_blocks *blocks, int c, multum_effort effort) {
    mt_block_plane importance;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const vfloat own = blocks->planes[c][i] - 127.5F, other = blocks->planes[1 - c][i] - 127.5F;
        importance[i] =
            1.0F + own * own / v_max(127.5F * 127.5F - own * own - other * other, v_splat(1000));
    }
    return encode_ramps((channel){blocks->planes[c], importance}, effort);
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
                    row->goal.rebuilds_z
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
