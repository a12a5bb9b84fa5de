/* The sampler. A batch of lookups is taken a chunk at a time, one lookup to a lane, through four
 * stages:
 *
 *   plan     from derivatives to a footprint, levels and probes    footprint.h, methods.h
 *   queue    from each probe to a tap: four texels and weights     methods.h, batch.h, taps.h
 *   read     adds each tap's weighted texels to its lookup's sums  tap_queue.h, taps.h
 *   resolve  divides by the total weight, and adds any border      this file
 *
 * sampled.h describes the layout of the texels. The loop is written once, and compiled again for
 * each common case with that case's settings as constants. */
#include "sample/sample_kernels.h"

#include "sample/methods.h"

static float clamp_level(const multum_sampler *sampler, float lod, float last_level) {
    return v_clamp(mt_clamp_lod(sampler, v_splat(lod)), 0, last_level)[0];
}

static mt_batch start_batch(const multum_sampled *texture, const multum_sampler *sampler,
                            const multum_lookups *lookups) {
    const mt_format *format = mt_format_of(texture->format);
    mt_batch batch = {.texture = texture,
                      .sampler = *sampler,
                      .sample = format->sample,
                      .texel_size = format->block_size,
                      .kind = texture->kind,
                      .has_derivatives = lookups->quads,
                      .layered = texture->shape.layers > 1,
                      .finest_wanted = v_splat(MULTUM_MAX_LEVELS),
                      .any_nearest = sampler->mag == MULTUM_TEXEL_NEAREST ||
                                     sampler->min == MULTUM_TEXEL_NEAREST};
    for (int axis = 0; axis < 3; axis++) {
        batch.has_derivatives |= lookups->ddx[axis] || lookups->ddy[axis];
        if (batch.kind == MT_CUBE || (axis == 2 && batch.kind == MT_FLAT))
            batch.sampler.wrap[axis] = MULTUM_WRAP_CLAMP;
        batch.any_border |= batch.sampler.wrap[axis] == MULTUM_WRAP_BORDER;
    }
    if (sampler->mip != MULTUM_LEVEL_NONE)
        batch.last_level = (float)(texture->shape.level_count - 1);
    batch.min_level = clamp_level(sampler, -INFINITY, batch.last_level);
    batch.max_level = clamp_level(sampler, INFINITY, batch.last_level);
    batch.method = mt_method_for(texture, sampler, batch.has_derivatives);
    return batch;
}

/* A last, partial vector is filled by repeating its own lookups, which keeps quads whole. */
static __attribute__((noinline)) vfloat load_partial(const float *values, size_t count) {
    float lanes[MT_LANES];
    for (size_t i = 0, from = 0; i < MT_LANES; i++, from = from + 1 < count ? from + 1 : 0)
        lanes[i] = values[from];
    return v_load(lanes);
}

static __attribute__((noinline)) void store_partial(float *values, size_t count, vfloat lanes) {
    memcpy(values, &lanes, count * sizeof *values);
}

/* Loads a vector at `first` from an array of `count` values. A NULL array gives zeros. */
MT_INLINE vfloat load_lanes(const float *values, size_t first, size_t count) {
    if (!values)
        return v_splat(0);
    if (first + MT_LANES <= count)
        return v_load(values + first);
    return load_partial(values + first, count - first);
}

MT_INLINE void store_lanes(float *values, size_t first, size_t count, vfloat lanes) {
    if (!values)
        return;
    if (first + MT_LANES <= count)
        v_store(values + first, lanes);
    else
        store_partial(values + first, count - first, lanes);
}

MT_INLINE mt_request load_request(const mt_batch *batch, const multum_lookups *lookups,
                                  size_t first) {
    const size_t count = lookups->count;
    const bool is_2d = batch->kind == MT_FLAT && !batch->layered;
    mt_request request;
    MT_UNROLL for (int i = 0; i < 4; i++) {
        request.at[i] = i >= 2 && is_2d ? v_splat(0) : load_lanes(lookups->at[i], first, count);
    }
    MT_UNROLL for (int i = 0; i < 3; i++) {
        if (i == 2 && batch->kind == MT_FLAT) {
            request.ddx[i] = v_splat(0);
            request.ddy[i] = v_splat(0);
        } else if (lookups->quads) {
            request.ddx[i] = v_quad_ddx(request.at[i]);
            request.ddy[i] = v_quad_ddy(request.at[i]);
        } else {
            request.ddx[i] = load_lanes(lookups->ddx[i], first, count);
            request.ddy[i] = load_lanes(lookups->ddy[i], first, count);
        }
    }
    request.lod = batch->has_derivatives ? v_splat(0) : load_lanes(lookups->lod, first, count);
    return request;
}

/* Turns weighted sums of stored values into colours. */
MT_INLINE void resolve(const mt_batch *batch, multum_method method, const mt_sums *sums,
                       vfloat rgba[4]) {
    const bool has_full_weight =
        method == MULTUM_METHOD_ISOTROPIC || method == MULTUM_METHOD_RIPMAP;
    const vint total = has_full_weight ? v_splat_int(MT_FULL_WEIGHT) : sums->total;
    const vint inside = batch->any_border ? sums->inside : total;
    const vint bias = batch->sample == MT_U16 ? inside * MT_U16_BIAS : v_splat_int(0);
    const vfloat per_weight = 1.0F / v_to_float(total);
    const vfloat scale = per_weight * (1 / mt_sample_one(batch->sample));
    v_transpose_quarters(sums->quarters, rgba);
    MT_UNROLL for (int c = 0; c < 4; c++) {
        rgba[c] = (mt_is_float(batch->sample) ? rgba[c] : v_to_float((vint)rgba[c] + bias)) * scale;
        if (batch->any_border)
            rgba[c] += v_to_float(total - inside) * per_weight * batch->sampler.border[c];
    }
}

/* A batch is common if its texture is one 2D image, with linear filters and no border. */
static bool is_common(const mt_batch *batch) {
    return batch->kind == MT_FLAT && !batch->layered && !batch->any_nearest && !batch->any_border;
}

MT_INLINE void sample_chunks(mt_batch *given_batch, mt_queue *queue, multum_method method,
                             bool common, bool all_repeat, const multum_lookups *given_lookups,
                             float *const given_rgba[4]) {
    /* No store can alias these copies, so the compiler keeps their fields as constants. */
    mt_batch batch = *given_batch;
    const multum_lookups lookups = *given_lookups;
    float *const rgba[4] = {given_rgba[0], given_rgba[1], given_rgba[2], given_rgba[3]};
    batch.all_repeat = all_repeat;
    if (common) {
        batch.kind = MT_FLAT;
        batch.layered = false;
        batch.any_nearest = false;
        batch.any_border = false;
    }
    for (size_t start = 0; start < lookups.count; start += MT_CHUNK * MT_LANES) {
        const int vectors =
            (int)mt_min_size((lookups.count - start + MT_LANES - 1) / MT_LANES, MT_CHUNK);
        mt_lookup_plan plans[MT_CHUNK];
        for (int i = 0; i < vectors; i++) {
            const mt_request request = load_request(&batch, &lookups, start + (size_t)i * MT_LANES);
            mt_plan_lookups(&batch, method, &request, &plans[i]);
        }
        queue->count = 0;
        queue->owners_begun = 0;
        for (int i = 0; i < vectors; i++)
            mt_queue_lookups(&batch, method, queue, i, &plans[i]);
        queue->read(queue);
        for (int i = 0; i < vectors; i++) {
            vfloat values[4];
            resolve(&batch, method, &queue->sums[i], values);
            MT_UNROLL for (int c = 0; c < 4; c++)
                store_lanes(rgba[c], start + (size_t)i * MT_LANES, lookups.count, values[c]);
        }
    }
    given_batch->finest_wanted = batch.finest_wanted;
}

typedef void sample_loop(mt_batch *batch, mt_queue *queue, const multum_lookups *lookups,
                         float *const rgba[4]);

#define DEFINE_LOOP(name, method, common, all_repeat)                                            \
    static __attribute__((noinline)) void name(                                                  \
        mt_batch *batch, mt_queue *queue, const multum_lookups *lookups, float *const rgba[4]) { \
        sample_chunks(batch, queue, method, common, all_repeat, lookups, rgba);                  \
    }
DEFINE_LOOP(sample_anything, batch->method, false, false)
DEFINE_LOOP(sample_isotropic, MULTUM_METHOD_ISOTROPIC, true, false)
DEFINE_LOOP(sample_isotropic_repeat, MULTUM_METHOD_ISOTROPIC, true, true)
DEFINE_LOOP(sample_anisotropic, MULTUM_METHOD_ANISOTROPIC, true, false)
DEFINE_LOOP(sample_anisotropic_repeat, MULTUM_METHOD_ANISOTROPIC, true, true)
DEFINE_LOOP(sample_ewa, MULTUM_METHOD_EWA, true, false)
DEFINE_LOOP(sample_ewa_repeat, MULTUM_METHOD_EWA, true, true)

static sample_loop *choose_loop(const mt_batch *batch) {
    if (!is_common(batch))
        return sample_anything;
    const bool repeats = batch->sampler.wrap[0] == MULTUM_WRAP_REPEAT &&
                         batch->sampler.wrap[1] == MULTUM_WRAP_REPEAT;
    switch (batch->method) {
    case MULTUM_METHOD_ISOTROPIC: return repeats ? sample_isotropic_repeat : sample_isotropic;
    case MULTUM_METHOD_ANISOTROPIC: return repeats ? sample_anisotropic_repeat : sample_anisotropic;
    case MULTUM_METHOD_EWA: return repeats ? sample_ewa_repeat : sample_ewa;
    default: return sample_anything;
    }
}

/* Lowers a streamed texture's wanted level to the finest of `levels`. */
static void record_wanted(atomic_uint *wanted, vfloat levels) {
    unsigned finest = MULTUM_MAX_LEVELS;
    for (int lane = 0; lane < MT_LANES; lane++)
        finest = (unsigned)levels[lane] < finest ? (unsigned)levels[lane] : finest;
    unsigned known = atomic_load_explicit(wanted, memory_order_relaxed);
    while (finest < known && !atomic_compare_exchange_weak(wanted, &known, finest))
        continue;
}

static void sample(const multum_sampled *texture, const multum_sampler *sampler,
                   const multum_lookups *lookups, float *const rgba[4]) {
    static mt_queue_reader *const readers[] = {[MT_U8] = mt_read_u8,
                                               [MT_U16] = mt_read_u16,
                                               [MT_F16] = mt_read_f16,
                                               [MT_F32] = mt_read_f32};
    mt_batch batch = start_batch(texture, sampler, lookups);
    mt_queue queue;
    queue.read = readers[batch.sample];
    choose_loop (&batch)(&batch, &queue, lookups, rgba);
    if (texture->wanted)
        record_wanted(texture->wanted, batch.finest_wanted);
}

/* The probes and the LOD that a batch's method would take, before the sampler's bias and clamps. */
MT_INLINE mt_probes probes_for_method(const mt_batch *batch, const mt_request *request,
                                      const mt_gradients *gradients, const mt_ellipse *ellipse) {
    if (batch->method == MULTUM_METHOD_EWA)
        return mt_probes_of(ellipse, mt_max_anisotropy(&batch->sampler, MT_MAX_EWA_RATIO));
    if (batch->method == MULTUM_METHOD_ANISOTROPIC)
        return mt_probes_of(ellipse, mt_max_anisotropy(&batch->sampler, MT_MAX_PROBES));
    mt_probes one = {.count = v_splat(1), .lod = request->lod};
    if (batch->method == MULTUM_METHOD_RIPMAP)
        one.lod = v_min(mt_ripmap_lod(gradients, 0), mt_ripmap_lod(gradients, 1));
    else if (batch->has_derivatives)
        one.lod = mt_isotropic_lod(gradients, batch->kind);
    return one;
}

static void query(const multum_sampled *texture, const multum_sampler *sampler,
                  const multum_lookups *lookups, float *const fields[MT_FOOTPRINT_FIELDS]) {
    const mt_batch batch = start_batch(texture, sampler, lookups);
    for (size_t first = 0; first < lookups->count; first += MT_LANES) {
        const mt_request request = load_request(&batch, lookups, first);
        const mt_gradients gradients = mt_gradients_of(texture, batch.kind, &request, true);
        const mt_ellipse ellipse = mt_ellipse_of(&gradients);
        const mt_probes probes = probes_for_method(&batch, &request, &gradients, &ellipse);
        vfloat direction[2];
        mt_long_direction(&gradients, &ellipse, direction);
        const vfloat values[MT_FOOTPRINT_FIELDS] = {
            [MT_LOD] = mt_clamp_lod(sampler, probes.lod),
            [MT_LONG_AXIS] = ellipse.long_axis,
            [MT_SHORT_AXIS] = ellipse.short_axis,
            [MT_DIRECTION_U] = direction[0],
            [MT_DIRECTION_V] = direction[1],
            [MT_RATIO] = v_clamp(ellipse.long_axis / ellipse.short_axis, 1, MT_MAX_GRADIENT),
            [MT_PROBES] = probes.count};
        for (int field = 0; field < MT_FOOTPRINT_FIELDS; field++)
            store_lanes(fields[field], first, lookups->count, values[field]);
    }
}

const struct mt_sample_kernels MT_PER_ISA(mt_sample_kernels) = {.sample = sample, .query = query};
