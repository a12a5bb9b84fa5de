#include "base/write_ahead.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#define PIECE MT_MIB

static void *write_as_ready(void *argument) {
    mt_write_ahead *ahead = argument;
    mt_extent *written = &ahead->output->written_ahead;
    for (size_t faulted = 0;;) {
        /* Only so far ahead of the decoder, since the file may hold less than its header claims. */
        const size_t wanted = mt_min_size(ahead->region.size, written->size + 32 * PIECE);
        if (wanted >= mt_min_size(ahead->region.size, faulted + 16 * PIECE))
            mt_prefault(ahead->region.bytes + faulted, wanted - faulted), faulted = wanted;
        pthread_mutex_lock(&ahead->lock);
        while (!ahead->stopping && ahead->ready == written->size)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        const size_t size = ahead->stopping ? 0 : mt_min_size(ahead->ready - written->size, PIECE);
        pthread_mutex_unlock(&ahead->lock);
        if (!size || !mt_write_early(ahead->output, size))
            return NULL;
    }
}

void mt_start_write_ahead(mt_write_ahead *ahead, mt_output *output, mt_extent region) {
    if (region.size < 2 * PIECE || !mt_may_start_thread(output->call))
        return;
    *ahead = (mt_write_ahead){output, region, .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    output->written_ahead = (mt_extent){region.bytes, region.offset, 0};
    ahead->running = pthread_create(&ahead->thread, NULL, write_as_ready, ahead) == 0;
}

static void announce(mt_write_ahead *ahead, bool stopping) {
    pthread_mutex_lock(&ahead->lock);
    ahead->ready = ahead->announced;
    ahead->stopping = stopping;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

void mt_feed_write_ahead(mt_write_ahead *ahead, size_t size) {
    if (!ahead->running || size - ahead->announced < PIECE)
        return;
    ahead->announced = size;
    announce(ahead, false);
}

void mt_stop_write_ahead(mt_write_ahead *ahead) {
    if (!ahead->running)
        return;
    announce(ahead, true);
    pthread_join(ahead->thread, NULL);
    pthread_mutex_destroy(&ahead->lock);
    pthread_cond_destroy(&ahead->changed);
    ahead->running = false;
}
