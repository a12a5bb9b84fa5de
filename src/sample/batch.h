/* A batch of lookups, and the way from a point of its texture to queued taps. */
#ifndef MT_SAMPLE_BATCH_H
#define MT_SAMPLE_BATCH_H

#include "sample/tap_queue.h"

/* What is the same for every lookup of a batch. */
typedef struct mt_batch {
    const multum_sampled *texture;
    multum_sampler sampler;
    mt_sample sample;
    uint32_t texel_size;
    mt_shape_kind kind;
    multum_method method;
    bool has_derivatives, any_nearest, any_border, all_repeat, layered;
    float last_level, level_range[2]; /* the sampler's clamps within the texture's */
    vfloat least_level;               /* wanted so far */
} mt_batch;

MT_INLINE vint mt_layer_of(const mt_batch *b, const mt_request *r) {
    return v_round(
        v_clamp(r->at[b->kind == MT_CUBE ? 3 : 2], 0, (float)(b->texture->shape.layers - 1)));
}

/* Spelled out, so that a loop for batches without a border has no code for one. */
MT_INLINE multum_wrap mt_wrap_of(const mt_batch *b, int axis) {
    const multum_wrap wrap = b->all_repeat ? MULTUM_WRAP_REPEAT : b->sampler.wrap[axis];
    return wrap == MULTUM_WRAP_BORDER && !b->any_border ? MULTUM_WRAP_CLAMP : wrap;
}

/* A point in one of the level's images. */
typedef struct mt_place {
    vfloat at[3];
    vint image;
} mt_place;

MT_INLINE mt_place mt_place_of(const mt_batch *b, const vfloat at[3], vint layer) {
    mt_place p = {{at[0], at[1], at[2]}, layer};
    if (b->kind == MT_CUBE) {
        const mt_cube_face face = mt_choose_face(at);
        mt_to_face(face, at, p.at);
        for (int i = 0; i < 2; i++)
            p.at[i] = p.at[i] / p.at[2] * 0.5F + 0.5F;
        p.image = 6 * layer + mt_face_number(face);
    }
    MT_UNROLL for (int i = 0; i < 3; i++) p.at[i] = mt_fold(p.at[i], mt_wrap_of(b, i));
    return p;
}

MT_INLINE void mt_queue_tap(const mt_batch *b, mt_queue *q, int owner, const mt_surface *surface,
                            vint origin, const mt_place *p, vint nearest, vint weight) {
    mt_texel_pair pairs[3];
    MT_UNROLL for (int axis = 0; axis < 3; axis++) {
        /* A cube's frame continues it, just as a repeating texture's does. */
        const multum_wrap wrap = b->kind == MT_CUBE ? MULTUM_WRAP_REPEAT : mt_wrap_of(b, axis);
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
MT_INLINE void mt_make_queue_room(mt_queue *q) {
    if (q->count + 4 > MT_QUEUE)
        q->read(q);
}

#endif
