/* Taps that wait to be read. */
#ifndef MT_SAMPLE_TAP_QUEUE_H
#define MT_SAMPLE_TAP_QUEUE_H

#include "sample/taps.h"

/* A lookup is a long chain of dependent steps, and the processor cannot see past one to start the
 * next. So a chunk of lookups goes through each stage together: footprints, then addresses, which
 * queue up as taps, then texels. */
enum { MT_CHUNK = 128 / MT_LANES, MT_QUEUE = 32 };

typedef struct mt_sums {
    vfloat quarters[4]; /* see mt_add_tap */
    vint total, inside; /* weights: all of them, and those that did not fall on a border */
} mt_sums;

typedef struct mt_queue {
    mt_tap taps[MT_QUEUE];
    mt_sums sums[MT_CHUNK];
    void (*read)(struct mt_queue *queue);
    uint8_t owners[MT_QUEUE]; /* the vector of the chunk that each tap adds to, ascending */
    int count, owners_begun;
} mt_queue;

MT_INLINE void mt_read_queue(mt_sample sample, mt_queue *q) {
    const int count = q->count;
    for (int i = 0; i < count;) {
        const int owner = q->owners[i];
        vfloat quarters[4];
        MT_UNROLL for (int k = 0; k < 4; k++) quarters[k] =
            owner < q->owners_begun ? q->sums[owner].quarters[k] : v_splat(0);
        for (; i < count && q->owners[i] == owner; i++)
            mt_add_tap(sample, &q->taps[i], quarters);
        MT_UNROLL for (int k = 0; k < 4; k++) q->sums[owner].quarters[k] = quarters[k];
        q->owners_begun = owner + 1;
    }
    q->count = 0;
}

#define MT_DEFINE_READ(name, sample)       \
    static inline void name(mt_queue *q) { \
        mt_read_queue(sample, q);          \
    }
MT_DEFINE_READ(mt_read_u8, MT_U8)
MT_DEFINE_READ(mt_read_u16, MT_U16)
MT_DEFINE_READ(mt_read_f16, MT_F16)
MT_DEFINE_READ(mt_read_f32, MT_F32)

#endif
