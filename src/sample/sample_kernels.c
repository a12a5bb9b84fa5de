/* The filters, one lookup per lane. A lane that needs fewer taps than its neighbours gives the rest
 * no weight, so its result does not depend on them.
 *
 * EWA is after Greene and Heckbert, "Creating Raster Omnimax Images from Multiple Perspective Views
 * Using the Elliptical Weighted Average Filter" (1986). */
#include "sample/sample_kernels.h"

#include "sample/taps.h"

/* What is the same for every lookup of a batch. */
typedef struct batch {
    const multum_sampled *texture;
    multum_sampler sampler;
    mt_sample sample;
    mt_shape_kind kind;
    multum_method method;
    bool has_derivatives, any_nearest, any_border, layered;
    vfloat least_level; /* wanted so far */
} batch;

static batch start_batch(const multum_sampled *texture, const multum_sampler *sampler,
                         const multum_lookups *lookups) {
    batch b = {.texture = texture,
               .sampler = *sampler,
               .sample = mt_format_of(texture->format)->sample,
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
    b.method = mt_method_for(texture, sampler, b.has_derivatives);
    return b;
}

/* A last, partial vector repeats its own lookups, which keeps quads whole. */
static vfloat load_partial(const float *values, size_t count) {
    float lanes[MT_LANES];
    for (size_t i = 0, from = 0; i < MT_LANES; i++, from = from + 1 < count ? from + 1 : 0)
        lanes[i] = values[from];
    return v_load(lanes);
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
        memcpy(values + at, &v, (count - at) * sizeof *values);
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
    vfloat blend;
} level_choice;

MT_INLINE level_choice split_level(vfloat level, float last) {
    const vfloat first = v_floor(level);
    return (level_choice){v_round(first), v_round(v_min(first + 1.0F, v_splat(last))),
                          level - first};
}

MT_INLINE float last_level(const batch *b) {
    return b->sampler.mip == MULTUM_LEVEL_NONE ? 0 : (float)(b->texture->shape.level_count - 1);
}

MT_INLINE vfloat filter_level(const batch *b, vfloat lod, float last) {
    const vfloat level = v_clamp(lod, 0, b->sampler.mip == MULTUM_LEVEL_NONE ? 0 : last);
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
    MT_UNROLL for (int i = 0; i < 3; i++) p.at[i] = mt_fold(p.at[i], b->sampler.wrap[i]);
    return p;
}

MT_INLINE void add_tap(const batch *b, const mt_surface *surface, vint origin, const place *p,
                       vint nearest, vfloat weight, mt_sums *sums) {
    const bool framed = b->kind == MT_CUBE;
    const mt_pair x = mt_address(p->at[0], surface->sides[0], b->sampler.wrap[0], framed,
                                 b->any_nearest, nearest);
    const mt_pair y = mt_address(p->at[1], surface->sides[1], b->sampler.wrap[1], framed,
                                 b->any_nearest, nearest);
    mt_pair z = {p->image, v_splat(1), v_splat(0)};
    if (b->kind == MT_VOLUME)
        z = mt_address(p->at[2], surface->sides[2], b->sampler.wrap[2], false, b->any_nearest,
                       nearest);
    if (b->kind != MT_FLAT || b->layered)
        origin += z.index * surface->image_size;
    for (int slice = 0; slice < (b->kind == MT_VOLUME ? 2 : 1);
         slice++, origin += surface->image_size)
        mt_add_bilinear(b->sample, surface, origin, x, y,
                        b->kind != MT_VOLUME ? weight : weight * (slice ? z.second : z.first),
                        sums);
    if (b->any_border)
        sums->inside += weight * (x.first + x.second) * (y.first + y.second) * (z.first + z.second);
}

/* Isotropic filtering is the case of one probe. */
MT_INLINE mt_sums filter_probes(batch *b, const mt_request *r, bool anisotropic) {
    mt_probes probes = {v_splat(1), r->lod};
    vfloat along[3] = {{0}};
    if (b->has_derivatives) {
        const mt_gradients g = mt_gradients_of(b->texture, r);
        if (anisotropic) {
            const mt_ellipse e = mt_ellipse_of(&g);
            probes = mt_probes_of(&e, mt_most_probes(&b->sampler, MT_MAX_PROBES));
            MT_UNROLL for (int i = 0; i < 3; i++) along[i] =
                v_keep(probes.count > 1, r->ddx[i] * e.screen[0] + r->ddy[i] * e.screen[1]);
        } else {
            probes.lod = mt_isotropic_lod(&g);
        }
    }
    const vfloat lod = mt_clamp_lod(&b->sampler, probes.lod),
                 share = anisotropic ? 1.0F / probes.count : v_splat(1);
    const float last = (float)(b->texture->shape.level_count - 1);
    const level_choice levels = split_level(resident_level(b, filter_level(b, lod, last)), last);
    const vint nearest = nearest_lanes(b, lod), layer = layer_of(b, r);
    mt_sums sums = {0};
    for (int second = 0; second < 2 && (!second || v_any(levels.blend > 0)); second++) {
        const mt_surface surface =
            mt_level_surface(b->texture, second ? levels.second : levels.first);
        const vfloat weight = share * (second ? levels.blend : 1.0F - levels.blend);
        for (int i = 0; i == 0 || (anisotropic && v_any(probes.count > (float)i)); i++) {
            const vfloat offset =
                (v_min(v_splat((float)i), probes.count - 1.0F) + 0.5F) * share - 0.5F;
            vfloat at[3];
            MT_UNROLL for (int c = 0; c < 3; c++) at[c] =
                anisotropic ? r->at[c] + offset * along[c] : r->at[c];
            const place p = place_of(b, at, layer);
            add_tap(b, &surface, v_splat_int(0), &p, nearest,
                    anisotropic ? v_keep(probes.count > (float)i, weight) : weight, &sums);
        }
    }
    return sums;
}

MT_INLINE mt_sums filter_ripmap(const batch *b, const mt_request *r) {
    const mt_ripmap *map = &b->texture->ripmap;
    const mt_gradients g = mt_gradients_of(b->texture, r);
    vfloat lods[2];
    level_choice levels[2];
    for (int axis = 0; axis < 2; axis++) {
        lods[axis] = mt_clamp_lod(&b->sampler, mt_ripmap_lod(&g, axis));
        levels[axis] = split_level(filter_level(b, lods[axis], (float)map->last[axis]),
                                   (float)map->last[axis]);
    }
    const place p = place_of(b, r->at, v_splat_int(0));
    const uint64_t address = (uintptr_t)map->texels;
    mt_surface surface = {
        v_make_addresses(v_splat_int((int32_t)address), v_splat_int((int32_t)(address >> 32))),
        .pitch = v_splat_int(map->pitch)};
    mt_sums sums = {0};
    for (int corner = 0; corner < 4; corner++) {
        const vint i = corner % 2 ? levels[0].second : levels[0].first,
                   j = corner / 2 ? levels[1].second : levels[1].first;
        const vfloat weight = (corner % 2 ? levels[0].blend : 1.0F - levels[0].blend) *
                              (corner / 2 ? levels[1].blend : 1.0F - levels[1].blend);
        surface.sides[0] = v_lookup16(map->widths.floats, i),
        surface.sides[1] = v_lookup16(map->heights.floats, j);
        add_tap(b, &surface,
                mt_lookup_words(&map->top, j) * map->pitch + mt_lookup_words(&map->left, i), &p,
                nearest_lanes(b, v_max(lods[0], lods[1])), weight, &sums);
    }
    return sums;
}

/* A grid of taps about a texel apart fills the ellipse, on the level where its short axis spans 2
 * to 4 texels. That is fine enough for the level not to show, so no second one is blended in. Taps
 * are bilinear, so an axis shorter than a texel needs no case of its own. The weight 1 - r^8 is
 * flatter than the usual Gaussian, and so nearer to a pixel's box, whose variance this radius
 * matches. */
MT_INLINE mt_sums filter_ewa(batch *b, const mt_request *r) {
    const float radius = 0.635F, most_across = 6;
    const mt_gradients g = mt_gradients_of(b->texture, r);
    const mt_ellipse e = mt_ellipse_of(&g);
    const float most = mt_most_probes(&b->sampler, MT_MAX_EWA_RATIO);
    const vfloat lod = mt_clamp_lod(&b->sampler, mt_probes_of(&e, most).lod);
    const vfloat level = resident_level(b, v_floor(v_clamp(lod - 1.0F, 0, last_level(b))));
    const mt_surface surface = mt_level_surface(b->texture, v_round(level));
    const vfloat taps_per_texel = v_exp2(-level) * (2 * radius);
    const vfloat counts[2] = {
        v_min(v_floor(e.long_axis * taps_per_texel + 1.75F), v_splat(most_across * most)),
        v_min(v_floor(e.short_axis * taps_per_texel + 1.75F), v_splat(most_across))};
    const vfloat steps[2] = {1.0F / counts[0], 1.0F / counts[1]};
    vfloat axes[2][3];
    MT_UNROLL for (int c = 0; c < 3; c++) {
        axes[0][c] =
            v_keep(counts[0] > 1, (r->ddx[c] * e.screen[0] + r->ddy[c] * e.screen[1]) * radius);
        axes[1][c] =
            v_keep(counts[1] > 1, (r->ddy[c] * e.screen[0] - r->ddx[c] * e.screen[1]) * radius);
    }
    const vint nearest = nearest_lanes(b, lod), layer = layer_of(b, r);
    mt_sums sums = {0};
    vfloat total = v_splat(0);
    for (int j = 0; v_any(counts[1] > (float)j); j++) {
        const vfloat t = (float)(2 * j + 1) * steps[1] - 1.0F;
        for (int i = 0; v_any(counts[0] > (float)i); i++) {
            const vfloat s = (float)(2 * i + 1) * steps[0] - 1.0F,
                         r2 = v_min(s * s + t * t, v_splat(1));
            const vfloat weight = 1.0F - r2 * r2 * (r2 * r2);
            if (!v_any(weight > 0))
                continue;
            vfloat at[3];
            MT_UNROLL for (int c = 0; c < 3; c++) at[c] =
                r->at[c] + s * axes[0][c] + t * axes[1][c];
            const place p = place_of(b, at, layer);
            add_tap(b, &surface, v_splat_int(0), &p, nearest, weight, &sums);
            total += weight;
        }
    }
    MT_UNROLL for (int c = 0; c < 4; c++) sums.channels[c] /= total;
    sums.inside /= total;
    return sums;
}

MT_INLINE void sample_vectors(batch *given, mt_sample sample, multum_method method, bool common,
                              const multum_lookups *given_lookups, float *const given_rgba[4]) {
    batch b = *given;
    const multum_lookups lookups = *given_lookups;
    float *const rgba[4] = {given_rgba[0], given_rgba[1], given_rgba[2], given_rgba[3]};
    b.sample = sample;
    if (common)
        b.kind = MT_FLAT, b.layered = b.any_nearest = b.any_border = false;
    if (method == MULTUM_METHOD_RIPMAP)
        b.kind = MT_FLAT;
    for (size_t at = 0; at < lookups.count; at += MT_LANES) {
        const mt_request r = load_request(&b, &lookups, at);
        const mt_sums sums = method == MULTUM_METHOD_EWA ? filter_ewa(&b, &r)
                             : method == MULTUM_METHOD_RIPMAP
                                 ? filter_ripmap(&b, &r)
                                 : filter_probes(&b, &r, method == MULTUM_METHOD_ANISOTROPIC);
        MT_UNROLL for (int c = 0; c < 4; c++) {
            const vfloat value = sums.channels[c] * (1 / mt_sample_one(sample));
            store_lanes(rgba[c], at, lookups.count,
                        b.any_border ? value + (1.0F - sums.inside) * b.sampler.border[c] : value);
        }
    }
    given->least_level = b.least_level;
}

/* Plain 2D textures under linear filters get loops of their own. */
#define DEFINE_SAMPLE(name, SAMPLE)                                                    \
    static void name(batch *b, const multum_lookups *lookups, float *const rgba[4]) {  \
        const bool common =                                                            \
            b->kind == MT_FLAT && !b->layered && !b->any_nearest && !b->any_border;    \
        if (b->method == MULTUM_METHOD_ISOTROPIC && common)                            \
            sample_vectors(b, SAMPLE, MULTUM_METHOD_ISOTROPIC, true, lookups, rgba);   \
        else if (b->method == MULTUM_METHOD_ANISOTROPIC && common)                     \
            sample_vectors(b, SAMPLE, MULTUM_METHOD_ANISOTROPIC, true, lookups, rgba); \
        else if (b->method == MULTUM_METHOD_EWA && common)                             \
            sample_vectors(b, SAMPLE, MULTUM_METHOD_EWA, true, lookups, rgba);         \
        else                                                                           \
            sample_vectors(b, SAMPLE, b->method, false, lookups, rgba);                \
    }
DEFINE_SAMPLE(sample_u8, MT_U8)
DEFINE_SAMPLE(sample_u16, MT_U16)
DEFINE_SAMPLE(sample_f16, MT_F16)
DEFINE_SAMPLE(sample_f32, MT_F32)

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
    switch (b.sample) {
    case MT_U8: sample_u8(&b, lookups, rgba); break;
    case MT_U16: sample_u16(&b, lookups, rgba); break;
    case MT_F16: sample_f16(&b, lookups, rgba); break;
    case MT_F32: sample_f32(&b, lookups, rgba); break;
    }
    if (texture->wanted)
        record_wanted(texture->wanted, b.least_level);
}

static void query(const multum_sampled *texture, const multum_sampler *sampler,
                  const multum_lookups *lookups, float *const fields[MT_FOOTPRINT_FIELDS]) {
    const batch b = start_batch(texture, sampler, lookups);
    for (size_t at = 0; at < lookups->count; at += MT_LANES) {
        const mt_request r = load_request(&b, lookups, at);
        const mt_gradients g = mt_gradients_of(texture, &r);
        const mt_ellipse e = mt_ellipse_of(&g);
        mt_probes probes = {v_splat(1), b.has_derivatives ? mt_isotropic_lod(&g) : r.lod};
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
