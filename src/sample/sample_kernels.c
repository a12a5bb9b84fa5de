/* The filters, one lookup per lane. A lane that needs fewer taps than its neighbours gives the rest
 * no weight, so its result does not depend on them.
 *
 * EWA is after Greene and Heckbert, "Creating Raster Omnimax Images from Multiple Perspective Views
 * Using the Elliptical Weighted Average Filter" (1986). */
#include "sample/sample_kernels.h"

#include "sample/tap_queue.h"

/* What is the same for every lookup of a batch. */
typedef struct batch {
    const multum_sampled *texture;
    multum_sampler sampler;
    mt_sample sample;
    uint32_t texel_size;
    mt_shape_kind kind;
    multum_method method;
    bool has_derivatives, any_nearest, any_border, all_repeat, layered;
    float last_level, level_range[2]; /* the sampler's clamps within the texture's */
    vfloat least_level;               /* wanted so far */
} batch;

static batch start_batch(const multum_sampled *texture, const multum_sampler *sampler,
                         const multum_lookups *lookups) {
    const mt_format *format = mt_format_of(texture->format);
    batch b = {.texture = texture,
               .sampler = *sampler,
               .sample = format->sample,
               .texel_size = format->block_size,
               .kind = texture->kind,
               .has_derivatives = lookups->quads,
               .layered = texture->shape.layers > 1,
               .least_level = v_splat(MULTUM_MAX_LEVELS),
               .any_nearest =
                   sampler->mag == MULTUM_TEXEL_NEAREST || sampler->min == MULTUM_TEXEL_NEAREST};
    for (int i = 0; i < 3; i++) {
        b.has_derivatives |= lookups->ddx[i] || lookups->ddy[i];
        if (b.kind == MT_CUBE || (i == 2 && b.kind == MT_FLAT))
            b.sampler.wrap[i] = MULTUM_WRAP_CLAMP;
        b.any_border |= b.sampler.wrap[i] == MULTUM_WRAP_BORDER;
    }
    b.last_level = sampler->mip == MULTUM_LEVEL_NONE ? 0 : (float)(texture->shape.level_count - 1);
    for (int end = 0; end < 2; end++)
        b.level_range[end] =
            v_clamp(mt_clamp_lod(sampler, v_splat(end ? INFINITY : -INFINITY)), 0, b.last_level)[0];
    b.method = mt_method_for(texture, sampler, b.has_derivatives);
    return b;
}

/* A last, partial vector repeats its own lookups, which keeps quads whole. */
static __attribute__((noinline)) vfloat load_partial(const float *values, size_t count) {
    float lanes[MT_LANES];
    for (size_t i = 0, from = 0; i < MT_LANES; i++, from = from + 1 < count ? from + 1 : 0)
        lanes[i] = values[from];
    return v_load(lanes);
}

static __attribute__((noinline)) void store_partial(float *values, size_t count, vfloat v) {
    memcpy(values, &v, count * sizeof *values);
}

MT_INLINE vfloat load_lanes(const float *values, size_t at, size_t count) {
    return !values                  ? v_splat(0)
           : at + MT_LANES <= count ? v_load(values + at)
                                    : load_partial(values + at, count - at);
}

MT_INLINE void store_lanes(float *values, size_t at, size_t count, vfloat v) {
    if (values && at + MT_LANES <= count)
        v_store(values + at, v);
    else if (values)
        store_partial(values + at, count - at, v);
}

MT_INLINE mt_request load_request(const batch *b, const multum_lookups *lookups, size_t at) {
    const size_t count = lookups->count;
    const bool plain = b->kind == MT_FLAT && !b->layered;
    mt_request r;
    MT_UNROLL for (int i = 0; i < 4; i++) r.at[i] =
        i >= 2 && plain ? v_splat(0) : load_lanes(lookups->at[i], at, count);
    MT_UNROLL for (int i = 0; i < 3; i++) {
        const bool unused = i == 2 && b->kind == MT_FLAT;
        r.ddx[i] = unused           ? v_splat(0)
                   : lookups->quads ? v_quad_ddx(r.at[i])
                                    : load_lanes(lookups->ddx[i], at, count);
        r.ddy[i] = unused           ? v_splat(0)
                   : lookups->quads ? v_quad_ddy(r.at[i])
                                    : load_lanes(lookups->ddy[i], at, count);
    }
    r.lod = b->has_derivatives ? v_splat(0) : load_lanes(lookups->lod, at, count);
    return r;
}

MT_INLINE vint nearest_lanes(const batch *b, vfloat lod) {
    return v_select_int(lod <= 0, v_splat_int(-(b->sampler.mag == MULTUM_TEXEL_NEAREST)),
                        v_splat_int(-(b->sampler.min == MULTUM_TEXEL_NEAREST)));
}

/* Two levels and the share of the second. */
typedef struct level_choice {
    vint first, second;
    vint blend; /* of MT_ONE */
} level_choice;

MT_INLINE level_choice split_level(vfloat level, float last) {
    const vfloat first = v_floor(level);
    return (level_choice){v_round(first), v_round(v_min(first + 1.0F, v_splat(last))),
                          v_round(v_min((level - first) * MT_ONE, v_splat(MT_ONE - 1)))};
}

MT_INLINE vfloat filter_level(const batch *b, vfloat level) {
    return b->sampler.mip == MULTUM_LEVEL_NEAREST ? -v_floor(0.5F - level) : level;
}

/* Notes the level that is wanted, and settles for one that is resident. */
MT_INLINE vfloat resident_level(batch *b, vfloat level) {
    b->least_level = v_min(b->least_level, level);
    return v_max(level, v_splat((float)b->texture->first_resident));
}

MT_INLINE vint layer_of(const batch *b, const mt_request *r) {
    return v_round(
        v_clamp(r->at[b->kind == MT_CUBE ? 3 : 2], 0, (float)(b->texture->shape.layers - 1)));
}

/* Spelled out, so that a loop for batches without a border has no code for one. */
MT_INLINE multum_wrap wrap_of(const batch *b, int axis) {
    const multum_wrap wrap = b->all_repeat ? MULTUM_WRAP_REPEAT : b->sampler.wrap[axis];
    return wrap == MULTUM_WRAP_BORDER && !b->any_border ? MULTUM_WRAP_CLAMP : wrap;
}

/* A point in one of the level's images. */
typedef struct place {
    vfloat at[3];
    vint image;
} place;

MT_INLINE place place_of(const batch *b, const vfloat at[3], vint layer) {
    place p = {{at[0], at[1], at[2]}, layer};
    if (b->kind == MT_CUBE) {
        const mt_cube_face face = mt_choose_face(at);
        mt_to_face(face, at, p.at);
        for (int i = 0; i < 2; i++)
            p.at[i] = p.at[i] / p.at[2] * 0.5F + 0.5F;
        p.image = 6 * layer + mt_face_number(face);
    }
    MT_UNROLL for (int i = 0; i < 3; i++) p.at[i] = mt_fold(p.at[i], wrap_of(b, i));
    return p;
}

/* The total weight of an isotropic or ripmap lookup: a power of two, so that a lone texel is exact.
 */
enum { WHOLE = 1 << 14 };

MT_INLINE void add_tap(const batch *b, mt_queue *q, int owner, const mt_surface *surface,
                       vint origin, const place *p, vint nearest, vint weight) {
    mt_texel_pair pairs[3];
    MT_UNROLL for (int axis = 0; axis < 3; axis++) {
        /* A cube's frame continues it, just as a repeating texture's does. */
        const multum_wrap wrap = b->kind == MT_CUBE ? MULTUM_WRAP_REPEAT : wrap_of(b, axis);
        pairs[axis] = mt_address(p->at[axis], surface->spans[axis], wrap, b->any_nearest, nearest);
    }
    vint weights[2] = {weight};
    if (b->kind == MT_VOLUME) {
        const vint second = v_scale_words(weight, pairs[2].fraction);
        weights[0] = (weight - second) & pairs[2].first_inside,
        weights[1] = second & pairs[2].second_inside;
    }
    if (b->kind != MT_FLAT || b->layered)
        origin += (b->kind == MT_VOLUME ? pairs[2].index : p->image) * surface->image_size;
    for (int slice = 0; slice < (b->kind == MT_VOLUME ? 2 : 1);
         slice++, origin += surface->image_size) {
        mt_tap *tap = &q->taps[q->count];
        mt_make_tap(surface, b->texel_size, origin, pairs[0], pairs[1], weights[slice], tap);
        if (b->any_border)
            q->sums[owner].inside += mt_tap_weight(tap);
        v_prefetch_lanes(&tap->texels,
                         5); /* one lane of each quad: the others mostly share its line */
        q->owners[q->count++] = (uint8_t)owner;
    }
}

/* Makes room for the taps of one point on two levels, or of a ripmap's four. */
MT_INLINE void make_room(mt_queue *q) {
    if (q->count + 4 > MT_QUEUE)
        q->read(q);
}

/* What the first stage hands to the second. */
typedef struct plan {
    vfloat at[3], axes[2][3];
    vfloat counts[2], levels[2]; /* a ripmap has a level per axis, and EWA a count */
    vfloat screen[2];            /* EWA's long axis on the screen, in pixels */
    vint nearest, layer;
} plan;

MT_INLINE void plan_probes(batch *b, const mt_request *r, bool anisotropic, vfloat *lod, plan *p) {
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
    p->levels[0] =
        resident_level(b, filter_level(b, v_clamp(probes.lod + b->sampler.lod_bias,
                                                  b->level_range[0], b->level_range[1])));
}

MT_INLINE void add_trilinear(const batch *b, mt_queue *q, int owner, const plan *p) {
    const level_choice levels =
        split_level(p->levels[0], (float)(b->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(WHOLE), levels.blend);
    const place point = place_of(b, p->at, p->layer);
    const mt_surface first = mt_level_surface(b->texture, levels.first);
    make_room(q);
    add_tap(b, q, owner, &first, v_splat_int(0), &point, p->nearest, WHOLE - second_share);
    if (!v_any(second_share > 0))
        return;
    const mt_surface second = mt_level_surface(b->texture, levels.second);
    add_tap(b, q, owner, &second, v_splat_int(0), &point, p->nearest, second_share);
}

/* Returns the weight that it gave out, which is `share` but for rounding. */
MT_INLINE vint add_probes(const batch *b, mt_queue *q, int owner, const plan *p, vint level,
                          vfloat count, vint share) {
    const mt_surface surface = mt_level_surface(b->texture, level);
    const vfloat step = 1.0F / count;
    const vint weight = v_round(v_to_float(share) * step);
    for (int i = 0; v_any(count > (float)i); i++) {
        const vint used = count > (float)i;
        const vfloat offset = v_keep(used, ((float)i + 0.5F) * step - 0.5F);
        vfloat at[3];
        MT_UNROLL for (int c = 0; c < 3; c++) at[c] = p->at[c] + offset * p->axes[0][c];
        const place point = place_of(b, at, p->layer);
        make_room(q);
        add_tap(b, q, owner, &surface, v_splat_int(0), &point, p->nearest, weight & used);
    }
    return weight * v_round(count);
}

MT_INLINE void add_anisotropic(const batch *b, mt_queue *q, int owner, const plan *p) {
    const level_choice levels =
        split_level(p->levels[0], (float)(b->texture->shape.level_count - 1));
    const vint second_share = v_scale_words(v_splat_int(WHOLE), levels.blend);
    vint total = add_probes(b, q, owner, p, levels.first, p->counts[0], WHOLE - second_share);
    /* The second level's texels are twice as wide, so just over half as many probes will do. */
    if (v_any(second_share > 0))
        total += add_probes(b, q, owner, p, levels.second, v_floor(p->counts[0] * 0.5F + 1.0F),
                            second_share);
    q->sums[owner].total = total;
}

MT_INLINE void plan_ripmap(const batch *b, const mt_request *r, vfloat *lod, plan *p) {
    const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, true);
    const vfloat lods[2] = {mt_clamp_lod(&b->sampler, mt_ripmap_lod(&g, 0)),
                            mt_clamp_lod(&b->sampler, mt_ripmap_lod(&g, 1))};
    for (int axis = 0; axis < 2; axis++)
        p->levels[axis] = filter_level(b, v_clamp(lods[axis], 0,
                                                  b->sampler.mip == MULTUM_LEVEL_NONE
                                                      ? 0
                                                      : (float)b->texture->ripmap.last[axis]));
    *lod = v_max(lods[0], lods[1]);
}

MT_INLINE void add_ripmap(const batch *b, mt_queue *q, int owner, const plan *p) {
    const mt_ripmap *map = &b->texture->ripmap;
    const level_choice across = split_level(p->levels[0], (float)map->last[0]),
                       down = split_level(p->levels[1], (float)map->last[1]);
    const place point = place_of(b, p->at, v_splat_int(0));
    const uint64_t address = (uintptr_t)map->texels;
    mt_surface surface = {
        v_make_addresses(v_splat_int((int32_t)address), v_splat_int((int32_t)(address >> 32))),
        .pitch = v_splat_int(map->pitch)};
    make_room(q);
    for (int corner = 0; corner < 4; corner++) {
        const vint i = corner % 2 ? across.second : across.first,
                   j = corner / 2 ? down.second : down.first;
        const vint lower = v_scale_words(v_splat_int(WHOLE), down.blend),
                   row = corner / 2 ? lower : WHOLE - lower;
        const vint right = v_scale_words(row, across.blend),
                   weight = corner % 2 ? right : row - right;
        surface.spans[0] = v_lookup16(map->spans[0].floats, i),
        surface.spans[1] = v_lookup16(map->spans[1].floats, j);
        add_tap(b, q, owner, &surface,
                mt_lookup_words(&map->top, j) * map->pitch + mt_lookup_words(&map->left, i), &point,
                p->nearest, weight);
    }
}

/* A grid of taps about a texel apart covers the ellipse, on the level where its short axis spans 2
 * to 4 texels. That is fine enough for the level not to show, so no second one is blended in. Taps
 * are bilinear, so an axis shorter than a texel needs no case of its own. Each is weighted by where
 * it falls on the screen: by the share of its cell inside the pixel, where the paper has a
 * Gaussian. */
static const float EWA_RADIUS = 0.65F;

MT_INLINE void plan_ewa(batch *b, const mt_request *r, vfloat *lod, plan *p) {
    const float most_across = 6, most = mt_most_probes(&b->sampler, MT_MAX_EWA_RATIO);
    const mt_gradients g = mt_gradients_of(b->texture, b->kind, r, true);
    const mt_ellipse e = mt_ellipse_of(&g);
    *lod = mt_clamp_lod(&b->sampler, mt_probes_of(&e, most).lod);
    p->levels[0] = resident_level(b, v_floor(v_clamp(*lod - 1.0F, 0, b->last_level)));
    p->screen[0] = e.screen[0] * EWA_RADIUS, p->screen[1] = e.screen[1] * EWA_RADIUS;
    const vfloat taps_per_texel = v_exp2(-p->levels[0]) * (2 * EWA_RADIUS);
    p->counts[0] =
        v_min(v_floor(e.long_axis * taps_per_texel + 1.75F), v_splat(most_across * most));
    p->counts[1] = v_min(v_floor(e.short_axis * taps_per_texel + 1.75F), v_splat(most_across));
    MT_UNROLL for (int c = 0; c < 3; c++) {
        p->axes[0][c] = v_keep(p->counts[0] > 1,
                               (r->ddx[c] * e.screen[0] + r->ddy[c] * e.screen[1]) * EWA_RADIUS);
        p->axes[1][c] = v_keep(p->counts[1] > 1,
                               (r->ddy[c] * e.screen[0] - r->ddx[c] * e.screen[1]) * EWA_RADIUS);
    }
}

MT_INLINE void add_ewa(const batch *b, mt_queue *q, int owner, const plan *p) {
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
            const place point = place_of(b, at, p->layer);
            make_room(q);
            add_tap(b, q, owner, &surface, v_splat_int(0), &point, p->nearest, weight);
            total += weight;
        }
    }
    q->sums[owner].total = total;
}

MT_INLINE void plan_vector(batch *b, multum_method method, const mt_request *r, plan *p) {
    vfloat lod;
    if (method == MULTUM_METHOD_EWA)
        plan_ewa(b, r, &lod, p);
    else if (method == MULTUM_METHOD_RIPMAP)
        plan_ripmap(b, r, &lod, p);
    else
        plan_probes(b, r, method == MULTUM_METHOD_ANISOTROPIC, &lod, p);
    MT_UNROLL for (int c = 0; c < 3; c++) if (c < 2 || b->kind != MT_FLAT) p->at[c] = r->at[c];
    if (b->any_nearest)
        p->nearest = nearest_lanes(b, lod);
    if (b->layered || b->kind == MT_CUBE)
        p->layer = layer_of(b, r);
}

MT_INLINE void finish(const batch *b, multum_method method, const mt_sums *s, vfloat rgba[4]) {
    const bool whole = method == MULTUM_METHOD_ISOTROPIC || method == MULTUM_METHOD_RIPMAP;
    const vint total = whole ? v_splat_int(WHOLE) : s->total,
               inside = b->any_border ? s->inside : total;
    const vint bias = b->sample == MT_U16 ? inside * MT_U16_BIAS : v_splat_int(0);
    const vfloat per_weight = 1.0F / v_to_float(total),
                 scale = per_weight * (1 / mt_sample_one(b->sample));
    v_transpose_quarters(s->quarters, rgba);
    MT_UNROLL for (int c = 0; c < 4; c++) {
        rgba[c] = (mt_is_float(b->sample) ? rgba[c] : v_to_float((vint)rgba[c] + bias)) * scale;
        if (b->any_border)
            rgba[c] += v_to_float(total - inside) * per_weight * b->sampler.border[c];
    }
}

MT_INLINE void sample_chunks(batch *given, mt_queue *q, multum_method method, bool common,
                             bool all_repeat, const multum_lookups *given_lookups,
                             float *const given_rgba[4]) {
    batch b = *given;
    const multum_lookups lookups = *given_lookups;
    float *const rgba[4] = {given_rgba[0], given_rgba[1], given_rgba[2], given_rgba[3]};
    b.all_repeat = all_repeat;
    if (common)
        b.kind = MT_FLAT, b.layered = b.any_nearest = b.any_border = false;
    for (size_t start = 0; start < lookups.count; start += MT_CHUNK * MT_LANES) {
        const int vectors =
            (int)mt_min_size((lookups.count - start + MT_LANES - 1) / MT_LANES, MT_CHUNK);
        plan plans[MT_CHUNK];
        for (int i = 0; i < vectors; i++) {
            const mt_request r = load_request(&b, &lookups, start + (size_t)i * MT_LANES);
            plan_vector(&b, method, &r, &plans[i]);
        }
        q->count = q->owners_begun = 0;
        for (int i = 0; i < vectors; i++) {
            if (b.any_border)
                q->sums[i].inside = v_splat_int(0);
            if (method == MULTUM_METHOD_EWA)
                add_ewa(&b, q, i, &plans[i]);
            else if (method == MULTUM_METHOD_RIPMAP)
                add_ripmap(&b, q, i, &plans[i]);
            else if (method == MULTUM_METHOD_ANISOTROPIC)
                add_anisotropic(&b, q, i, &plans[i]);
            else
                add_trilinear(&b, q, i, &plans[i]);
        }
        q->read(q);
        for (int i = 0; i < vectors; i++) {
            vfloat values[4];
            finish(&b, method, &q->sums[i], values);
            MT_UNROLL for (int c = 0; c < 4; c++)
                store_lanes(rgba[c], start + (size_t)i * MT_LANES, lookups.count, values[c]);
        }
    }
    given->least_level = b.least_level;
}

#define DEFINE_LOOP(name, method, common, all_repeat)                                 \
    static __attribute__((noinline)) void name(                                       \
        batch *b, mt_queue *q, const multum_lookups *lookups, float *const rgba[4]) { \
        sample_chunks(b, q, method, common, all_repeat, lookups, rgba);               \
    }
DEFINE_LOOP(sample_anything, b->method, false, false)
DEFINE_LOOP(sample_isotropic, MULTUM_METHOD_ISOTROPIC, true, false)
DEFINE_LOOP(sample_isotropic_repeat, MULTUM_METHOD_ISOTROPIC, true, true)
DEFINE_LOOP(sample_anisotropic, MULTUM_METHOD_ANISOTROPIC, true, false)
DEFINE_LOOP(sample_anisotropic_repeat, MULTUM_METHOD_ANISOTROPIC, true, true)
DEFINE_LOOP(sample_ewa, MULTUM_METHOD_EWA, true, false)
DEFINE_LOOP(sample_ewa_repeat, MULTUM_METHOD_EWA, true, true)

/* Plain 2D textures under linear filters get loops of their own. */
static void (*const plain_loops[3][2])(batch *, mt_queue *, const multum_lookups *,
                                       float *const[4]) = {
    {sample_isotropic, sample_isotropic_repeat},
    {sample_anisotropic, sample_anisotropic_repeat},
    {sample_ewa, sample_ewa_repeat}};

static void record_wanted(atomic_uint *wanted, vfloat levels) {
    unsigned least = MULTUM_MAX_LEVELS;
    for (int lane = 0; lane < MT_LANES; lane++)
        least = (unsigned)levels[lane] < least ? (unsigned)levels[lane] : least;
    unsigned known = atomic_load_explicit(wanted, memory_order_relaxed);
    while (least < known && !atomic_compare_exchange_weak(wanted, &known, least))
        continue;
}

static void sample(const multum_sampled *texture, const multum_sampler *sampler,
                   const multum_lookups *lookups, float *const rgba[4]) {
    batch b = start_batch(texture, sampler, lookups);
    mt_queue q;
    q.read = b.sample == MT_U8    ? mt_read_u8
             : b.sample == MT_U16 ? mt_read_u16
             : b.sample == MT_F16 ? mt_read_f16
                                  : mt_read_f32;
    if (b.kind != MT_FLAT || b.layered || b.any_nearest || b.any_border ||
        b.method == MULTUM_METHOD_RIPMAP)
        sample_anything(&b, &q, lookups, rgba);
    else
        plain_loops[b.method][sampler->wrap[0] == MULTUM_WRAP_REPEAT &&
                              sampler->wrap[1] == MULTUM_WRAP_REPEAT](&b, &q, lookups, rgba);
    if (texture->wanted)
        record_wanted(texture->wanted, b.least_level);
}

static void query(const multum_sampled *texture, const multum_sampler *sampler,
                  const multum_lookups *lookups, float *const fields[MT_FOOTPRINT_FIELDS]) {
    const batch b = start_batch(texture, sampler, lookups);
    for (size_t at = 0; at < lookups->count; at += MT_LANES) {
        const mt_request r = load_request(&b, lookups, at);
        const mt_gradients g = mt_gradients_of(texture, b.kind, &r, true);
        const mt_ellipse e = mt_ellipse_of(&g);
        mt_probes probes = {v_splat(1), b.has_derivatives ? mt_isotropic_lod(&g, b.kind) : r.lod};
        if (b.method == MULTUM_METHOD_RIPMAP)
            probes.lod = v_min(mt_ripmap_lod(&g, 0), mt_ripmap_lod(&g, 1));
        else if (b.method != MULTUM_METHOD_ISOTROPIC)
            probes = mt_probes_of(&e, mt_most_probes(sampler, b.method == MULTUM_METHOD_EWA
                                                                  ? MT_MAX_EWA_RATIO
                                                                  : MT_MAX_PROBES));
        vfloat direction[2];
        mt_long_direction(&g, &e, direction);
        const vfloat ratio = v_clamp(e.long_axis / e.short_axis, 1, 0x1p24F);
        const vfloat values[MT_FOOTPRINT_FIELDS] = {mt_clamp_lod(sampler, probes.lod),
                                                    e.long_axis,
                                                    e.short_axis,
                                                    direction[0],
                                                    direction[1],
                                                    ratio,
                                                    probes.count};
        for (int field = 0; field < MT_FOOTPRINT_FIELDS; field++)
            store_lanes(fields[field], at, lookups->count, values[field]);
    }
}

const struct mt_sample_kernels MT_PER_ISA(mt_sample_kernels) = {sample, query};
