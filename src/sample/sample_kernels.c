/* The loops that take a batch through its method, a chunk at a time. */
#include "sample/sample_kernels.h"

#include "sample/methods.h"

static mt_batch start_batch(const multum_sampled *texture, const multum_sampler *sampler,
                            const multum_lookups *lookups) {
    const mt_format *format = mt_format_of(texture->format);
    mt_batch b = {.texture = texture,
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

MT_INLINE mt_request load_request(const mt_batch *b, const multum_lookups *lookups, size_t at) {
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

MT_INLINE void finish(const mt_batch *b, multum_method method, const mt_sums *s, vfloat rgba[4]) {
    const bool whole = method == MULTUM_METHOD_ISOTROPIC || method == MULTUM_METHOD_RIPMAP;
    const vint total = whole ? v_splat_int(MT_WHOLE) : s->total,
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

MT_INLINE void sample_chunks(mt_batch *given, mt_queue *q, multum_method method, bool common,
                             bool all_repeat, const multum_lookups *given_lookups,
                             float *const given_rgba[4]) {
    mt_batch b = *given;
    const multum_lookups lookups = *given_lookups;
    float *const rgba[4] = {given_rgba[0], given_rgba[1], given_rgba[2], given_rgba[3]};
    b.all_repeat = all_repeat;
    if (common)
        b.kind = MT_FLAT, b.layered = b.any_nearest = b.any_border = false;
    for (size_t start = 0; start < lookups.count; start += MT_CHUNK * MT_LANES) {
        const int vectors =
            (int)mt_min_size((lookups.count - start + MT_LANES - 1) / MT_LANES, MT_CHUNK);
        mt_lookup_plan plans[MT_CHUNK];
        for (int i = 0; i < vectors; i++) {
            const mt_request r = load_request(&b, &lookups, start + (size_t)i * MT_LANES);
            mt_plan_vector(&b, method, &r, &plans[i]);
        }
        q->count = q->owners_begun = 0;
        for (int i = 0; i < vectors; i++) {
            if (b.any_border)
                q->sums[i].inside = v_splat_int(0);
            if (method == MULTUM_METHOD_EWA)
                mt_add_ewa(&b, q, i, &plans[i]);
            else if (method == MULTUM_METHOD_RIPMAP)
                mt_add_ripmap(&b, q, i, &plans[i]);
            else if (method == MULTUM_METHOD_ANISOTROPIC)
                mt_add_anisotropic(&b, q, i, &plans[i]);
            else
                mt_add_trilinear(&b, q, i, &plans[i]);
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

#define DEFINE_LOOP(name, method, common, all_repeat)                                    \
    static __attribute__((noinline)) void name(                                          \
        mt_batch *b, mt_queue *q, const multum_lookups *lookups, float *const rgba[4]) { \
        sample_chunks(b, q, method, common, all_repeat, lookups, rgba);                  \
    }
DEFINE_LOOP(sample_anything, b->method, false, false)
DEFINE_LOOP(sample_isotropic, MULTUM_METHOD_ISOTROPIC, true, false)
DEFINE_LOOP(sample_isotropic_repeat, MULTUM_METHOD_ISOTROPIC, true, true)
DEFINE_LOOP(sample_anisotropic, MULTUM_METHOD_ANISOTROPIC, true, false)
DEFINE_LOOP(sample_anisotropic_repeat, MULTUM_METHOD_ANISOTROPIC, true, true)
DEFINE_LOOP(sample_ewa, MULTUM_METHOD_EWA, true, false)
DEFINE_LOOP(sample_ewa_repeat, MULTUM_METHOD_EWA, true, true)

/* Plain 2D textures under linear filters get loops of their own. */
static void (*const plain_loops[3][2])(mt_batch *, mt_queue *, const multum_lookups *,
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
    mt_batch b = start_batch(texture, sampler, lookups);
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
    const mt_batch b = start_batch(texture, sampler, lookups);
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
