#include "base/write_ahead.h"

#include "base/maths.h"
#include "base/memory.h"

#define PIECE MT_MIB

/* Only so far ahead of the decoder, since the file may hold less than its header claims. */
static void fault_ahead(mt_write_ahead *ahead, size_t written) {
    const size_t wanted = mt_min_size(ahead->region.size, written + 32 * PIECE);
    if (wanted < mt_min_size(ahead->region.size, ahead->faulted + 16 * PIECE))
        return;
    mt_prefault(ahead->region.bytes + ahead->faulted, wanted - ahead->faulted);
    ahead->faulted = wanted;
}

/* Ends when it has caught up with the decoder. */
static void write_what_is_ready(mt_call *call, void *job) {
    (void)call;
    mt_write_ahead *ahead = job;
    const mt_extent *written = &ahead->output->written_ahead;
    for (;;) {
        fault_ahead(ahead, written->size);
        const size_t ready = atomic_load(&ahead->ready);
        if (ready <= written->size ||
            !mt_write_early(ahead->output, mt_min_size(ready - written->size, PIECE)))
            return;
    }
}

static void resume(mt_write_ahead *ahead) {
    if (mt_aside_is_pending(&ahead->aside))
        return;
    mt_join_aside(&ahead->aside);
    mt_start_aside(&ahead->aside, ahead->output->call, false, write_what_is_ready, ahead);
}

void mt_start_write_ahead(mt_write_ahead *ahead, mt_output *output, mt_extent region) {
    if (region.size < 2 * PIECE)
        return;
    *ahead = (mt_write_ahead){.output = output, .region = region};
    output->written_ahead = (mt_extent){.bytes = region.bytes, .offset = region.offset};
    resume(ahead);
}

void mt_feed_write_ahead(mt_write_ahead *ahead, size_t size) {
    if (!ahead->output || size - atomic_load(&ahead->ready) < PIECE)
        return;
    atomic_store(&ahead->ready, size);
    resume(ahead);
}

void mt_stop_write_ahead(mt_write_ahead *ahead) {
    atomic_store(&ahead->ready, 0);
    mt_join_aside(&ahead->aside);
    ahead->output = NULL;
}
