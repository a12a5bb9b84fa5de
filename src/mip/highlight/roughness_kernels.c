/* The mip chain of a roughness map, widened by its normal map. Roughness is perceptual: GGX's alpha
 * is its square.
 *
 * Toksvig's rule ("Mipmapping Normal Maps") widens by the length of the mean normal. It counts
 * every normal alike, so a few that stray far roughen a whole pane. It is offered as an option. In
 * the default rule each texel stands for one lobe, the main highlight under it: a mean normal, a
 * roughness, the variance of its normals, and the share of the texel's area that belongs to it.
 *
 * 1. guess_normal estimates the main lobe's normal from the tightest lobes in the 2x2 box.
 * 2. merge_lobes averages the 4x4 window, with weights that fall with the distance from that guess.
 * 3. widen turns the merged variance and share into a roughness.
 * 4. compensate_interpolation adjusts that for being blended with its neighbours by a lookup.
 *
 * The formulas are empirical, and their constants are fitted: see constants.h. Sums are taken over
 * differences, so that even roughness under even normals stays exact. */
#include "mip/highlight/roughness_kernels.h"

#include "base/vector_maths.h"
#include "mip/highlight/cascade_window.h"
#include "mip/highlight/constants_table.h"

/* Renderers keep roughness above about this, to keep the lobe finite. */
#define LEAST_DRAWN_ROUGHNESS 0.089F

/* See the MT_LOBE_ planes. */
typedef struct highlight_lobe {
    vfloat normal[3], roughness, variance, share;
} highlight_lobe;

MT_INLINE vfloat square(vfloat v) {
    return v * v;
}

MT_INLINE void store_plane(mt_planes row, int plane, size_t x, vfloat v) {
    v_store(row.data + (size_t)plane * row.stride + x, v);
}

MT_INLINE vfloat load_plane(const mt_finished_row *row, int plane, size_t x) {
    return v_load(row->middle + (size_t)plane * row->stride + x);
}

/* Stores all of a lobe but its normal and widened roughness. A broad lobe reaches far, and is dim.
 */
MT_INLINE void store_lobe(const highlight_lobe *lobe, mt_planes row, size_t x) {
    store_plane(row, MT_LOBE_ROUGHNESS, x, lobe->roughness);
    store_plane(row, MT_LOBE_VARIANCE, x, lobe->variance);
    store_plane(row, MT_LOBE_SHARE, x, lobe->share);
    store_plane(row, MT_LOBE_REACH, x,
                mt_highlight.reach_base +
                    mt_highlight.reach_per_alpha_squared * square(square(lobe->roughness)) +
                    mt_highlight.reach_per_variance * lobe->variance);
    store_plane(row, MT_LOBE_STRENGTH, x,
                lobe->share / (1.0F + mt_highlight.dimming_per_roughness * lobe->roughness +
                               mt_highlight.dimming_per_variance * lobe->variance));
}

static void start(const float *samples, mt_roughness_scale scale, const float *lengths,
                  size_t count, bool toksvig, mt_planes row) {
    for (size_t x = 0; x < count; x += MT_LANES) {
        highlight_lobe lobe = {
            .roughness =
                v_clamp((v_load(samples + x) - scale.offset) / scale.scale, scale.low, scale.high),
            .share = v_splat(1)};
        if (lengths) {
            const vfloat length = v_load(lengths + x) / 65535.0F;
            lobe.variance = 1.0F - square(length);
            MT_UNROLL for (int c = 0; c < 3; c++) {
                store_plane(row, c, x, v_load(row.data + c * row.stride + x) * length);
            }
        }
        if (toksvig)
            store_plane(row, MT_LOBE_ROUGHNESS, x, lobe.roughness);
        else
            store_lobe(&lobe, row, x);
    }
}

/* A first guess at the main lobe's normal: the box's mean, weighted by inverse variance. */
MT_INLINE void guess_normal(const mt_window *window, bool uneven, size_t x, vfloat guess[3]) {
    const mt_window_weights box = mt_weigh_window(window, uneven, x, 0);
    vfloat total = {0};
    vfloat shift[3] = {{0}};
    MT_UNROLL for (int c = 0; c < 3; c++) {
        guess[c] = mt_window_tap(window, c, x, 1, 1);
    }
    MT_FOR_BOX(uneven, i, j) {
        const vfloat weight =
            box.across[i] * box.down[j] /
            (mt_highlight.guess_variance_floor + mt_window_tap(window, MT_LOBE_VARIANCE, x, i, j));
        total += weight;
        MT_UNROLL for (int c = 0; c < 3; c++) {
            shift[c] += weight * (mt_window_tap(window, c, x, i, j) - guess[c]);
        }
    }
    const vfloat scale = 1.0F / total;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        guess[c] += shift[c] * scale;
    }
}

MT_INLINE highlight_lobe merge_lobes(const mt_window *window, bool uneven, size_t x) {
    const mt_window_weights weights = mt_weigh_window(
        window, uneven, x,
        window->level == 1 ? mt_highlight.lobe_skirt_level1 : mt_highlight.lobe_skirt);
    highlight_lobe merged = {.roughness = mt_window_tap(window, MT_LOBE_ROUGHNESS, x, 1, 1)};
    highlight_lobe sum = {0};
    guess_normal(window, uneven, x, merged.normal);
    vfloat total = {0};
    vfloat area = {0};
    MT_FOR_WINDOW(uneven, i, j) {
        vfloat offset[3];
        MT_UNROLL for (int c = 0; c < 3; c++) {
            offset[c] = mt_window_tap(window, c, x, i, j) - merged.normal[c];
        }
        const vfloat distance = v_dot3(offset, offset);
        const vfloat filter_weight = weights.across[i] * weights.down[j];
        const vfloat reach = mt_window_tap(window, MT_LOBE_REACH, x, i, j);
        const vfloat membership = filter_weight * square(reach / (reach + distance));
        const vfloat weight = membership * mt_window_tap(window, MT_LOBE_STRENGTH, x, i, j);
        area += filter_weight;
        total += weight;
        MT_UNROLL for (int c = 0; c < 3; c++) {
            sum.normal[c] += weight * offset[c];
        }
        sum.roughness +=
            weight * (mt_window_tap(window, MT_LOBE_ROUGHNESS, x, i, j) - merged.roughness);
        sum.variance += weight * (mt_window_tap(window, MT_LOBE_VARIANCE, x, i, j) + distance);
        sum.share += membership * mt_window_tap(window, MT_LOBE_SHARE, x, i, j);
    }
    const vfloat scale = 1.0F / total;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        sum.normal[c] *= scale;
        merged.normal[c] += sum.normal[c];
    }
    merged.roughness += sum.roughness * scale;
    /* The distances were from the guess. Variance is about the mean, which lies nearer. */
    merged.variance = v_max(sum.variance * scale - v_dot3(sum.normal, sum.normal), v_splat(0));
    merged.share = sum.share / area;
    return merged;
}

static float widening_gain(int level) {
    switch (level) {
    case 1: return mt_highlight.widening_gain_level1;
    case 2: return mt_highlight.widening_gain_level2;
    default: return mt_highlight.widening_gain;
    }
}

/* The roughness that draws a lobe. Alpha grows more slowly than by Toksvig's rule while it is
 * small, since the top of a sharp highlight is lost to tone mapping. Area that strays from the lobe
 * dims it: a sharp highlight then looks smaller, and a broad one flatter. */
MT_INLINE vfloat widen(const highlight_lobe *lobe, int level) {
    const float per_stray_area[] = {mt_highlight.stray_constant, mt_highlight.stray_linear,
                                    mt_highlight.stray_quadratic};
    const vfloat alpha = square(lobe->roughness);
    const vfloat resistance = alpha + mt_highlight.widening_alpha_offset +
                              mt_highlight.widening_per_deviation * v_sqrt(lobe->variance);
    const vfloat widened = v_sqrt(alpha + widening_gain(level) * lobe->variance / resistance);
    return widened + (1.0F - lobe->share) * v_polynomial(widened, per_stray_area, 3);
}

MT_INLINE void halve_lobes(mt_window window, bool uneven) {
    for (size_t x = 0; x < window.count; x += MT_LANES) {
        const highlight_lobe merged = merge_lobes(&window, uneven, x);
        MT_UNROLL for (int c = 0; c < 3; c++) {
            store_plane(window.out, c, x, merged.normal[c]);
        }
        store_lobe(&merged, window.out, x);
        store_plane(window.out, MT_LOBE_WIDENED, x, widen(&merged, window.level));
    }
}

static void halve(const mt_window *window, bool toksvig) {
    if (toksvig)
        mt_box_window(*window, 0, MT_TOKSVIG_PLANES);
    else if (mt_window_is_uneven(window))
        halve_lobes(*window, true);
    else
        halve_lobes(*window, false);
}

MT_INLINE vfloat least_of(vfloat own, const vfloat around[MT_NEIGHBOURS]) {
    return v_min(own, v_min(v_min(around[0], around[1]), v_min(around[2], around[3])));
}

/* A smooth absolute value: it grows as the square of `step` until that nears `knee`. */
MT_INLINE vfloat size_of(vfloat step, float knee) {
    return square(step) / (v_abs(step) + knee);
}

/* How far each neighbour's normal is turned from the texel's, from 0 to 1. */
MT_INLINE void measure_turns(const mt_finished_row *row, size_t x, vfloat turns[MT_NEIGHBOURS]) {
    vfloat around[MT_NEIGHBOURS];
    vfloat distances[MT_NEIGHBOURS] = {{0}};
    MT_UNROLL for (int c = 0; c < 3; c++) {
        mt_load_neighbours(row, c, x, around);
        MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) {
            distances[k] += square(around[k] - load_plane(row, c, x));
        }
    }
    MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) {
        turns[k] = distances[k] / (distances[k] + mt_highlight.turn_knee);
    }
}

/* A lookup blends each texel with its neighbours, so steps in roughness are sharpened. Each step
 * has a part that the source has and a part that widening added. Beside a glossy texel the first is
 * sharpened more and the second is flattened, since roughness that spills over does a sharp
 * highlight more harm than good. No texel ends up smoother than all the lobes around it. */
MT_INLINE vfloat compensate_interpolation(const mt_finished_row *row, size_t x) {
    const mt_highlight_constants *fit = &mt_highlight;
    const vfloat widened = load_plane(row, MT_LOBE_WIDENED, x);
    const vfloat source = load_plane(row, MT_LOBE_ROUGHNESS, x);
    vfloat widened_around[MT_NEIGHBOURS], source_around[MT_NEIGHBOURS], turns[MT_NEIGHBOURS];
    mt_load_neighbours(row, MT_LOBE_WIDENED, x, widened_around);
    mt_load_neighbours(row, MT_LOBE_ROUGHNESS, x, source_around);
    measure_turns(row, x, turns);
    const vfloat least = v_max(least_of(widened, widened_around), v_splat(LEAST_DRAWN_ROUGHNESS));
    /* Near 1 beside a mirror, and near 0 where all five texels are rough. */
    const vfloat gloss = fit->gloss_knee / (fit->gloss_knee + square(square(least)));
    vfloat change = {0};
    MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) {
        const vfloat step = widened - widened_around[k];
        const vfloat source_step = source - source_around[k];
        change += source_step * (fit->source_step + fit->source_step_by_gloss * gloss) +
                  size_of(source_step, fit->source_knee) *
                      (fit->source_size_by_gloss * gloss + fit->source_size);
        change += (step - source_step) * (fit->added_step + fit->added_step_by_gloss * gloss +
                                          fit->added_step_by_turn * turns[k]);
        change += size_of(step, fit->step_knee) *
                  (fit->size_by_turn * turns[k] + fit->size_by_gloss * gloss);
        change +=
            turns[k] * (fit->turn + fit->turn_by_gloss * gloss + fit->turn_by_roughness * widened);
    }
    return v_max(widened + change * (1.0F / MT_NEIGHBOURS), least_of(source, source_around));
}

/* With r the length of the mean normal, alpha^2 becomes alpha^2 + 2 (1 - r) / r. */
MT_INLINE vfloat widen_as_toksvig(const mt_finished_row *row, size_t x) {
    const vfloat mean[3] = {load_plane(row, 0, x), load_plane(row, 1, x), load_plane(row, 2, x)};
    const vfloat length = v_max(v_sqrt(v_dot3(mean, mean)), v_splat(0.001F));
    const vfloat lost = 1.0F - length;
    const vfloat roughness = load_plane(row, MT_LOBE_ROUGHNESS, x);
    /* The fourth root would turn the rounding of a unit length into visible roughness. */
    return v_select(lost > 0x1p-21F,
                    v_sqrt(v_sqrt(square(square(roughness)) + 2.0F * lost / length)), roughness);
}

static void finish(const mt_finished_row *given, bool toksvig, mt_roughness_scale scale,
                   float *samples) {
    const mt_finished_row row = *given;
    for (size_t x = 0; x < row.count; x += MT_LANES) {
        const vfloat roughness =
            toksvig ? widen_as_toksvig(&row, x) : compensate_interpolation(&row, x);
        v_store(samples + x,
                v_clamp(roughness, scale.low, scale.high) * scale.scale + scale.offset);
    }
}

const struct mt_roughness_kernels MT_PER_ISA(mt_roughness_kernels) = {
    .start = start, .halve = halve, .finish = finish};
