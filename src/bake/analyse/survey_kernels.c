#include "bake/analyse/survey_kernels.h"

#include "base/vector.h"

#define NOISE 0.012F         /* three 8-bit levels, which lossy compression leaves anywhere */
#define LEAST_LIGHT 0.05F    /* in the sum of red, green and blue */
#define UNIT_TOLERANCE 0.2F  /* on a vector's squared length */
#define LEAST_TEXTURE 0.002F /* half an 8-bit level between neighbours */

/* Of alpha. */
#define CLEAR_UP_TO 0.04F
#define CUTOFF 0.5F
#define OPAQUE_FROM 0.96F

MT_INLINE int count_of(vint mask) {
    return __builtin_popcount(v_mask_bits(mask));
}

/* The value in whole steps where the mask is set, and otherwise 0. */
MT_INLINE vint in_steps(vint mask, vfloat value) {
    return mask & v_round(v_clamp(value, -64, 64) * (float)MT_TALLY_STEPS);
}

MT_INLINE int sum_of(vint lanes) {
    int sum = 0;
    for (int i = 0; i < MT_LANES; i++)
        sum += lanes[i];
    return sum;
}

MT_INLINE void load_texels(const mt_patches *patches, int patch, int x, int y, vfloat channels[4]) {
    v_load_records(patches->texels[(patch * patches->height + y) * patches->width + x], 4,
                   channels);
}

MT_INLINE vfloat alpha_of(const mt_patches *patches, const vfloat channels[4]) {
    return patches->alpha == 3 ? channels[3] : channels[1];
}

MT_INLINE vint is_unit(vfloat x, vfloat y, vfloat z) {
    return v_abs(x * x + y * y + z * z - 1.0F) < UNIT_TOLERANCE;
}

static void count_colors(const mt_patches *patches, mt_color_tally *total) {
    mt_color_tally tally = *total;
    vint sums[3] = {{0}};
    for (int patch = 0; patch < patches->count; patch++) {
        for (int x = 0; x < patches->width; x += MT_LANES) {
            const vint inside = v_lane_numbers() + x < patches->width;
            vfloat texel[4], below[4];
            load_texels(patches, patch, x, 0, texel);
            load_texels(patches, patch, x, patches->height - 1, below);
            MT_UNROLL for (int c = 0; c < 4; c++) {
                texel[c] = v_select(-(v_lane_numbers() & 1), below[c], texel[c]);
                tally.filled[c] += count_of(inside & (v_abs(texel[c]) > NOISE));
            }
            tally.texels += count_of(inside);
            tally.coloured += count_of(
                inside & (v_max(v_abs(texel[0] - texel[1]), v_abs(texel[2] - texel[1])) > NOISE));
            tally.extreme_blue += count_of(inside & ((texel[2] < 0.1F) | (texel[2] > 0.9F)));
            tally.translucent += count_of(inside & (alpha_of(patches, texel) < OPAQUE_FROM));
            const vint lit =
                inside & (v_abs(texel[0]) + v_abs(texel[1]) + v_abs(texel[2]) >= LEAST_LIGHT);
            tally.lit += count_of(lit);
            tally.unit +=
                count_of(lit & is_unit(texel[0] * 2 - 1, texel[1] * 2 - 1, texel[2] * 2 - 1));
            tally.signed_unit += count_of(lit & is_unit(texel[0], texel[1], texel[2]));
            tally.negative += count_of(lit & (v_min(texel[0], texel[1]) < -0.05F));
            tally.downward += count_of(lit & (texel[2] < 0.45F));
            MT_UNROLL for (int c = 0; c < 3; c++) sums[c] += in_steps(lit, texel[c]);
        }
    }
    for (int c = 0; c < 3; c++)
        tally.sums[c] += sum_of(sums[c]);
    *total = tally;
}

/* Counts pairs of neighbours, and returns the difference in alpha of those across the cutoff. */
MT_INLINE vint count_pairs(const mt_patches *patches, vint inside, const vfloat a[4],
                           const vfloat b[4], mt_alpha_tally *tally) {
    const vint first = alpha_of(patches, a) >= CUTOFF;
    const vint second = alpha_of(patches, b) >= CUTOFF;
    const vint crossing = inside & (first ^ second);
    const vint visible = inside & first & second;
    const vfloat green = patches->alpha == 3 ? v_abs(a[1] - b[1]) : v_splat(0);
    tally->crossings += count_of(crossing);
    tally->visible_pairs += count_of(visible);
    tally->textured_pairs += count_of(visible & (v_max(v_abs(a[0] - b[0]), green) > LEAST_TEXTURE));
    return in_steps(crossing,
                    v_min(v_abs(alpha_of(patches, a) - alpha_of(patches, b)), v_splat(1)));
}

static void count_gaps(const mt_patches *patches, int patch, int y, mt_alpha_tally *tally) {
    uint64_t passing = 0; /* a bit for each texel of the row */
    uint64_t ends_soon = 0;
    for (int x = 0; x < patches->width; x += MT_LANES) {
        vfloat texels[4];
        load_texels(patches, patch, x, y, texels);
        passing |= (uint64_t)v_mask_bits(alpha_of(patches, texels) >= CUTOFF) << x;
    }
    for (int step = 1; step <= patches->narrow_gap; step++)
        ends_soon |= passing >> step;
    const int seen =
        patches->width > patches->narrow_gap ? patches->width - patches->narrow_gap : 0;
    const uint64_t starts = passing << 1 & ~passing & ((1ULL << seen) - 1);
    tally->gaps += __builtin_popcountll(starts);
    tally->narrow_gaps += __builtin_popcountll(starts & ends_soon);
}

static void count_alpha(const mt_patches *patches, mt_alpha_tally *total) {
    mt_alpha_tally tally = *total;
    vint steps = {0};
    for (int patch = 0; patch < patches->count; patch++) {
        for (int x = 0; x + 1 < patches->width; x += MT_LANES) {
            const vint inside = v_lane_numbers() + x + 1 < patches->width;
            vfloat own[4], right[4], below[4];
            load_texels(patches, patch, x, 0, own);
            load_texels(patches, patch, x + 1, 0, right);
            load_texels(patches, patch, x, 1, below);
            const vfloat alpha = alpha_of(patches, own);
            tally.alphas += count_of(inside);
            tally.clear += count_of(inside & (alpha <= CLEAR_UP_TO));
            tally.soft += count_of(inside & (alpha > CLEAR_UP_TO) & (alpha < OPAQUE_FROM));
            tally.passing += count_of(inside & (alpha >= CUTOFF));
            steps += count_pairs(patches, inside, own, right, &tally);
            steps += count_pairs(patches, inside, own, below, &tally);
        }
        count_gaps(patches, patch, 0, &tally);
        count_gaps(patches, patch, 1, &tally);
    }
    tally.crossing_steps += sum_of(steps);
    *total = tally;
}

const struct mt_survey_kernels MT_PER_ISA(mt_survey_kernels) = {.count_colors = count_colors,
                                                                .count_alpha = count_alpha};
