/* The methods: each plans its lookups, then queues their taps, one lookup per lane. A lane that
 * needs fewer taps than its neighbours gives the rest no weight, so its result does not depend on
 * them.
 *
 * EWA is after Greene and Heckbert, "Creating Raster Omnimax Images from Multiple Perspective Views
 * Using the Elliptical Weighted Average Filter" (1986). */
#ifndef MT_SAMPLE_METHODS_H
#define MT_SAMPLE_METHODS_H

#include "sample/batch.h"

/* The total weight of an isotropic or ripmap lookup: a power of two, so that a lone texel is exact.
 */
enum { MT_WHOLE = 1 << 14 };

MT_INLINE vint mt_nearest_lanes(const mt_batch *b, vfloat lod) {
    return v_select_int(lod <= 0, v_splat_int(-(b->sampler.mag == MULTUM_TEXEL_NEAREST)),
                        v_splat_int(-(b->sampler.min == MULTUM_TEXEL_NEAREST)));
}

/* Two levels and the share of the second. */
typedef struct mt_level_choice {
    vint first, second;
    vint blend; /* of MT_ONE */
} mt_level_choice;

MT_INLINE mt_level_choice mt_split_level(vfloat level, float last) {
    const vfloat first = v_floor(level);
    return (mt_level_choice){v_round(first), v_round(v_min(first + 1.0F, v_splat(last))),
                             v_round(v_min((level - first) * MT_ONE, v_splat(MT_ONE - 1)))};
}

MT_INLINE vfloat mt_filter_level(const mt_batch *b, vfloat level) {
    return b->sampler.mip == MULTUM_LEVEL_NEAREST ? -v_floor(0.5F - level) : level;
}

/* Notes the level that is wanted, and settles for one that is resident. */
MT_INLINE vfloat mt_settle_for_resident(mt_batch *b, vfloat level) {
    b->least_level = v_min(b->least_level, level);
    return v_max(level, v_splat((float)b->texture->first_resident));
}

/* What the first stage hands to the second. */
typedef struct mt_lookup_plan {
    vfloat at[3], axes[2][3];
    vfloat counts[2], levels[2]; /* a ripmap has a level per axis, and EWA a count */
    vfloat screen[2];            /* EWA's long axis on the screen, in pixels */
    vint nearest, layer;
} mt_lookup_plan;

MT_INLINE void mt_plan_probes(mt_batch *b, const mt_request *r, bool anisotropic, vfloat *lod,
                              mt_lookup_plan *p) {
    mt_probes probes = {v_splat(1), r->lod};
    if (anisotropic) {
        const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, true);
        const mt_ellipse e = mt_ellipse_of(&g);
        probes = mt_probes_of(&e, mt_most_probes(&b->sampler, MT_MAX_PROBES));
        p->counts[0] = probes.count;
        MT_UNROLL for (int i = 0; i < 3; i++) p->axes[0][i] =
            v_keep(probes.count > 1, r->ddx[i] * e.screen[0] + r->ddy[i] * e.screen[1]);
    } else if (b->has_derivatives) {
        const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, false);
        probes.lod = mt_isotropic_lod(&g, b->kind);
    }
    *lod = mt_clamp_lod(&b->sampler, probes.lod);
    p->levels[0] = mt_settle_for_resident(
        b, mt_filter_level(
               b, v_clamp(probes.lod + b->sampler.lod_bias, b->level_range[0], b->level_range[1])));
}

MT_INLINE void mt_add_trilinear(const mt_batch *b, mt_queue *q, int owner,
                                const mt_lookup_plan *p) {
    const mt_level_choice levels =
        mt_split_level(p->levels[0], (float)(b->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(MT_WHOLE), levels.blend);
    const mt_place point = mt_place_of(b, p->at, p->layer);
    const mt_surface first = mt_level_surface(b->texture, levels.first);
    mt_make_queue_room(q);
    mt_queue_tap(b, q, owner, &first, v_splat_int(0), &point, p->nearest, MT_WHOLE - second_share);
    if (!v_any(second_share > 0))
        return;
    const mt_surface second = mt_level_surface(b->texture, levels.second);
    mt_queue_tap(b, q, owner, &second, v_splat_int(0), &point, p->nearest, second_share);
}

/* Returns the weight that it gave out, which is `share` but for rounding. */
MT_INLINE vint mt_add_probes(const mt_batch *b, mt_queue *q, int owner, const mt_lookup_plan *p,
                             vint level, vfloat count, vint share) {
    const mt_surface surface = mt_level_surface(b->texture, level);
    const vfloat step = 1.0F / count;
    const vint weight = v_round(v_to_float(share) * step);
    for (int i = 0; v_any(count > (float)i); i++) {
        const vint used = count > (float)i;
        const vfloat offset = v_keep(used, ((float)i + 0.5F) * step - 0.5F);
        vfloat at[3];
        MT_UNROLL for (int c = 0; c < 3; c++) at[c] = p->at[c] + offset * p->axes[0][c];
        const mt_place point = mt_place_of(b, at, p->layer);
        mt_make_queue_room(q);
        mt_queue_tap(b, q, owner, &surface, v_splat_int(0), &point, p->nearest, weight & used);
    }
    return weight * v_round(count);
}

MT_INLINE void mt_add_anisotropic(const mt_batch *b, mt_queue *q, int owner,
                                  const mt_lookup_plan *p) {
    const mt_level_choice levels =
        mt_split_level(p->levels[0], (float)(b->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(MT_WHOLE), levels.blend);
    vint total = mt_add_probes(b, q, owner, p, levels.first, p->counts[0], MT_WHOLE - second_share);
    /* The second level's texels are twice as wide, so just over half as many probes will do. */
    if (v_any(second_share > 0))
        total += mt_add_probes(b, q, owner, p, levels.second, v_floor(p->counts[0] * 0.5F + 1.0F),
                               second_share);
    q->sums[owner].total = total;
}

MT_INLINE void mt_plan_ripmap(const mt_batch *b, const mt_request *r, vfloat *lod,
                              mt_lookup_plan *p) {
    const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, true);
    const vfloat lods[2] = {mt_clamp_lod(&b->sampler, mt_ripmap_lod(&g, 0)),
                            mt_clamp_lod(&b->sampler, mt_ripmap_lod(&g, 1))};
    for (int axis = 0; axis < 2; axis++)
        p->levels[axis] = mt_filter_level(b, v_clamp(lods[axis], 0,
                                                     b->sampler.mip == MULTUM_LEVEL_NONE
                                                         ? 0
                                                         : (float)b->texture->ripmap.last[axis]));
    *lod = v_max(lods[0], lods[1]);
}

MT_INLINE void mt_add_ripmap(const mt_batch *b, mt_queue *q, int owner, const mt_lookup_plan *p) {
    const mt_ripmap *map = &b->texture->ripmap;
    const mt_level_choice across = mt_split_level(p->levels[0], (float)map->last[0]),
                          down = mt_split_level(p->levels[1], (float)map->last[1]);
    const mt_place point = mt_place_of(b, p->at, v_splat_int(0));
    const uint64_t address = (uintptr_t)map->texels;
    mt_surface surface = {
        v_make_addresses(v_splat_int((int32_t)address), v_splat_int((int32_t)(address >> 32))),
        .pitch = v_splat_int(map->pitch)};
    mt_make_queue_room(q);
    for (int corner = 0; corner < 4; corner++) {
        const vint i = corner % 2 ? across.second : across.first,
                   j = corner / 2 ? down.second : down.first;
        const vint lower = v_scale_words(v_splat_int(MT_WHOLE), down.blend),
                   row = corner / 2 ? lower : MT_WHOLE - lower;
        const vint right = v_scale_words(row, across.blend),
                   weight = corner % 2 ? right : row - right;
        surface.spans[0] = v_lookup16(map->spans[0].floats, i),
        surface.spans[1] = v_lookup16(map->spans[1].floats, j);
        mt_queue_tap(b, q, owner, &surface,
                     mt_lookup_words(&map->top, j) * map->pitch + mt_lookup_words(&map->left, i),
                     &point, p->nearest, weight);
    }
}

/* A grid of taps about a texel apart covers the ellipse, on the level where its short axis spans 2
 * to 4 texels. That is fine enough for the level not to show, so no second one is blended in. Taps
 * are bilinear, so an axis shorter than a texel needs no case of its own. Each is weighted by where
 * it falls on the screen: by the share of its cell inside the pixel, where the paper has a
 * Gaussian. */
static const float MT_EWA_RADIUS = 0.65F;

MT_INLINE void mt_plan_ewa(mt_batch *b, const mt_request *r, vfloat *lod, mt_lookup_plan *p) {
    const float most_across = 6, most = mt_most_probes(&b->sampler, MT_MAX_EWA_RATIO);
    const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, true);
    const mt_ellipse e = mt_ellipse_of(&g);
    *lod = mt_clamp_lod(&b->sampler, mt_probes_of(&e, most).lod);
    p->levels[0] = mt_settle_for_resident(b, v_floor(v_clamp(*lod - 1.0F, 0, b->last_level)));
    p->screen[0] = e.screen[0] * MT_EWA_RADIUS, p->screen[1] = e.screen[1] * MT_EWA_RADIUS;
    const vfloat taps_per_texel = v_exp2(-p->levels[0]) * (2 * MT_EWA_RADIUS);
    p->counts[0] =
        v_min(v_floor(e.long_axis * taps_per_texel + 1.75F), v_splat(most_across * most));
    p->counts[1] = v_min(v_floor(e.short_axis * taps_per_texel + 1.75F), v_splat(most_across));
    MT_UNROLL for (int c = 0; c < 3; c++) {
        p->axes[0][c] = v_keep(p->counts[0] > 1,
                               (r->ddx[c] * e.screen[0] + r->ddy[c] * e.screen[1]) * MT_EWA_RADIUS);
        p->axes[1][c] = v_keep(p->counts[1] > 1,
                               (r->ddy[c] * e.screen[0] - r->ddx[c] * e.screen[1]) * MT_EWA_RADIUS);
    }
}

MT_INLINE void mt_add_ewa(const mt_batch *b, mt_queue *q, int owner, const mt_lookup_plan *p) {
    const mt_surface surface = mt_level_surface(b->texture, v_round(p->levels[0]));
    const vfloat steps[2] = {1.0F / p->counts[0], 1.0F / p->counts[1]};
    const vfloat share =
        steps[0] * steps[1] * (MT_MAX_WEIGHT - 1200); /* less what rounding may add */
    vfloat per_cell[2];
    for (int i = 0; i < 2; i++)
        per_cell[i] = 0.5F / (v_abs(p->screen[i]) * steps[0] + v_abs(p->screen[!i]) * steps[1]);
    vint total = v_splat_int(0);
    for (int j = 0; v_any(p->counts[1] > (float)j); j++) {
        const vfloat t = (float)(2 * j + 1) * steps[1] - 1.0F;
        for (int i = 0; v_any(p->counts[0] > (float)i); i++) {
            const vfloat s = (float)(2 * i + 1) * steps[0] - 1.0F;
            const vfloat x = s * p->screen[0] - t * p->screen[1],
                         y = s * p->screen[1] + t * p->screen[0];
            const vint weight =
                (s < 1) & (t < 1) &
                v_round(v_clamp((0.5F - v_abs(x)) * per_cell[0] + 0.5F, 0, 1) *
                        v_clamp((0.5F - v_abs(y)) * per_cell[1] + 0.5F, 0, 1) * share);
            if (!v_any(weight > 0))
                continue;
            vfloat at[3];
            MT_UNROLL for (int c = 0; c < 3; c++) at[c] =
                p->at[c] + s * p->axes[0][c] + t * p->axes[1][c];
            const mt_place point = mt_place_of(b, at, p->layer);
            mt_make_queue_room(q);
            mt_queue_tap(b, q, owner, &surface, v_splat_int(0), &point, p->nearest, weight);
            total += weight;
        }
    }
    q->sums[owner].total = total;
}

MT_INLINE void mt_plan_vector(mt_batch *b, multum_method method, const mt_request *r,
                              mt_lookup_plan *p) {
    vfloat lod;
    if (method == MULTUM_METHOD_EWA)
        mt_plan_ewa(b, r, &lod, p);
    else if (method == MULTUM_METHOD_RIPMAP)
        mt_plan_ripmap(b, r, &lod, p);
    else
        mt_plan_probes(b, r, method == MULTUM_METHOD_ANISOTROPIC, &lod, p);
    MT_UNROLL for (int c = 0; c < 3; c++) if (c < 2 || b->kind != MT_FLAT) p->at[c] = r->at[c];
    if (b->any_nearest)
        p->nearest = mt_nearest_lanes(b, lod);
    if (b->layered || b->kind == MT_CUBE)
        p->layer = mt_layer_of(b, r);
}

#endif
