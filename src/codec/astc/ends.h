/* Choosing a part's endpoints for fixed weights. The error is then a quadratic in the ends, so
 * every way to store them is scored without looking at a texel. */
#ifndef MT_CODEC_ASTC_ENDS_H
#define MT_CODEC_ASTC_ENDS_H

#include "codec/astc/lanes.h"
#include "codec/astc/quantiser.h"

/* With x and y the ends' distances from the ideal: curvature[0] x^2 + 2 cross xy + curvature[1]
 * y^2. */
typedef struct mt_bowl {
    vfloat ideal[2], curvature[2], cross;
    vfloat lean[2]; /* how far an end should give way when the other is off */
} mt_bowl;

typedef struct mt_ends {
    vfloat decoded[4][2], stored[4][2], cost;
    vint offset;
} mt_ends;

/* What is asked of one part. */
typedef struct mt_end_job {
    const mt_quantiser *quantiser;
    int colors, channels;
    vint kind, has_alpha;
    mt_bowl bowls[4];
} mt_end_job;

MT_INLINE vfloat mt_bowl_cost(const mt_bowl *bowl, const vfloat ends[2]) {
    const vfloat x = ends[0] - bowl->ideal[0], y = ends[1] - bowl->ideal[1];
    return x * (x * bowl->curvature[0] + y * (bowl->cross + bowl->cross)) +
           y * y * bowl->curvature[1];
}

static inline vfloat mt_ends_cost(const mt_end_job *job, const mt_ends *ends) {
    vfloat cost = {0};
    for (int c = 0; c < job->channels; c++)
        cost += mt_bowl_cost(&job->bowls[c], ends->decoded[c]);
    return cost;
}

/* The second value holds the base's top bit and a signed offset, so each case has a quarter of it.
 */
MT_INLINE vfloat mt_code_offset(const mt_quantiser *q, vint high, vfloat wanted, vfloat *stored) {
    const vint falls = wanted < -0.5F;
    const vfloat origin = v_keep(high, v_splat(128)) + v_keep(falls, v_splat(128));
    const vfloat low = v_select(falls, v_select(high, 255.0F - q->below_64, q->from_64),
                                v_keep(high, 255.0F - q->below_128));
    const vfloat top = v_select(falls, v_select(high, v_splat(255), q->below_128),
                                v_select(high, 255.0F - q->from_64, q->below_64));
    *stored = mt_quantise(q, v_min(v_max(origin + wanted + wanted + 0.5F, low), top), 255);
    return v_floor((*stored - origin) * 0.5F);
}

/* One channel. `blue` is given for red and green under blue contraction, which also swaps the ends.
 * Returns how much the second stored end exceeds the first. */
MT_INLINE vfloat mt_code_pair(const mt_quantiser *q, const mt_bowl *bowl, bool swapped, bool offset,
                              const vfloat *blue, vfloat decoded[2], vfloat stored[2]) {
    const int a = swapped, b = !swapped;
    vfloat wanted = bowl->ideal[a], first, second;
    /* If the other end cannot reach its ideal, this one makes up for it. */
    wanted -= bowl->lean[a] * (v_clamp(bowl->ideal[b], 0, 255) - bowl->ideal[b]);
    if (blue)
        wanted = wanted + wanted - blue[a] + 0.5F;
    const vint high = wanted > 127.5F;
    const vfloat top_bit = v_keep(high, v_splat(128));
    stored[0] = mt_quantise(q, offset ? (wanted - top_bit) * 2.0F + 0.5F : wanted, 255);
    first = offset ? top_bit + v_floor(stored[0] * 0.5F) : stored[0];
    decoded[a] = blue ? v_floor((first + blue[a]) * 0.5F) : first;

    wanted = v_clamp(bowl->ideal[b] - bowl->lean[b] * (decoded[a] - bowl->ideal[a]), 0, 255);
    if (blue)
        wanted = wanted + wanted - blue[b] + 0.5F;
    second = offset ? first + mt_code_offset(q, high, wanted - first, &stored[1])
                    : (stored[1] = mt_quantise(q, wanted, 255));
    decoded[b] = blue ? v_floor((second + blue[b]) * 0.5F) : second;
    return second - first;
}

static inline void mt_keep_ends(const mt_end_job *job, vint lanes, const mt_ends *tried,
                                mt_ends *best) {
    const vint better = lanes & (tried->cost < best->cost);
    for (int c = 0; c < job->channels; c++) {
        MT_UNROLL for (int e = 0; e < 2; e++) {
            best->decoded[c][e] = v_select(better, tried->decoded[c][e], best->decoded[c][e]);
            best->stored[c][e] = v_select(better, tried->stored[c][e], best->stored[c][e]);
        }
    }
    best->cost = v_select(better, tried->cost, best->cost);
    best->offset = v_select_int(better, tried->offset, best->offset);
}

/* Adds alpha to ends that have their colours, and keeps them where they are the best yet. */
MT_INLINE void mt_finish_ends(const mt_end_job *job, vint lanes, bool swapped, bool offset,
                              mt_ends *tried, mt_ends *best) {
    const int a = job->colors;
    if (job->channels > a) {
        mt_code_pair(job->quantiser, &job->bowls[a], swapped, offset, NULL, tried->decoded[a],
                     tried->stored[a]);
        MT_UNROLL for (int e = 0; e < 2; e++) tried->decoded[a][e] =
            v_select(job->has_alpha, tried->decoded[a][e], v_splat(255));
    }
    /* A decoder clamps, which no fit here should need. */
    for (int c = 0; c < job->channels && offset; c++)
        tried->decoded[c][!swapped] = v_clamp(tried->decoded[c][!swapped], 0, 255);
    tried->cost = mt_ends_cost(job, tried), tried->offset = v_splat_int(-offset);
    mt_keep_ends(job, lanes, tried, best);
}

/* The order of the ends' sums is what tells a decoder whether blue is contracted. */
MT_INLINE vint mt_try_rgb(const mt_end_job *job, const mt_bowl *bowls, vint lanes, bool contracted,
                          bool offset, mt_ends *best) {
    mt_ends tried;
    const mt_quantiser *q = job->quantiser;
    vfloat rise =
        mt_code_pair(q, &bowls[2], contracted, offset, NULL, tried.decoded[2], tried.stored[2]);
    MT_UNROLL for (int c = 0; c < 2; c++) rise +=
        mt_code_pair(q, &bowls[c], contracted, offset, contracted ? tried.decoded[2] : NULL,
                     tried.decoded[c], tried.stored[c]);
    const vint in_order = contracted ? rise < 0 : rise >= 0;
    mt_finish_ends(job, lanes & in_order, contracted, offset, &tried, best);
    return in_order;
}

static inline void mt_try_direct_rgb(const mt_end_job *job, vint lanes, mt_ends *best) {
    mt_bowl widened[3] = {job->bowls[0], job->bowls[1], job->bowls[2]};
    mt_try_rgb(job, widened, lanes, true, false, best);
    /* Ends that come out in the wrong order are moved apart until they do not. */
    for (vfloat push = job->quantiser->step * 0.125F; v_any(lanes); push *= 1.5F) {
        lanes &= ~mt_try_rgb(job, widened, lanes, false, false, best);
        for (int c = 0; c < 3; c++)
            widened[c].ideal[0] -= push, widened[c].ideal[1] += push,
                widened[c].lean[0] = widened[c].lean[1] = v_splat(0);
    }
}

/* The first end is the second times a scale over 256, rounded down. */
static inline void mt_try_scaled(const mt_end_job *job, vint lanes, mt_ends *best) {
    const mt_quantiser *q = job->quantiser;
    mt_ends tried;
    vfloat top[3], scale = {0};
    for (int c = 0; c < 3; c++)
        top[c] = v_clamp(job->bowls[c].ideal[1], 0, 255);
    for (int round = 0; round < 2; round++) {
        vfloat pull = {0}, stiffness = v_splat(0x1p-10F);
        MT_UNROLL for (int c = 0; c < 3; c++) {
            const mt_bowl *bowl = &job->bowls[c];
            pull += top[c] * (bowl->curvature[0] * (bowl->ideal[0] + 0.5F) -
                              bowl->cross * (top[c] - bowl->ideal[1]));
            stiffness += bowl->curvature[0] * top[c] * top[c];
        }
        tried.stored[0][1] = mt_quantise(q, pull / stiffness * 256.0F, 255);
        scale = tried.stored[0][1] * (1.0F / 256);
        MT_UNROLL for (int c = 0; c < 3 && round == 0; c++) {
            const mt_bowl *bowl = &job->bowls[c];
            const vfloat first = bowl->curvature[0] * scale + bowl->cross,
                         second = bowl->cross * scale + bowl->curvature[1];
            top[c] = mt_quantise(q,
                                 (first * (bowl->ideal[0] + 0.5F) + second * bowl->ideal[1]) /
                                     (first * scale + second),
                                 255);
        }
    }
    tried.stored[1][1] = tried.stored[0][1], tried.stored[2][0] = tried.stored[2][1] = scale;
    tried.stored[0][0] = top[0], tried.stored[0][1] = top[1], tried.stored[1][0] = top[2];
    MT_UNROLL for (int c = 0; c < 3; c++) tried.decoded[c][0] = v_floor(top[c] * scale),
                                          tried.decoded[c][1] = top[c];
    mt_finish_ends(job, lanes, false, false, &tried, best);
}

MT_INLINE void mt_try_grey(const mt_end_job *job, vint lanes, bool offset, mt_ends *best) {
    mt_ends tried;
    mt_bowl grey = job->bowls[0];
    for (int e = 0; e < 2 && job->colors == 3; e++)
        grey.ideal[e] =
            (job->bowls[0].ideal[e] + job->bowls[1].ideal[e] + job->bowls[2].ideal[e]) * (1.0F / 3);
    mt_code_pair(job->quantiser, &grey, false, offset, NULL, tried.decoded[0], tried.stored[0]);
    for (int c = 1; c < job->colors; c++)
        for (int e = 0; e < 2; e++)
            tried.decoded[c][e] = tried.decoded[0][e], tried.stored[c][e] = tried.stored[0][e];
    mt_finish_ends(job, lanes, false, offset, &tried, best);
}

/* Improves `direct` with ends that are stored whole, and `offset` with a base and an offset. */
static inline void mt_try_ends(const mt_end_job *job, mt_ends *direct, mt_ends *offset) {
    const vint grey = job->kind == MT_ASTC_GREY, scaled = job->kind == MT_ASTC_SCALED,
               rgb = job->kind == MT_ASTC_RGB;
    vint near = job->quantiser->step > 1.0F;
    for (int c = 0; c < job->channels; c++)
        near &= v_abs(job->bowls[c].ideal[1] - job->bowls[c].ideal[0]) < 40.0F;
    if (v_any(grey))
        mt_try_grey(job, grey, false, direct);
    if (v_any(grey & near & job->has_alpha))
        mt_try_grey(job, grey & near & job->has_alpha, true, offset);
    if (v_any(scaled))
        mt_try_scaled(job, scaled, direct);
    if (v_any(rgb))
        mt_try_direct_rgb(job, rgb, direct);
    if (v_any(rgb & near)) {
        mt_try_rgb(job, job->bowls, rgb & near, false, true, offset);
        mt_try_rgb(job, job->bowls, rgb & near, true, true, offset);
    }
}

#endif
