/* Writes part of a file, as an aside, while a decoder is still producing it. PNG and JPEG decode on
 * one core, and taking new pages from the system can cost as much as decoding. */
#ifndef MT_BASE_WRITE_AHEAD_H
#define MT_BASE_WRITE_AHEAD_H

#include "base/output.h"
#include "base/scheduler.h"

/* Starts zeroed. */
typedef struct mt_write_ahead {
    mt_output *output; /* NULL unless it is started */
    mt_extent region;
    atomic_size_t ready; /* the bytes that may be written */
    size_t faulted;      /* the bytes whose pages have been asked for */
    mt_aside aside;
} mt_write_ahead;

/* Does nothing where a thread would not pay, or is not ours to start. */
void mt_start_write_ahead(mt_write_ahead *ahead, mt_output *output, mt_extent region);

/* The region's first `size` bytes are final. */
void mt_feed_write_ahead(mt_write_ahead *ahead, size_t size);

/* Notes in the output how far it got. The region's bytes may change again after this. */
void mt_stop_write_ahead(mt_write_ahead *ahead);

#endif
