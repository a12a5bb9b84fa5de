#include "bake/analyse/survey_kernels.h"

#include "base/vector.h"

MT_INLINE int count_of(vint mask) {
    return __builtin_popcount(v_mask_bits(mask));
}

MT_INLINE vint in_steps(vint mask, vfloat value) {
    return mask & v_round(v_clamp(value, -64, 64) * (float)MT_TALLY_STEPS);
}

MT_INLINE int sum_of(vint v) {
    int sum = 0;
    for (int i = 0; i < MT_LANES; i++)
        sum += v[i];
    return sum;
}

MT_INLINE void load_texels(const mt_patches *p, int patch, int x, int y, vfloat channels[4]) {
    v_load_records(p->texels[(patch * p->height + y) * p->width + x], 4, channels);
}

MT_INLINE vfloat alpha_of(const mt_patches *p, const vfloat channels[4]) {
    return p->alpha == 3 ? channels[3] : channels[1];
}

MT_INLINE vint is_unit(vfloat x, vfloat y, vfloat z) {
    return v_abs(x * x + y * y + z * z - 1.0F) < 0.2F;
}

static void count_colors(const mt_patches *p, mt_color_tally *tally) {
    mt_color_tally t = *tally;
    vint sums[3] = {{0}};
    for (int patch = 0; patch < p->count; patch++) {
        for (int x = 0; x < p->width; x += MT_LANES) {
            const vint inside = v_lane_numbers() + x < p->width;
            vfloat v[4], below[4];
            load_texels(p, patch, x, 0, v), load_texels(p, patch, x, p->height - 1, below);
            MT_UNROLL for (int c = 0; c < 4; c++) {
                v[c] = v_select(-(v_lane_numbers() & 1), below[c], v[c]);
                t.filled[c] += count_of(inside & (v_abs(v[c]) > 0.012F));
            }
            t.texels += count_of(inside);
            t.coloured +=
                count_of(inside & (v_max(v_abs(v[0] - v[1]), v_abs(v[2] - v[1])) > 0.012F));
            t.extreme_blue += count_of(inside & ((v[2] < 0.1F) | (v[2] > 0.9F)));
            t.translucent += count_of(inside & (alpha_of(p, v) < 0.96F));
            const vint lit = inside & (v_abs(v[0]) + v_abs(v[1]) + v_abs(v[2]) >= 0.05F);
            t.lit += count_of(lit);
            t.unit += count_of(lit & is_unit(v[0] * 2 - 1, v[1] * 2 - 1, v[2] * 2 - 1));
            t.signed_unit += count_of(lit & is_unit(v[0], v[1], v[2]));
            t.negative += count_of(lit & (v_min(v[0], v[1]) < -0.05F));
            t.downward += count_of(lit & (v[2] < 0.45F));
            MT_UNROLL for (int c = 0; c < 3; c++) sums[c] += in_steps(lit, v[c]);
        }
    }
    for (int c = 0; c < 3; c++)
        t.sums[c] += sum_of(sums[c]);
    *tally = t;
}

/* Returns the steps across the cutoff. */
MT_INLINE vint count_pairs(const mt_patches *p, vint inside, const vfloat a[4], const vfloat b[4],
                           mt_alpha_tally *t) {
    const vint first = alpha_of(p, a) >= 0.5F, second = alpha_of(p, b) >= 0.5F;
    const vint crossing = inside & (first ^ second), visible = inside & first & second;
    const vfloat green = p->alpha == 3 ? v_abs(a[1] - b[1]) : v_splat(0);
    t->crossings += count_of(crossing), t->visible_pairs += count_of(visible);
    t->textured_pairs += count_of(visible & (v_max(v_abs(a[0] - b[0]), green) > 0.002F));
    return in_steps(crossing, v_min(v_abs(alpha_of(p, a) - alpha_of(p, b)), v_splat(1)));
}

static void count_gaps(const mt_patches *p, int patch, int y, mt_alpha_tally *t) {
    uint64_t passing = 0, ends_soon = 0;
    for (int x = 0; x < p->width; x += MT_LANES) {
        vfloat texels[4];
        load_texels(p, patch, x, y, texels);
        passing |= (uint64_t)v_mask_bits(alpha_of(p, texels) >= 0.5F) << x;
    }
    for (int step = 1; step <= p->narrow_gap; step++)
        ends_soon |= passing >> step;
    const int seen = p->width > p->narrow_gap ? p->width - p->narrow_gap : 0;
    const uint64_t starts = passing << 1 & ~passing & ((1ULL << seen) - 1);
    t->gaps += __builtin_popcountll(starts);
    t->narrow_gaps += __builtin_popcountll(starts & ends_soon);
}

static void count_alpha(const mt_patches *p, mt_alpha_tally *tally) {
    mt_alpha_tally t = *tally;
    vint steps = {0};
    for (int patch = 0; patch < p->count; patch++) {
        for (int x = 0; x + 1 < p->width; x += MT_LANES) {
            const vint inside = v_lane_numbers() + x + 1 < p->width;
            vfloat own[4], right[4], below[4];
            load_texels(p, patch, x, 0, own), load_texels(p, patch, x + 1, 0, right);
            load_texels(p, patch, x, 1, below);
            const vfloat alpha = alpha_of(p, own);
            t.alphas += count_of(inside), t.clear += count_of(inside & (alpha <= 0.04F));
            t.soft += count_of(inside & (alpha > 0.04F) & (alpha < 0.96F));
            t.passing += count_of(inside & (alpha >= 0.5F));
            steps += count_pairs(p, inside, own, right, &t);
            steps += count_pairs(p, inside, own, below, &t);
        }
        count_gaps(p, patch, 0, &t), count_gaps(p, patch, 1, &t);
    }
    t.crossing_steps += sum_of(steps);
    *tally = t;
}

const struct mt_survey_kernels MT_PER_ISA(mt_survey_kernels) = {count_colors, count_alpha};
