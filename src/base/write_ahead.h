/* Writes part of a file on a second thread while a decoder is still producing it. PNG and JPEG
 * decode on one core, and taking new pages from the system can cost as much as decoding. */
#ifndef MT_BASE_WRITE_AHEAD_H
#define MT_BASE_WRITE_AHEAD_H

#include "base/output.h"

#include <pthread.h>

/* Starts zeroed. */
typedef struct mt_write_ahead {
    mt_output *output;
    mt_extent region;
    size_t ready, announced;
    bool running, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} mt_write_ahead;

/* Does nothing where a thread would not pay, or is not ours to start. */
void mt_start_write_ahead(mt_write_ahead *ahead, mt_output *output, mt_extent region);

/* The region's first `size` bytes are final. */
void mt_feed_write_ahead(mt_write_ahead *ahead, size_t size);

/* Notes in the output how far it got. The region's bytes may change again after this. */
void mt_stop_write_ahead(mt_write_ahead *ahead);

#endif
