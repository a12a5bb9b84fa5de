/* What a batch of lookups has in common, and the step from a point of the texture to queued taps.
 * sample_kernels.c gives the overview. */
#ifndef MT_SAMPLE_BATCH_H
#define MT_SAMPLE_BATCH_H

#include "sample/tap_queue.h"

/* The specialised loops overwrite some of these with constants, and the code for the other cases
 * is then compiled away. */
typedef struct mt_batch {
    const multum_sampled *texture;
    multum_sampler sampler;
    mt_sample sample;
    uint32_t texel_size;
    mt_shape_kind kind;
    multum_method method;
    bool has_derivatives;
    bool any_nearest; /* the magnification or minification filter is nearest */
    bool any_border;  /* some axis wraps to the border colour */
    bool all_repeat;
    bool layered;
    float last_level;           /* that the sampler may read */
    float min_level, max_level; /* the sampler's LOD clamps, within the texture's levels */
    vfloat finest_wanted;       /* the lowest level that each lane has asked for, for streaming */
} mt_batch;

MT_INLINE vint mt_layer_of(const mt_batch *batch, const mt_request *request) {
    const vfloat layer = request->at[batch->kind == MT_CUBE ? 3 : 2];
    return v_round(v_clamp(layer, 0, (float)(batch->texture->shape.layers - 1)));
}

/* An axis's wrap mode, in a form from which the compiler sees what a specialised loop rules out. */
MT_INLINE multum_wrap mt_wrap_of(const mt_batch *batch, int axis) {
    const multum_wrap wrap = batch->all_repeat ? MULTUM_WRAP_REPEAT : batch->sampler.wrap[axis];
    return wrap == MULTUM_WRAP_BORDER && !batch->any_border ? MULTUM_WRAP_CLAMP : wrap;
}

/* Wrapped coordinates in one image of a level: a layer, or a cube's face. */
typedef struct mt_image_point {
    vfloat at[3];
    vint image;
} mt_image_point;

MT_INLINE mt_image_point mt_image_point_of(const mt_batch *batch, const vfloat at[3], vint layer) {
    mt_image_point point = {.at = {at[0], at[1], at[2]}, .image = layer};
    if (batch->kind == MT_CUBE) {
        const mt_cube_face face = mt_choose_face(at);
        mt_to_face(face, at, point.at);
        for (int i = 0; i < 2; i++)
            point.at[i] = point.at[i] / point.at[2] * 0.5F + 0.5F;
        point.image = 6 * layer + mt_face_number(face);
    }
    MT_UNROLL for (int i = 0; i < 3; i++) point.at[i] = mt_fold(point.at[i], mt_wrap_of(batch, i));
    return point;
}

/* Prefetching every fifth lane takes one of each quad, whose others mostly share its cache line. */
enum { MT_PREFETCH_LANE_STEP = 5 };

/* Queues a bilinear tap at `point`, or one in each of two slices of a volume, to be added to the
 * sums of vector `owner`. `origin` is an offset in texels from the start of the surface. */
MT_INLINE void mt_queue_tap(const mt_batch *batch, mt_queue *queue, int owner,
                            const mt_surface *surface, vint origin, const mt_image_point *point,
                            vint nearest, vint weight) {
    mt_texel_pair pairs[3];
    MT_UNROLL for (int axis = 0; axis < 3; axis++) {
        /* A cube face's apron continues it, just as a repeating texture's does. */
        const multum_wrap wrap =
            batch->kind == MT_CUBE ? MULTUM_WRAP_REPEAT : mt_wrap_of(batch, axis);
        pairs[axis] =
            mt_address(point->at[axis], surface->spans[axis], wrap, batch->any_nearest, nearest);
    }
    const bool is_volume = batch->kind == MT_VOLUME;
    vint weights[2] = {weight};
    if (is_volume) {
        const vint second = v_scale_words(weight, pairs[2].fraction);
        weights[0] = (weight - second) & pairs[2].first_inside;
        weights[1] = second & pairs[2].second_inside;
    }
    if (batch->kind != MT_FLAT || batch->layered)
        origin += (is_volume ? pairs[2].index : point->image) * surface->image_size;
    for (int slice = 0; slice < (is_volume ? 2 : 1); slice++, origin += surface->image_size) {
        mt_tap *tap = &queue->taps[queue->count];
        mt_make_tap(surface, batch->texel_size, origin, pairs[0], pairs[1], weights[slice], tap);
        if (batch->any_border)
            queue->sums[owner].inside += mt_tap_weight(tap);
        v_prefetch_lanes(&tap->texels, MT_PREFETCH_LANE_STEP);
        queue->owners[queue->count++] = (uint8_t)owner;
    }
}

/* Makes room for four taps: those of a volume on two levels, or of a ripmap. */
MT_INLINE void mt_make_queue_room(mt_queue *queue) {
    if (queue->count + 4 > MT_QUEUE)
        queue->read(queue);
}

#endif
