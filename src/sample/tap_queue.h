/* A queue of taps whose addresses are known, and whose texels are still to be read. */
#ifndef MT_SAMPLE_TAP_QUEUE_H
#define MT_SAMPLE_TAP_QUEUE_H

#include "sample/taps.h"

/* A lookup is a long chain of dependent steps, and the processor cannot see past one to start the
 * next. So a chunk of lookups goes through each stage together: footprints, then addresses, which
 * queue up as taps, then texels. */
enum {
    MT_CHUNK = 128 / MT_LANES, /* vectors of lookups */
    MT_QUEUE = 32              /* taps */
};

/* The running sums of one vector of lookups. */
typedef struct mt_sums {
    vfloat quarters[4]; /* see mt_add_tap */
    vint total, inside; /* weights: all of them, and those that did not fall on a border */
} mt_sums;

typedef struct mt_queue mt_queue;

/* Adds every queued tap to its owner's sums, and empties the queue. */
typedef void mt_queue_reader(mt_queue *queue);

struct mt_queue {
    mt_tap taps[MT_QUEUE];
    mt_sums sums[MT_CHUNK];
    mt_queue_reader *read;    /* the one for the texture's type of sample */
    uint8_t owners[MT_QUEUE]; /* the vector of the chunk that each tap adds to, ascending */
    int count;
    int owners_begun; /* the sums of the owners before this hold something; the rest are unset */
};

MT_INLINE void mt_read_queue(mt_sample sample, mt_queue *queue) {
    const int count = queue->count;
    for (int i = 0; i < count;) {
        const int owner = queue->owners[i];
        vfloat quarters[4];
        MT_UNROLL for (int k = 0; k < 4; k++) {
            quarters[k] = owner < queue->owners_begun ? queue->sums[owner].quarters[k] : v_splat(0);
        }
        for (; i < count && queue->owners[i] == owner; i++)
            mt_add_tap(sample, &queue->taps[i], quarters);
        MT_UNROLL for (int k = 0; k < 4; k++) queue->sums[owner].quarters[k] = quarters[k];
        queue->owners_begun = owner + 1;
    }
    queue->count = 0;
}

#define MT_DEFINE_READ(name, sample)           \
    static inline void name(mt_queue *queue) { \
        mt_read_queue(sample, queue);          \
    }
MT_DEFINE_READ(mt_read_u8, MT_U8)
MT_DEFINE_READ(mt_read_u16, MT_U16)
MT_DEFINE_READ(mt_read_f16, MT_F16)
MT_DEFINE_READ(mt_read_f32, MT_F32)

#endif
