/* The four filtering methods: isotropic (trilinear), anisotropic, ripmap and EWA. Each has a
 * function mt_plan_ that finds a lookup's levels and axes, and one mt_queue_ that queues its
 * weighted taps. A lane that needs fewer taps than its neighbours gives the rest no weight, so its
 * result does not depend on them. */
#ifndef MT_SAMPLE_METHODS_H
#define MT_SAMPLE_METHODS_H

#include "sample/batch.h"
#include "sample/tuning.h"

/* The total weight of an isotropic or ripmap lookup. It is a power of two, so that a lookup of a
 * single texel is exact. */
enum { MT_FULL_WEIGHT = 1 << 14 };

/* What planning hands to queueing. Each method sets only the fields that it uses. */
typedef struct mt_lookup_plan {
    vfloat at[3];
    vfloat axes[2][3]; /* the footprint's long and short axes, in texture coordinates */
    vfloat counts[2];  /* of the taps along those */
    vfloat levels[2];  /* fractional; a ripmap has one for u and one for v, the others only one */
    vfloat screen[2];  /* EWA's long axis on the screen, in pixels */
    vint nearest;      /* a mask of the lanes that take the nearest texel */
    vint layer;
} mt_lookup_plan;

MT_INLINE vint mt_nearest_lanes(const mt_batch *batch, vfloat lod) {
    return v_select_int(lod <= 0, v_splat_int(-(batch->sampler.mag == MULTUM_TEXEL_NEAREST)),
                        v_splat_int(-(batch->sampler.min == MULTUM_TEXEL_NEAREST)));
}

/* The two levels on either side of a fractional one. */
typedef struct mt_level_pair {
    vint first, second;
    vint blend; /* the second's share, out of MT_ONE */
} mt_level_pair;

MT_INLINE mt_level_pair mt_split_level(vfloat level, float last) {
    const vfloat first = v_floor(level);
    return (mt_level_pair){.first = v_round(first),
                           .second = v_round(v_min(first + 1.0F, v_splat(last))),
                           .blend = v_round(v_min((level - first) * MT_ONE, v_splat(MT_ONE - 1)))};
}

/* Rounds a level, halves downwards, if the sampler does not blend between levels. */
MT_INLINE vfloat mt_apply_mip_filter(const mt_batch *batch, vfloat level) {
    return batch->sampler.mip == MULTUM_LEVEL_NEAREST ? -v_floor(0.5F - level) : level;
}

/* Records the level that is wanted, and returns the nearest that is resident. */
MT_INLINE vfloat mt_clamp_to_resident(mt_batch *batch, vfloat level) {
    batch->finest_wanted = v_min(batch->finest_wanted, level);
    return v_max(level, v_splat((float)batch->texture->first_resident));
}

/* Isotropic and anisotropic filtering. The first is the second with one probe. Like the other
 * planning functions, this returns the LOD that chooses between magnification and minification. */
MT_INLINE vfloat mt_plan_probes(mt_batch *batch, const mt_request *request, bool anisotropic,
                                mt_lookup_plan *plan) {
    mt_probes probes = {.count = v_splat(1), .lod = request->lod};
    if (anisotropic) {
        const mt_gradients gradients = mt_gradients_of(batch->texture, batch->kind, request, true);
        const mt_ellipse ellipse = mt_ellipse_of(&gradients);
        probes = mt_probes_of(&ellipse, mt_max_anisotropy(&batch->sampler, MT_MAX_PROBES));
        plan->counts[0] = probes.count;
        MT_UNROLL for (int i = 0; i < 3; i++) {
            const vfloat long_axis =
                request->ddx[i] * ellipse.screen[0] + request->ddy[i] * ellipse.screen[1];
            plan->axes[0][i] = v_keep(probes.count > 1, long_axis);
        }
    } else if (batch->has_derivatives) {
        const mt_gradients gradients = mt_gradients_of(batch->texture, batch->kind, request, false);
        probes.lod = mt_isotropic_lod(&gradients, batch->kind);
    }
    const vfloat level =
        v_clamp(probes.lod + batch->sampler.lod_bias, batch->min_level, batch->max_level);
    plan->levels[0] = mt_clamp_to_resident(batch, mt_apply_mip_filter(batch, level));
    return mt_clamp_lod(&batch->sampler, probes.lod);
}

MT_INLINE void mt_queue_trilinear(const mt_batch *batch, mt_queue *queue, int owner,
                                  const mt_lookup_plan *plan) {
    const mt_level_pair levels =
        mt_split_level(plan->levels[0], (float)(batch->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(MT_FULL_WEIGHT), levels.blend);
    const mt_image_point point = mt_image_point_of(batch, plan->at, plan->layer);
    const mt_surface first = mt_level_surface(batch->texture, levels.first);
    mt_make_queue_room(queue);
    mt_queue_tap(batch, queue, owner, &first, v_splat_int(0), &point, plan->nearest,
                 MT_FULL_WEIGHT - second_share);
    if (!v_any(second_share > 0))
        return;
    const mt_surface second = mt_level_surface(batch->texture, levels.second);
    mt_queue_tap(batch, queue, owner, &second, v_splat_int(0), &point, plan->nearest, second_share);
}

/* Queues `count` evenly spaced probes along the long axis, on one level. Returns their total
 * weight, which is `share` but for rounding. */
MT_INLINE vint mt_queue_probes(const mt_batch *batch, mt_queue *queue, int owner,
                               const mt_lookup_plan *plan, vint level, vfloat count, vint share) {
    const mt_surface surface = mt_level_surface(batch->texture, level);
    const vfloat step = 1.0F / count;
    const vint weight = v_round(v_to_float(share) * step);
    for (int i = 0; v_any(count > (float)i); i++) {
        const vint used = count > (float)i;
        const vfloat offset = v_keep(used, ((float)i + 0.5F) * step - 0.5F);
        vfloat at[3];
        MT_UNROLL for (int c = 0; c < 3; c++) at[c] = plan->at[c] + offset * plan->axes[0][c];
        const mt_image_point point = mt_image_point_of(batch, at, plan->layer);
        mt_make_queue_room(queue);
        mt_queue_tap(batch, queue, owner, &surface, v_splat_int(0), &point, plan->nearest,
                     weight & used);
    }
    return weight * v_round(count);
}

MT_INLINE void mt_queue_anisotropic(const mt_batch *batch, mt_queue *queue, int owner,
                                    const mt_lookup_plan *plan) {
    const mt_level_pair levels =
        mt_split_level(plan->levels[0], (float)(batch->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(MT_FULL_WEIGHT), levels.blend);
    vint total = mt_queue_probes(batch, queue, owner, plan, levels.first, plan->counts[0],
                                 MT_FULL_WEIGHT - second_share);
    /* The second level's texels are twice as wide, so just over half as many probes will do. */
    if (v_any(second_share > 0))
        total += mt_queue_probes(batch, queue, owner, plan, levels.second,
                                 v_floor(plan->counts[0] * 0.5F + 1.0F), second_share);
    queue->sums[owner].total = total;
}

/* A ripmap (ripmap.c) has a level for each axis, so a lookup blends four images. */
MT_INLINE vfloat mt_plan_ripmap(const mt_batch *batch, const mt_request *request,
                                mt_lookup_plan *plan) {
    const mt_gradients gradients = mt_gradients_of(batch->texture, batch->kind, request, true);
    vfloat lods[2];
    for (int axis = 0; axis < 2; axis++) {
        const int last =
            batch->sampler.mip == MULTUM_LEVEL_NONE ? 0 : batch->texture->ripmap.last[axis];
        lods[axis] = mt_clamp_lod(&batch->sampler, mt_ripmap_lod(&gradients, axis));
        plan->levels[axis] = mt_apply_mip_filter(batch, v_clamp(lods[axis], 0, (float)last));
    }
    return v_max(lods[0], lods[1]);
}

MT_INLINE void mt_queue_ripmap(const mt_batch *batch, mt_queue *queue, int owner,
                               const mt_lookup_plan *plan) {
    const mt_ripmap *map = &batch->texture->ripmap;
    const mt_level_pair across = mt_split_level(plan->levels[0], (float)map->last[0]);
    const mt_level_pair down = mt_split_level(plan->levels[1], (float)map->last[1]);
    const mt_image_point point = mt_image_point_of(batch, plan->at, v_splat_int(0));
    const uint64_t address = (uintptr_t)map->texels;
    mt_surface surface = {.start = v_make_addresses(v_splat_int((int32_t)address),
                                                    v_splat_int((int32_t)(address >> 32))),
                          .pitch = v_splat_int(map->pitch)};
    const vint lower_weight = v_scale_words(v_splat_int(MT_FULL_WEIGHT), down.blend);
    mt_make_queue_room(queue);
    for (int corner = 0; corner < 4; corner++) {
        const bool is_right = corner % 2;
        const bool is_lower = corner / 2;
        const vint level_u = is_right ? across.second : across.first;
        const vint level_v = is_lower ? down.second : down.first;
        const vint row_weight = is_lower ? lower_weight : MT_FULL_WEIGHT - lower_weight;
        const vint right_weight = v_scale_words(row_weight, across.blend);
        const vint weight = is_right ? right_weight : row_weight - right_weight;
        const vint origin =
            mt_lookup_words(&map->top, level_v) * map->pitch + mt_lookup_words(&map->left, level_u);
        surface.spans[0] = v_lookup16(map->spans[0].floats, level_u);
        surface.spans[1] = v_lookup16(map->spans[1].floats, level_v);
        mt_queue_tap(batch, queue, owner, &surface, origin, &point, plan->nearest, weight);
    }
}

/* EWA, after Greene and Heckbert, "Creating Raster Omnimax Images from Multiple Perspective Views
 * Using the Elliptical Weighted Average Filter" (1986).
 *
 * A grid of taps about a texel apart covers the ellipse, on the level where its short axis spans 2
 * to 4 texels. That is fine enough for the level not to show, so no second one is blended in. Taps
 * are bilinear, so an axis shorter than a texel needs no case of its own. Each is weighted by where
 * it falls on the screen: by the share of its grid cell that lies inside the pixel's square, where
 * the paper has a Gaussian. */

/* Half the grid's side, in pixels. The grid is turned with the ellipse, so it needs between 0.5
 * and 0.71 to hold the whole square.  */
#define MT_EWA_RADIUS MT_TUNED(ewa_radius)

enum {
    MT_EWA_MAX_TAPS_ACROSS = 6,
    /* Rounding may add half a unit to each of up to 6 * 6 * MT_MAX_EWA_RATIO taps. */
    MT_EWA_WEIGHT = MT_MAX_WEIGHT - 1200
};

/* The number of taps along an axis of the grid: one for each texel, and about one more. */
MT_INLINE vfloat mt_ewa_tap_count(vfloat texels, float most) {
    return v_min(v_floor(texels + 1.75F), v_splat(most));
}

MT_INLINE vfloat mt_plan_ewa(mt_batch *batch, const mt_request *request, mt_lookup_plan *plan) {
    const float max_ratio = mt_max_anisotropy(&batch->sampler, MT_MAX_EWA_RATIO);
    const mt_gradients gradients = mt_gradients_of(batch->texture, batch->kind, request, true);
    const mt_ellipse ellipse = mt_ellipse_of(&gradients);
    const vfloat lod = mt_clamp_lod(&batch->sampler, mt_probes_of(&ellipse, max_ratio).lod);
    plan->levels[0] =
        mt_clamp_to_resident(batch, v_floor(v_clamp(lod - 1.0F, 0, batch->last_level)));
    plan->screen[0] = ellipse.screen[0] * MT_EWA_RADIUS;
    plan->screen[1] = ellipse.screen[1] * MT_EWA_RADIUS;
    /* From an axis of the ellipse to the grid's length along it, in texels of the chosen level. */
    const vfloat scale = v_exp2(-plan->levels[0]) * (2 * MT_EWA_RADIUS);
    plan->counts[0] =
        mt_ewa_tap_count(ellipse.long_axis * scale, MT_EWA_MAX_TAPS_ACROSS * max_ratio);
    plan->counts[1] = mt_ewa_tap_count(ellipse.short_axis * scale, MT_EWA_MAX_TAPS_ACROSS);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat ddx = request->ddx[c];
        const vfloat ddy = request->ddy[c];
        const vfloat long_axis = ddx * ellipse.screen[0] + ddy * ellipse.screen[1];
        const vfloat short_axis = ddy * ellipse.screen[0] - ddx * ellipse.screen[1];
        plan->axes[0][c] = v_keep(plan->counts[0] > 1, long_axis * MT_EWA_RADIUS);
        plan->axes[1][c] = v_keep(plan->counts[1] > 1, short_axis * MT_EWA_RADIUS);
    }
    return lod;
}

/* Along one axis of the screen, the share of a cell at `offset` from the pixel's centre that lies
 * inside the pixel. */
MT_INLINE vfloat mt_share_inside_pixel(vfloat offset, vfloat cells_per_pixel) {
    return v_clamp((0.5F - v_abs(offset)) * cells_per_pixel + 0.5F, 0, 1);
}

MT_INLINE void mt_queue_ewa(const mt_batch *batch, mt_queue *queue, int owner,
                            const mt_lookup_plan *plan) {
    const mt_surface surface = mt_level_surface(batch->texture, v_round(plan->levels[0]));
    const vfloat *screen = plan->screen;
    const vfloat steps[2] = {1.0F / plan->counts[0], 1.0F / plan->counts[1]};
    const vfloat cell_weight = steps[0] * steps[1] * MT_EWA_WEIGHT;
    vfloat cells_per_pixel[2];
    for (int i = 0; i < 2; i++)
        cells_per_pixel[i] = 0.5F / (v_abs(screen[i]) * steps[0] + v_abs(screen[!i]) * steps[1]);
    vint total = v_splat_int(0);
    /* `along` and `across` run from -1 to 1 over the grid, and beyond in a lane that is done. */
    for (int j = 0; v_any(plan->counts[1] > (float)j); j++) {
        const vfloat across = (float)(2 * j + 1) * steps[1] - 1.0F;
        for (int i = 0; v_any(plan->counts[0] > (float)i); i++) {
            const vfloat along = (float)(2 * i + 1) * steps[0] - 1.0F;
            const vfloat x = along * screen[0] - across * screen[1];
            const vfloat y = along * screen[1] + across * screen[0];
            const vfloat inside = mt_share_inside_pixel(x, cells_per_pixel[0]) *
                                  mt_share_inside_pixel(y, cells_per_pixel[1]);
            const vint weight = (along < 1) & (across < 1) & v_round(inside * cell_weight);
            if (!v_any(weight > 0))
                continue;
            vfloat at[3];
            MT_UNROLL for (int c = 0; c < 3; c++) {
                at[c] = plan->at[c] + along * plan->axes[0][c] + across * plan->axes[1][c];
            }
            const mt_image_point point = mt_image_point_of(batch, at, plan->layer);
            mt_make_queue_room(queue);
            mt_queue_tap(batch, queue, owner, &surface, v_splat_int(0), &point, plan->nearest,
                         weight);
            total += weight;
        }
    }
    queue->sums[owner].total = total;
}

/* The two stages, for any method. */

MT_INLINE void mt_plan_lookups(mt_batch *batch, multum_method method, const mt_request *request,
                               mt_lookup_plan *plan) {
    vfloat lod;
    if (method == MULTUM_METHOD_EWA)
        lod = mt_plan_ewa(batch, request, plan);
    else if (method == MULTUM_METHOD_RIPMAP)
        lod = mt_plan_ripmap(batch, request, plan);
    else
        lod = mt_plan_probes(batch, request, method == MULTUM_METHOD_ANISOTROPIC, plan);
    plan->at[0] = request->at[0];
    plan->at[1] = request->at[1];
    if (batch->kind != MT_FLAT)
        plan->at[2] = request->at[2];
    if (batch->any_nearest)
        plan->nearest = mt_nearest_lanes(batch, lod);
    if (batch->layered || batch->kind == MT_CUBE)
        plan->layer = mt_layer_of(batch, request);
}

MT_INLINE void mt_queue_lookups(const mt_batch *batch, multum_method method, mt_queue *queue,
                                int owner, const mt_lookup_plan *plan) {
    if (batch->any_border)
        queue->sums[owner].inside = v_splat_int(0);
    if (method == MULTUM_METHOD_EWA)
        mt_queue_ewa(batch, queue, owner, plan);
    else if (method == MULTUM_METHOD_RIPMAP)
        mt_queue_ripmap(batch, queue, owner, plan);
    else if (method == MULTUM_METHOD_ANISOTROPIC)
        mt_queue_anisotropic(batch, queue, owner, plan);
    else
        mt_queue_trilinear(batch, queue, owner, plan);
}

#endif
