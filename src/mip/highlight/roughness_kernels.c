/* Toksvig's rule ("Mipmapping Normal Maps") counts every normal alike, so a few that stray far
 * roughen a whole pane. Here each texel follows the main lobe under it: lobes are merged with
 * weights that fall with their distance, and only the variance within the result widens it.
 *
 * The constants minimise the error of a tone-mapped GGX highlight, drawn with trilinear lookups,
 * against the area integral: see docs/normals.md. Sums are taken over differences, so that even
 * roughness under even normals stays exact. */
#include "mip/highlight/roughness_kernels.h"

#include "base/vector_maths.h"
#include "mip/highlight/cascade_window.h"

/* Renderers keep roughness above about this, to keep the lobe finite. */
#define LEAST_DRAWN_ROUGHNESS 0.089F

typedef struct lobe {
    vfloat normal[3], roughness, variance, share;
} lobe;

MT_INLINE vfloat square(vfloat v) {
    return v * v;
}

MT_INLINE void store_plane(mt_planes row, int plane, size_t x, vfloat v) {
    v_store(row.data + (size_t)plane * row.stride + x, v);
}

MT_INLINE vfloat load_plane(const mt_finished_row *row, int plane, size_t x) {
    return v_load(row->middle + (size_t)plane * row->stride + x);
}

/* All but the normal and the widened roughness. */
MT_INLINE void store_lobe(const lobe *l, mt_planes row, size_t x) {
    store_plane(row, MT_LOBE_ROUGHNESS, x, l->roughness);
    store_plane(row, MT_LOBE_VARIANCE, x, l->variance);
    store_plane(row, MT_LOBE_SHARE, x, l->share);
    store_plane(row, MT_LOBE_REACH, x,
                0.249F + 382.0F * square(square(l->roughness)) + 4.75F * l->variance);
    store_plane(row, MT_LOBE_STRENGTH, x,
                l->share / (1.0F + 4.08F * l->roughness + 81.6F * l->variance));
}

static void start(const float *samples, mt_roughness_scale scale, const float *lengths,
                  size_t count, bool toksvig, mt_planes row) {
    for (size_t x = 0; x < count; x += MT_LANES) {
        lobe l = {.roughness = v_clamp((v_load(samples + x) - scale.offset) / scale.scale,
                                       scale.low, scale.high),
                  .share = v_splat(1)};
        if (lengths) {
            const vfloat length = v_load(lengths + x) / 65535.0F;
            l.variance = 1.0F - square(length);
            MT_UNROLL for (int c = 0; c < 3; c++) {
                store_plane(row, c, x, v_load(row.data + c * row.stride + x) * length);
            }
        }
        if (toksvig)
            store_plane(row, MT_LOBE_ROUGHNESS, x, l.roughness);
        else
            store_lobe(&l, row, x);
    }
}

/* A first guess at the main lobe: the tightest in the box. */
MT_INLINE void guess_normal(const mt_window *window, bool uneven, size_t x, vfloat guess[3]) {
    const mt_window_weights box = mt_weigh_window(window, uneven, x, 0);
    vfloat total = {0}, shift[3] = {{0}};
    MT_UNROLL for (int c = 0; c < 3; c++) guess[c] = mt_window_tap(window, c, x, 1, 1);
    MT_FOR_BOX(uneven, i, j) {
        const vfloat weight = box.across[i] * box.down[j] /
                              (0.000281F + mt_window_tap(window, MT_LOBE_VARIANCE, x, i, j));
        total += weight;
        MT_UNROLL for (int c = 0; c < 3; c++) shift[c] +=
            weight * (mt_window_tap(window, c, x, i, j) - guess[c]);
    }
    const vfloat scale = 1.0F / total;
    MT_UNROLL for (int c = 0; c < 3; c++) guess[c] += shift[c] * scale;
}

MT_INLINE lobe merge_lobes(const mt_window *window, bool uneven, size_t x) {
    const mt_window_weights weights =
        mt_weigh_window(window, uneven, x, window->level == 1 ? 0.253F : 0.123F);
    lobe merged = {.roughness = mt_window_tap(window, MT_LOBE_ROUGHNESS, x, 1, 1)}, sum = {0};
    guess_normal(window, uneven, x, merged.normal);
    vfloat total = {0}, area = {0};
    MT_FOR_WINDOW(uneven, i, j) {
        vfloat offset[3];
        MT_UNROLL for (int c = 0; c < 3; c++) offset[c] =
            mt_window_tap(window, c, x, i, j) - merged.normal[c];
        const vfloat distance = v_dot3(offset, offset), place = weights.across[i] * weights.down[j];
        const vfloat reach = mt_window_tap(window, MT_LOBE_REACH, x, i, j);
        const vfloat belonging = place * square(reach / (reach + distance));
        const vfloat weight = belonging * mt_window_tap(window, MT_LOBE_STRENGTH, x, i, j);
        area += place, total += weight;
        MT_UNROLL for (int c = 0; c < 3; c++) sum.normal[c] += weight * offset[c];
        sum.roughness +=
            weight * (mt_window_tap(window, MT_LOBE_ROUGHNESS, x, i, j) - merged.roughness);
        sum.variance += weight * (mt_window_tap(window, MT_LOBE_VARIANCE, x, i, j) + distance);
        sum.share += belonging * mt_window_tap(window, MT_LOBE_SHARE, x, i, j);
    }
    const vfloat scale = 1.0F / total;
    MT_UNROLL for (int c = 0; c < 3; c++) sum.normal[c] *= scale, merged.normal[c] += sum.normal[c];
    merged.roughness += sum.roughness * scale;
    merged.variance = v_max(sum.variance * scale - v_dot3(sum.normal, sum.normal), v_splat(0));
    merged.share = sum.share / area;
    return merged;
}

/* Alpha grows more slowly than by Toksvig's rule while it is small, since the top of a sharp
 * highlight is lost to tone mapping. Area that strays from the lobe dims it: a sharp highlight then
 * looks smaller, and a broad one flatter. */
MT_INLINE vfloat widen(const lobe *l, int level) {
    static const float per_stray_area[] = {0.142F, -5.48F, 10.2F};
    const float gain = level == 1 ? 0.334F : level == 2 ? 0.449F : 0.564F;
    const vfloat alpha = square(l->roughness);
    const vfloat widened =
        v_sqrt(alpha + gain * l->variance / (alpha + 0.0889F + 0.249F * v_sqrt(l->variance)));
    return widened + (1.0F - l->share) * v_polynomial(widened, per_stray_area, 3);
}

MT_INLINE void halve_lobes(mt_window window, bool uneven) {
    for (size_t x = 0; x < window.count; x += MT_LANES) {
        const lobe merged = merge_lobes(&window, uneven, x);
        MT_UNROLL for (int c = 0; c < 3; c++) store_plane(window.out, c, x, merged.normal[c]);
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

/* A step's size, which grows as its square until it nears `knee`. */
MT_INLINE vfloat size_of(vfloat step, float knee) {
    return square(step) / (v_abs(step) + knee);
}

/* How far each neighbour's normal is turned from the texel's, from 0 to 1. */
MT_INLINE void measure_turns(const mt_finished_row *row, size_t x, vfloat turns[MT_NEIGHBOURS]) {
    vfloat around[MT_NEIGHBOURS], distances[MT_NEIGHBOURS] = {{0}};
    MT_UNROLL for (int c = 0; c < 3; c++) {
        mt_load_neighbours(row, c, x, around);
        MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) distances[k] +=
            square(around[k] - load_plane(row, c, x));
    }
    MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) turns[k] =
        distances[k] / (distances[k] + 0.0115F);
}

/* A lookup blends each texel with its neighbours, so steps are sharpened. Beside a glossy texel, a
 * step that was painted is sharpened more, and one that widening made is flattened: what spills
 * from it costs the sharp highlight more than it mends. No texel ends up smoother than all the
 * lobes around it. */
MT_INLINE vfloat allow_for_blending(const mt_finished_row *row, size_t x) {
    const vfloat widened = load_plane(row, MT_LOBE_WIDENED, x),
                 painted = load_plane(row, MT_LOBE_ROUGHNESS, x);
    vfloat widened_around[MT_NEIGHBOURS], painted_around[MT_NEIGHBOURS], turns[MT_NEIGHBOURS];
    mt_load_neighbours(row, MT_LOBE_WIDENED, x, widened_around);
    mt_load_neighbours(row, MT_LOBE_ROUGHNESS, x, painted_around);
    measure_turns(row, x, turns);
    const vfloat least = v_max(least_of(widened, widened_around), v_splat(LEAST_DRAWN_ROUGHNESS));
    const vfloat gloss = 0.0053F / (0.0053F + square(square(least)));
    vfloat change = {0};
    MT_UNROLL for (int k = 0; k < MT_NEIGHBOURS; k++) {
        const vfloat step = widened - widened_around[k], painted_step = painted - painted_around[k];
        change += painted_step * (0.812F + 0.331F * gloss) +
                  size_of(painted_step, 0.144F) * (3.53F * gloss - 0.446F);
        change += (step - painted_step) * (1.4F - 1.16F * gloss - 0.738F * turns[k]);
        change += size_of(step, 0.19F) * (1.1F * turns[k] - 2.67F * gloss);
        change += turns[k] * (0.0838F - 0.098F * gloss - 0.101F * widened);
    }
    return v_max(widened + change * 0.25F, least_of(painted, painted_around));
}

MT_INLINE vfloat widen_as_toksvig(const mt_finished_row *row, size_t x) {
    const vfloat mean[3] = {load_plane(row, 0, x), load_plane(row, 1, x), load_plane(row, 2, x)};
    const vfloat length = v_max(v_sqrt(v_dot3(mean, mean)), v_splat(0.001F)), lost = 1.0F - length;
    const vfloat roughness = load_plane(row, MT_LOBE_ROUGHNESS, x);
    /* The fourth root would turn the rounding of a unit length into visible roughness. */
    return v_select(lost > 0x1p-21F,
                    v_sqrt(v_sqrt(square(square(roughness)) + 2.0F * lost / length)), roughness);
}

static void finish(const mt_finished_row *given, bool toksvig, mt_roughness_scale scale,
                   float *samples) {
    const mt_finished_row row = *given;
    for (size_t x = 0; x < row.count; x += MT_LANES) {
        const vfloat roughness = toksvig ? widen_as_toksvig(&row, x) : allow_for_blending(&row, x);
        v_store(samples + x,
                v_clamp(roughness, scale.low, scale.high) * scale.scale + scale.offset);
    }
}

const struct mt_roughness_kernels MT_PER_ISA(mt_roughness_kernels) = {start, halve, finish};
